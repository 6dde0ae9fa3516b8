//! Renders one recording as a complete HTML or Markdown document.

use super::embedding::inert;
use crate::render::view::Recording;
use crate::render::{Error, Page, Piece, Show, Target, Theme, markdown};
use crate::text::ansi::plain;
use crate::text::strings::t;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The document's title. Defaults to the first sentence of the first prompt.
    pub title: Option<&'a str>,
    /// If set, shows only these steps of the first conversation.
    pub steps: Option<&'a [usize]>,
    /// Renders only markup to embed in another page. It has a heading only if `title` is set.
    pub fragment: bool,
    /// Leaves the styles and the script out of a fragment, because its host loads them.
    pub shares_assets: bool,
}

impl Theme {
    pub fn document(
        &self,
        recording: &Recording,
        target: Target,
        options: Options<'_>,
    ) -> Result<String, Error> {
        let show = options.steps.map_or(Show::Everything, |steps| Show::Excerpt(steps.to_vec()));
        let pieces = self.pieces(&[Piece { recording, conversation: None, show }], &[], target)?;
        let body = pieces.markup.concat();
        let title = plain(options.title.unwrap_or(&recording.title));
        let headless = options.fragment && options.title.is_none();
        match target {
            Target::Markdown(_) if headless => Ok(body),
            Target::Markdown(flavor) => {
                Ok(format!("# {}\n\n{body}", markdown::escape(&title, flavor)))
            }
            Target::Html if options.fragment => {
                let heading = format!("<h2>{}</h2>\n", crate::render::html::escape(&title));
                let heading = if headless { "" } else { &heading };
                let assets = if options.shares_assets { String::new() } else { self.embedding("") };
                Ok(format!(
                    "{assets}<div class=\"turnlint\">{}</div>\n",
                    inert(&format!("{heading}{body}"))
                ))
            }
            Target::Html => self.page(&Page {
                title: &title,
                eyebrow: &t!(self.strings(), "eyebrow"),
                body: &body,
                outline: Some(&pieces.outline),
                ..Page::default()
            }),
        }
    }
}
