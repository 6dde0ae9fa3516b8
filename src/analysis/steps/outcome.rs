//! Decides from a tool result whether the step succeeded, failed or was denied.

use super::contents::ContentKind;
use super::output::{CommandOutput, strip_ansi, strip_prefix_ignore_case};
use crate::analysis::{Action, FileEdit, Outcome, Vocabulary};
use crate::input::json::{Node, Value};
use crate::model::Flag;
use crate::text::{contains, first_line, split_at, starts_with_any};

/// How [`crate::model::NO_RESULT`] starts.
const NO_RESULT_START: &str = "[No result was recorded";

/// Prefixes of results that say a call was refused. Matched case-insensitively.
#[rustfmt::skip]
const REFUSALS: &[&str] = &[
    "the user doesn't want to", "the user does not want to", "the user said no", "user said no",
    "the user denied", "the user declined", "the user rejected", "the user refused",
    "the user has denied", "the user did not allow", "the user did not approve",
    "the user chose not to", "user denied", "user declined", "user rejected", "user refused",
    "user did not allow", "denied:", "denied.", "refused:", "declined:", "not approved",
    "permission to use ", "claude requested permissions to", "[request interrupted by user",
    "[operation cancelled]", "tool execution denied", "tool call denied", "tool call rejected",
];

/// Verbs that signal a refusal when one of `REFUSERS` follows: "exec command rejected by user".
const REFUSAL_VERBS: &[&str] =
    &["denied", "rejected", "declined", "refused", "cancelled", "canceled", "aborted"];
const REFUSERS: &[&str] = &["by user", "by the user", "by policy"];

/// Prefixes of results that say a call failed. Matched case-insensitively.
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "error:", "error - ", "error executing", "error calling", "error invoking", "error reading",
    "error writing", "[error]", "<error>", "<tool_use_error>", "fatal:", "exception:", "failed:",
    "failed to ", "tool execution failed", "traceback (most recent call last)", "command timed out",
    "permission denied", "file not found", "no such file", "file does not exist",
    "apply_patch verification failed", "invalid `", "ran into [errno", "no replacement was performed",
    "your proposed edit has introduced new syntax error", "the tool execution failed",
];

/// Phrases with which an edit tool reports that it changed nothing.
#[rustfmt::skip]
const EDIT_FAILURES: &[&str] = &[
    "not found", "could not", "couldn't", "cannot ", "can't ", "unable to", "failed", "no match",
    "not match", "doesn't match", "didn't match", "not exist", "not appear", "not unique",
    "must be unique", "multiple matches", "multiple occurrences", "no occurrences", "no changes",
    "not applied", "not been read",
];
/// Words with which an edit tool reports success.
#[rustfmt::skip]
const EDIT_SUCCESSES: &[&str] = &[
    "ok", "done", "success", "successfully", "wrote", "written", "edited", "updated", "created",
    "replaced", "applied", "saved", "patched", "modified", "inserted", "deleted", "moved",
];

/// A tool result's text and status flag, with its parsed JSON and unwrapped command output.
pub struct ParsedResult<'a> {
    pub text: &'a str,
    pub flag: Option<Flag>,
    pub json: Option<&'a Node>,
    pub output: &'a CommandOutput<'a>,
}

/// Decides a step's outcome from its result. A test report may override this later.
pub fn outcome(
    result: &ParsedResult<'_>,
    action: &Action,
    content_kind: Option<ContentKind<'_>>,
    vocabulary: &Vocabulary,
) -> Outcome {
    let text = result.text.trim_start();
    let kind = result.json.and_then(|json| json.str("type")).unwrap_or("");
    if text.starts_with(NO_RESULT_START)
        || kind.ends_with("outcome-unknown")
        || result.flag == Some(Flag::Running)
    {
        return Outcome::Unanswered;
    }
    let is_file = || content_kind.is_some_and(|content_kind| content_kind.is_content(result));
    let opening = strip_ansi(opening(result.output.text.trim_start()));
    let refused = result.output.exit_code != Some(0)
        && (is_refusal(&opening, vocabulary)
            || result.json.is_some_and(|json| json_is_refusal(json, vocabulary)))
        && !is_file();
    if refused || result.flag == Some(Flag::Denied) {
        return Outcome::Denied;
    }
    let failed = match (result.output.exit_code, result.json) {
        (Some(code), _) => code != 0,
        (None, json) => {
            json.is_some_and(json_is_failure)
                || is_failure(&opening)
                || json.is_none()
                    && matches!(action, Action::Edit(edits) if is_failed_edit(&opening, edits))
        }
    };
    match result.flag == Some(Flag::Failed) || failed && !is_file() {
        true => Outcome::Error,
        false => Outcome::Ok,
    }
}

