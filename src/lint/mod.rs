//! The rules, and running them over a transcript.

mod finding;

pub use finding::{Finding, Level};
