//! Extracts a command's output and exit code from the wrappers that agents put around them.

use std::borrow::Cow;

use crate::input::json::{self, Node};

#[derive(Debug, PartialEq)]
pub struct CommandOutput<'a> {
    /// What the command printed, terminal codes included.
    pub text: Cow<'a, str>,
    pub exit_code: Option<i64>,
}

const STREAMS: &[&str] = &["output", "aggregated_output", "stdout", "stderr"];
const EXIT_CODE: &[&str] =
    &["exit_code", "exitCode", "returncode", "return_code", "returnCode", "exit_status"];

/// Labels that precede an exit code, in lower case.
#[rustfmt::skip]
const EXIT_LINES: &[&str] = &[
    "exit code", "exit status", "exit_code", "return code", "returncode", "exited with code",
    "process exited with code", "command exited with code", "command finished with exit code",
    "the command completed with exit code", "command failed with exit code",
];

/// Prefixes of the metadata lines that agents put next to the exit code line.
const HEADER_LINES: &[&str] =
    &["Chunk ID:", "Wall time:", "Original token count:", "Total output lines:", "Process running"];
const FOOTER_LINES: &[&str] = &["[", "Signal:", "Background PIDs:", "Process Group PGID:"];

/// Unwraps a result's text: JSON with `output` or `stdout`, or a header that gives the exit code.
/// Any other text comes back as it is.
pub fn command_output(result: &str) -> CommandOutput<'_> {
    unwrap(result, parse_container(result).as_ref())
}

/// The result as JSON, if it is an object or an array.
pub fn parse_container(result: &str) -> Option<Node> {
    let text = result.trim();
    let enclosed = text.starts_with(['{', '[']) && text.ends_with(['}', ']']);
    enclosed.then(|| json::parse(text).ok()).flatten()
}

pub fn unwrap<'a>(result: &'a str, parsed: Option<&Node>) -> CommandOutput<'a> {
    let Some(node) = parsed else { return from_text(result) };
    let entries = node.one_or_many();
    let codes: Vec<i64> = entries.iter().filter_map(exit_code_field).collect();
    let exit_code = codes.iter().find(|&&code| code != 0).or(codes.first()).copied();
    let mut streams: Vec<&str> =
        entries.iter().flat_map(|entry| STREAMS.iter().filter_map(|key| entry.str(key))).collect();
    if streams.is_empty() {
        return CommandOutput { text: result.into(), exit_code };
    }
    streams.extend(node.str("error"));
    streams.retain(|stream| !stream.is_empty());
    streams.dedup();
    let joined = streams.join("\n");
    let inner = from_text(&joined);
    match exit_code {
        Some(_) => CommandOutput { text: joined.into(), exit_code },
        None => CommandOutput { text: inner.text.into_owned().into(), exit_code: inner.exit_code },
    }
}

fn exit_code_field(entry: &Node) -> Option<i64> {
    let holders = [Some(entry), entry.get("metadata"), entry.get("outcome")];
    holders.into_iter().flatten().find_map(|holder| holder.get_any(EXIT_CODE)?.as_i64())
}

fn from_text(result: &str) -> CommandOutput<'_> {
    let mut text = result;
    let mut exit_code = None;
    for line in result.split_inclusive('\n') {
        let code = exit_line(line).filter(|_| exit_code.is_none());
        let ends_header = line.trim_end() == "Output:" && text.len() < result.len();
        if code.is_none() && !ends_header && !HEADER_LINES.iter().any(|h| line.starts_with(h)) {
            break;
        }
        exit_code = exit_code.or(code);
        text = &text[line.len()..];
        if ends_header {
            break;
        }
    }
    match exit_code {
        Some(_) => CommandOutput { text: text.into(), exit_code },
        None => CommandOutput { text: result.into(), exit_code: footer_code(result) },
    }
}

fn footer_code(result: &str) -> Option<i64> {
    let is_footer = |line: &&str| FOOTER_LINES.iter().any(|footer| line.starts_with(footer));
    let mut last_lines = result.trim_end().lines().rev().take(5);
    exit_line(last_lines.find(|line| exit_line(line).is_some() || !is_footer(line))?)
}

fn exit_line(line: &str) -> Option<i64> {
    let line = line.trim().trim_start_matches(['[', '(', '<']);
    let number = EXIT_LINES.iter().find_map(|label| strip_prefix_ignore_case(line, label))?;
    let number = number.strip_suffix("</returncode>").unwrap_or(number);
    number.trim_start_matches([':', '=', '>', ' ']).trim_end_matches([']', ')', '.']).parse().ok()
}

pub fn strip_prefix_ignore_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The text without its terminal codes.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    match text.contains('\x1b') {
        true => anstream::adapter::strip_str(text).to_string().into(),
        false => text.into(),
    }
}
