//! From bytes to top-level JSON values: decompression, decoding, parsing, recovery and edits.

mod compression;
mod document;
pub mod edit;
pub mod embedded;
#[cfg(feature = "cli")]
mod encoder;
mod encoding;
#[cfg(feature = "cli")]
mod joiner;
pub mod json;
mod limits;
pub mod logger;
mod packed;
mod parts;
mod position;
mod resync;
mod rope;
mod salvage;
mod split;
pub mod sse;
mod window;
mod zip;

pub use compression::Compression;
pub use document::{Damage, Document};
pub use encoding::Encoding;
#[cfg(feature = "cli")]
pub use joiner::Joiner;
pub use limits::{Limits, ReadError};
pub use parts::{Offset, Rows};
pub use position::Position;
pub use rope::Source;
pub use split::split;
pub use window::Window;
