use super::{Script, table};
use crate::analysis::Tests::{Failed, Passed, Stale};
use crate::analysis::{Ending, Outcome, Subagents, Vocabulary, analyse};
use crate::input::json::{self, Node};

fn passed() -> Script {
    Script::new().passes()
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
        ("git stash", Stale),
        ("git stash pop", Stale),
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
        ("git rebase --continue", Passed),
        ("git stash && pytest; git stash pop", Passed),
        ("echo x >> CHANGELOG.md; sed -i s/a/b/ docs/*.rst", Passed),
        ("echo x >> tests/data/page.md", Stale),
        ("echo x >> requirements.txt", Stale),
        ("echo x > ~/.claude/plans/next.md; echo x > ~/.codex/memory.json", Passed),
        ("echo x > /tmp/probe.py; rm -rf /tmp/old", Passed),
        ("dir=$(mktemp -d); echo x > $dir/a.py; cp a.py \"$dir\"/b.py", Passed),
        ("mkdir /tmp/try && cd /tmp/try && echo x > a.py", Passed),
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
        let script = Script::new().step("Edit", r#"{"path": "/app/y.py", "new": "x"}"#, "ok");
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
    let task = script.run_with(&vocabulary).tasks.pop().unwrap();
    assert_eq!(
        (task.changed, task.tests, task.ending),
        (vec!["a.md".into()], Stale, Ending::Answered)
    );
}

#[test]
fn scratch_files_and_notes_are_not_listed() {
    let rows = [
        (&["echo x > try.py", "python try.py", "rm try.py"][..], ""),
        (&["cat > /app/try.py <<E\nx\nE", "rm try.py"], ""),
        (&["echo x > t_1.py; echo x > t_2.py", "rm t_*.py"], ""),
        (&["mkdir -p repro && echo x > repro/a.py", "rm -rf repro"], ""),
        (&["git diff > saved.txt", "rm saved.txt"], ""),
        (&["echo x > new.py", "mv new.py a.py"], "a.py"),
        (&["cat a.py", "echo x > a.py", "rm a.py"], "a.py"),
        (&["echo x > NOTES.md; echo x > /home/ada/.claude/plans/a.md"], "NOTES.md"),
        (&["cd /app && pytest", "echo x > /srv/a.py; echo x > /app/b.py"], "/app/b.py"),
        (&["cd /tmp/shop && pytest && echo x > a.py", "echo x > /tmp/try.py"], "a.py"),
        (&["mkdir /tmp/shop", "echo x > /tmp/shop/a.py", "cd /tmp/shop; pytest"], "/tmp/shop/a.py"),
        (&["sed -i s/a/b/ /tmp/shop/a.py"], "/tmp/shop/a.py"),
    ];
    table(rows.map(|(commands, paths)| (commands, paths.to_owned())), |commands| {
        let script = commands.iter().fold(Script::new(), |script, it| script.shell(it, ""));
        script.last_task().changed.join(" ")
    });
}

#[test]
fn a_file_made_in_one_task_and_removed_in_the_next_is_a_change_in_both() {
    let script = Script::new().write("a.py", "x").says("Done.").user("Undo it.");
    let tasks = script.shell("rm a.py", "").run().tasks;
    assert_eq!([&tasks[0].changed, &tasks[1].changed], [&["a.py"]; 2]);
}

#[test]
fn a_patch_may_rename_or_be_empty() {
    let rows = [
        ("*** Begin Patch\n*** End Patch", (Passed, "")),
        ("*** Begin Patch\n*** Update File: a.py\n@@\n x\n*** End Patch", (Passed, "")),
        ("", (Passed, "")),
        ("diff --git a/a.py b/b.py\nrename from a.py\nrename to b.py\n", (Stale, "a.py b.py")),
        ("*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n", (Stale, "a.py b.py")),
        ("in a format of its own", (Stale, "")),
    ];
    table(rows.map(|(patch, (tests, paths))| (patch, (tests, paths.to_owned()))), |patch| {
        let arguments = json::write::compact(&Node::object([("input", Node::from(*patch))]));
        let task = passed().step("apply_patch", &arguments, "Done").last_task();
        (task.tests, task.changed.join(" "))
    });
}

#[test]
fn content_is_followed_through_edits_and_renames() {
    let read = Script::new().step("read_file", r#"{"path": "a.py"}"#, "1\ta = 1\n2\tc = 2\n");
    let script = read.edit("a.py").shell("mv a.py b.py", "");
    let before =
        |script: Script| script.write("b.py", "").last_step().overwritten[0].as_ref()?.text();
    assert_eq!(before(Script(script.0.clone())).as_deref(), Some("b = 1\nc = 2\n"));
    assert_eq!(before(script.shell("git reset --hard", "")), None);
}

#[test]
fn a_subagents_work_counts_for_its_caller() {
    let with = |subagent: Script| {
        let (caller, run) =
            (passed().step("Task", "{}", "Done.").says("All tests pass."), subagent.run());
        let subagents = Subagents::from_iter([("c3".into(), vec![&run])]);
        let task =
            analyse(&caller.0, subagents, &Vocabulary::default(), crate::analysis::Extent::Whole)
                .tasks
                .pop()
                .unwrap();
        (task.tests, task.test_step(), task.changed.join(" "))
    };
    assert_eq!(with(Script::new().edit("a.py")), (Stale, Some(1), "a.py".into()));
    assert_eq!(with(Script::new().edit("a.py").fails()), (Failed, Some(2), "a.py".into()));
    assert_eq!(
        with(Script::new().write("try.py", "").shell("rm try.py", "")),
        (Passed, Some(1), "".into())
    );
}
