//! Views as HTML, Markdown, a trace listing, terminal text and JSON.

mod anchors;
mod document;
mod filters;
mod highlight;
pub mod html;
pub mod markdown;
mod page;
mod pieces;
mod prose;
pub mod summary;
pub mod terminal;
mod theme;
pub mod trace;

pub use document::Options;
pub use highlight::grammar_licences;
pub use markdown::Flavor;
pub use page::Page;
pub use pieces::{Piece, Pieces, Show};
pub use theme::{DEFAULTS, Error, Theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Html,
    Markdown(Flavor),
}
