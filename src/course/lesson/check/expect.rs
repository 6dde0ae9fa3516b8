//! Parses a lesson's `expect` key, and checks it against the recording.

use std::collections::BTreeSet;
use std::slice;

use super::selection;
use crate::analysis::{Caveat, Claim, Ending, Outcome, Run, Step, Task, Tests};
use crate::course::lesson::parse::fields::{FieldReader, Spanned};
use crate::input::json::{Member, Node, Span, Str};
use crate::lint::Finding;
use crate::text::{count, printable, shorten};

const KEYS: &[&str] =
    &["trace", "changed", "tests", "claim", "ending", "caveats", "outcomes", "task"];
const HELP: &str = "if the recording is right, correct this line and reread the prose about it";
/// How many items of a list are shown on each side of the first difference.
const CONTEXT: usize = 8;

type List = Spanned<Vec<Spanned<Str>>>;
type Word = Spanned<&'static str>;

#[derive(Debug)]
pub struct Expect {
    /// The span of the `expect` key.
    pub span: Span,
    task: Option<Spanned<usize>>,
    trace: Option<List>,
    changed: Option<List>,
    tests: Option<Word>,
    claim: Option<Word>,
    ending: Option<Word>,
    caveats: Option<Spanned<Vec<&'static str>>>,
    /// Pairs of a step reference (a number, range or call id) and its expected outcome.
    outcomes: Vec<(Spanned<Str>, Word)>,
}

impl Expect {
    /// Reads the `expect` key of front matter or of a block.
    pub fn read(fields: &mut FieldReader, holder: &Node) -> Option<Self> {
        let member = holder.member("expect")?;
        let node = &member.value;
        fields.check_keys(node, "`expect`", KEYS);
        let outcomes = node.get("outcomes").cloned().unwrap_or_default();
        fields.check_mapping(&outcomes, "`outcomes`", "4: error");
        let outcome = |step: &Member| {
            let outcome = fields.choice(&outcomes, &step.key, Outcome::NAMES)?;
            Some((Spanned { value: step.key.clone(), span: step.key_span }, outcome))
        };
        Some(Self {
            span: member.key_span,
            outcomes: outcomes.members().iter().filter_map(outcome).collect(),
            task: fields.number(node, "task"),
            trace: fields.texts(node, "trace").map(split_trace),
            changed: fields.texts(node, "changed"),
            tests: fields.choice(node, "tests", Tests::NAMES),
            claim: fields.choice(node, "claim", Claim::NAMES),
            ending: fields.choice(node, "ending", Ending::NAMES),
            caveats: fields.choices(node, "caveats", Caveat::NAMES),
        })
    }

    pub fn task(&self) -> Option<usize> {
        self.task.as_ref().map(|task| task.value)
    }

    /// Returns a finding for each expectation that `run` does not meet.
    pub fn mismatches(&self, run: &Run) -> Vec<Finding> {
        let number = self.task().unwrap_or(run.tasks.len().max(1));
        let Some(task) = run.tasks.get(number - 1) else {
            let span = self.task.as_ref().map_or(self.span, |task| task.span);
            let has = count(run.tasks.len(), "task");
            let message = format!("expected task {number} to exist, but the recording has {has}");
            return vec![Finding::new(span, message, HELP)];
        };
        let words = [
            ("tests", &self.tests, task.tests.name(), evidence(task)),
            ("claim", &self.claim, task.claim.name(), String::new()),
            ("ending", &self.ending, task.ending.name(), String::new()),
        ];
        let words = words.into_iter().filter_map(|(key, expected, actual, why)| {
            let Spanned { value, span } = expected.as_ref().filter(|word| word.value != actual)?;
            let message =
                format!("expected `{key}: {value}`, but the recording gives `{actual}`{why}");
            Some(Finding::new(*span, message, HELP))
        });
        let steps = &run.steps[task.steps.clone()];
        // The last calls of a stopped run may be listed or left out, as they never ran.
        let trace = self
            .trace
            .as_ref()
            .filter(|it| trace_mismatch(it, task.steps_that_ran(&run.steps)).is_some());
        words
            .chain(self.caveats.as_ref().and_then(|caveats| caveats_mismatch(caveats, task)))
            .chain(trace.and_then(|trace| trace_mismatch(trace, steps)))
            .chain(self.changed.as_ref().and_then(|paths| changed_mismatch(paths, &task.changed)))
            .chain(
                self.outcomes.iter().filter_map(|(name, word)| outcome_mismatch(name, word, run)),
            )
            .collect()
    }
}

