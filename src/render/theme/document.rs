//! One recording as a whole file.

use crate::render::view::Recording;
use crate::render::{Error, Page, Piece, Show, Target, Theme, markdown};
use crate::text::ansi::plain;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// By default the start of the task.
    pub title: Option<&'a str>,
    /// Only these steps of the first conversation.
    pub steps: Option<&'a [usize]>,
    /// Markup to put in another page: with no shell, and no heading unless a title is given.
    pub fragment: bool,
}

impl Theme {
    pub fn document(
        &self,
        recording: &Recording,
        target: Target,
        options: Options<'_>,
    ) -> Result<String, Error> {
        let show = options.steps.map_or(Show::Everything, |steps| Show::Excerpt(steps.to_vec()));
        let pieces = self.pieces(&[Piece { recording, conversation: None, show }], target)?;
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
                // A blank line would end the HTML where it is pasted into Markdown.
                let body = body.replace("\n\n", "\n&#10;");
                Ok(format!("{}<div class=\"turnlint\">\n{heading}{body}</div>\n", self.embedding()))
            }
            Target::Html => self.page(&Page {
                title: &title,
                eyebrow: "An agent at work",
                body: &body,
                outline: &pieces.outline,
                ..Page::default()
            }),
        }
    }
}
