//! Property tests: however a run changes, `update` moves a reference to its step or leaves it.

use proptest::prelude::*;
use serde_json::json;

use super::{plan, trace};
use crate::config::Settings;
use crate::course::lesson::{Lesson, Syntax};
use crate::course::lock::{Lock, LockedLesson};
use crate::course::{Course, Folder, Unavailable};
use crate::input::edit::{Edit, apply};
use crate::lint::{Level, RuleId};
use crate::recording::Recording;

/// A step: the file that it reads, and a number that only the test knows it by.
type Step = (usize, usize);

struct OneRun(Vec<Step>);

impl Folder for OneRun {
    fn read(&self, _: &str) -> Result<Vec<u8>, Unavailable> {
        Err(Unavailable::Missing)
    }

    fn recording(&self, _: &str, _: Settings) -> Result<Recording, Unavailable> {
        let mut messages = vec![json!({"role": "user", "content": "Go."})];
        for (&(file, _), number) in self.0.iter().zip(1..) {
            let arguments = json!({"path": format!("{file}.py")}).to_string();
            let call = json!({"id": format!("c{number}"), "function": {"name": tool(file), "arguments": arguments}});
            messages.push(json!({"role": "assistant", "tool_calls": [call]}));
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": "text"}));
        }
        Ok(Recording::of(&json!(messages).to_string()))
    }

    fn files(&self) -> &[String] {
        &[]
    }
}

fn tool(file: usize) -> &'static str {
    ["read_file", "view", "cat"][file % 3]
}

fn load(text: &str, run: &[Step], locked: Option<LockedLesson>) -> Course {
    let lesson = Lesson { locked, ..Lesson::parse("a.md", text, Syntax::default()) };
    Course::load(vec![lesson], &OneRun(run.to_vec()), &|_| Settings::default(), &|| ())
}

fn edited(text: &str, edits: Vec<Edit>) -> String {
    String::from_utf8(apply(text.as_bytes(), edits)).unwrap()
}

/// The lesson and its entry after `update`, which has been through the lock's text.
fn updated(course: &Course) -> Option<(String, LockedLesson)> {
    let (page, carried) = plan(course, |_| true, false).remove(0);
    let carried = carried.ok()?;
    let mut lock = Lock::default();
    lock.lessons.insert("a.md".into(), carried.locked?);
    let entry = Lock::parse(&lock.to_text()).unwrap().lessons.remove("a.md")?;
    Some((edited(&page.lesson.text, carried.edits), entry))
}

/// A lesson with a range, and a note by number, a note by id, an outcome and a link on `one`.
fn lesson(run: &[Step], [first, last]: [usize; 2], one: usize) -> String {
    let trace: Vec<_> = run.iter().map(|step| tool(step.0)).collect();
    format!(
        "---\nrecording: run.json\nexpect:\n  trace: [{}]\n  outcomes: {{{one}: ok}}\n---\n[it](#step-{one})\n\
         ```turnlint\nsteps: {first}-{last}\n```\n```turnlint\nnotes:\n  {one}: Here.\n  c{one}: And here.\n```\n",
        trace.join(", ")
    )
}

/// Records `old` again as `new`, and checks the outcome of `update`. `None` if the lesson is left.
fn check(old: &[Step], new: &[Step], picks: [usize; 3]) -> Option<()> {
    let [a, b, one] = picks.map(|pick| pick % old.len() + 1);
    let (first, last) = (a.min(b), a.max(b));
    let text = lesson(old, [first, last], one);
    let (_, locked) = updated(&load(&text, old, None)).unwrap();
    let stale = load(&text, new, Some(locked));
    let is_reported = stale.pages[0]
        .findings
        .iter()
        .any(|it| it.rule == RuleId::StaleLesson && it.level == Level::Error);
    let now = |number: usize| new.iter().position(|step| *step == old[number - 1]).map(|at| at + 1);
    assert!(is_reported || now(one) == Some(one), "a wrong step would be built");
    let (text, locked) = updated(&stale)?;
    let range: Vec<usize> = (first..=last).filter_map(now).collect();
    // Inside a range, a step may go only if one like it stays, as nothing tells which of them went.
    let has_like = |step: &Step| range.iter().any(|&number| new[number - 1].0 == step.0);
    assert!(old[first - 1..last].iter().all(has_like), "it is gone");
    let range = [*range.iter().min()?, *range.iter().max()?];
    assert_eq!(text, lesson(new, range, now(one).expect("it is gone")));
    // Neither a second `update`, nor one after a crash before the lock was written, shifts again.
    for locked in [Some(locked), stale.pages[0].lesson.locked.clone()] {
        let again = load(&text, new, locked);
        assert!(
            again.pages[0].findings.iter().all(|it| it.level == Level::Note),
            "{:?}",
            again.pages[0].findings
        );
        assert_eq!(updated(&again).map(|it| it.0), Some(text.clone()));
    }
    Some(())
}

