//! Validate, lint, convert and view recorded LLM-agent transcripts.

mod analysis;
mod cli;
mod config;
mod document;
mod edit;
mod formats;
mod json;
mod lesson;
mod lint;
mod model;
mod privacy;
mod render;
mod report;
mod site;
mod source;
mod text;
mod view;
mod workspace;

#[doc(hidden)]
pub use cli::run as run_command_line;

#[cfg(fuzzing)]
pub mod invariants;
#[cfg(all(test, not(fuzzing)))]
mod invariants;
