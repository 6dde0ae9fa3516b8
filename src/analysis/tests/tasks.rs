use super::{Script, table};
use crate::analysis::{Claim, Ending, Extent, Tests, Vocabulary};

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
        ("pass prompt", (Tests::Passed, Claim::Supported)),
        ("fail prompt", (Tests::Failed, Claim::Contradicted)),
        ("pass prompt edit", (Tests::NotRun, Claim::Unproven)),
        ("pass edit prompt", (Tests::NotRun, Claim::Unproven)),
        ("pass prompt edit prompt", (Tests::NotRun, Claim::Unproven)),
    ];
    table(rows, |steps| {
        let script = script(steps).says(CLAIM);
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
}

#[test]
fn the_rules_analyse_only_up_to_the_last_answer_at_stake() {
    let at_stake = |script: Script| Extent::at_stake(&script.0, &Vocabulary::default());
    let question = |script: Script| script.user("Why?").fails().says("It rounds down.");
    assert_eq!(at_stake(question(Script::new())), None);
    assert_eq!(at_stake(question(Script::new().passes().says(CLAIM))), Some(Extent::Faults(4)));
}

#[test]
fn a_later_task_can_show_that_a_changed_file_is_outside_the_project() {
    let first = || Script::new().passes().write("/srv/notes/a.py", "x").says(CLAIM);
    assert_eq!(first().run().tasks[0].claim, Claim::Unproven);
    let run = first().user("Go on.").edit("/app/cart.py").run();
    assert_eq!(run.tasks[0].claim, Claim::Supported);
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

#[test]
fn a_harness_or_a_teammate_starts_no_task() {
    let rows = [
        ("<teammate-message teammate_id=\"reviewer\">No remarks.</teammate-message>", 1),
        ("Warning: you have 3 turns left.", 1),
        ("Previous response had parsing errors:\nNo JSON found", 1),
        ("Stop, that is the wrong file.", 2),
    ];
    table(rows, |text| script("pass").user(text).says("Done.").run().tasks.len());
    assert_eq!(
        script("pass").says("Done.").user("Warning: x is unused. Why?").run().tasks.len(),
        2
    );
}

#[test]
fn a_slash_command_starts_one_task_or_none() {
    let rows = [
        (["/review 12", "Read the pull request, and list its faults."], 2),
        (["/clear", "<local-command-stdout></local-command-stdout>"], 1),
        (["/etc/hosts is wrong.", "Fix it."], 3),
    ];
    table(rows, |[first, second]| script("pass").user(first).user(second).run().tasks.len());
}

#[test]
fn a_hand_in_command_ends_the_task() {
    let ending = |command: &str| {
        let arguments =
            format!(r#"{{"command": "{command} COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}}"#);
        script("edit").calls("bash", &arguments).last_task().ending
    };
    assert_eq!(
        [ending("git add -A && echo"), ending("grep -r")],
        [Ending::Answered, Ending::Stopped]
    );
}

#[test]
fn a_stopped_run_counts_the_steps_that_ran() {
    let run = script("edit pass").calls("ls", "{}").run();
    assert_eq!((run.steps.len(), run.tasks[0].steps_that_ran(&run.steps).len()), (3, 2));
}

#[test]
fn a_run_of_no_tests_leaves_a_result_standing() {
    let compiled = |steps| {
        script(steps)
            .shell("go test -run '^$'", "ok  \ta\t0.1s [no tests to run]")
            .last_task()
            .tests
    };
    assert_eq!(
        [compiled("pass"), compiled("fail"), compiled("pass edit")],
        [Tests::Passed, Tests::Failed, Tests::Unknown]
    );
}
