use super::{Script, table};
use crate::analysis::Tests::{Failed, Passed, Stale};
use crate::analysis::{Ending, Outcome, Vocabulary, analyse};

fn passed() -> Script {
    Script::new().shell("pytest", "2 passed in 0.1s")
}

#[test]
fn a_script_that_fails_may_have_changed_files_first() {
    let rows = [
        (("sed -i s/a/b/ a.py && python a.py", "boom"), (Stale, "a.py")),
        (("sed -i s/a/b/ a.py; grep b a.py", ""), (Stale, "a.py")),
        (("pytest; sed -i s/a/b/ a.py; false", "2 passed in 0.1s"), (Stale, "a.py")),
        (("grep a a.py && sed -i s/a/b/ a.py && python a.py", ""), (Stale, "")),
        (("sed -i s/a/b/ a.py && python a.py", "sed: can't read a.py"), (Passed, "")),
        (("grep a a.py && sed -i s/a/b/ a.py", ""), (Passed, "")),
        (("git apply fix.patch", "error: patch failed"), (Passed, "")),
        (("pytest && sed -i s/a/b/ a.py && echo done", "1 failed in 0.1s"), (Failed, "")),
        (("sed -i s/a/b/ a.py && pytest", "1 failed in 0.1s"), (Failed, "a.py")),
    ];
    table(
        rows.map(|(row, (tests, paths))| (row, (tests, paths.to_owned()))),
        |(command, output)| {
            let script = passed().shell(command, &format!("Exit code: 1\n{output}"));
            let task = script.run().tasks.pop().unwrap();
            (task.tests, task.changed.join(" "))
        },
    );
}

#[test]
fn unnamed_changes_make_a_run_stale_and_scratch_files_do_not() {
    let rows = [
        ("sed -i s/a/b/ src/*.py", Stale),
        ("for f in a b; do sed -i s/a/b/ $f; done", Stale),
        ("grep -rl a . | xargs sed -i s/a/b/", Stale),
        ("find . -name '*.py' -exec sed -i s/a/b/ {} +", Stale),
        ("git apply fix.patch", Stale),
        ("patch -p1 < fix.patch", Stale),
        ("git checkout main", Stale),
        ("git -C app reset --hard", Stale),
        ("git restore .", Stale),
        ("git stash && pytest; git stash pop", Stale),
        ("rm -rf src/cart", Stale),
        ("echo x > /tmp/project/a.py", Stale),
        ("git apply --check fix.patch", Passed),
        ("git checkout -b fix && git add -A && git commit -m x", Passed),
        ("git reset HEAD a.py; git stash list", Passed),
        ("find . -name '*.py' | xargs sed -n 1p", Passed),
        ("find . -name __pycache__ -exec rm -rf {} +", Passed),
        ("rm -rf build .pytest_cache *.egg-info \"$tmp\"", Passed),
        ("git diff > changes.txt", Passed),
        ("echo fix > /tmp/message.txt", Passed),
        ("echo x > /dev/null", Passed),
    ];
    table(rows, |command| passed().shell(command, "").run().tasks[0].tests);
}

#[test]
fn a_file_has_one_name_wherever_the_script_is() {
    let rows = [
        ("cd a && rm x.py; cd ../b && rm x.py", "/app/y.py a/x.py b/x.py"),
        ("(cd a && rm x.py); rm x.py", "/app/y.py a/x.py x.py"),
        ("cd /app && rm y.py z.py /app/z.py", "/app/y.py z.py"),
    ];
    table(rows.map(|(command, paths)| (command, paths.to_owned())), |command| {
        let script = Script::new().step("Write", r#"{"path": "/app/y.py", "text": ""}"#, "ok");
        script.shell(command, "").run().tasks[0].changed.join(" ")
    });
}

#[test]
fn an_edit_tool_says_in_its_own_words_whether_it_worked() {
    let rows = [
        ("String to replace not found in file.", Outcome::Error),
        ("Could not find the text in failed.py", Outcome::Error),
        ("Error editing file: ambiguous", Outcome::Error),
        ("ERROR - ambiguous", Outcome::Error),
        ("failed.py: 1 replacement", Outcome::Ok),
        ("Edited the file, but could not format it.", Outcome::Ok),
        ("raise KeyError(\"not found\")", Outcome::Ok),
    ];
    table(rows, |output| {
        let arguments = r#"{"path": "failed.py", "old": "x", "new": "y"}"#;
        Script::new().step("edit_file", arguments, output).last_step().outcome
    });
}

#[test]
fn a_dry_run_changes_nothing() {
    let script =
        passed().step("edit_file", r#"{"path": "a.py", "new": "y", "dryRun": true}"#, "+y");
    assert_eq!(script.run().tasks[0].tests, Passed);
}

#[test]
fn configured_tools_are_known_behind_a_prefix_and_without_a_usual_path() {
    let vocabulary = Vocabulary {
        edit_tools: vec!["save".into()],
        closing_tools: vec!["hand_in".into()],
        ..Vocabulary::default()
    };
    let script =
        Script::new().step("save", r#"{"name": "a.md"}"#, "ok").shell("pytest", "1 passed");
    let script = script.step("save", r#"{"slot": 2}"#, "ok").calls("mcp__desk__hand_in", "{}");
    let task = analyse(&script.0, &vocabulary).tasks.pop().unwrap();
    assert_eq!(
        (task.changed, task.tests, task.ending),
        (vec!["a.md".into()], Stale, Ending::Answered)
    );
}
