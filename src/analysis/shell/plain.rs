//! Splits a script that has only plain words, quotes, operators and quoted here-documents, as most of an agent's do.
//!
//! This is a shortcut past the full grammar, which costs ten times as much. It gives up on anything
//! else, and a test holds the two to the same result.

use std::borrow::Cow;

use super::syntax::{Command, Condition, Output, unescape};
use crate::input::json::Str;
use crate::text::is_listed;

/// Words that mean something to the grammar at the start of a command.
const RESERVED: &str = "if then else elif fi for while until do done case esac in select function \
    time coproc break continue return exit export declare local readonly typeset repeat foreach";

/// The commands of each pipeline, and when it runs. `None` unless the script is plain.
pub fn split(script: &str) -> Option<Vec<(Vec<Command>, Condition)>> {
    let (mut pipelines, mut commands) = (Vec::new(), Vec::new());
    let (mut rest, mut condition) = (script.trim_matches([' ', '\n']), Condition::Always);
    loop {
        commands.push(command(&mut rest)?);
        let (length, next) = match rest.as_bytes() {
            [b'&', b'&', ..] => (2, Condition::AfterSuccess),
            [b'|', b'|', ..] => (2, Condition::AfterFailure),
            [b'|', ..] => {
                rest = &rest[1..];
                continue;
            }
            [b';' | b'\n', ..] => (1, Condition::Always),
            [] => (0, Condition::Always),
            _ => return None,
        };
        pipelines.push((std::mem::take(&mut commands), std::mem::replace(&mut condition, next)));
        if length == 0 {
            return Some(pipelines);
        }
        rest = rest[length..].trim_start_matches([' ', '\n']);
    }
}

/// Takes one command off the start of `rest`.
fn command(rest: &mut &str) -> Option<Command> {
    let mut command = Command { words: Vec::with_capacity(8), ..Command::default() };
    let mut delimiter = None;
    loop {
        *rest = rest.trim_start_matches(' ');
        let after = |operator: &str| rest.strip_prefix(operator).filter(|it: &&str| is_end(it));
        if matches!(rest.as_bytes(), [] | [b'&' | b'|' | b';' | b'\n', ..]) {
            break;
        } else if let Some(after) = after("2>&1") {
            *rest = after;
        } else if let Some(after) = after("2>/dev/null") {
            command.outputs.push(Output { path: "/dev/null".into(), appends: false });
            *rest = after;
        } else if let Some(after) = rest.strip_prefix("<<") {
            *rest = Some(after.trim_start_matches(' '))
                .filter(|it| it.starts_with(['\'', '"']) && delimiter.is_none())?;
            delimiter = Some(word(rest)?);
        } else if let Some(after) = rest.strip_prefix('>') {
            let appends = after.starts_with('>');
            *rest = Some(after[usize::from(appends)..].trim_start_matches(' '))
                .filter(|it| !is_end(it))?;
            command.outputs.push(Output { path: word(rest)?.into(), appends });
        } else if let Some(after) = after_assignment(rest).filter(|_| command.words.is_empty()) {
            *rest = after;
        } else {
            command.words.push(word(rest)?);
        }
    }
    if let Some(delimiter) = delimiter {
        command.input = Some(here_document(rest, &delimiter)?.into());
    }
    let name = command.words.first()?;
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
    (!name.is_empty() && name.bytes().all(is_name) && !is_listed(name, RESERVED)).then_some(command)
}

/// Takes a here-document that starts on the next line off `rest`, and returns its body.
fn here_document<'a>(rest: &mut &'a str, delimiter: &str) -> Option<&'a str> {
    let text = *rest;
    let is_name = !delimiter.is_empty()
        && delimiter.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    (is_name && text.starts_with('\n') && memchr::memchr(b'\r', text.as_bytes()).is_none())
        .then_some(())?;
    let is_own_line = |&at: &usize| {
        text[..at].ends_with('\n')
            && matches!(text.as_bytes()[at + delimiter.len()..], [] | [b'\n', ..])
    };
    let end = memchr::memmem::find_iter(text.as_bytes(), delimiter).find(is_own_line)?;
    *rest = &text[end + delimiter.len()..];
    Some(&text[1..end])
}

/// The text after a leading `NAME=a:$B`. No other word of a plain script could expand the variable.
fn after_assignment(rest: &str) -> Option<&str> {
    let is_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let value = rest.strip_prefix(|it: char| it.is_ascii_uppercase())?.trim_start_matches(is_name);
    let after =
        value.strip_prefix('=')?.trim_start_matches(|it| is_name(it) || "/.:-$".contains(it));
    after.starts_with(' ').then_some(after)
}

fn is_end(rest: &str) -> bool {
    matches!(rest.as_bytes(), [] | [b' ' | b'&' | b'|' | b';' | b'\n', ..])
}

/// Takes one word off the start of `rest`, and returns it without its quotes.
fn word(rest: &mut &str) -> Option<Str> {
    let is_plain = |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'*'..=b':' | b'_' | b'=' | b'@' | b'%' | b'~');
    let (start, after) = rest.split_at(rest.bytes().take_while(is_plain).count());
    *rest = after;
    if is_end(rest) {
        return Some(start.into());
    }
    let mut word = Cow::Borrowed(start);
    while !is_end(rest) {
        let piece;
        (piece, *rest) = match rest.as_bytes()[0] {
            b'\'' => rest[1..].split_once('\'')?,
            b'"' => {
                let (inner, after) = double_quoted(&rest[1..])?;
                unescape(inner, true, word.to_mut());
                ("", after)
            }
            _ => {
                rest.split_at(Some(rest.bytes().take_while(is_plain).count()).filter(|&it| it > 0)?)
            }
        };
        word += piece;
    }
    word.is_ascii().then(|| word.into())
}

/// Splits `text` at its closing double quote. `None` if something before that is expanded.
fn double_quoted(text: &str) -> Option<(&str, &str)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    loop {
        end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)?;
        match bytes[end..] {
            [b'"', ..] => break,
            [_, b'\n', ..] => return None,
            _ => end += 2,
        }
    }
    memchr::memchr2(b'$', b'`', &bytes[..end]).is_none().then(|| (&text[..end], &text[end + 1..]))
}
