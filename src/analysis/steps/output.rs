//! Extracts a command's output and exit code from the wrappers that agents put around them.

use std::borrow::Cow;

use crate::input::json::{self, Node};
use crate::text::starts_with_any;

#[derive(Debug, Default, PartialEq)]
pub struct CommandOutput<'a> {
    /// What the command printed, terminal codes included.
    pub text: Cow<'a, str>,
    pub exit_code: Option<i64>,
    /// Present if the command is still running: the id to poll it by, which may be empty.
    pub process: Option<String>,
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

/// Labels that precede the id of a command that is still running.
const RUNNING_LINES: &[&str] = &[
    "Process running with session ID ",
    "Script running with cell ID ",
    "Command running in background with ID: ",
    "Command was manually backgrounded by user with ID: ",
];

/// Prefixes of the metadata lines that agents put next to the exit code line.
#[rustfmt::skip]
const HEADER_LINES: &[&str] = &[
    "Chunk ID:", "Wall time", "Original token count:", "Total output lines:", "Script completed",
];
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
    let process = node.get("session_id").filter(|_| exit_code.is_none()).and_then(id_text);
    if streams.is_empty() {
        return CommandOutput { text: result.into(), exit_code, process: None };
    }
    streams.extend(node.str("error"));
    streams.retain(|stream| !stream.is_empty());
    streams.dedup();
    let joined = streams.join("\n");
    let inner = from_text(&joined);
    match exit_code {
        Some(_) => CommandOutput { text: joined.into(), exit_code, process },
        None => CommandOutput {
            text: inner.text.into_owned().into(),
            exit_code: inner.exit_code,
            process: process.or(inner.process),
        },
    }
}

/// The text of an id that is a string or a number.
pub fn id_text(id: &Node) -> Option<String> {
    id.as_str().map(str::to_owned).or_else(|| Some(id.as_u64()?.to_string()))
}

fn exit_code_field(entry: &Node) -> Option<i64> {
    let holders = [Some(entry), entry.get("metadata"), entry.get("outcome")];
    holders.into_iter().flatten().find_map(|holder| holder.get_any(EXIT_CODE)?.as_i64())
}

fn from_text(result: &str) -> CommandOutput<'_> {
    let output = from_elements(result).or_else(|| from_header(result));
    let output = output.unwrap_or_else(|| CommandOutput {
        text: without_labels(result).into(),
        exit_code: footer_code(result),
        process: None,
    });
    // OpenHands gives -1 for a command that has not finished.
    match output.exit_code {
        Some(-1) | None
            if result.trim_end().ends_with(']') && result.contains("You may wait longer") =>
        {
            CommandOutput { exit_code: None, process: Some(String::new()), ..output }
        }
        _ => output,
    }
}

/// Reads a result that starts with lines about the command, such as its exit code.
fn from_header(result: &str) -> Option<CommandOutput<'_>> {
    let mut output = CommandOutput::default();
    // Codex repeats the command, which may have many lines, before its other header lines.
    let repeated = result.starts_with("Command: ").then(|| result.find("\nChunk ID: ")).flatten();
    let mut text = &result[repeated.map_or(0, |at| at + 1)..];
    let mut has_body = false;
    for line in text.split_inclusive('\n') {
        if let Some(id) = RUNNING_LINES.iter().find_map(|label| line.strip_prefix(label)) {
            output.process = id.split(['.', ' ', '\n']).next().map(str::to_owned);
            // The line may go on to say where the output is saved.
            if id.contains(' ') {
                return Some(CommandOutput {
                    text: format!("{}\n", text.trim_end()).into(),
                    ..output
                });
            }
        } else if let Some(code) = exit_line(line).filter(|_| output.exit_code.is_none()) {
            output.exit_code = Some(code);
        } else if line.trim_end() == "Output:" && text.len() < result.len() {
            has_body = true;
        } else if !starts_with_any(line, HEADER_LINES) {
            break;
        }
        text = &text[line.len()..];
        if has_body {
            break;
        }
    }
    // A script that calls tools prints their results, which have the exit codes.
    if result.starts_with("Script completed") && has_body {
        return Some(command_output(text.trim_start_matches('\n')));
    }
    (output.exit_code.is_some() || output.process.is_some())
        .then(|| CommandOutput { text: text.into(), ..output })
}

/// Reads a result made of elements such as `<returncode>`, `<status>` and `<output>`.
fn from_elements(result: &str) -> Option<CommandOutput<'_>> {
    ["<returncode>", "<exception>", "<status>", "<retrieval_status>"]
        .iter()
        .find(|it| result.starts_with(**it))?;
    let element = |text, name: &str| {
        let (_, rest) = str::split_once(text, &format!("<{name}>"))?;
        Some(rest.rsplit_once(&format!("</{name}>"))?.0.trim_start_matches('\n'))
    };
    let head = &result[..["<output", "<stdout>", "<stderr>"]
        .iter()
        .find_map(|it| result.find(it))
        .unwrap_or(result.len())];
    let streams: Vec<_> =
        ["output", "stdout", "stderr"].iter().filter_map(|name| element(result, name)).collect();
    let code = element(head, "returncode").or_else(|| element(head, "exit_code"));
    Some(CommandOutput {
        text: if streams.is_empty() { result.into() } else { streams.join("\n").into() },
        exit_code: code.and_then(|code| code.trim().parse().ok()),
        process: (element(head, "status") == Some("running")).then(String::new),
    })
}

/// Strips the labels that Gemini CLI puts before a command's output.
fn without_labels(result: &str) -> &str {
    let has_labels = result.starts_with("Output: ") || result.starts_with("Command: ");
    let body = has_labels.then(|| result.split_once("Output: ")).flatten();
    body.filter(|(_, body)| body.contains("\nProcess Group PGID: "))
        .map_or(result, |(_, body)| body)
}

fn footer_code(result: &str) -> Option<i64> {
    let is_footer = |line: &&str| starts_with_any(line, FOOTER_LINES);
    let mut last_lines = result.trim_end().lines().rev().take(5);
    exit_line(last_lines.find(|line| exit_line(line).is_some() || !is_footer(line))?)
}

fn exit_line(line: &str) -> Option<i64> {
    let may_end = |c: char| c.is_ascii_digit() || matches!(c, ']' | ')' | '.' | '>');
    let line =
        Some(line.trim()).filter(|it| it.ends_with(may_end))?.trim_start_matches(['[', '(', '<']);
    let number = EXIT_LINES.iter().find_map(|label| strip_prefix_ignore_case(line, label))?;
    let number = number.strip_suffix("</returncode>").unwrap_or(number);
    number.trim_start_matches([':', '=', '>', ' ']).trim_end_matches([']', ')', '.']).parse().ok()
}

pub fn strip_prefix_ignore_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    // Nearly every miss shows in the first byte.
    let fold = |text: &str| text.bytes().next().map(|byte| byte | 0x20);
    (fold(start) == fold(prefix) && start.eq_ignore_ascii_case(prefix)).then_some(rest)
}

/// The text without its terminal codes.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    match memchr::memchr(0x1b, text.as_bytes()).is_some() {
        true => anstream::adapter::strip_str(text).to_string().into(),
        false => text.into(),
    }
}
