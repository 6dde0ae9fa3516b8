//! Renders a lesson's body as HTML, Markdown and search text.

pub mod footnotes;
pub mod html;
pub mod markdown;
pub mod passages;
pub mod pieces;
