//! What must hold for any bytes at all. The targets in `fuzz/` call these, and panic on a breach.

mod editing;
mod lessons;
mod reading;
#[cfg(test)]
mod tests;
mod text;

pub use editing::{fixes, redaction};
pub use lessons::lessons;
pub use reading::{resends, spans, splitting};
pub use text::ansi;
