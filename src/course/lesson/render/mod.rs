//! Renders a lesson's body as HTML and as Markdown.

mod asides;
mod flavor;
pub mod footnotes;
pub mod html;
pub mod markdown;
pub mod pieces;

use pulldown_cmark::BlockQuoteKind;

/// The key of the string that labels an alert such as `> [!NOTE]`.
fn alert_key(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "note",
        BlockQuoteKind::Tip => "tip",
        BlockQuoteKind::Important => "important",
        BlockQuoteKind::Warning => "warning",
        BlockQuoteKind::Caution => "caution",
    }
}
