//! SARIF and GitHub annotations.

use serde_json::json;

use crate::support::Folder;
use crate::support::make::{array, asks, lines, result, run_of, user};

fn flawed() -> Folder {
    let folder = Folder::new();
    let messages = [
        user("😀 /home/mosei"),
        asks(&["a"]),
        user("Hurry."),
        result("a", "ok"),
        asks(&["a"]),
        result("a", "ok"),
    ];
    folder.write("my lessons/50%, é.jsonl", lines(&messages));
    folder
}

#[test]
fn sarif_has_regions_in_characters_and_each_rules_documentation() {
    let log = flawed().run("check . --format sarif").exits(1).json();
    let run = &log["runs"][0];
    let shown = format!("{:#}", run["results"]);
    let stable: Vec<_> = shown.lines().filter(|line| !line.contains("ruleIndex")).collect();
    insta::assert_snapshot!(stable.join("\n"));
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    for result in run["results"].as_array().unwrap() {
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    }
    for rule in rules {
        for key in ["shortDescription", "fullDescription", "help"] {
            assert!((1..=1024).contains(&rule[key]["text"].as_str().unwrap().len()), "{rule}");
        }
    }
}

#[test]
fn a_clean_run_has_no_results_and_no_annotations() {
    let folder = Folder::with(array(&run_of(&["a"])));
    assert_eq!(
        folder.run("check . --format sarif").exits(0).json()["runs"][0]["results"],
        json!([])
    );
    assert_eq!(folder.run("check . --format github").exits(0).out, "");
}

#[test]
fn annotations_escape_their_properties_and_show_notes_on_request() {
    let folder = flawed();
    insta::assert_snapshot!(folder.run("check . --format github -v").exits(1).out);
    assert!(!folder.run("check . --format github").out.contains("::notice"));
}

#[test]
fn recording_text_issues_no_command_in_any_report() {
    let planted = "\n::error::x\r ::error::x ##[error]x ##vso[task.complete]x %0A::error::x";
    let records =
        lines(&[user("Go."), asks(&["a", planted]), result(planted, planted), result("a", "")]);
    let folder = Folder::with(format!("  ::error::x ##[error]x\n{records}"));
    folder.write("whole.json", &records);
    for flags in ["", "--format json", "--format sarif", "--format github", "--diff"] {
        let done = folder.run(&format!("check input.json whole.json {flags}")).says("out-of-order");
        for line in (done.out + &done.err).split(['\n', '\r']) {
            let is_ours = line.contains(" file=") && !line.contains("%0A::");
            assert!(
                !line.contains("##[")
                    && !line.contains("##vso[")
                    && (is_ours || !line.trim_start().starts_with("::")),
                "{line}"
            );
        }
    }
}

#[test]
fn sarif_doubles_braces_and_says_when_a_run_was_partial() {
    let folder = Folder::with(array(&[user("Go."), asks(&["{0}"])]));
    let run =
        |paths: &str| folder.run(&format!("check --format sarif {paths}")).json()["runs"][0].take();
    let whole = run("input.json");
    assert!(whole["results"][0]["message"]["text"].as_str().unwrap().contains("`{{0}}`"));
    assert_eq!(whole["invocations"][0]["executionSuccessful"], true);
    for paths in ["input.json no.json", "no.json"] {
        let invocation = run(paths)["invocations"][0].take();
        assert_eq!(invocation["executionSuccessful"], false);
        assert!(invocation["toolExecutionNotifications"].to_string().contains("no.json"));
    }
}
