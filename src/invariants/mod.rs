//! What must hold for any bytes at all. The targets in `fuzz/` call these, and panic on a breach.

mod editing;
mod lessons;
mod reading;
#[cfg(test)]
mod tests;
mod text;
mod traffic;

pub use editing::{fixes, redaction};
pub use lessons::{lessons, lock, selectors};
pub use reading::{resends, spans, splitting};
pub use text::ansi;
pub use traffic::{calls, containers, streams};
