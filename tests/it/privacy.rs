//! The privacy rules and their neighbours, and masking in reports.

use serde_json::{Value, json};

use crate::support::make::{array, call, calls, course, lines, result, run_of, says, user};
use crate::support::private::{ADDRESS, password, printing, random, shows, token};
use crate::support::{Folder, flaws};

const NONE: [&str; 0] = [];

#[test]
fn one_secret_is_one_finding_at_its_first_place() {
    let text = lines(&course(&printing(&format!("é\n{0} and {0}", token()))));
    let findings = Folder::with(&text).findings("input.json");
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    let line = text.lines().nth(2).unwrap();
    let column = line[..line.find("ghp_").unwrap()].chars().count() + 1;
    assert_eq!(finding["message"], "this is a GitHub token");
    assert_eq!((&finding["line"], &finding["column"]), (&json!(3), &json!(column)));
    assert_eq!(finding["end_column"], column + token().len());
    assert_eq!(finding["pointer"], "/request/messages/2/content");
}

#[test]
fn a_copy_that_is_cut_off_or_listed_otherwise_is_no_new_secret() {
    assert_eq!(flaws(array(&printing(&format!("{} {}…", token(), &token()[..30])))), ["secret"]);
    let armour = |word| format!("-----{word} PRIVATE {}-----", "KEY");
    let key = [armour("BEGIN"), random(64, 1), random(64, 2), armour("END")];
    let twice = format!("{}\n\n{}", key.join("\n"), key.join("\n  7| "));
    assert_eq!(flaws(array(&printing(&twice))), ["secret"]);
}

#[test]
fn keys_unknown_fields_and_unreadable_bytes_are_scanned() {
    let wrapped = |extra: Value| json!({"messages": run_of(&["a"]), "extra": extra}).to_string();
    assert_eq!(flaws(wrapped(json!({ADDRESS: 1}))), ["email"]);
    assert_eq!(flaws(wrapped(json!([{"cwd": "/home/mosei"}]))), ["home-path"]);
    assert_eq!(flaws(wrapped(json!({"api_key": password()}))), ["secret"]);
    let corrupt =
        [lines(&course(&run_of(&["a"]))).as_bytes(), b"{\"x\": \"\xff\\n", token().as_bytes()]
            .concat();
    assert_eq!(flaws(corrupt), ["secret", "syntax"]);
}

#[test]
fn recorded_headers_are_told_from_a_tools_own() {
    let mut records = course(&run_of(&["a", "b"]));
    for (index, record) in records.iter_mut().enumerate().skip(1) {
        record["response"]["headers"] = json!({"x-request-id": index.to_string()});
    }
    assert_eq!(flaws(lines(&records)), ["http-headers"]);

    let own = json!({"headers": {"accept": "text/html"}});
    let fetch = json!({"id": "a", "function": {"name": "fetch", "arguments": own}});
    let parameters = json!({"properties": {"headers": {"type": "object"}}});
    let tools =
        json!([{"type": "function", "function": {"name": "fetch", "parameters": parameters}}]);
    let messages = [user("Go."), calls(&[fetch]), result("a", "ok")];
    let table = json!({"headers": ["Name", "Price"]});
    let file = json!({"messages": messages, "tools": tools, "mirror": own, "table": table});
    assert_eq!(flaws(file.to_string()), NONE);
}

#[test]
fn only_a_teacher_recording_needs_real_metadata() {
    let mut records = course(&run_of(&[]));
    records[0]["agent"] = json!(" Not applicable ");
    records[0]["agent_license"] = Value::Null;
    records[0]["agent_version"] = json!(3);
    assert_eq!(flaws(lines(&records)), ["schema"]);
    records[0]["provenance"] = json!("teacher-recording");
    assert_eq!(flaws(lines(&records)), ["placeholder-metadata", "schema", "placeholder-metadata"]);
}

#[test]
fn hidden_text_is_one_finding_a_string() {
    let text = "a\u{202e}b\u{202c} \u{2067}c\u{2069}";
    assert_eq!(
        flaws(lines(&course(&[user("Go."), says(text), user("?"), says("No.")]))),
        ["hidden-text"]
    );
}

