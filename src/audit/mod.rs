//! The private text of a whole file, each piece with its place.

mod cover;
mod headers;
mod survey;

pub use cover::Cover;
pub use survey::{Spot, Survey, survey, with_resent_copies};
