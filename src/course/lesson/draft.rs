//! A first lesson for a recording, for its author to fill with words.

use std::fmt::Write;

use crate::analysis::{Outcome, Run, Step};
use crate::course::paths;
use crate::input::json::write::quoted;

/// More steps than this in one block leave no room for prose.
const STEPS_A_BLOCK: usize = 6;
const LINE: usize = 100;

/// `recording` is its path from the lesson, and `flaws` the rules that it breaks.
pub fn draft(recording: &str, run: &Run, flaws: &[&str]) -> String {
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
        for (index, step) in run.steps.iter().filter(|step| is_notable(step)).enumerate() {
            let key = if index == 0 { "  outcomes:\n" } else { "" };
            let _ = writeln!(out, "{key}    {}: {}", step.number, step.outcome.name());
        }
    }
    if !flaws.is_empty() {
        out.push_str(&list("allow", flaws.iter().copied()));
    }
    out.push_str(
        "---\n\nSay what the agent was asked to do, and what the reader should watch for.\n",
    );
    for steps in run.steps.chunks(STEPS_A_BLOCK) {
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

/// On one line if it fits.
fn list<'a>(key: &str, items: impl Iterator<Item = &'a str>) -> String {
    let items: Vec<String> = items.map(scalar).collect();
    let line = format!("{key}: [{}]\n", items.join(", "));
    if line.len() <= LINE {
        return line;
    }
    items.iter().fold(format!("{key}:\n"), |lines, item| lines + "    - " + item + "\n")
}

/// In quotes unless YAML reads it as it stands.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c))
        && !text.starts_with([' ', '-'])
        && !["", "null"].contains(&text.trim());
    if is_plain { text.to_owned() } else { crate::text::inert_json(quoted(text)) }
}
