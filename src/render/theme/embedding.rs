//! Prepares markup, styles and the script for a page of another site.

use crate::render::Theme;

/// Rolls each property back to our layer, so that no rule of the host applies inside `.turnlint`.
/// `:not(#_)` matches everything, and outweighs any selector without an id.
const RESET: &str = ".turnlint :not(#_) { all: revert-layer; &::before, &::after, &::marker { all: revert-layer; } }";

/// The files that `--assets` writes.
pub const STYLE_FILE: &str = "turnlint.css";
pub const SCRIPT_FILE: &str = "turnlint.js";

impl Theme {
    /// Returns `<style>` and `<script>` tags for another page, with `more_style` after the theme's
    /// own. They affect only `.turnlint`.
    pub fn embedding(&self, more_style: &str) -> String {
        let style = self.isolated_style(more_style);
        format!("<style>{style}</style>\n<script>{}</script>\n", self.script(""))
    }

    /// Returns the name and content of the files that serve every fragment of this theme.
    pub fn assets(&self) -> [(&'static str, String); 2] {
        let more = [self.source("site/lesson.css"), self.source("html/compare.css")].concat();
        [(STYLE_FILE, self.isolated_style(&more)), (SCRIPT_FILE, self.script(""))]
    }

    fn isolated_style(&self, more: &str) -> String {
        format!("@layer turnlint {{\n{}\n}}\n{RESET}\n", self.style(more).trim_end())
    }
}

/// Puts a piece's HTML on one line, without a brace. A blank line would end an HTML block in
/// Markdown, and site generators obey `{{#include …}}` and `{% … %}` even inside HTML.
pub fn inert(piece: &str) -> String {
    piece.trim().replace('\n', "&#10;").replace('{', "&#123;")
}
