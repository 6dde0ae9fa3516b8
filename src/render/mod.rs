//! Renders recordings as HTML, Markdown, a plain-text trace, terminal text and JSON.

pub mod addresses;
pub mod html;
pub mod markdown;
mod prose;
pub mod summary;
#[cfg(feature = "cli")]
pub mod terminal;
mod theme;
pub mod trace;
pub mod view;

#[cfg(feature = "cli")]
pub use html::highlight::grammar_licences;
pub use html::page::Page;
pub use markdown::Flavor;
#[cfg(feature = "cli")]
pub use theme::anchors::IdAllocator;
pub use theme::document::Options;
#[cfg(feature = "cli")]
pub use theme::embedding::{SCRIPT_FILE, STYLE_FILE, inert};
pub use theme::pieces::{Piece, Pieces, Selection, Show};
#[cfg(feature = "cli")]
pub use theme::runs::RunPage;
pub use theme::{DEFAULTS, Error, Theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Html,
    Markdown(Flavor),
}

impl Target {
    /// The name of this target's template, such as `html/step.html` for `step`.
    fn template(self, name: &str) -> String {
        match self {
            Self::Html => format!("html/{name}.html"),
            Self::Markdown(_) => format!("markdown/{name}.md"),
        }
    }

    /// Makes a template's output ready to stand on a page.
    fn finish(self, markup: String) -> String {
        match self {
            Self::Html => markup,
            Self::Markdown(flavor) => markdown::finish(&markup, flavor),
        }
    }
}
