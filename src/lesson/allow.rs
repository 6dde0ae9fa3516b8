//! The flaws that a lesson shows on purpose.

use std::collections::{BTreeMap, BTreeSet};

use super::Lesson;
use super::fields::Placed;
use super::recording::Recording;
use crate::json::Str;
use crate::lint::{Check, Finding, Level, Rule};
use crate::privacy;
use crate::text::quote;

/// The rule, or a message and a remedy.
fn rule(name: &str) -> Result<&'static Rule, (String, String)> {
    let rule = Rule::named(name).map_err(|text| match text.rsplit_once("; ") {
        Some((message, help)) => (message.to_owned(), help.to_owned()),
        None => (text, String::new()),
    })?;
    let help = match rule.check {
        Check::Lesson => "`allow` is for flaws of a recording; mend the lesson instead",
        _ if privacy::RULES.contains(&rule.name) => {
            "private text is never published; take it out with `turnlint redact`"
        }
        _ => return Ok(rule),
    };
    Err((format!("{} cannot be allowed", quote(name)), help.to_owned()))
}

pub fn faults(lesson: &Lesson) -> impl Iterator<Item = Finding> {
    lesson.allow.iter().filter_map(|name| {
        rule(&name.value).err().map(|(message, help)| Finding::new(name.span, message, help))
    })
}

/// Works out what is allowed in each recording. A flaw that one lesson explains would still
/// puzzle the readers of another, so each must allow it.
pub fn apply(lessons: &[Lesson], recordings: &mut BTreeMap<String, Recording>) {
    let mut users: BTreeMap<String, Vec<(&str, BTreeSet<&'static str>)>> = BTreeMap::new();
    for lesson in lessons {
        let rules = lesson.allow.iter().filter_map(|name| rule(&name.value).ok());
        let allowed: BTreeSet<_> = rules.map(|rule| rule.name).collect();
        for path in lesson.recordings() {
            users.entry(path).or_default().push((&lesson.path, allowed.clone()));
        }
    }
    for (path, recording) in recordings {
        let users = &users[path];
        let sets = users.iter().map(|(_, allowed)| allowed.clone());
        recording.allowed = sets.reduce(|all, one| &all & &one).unwrap_or_default();
        for finding in recording.findings.iter_mut().filter(|finding| rule(finding.rule).is_ok()) {
            let Some((lesson, _)) = users.iter().find(|(_, rules)| !rules.contains(finding.rule))
            else {
                continue;
            };
            let line =
                format!("\nto show this on purpose, put `allow: [{}]` in {lesson}", finding.rule);
            finding.help.push_str(&line);
        }
    }
}

/// A lesson about a flaw has gone stale when the flaw has gone.
pub fn unused(lesson: &Lesson, recordings: &BTreeMap<String, Recording>) -> Vec<Finding> {
    let shown: Option<Vec<_>> =
        lesson.recordings().iter().map(|path| recordings.get(path)).collect();
    let Some(shown) = shown.filter(|shown| !shown.is_empty()) else { return Vec::new() };
    let stale = |name: &Placed<Str>| {
        let rule = rule(&name.value)
            .ok()
            .filter(|rule| shown.iter().all(|one| rule.level_in(&one.settings).is_some()))?;
        let mut findings = shown.iter().flat_map(|recording| &recording.findings);
        let message = format!("`{}` is allowed, but the recording has no such flaw", rule.name);
        let help = "remove it from `allow`, and reread the prose about it";
        let finding = Finding::new(name.span, message, help).at_most(Level::Warning);
        findings.all(|finding| finding.rule != rule.name).then_some(finding)
    };
    lesson.allow.iter().filter_map(stale).collect()
}
