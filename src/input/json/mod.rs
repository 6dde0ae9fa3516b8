//! JSON that remembers where it came from.
//!
//! `serde_json` cannot serve here: a recording's values need byte spans, numbers
//! need their digits, `NaN` and lone surrogates must be read past, and resent
//! messages must be skipped by their bytes.

mod node;
mod parse;
mod places;
mod resend;
mod string;
pub mod write;

pub use node::{Member, Node, Span, Str, Value};
pub use parse::{Fault, FaultKind, Oddity, OddityKind, Parser, parse};
pub use places::{Origins, Places, unicode_escape};
pub use resend::Resends;