/// Inserts `added`, deletes a step or swaps two that differ.
fn change(run: &mut Vec<Step>, (kind, a, b): (u8, usize, usize), added: Step) {
    let (a, b) = (a % run.len(), b % run.len());
    match kind {
        0 => run.insert(a, added),
        1 if run.len() > 1 => drop(run.remove(a)),
        _ if run[a].0 != run[b].0 => run.swap(a, b),
        _ => {}
    }
}

#[test]
fn steps_that_are_only_added_are_always_followed() {
    let old: Vec<Step> = (0..5).zip(0..).collect();
    for at in 0..=5 {
        let mut new = old.clone();
        new.insert(at, (9, 9));
        assert_eq!(check(&old, &new, [1, 3, 2]), Some(()), "{at}");
    }
}

fn retraced(yaml: &str, tools: &[&str]) -> String {
    let text = format!("---\nexpect:\n  trace:{yaml}\n---\n");
    let lesson = Lesson::parse("a.md", &text, Syntax::default());
    let list = lesson.subject.expect.unwrap().trace.unwrap();
    edited(&text, trace::edits(&text, &list, tools).unwrap())
}

#[test]
fn a_trace_keeps_its_style_and_its_comments() {
    for (before, tools, after) in [
        (" [a, 'b']  # why", "x a b y", " [x, a, 'b', y]  # why"),
        (" [a, b, c, d]", "b", " [b]"),
        (" [a, b, # why\n    c, d]", "a b", " [a, b, # why\n    ]"),
        (" a > b > c", "a x c y", " a > x > c > y"),
        (" \"a > b\"", "b", " \"b\""),
        (" a", "a b", " a > b"),
        (" []", "a b", " [a, b]"),
        (
            "\n    - a  # one\n    - b  # two\n    - c",
            "x a y c",
            "\n    - x\n    - a  # one\n    - y  # two\n    - c",
        ),
        ("\n    - a\n    - b  # two\n    - c\n    - d", "a d", "\n    - a\n    # two\n    - d"),
        (" [\n    a,  # one\n    b,\n    ]", "a x", " [\n    a,  # one\n    x,\n    ]"),
        (" [\n    a,  # one\n    b,\n    ]", "a x b", " [\n    a,  # one\n    x,\n    b,\n    ]"),
    ] {
        let tools: Vec<&str> = tools.split(' ').collect();
        assert_eq!(retraced(before, &tools), format!("---\nexpect:\n  trace:{after}\n---\n"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn any_changes_to_distinct_steps(length in 1..9usize, changes in prop::collection::vec((0..3u8, 0..99usize, 0..99usize), 0..5), picks in [0..99usize, 0..99, 0..99]) {
        let old: Vec<Step> = (0..length).zip(0..).collect();
        let mut new = old.clone();
        changes.into_iter().zip(100..).for_each(|(it, added)| change(&mut new, it, (added, added)));
        check(&old, &new, picks);
    }

    /// Where steps repeat, two changes can look like another one, so this makes one.
    #[test]
    fn one_change_to_repeated_steps(files in prop::collection::vec(0..4usize, 1..9), it in (0..3u8, 0..99usize, 0..99usize), added in 0..5usize, picks in [0..99usize, 0..99, 0..99]) {
        let old: Vec<Step> = files.into_iter().zip(0..).collect();
        let mut new = old.clone();
        change(&mut new, it, (added, 100));
        check(&old, &new, picks);
    }

    #[test]
    fn an_edited_trace_lists_the_new_tools(old in "[a-d]{1,6}", new in "[a-d]{1,6}", style in 0..5usize) {
        let (start, joint, end) = [(" [", ", ", "]"), (" ", " > ", ""), ("\n  - ", " # c\n  - ", ""), (" [", ", # c\n    ", "]"), (" [\n    ", ",\n    ", ",\n    ]")][style];
        let letters = |text: &str| text.chars().map(String::from).collect::<Vec<_>>();
        let (old, new) = (letters(&old), letters(&new));
        let text = retraced(&format!("{start}{}{end}", old.join(joint)), &new.iter().map(String::as_str).collect::<Vec<_>>());
        let trace = Lesson::parse("a.md", &text, Syntax::default()).subject.expect.and_then(|it| it.trace);
        let tools = trace.map(|it| it.value.iter().map(|tool| tool.value.to_string()).collect::<Vec<_>>());
        prop_assert_eq!(tools, Some(new), "{}", text);
        prop_assert_eq!(text.matches('#').count(), joint.matches('#').count() * (old.len() - 1));
    }
}
