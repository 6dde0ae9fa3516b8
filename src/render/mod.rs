//! Views as HTML, Markdown, a trace listing, terminal text and JSON.

pub mod trace;
