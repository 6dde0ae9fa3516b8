//! Byte-range edits that fix or redact a file and leave the rest of it as it is.

mod diff;
mod fix;
mod redact;
mod splice;
mod style;

pub use self::diff::diff;
pub use self::fix::{LAYOUT, ORDER, PASSES, Pass, Safety};
pub use self::redact::redactions;
pub use self::splice::{Edit, apply};
