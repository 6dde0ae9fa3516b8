//! Validate, lint, convert and view recorded LLM-agent transcripts.

mod analysis;
mod edit;
mod json;
mod lesson;
mod lint;
mod model;
mod privacy;
mod render;
mod site;
mod text;
mod view;
