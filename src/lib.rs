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
//! [`Recording::conversations`] gives steps and verdicts, and [`Recording::fix`] and
//! [`Recording::redact`] give an edited copy. The library opens no file and prints nothing.
//!
//! # Features
//!
//! With `default-features = false`, all of the above works with no C code, threads, argument parser
//! or server.
//!
//! | Feature | Adds |
//! |---|---|
//! | `highlight` | Syntax highlighting in HTML pages. It compiles a C library |
//! | `cli` (default) | The `turnlint` command, and `highlight` |

#![warn(missing_docs)]
// Some items of the core are used only by the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
#[cfg(feature = "cli")]
mod cli;
mod compare;
mod config;
#[cfg(feature = "cli")]
mod course;
mod formats;
mod input;
mod lint;
mod model;
mod privacy;
#[cfg(feature = "cli")]
mod project;
mod recording;
mod render;
#[cfg(feature = "cli")]
mod server;
mod text;

pub use analysis::{Caveat, Claim, Ending, Outcome, Tests};
pub use api::{Converted, Error, Finding, Fixed, Options, Recording, Redacted, View};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use lint::Level;
pub use lint::fix::Safety;
pub use recording::{Conversation, Step, Task, Usage};

#[cfg(fuzzing)]
pub mod invariants;
#[cfg(all(test, feature = "cli", not(fuzzing)))]
mod invariants;

/// The settings of a property test, which tries the same `cases` in every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
