//! Skips the text between a name and its value: operators, wrappers, line breaks and line numbers.

use super::name::MAX_NAME_LEN;
use super::value::opening_quote;
use super::{is_in, is_word, run_end, run_start};

/// The start of the value, if the name that ends at `end` is followed by a separator such as `=`.
pub fn after_separator(text: &str, end: usize) -> Option<usize> {
    let spaces = |at| after_spaces(text, at);
    let closed = run_end(text, end, 3, |byte| matches!(byte, b'"' | b'\'' | b']' | b'`' | b'*'));
    if let Some(value) = xml_value(text, end) {
        return Some(value);
    }
    let at = spaces(closed);
    let length = match text.as_bytes()[at..] {
        [b'=', b'=' | b'>', next, ..]
            if at == end && !b" \"'".contains(&next) && is_variable(text, end) =>
        {
            1
        }
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'*', b'*', ..] => 3,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => 2,
        [b':', ..] => {
            // `token: str = …`
            let annotation = run_end(text, spaces(at + 1), 20, |b| is_word(b) || b == b'&');
            if text[annotation..].starts_with(" = ") { annotation + 2 - at } else { 1 }
        }
        [b'=', ..] => 1,
        [b'>', ..] if at == end => 1,
        // `setenv("API_KEY", "…")` and `["--password", "…"]`
        [b',', ..]
            if closed > end
                && paired_value(text, at).is_none()
                && text[after_gap(text, at + 1)..].starts_with(['"', '\'']) =>
        {
            let name = run_start(text, end, MAX_NAME_LEN, is_word);
            let is_argument = text[..name].trim_end_matches(['"', '\'']).ends_with('(');
            (is_argument || text[name..].starts_with("--")).then_some(1)?
        }
        [b'|', b' ', ..] if is_in_cell(text, end) => 1,
        [b'(', ..] if text[..at].ends_with("BasicAuth") || text[..at].ends_with("DigestAuth") => 0,
        [b'i', b's', b' ' | b':', ..] if at > closed => 3,
        [b',' | b'\n' | b'\r', ..] => paired_value(text, at)? - at,
        _ => return None,
    };
    Some(after_gap(text, at + length))
}

/// The start of the value that XML pairs with the name that ends at `end`: `key="NAME" value="V"`,
/// `<entry key="NAME">V`, `<NAME type="text">V` or `<name>NAME</name><value>V`; or that a model
/// does, as in `<parameter=NAME>V`.
fn xml_value(text: &str, end: usize) -> Option<usize> {
    const LONGEST_TAG: usize = 200;
    const NAME_TAGS: [&str; 5] = ["</name>", "</Name>", "</key>", "</param-name>", "</arg_key>"];
    let rest = &text[end..];
    let after_break = |at: usize| at + usize::from(text[at..].starts_with("\n<"));
    if rest.starts_with("</")
        && let Some(tag) = NAME_TAGS.iter().find(|tag| rest.starts_with(**tag))
    {
        return after_value_tag(text, after_gap(text, after_break(end + tag.len())));
    }
    let is_name = |byte| is_word(byte) || byte == b'.' || byte == b':';
    let before = || &text[..run_start(text, end, LONGEST_TAG, is_name)];
    if rest.starts_with(">\n") && before().ends_with("<parameter=") {
        return Some(end + 2);
    }
    let is_paired = match rest.as_bytes() {
        [b' ', b'a'..=b'z' | b'A'..=b'Z', ..] => before().ends_with('<'),
        [b'"' | b'\'', b' ' | b'>' | b'\n' | b'\r', ..] => {
            let attribute = before().strip_suffix(['"', '\''])?.strip_suffix('=')?;
            [" key", "name", "Name"].iter().any(|it| attribute.ends_with(it))
        }
        _ => false,
    };
    let next = after_gap(text, is_paired.then_some(end + 1)?);
    let close = run_end(text, next, LONGEST_TAG, |byte| !b"<>\n".contains(&byte));
    let attributes = &text[next..close];
    let value = ["value=", "Value="].iter().find_map(|it| Some(attributes.find(it)? + it.len()));
    let has_content = text[close..].starts_with('>') && !attributes.ends_with('/');
    let content = || {
        let start = after_gap(text, has_content.then_some(close + 1)?);
        after_value_tag(text, start).or(Some(start))
    };
    value.map(|offset| next + offset).or_else(content)
}

fn after_value_tag(text: &str, at: usize) -> Option<usize> {
    let tags = ["<value>", "<Value>", "<string>", "<param-value>", "<arg_value>"];
    tags.iter().find(|tag| text[at..].starts_with(**tag)).map(|tag| at + tag.len())
}

/// True if the name that ends at `end` is at the start of a Markdown table cell.
pub fn is_in_cell(text: &str, end: usize) -> bool {
    let name = run_start(text, end, MAX_NAME_LEN, |byte| is_word(byte) || b" `*".contains(&byte));
    text[..name].ends_with('|') && !text[..name].ends_with("||")
}

