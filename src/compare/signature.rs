//! Reduces a step to what stays the same when its run is recorded again.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::{Action, Outcome, Run, Step, TestReport};
use crate::input::json::{Member, Node, Value, write};
use crate::privacy::{Policy, without_private_text};
use crate::text::ansi::plain;
use crate::text::{hex_digest, quote, shorten};

const TARGET_CHARACTERS: usize = 80;
/// The arguments that say what a call is about, for a tool that is not a known kind.
const TARGET_KEYS: &[&str] = &["pattern", "query", "url", "path", "file_path"];
/// The arguments that differ from run to run: the model's wording, time limits and process ids.
#[rustfmt::skip]
const IGNORED_KEYS: &[&str] = &[
    "description", "explanation", "justification", "reason", "thought", "prompt", "summary",
    "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens", "duration",
    "session_id", "shell_id", "bash_id", "task_id", "cell_id",
];

/// A step without its id, its wording and its output. It holds no private text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub tool: String,
    /// The path, command or query. A long one is cut, and ends in a digest of the whole.
    pub target: String,
    pub outcome: Outcome,
    /// A digest of the arguments. It tells apart two steps with one target, such as two edits.
    pub arguments: String,
    /// How many tests failed. It is shown as a difference, but plays no part in matching.
    pub failed_tests: Option<u64>,
}

impl Signature {
    /// The signature of each step of a masked run.
    pub fn of_run(run: &Run, policy: &Policy) -> Vec<Self> {
        run.steps.iter().map(|step| Self::of(step, policy)).collect()
    }

    fn of(step: &Step, policy: &Policy) -> Self {
        let stable = |text: &str| without_own_folders(&without_private_text(text, policy));
        let arguments = match &step.arguments {
            _ if step.closing || matches!(step.action, Action::Plan(_)) => String::new(),
            Some(object) => canonical(object, |key| !IGNORED_KEYS.contains(&key)),
            None => step.call.arguments.text().into_owned(),
        };
        let path = |path: &str| path.trim_start_matches("./").to_owned();
        let target = match &step.action {
            Action::Edit(edits) => {
                edits.iter().map(|it| path(&it.path)).collect::<Vec<_>>().join(", ")
            }
            Action::Read(file) => path(file),
            Action::Command(script) => script.clone(),
            Action::Plan(_) | Action::Other => {
                let named = step
                    .arguments
                    .as_ref()
                    .map(|it| canonical(it, |key| TARGET_KEYS.contains(&key)));
                named.filter(|target| !target.is_empty()).unwrap_or_else(|| arguments.clone())
            }
        };
        Self {
            tool: one_line(&stable(&step.call.name)),
            target: one_line(&stable(&target)),
            outcome: step.outcome,
            arguments: digest(&stable(&arguments)),
            failed_tests: match step.tests {
                Some(TestReport::Failed { failed }) => failed,
                _ => None,
            },
        }
    }

    /// A digest of the tool, the target and the outcome.
    pub fn digest(&self) -> String {
        digest(&[&self.tool, &self.target, self.outcome.name()].join("\n"))
    }

    /// The tool and its target, as a [quotation](quote).
    pub fn quoted(&self) -> String {
        quote(format!("{} {}", self.tool, self.target).trim_end())
    }
}

/// Writes the `wanted` arguments in the order of their keys. A lone one is written without its key,
/// so that free text is the same after a conversion has wrapped it in an object.
fn canonical(arguments: &Node, wanted: fn(&str) -> bool) -> String {
    let is_wanted = |member: &&Member| wanted(&member.key) && !member.value.is_null();
    let mut members: Vec<&Member> = arguments.members().iter().filter(is_wanted).collect();
    members.sort_by_key(|member| &*member.key);
    let value = |member: &Member| match &member.value.value {
        Value::String(text) => text.to_string(),
        Value::Object(_) => format!("{{{}}}", canonical(&member.value, |_| true)),
        _ => write::compact(&member.value),
    };
    match members[..] {
        [only] => value(only),
        _ => members
            .iter()
            .map(|it| format!("{}: {}", it.key, value(it)))
            .collect::<Vec<_>>()
            .join(", "),
    }
}

fn one_line(text: &str) -> String {
    let line = crate::text::one_line(&plain(text));
    match shorten(&line, TARGET_CHARACTERS) {
        short if *short == line => line,
        short => format!("{short}{}", digest(&line)),
    }
}

/// Gives one name to all temporary folders and one to all home folders, since each run or machine
/// has its own.
fn without_own_folders(text: &str) -> String {
    static FOLDERS: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
        const START: &str = r"(^|[ \t\n=\x22'])";
        const TEMPORARY: &str = "(?:/private)?/(?:tmp|var/folders/[^/]+/[^/]+/T)/\
            (?:[-.0-9A-Z_a-z]+/|tmp[.0-9A-Z_a-z]{6,})";
        const HOME: &str = r"/(?:home|Users)/(?:\[REDACTED[^\]]*\]|[-.0-9A-Z_a-z]+)";
        [(TEMPORARY, "${1}/tmp/*/"), (HOME, "${1}~")].map(|(folder, name)| {
            (Regex::new(&format!("{START}{folder}")).expect("the pattern is valid"), name)
        })
    });
    let replace = |text: String, (folder, name): &(Regex, &str)| {
        folder.replace_all(&text, *name).into_owned()
    };
    FOLDERS.iter().fold(text.to_owned(), replace)
}

/// Eight hexadecimal digits that stand for `text`. Locks store them, so they must not change.
pub fn digest(text: &str) -> String {
    hex_digest(text, 8)
}