/// Splits items at `>`, so that a `Trace:` line such as `read_file > run_tests` can be pasted in.
fn split_trace(trace: List) -> List {
    let split = |item: &Spanned<Str>| {
        let tool = |name: &str| Spanned { value: name.trim().into(), span: item.span };
        item.value.split('>').map(tool).collect::<Vec<_>>()
    };
    Spanned { value: trace.value.iter().flat_map(split).collect(), span: trace.span }
}

fn evidence(task: &Task) -> String {
    match (task.tests, task.test_step(), task.last_change_step) {
        (Tests::Stale, Some(run), Some(change)) => {
            format!(" (tests ran in step {run}, and a file changed in step {change})")
        }
        (_, Some(run), _) => format!(" (step {run})"),
        _ => String::new(),
    }
}

fn first_difference(a: &[&str], b: &[&str]) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))
}

fn trace_mismatch(trace: &List, steps: &[Step]) -> Option<Finding> {
    let expected: Vec<&str> = trace.value.iter().map(|tool| tool.value.as_str()).collect();
    let actual: Vec<&str> = steps.iter().map(|step| step.call.name.as_str()).collect();
    let at = first_difference(&expected, &actual)?;
    let message = format!(
        "the trace differs at step {}: expected {}, but the recording gives {}",
        steps.first().map_or(1, |step| step.number) + at,
        around(&expected, at),
        around(&actual, at)
    );
    Some(Finding::new(trace.value.get(at).map_or(trace.span, |tool| tool.span), message, HELP))
}

/// Compares the expected changed files with the actual ones, ignoring order.
fn changed_mismatch(paths: &List, changed: &[String]) -> Option<Finding> {
    fn sorted<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        Vec::from_iter(BTreeSet::from_iter(paths.map(|p| p.strip_prefix("./").unwrap_or(p))))
    }
    let expected = sorted(paths.value.iter().map(|path| path.value.as_str()));
    let actual = sorted(changed.iter().map(String::as_str));
    let at = first_difference(&expected, &actual)?;
    let (expected, actual) = (around(&expected, at), around(&actual, at));
    let message = format!("expected changes to {expected}, but the recording gives {actual}");
    Some(Finding::new(paths.span, message, HELP))
}

/// Compares the expected caveats with the actual ones, ignoring order.
fn caveats_mismatch(expected: &Spanned<Vec<&str>>, task: &Task) -> Option<Finding> {
    let actual: Vec<&str> = task.caveats.iter().map(|(caveat, _)| caveat.name()).collect();
    let differs = BTreeSet::from_iter(&expected.value) != BTreeSet::from_iter(&actual);
    let (wanted, actual) = (around(&expected.value, 0), around(&actual, 0));
    let message = format!("expected the caveats {wanted}, but the recording gives {actual}");
    differs.then(|| Finding::new(expected.span, message, HELP))
}

fn outcome_mismatch(name: &Spanned<Str>, expected: &Word, run: &Run) -> Option<Finding> {
    let numbers = match selection::numbers(slice::from_ref(name), &run.steps) {
        Ok(numbers) => numbers,
        Err(missing) => return Some(*missing),
    };
    let mut steps = numbers.iter().map(|number| &run.steps[number - 1]);
    let step = steps.find(|step| step.outcome.name() != expected.value)?;
    let message = format!(
        "expected step {} to be `{}`, but the recording gives `{}`",
        step.number,
        expected.value,
        step.outcome.name()
    );
    Some(Finding::new(expected.span, message, HELP))
}

/// Formats the items near index `at` as a YAML list, with `…` for those left out.
fn around(items: &[&str], at: usize) -> String {
    let (start, end) = (at.saturating_sub(CONTEXT), items.len().min(at + CONTEXT + 1));
    let shown = items[start..end].iter().map(|item| printable(&shorten(item, 80)));
    let more = |cut: bool| cut.then(|| "…".to_owned());
    let all: Vec<_> =
        more(start > 0).into_iter().chain(shown).chain(more(end < items.len())).collect();
    format!("`[{}]`", all.join(", "))
}
