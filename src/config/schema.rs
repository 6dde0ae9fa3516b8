//! The JSON Schema of `turnlint.toml`, for editors. It is made here so that it lists every rule.

use serde_json::{Map, Value, json};

use super::file::{DEEPEST_NESTING, LEVELS};
use crate::lint::RULES;

/// schema/config.schema.json.
pub fn schema() -> String {
    let mut root = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "turnlint.toml",
    });
    let table = table(
        "The configuration of turnlint.",
        json!({
            "exclude": texts("Paths to leave out when a folder is searched, written as in .gitignore."),
            "allow-pending": reference("allow-pending"),
            "rules": reference("rules"),
            "privacy": reference("privacy"),
            "overrides": {
                "description": "Other choices for some paths. Later ones win.",
                "type": "array",
                "items": reference("override"),
            },
            "course": table("The course that `turnlint build` makes.", json!({
                "title": text("The title of the course."),
            })),
            "limits": table("How much turnlint agrees to read.", json!({
                "nesting": {
                    "description": "How deep arrays and objects may nest.",
                    "type": "integer", "minimum": 1, "maximum": DEEPEST_NESTING,
                },
                "value": size("The size of one top-level JSON value."),
                "file": size("The size of one file after decompression."),
            })),
            "tools": table("Names to add to the built-in tables of tools.", json!({
                "edit": texts("Tools that change files."),
                "test": texts("Tools that run tests."),
                "closing": texts("Tools that end a run, and so need no result."),
            })),
            "texts": table("Texts to add to the built-in tables.", json!({
                "refusal": texts("Texts that mark a result as a refusal."),
                "injected": texts("Texts that mark a user message as the agent's own."),
            })),
        }),
    );
    for (key, value) in table.as_object().into_iter().flatten() {
        root[key] = value.clone();
    }
    root["$defs"] = definitions();
    format!("{root:#}\n")
}

fn definitions() -> Value {
    let rules = RULES.iter().map(|rule| {
        (rule.name.to_owned(), json!({"description": rule.docs.what, "$ref": "#/$defs/level"}))
    });
    let entries =
        |about| json!({"description": about, "type": "array", "items": reference("entry")});
    let mut for_paths = table(
        "Choices for the files that `paths` match.",
        json!({
            "paths": texts("Written as in .gitignore."),
            "allow-pending": reference("allow-pending"),
            "rules": reference("rules"),
            "privacy": reference("privacy"),
        }),
    );
    for_paths["required"] = json!(["paths"]);
    let mut entry = table(
        "A text or a pattern.",
        json!({
            "text": text("Matches in any letter case."),
            "pattern": text("A regular expression, without look-around."),
            "reason": text("What the marker calls a match: letters, digits, spaces and hyphens."),
        }),
    );
    entry["oneOf"] = json!([{"required": ["text"]}, {"required": ["pattern"]}]);
    json!({
        "allow-pending": {"description": "Calls at the very end need no result.", "type": "boolean"},
        "level": {"enum": LEVELS},
        "rules": table("The level of each rule.", rules.collect::<Map<_, _>>().into()),
        "privacy": table("Your own lists.", json!({
            "allow": entries("Text that only looks private."),
            "deny": entries("Text that is private, such as a name or a host."),
        })),
        "entry": {"anyOf": [text("Matches in any letter case."), entry]},
        "override": for_paths,
    })
}

fn table(about: &str, keys: Value) -> Value {
    json!({"description": about, "type": "object", "properties": keys, "additionalProperties": false})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn text(about: &str) -> Value {
    json!({"description": about, "type": "string", "minLength": 1})
}

fn texts(about: &str) -> Value {
    json!({"description": about, "type": "array", "items": {"type": "string", "minLength": 1}})
}

fn size(about: &str) -> Value {
    json!({
        "description": format!("{about} Bytes, or a text such as \"64 MiB\"."),
        "type": ["integer", "string"],
        "minimum": 1,
        "pattern": "^[0-9]+ *(B|kB|KB|MB|GB|KiB|MiB|GiB)$",
    })
}
