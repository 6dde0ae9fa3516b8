//! `validate`, and the schemas that `schema` prints.

use serde_json::{Value, json};

use crate::support::make::{array, asks, course, lines, run_of, user};
use crate::support::{Folder, project, sample};

#[test]
fn only_the_shape_is_validated() {
    Folder::with(array(&[user("Go."), asks(&["a"])])).run("validate").exits(0);
    Folder::with(array(&[user("Go."), json!({"role": "bot"})])).run("validate").exits(1);
}

#[test]
fn advice_fits_the_value() {
    let recording = lines(&course(&run_of(&[])));
    let said = |old, new| Folder::with(recording.replace(old, new)).run("validate").exits(1).out;
    assert!(said("\"seq\":1", "\"seq\":1.5").contains("a whole number, not `1.5`"));
    assert!(!said("\"assistant\"", "\"ｔｏｏｌ\"").contains("help: write"));
}

#[test]
fn each_printed_schema_accepts_its_own_format_alone() {
    let samples = [
        ("course", "fix-slug.jsonl"),
        ("chat", "find-timeout.chat.json"),
        ("camel", "flawed.camel.json"),
    ];
    for (format, name) in samples {
        let folder = Folder::with(sample(name));
        let other = if format == "course" { "chat" } else { "course" };
        folder.run(&format!("schema {format} -o own.schema")).exits(0);
        folder.run(&format!("schema {other} -o other.schema")).exits(0);
        folder.run("validate --schema own.schema").exits(0);
        folder.run("validate --schema other.schema").exits(1);
    }
}

#[test]
fn a_house_schema_reports_a_resent_fault_once() {
    let messages = json!({"items": {"properties": {"content": {"maxLength": 3}}}});
    let schema = json!({"properties": {"request": {"properties": {"messages": messages}}}});
    let folder = Folder::with(lines(&course(&run_of(&["a", "b", "c"]))));
    let done =
        folder.write("house.schema", schema.to_string()).run("validate --schema house.schema");
    done.exits(1).says("at most 3 characters").says("3 errors");
}

#[test]
fn a_house_schema_that_cannot_be_used_is_refused() {
    let folder = Folder::with(array(&run_of(&[])));
    for (schema, cause) in [("{", "is not JSON"), ("{\"$ref\": \"other.json\"}", "self-contained")]
    {
        folder
            .write("house.schema", schema)
            .run("validate --schema house.schema")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn every_schema_is_valid_and_describes_itself() {
    for entry in std::fs::read_dir(project("schema")).unwrap() {
        let path = entry.unwrap().path();
        let schema: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(jsonschema::draft202012::meta::is_valid(&schema), "{path:?}");
        assert!(schema["description"].is_string(), "{path:?}");
    }
}
