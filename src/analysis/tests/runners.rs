use super::{Script, table};
use crate::analysis::TestReport::{self, Unreadable};

fn passed(count: u64) -> TestReport {
    TestReport::Passed { passed: (count > 0).then_some(count) }
}

fn failed(count: u64) -> TestReport {
    TestReport::Failed { failed: (count > 0).then_some(count) }
}

#[test]
fn commands_that_run_tests() {
    let rows = [
        ("pytest -q", true),
        ("python3 -m unittest discover", true),
        ("cd app && .venv/bin/python -m pytest tests/ 2>&1 | tail -5", true),
        ("CI=1 timeout 60 npx jest --ci", true),
        ("uv run --with pytest pytest", true),
        ("bash -lc 'cargo test --lib'", true),
        ("cargo +nightly nextest run", true),
        ("go test ./...", true),
        ("npm test", true),
        ("pnpm --filter web run test", true),
        ("node --test", true),
        ("make clean test", true),
        ("python manage.py test", true),
        ("./run_tests.sh", true),
        ("python test_cart.py", true),
        ("python -B -W error -X dev -m pytest", true),
        ("out=$(pytest -q 2>&1); echo \"$out\"", true),
        ("echo '$(pytest)'", false),
        ("python tool.py -m pytest", false),
        ("cat pytest.log", false),
        ("echo pytest", false),
        ("grep -r 'cargo test' .", false),
        ("pip install pytest", false),
        ("npm install jest", false),
        ("pytest --collect-only", false),
        ("cargo test --no-run", false),
        ("git commit -m 'make test pass'", false),
        ("test -f cart.py", false),
        ("cat > ci.sh <<'END'\npytest\nEND", false),
    ];
    table(rows, |command| {
        Script::new().shell(command, "3 passed in 0.1s").last_step().tests.is_some()
    });
}

#[test]
fn reports_of_the_common_runners() {
    let rows = [
        ("......\nRan 6 tests in 0.001s\n\nOK", passed(6)),
        ("Ran 6 tests in 0.001s\r\n\r\nOK (skipped=1)\r\n", passed(5)),
        ("Ran 6 tests in 0.001s\n\nFAILED (failures=1, errors=2)", failed(3)),
        ("Ran 0 tests in 0.000s\n\nOK", Unreadable),
        ("==== 4 passed, 1 warning in 0.02s ====", passed(4)),
        ("\u{1b}[31m1 failed\u{1b}[0m, \u{1b}[32m5 passed\u{1b}[0m in 0.03s", failed(1)),
        ("1 error in 0.11s", failed(1)),
        ("no tests ran in 0.01s", Unreadable),
        ("FAILED tests/test_cart.py::test_total - assert 4 == 5", failed(0)),
        ("!!! KeyboardInterrupt !!!\n2 passed in 9.1s", Unreadable),
        ("test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out", passed(3)),
        ("test result: ok. 3 passed; 0 failed\ntest result: FAILED. 1 passed; 2 failed", failed(2)),
        ("error: could not compile `cart` (lib test)", Unreadable),
        ("ok  \texample.com/cart\t0.003s\n?   \texample.com/cmd\t[no test files]", passed(0)),
        ("--- FAIL: TestTotal (0.00s)\nFAIL\nok  \texample.com/tax\t(cached)", failed(0)),
        ("Test Suites: 2 passed, 2 total\nTests:       9 passed, 9 total", passed(9)),
        ("Tests:       1 failed, 8 passed, 9 total", failed(1)),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       4 passed, 4 total", failed(0)),
        (" Test Files  1 passed (1)\n      Tests  7 passed (7)", passed(7)),
        ("      Tests  2 failed | 5 passed (7)", failed(2)),
        ("# tests 3\n# pass 3\n# fail 0", passed(3)),
        ("ℹ pass 2\nℹ fail 1", failed(1)),
        ("  5 passing (12ms)\n  1 failing", failed(1)),
        ("12 examples, 0 failures", passed(12)),
        ("[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", passed(0)),
        ("exit code: 1\n4 passed in 0.02s", Unreadable),
        ("exit code: 0", Unreadable),
        ("test result: ok. 2 passed; 0 failed\nrunning 3 tests\ntest c ... FAILED", failed(0)),
        ("test result: ok. 2 passed; 0 failed\nrunning 3 tests\ntest c ... ok", Unreadable),
        ("running 2 tests\ntest result: ok. 2 passed; 0 failed", passed(2)),
        ("t.py::a PASSED\nt.py::b FAILED", failed(0)),
        ("FAIL to reach the cache\n3 passed in 0.1s", passed(3)),
        ("3 passed in 0.1s\n2 errors, 0 warnings", passed(3)),
        ("1 error\nRan 3 tests in 0.0s\n\nOK", passed(3)),
        ("FAIL\tcart\t0.1s\n3 passed in 0.1s", failed(0)),
        ("3 passed\n1 error", failed(1)),
        ("3 errors were fixed in cart.py", Unreadable),
    ];
    table(rows.map(|(output, report)| (output, Some(report))), |output| {
        Script::new().shell("make test", output).last_step().tests
    });
}

#[test]
fn a_test_tool_may_answer_briefly() {
    let rows = [
        ("OK", Some(passed(0))),
        (r#"{"passed": 5, "failed": 1}"#, Some(failed(1))),
        ("PASS", Some(passed(0))),
        (r#"{"passed": false, "output": "boom"}"#, Some(failed(0))),
        (r#"{"passed": 3, "failed": ["test_a"]}"#, Some(failed(1))),
        (r#"{"passed": 3, "total": 5}"#, Some(Unreadable)),
        (r#"{"passed": 3, "skipped": 2, "total": 5}"#, Some(passed(3))),
        (r#"{"passed": 3, "ok": false}"#, Some(Unreadable)),
        ("3 passed\n2 failed: test_a, test_b", Some(failed(2))),
        ("test_a ... FAIL\ntest_b ...\nok", Some(failed(0))),
        ("The runner is not installed.", Some(Unreadable)),
        ("The user said no.", None),
    ];
    table(rows, |output| Script::new().step("run_tests", "{}", output).last_step().tests);
}

#[test]
fn a_report_may_come_in_a_later_poll() {
    let script = Script::new().shell("cargo test", "Process running with session ID 7");
    let script = script.step("write_stdin", "{}", "test result: ok. 2 passed; 0 failed");
    assert_eq!(script.last_step().tests, Some(passed(2)));
}

#[test]
fn a_missing_runner_is_a_failure_even_behind_a_pipe() {
    let output = r#"{"output": "/usr/bin/python: No module named pytest", "exit_code": 0}"#;
    let script = Script::new().shell("python -m pytest | head", output);
    let step = script.last_step();
    assert_eq!((step.outcome.name(), step.tests), ("error", Some(Unreadable)));
}
