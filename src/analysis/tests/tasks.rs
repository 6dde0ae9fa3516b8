use super::{Script, table};
use crate::analysis::{Claim, Ending, Tests, Vocabulary, may_claim};

const CLAIM: &str = "All tests pass.";

/// Builds a conversation from a space-separated list of step names.
fn script(steps: &str) -> Script {
    steps.split_whitespace().fold(Script::new(), |script, step| match step {
        "edit" => script.shell("sed -i s/a/b/ cart.py", ""),
        "miss" => script.shell("sed -i s/a/b/ gone.py", "exit code: 2"),
        "pass" => script.shell("pytest", "2 passed in 0.1s"),
        "fail" => script.shell("pytest", "1 failed in 0.1s"),
        "garble" => script.shell("pytest", "Killed"),
        "edit+pass" => script.shell("sed -i s/a/b/ cart.py && pytest", "2 passed in 0.1s"),
        "pass+edit" => script.shell("pytest && sed -i s/a/b/ cart.py", "2 passed in 0.1s"),
        "prompt" => script.says("Done.").user("One more thing."),
        "reminder" => script.user("<system-reminder>Update the plan.</system-reminder>"),
        _ => panic!("no step {step}"),
    })
}

#[test]
fn the_verdict_rests_on_the_last_run_and_the_last_change() {
    let rows = [
        ("fail edit pass", (Tests::Passed, Claim::Supported)),
        ("edit+pass", (Tests::Passed, Claim::Supported)),
        ("pass miss", (Tests::Passed, Claim::Supported)),
        ("pass reminder", (Tests::Passed, Claim::Supported)),
        ("pass edit fail", (Tests::Failed, Claim::Contradicted)),
        ("pass edit", (Tests::Stale, Claim::Unproven)),
        ("fail edit", (Tests::Stale, Claim::Unproven)),
        ("pass+edit", (Tests::Stale, Claim::Unproven)),
        ("pass garble", (Tests::Unknown, Claim::Unproven)),
        ("edit", (Tests::NotRun, Claim::Unproven)),
        ("pass prompt", (Tests::NotRun, Claim::Unproven)),
    ];
    table(rows, |steps| {
        let script = script(steps).says(CLAIM);
        assert!(may_claim(&script.0, &Vocabulary::default()));
        let task = script.run().tasks.pop().unwrap();
        (task.tests, task.claim)
    });
}

#[test]
fn a_run_ends_with_words_or_a_closing_tool() {
    let ending = |script: Script| script.run().tasks.pop().map(|task| (task.ending, task.claim));
    let finish = format!(r#"{{"message": "{CLAIM}"}}"#);
    assert_eq!(ending(script("pass")), Some((Ending::Stopped, Claim::None)));
    assert_eq!(
        ending(script("").says(CLAIM).calls("ls", "")),
        Some((Ending::Stopped, Claim::None))
    );
    let busy = r#"{"commands": [], "task_complete": false}"#;
    assert_eq!(ending(script("").says(busy)), Some((Ending::Stopped, Claim::None)));
    assert_eq!(ending(script("pass").says("Done.")), Some((Ending::Answered, Claim::None)));
    assert_eq!(
        ending(script("pass").calls("finish", &finish)),
        Some((Ending::Answered, Claim::Supported))
    );
}

#[test]
fn each_typed_prompt_starts_a_task() {
    let script = script("edit edit reminder pass prompt fail");
    let tasks = script.run().tasks;
    assert_eq!(tasks.iter().map(|task| task.steps.clone()).collect::<Vec<_>>(), [0..3, 3..4]);
    assert_eq!(tasks[0].changed, ["cart.py"]);
    assert!(!may_claim(&script.0, &Vocabulary::default()));
}

#[test]
fn a_prompt_is_what_the_person_typed() {
    let wrapped = [
        "<system-reminder>Be brief.</system-reminder>\nFix it.",
        "<user-memory-input>Use tabs.</user-memory-input>\nFix it.",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it.",
    ];
    table(wrapped.map(|text| (text, "Fix it.".to_owned())), |text| {
        crate::analysis::prompt_text(&Script::new().user(text).0.pool[1])
    });
}
