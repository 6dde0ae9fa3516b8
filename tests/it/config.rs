//! `turnlint.toml`.

use serde_json::Value;

use crate::support::make::{array, asks, says, user};
use crate::support::{Folder, project};

fn dangling() -> String {
    array(&[user("Go."), asks(&["a"]), says("Done.")])
}

/// Each finding as `path level`.
fn levels(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder.run(&format!("check --format json {arguments}")).json();
    let of_file = |file: &Value| {
        let findings = file["findings"].as_array().unwrap().iter();
        let label =
            |finding: &Value| format!("{} {}", file["path"], finding["level"]).replace('"', "");
        findings.map(label).collect::<Vec<_>>()
    };
    report["files"].as_array().unwrap().iter().flat_map(of_file).collect()
}

#[test]
fn each_input_takes_the_nearest_file_and_flags_come_last() {
    let folder = Folder::new();
    folder.write("a/deep/run.json", dangling()).write("b/run.json", dangling());
    folder.write("turnlint.toml", "rules.dangling-call = 'warning'");
    folder.write("b/turnlint.toml", "rules.dangling-call = 'note'");
    assert_eq!(levels(&folder, "."), ["a/deep/run.json warning", "b/run.json note"]);
    assert_eq!(levels(&folder, "b/../a"), ["b/../a/deep/run.json warning"]);
    assert_eq!(levels(&folder, "a --config b/turnlint.toml"), ["a/deep/run.json note"]);
    assert_eq!(levels(&folder, "b --no-config"), ["b/run.json error"]);
    assert!(levels(&folder, ". --ignore dangling-call").is_empty());
    folder.run_with(&["check", "-"], dangling().as_bytes()).exits(0).says("warning[dangling-call]");
    folder.run("check a --config none.toml").exits(2).says("none.toml: there is no such file");
}

#[test]
fn overrides_and_excludes_go_by_the_path_from_the_files_folder() {
    let folder = Folder::new();
    for path in ["c/run.json", "c/old/run.json", "c/old/kept.json", "c/raw/run.json"] {
        folder.write(path, dangling());
    }
    let config = r#"exclude = ["raw/"]
        [[overrides]]
        paths = ["./old"]
        rules = { dangling-call = "note" }
        [[overrides]]
        paths = ["kept.*"]
        rules = { dangling-call = "warning" }"#;
    folder.write("c/turnlint.toml", config);
    let wanted = ["c/old/kept.json warning", "c/old/run.json note", "c/run.json error"];
    assert_eq!(levels(&folder, "."), wanted);
    folder.run("check c/raw/run.json").exits(1);
    folder.run("check c/raw/run.json --force-exclude").exits(0);
    folder.run("check c/raw").exits(2).says("`exclude` in turnlint.toml");
}

#[test]
fn limits_and_tables_take_effect() {
    let with = |config: &str| {
        Folder::with(dangling()).write("turnlint.toml", config).run("check input.json")
    };
    with("tools.closing = ['ls']").exits(0);
    with("limits.nesting = 3").exits(2).says("limit of 3 levels");
    with("limits.value = 100").exits(2).says("limit of 100 bytes");
    with("limits.file = '100 B'").exits(2).says("limit of 100 bytes");
    let pending = Folder::with(array(&[user("Go."), asks(&["a"])]));
    pending.write("turnlint.toml", "allow-pending = true").run("check input.json").exits(0);
}

#[test]
fn the_deepest_nesting_that_can_be_allowed_is_read_and_redacted() {
    let deep = format!("{}\"/home/mosei\"{}", "[".repeat(1020), "]".repeat(1020));
    let file = format!(r#"[{{"role": "user", "content": "Go.", "extra": {deep}}}]"#);
    let folder = Folder::with(&file);
    folder.write("other.json", &file).write("turnlint.toml", "limits.nesting = 1024");
    folder.run("check .").exits(1).says("home-path");
    folder.run("redact input.json").exits(0).says("[REDACTED: user name]");
}

/// Each with the place and the remedy that its message must give.
const MISTAKES: [(&str, &str); 21] = [
    (
        "[rules]\ndangling-cal = 'off'",
        "toml:2:1: unknown rule `dangling-cal`; did you mean `dangling-call`?",
    ),
    ("[rule]", "toml:1:2: unknown key `rule`; did you mean `rules`?"),
    ("allow_pending = true", "did you mean `allow-pending`?"),
    ("rules.email = 'warn'", "did you mean \"warning\"?"),
    ("rules.email = false", "`email = \"off\"`"),
    ("exclude = 'raw'", "`exclude` must be a list; put it in square brackets"),
    ("[overrides]\npaths = []", "write `[[overrides]]`"),
    ("[[overrides]]\nrules = {}", "toml:1:1: `overrides` must have `paths`"),
    ("[[overrides]]\npath = ['a']", "toml:2:1: unknown key `path`; did you mean `paths`?"),
    ("[[overrides]]\npaths = []\nrules.emial = 0", "toml:3:7: unknown rule `emial`; did you"),
    ("privacy.deny = ['a', { patern = 'b' }]", "toml:1:24: unknown key `patern`; did you mean"),
    ("course = ['Agents']", "toml:1:10: `course` must be a table; write `[course]`"),
    ("allow-pending = 'true'", "must be true or false; write it without quotes"),
    ("tools.edit = ['a', 1]", "toml:1:20: `edit` must be text; put it in quotes"),
    ("texts.refusal = ['']", "toml:1:18: this text is empty"),
    ("limits.nesting = 1025", "a whole number from 1 to 1024"),
    ("rules.secret = { off = {} }", "`secret` must be"),
    ("limits.value = 0", "toml:1:16: invalid size"),
    ("limits.value = '64 Mb'", "toml:1:16: invalid size"),
    ("limits.file = '2 parsecs'", "such as \"64 MiB\""),
    ("privacy.deny = [{ text = 'a', pattern = 'b' }]", "either `text` or `pattern`"),
];

#[test]
fn a_mistake_stops_the_run_and_names_its_place_and_remedy() {
    let beyond_the_schema = [
        ("[course]\ntitle = Agents", "toml:2:9: this is not valid TOML"),
        ("privacy.deny = [{ pattern = '(?<=a)b' }]", "look-around"),
        ("privacy.deny = [{ text = 'a', reason = 'a\"b' }]", "cannot be shown in a marker"),
        ("limits.file = '99999999999999 GiB'", "invalid size for `file`"),
        ("exclude = ['[a']", "is not a path pattern"),
    ];
    for (config, message) in MISTAKES.into_iter().chain(beyond_the_schema) {
        let folder = Folder::with(dangling());
        folder.write("turnlint.toml", config).run("check input.json").exits(2).says(message);
    }
}

#[test]
fn the_schema_accepts_the_manuals_examples_and_refuses_the_mistakes() {
    let schema = Folder::new().run("schema config").json();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let is_valid = |text: &str| validator.is_valid(&toml::from_str::<Value>(text).unwrap());
    for page in ["docs/configuration.md", "docs/privacy.md"] {
        let page = std::fs::read_to_string(project(page)).unwrap();
        let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
        assert!(is_valid(example), "{example}");
        Folder::with(dangling()).write("turnlint.toml", example).run("check input.json").exits(1);
    }
    for (config, _) in MISTAKES {
        assert!(!is_valid(config), "{config}");
    }
}
