//! Renders the index of a folder of runs.

use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};

use crate::render::view::Overview;
use crate::render::{Error, Page, Target, Theme, markdown};
use crate::text::strings::t;

/// A recording that has a page.
pub struct RunPage {
    /// The recording's path below the folder that was searched.
    pub path: String,
    /// The page's address from the index, percent-encoded.
    pub href: String,
    pub conversations: Vec<Overview>,
}

impl Theme {
    /// Renders a table with a row for each conversation of `pages`.
    pub fn index_of_runs(
        &self,
        pages: &[RunPage],
        title: Option<&str>,
        target: Target,
    ) -> Result<String, Error> {
        let strings = self.strings();
        let row = |page: &RunPage, run: &Overview| {
            let is_one_of_several = page.conversations.len() > 1;
            let href = match is_one_of_several {
                true => format!("{}#conversation-{}", page.href, run.conversation),
                false => page.href.clone(),
            };
            let verdict = run.headline.map(|(key, tone)| {
                context! { text => t!(strings, key), tone => Value::from(Serde(tone)) }
            });
            let counts = [run.usage.input_tokens, run.usage.output_tokens].into_iter().flatten();
            let own = context! {
                path => &page.path,
                href => Value::from_safe_string(href),
                title => run.title.clone().unwrap_or_else(|| t!(strings, "untitled")),
                tokens => counts.reduce(u64::saturating_add),
                is_one_of_several,
                verdict,
            };
            merge_maps([own, Value::from(Serde(run))])
        };
        let rows = pages.iter().flat_map(|page| page.conversations.iter().map(|it| row(page, it)));
        let runs: Vec<Value> = rows.collect();
        let body =
            &target.finish(self.render(&target.template("runs"), target, context! { runs })?);
        let title = &title.map_or_else(|| t!(strings, "runs-title"), str::to_owned);
        match target {
            Target::Markdown(flavor) => {
                Ok(format!("# {}\n\n{body}", markdown::escape(title, flavor)))
            }
            Target::Html => self.page(&Page {
                title,
                body,
                style: self.source("html/runs.css"),
                script: self.source("html/runs.js"),
                ..Page::default()
            }),
        }
    }
}