pub fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(400)]
}

fn is_refusal(opening: &str, vocabulary: &Vocabulary) -> bool {
    let is_said = |text: &String| opening.to_lowercase().contains(&text.to_lowercase());
    if vocabulary.refusal_texts.iter().any(is_said) {
        return true;
    }
    let line = first_line(opening).to_ascii_lowercase();
    let line = if line.is_ascii() { line } else { line.replace('’', "'") };
    let line = line.strip_prefix("<tool_use_error>").unwrap_or(&line);
    let line = line.strip_prefix("error:").unwrap_or(line).trim();
    let by_someone = |verb: &&str| {
        line.split_once(verb).is_some_and(|(what, rest)| {
            what.len() <= 40
                && what.chars().all(|c| c.is_ascii_alphabetic() || c == ' ' || c == '_')
                && REFUSERS.iter().any(|refuser| rest.trim_start().starts_with(refuser))
        })
    };
    line == "denied"
        || starts_with_any(line, REFUSALS)
        || contains(line, "by ") && REFUSAL_VERBS.iter().any(by_someone)
}

fn json_is_refusal(json: &Node, vocabulary: &Vocabulary) -> bool {
    let says_denied =
        |key| json.str(key).is_some_and(|word| last_word(word) == "denied" || word == "refused");
    says_denied("type")
        || says_denied("status")
        || json.get("denied").and_then(Node::as_bool) == Some(true)
        || json.str("error").is_some_and(|error| is_refusal(opening(error), vocabulary))
}

/// The last word of a name, in lower case: `error` for `compile-error` and `TOOL_ERROR`.
fn last_word(name: &str) -> String {
    name.rsplit(['-', '_', '.', ' ']).next().unwrap_or(name).to_ascii_lowercase()
}

pub fn json_is_failure(json: &Node) -> bool {
    let flag = |keys: &[&str]| json.get_any(keys).and_then(Node::as_bool);
    if let Some(worked) = flag(&["ok", "success"]).or(flag(&["is_error", "isError"]).map(|e| !e)) {
        return !worked;
    }
    let status = json.get("status");
    let word = status.and_then(Node::as_str).or(json.str("type")).map(last_word);
    match word.as_deref() {
        Some("error" | "failed" | "failure" | "fail" | "timeout" | "exception") => true,
        Some("ok" | "success") => false,
        _ if status.and_then(Node::as_u64).is_some_and(|code| (400..600).contains(&code)) => true,
        _ => json.get("error").is_some_and(|error| match &error.value {
            Value::String(text) => !text.is_empty(),
            Value::Bool(flag) => *flag,
            _ => !error.members().is_empty(),
        }),
    }
}

fn is_failure(opening: &str) -> bool {
    let line = first_line(opening);
    // `FileNotFoundError: …`, as a tool that caught an exception prints it.
    let (name, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    let names_exception = name.ends_with("Error") && rest.starts_with(": ");
    let command_not_found =
        starts_with_any(line, &["bash: ", "sh: ", "zsh:", "/bin/sh: ", "/bin/bash: "])
            && line.contains("not found");
    let file_is_missing = line.ends_with(": No such file or directory");
    names_exception
        || file_is_missing
        || command_not_found
        || FAILURES.iter().any(|start| strip_prefix_ignore_case(line, start).is_some())
}

/// True if an edit tool's result says that the edit failed. Only the first clause is checked, as
/// the rest may be file contents or linter output.
fn is_failed_edit(opening: &str, edits: &[FileEdit]) -> bool {
    let line = first_line(opening);
    let line = edits.iter().fold(line.to_owned(), |line, edit| line.replacen(&edit.path, "", 1));
    let line = line.to_ascii_lowercase().replace('’', "'");
    let clause = line.split([';', '(', '=', '"', '#']).next().unwrap_or("");
    let miss = EDIT_FAILURES.iter().filter_map(|miss| Some(split_at(clause, miss)?.0.len())).min();
    let miss = if clause.starts_with("error ") { Some(0) } else { miss };
    miss.is_some_and(|at| {
        !clause[..at].split(|c: char| !c.is_alphabetic()).any(|word| EDIT_SUCCESSES.contains(&word))
    })
}
