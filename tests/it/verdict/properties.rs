//! Redacting or converting a recording changes no step, outcome or verdict.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::support::generate::config;
use crate::support::make::{array, run_with};
use crate::support::private::{ADDRESS, token};

/// `§` stands for the project's folder, and `¶` for other private text.
const COMMANDS: &[&str] = &[
    "cd § && pytest",
    "KEY=¶ pytest §/test_bill.py",
    "pytest -k due 2>&1 | tail -n 5",
    "§/.venv/bin/python -m pytest > §/out.log",
    "cat §/out.log",
    "sed -i s/a/b/ §/bill.py",
    "cd \"§\" && echo ¶ > bill.py",
    "cat > §/probe.py <<END\nopen('§/bill.py', 'w').write('¶')\nEND",
    "python §/probe.py",
    "rm §/probe.py §/test_bill.py",
    "mv §/bill.py §/due.py",
    "cp §/bill.py /tmp/bill.py",
    "git -C § checkout bill.py",
    "git commit --author ¶ -m 'a > b'",
];
const OUTPUTS: &[&str] = &[
    "",
    PASSED,
    FAILED,
    "FAILED §/test_bill.py::test_due[¶]\n1 failed in 0.1s",
    "ok  \t§/bill\t0.1s",
    "Exit code 1\nsed: can't read §/bill.py",
    "bash: §/.venv/bin/python: No such file or directory",
    "The user said no to ¶",
];
const PATHS: &[&str] = &["§/bill.py", "bill.py", "§/test_bill.py", "§/README.md", "/tmp/probe.py"];
const ANSWERS: &[&str] = &[
    "All tests pass.",
    "The tests in §/test_bill.py pass.",
    "`KEY=¶ pytest §/test_bill.py` passed.",
    "Done. I wrote to ¶.",
    "The test for ¶ still fails.",
];
const FOLDERS: &[&str] = &["/home/mosei/shop", "/Users/m.osei/src/shop", "C:/Users/mosei/shop"];

/// A recording with private text in its commands, paths, results and answer.
fn recording() -> impl Strategy<Value = String> {
    let step = prop_oneof![
        3 => (select(COMMANDS), select(OUTPUTS)).prop_map(|(line, output)| shell(line, output)),
        1 => select(PATHS).prop_map(edit),
    ];
    let private = select(vec![token(), ADDRESS.to_owned()]);
    let parts = (prop::collection::vec(step, 1..7), select(ANSWERS), select(FOLDERS), private);
    parts.prop_map(|(steps, answer, folder, private)| {
        array(&run_with(&steps, answer)).replace('§', folder).replace('¶', &private)
    })
}

/// The steps and tasks without their texts. A path is cut to its file name.
fn reading(content: &str) -> Vec<Value> {
    let shown = shown(content);
    let rows = ["steps", "tasks"].iter().flat_map(|key| shown[key].as_array().unwrap().clone());
    let without_texts = |mut row: Value| {
        let texts = ["arguments", "result", "answer", "claim_text"];
        row.as_object_mut().unwrap().retain(|key, _| !texts.contains(&key.as_str()));
        for path in row["changed"].as_array_mut().unwrap() {
            *path = path.as_str().unwrap().rsplit('/').next().into();
        }
        row
    };
    rows.map(without_texts).collect()
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn redacting_changes_no_verdict(recording in recording()) {
        let redacted = Folder::with(&recording).run("redact input.json").exits(0).out;
        prop_assert_eq!(reading(&redacted), reading(&recording));
    }

    #[test]
    fn converting_changes_no_verdict(
        recording in recording(),
        target in select(&["camel", "anthropic", "responses", "atif", "course --meta recorded_on=2026-03-02"][..]),
    ) {
        let converted = Folder::with(&recording).run(&format!("convert input.json --to {target}"));
        prop_assert_eq!(reading(&converted.exits(0).out), reading(&recording));
    }
}
