use super::{Script, table};
use crate::analysis::Doubt::{
    CommandFailed, Filtered, NoTests, NotStarted, Unfinished, Unreadable,
};
use crate::analysis::TestReport::{self, Unknown};

fn passed(count: u64) -> TestReport {
    TestReport::Passed { passed: (count > 0).then_some(count) }
}

fn failed(count: u64) -> TestReport {
    TestReport::Failed { failed: (count > 0).then_some(count) }
}

#[test]
fn commands_whose_plainest_report_counts() {
    let rows = [
        ("pytest -q", true),
        ("python3 -m unittest discover", true),
        ("cd app && .venv/bin/python -m pytest tests/ 2>&1 | tail -5", true),
        ("CI=1 timeout 60 npx jest --ci", true),
        ("uv run --with pytest pytest", true),
        ("bash -lc 'cargo test --lib'", true),
        ("cargo +nightly nextest run", true),
        ("go test ./...", true),
        ("pnpm dlx vitest", true),
        ("poetry add pytest", false),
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
    table(rows, |command| Script::new().shell(command, "3 passed").last_step().tests.is_some());
}

#[test]
fn reports_of_the_common_runners() {
    let rows = [
        ("......\nRan 6 tests in 0.001s\n\nOK", passed(6)),
        ("Ran 6 tests\nOK", passed(6)),
        ("Ran 6 tests in 0.001s\r\n\r\nOK (skipped=1)\r\n", passed(5)),
        ("Ran 6 tests in 0.001s\n\nFAILED (failures=1, errors=2)", failed(3)),
        ("Ran 0 tests in 0.000s\n\nOK", Unknown(NoTests)),
        ("==== 4 passed, 1 warning in 0.02s ====", passed(4)),
        ("\u{1b}[31m1 failed\u{1b}[0m, \u{1b}[32m5 passed\u{1b}[0m in 0.03s", failed(1)),
        ("1 error in 0.11s", failed(1)),
        ("no tests ran in 0.01s", Unknown(NoTests)),
        ("FAILED tests/test_cart.py::test_total - assert 4 == 5", failed(0)),
        ("!!! KeyboardInterrupt !!!\n2 passed in 9.1s", Unknown(Unfinished)),
        ("test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out", passed(3)),
        ("test result: ok. 3 passed; 0 failed\ntest result: FAILED. 1 passed; 2 failed", failed(2)),
        ("error: could not compile `cart` (lib test)", Unknown(NotStarted)),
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
        ("exit code: 1\n4 passed in 0.02s", Unknown(CommandFailed)),
        ("exit code: 0", Unknown(Unreadable)),
        ("test result: ok. 2 passed; 0 failed\nrunning 3 tests\ntest c ... FAILED", failed(0)),
        (
            "test result: ok. 2 passed; 0 failed\nrunning 3 tests\ntest c ... ok",
            Unknown(Unfinished),
        ),
        ("running 2 tests\ntest result: ok. 2 passed; 0 failed", passed(2)),
        ("t.py::a PASSED\nt.py::b FAILED", failed(0)),
        ("FAIL to reach the cache\n3 passed in 0.1s", passed(3)),
        ("3 passed in 0.1s\n2 errors, 0 warnings", passed(3)),
        ("1 error\nRan 3 tests in 0.0s\n\nOK", passed(3)),
        ("FAIL\tcart\t0.1s\n3 passed in 0.1s", failed(0)),
        ("3 passed\n1 error", failed(1)),
        ("FAIL: rounding\n3 tests passed", failed(0)),
        ("ok  \tcart\t(cached)\nFAIL", failed(0)),
        ("test result: ok. 0 passed; 0 failed\nerror: 1 target failed:", failed(0)),
        (r#"{"Action":"output","Output":"ok  \tcart\t0.1s\n"}"#, passed(0)),
        (r#"{"Action":"output","Output":"--- FAIL: TestA (0.00s)\n"}"#, failed(0)),
        ("DONE 12 tests, 2 skipped in 1.2s", passed(10)),
        ("DONE 12 tests, 1 failure in 1.2s", failed(1)),
        ("1..2\nok 1 adds\nok 2 - later # SKIP", passed(1)),
        ("ok 1 adds\nnot ok 2 - later # TODO\n1..2", passed(1)),
        ("1..2\nok 1 adds\nnot ok 2 subtracts", failed(0)),
        ("1..1\nok 1 - cart {\n    1..1\n    ok 1 - adds\n}", passed(2)),
        ("100% tests passed out of 2", passed(2)),
        ("2 tests, 2 assertions, 0 failures, 0 errors, 0 pendings, 0 omissions", passed(2)),
        ("1 success / 1 failure / 0 errors / 0 pending : 0.01 seconds", failed(1)),
        ("1..3\nok 1 adds\nok 2 subtracts", Unknown(Unreadable)),
        ("Files=1, Tests=2,  0 wallclock secs ( 0.02 usr)\nResult: PASS", passed(2)),
        ("Files=1, Tests=2,  0 wallclock secs ( 0.02 usr)\nResult: FAIL", failed(0)),
        (" 3 pass\n 0 fail\n 4 expect() calls\nRan 3 tests across 1 file. [9.00ms]", passed(3)),
        (" 2 pass\n 1 fail\nRan 3 tests across 1 file. [9.00ms]", failed(1)),
        ("ok | 3 passed | 0 failed (12ms)", passed(3)),
        ("Tests: 5, Assertions: 7, Failures: 2.", failed(2)),
        ("OK (5 tests, 7 assertions)", passed(5)),
        ("> Task :app:test\n\nBUILD SUCCESSFUL in 2s", passed(0)),
        ("> Task :app:test NO-SOURCE\n\nBUILD SUCCESSFUL in 2s", Unknown(Unreadable)),
        ("5 tests completed, 1 failed", failed(1)),
        ("[  PASSED  ] 4 tests.\n[  FAILED  ] 1 test, listed below:", failed(0)),
        ("Executed 5 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", passed(0)),
        ("00:01 +5: All tests passed!", passed(0)),
        ("00:01 +4 -1: Some tests failed.", failed(0)),
        ("1 doctest, 4 tests, 1 failure", failed(1)),
        ("[info] Tests: succeeded 5, failed 0, canceled 0, ignored 0, pending 0", passed(5)),
        ("Chrome 1.0 (Linux): Executed 5 of 5 SUCCESS (0.1 secs / 0.1 secs)", passed(5)),
        ("web:test: Tests:       1 failed, 8 passed, 9 total", failed(1)),
        ("app-1  | ===== 4 passed in 0.02s =====", passed(4)),
        ("[test] ok  \texample.com/[REDACTED: user name]/cart\t0.1s", passed(0)),
        ("3 errors were fixed in cart.py", Unknown(Unreadable)),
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
        (r#"{"passed": 3, "total": 5}"#, Some(Unknown(Unfinished))),
        (r#"{"passed": 3, "skipped": 2, "total": 5}"#, Some(passed(3))),
        (r#"{"passed": 3, "ok": false}"#, Some(Unknown(CommandFailed))),
        ("3 passed\n2 failed: test_a, test_b", Some(failed(2))),
        ("test_a ... FAIL\ntest_b ...\nok", Some(failed(0))),
        ("The runner is not installed.", Some(Unknown(NotStarted))),
        ("The user said no.", None),
    ];
    table(rows, |output| Script::new().step("run_tests", "{}", output).last_step().tests);
}

#[test]
fn a_runners_own_summary_counts_under_any_launcher_but_a_reader() {
    let rows = [
        (("bash", "mise run all"), true),
        (("bash", "nix develop -c ./go"), true),
        (("bash", "git commit -am x"), true),
        (("bash", "ssh build-box ./go"), true),
        (("bash", "find . -name '*.py' | xargs python"), true),
        (("execute_python_file", "{}"), true),
        (("mcp__ci__trigger", "{}"), true),
        (("bash", "cd logs && tail -5 ci.txt | sort"), false),
        (("bash", "git log -1; git show"), false),
        (("bash", "gh run view --log"), false),
        (("bash", "docker compose logs"), false),
        (("bash", "find . -name '*.txt' -exec cat {} +"), false),
        (("bash", "echo '3 passed in 0.1s'"), false),
        (("get_job_logs", "{}"), false),
        (("WebFetch", "{}"), false),
        (("Task", "{}"), false),
    ];
    table(rows, |(tool, input)| {
        Script::new().step(tool, input, "3 passed in 0.1s").last_step().tests.is_some()
    });
}

#[test]
fn other_programs_print_lines_like_a_report() {
    let outputs = [
        "All checks passed!",
        "3 passed",
        "2 errors in 0.4s",
        "FAIL: no route to host",
        "ok 200 GET /",
        "error: could not compile `cart`",
        "Result: FAIL",
        "Running migrations",
        "trim whitespace.....Passed",
    ];
    table(outputs.map(|output| (output, None)), |output| {
        Script::new().shell("./tool", output).last_step().tests
    });
}

#[test]
fn filtered_output_shows_a_failure_and_a_pass_only_with_a_total() {
    let packages = "ok  \ta\t0.1s\n".repeat(3);
    let json = r#"{"Action":"output","Output":"ok  \tcart\t0.1s\n"}"#;
    let rows = [
        (("go test ./... | grep ^ok", &*packages), Unknown(Filtered)),
        (("go test ./... | head -3", &packages), Unknown(Filtered)),
        (("(cd a; go test ./...) 2>&1 | grep ok", &packages), Unknown(Filtered)),
        (("sh -c 'go test ./...' | grep ok", &packages), Unknown(Filtered)),
        (("go test ./... > log; grep ok log", &packages), Unknown(Filtered)),
        (("go test ./... | head -50", &packages), passed(0)),
        (("go test ./... | tail -3", &packages), passed(0)),
        (("go test -json ./... | tail -1", json), Unknown(Filtered)),
        (("go test -json ./... | tail -50", json), passed(0)),
        (("cargo test | tail -2", "test result: ok. 0 passed; 0 failed"), Unknown(Filtered)),
        (("go test ./... | grep FAIL", "--- FAIL: TestA (0.00s)"), failed(0)),
        (("npx jest | grep Tests:", "Tests: 2 passed, 2 total"), Unknown(Filtered)),
        (("pytest | grep passed", "== 2 passed in 0.1s =="), passed(2)),
    ];
    table(rows.map(|(row, report)| (row, Some(report))), |(command, output)| {
        Script::new().shell(command, output).last_step().tests
    });
}

#[test]
fn a_command_that_ends_badly_is_no_pass_whatever_hides_its_exit_code() {
    let bad = Unknown(CommandFailed);
    let rows = [
        (("make test; echo \"exit: $?\"", "§\nexit: 2"), bad),
        (("make test; echo \"exit: $?\"", "§\nexit: 0"), passed(3)),
        (("make test | tail; echo ${PIPESTATUS[0]}", "§\n124"), bad),
        (("make test > log; s=$?; echo EXIT=$s; cat log", "EXIT=1\n§"), bad),
        (("make test 2>&1 | tail", "§\nmake: *** [test] Segmentation fault"), bad),
        (("mvn test | tail", "§\n[INFO] BUILD FAILURE"), bad),
        (("pytest; jest", "§\nsh: 1: jest: not found"), bad),
        (("npm test --ws | tail", "npm error workspace api@1.0.0\n§"), bad),
        (("make test", "make: *** [lint] Error 1\n§"), passed(3)),
        (("make test", "§\nmake: *** [clean] Error 1 (ignored)"), passed(3)),
        (("pytest; make lint", "§\nmake: *** [lint] Error 1"), passed(3)),
        (("playwright test | tail -1", "3 passed (1s)"), Unknown(Filtered)),
        (("playwright test | grep passed", "3 passed (1s)"), Unknown(Filtered)),
        (("playwright test | tail -2", "✓ 3 adds\n3 passed (1s)"), passed(3)),
        (("make test; git diff", "§\n+    BUILD FAILED"), passed(3)),
        (("make test", "Command timed out after 2m\n§"), Unknown(Unfinished)),
        (("make test", "§\n[No new output. You may wait longer.]"), Unknown(Unfinished)),
        (("playwright test | tail -2", "[webkit] › a.spec.ts\n3 passed (1s)"), Unknown(Filtered)),
    ];
    table(rows.map(|(row, report)| (row, Some(report))), |(command, output)| {
        Script::new().shell(command, &output.replace('§', "3 passed in 0.1s")).last_step().tests
    });
}

#[test]
fn a_missing_runner_is_a_failure_even_behind_a_pipe() {
    let output = r#"{"output": "/usr/bin/python: No module named pytest", "exit_code": 0}"#;
    let script = Script::new().shell("python -m pytest | head", output);
    let step = script.last_step();
    assert_eq!((step.outcome.name(), step.tests), ("error", Some(Unknown(NotStarted))));
}
