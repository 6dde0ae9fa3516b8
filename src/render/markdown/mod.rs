//! Text and code as Markdown that no reader of it will run.

mod writer;

pub(super) use writer::prose;

/// What will read the Markdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Flavor {
    /// GitHub and most other readers
    #[default]
    Gfm,
    /// Docusaurus and others that run braces as JavaScript
    Mdx,
    /// Jekyll and others that run braces as Liquid
    Jekyll,
}

impl Flavor {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gfm => "gfm",
            Self::Mdx => "mdx",
            Self::Jekyll => "jekyll",
        }
    }
}

/// One line of text, safe at the start of a line, in a table and in a link.
pub fn escape(text: &str, flavor: Flavor) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    push_escaped(&mut out, text, flavor, true);
    out
}

/// Escapes no more than it must, since the result is also read as plain text.
fn push_escaped(out: &mut String, text: &str, flavor: Flavor, starts_line: bool) {
    let first = text.len() - text.trim_start().len();
    let digits = text[first..].find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
    let is_statement = flavor == Flavor::Mdx
        && starts_line
        && ["import", "export"].iter().any(|word| text[first..].starts_with(word));
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let ends_marker = || after.is_empty() || after.starts_with([' ', '\t']);
        let leads = starts_line && at == first;
        let is_special = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' | '$' => true,
            '{' | '}' => flavor != Flavor::Gfm,
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            '&' => {
                after.is_empty() || after.starts_with(|c: char| c == '#' || c.is_ascii_alphabetic())
            }
            '!' => after.is_empty(),
            '>' => leads,
            ':' => leads && (flavor != Flavor::Gfm || after.starts_with('-')),
            '#' | '-' | '+' | '=' => leads && !after.starts_with(char::is_alphanumeric),
            '.' | ')' => starts_line && digits > 0 && at == first + digits && ends_marker(),
            _ => false,
        };
        match character {
            '\n' | '\t' => out.push(' '),
            'i' | 'e' if is_statement && at == first => {
                out.push_str(&format!("&#{};", u32::from(character)));
            }
            _ => out.extend(is_special.then_some('\\').into_iter().chain([character])),
        }
    }
}

fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(super) fn code_span(text: &str) -> String {
    let (ticks, text) = (backticks(text, 1), text.replace('\n', " "));
    let padded = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let space = if padded { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// A fence longer than any in the text.
pub fn fence(text: &str, language: &str) -> String {
    // Site generators draw, typeset or run these.
    const LIVE: [&str; 7] =
        ["mermaid", "math", "geojson", "topojson", "stl", "turnlint", "mdx-code-block"];
    let is_name = language.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c));
    let is_inert = is_name && !LIVE.iter().any(|live| live.eq_ignore_ascii_case(language));
    let (ticks, language) = (backticks(text, 3), if is_inert { language } else { "text" });
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end_matches('\n'))
}

/// Puts `first` before the first line and `rest` before the others.
pub(super) fn prefixed(markup: &str, first: &str, rest: &str) -> String {
    let line = |(index, line): (usize, &str)| {
        let prefix = if index == 0 { first } else { rest };
        if line.is_empty() { prefix.trim_end().to_owned() } else { format!("{prefix}{line}") }
    };
    markup.trim_matches('\n').split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// Liquid runs before Markdown is parsed, so it would run braces in code too.
pub fn finish(markup: &str, flavor: Flavor) -> String {
    let markup = markup.trim_matches('\n');
    if flavor != Flavor::Jekyll {
        return format!("{markup}\n");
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