/// The offset just past the `value:` that follows `name: API_KEY`, in YAML or JSON.
pub fn paired_value(text: &str, from: usize) -> Option<usize> {
    let end = run_end(text, from, 4, |byte| b",\"' ".contains(&byte));
    after_value_key(text, after_gap(text, end))
}

fn after_value_key(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix(['"', '\'']).unwrap_or(&text[at..]);
    let rest = rest.strip_prefix(['v', 'V'])?.strip_prefix("alue")?;
    let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest).strip_prefix(':')?;
    Some(text.len() - rest.len())
}

/// Skips wrappers such as `[` or `SecretStr(`. Returns the value's offset, and true if in a list.
pub fn skip_wrappers(text: &str, mut at: usize) -> (usize, bool) {
    const MAX_DEPTH: usize = 3;
    let mut is_list = false;
    for _ in 0..MAX_DEPTH {
        let Some(inner) = wrapper_end(text, at) else { break };
        is_list |= text[at..].starts_with(['[', '(']);
        at = after_gap(text, inner);
    }
    (at, is_list)
}

fn wrapper_end(text: &str, at: usize) -> Option<usize> {
    // Only these count as wrappers. Other functions usually take a secret's name, not its value.
    const TYPES: &str = "secret secretstr secretbytes secretstring pydantic.secretstr secret::new \
        secretstring::new secretstring::from some str string string::from bytes buffer.from";
    let is_type = |open: usize| text[open..].starts_with('(') && is_in(&text[at..open], TYPES);
    let callee = |at| run_end(text, at, 24, |byte| is_word(byte) || b".:".contains(&byte));
    match text.as_bytes().get(at)? {
        b'[' | b'(' => {
            let item = after_gap(text, at + 1);
            let holds_text =
                opening_quote(text, item).is_some() || text[callee(item)..].starts_with("(\"");
            holds_text.then_some(at + 1)
        }
        b'<' => text[at..].starts_with("<![CDATA[").then_some(at + "<![CDATA[".len()),
        b'{' => after_value_key(text, after_gap(text, at + 1)),
        // A YAML block scalar.
        b'>' | b'|' => Some(run_end(text, at + 1, 1, |byte| byte == b'-' || byte == b'+'))
            .filter(|&end| text[end..].starts_with(['\r', '\n'])),
        _ if is_type(callee(at)) => Some(callee(at) + 1),
        _ => after_value_key(text, at),
    }
}

fn after_spaces(text: &str, at: usize) -> usize {
    run_end(text, at, 80, |byte| byte == b' ' || byte == b'\t')
}

/// Skips spaces, and continues onto the next line if that is indented or is a list item.
pub fn after_gap(text: &str, at: usize) -> usize {
    let end = after_spaces(text, at);
    let line = run_end(text, end, 2, |byte| byte == b'\r' || byte == b'\n');
    if line == end {
        return end;
    }
    let margin = after_line_number(text, line);
    let indent_end = run_end(text, margin, 80, |byte| b" \t+-".contains(&byte));
    text[margin..indent_end].rfind([' ', '\t']).map_or(end, |last| margin + last + 1)
}

/// Skips a line-number prefix, such as `12→` in a file listing or `app.yaml-12-` in grep output.
fn after_line_number(text: &str, line: usize) -> usize {
    let start = after_spaces(text, line);
    let digits = run_end(text, start, 8, |byte| byte.is_ascii_digit());
    let rest = &text[digits..];
    let rest = rest.strip_prefix(['\t', '→', ':', '|']).or_else(|| rest.strip_prefix(" |"));
    if let Some(rest) = rest.filter(|_| digits > start) {
        return text.len() - rest.len();
    }
    let word = &text[line..run_end(text, line, 120, |byte| byte.is_ascii_graphic())];
    let is_location = word.strip_suffix(['-', ':']).is_some_and(|place| {
        let file = place.trim_end_matches(|c: char| c.is_ascii_digit());
        file.len() < place.len() && (file.is_empty() || file.ends_with(['-', ':']))
    });
    if is_location { line + word.len() } else { line }
}

/// True if the name that ends at `end` is assigned as in an `.env` file: `NAME=` starts the line.
pub fn is_variable(text: &str, end: usize) -> bool {
    let start = run_start(text, end, MAX_NAME_LEN, is_word);
    text[end..].starts_with('=')
        && !text[start..end].contains(char::is_lowercase)
        && starts_line(text, start)
}

/// True if `at` starts a line or a string, apart from indentation, a line number or `export`.
fn starts_line(text: &str, at: usize) -> bool {
    let lead = &text[run_start(text, at, 120, |byte| byte != b'\n' && byte != b'"')..at];
    let lead =
        ["export ", "ENV ", "set "].iter().find_map(|word| lead.strip_suffix(word)).unwrap_or(lead);
    lead.chars().all(|c| c.is_ascii_digit() || " \t+-#>$|:→".contains(c))
        || lead.ends_with(':') && !lead.contains(' ')
        || lead.ends_with(" -e ")
}