#[test]
fn a_marker_needs_declaring_only_where_there_is_a_list() {
    let messages = printing("[REDACTED] and [REDACTED: name]");
    assert_eq!(flaws(lines(&course(&messages))), ["undeclared-redaction"]);
    assert_eq!(flaws(array(&messages)), NONE);
}

#[test]
fn the_course_readers_rule_reports_only_what_passes_here() {
    let text = format!("sam@example.com {ADDRESS} api_key = x /home/user /home/[REDACTED: name]/a");
    let mut records = course(&printing(&text));
    records[0]["redactions"] = json!(["name"]);
    records[1]["response"]["usage"] = json!({"prompt_tokens": null});
    records[1]["request"]["headers"] = json!({});
    let folder = Folder::with(lines(&records));
    assert_eq!(folder.findings("input.json").len(), 1);
    let findings = folder.findings("input.json --select course-reader");
    let refused = findings.iter().map(|finding| finding["message"].as_str().unwrap());
    let refused: Vec<_> = refused.filter_map(|text| text.split("refuse ").nth(1)).collect();
    let wanted = [
        "any key named `headers`, even a tool's parameter",
        "a null token count",
        "this as an email address",
        "this as a credential field, whatever its value",
        "this as a home directory",
    ];
    assert_eq!(refused, wanted);
}

#[test]
fn a_password_is_masked_where_nothing_names_it_and_with_the_rule_off() {
    let parameters = json!({"properties": {"password": {"enum": ["none"]}}});
    let tools =
        json!([{"type": "function", "function": {"name": "log_in", "parameters": parameters}}]);
    let log_in = call("a", "log_in", json!({"password": password()}));
    let messages = [user("Go."), calls(&[log_in]), says(&format!("I tried {}.", password()))];
    let folder = Folder::with(json!({"messages": messages, "tools": tools}).to_string());
    folder.write("turnlint.toml", "rules.secret = 'off'");
    for command in ["check", "check --format json", "check --diff --unsafe-fixes", "show", "render"]
    {
        let done = folder.run(&format!("{command} input.json"));
        assert!(done.code < 2 && !done.out.is_empty(), "{done:?}");
        assert!(!shows(&(done.out + &done.err), &password()), "shown by {command}");
    }
    folder.run("check input.json").exits(1).says("arguments-schema");
    folder.run("render input.json --to markdown").exits(0).says("masked in this view");
}

#[test]
fn convert_copies_a_secret_and_warns() {
    let done =
        Folder::with(array(&printing(&token()))).run("convert input.json --to camel").exits(0);
    assert!(done.out.contains(&token()) && done.err.contains("holds 1 secret"), "{done:?}");
    assert!(!shows(&done.err, &token()));
}

#[test]
fn no_report_shows_private_text_that_is_a_key_or_an_id() {
    let (secret, name) = (password(), "Ines/Varga");
    let long_name = format!("{} {name}", "x".repeat(52));
    let messages = [
        json!({"role": "user", "content": format!("DB_PASSWORD={secret}"), "cache": {&secret: "NaN"}}),
        json!({"role": "assistant", "toolCalls": [{"id": secret, "function": {"name": long_name}}]}),
    ];
    let folder = Folder::with(json!({name: messages}).to_string().replace("\"NaN\"", "NaN"));
    folder.write("turnlint.toml", format!("[privacy]\ndeny = ['{name}']\n"));
    for format in ["text", "json", "sarif", "github"] {
        let report = folder.run(&format!("check -v --format {format} input.json")).exits(1).out;
        assert!(
            report.contains("dangling-call") && report.contains("nonstandard-json"),
            "{report}"
        );
        assert!(!report.contains(&secret) && !report.contains("Ines"), "{report}");
    }
    let losses = folder.run("convert --to anthropic input.json").exits(0).err;
    assert!(!losses.contains(&secret) && !losses.contains("Ines"), "{losses}");
}

#[test]
fn an_anchored_pattern_is_masked_in_a_quoted_json_value() {
    let messages = ["user", "host-larkfield"].map(|role| json!({"role": role, "content": "Hi."}));
    let folder = Folder::with(json!(messages).to_string());
    folder.write("turnlint.toml", "[privacy]\ndeny = [{ pattern = '^host-[a-z]+$' }]\n");
    let report = folder.run("check input.json").exits(1).says("error[schema]").out;
    assert!(!report.contains("larkfield"), "{report}");
}
