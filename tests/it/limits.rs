//! Input past the limits is refused by name, and large input is read like small.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::make::*;
use crate::support::private::{ADDRESS, random};
use crate::support::{Folder, flaws};

fn nested(depth: usize) -> String {
    format!(
        "[{{\"role\": \"user\",\n\"content\": \"x\", \"x\": {}{}}}]",
        "[".repeat(depth),
        "]".repeat(depth)
    )
}

#[test]
fn nesting_is_refused_one_level_past_the_limit() {
    for command in ["check", "render", "redact", "convert --to camel", "show"] {
        Folder::with(nested(254)).run(&format!("{command} input.json")).exits(0);
        let done = Folder::with(nested(255)).run(&format!("{command} input.json"));
        done.exits(2).says("line 2 exceeds the nesting limit of 256 levels");
    }
}

#[test]
fn a_value_or_a_file_past_its_limit_is_refused() {
    let message = |length: usize| user(&"x".repeat(length));
    let folder = Folder::new();
    folder.write("turnlint.toml", "[limits]\nvalue = 1024\nfile = 204800\n");
    let check = |content: &[u8]| folder.write("input.json", content).run("check input.json");
    let frame = message(0).to_string().len();
    check(lines(&vec![message(1024 - frame); 100]).as_bytes()).exits(0);
    let long = lines(&[message(1), message(1025 - frame), message(1)]);
    check(long.as_bytes()).exits(2).says("the value at line 2 exceeds the size limit of 1 KiB");
    check(" ".repeat(100_000).as_bytes()).exits(2).says("exceeds the size limit of 1 KiB");
    let many = lines(&vec![message(900); 300]);
    check(many.as_bytes()).exits(2).says("exceeds the size limit of 200 KiB for one file");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(many.as_bytes()).unwrap();
    check(&packed.finish().unwrap())
        .exits(2)
        .says("exceeds the size limit of 200 KiB for one file");
}

#[test]
fn a_recording_longer_than_one_read_keeps_its_places() {
    let mut messages = vec![user("Go.")];
    for step in 0..30 {
        let id = format!("c{step}");
        messages.extend([asks(&[&id]), result(&id, &"é\n".repeat(step * 200))]);
    }
    messages.extend([asks(&["lost"]), says("Done.")]);
    let text = lines(&course(&messages));
    let found = Folder::with(&text).findings("");
    assert_eq!((found.len(), &found[0]["line"]), (1, &json!(32)));
    assert_eq!(Folder::with(&text).run("convert input.json --to course").out, text);
    assert_eq!(flaws(array(&course(&messages))), ["dangling-call:lost"]);
}

#[test]
fn too_many_small_values_are_refused_in_any_form() {
    let folder = Folder::new();
    folder.write("turnlint.toml", "[limits]\nitems = 1000\n");
    let check = |content: String| folder.write("input.json", content).run("check input.json");
    let holding = |value: String| format!(r#"[{{"role": "user", "content": "x", "x": {value}}}]"#);
    for dense in [
        holding(format!("[{}0]", "0,".repeat(2000))),
        holding(format!("{{{}}}", r#""a":0,"#.repeat(1000))),
        holding(format!("\"{}\"", r"\q".repeat(3000))),
        "{}\n".repeat(2000),
    ] {
        check(dense).exits(2).says("than the limit of 1000 allows").says("raise `items`");
    }
    check(holding(json!(vec![vec!["x".repeat(40); 500]; 10]).to_string())).exits(0);
}

fn with_schema(schema: Value, arguments: Value) -> String {
    let tool = json!({"type": "function", "function": {"name": "query", "parameters": schema}});
    let messages = [user("Go."), calls(&[call("a", "query", arguments)]), result("a", "ok")];
    json!({"tools": [tool], "messages": messages}).to_string()
}

#[test]
fn a_wrong_value_under_a_recursive_schema_is_named() {
    let node = json!({"$ref": "#/$defs/node"});
    let branch = |op: usize| json!({"properties": {"op": {"const": op}, "args": {"items": node}}, "required": ["op"]});
    let leaf = json!({"properties": {"field": {"type": "string"}}, "required": ["field"]});
    let branches: Vec<_> = (0..8).map(branch).chain([leaf]).collect();
    for keyword in ["anyOf", "oneOf"] {
        let schema =
            json!({"properties": {"filter": node}, "$defs": {"node": {keyword: branches}}});
        let wrong =
            (0..40).fold(json!({"field": 1}), |inner, op| json!({"op": op % 8, "args": [inner]}));
        let done =
            Folder::with(with_schema(schema, json!({"filter": wrong}))).run("check input.json");
        assert!(
            done.out.contains("arguments-schema") && done.out.contains("`args[0]`"),
            "{done:?}"
        );
    }
}

#[test]
fn values_are_still_compared_where_a_schema_asks_for_it() {
    let schema = json!({"properties": {"a": {"uniqueItems": true}, "b": {"enum": [{"c": 1}]}}});
    let flaws_of = |arguments| flaws(with_schema(schema.clone(), arguments)).len();
    let cases =
        [json!({"a": [[1], [2]], "b": {"c": 1}}), json!({"a": [[1], [1]]}), json!({"b": {"c": 2}})];
    assert_eq!(cases.map(flaws_of), [0, 1, 1]);
}

#[test]
fn side_requests_make_a_page_grow_in_step_with_the_run() {
    let page = |steps: usize| {
        let ids: Vec<_> = (0..steps).map(|step| format!("c{step}")).collect();
        let mut records = vec![header()];
        for mut main in
            course(&run_of(&ids.iter().map(String::as_str).collect::<Vec<_>>())).split_off(1)
        {
            let seq = records.len();
            main["seq"] = json!(seq + 1);
            records
                .extend([exchange(seq, &[user(&format!("Is {seq} safe?"))], &says("Yes.")), main]);
        }
        Folder::with(lines(&records)).run("render input.json --to markdown").exits(0).out
    };
    let (short, long) = (page(20), page(60));
    assert!(long.len() < 4 * short.len() && long.contains("are listed under earlier requests"));
}

#[test]
fn a_rewritten_zstd_file_keeps_its_size() {
    let outputs = (0..60).map(|seed| ("cat", json!({}), random(2000, seed)));
    let text = lines(&course(&run_with(&outputs.collect::<Vec<_>>(), ADDRESS)));
    let (folder, before) = (Folder::new(), zstd::encode_all(text.as_bytes(), 3).unwrap());
    folder.write("run.zst", &before).run("redact run.zst --in-place").exits(0);
    let after = std::fs::read(folder.path("run.zst")).unwrap();
    let redacted = text
        .replace(ADDRESS, "[REDACTED: email address]")
        .replace(r#""redactions":[]"#, r#""redactions":["email address"]"#);
    assert!(
        after.len() < before.len() * 5 / 4
            && zstd::decode_all(&after[..]).unwrap() == redacted.as_bytes()
    );
}

#[test]
fn a_log_that_is_kept_compressed_has_the_same_places_and_text() {
    let padding = " ".repeat(1 << 20);
    let mut text: String = (0..34).map(|_| format!("{}\n{padding}\n", user("é"))).collect();
    text.insert_str(text.len() / 2, &format!("{}\n", user(ADDRESS)));
    let folder = Folder::with(&text);
    let found = &folder.findings("input.json")[0];
    assert_eq!(json!([found["rule"], found["line"], found["column"]]), json!(["email", 35, 27]));
    assert!(
        folder.run("redact input.json").out == text.replace(ADDRESS, "[REDACTED: email address]")
    );
}
