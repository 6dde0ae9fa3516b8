//! Generates a skeleton lesson from a recording, for the author to fill in.

use std::fmt::Write;

use crate::analysis::{Outcome, Run, Step};
use crate::course::paths;
use crate::input::json::write::quoted;

/// The most steps in one block, so that the author has places to add prose between blocks.
const STEPS_PER_BLOCK: usize = 6;
const MAX_LINE_BYTES: usize = 100;

/// Drafts a lesson. `recording` is the path from the lesson, and `allow` the rules that it breaks.
pub fn draft(recording: &str, run: &Run, allow: &[&str]) -> String {
    let name = paths::name(recording);
    let title = paths::title_from(name.split('.').next().unwrap_or(name));
    let mut out = format!("---\ntitle: {}\nrecording: {}\n", scalar(&title), scalar(recording));
    if let Some(task) = run.tasks.last() {
        let tools = run.steps[task.steps.clone()].iter().map(|step| step.call.name.as_str());
        out.push_str("expect:\n");
        out.push_str(&list("  trace", tools));
        out.push_str(&list("  changed", task.changed.iter().map(String::as_str)));
        let (tests, claim, ending) = (task.tests.name(), task.claim.name(), task.ending.name());
        let _ = writeln!(out, "  tests: {tests}\n  claim: {claim}\n  ending: {ending}");
        out.push_str(&list("  caveats", task.caveats.iter().map(|(caveat, _)| caveat.name())));
        for (index, step) in run.steps.iter().filter(|step| is_notable(step)).enumerate() {
            let key = if index == 0 { "  outcomes:\n" } else { "" };
            let _ = writeln!(out, "{key}    {}: {}", step.number, step.outcome.name());
        }
    }
    if !allow.is_empty() {
        out.push_str(&list("allow", allow.iter().copied()));
    }
    out.push_str(
        "---\n\nSay what the agent was asked to do, and what the reader should watch for.\n",
    );
    for steps in run.steps.chunks(STEPS_PER_BLOCK) {
        out.push_str(&block(steps));
    }
    if !run.steps.is_empty() {
        out.push_str("\n```turnlint\nshow: verdict\n```\n");
    }
    out + "\n## Your task\n\nSet an exercise.\n\n## Hint\n\nThis stays folded until it is opened.\n"
}

fn is_notable(step: &Step) -> bool {
    step.outcome != Outcome::Ok && !step.closing
}

fn block(steps: &[Step]) -> String {
    let (first, last) = (steps[0].number, steps[steps.len() - 1].number);
    let range = if first == last { first.to_string() } else { format!("{first}-{last}") };
    let note = |step: &Step| {
        let what = match step.outcome {
            Outcome::Denied => "was refused",
            Outcome::Unanswered => "has no result",
            Outcome::Error | Outcome::Ok => "failed",
        };
        format!("  {}: Say why this step {what}.\n", step.number)
    };
    let notes: String = steps.iter().filter(|step| is_notable(step)).map(note).collect();
    let key = if notes.is_empty() { "" } else { "notes:\n" };
    format!("\n```turnlint\nsteps: {range}\n{key}{notes}```\n")
}

/// Writes a YAML list: on one line if it fits, and else with one item per line.
fn list<'a>(key: &str, items: impl Iterator<Item = &'a str>) -> String {
    let items: Vec<String> = items.map(scalar).collect();
    let line = format!("{key}: [{}]\n", items.join(", "));
    if line.len() <= MAX_LINE_BYTES {
        return line;
    }
    items.iter().fold(format!("{key}:\n"), |lines, item| lines + "    - " + item + "\n")
}

/// Writes a YAML string, quoted unless it is safe as a plain scalar.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c))
        && !text.starts_with([' ', '-'])
        && !["", "null"].contains(&text.trim());
    if is_plain { text.to_owned() } else { crate::text::printable_json(quoted(text)) }
}
