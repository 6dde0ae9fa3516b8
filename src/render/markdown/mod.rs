//! Renders text and code as Markdown, escaped so that no site generator executes any of it.

mod code;
mod writer;

use std::sync::LazyLock;

use regex::Regex;

pub use code::fence;
pub(super) use code::span as code_span;
pub(super) use writer::prose;

/// The start of a command such as `{{#include file}}`, which mdBook obeys wherever it stands.
static MDBOOK_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{(\s*#)").expect("the pattern is valid"));

/// The Markdown dialect to write, which depends on the program that will read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Flavor {
    /// GitHub and most other readers
    #[default]
    Gfm,
    /// Docusaurus and others that run braces as JavaScript
    Mdx,
    /// Jekyll and others that run braces as Liquid
    Jekyll,
    /// MkDocs and others that use Python-Markdown
    Mkdocs,
}

impl Flavor {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gfm => "gfm",
            Self::Mdx => "mdx",
            Self::Jekyll => "jekyll",
            Self::Mkdocs => "mkdocs",
        }
    }

    /// What `<details>` needs, for the Markdown inside it to be read.
    pub fn fold_attribute(self) -> &'static str {
        if matches!(self, Self::Jekyll | Self::Mkdocs) { r#" markdown="1""# } else { "" }
    }
}

/// Escapes `text` as one line that is safe at the start of a line, in a table and in a link.
pub fn escape(text: &str, flavor: Flavor) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    push_escaped(&mut out, text, flavor, true);
    without_commands(&out)
}

fn without_commands(markup: &str) -> String {
    MDBOOK_COMMAND.replace_all(markup, "{&#123;$1").into_owned()
}

/// Appends `text`, escaping only what is necessary, since people also read the Markdown source.
fn push_escaped(out: &mut String, text: &str, flavor: Flavor, starts_line: bool) {
    let mut is_first_word = starts_line;
    for spaced in text.split_inclusive([' ', '\t', '\n']) {
        let word = spaced.trim_end_matches([' ', '\t', '\n']);
        let mut escaped = escaped_word(word, flavor, is_first_word);
        // Stop GitHub from autolinking this URL, as the link would include the escapes.
        if escaped != word && contains_url(word) && flavor != Flavor::Mkdocs {
            escaped =
                escaped.replace("://", "\\://").replace("ww.", "ww\\.").replace("WW.", "WW\\.");
        }
        out.push_str(&escaped);
        out.extend((word != spaced).then_some(' '));
        is_first_word &= word.is_empty();
    }
}

/// Escapes one word. `is_first_word` is true if the word starts its line.
fn escaped_word(word: &str, flavor: Flavor, is_first_word: bool) -> String {
    let digits = word.len() - word.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut out = String::with_capacity(word.len() + 2);
    for (at, character) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + character.len_utf8()..]);
        let is_first = is_first_word && at == 0;
        let goes_on = after.starts_with(char::is_alphanumeric);
        let is_special = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' | '$' => true,
            '{' => flavor != Flavor::Gfm,
            '}' => flavor == Flavor::Mdx,
            '!' | '?' => is_first && flavor == Flavor::Mkdocs,
            '_' => !(goes_on && before.ends_with(char::is_alphanumeric)),
            '&' => {
                let name = after.trim_start_matches('#');
                name.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with(';')
            }
            // Generators make dashes of these, and kramdown also curls quotes.
            '-' if before.ends_with('-') => true,
            '\'' | '"' => flavor == Flavor::Jekyll,
            '.' | '>' if flavor == Flavor::Jekyll && before.ends_with(character) => true,
            // The usual extensions of MkDocs read `:name:`, `++keys++`, `==marks==` and `^this^`.
            ':' | '^'
                if flavor == Flavor::Mkdocs && !after.is_empty() && !after.starts_with('/') =>
            {
                true
            }
            '+' | '=' if flavor == Flavor::Mkdocs && before.ends_with(character) => true,
            '>' => is_first,
            ':' => is_first && (flavor != Flavor::Gfm || after.starts_with('-')),
            '#' | '-' | '+' | '=' => is_first && !goes_on,
            '.' | ')' => is_first_word && digits > 0 && at == digits && after.is_empty(),
            _ => false,
        };
        match (character, flavor) {
            _ if !is_special => out.push(character),
            // Python-Markdown takes no backslash before these, and Liquid none at all.
            ('<', _) => out.push_str("&lt;"),
            ('&', _) => out.push_str("&amp;"),
            ('{', Flavor::Jekyll) | (_, Flavor::Mkdocs) => {
                out += &format!("&#{};", u32::from(character))
            }
            _ => out.extend(['\\', character]),
        }
    }
    match (flavor, is_first_word, out.get(..6)) {
        // MDX would run the line as JavaScript.
        (Flavor::Mdx, true, Some("import")) => out.replacen('i', "&#105;", 1),
        (Flavor::Mdx, true, Some("export")) => out.replacen('e', "&#101;", 1),
        _ => out,
    }
}

fn contains_url(word: &str) -> bool {
    word.contains("://") || word.contains("www.") || word.contains("WWW.")
}

/// Appends inline markup, adding a space or an escape if the preceding text would merge with it.
pub(super) fn push_inline(out: &mut String, markup: &str) {
    const MAX_WORD_BYTES: usize = 2000;
    let recent = &out[out.floor_char_boundary(out.len().saturating_sub(MAX_WORD_BYTES))..];
    let word = recent.rsplit([' ', '\n']).next().unwrap_or_default();
    let might_be_url = contains_url(word) || word.len() >= MAX_WORD_BYTES;
    if might_be_url || out.ends_with('`') && markup.starts_with('`') {
        out.push(' ');
    } else if out.ends_with('!') && markup.starts_with('[') {
        out.insert(out.len() - 1, '\\');
    }
    out.push_str(markup);
}

/// Puts `first` before the first line and `rest` before the others.
pub(super) fn prefixed(markup: &str, first: &str, rest: &str) -> String {
    let line = |(index, line): (usize, &str)| {
        let prefix = if index == 0 { first } else { rest };
        if line.is_empty() { prefix.trim_end().to_owned() } else { format!("{prefix}{line}") }
    };
    markup.trim_matches('\n').split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// Defuses the markup's code, and ends it with one newline. For Jekyll, also wraps it in
/// `{% raw %}`, because Liquid runs before the Markdown is parsed and would otherwise evaluate
/// braces, even in code blocks.
pub fn finish(markup: &str, flavor: Flavor) -> String {
    let markup = code::defuse(markup.trim_matches('\n'), flavor);
    match flavor {
        Flavor::Gfm => return without_commands(&markup) + "\n",
        Flavor::Mdx | Flavor::Mkdocs => return markup + "\n",
        Flavor::Jekyll => {}
    }
    let mut pieces = markup.split("{%");
    let mut out = format!("{{% raw %}}\n{}", pieces.next().unwrap_or_default());
    for piece in pieces {
        let ends_raw = piece.trim_start_matches('-').trim_start().starts_with("endraw");
        out.push_str(if ends_raw { "{% endraw %}{{ \"{%\" }}{% raw %}" } else { "{%" });
        out.push_str(piece);
    }
    out + "\n{% endraw %}\n"
}
