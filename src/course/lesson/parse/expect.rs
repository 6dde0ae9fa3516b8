//! Parses `expect` and `grade`: what a run must show.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;

use super::fields::{FieldReader, Spanned};
use crate::analysis::{Caveat, Claim, Ending, Outcome, Tests};
use crate::input::json::{Member, Node, Span, Str};
use crate::text::quote;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "trace", "changed", "unchanged", "tests", "claim", "ending", "caveats", "answer", "max-steps",
    "outcomes", "task",
];

pub type List = Spanned<Vec<Spanned<Str>>>;
pub type Word = Spanned<&'static str>;

#[derive(Debug)]
pub struct Expect {
    /// The span of the `expect` or `grade` key.
    pub span: Span,
    /// Only `grade` has it. Beside `expect` it is a key of its own.
    pub conversation: Option<Spanned<usize>>,
    pub task: Option<Spanned<usize>>,
    pub trace: Option<List>,
    pub changed: Option<List>,
    pub unchanged: Option<Spanned<Gitignore>>,
    pub tests: Option<Word>,
    pub claim: Option<Word>,
    pub ending: Option<Word>,
    pub caveats: Option<Spanned<Vec<&'static str>>>,
    pub answer: Option<Spanned<Regex>>,
    pub max_steps: Option<Spanned<usize>>,
    /// Pairs of a reference to steps and their expected outcome.
    pub outcomes: Vec<(Spanned<Str>, Word)>,
    pub keys: Vec<Str>,
}

impl Expect {
    /// Reads the `expect` key of front matter or of a block.
    pub fn read(fields: &mut FieldReader, holder: &Node) -> Option<Self> {
        let member = holder.member("expect")?;
        fields.check_keys(&member.value, "`expect`", KEYS);
        Some(Self::from_mapping(fields, member.key_span(), &member.value))
    }

    /// Reads the `grade` key, which holds one mapping, or a list with one for each task.
    pub fn read_grade(fields: &mut FieldReader, holder: &Node) -> Option<Vec<Self>> {
        let member = holder.member("grade")?;
        let read = |node: &Node| {
            fields.check_keys(node, "`grade`", &[KEYS, &["conversation"]].concat());
            let conversation = fields.number(node, "conversation");
            Self { conversation, ..Self::from_mapping(fields, member.key_span(), node) }
        };
        Some(member.value.one_or_many().iter().map(read).collect())
    }

    fn from_mapping(fields: &mut FieldReader, span: Span, node: &Node) -> Self {
        let outcomes = node.get("outcomes").cloned().unwrap_or_default();
        fields.check_mapping(&outcomes, "`outcomes`", "4: error");
        let outcome = |step: &Member| {
            let outcome = fields.choice(&outcomes, &step.key, Outcome::NAMES)?;
            Some((Spanned { value: step.key.text(), span: step.key_span() }, outcome))
        };
        Self {
            span,
            conversation: None,
            outcomes: outcomes.members().iter().filter_map(outcome).collect(),
            task: fields.number(node, "task"),
            trace: fields.texts(node, "trace").map(split_trace),
            changed: fields.texts(node, "changed"),
            unchanged: fields.texts(node, "unchanged").and_then(|it| patterns(fields, &it)),
            tests: fields.choice(node, "tests", Tests::NAMES),
            claim: fields.choice(node, "claim", Claim::NAMES),
            ending: fields.choice(node, "ending", Ending::NAMES),
            caveats: fields.choices(node, "caveats", Caveat::NAMES),
            answer: fields.text(node, "answer").and_then(|it| regex(fields, &it)),
            max_steps: fields.whole_number(node, "max-steps"),
            keys: node.members().iter().map(|member| member.key.text()).collect(),
        }
    }

    /// True if it has no key that a run could fail.
    pub fn is_empty(&self) -> bool {
        self.keys.iter().all(|key| key == "task" || key == "conversation")
    }

    pub fn task(&self) -> Option<usize> {
        self.task.as_ref().map(|task| task.value)
    }
}

/// True for the item of a trace that stands for any steps.
pub fn is_wildcard(item: &str) -> bool {
    matches!(item, "..." | "…")
}

/// Splits items at `>`, so that a `Trace:` line such as `read_file > run_tests` can be pasted in.
fn split_trace(trace: List) -> List {
    let split = |item: &Spanned<Str>| {
        let tool = |name: &str| Spanned { value: name.trim().into(), span: item.span };
        item.value.split('>').map(tool).collect::<Vec<_>>()
    };
    Spanned { value: trace.value.iter().flat_map(split).collect(), span: trace.span }
}

fn patterns(fields: &mut FieldReader, list: &List) -> Option<Spanned<Gitignore>> {
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for Spanned { value, span } in &list.value {
        if builder.add_line(None, value.trim_start_matches("./")).is_err() {
            let help = "write it as in a .gitignore file: `tests/`, `\"test_*.py\"`";
            fields.report(*span, format!("{} is not a path pattern", quote(value)), help);
        }
    }
    let built = builder
        .build()
        .map_err(|cause| fields.report(list.span, cause.to_string(), "use simpler patterns"));
    Some(Spanned { value: built.ok()?, span: list.span })
}

fn regex(
    fields: &mut FieldReader,
    Spanned { value, span }: &Spanned<Str>,
) -> Option<Spanned<Regex>> {
    let report = |cause: regex::Error| {
        let cause = cause.to_string();
        let cause = cause.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
        let help = "put a backslash before ( [ or * to match it as it is; there is no look-around";
        fields.report(*span, format!("`answer` is not a regular expression: {cause}"), help);
    };
    Some(Spanned { value: Regex::new(value).map_err(report).ok()?, span: *span })
}
