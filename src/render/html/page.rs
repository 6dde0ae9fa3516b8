//! Wraps a body in a full HTML page, with its styles, script and content security policy.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use minijinja::{Value, context};
use regex::Regex;
use sha2::{Digest, Sha256};

use crate::render::theme::outline::Outline;
use crate::render::{Error, Theme};
use crate::text::strings::Entry;

#[derive(Clone, Copy, Debug, Default)]
pub struct Page<'a> {
    pub title: &'a str,
    /// A line of text above the title.
    pub eyebrow: &'a str,
    /// Trusted HTML, inserted unescaped. So are `before` and `after`, which go outside `<main>`.
    pub body: &'a str,
    pub before: &'a str,
    pub after: &'a str,
    pub outline: Option<&'a Outline>,
    /// The values of the course's own keys in a lesson's front matter.
    pub front_matter: Option<&'a serde_json::Map<String, serde_json::Value>>,
    /// Extra CSS and JavaScript, appended to the theme's own.
    pub style: &'a str,
    pub script: &'a str,
    /// Relaxes the content security policy so that the page can load files from its own site.
    pub local_files: bool,
}

impl Theme {
    pub fn page(&self, page: &Page<'_>) -> Result<String, Error> {
        let script = self.script(page.script);
        let safe = |markup: &str| Value::from_safe_string(markup.to_owned());
        let context = context! {
            title => page.title,
            eyebrow => page.eyebrow,
            body => safe(page.body),
            before => safe(page.before),
            after => safe(page.after),
            outline => Value::from(Serde(page.outline.map_or(Vec::new(), Outline::lines))),
            sections => Value::from(Serde(page.outline.map_or(Vec::new(), Outline::sections))),
            front_matter => Value::from(Serde(page.front_matter.cloned().unwrap_or_default())),
            style => safe(&self.style(page.style)),
            policy => safe(&policy(&script, page.local_files)),
            script => safe(&script),
        };
        self.render_value("html/page.html", context)
    }

    /// Builds the style sheet, with a variable `--text-KEY` for each string that it uses.
    pub(in crate::render) fn style(&self, extra: &str) -> String {
        let ours = self.minified_style.get_or_init(|| minify_style(self.source("html/style.css")));
        let style = format!("{ours}{extra}{}", self.css.trim_start_matches('\u{feff}'));
        let variable = |(key, entry)| format!("--text-{key}:{};", serde_json::json!(entry));
        let variables: String =
            self.strings_in(&style, "var(--text-", ')').into_iter().map(variable).collect();
        format!(".turnlint {{ {variables} }}\n{style}").replace("</", "<\\/")
    }

    /// Finds the strings whose keys stand between `before` and `after` in `source`.
    fn strings_in<'a>(
        &self,
        source: &'a str,
        before: &str,
        after: char,
    ) -> BTreeMap<&'a str, &Entry> {
        let keys = source.split(before).skip(1).filter_map(|rest| rest.split(after).next());
        keys.filter_map(|key| Some((key, self.strings().entry(key)?))).collect()
    }

    /// Builds the script, after the strings that it uses. Its line ends are `\n`, since a browser
    /// normalises them before hashing it.
    pub(in crate::render) fn script(&self, extra: &str) -> String {
        let ours = self.minified_script.get_or_init(|| minify(self.source("html/script.js")));
        let script = format!("{ours}{extra}");
        let strings = serde_json::json!(self.strings_in(&script, "t(\"", '"'))
            .to_string()
            .replace('<', "\\u003c");
        let script = format!("window.turnlintStrings = {strings};\n{script}");
        script.replace("\r\n", "\n").replace("</script", "<\\/script")
    }
}

/// Removes indentation, blank lines and whole-line `/* */` comments from CSS or JavaScript.
fn minify(source: &str) -> String {
    let is_comment = |line: &str| {
        line.strip_prefix("/*").is_some_and(|rest| rest.find("*/") == rest.len().checked_sub(2))
    };
    let lines = source.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Minifies CSS, and also removes the spaces around its punctuation, outside strings and comments.
fn minify_style(source: &str) -> String {
    static SPACED: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|/\*[\s\S]*?\*/|url\([^"')]*\)"#;
        Regex::new(&format!("({kept})|;? ?(\\}}) ?| ?([{{;,>]) ?|(:) "))
            .expect("the pattern is valid")
    });
    SPACED.replace_all(&minify(source), "$1$2$3$4").into_owned()
}

fn policy(script: &str, local_files: bool) -> String {
    let hash = STANDARD.encode(Sha256::digest(script));
    let (own, more) = match local_files {
        true => {
            (" 'self' file:", "; media-src 'self' file:; font-src 'self' file:; connect-src 'self'")
        }
        false => ("", ""),
    };
    format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; \
         script-src 'sha256-{hash}'{own}; img-src data:{own}{more}"
    )
}
