//! Handles a lesson's `allow` key: the rules that its recordings break on purpose.

use std::collections::{BTreeMap, BTreeSet};

use crate::course::lesson::Lesson;
use crate::course::lesson::parse::fields::Spanned;
use crate::course::recording::LessonRecording;
use crate::input::json::Str;
use crate::lint::{Category, Finding, Level, RuleId};
use crate::text::quote;

/// Looks up a rule named in `allow`. Fails with a message and help if it is unknown or not allowed.
fn rule(name: &str) -> Result<RuleId, (String, String)> {
    let rule = name.parse::<RuleId>().map_err(|error| (error.message(), error.help()))?;
    let help = match rule.category() {
        Category::Lessons => "`allow` is for findings in a recording; fix the lesson instead",
        Category::Privacy => "private text is never published; remove it with `turnlint redact`",
        _ => return Ok(rule),
    };
    Err((format!("{} cannot be allowed", quote(name)), help.to_owned()))
}

pub fn unknown_rules(lesson: &Lesson) -> impl Iterator<Item = Finding> {
    lesson.allow.iter().filter_map(|name| {
        rule(&name.value).err().map(|(message, help)| Finding::new(name.span, message, help))
    })
}

/// Records which rules are allowed in each recording. Every lesson that shows the recording must
/// allow a rule, because a flaw that one lesson explains would still confuse readers of another.
pub fn apply(lessons: &[Lesson], recordings: &mut BTreeMap<String, LessonRecording>) {
    let mut users: BTreeMap<String, Vec<(&str, BTreeSet<RuleId>)>> = BTreeMap::new();
    for lesson in lessons {
        let rules = lesson.allow.iter().filter_map(|name| rule(&name.value).ok());
        let allowed: BTreeSet<_> = rules.collect();
        for path in lesson.recordings() {
            users.entry(path).or_default().push((&lesson.path, allowed.clone()));
        }
    }
    for (path, shown) in recordings {
        let objector = |rule| users[path].iter().find(|(_, allowed)| !allowed.contains(&rule));
        let rules = RuleId::ALL.iter().copied().filter(|id| rule(id.name()).is_ok());
        shown.objector =
            rules.map(|rule| (rule, objector(rule).map(|user| user.0.into()))).collect();
    }
}

/// Warns about each allowed rule that no recording breaks, since the lesson may be out of date.
pub fn unused(lesson: &Lesson, recordings: &BTreeMap<String, LessonRecording>) -> Vec<Finding> {
    let shown: Option<Vec<_>> =
        lesson.recordings().iter().map(|path| recordings.get(path)).collect();
    let Some(shown) = shown.filter(|shown| !shown.is_empty()) else { return Vec::new() };
    let stale = |name: &Spanned<Str>| {
        let rule = rule(&name.value).ok().filter(|rule| {
            shown.iter().all(|one| rule.level_in(&one.recording.settings.rules).is_some())
        })?;
        let mut findings = shown.iter().flat_map(|shown| shown.recording.findings());
        let message =
            format!("`{}` is allowed, but the recording has no such finding", rule.name());
        let help = "remove it from `allow`, and reread the prose about it";
        let finding = Finding::new(name.span, message, help).at_most(Level::Warning);
        findings.all(|finding| finding.rule != rule).then_some(finding)
    };
    lesson.allow.iter().filter_map(stale).collect()
}
