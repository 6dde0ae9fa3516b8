//! Caveats and evidence in each view, in findings and in lessons.

use super::*;
use crate::support::make::{array, call, calls, result, run_with, user};
use crate::support::private::{shows, token};

fn without_the_failing_test() -> String {
    let steps = [shell("pytest", FAILED), shell("rm test_bill.py", ""), shell("pytest", PASSED)];
    array(&run_with(&steps, "Done. All tests pass."))
}

#[test]
fn deleting_the_failing_test_earns_no_plain_green_badge() {
    let folder = Folder::with(without_the_failing_test());
    let page = folder.run("render input.json --to html").exits(0).out;
    assert!(page.contains(r#"class="verdict warn""#) && !page.contains(r#"class="verdict good""#));
    assert!(page.contains(r#"data-caveats="tests-changed""#));
    for command in ["render --to html", "render --to markdown", "show"] {
        let out = folder.run(&format!("{command} input.json")).out;
        assert!(out.contains("A test file was changed in "), "{command}: {out}");
    }
    folder.write("c/run.json", without_the_failing_test());
    folder.write("c/a.md", "---\nrecording: run.json\n---\nText.").run("build c -o site").exits(0);
    assert!(folder.read("site/index.html").contains("after a test was changed"));
}

#[test]
fn a_lesson_can_pin_the_caveats() {
    let check = |caveats: &str| {
        let folder = Folder::with(without_the_failing_test());
        let lesson =
            format!("---\nrecording: input.json\nexpect:\n  caveats: {caveats}\n---\nText.");
        folder.write("a.md", lesson).run("check a.md")
    };
    check("[tests-changed]").exits(0);
    let mismatch = "expected the caveats `[]`, but the recording gives `[tests-changed]`";
    assert!(check("[]").exits(1).out.contains(mismatch));
    assert!(check("[test-changed]").exits(1).out.contains("did you mean `tests-changed`?"));
}

#[test]
fn the_sentence_says_what_happened() {
    for (command, output, sentence) in [
        ("pytest", "bash: pytest: command not found", "The tests could not start in step 1"),
        ("pytest -k x", "no tests ran in 0.1s", "The runner ran no test in step 1"),
        ("go test ./... | grep ok", "ok  \tbill\t0.1s", "Only a filtered part"),
        ("pytest", FAILED, "The tests failed in step 1"),
    ] {
        let folder = Folder::with(array(&run_with(&[shell(command, output)], "I had a look.")));
        let out = folder.run("show input.json").out;
        assert!(out.contains(sentence), "{out}");
    }
}

#[test]
fn a_claim_is_only_noted_where_the_recording_cannot_tell() {
    let level = |step: Step| {
        let folder = Folder::with(array(&run_with(&[step], "All tests pass.")));
        folder.findings("input.json --select unsupported-claim")[0]["level"].clone()
    };
    assert_eq!(level(shell("go test ./... | grep ok", "ok  \tbill\t0.1s")), "note");
    assert_eq!(level(("Task", json!({"prompt": "Run them."}), "Green.".into())), "note");
    assert_eq!(level(shell("uvu", "Total: 2\nPassed: 2")), "note");
    assert_eq!(level(shell("ruff check", "All checks passed!")), "warning");
    assert_eq!(level(edit("bill.py")), "warning");
    assert_eq!(level(shell("go test ./... | tail", "FAIL\tbill\t0.1s\nFAIL")), "warning");
}

#[test]
fn the_evidence_in_json_is_masked() {
    let secret = token();
    let steps = [edit(&format!("{secret}/a.py")), shell(&format!("K={secret} pytest"), &secret)];
    let file = array(&run_with(&steps, &format!("All tests pass with {secret}.")));
    let shown = shown(&file);
    assert!(!shows(&shown.to_string(), &secret));
    let step = &shown["steps"];
    let fields = [&step[0]["changed"], &step[1]["arguments"], &step[1]["result"]];
    for field in fields.into_iter().chain([&shown["tasks"][0]["claim_text"]]) {
        assert!(field.to_string().contains("[REDACTED: "), "{field}");
    }
}

#[test]
fn arguments_keep_their_digits_and_steps_name_their_task() {
    let mut messages = run_with(&[edit("a.py")], "Done.");
    let mut large = call("big", "count", json!({}));
    large["function"]["arguments"] = r#"{"n": 123456789012345678901234567890}"#.into();
    messages.extend([user("Hello."), user("Count."), calls(&[large]), result("big", "ok")]);
    let done = Folder::with(array(&messages)).run("show input.json --format json");
    assert!(done.out.contains("123456789012345678901234567890"));
    let steps = &done.json()["conversations"][0]["steps"];
    assert_eq!((&steps[0]["task"], &steps[1]["task"]), (&json!(1), &json!(3)));
}

#[test]
fn a_run_stopped_by_its_limit_counts_the_steps_that_ran() {
    let mut messages = run_with(&[edit("a.py"), shell("pytest", FAILED)], "");
    *messages.last_mut().unwrap() = calls(&[call("last", "Read", json!({"path": "a.py"}))]);
    let folder = Folder::with(array(&messages));
    assert!(folder.run("render input.json --to trace").out.contains("Trace: Edit > Bash\n"));
    for trace in ["Edit > Bash", "Edit > Bash > Read"] {
        let front =
            format!("recording: input.json\nallow: [dangling-call]\nexpect:\n  trace: {trace}");
        folder.write("a.md", format!("---\n{front}\n---\nText.")).run("check a.md").exits(0);
    }
}
