//! Follows a lesson's references to steps from the run in the lock to the run of today.
//!
//! `references` finds them in the lesson, and `review` says what became of each. `check` and
//! `build` report that as `stale-lesson`; `update` turns it into the edits of a `plan`.

mod cautions;
mod follow;
mod links;
mod pairing;
mod plan;
mod references;
mod review;
#[cfg(test)]
mod tests;
mod trace;
mod wording;

pub use plan::{Carried, plan};
pub use references::Sources;
pub use review::stale_findings;
