//! A JSON parser, tree and writer that keep the byte span of every value.
//!
//! `serde_json` is not enough: values need byte spans, numbers must keep their digits, `NaN` and
//! lone surrogates must be accepted, and resent messages must be skipped without parsing.

mod key;
mod node;
mod number;
mod parse;
mod places;
mod recent;
mod resend;
mod scratch;
mod string;
pub mod write;

pub use key::Key;
pub use node::{Member, Node, Span, Str, Value};
pub use number::Number;
pub use parse::{Deviation, DeviationKind, Parser, SyntaxError, SyntaxErrorKind, parse};
pub use places::{Origins, Places, unicode_escape};
pub use recent::Recent;
pub use resend::Resends;
