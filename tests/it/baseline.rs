//! Adopting the check where findings exist: the baseline and the statistics.

use serde_json::{Value, json};

use crate::support::make::{array, asks, call, calls, lines, result, says, user};
use crate::support::private::{ADDRESS, printing, token};
use crate::support::{Folder, label};

fn dangling(id: &str) -> [Value; 2] {
    [calls(&[call(id, "read", json!({"path": "/home/mosei/a.py"}))]), user("Well?")]
}

fn new_findings(folder: &Folder) -> Vec<String> {
    folder.findings("--baseline base.json --ignore home-path").iter().map(label).collect()
}

#[test]
fn an_accepted_finding_stays_out_when_its_file_is_edited() {
    let old = [&[user("Go.")], &dangling("a")[..]].concat();
    let folder = Folder::with(array(&old));
    folder
        .run("check --write-baseline base.json --ignore home-path")
        .exits(0)
        .says("leaves out 1 finding");
    folder.write("input.json", lines(&[&[user("First."), says("Yes.")], &old[..]].concat()));
    assert_eq!(new_findings(&folder), [""; 0]);
    folder.run("redact input.json --in-place").exits(0).says("user name");
    folder.run("check --baseline base.json").exits(0);

    folder.write("input.json", array(&[&old[..], &dangling("b")].concat()));
    assert_eq!(new_findings(&folder), ["dangling-call:b"]);
    folder.write("input.json", array(&old)).write("copy.json", array(&old));
    assert_eq!(new_findings(&folder), ["dangling-call:a"]);
}

#[test]
fn one_entry_accepts_one_finding_and_a_new_one_is_shown_among_many() {
    let rows = |number| lines(&vec![json!([user("Go."), asks(&["a"])]); number]);
    let folder = Folder::with(rows(60));
    folder.run("check --write-baseline base.json").exits(0);
    let done = folder.write("input.json", rows(61)).run("check --baseline base.json").exits(1);
    done.says("input.json:61:").says("61 | ").says("1 error; the baseline leaves out 60 findings");
}

#[test]
fn private_text_and_an_unreadable_file_are_never_accepted() {
    let folder = Folder::with(array(&printing(&format!("{} {ADDRESS} /home/mosei/a", token()))));
    folder.write("torn.json", "[{").run("check --write-baseline base.json").exits(1);
    assert_eq!(
        serde_json::from_str::<Value>(&folder.read("base.json")).unwrap()["accepted"],
        json!({})
    );
    assert_eq!(new_findings(&folder), ["secret", "email", "syntax"]);
}

#[test]
fn version_1_holds_from_any_folder() {
    let folder = Folder::new();
    folder.write("runs/a.json", array(&[user("Go."), asks(&["a"])]));
    let stored = json!({"version": 1, "accepted": {"../runs/a.json": {"dangling-call": ["7a67bc63d5e64e62"]}}});
    folder.write("ci/base.json", stored.to_string()).run("check --baseline ci/base.json").exits(0);
    let mut command = folder.command();
    command.current_dir(folder.path("runs")).args(["check", "--baseline", "../ci/base.json"]);
    assert!(command.output().unwrap().status.success());
    folder.run("check --write-baseline ci/base.json").exits(0);
    assert_eq!(serde_json::from_str::<Value>(&folder.read("ci/base.json")).unwrap(), stored);
}

#[test]
fn a_baseline_that_cannot_be_used_or_written_is_an_error() {
    let folder = Folder::with(array(&[user("Go.")]));
    folder.run("check --baseline no.json").exits(2).says("no.json");
    folder.run("check --baseline input.json").exits(2).says("not a baseline");
    folder.write("next", r#"{"version": 2}"#).run("check --baseline next").exits(2).says("upgrade");
    folder.run("check --write-baseline input.json").exits(2).says("not a baseline");
    assert_eq!(folder.read("input.json"), array(&[user("Go.")]));
    folder.run("check input.json no.json --write-baseline base.json").exits(2).says("not written");
    assert!(!folder.path("base.json").exists());
}

#[test]
fn statistics_count_by_rule() {
    let swapped =
        [user("Go."), asks(&["a", "b"]), result("b", ""), result("a", ""), asks(&["c", "d"])];
    let folder = Folder::with(array(&swapped));
    folder.write("other.json", array(&[user(ADDRESS), asks(&["a"])]));
    insta::assert_snapshot!(folder.run("check --statistics").exits(1).out);
    assert_eq!(
        folder.run("check --statistics --format json").json()["statistics"][0],
        json!({
            "rule": "dangling-call", "level": "error", "count": 3, "files": 2, "fixable": 0,
            "unsafe_fixable": 3,
        })
    );
    folder.run("check --statistics --format sarif").exits(2).says("--statistics is for");
}

#[test]
fn build_takes_the_flags_that_its_advice_names() {
    let folder = Folder::new();
    folder.write("c/run.json", array(&[user("Go."), asks(&["a"])]));
    folder.write("c/a.md", "---\ntitle: Open\nrecording: run.json\n---\nText.\n");
    folder.run("build c -o site").exits(1).says("--allow-pending");
    for flags in ["--allow-pending", "--ignore dangling-call", "--select secret"] {
        folder.run(&format!("build c -o site {flags}")).exits(0);
    }
}
