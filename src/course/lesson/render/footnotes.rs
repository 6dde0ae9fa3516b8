//! Numbers footnotes as they are first cited, and gathers them at the end of the page.

use std::fmt::Write;

use foldhash::HashMap;

#[derive(Default)]
pub struct Footnotes {
    numbers: HashMap<String, usize>,
    texts: HashMap<String, String>,
}

impl Footnotes {
    /// Records a citation of `label`, and returns the HTML of its superscript link.
    pub fn cite(&mut self, label: &str) -> String {
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(label.to_lowercase()).or_insert(next);
        let id = if number == next { format!(r#" id="cite-{number}""#) } else { String::new() };
        format!(
            r##"<sup{id}><a href="#footnote-{number}" aria-label="Footnote {number}">{number}</a></sup>"##
        )
    }

    pub fn define(&mut self, label: &str, html: String) {
        self.texts.entry(label.to_lowercase()).or_insert(html);
    }

    /// Returns the HTML list of cited footnotes, or an empty string if there are none.
    pub fn list(&self) -> String {
        let mut cited: Vec<_> =
            self.numbers.iter().map(|(label, number)| (number, label)).collect();
        cited.sort_unstable();
        let mut items = String::new();
        for (number, label) in cited {
            let text = self.texts.get(label).map_or("", |text| text.trim_end());
            let (text, end) = text.strip_suffix("</p>").map_or((text, ""), |text| (text, "</p>"));
            let back = format!(r##"<a href="#cite-{number}" aria-label="Back to the text">↑</a>"##);
            let _ = writeln!(items, r#"<li id="footnote-{number}">{text} {back}{end}</li>"#);
        }
        match items.as_str() {
            "" => items,
            _ => format!(
                "<section class=\"footnotes\" aria-label=\"Footnotes\"><ol>\n{items}</ol></section>\n"
            ),
        }
    }
}
