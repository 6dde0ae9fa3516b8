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
    let mut leads = starts_line;
    for spaced in text.split_inclusive([' ', '\t', '\n']) {
        let word = spaced.trim_end_matches([' ', '\t', '\n']);
        let mut escaped = escaped_word(word, flavor, leads);
        // GitHub would take a backslash into the link that it makes of a bare address.
        if escaped != word && holds_address(word) {
            escaped =
                escaped.replace("://", "\\://").replace("ww.", "ww\\.").replace("WW.", "WW\\.");
        }
        out.push_str(&escaped);
        out.extend((word != spaced).then_some(' '));
        leads &= word.is_empty();
    }
}

/// `leads` says that the word is the first of its line.
fn escaped_word(word: &str, flavor: Flavor, leads: bool) -> String {
    let digits = word.len() - word.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut out = String::with_capacity(word.len() + 2);
    for (at, character) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + character.len_utf8()..]);
        let is_first = leads && at == 0;
        let goes_on = after.starts_with(char::is_alphanumeric);
        let is_special = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' | '$' => true,
            '{' | '}' => flavor == Flavor::Mdx,
            '_' => !(goes_on && before.ends_with(char::is_alphanumeric)),
            '&' => {
                let name = after.trim_start_matches('#');
                name.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with(';')
            }
            '>' => is_first,
            ':' => is_first && (flavor != Flavor::Gfm || after.starts_with('-')),
            '#' | '-' | '+' | '=' => is_first && !goes_on,
            '.' | ')' => leads && digits > 0 && at == digits && after.is_empty(),
            _ => false,
        };
        out.extend(is_special.then_some('\\').into_iter().chain([character]));
    }
    match (flavor, leads, out.get(..6)) {
        // A backslash means nothing to Liquid.
        (Flavor::Jekyll, ..) => out.replace('{', "&#123;"),
        // MDX would run the line as JavaScript.
        (Flavor::Mdx, true, Some("import")) => out.replacen('i', "&#105;", 1),
        (Flavor::Mdx, true, Some("export")) => out.replacen('e', "&#101;", 1),
        _ => out,
    }
}

fn holds_address(word: &str) -> bool {
    word.contains("://") || word.contains("www.") || word.contains("WWW.")
}

/// Adds inline markup, in such a way that what stands before it cannot change its meaning.
pub(super) fn push_inline(out: &mut String, markup: &str) {
    const LONGEST_WORD: usize = 2000;
    let recent = &out[out.floor_char_boundary(out.len().saturating_sub(LONGEST_WORD))..];
    let word = recent.rsplit([' ', '\n']).next().unwrap_or_default();
    let might_be_address = holds_address(word) || word.len() >= LONGEST_WORD;
    if might_be_address || out.ends_with('`') && markup.starts_with('`') {
        out.push(' ');
    } else if out.ends_with('!') && markup.starts_with('[') {
        out.insert(out.len() - 1, '\\');
    }
    out.push_str(markup);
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
