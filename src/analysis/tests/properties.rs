use proptest::prelude::*;

use super::Script;
use crate::analysis::claims::{may_claim, read};

/// Pieces of scripts, reports and answers, which are joined at random.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", " ", "\n", "\n", "; ", " && ", " || ", " | ", "(", ")", "$(", "`", "'", "\"", "'''",
    "{ ", "; }", " > ", "<<E\n", "\nE\n", "\\", "=", "$a", "*", "é", "日", "/", "..", ",", ".", ":",
    "#", "[", "]", "-", "pytest", "go test", "python -c ", "python", "sh -c ", "git checkout",
    "git restore -s", "git stash", " pop", "rm -r", "mv", "cd /tmp", "cat", "head -n", "a.py",
    "test_a.py", "open(", ".write_text(", "f() ", "f", "-k", "await tools.a(", "tools.", "cmd",
    "[REDACTED: a b]", "me@box:/a# ", "ok", "not ok 1", "1..1", "FAIL", "FAILED (", "Ran 1 test in",
    "OK", "1", "0", "99999999999999999999", " passed", " failed", "tests", " pass", "all ", "no ",
    " and ", "Executed 1 test with", "failure", "DONE 1 tests in", "<think>", "</think>", "✅",
    "```", "<status>", "</status>", "Command: ", "Script completed\nOutput:\n",
    "Process running with session ID ", "*** Move to: ", "rename from ",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_verdict_agrees_with_its_steps(a in text(), b in text(), out in text(), answer in text()) {
        let typed = serde_json::json!({"keystrokes": b}).to_string();
        let script = Script::new().shell(&a, &out).step("bash_command", &typed, &out);
        let script = script.step("exec", &a, &b).step("apply_patch", &b, "").shell("pytest", &a);
        let run = script.says(&answer).run();
        let task = run.tasks.last().unwrap();
        prop_assert!(task.test_step().is_none_or(|step| run.steps[step - 1].tests.is_some()));
        let mut changed = run.steps.iter().flat_map(|step| step.changed());
        prop_assert!(changed.all(|path| task.changed.contains(path)));
        prop_assert!(read(&answer).claim.is_none() || may_claim(&answer));
    }
}
