//! Validate, lint, convert and view recorded LLM-agent transcripts.
//!
//! Everything starts from a [`Recording`]:
//!
//! ```
//! use turnlint::{Level, Recording, View};
//!
//! let json = r#"[
//!   {"role": "user", "content": "List the files."},
//!   {"role": "assistant", "toolCalls": [{"id": "c1", "function": {"name": "ls"}}]}
//! ]"#;
//! let recording = Recording::read(json.as_bytes())?;
//! assert_eq!(recording.format(), Some("camel"));
//!
//! let finding = &recording.lint()[0];
//! assert_eq!((finding.rule, finding.level, finding.line), ("dangling-call", Level::Error, 3));
//!
//! assert!(recording.convert("chat", &[])?.text.contains("tool_calls"));
//! assert!(recording.render(View::Html)?.contains(r#"data-outcome="unanswered""#));
//! # Ok::<(), turnlint::Error>(())
//! ```
//!
//! The library opens no file and prints nothing.

#![warn(missing_docs)]

mod analysis;
mod api;
mod cli;
mod config;
mod course;
mod formats;
mod input;
mod lint;
mod model;
mod privacy;
mod project;
mod recording;
mod render;
mod server;
mod text;

pub use analysis::{Claim, Ending, Outcome, Tests};
pub use api::{Converted, Error, Finding, Fixed, Options, Recording, Redacted, View};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use lint::Level;
pub use lint::fix::Safety;
pub use recording::{Conversation, Step, Task};

#[cfg(fuzzing)]
pub mod invariants;
#[cfg(all(test, not(fuzzing)))]
mod invariants;
