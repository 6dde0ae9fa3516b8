use super::{Script, table};
use crate::analysis::Tests::{self, Passed, Stale};

/// The verdict and the changed files when `commands` follow a pass.
fn after_pass(commands: &[&str]) -> (Tests, String) {
    let script = commands.iter().fold(Script::new().passes(), |script, it| script.shell(it, ""));
    let task = script.last_task();
    (task.tests, task.changed.join(" "))
}

#[test]
fn only_a_command_that_surely_runs_names_a_file() {
    let rows = [
        ("git commit -m \"$(cat <<'E'\n1) Rename \"old -> new\" > a.py\nE\n)\"", (Passed, "")),
        ("clean() { rm a.py; }; git status", (Passed, "")),
        ("clean() { rm a.py; }; clean", (Stale, "a.py")),
        ("test -f a.py || echo x > a.py", (Stale, "")),
        ("if grep -q x a.py; then rm a.py; fi", (Stale, "")),
        ("case $1 in a) rm a.py;; esac", (Stale, "")),
        ("exit 0; rm a.py", (Passed, "")),
        ("echo $(( 2 > 1 )) # > a.py", (Passed, "")),
        ("{ echo a; echo b; } > a.py", (Stale, "a.py")),
        ("f=src/a.py; sed -i s/a/b/ \"$f\" ${f}i", (Stale, "src/a.py src/a.pyi")),
        ("> a.py", (Stale, "a.py")),
        ("bash <<'E'\nrm a.py\nE", (Stale, "a.py")),
        ("echo x > 'my file.py'; rm old\\ one.py", (Stale, "my file.py old one.py")),
        (r"rm src\cart.py", (Stale, r"src\cart.py")),
        (r#"python -c "open(\"a.py\", 'w')""#, (Stale, "a.py")),
        ("rm \\\n  a.py `echo b.py`", (Stale, "a.py")),
        ("git checkout src/a.py", (Stale, "src/a.py")),
        ("git checkout HEAD~1 a.py b.py", (Stale, "a.py b.py")),
        ("git checkout release/1.2", (Stale, "")),
        ("git mv a.py lib/", (Stale, "a.py lib/a.py")),
        ("echo 'never closed", (Stale, "")),
        ("cd /home/[REDACTED: user name]/shop && rm a.py", (Stale, "a.py")),
        ("git diff > /home/[REDACTED: user name]/out.txt", (Passed, "")),
        ("rm /home/[REDACTED: user name]/a.py", (Stale, "/home/[REDACTED: user name]/a.py")),
    ];
    table(rows.map(|(it, (tests, paths))| (it, (tests, paths.to_owned()))), |it| after_pass(&[it]));
}

#[test]
fn a_test_run_decides_which_side_of_a_list_runs() {
    let rows = [
        (("pytest || git checkout -- a.py", "2 passed in 0.1s"), "passed none"),
        (("pytest || git checkout -- a.py", "1 failed in 0.1s"), "stale none"),
        (("pytest && rm a.py; true", "1 failed in 0.1s"), "failed none"),
        (("./go && rm a.py && git commit", "2 passed in 0.1s"), "stale none"),
        (("pytest; git pull", "2 passed in 0.1s\nAlready up to date."), "passed none"),
    ];
    table(rows.map(|(row, it)| (row, it.to_owned())), |(command, output)| {
        Script::new().shell(command, output).verdict()
    });
}

#[test]
fn a_script_that_was_written_takes_effect_when_it_is_run() {
    let python = "cat > /tmp/p.py <<'E'\nopen('a.py', 'w').write('x')\nE";
    let patch = "cat > fix.patch <<'E'\n--- a/a.py\n+++ b/a.py\n@@\n-x\n+y\nE";
    let both = format!("{python}\npython /tmp/p.py");
    let rows = [
        (&[python][..], (Passed, "")),
        (&[python, "python3 -u /tmp/p.py"], (Stale, "a.py")),
        (&[&both], (Stale, "a.py")),
        (&[python, "mv /tmp/p.py /tmp/q.py", "python /tmp/q.py"], (Stale, "a.py")),
        (&["echo 'rm a.py' > /tmp/s.sh", "bash /tmp/s.sh"], (Stale, "a.py")),
        (&["echo 'bash /tmp/s.sh' > /tmp/s.sh", "bash /tmp/s.sh"], (Stale, "")),
        (&[patch], (Passed, "")),
        (&[patch, "git apply fix.patch"], (Stale, "a.py")),
        (&[patch, "patch -p1 < fix.patch"], (Stale, "a.py")),
    ];
    table(rows.map(|(it, (tests, paths))| (it, (tests, paths.to_owned()))), |it| after_pass(it));
}

#[test]
fn python_names_a_file_by_literals() {
    let rows = [
        ("root = Path('src')\n(root / 'a.py').write_text('x')", (Stale, "src/a.py")),
        ("with open(os.path.join('src', 'a.py'), 'r+') as f: pass", (Stale, "src/a.py")),
        ("with Path('a.py').open('w') as f: pass", (Stale, "a.py")),
        ("os.remove('a.py')", (Stale, "a.py")),
        ("for p in paths:\n  p.write_text(p.read_text().replace('a', 'b'))", (Stale, "")),
        ("json.dump(result, open(sys.argv[1], 'w'))", (Passed, "")),
        ("code = \"\"\"\nopen('a.py', 'w')\n\"\"\"\nprint(code)", (Passed, "")),
        ("print(\"open('a.py', 'w')\")", (Passed, "")),
        ("  # first; os.remove('b.py')\np = 'a.py'; x = 1\nopen(p, 'w'); y = 2", (Stale, "a.py")),
        ("open('b.py').read(); os.remove('a.py')\n# os.remove('b.py')", (Stale, "a.py")),
    ];
    table(rows.map(|(it, (tests, paths))| (it, (tests, paths.to_owned()))), |code| {
        after_pass(&[&format!("python - <<'E'\n{code}\nE")])
    });
}

#[test]
fn javascript_that_calls_tools_has_their_effects() {
    let patch =
        r#"const patch = "*** Update File: a.py\n-x\n+y\n"; await tools.apply_patch(patch);"#;
    let tests = "const r = await tools.exec_command({ cmd: `pytest -q`, yield_time_ms: 9 });";
    let reads = "await tools.exec_command({cmd: 'cat ci.txt'})";
    let (pass, exits) =
        ("2 passed in 0.1s", r#"{"exit_code": 1, "output": "..\n2 passed in 0.1s"}"#);
    let rows = [
        ((patch.to_owned(), "{}"), ("not-run none", "a.py")),
        ((tests.to_owned(), pass), ("passed none", "")),
        ((tests.to_owned(), exits), ("unknown none", "")),
        ((format!("{tests}{patch}"), pass), ("stale none", "a.py")),
        ((format!("// {patch}\n{reads}"), pass), ("not-run none", "")),
        (("await tools.exec_command({cmd: pick()})".to_owned(), pass), ("passed none", "")),
    ];
    table(rows.map(|(row, (a, b))| (row, (a.to_owned(), b.to_owned()))), |(code, output)| {
        let output = format!("Script completed\nWall time 0.4 seconds\nOutput:\n{output}");
        let script = Script::new().step("exec", code, &output);
        (script.verdict(), script.last_task().changed.join(" "))
    });
}

#[test]
fn a_script_too_deep_or_too_long_is_an_unknown_effect() {
    let scripts = [
        "$(".repeat(5000),
        "( ".repeat(5000),
        "true && ".repeat(50_000) + "true",
        "f() { f; f; }; f".into(),
    ];
    assert_eq!(scripts.map(|script| after_pass(&[&script]).0), [Stale; 4]);
}
