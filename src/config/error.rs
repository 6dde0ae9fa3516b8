//! Errors in `turnlint.toml`.

use std::ops::Range;

use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use toml::Spanned;
use toml::de::DeValue;

use crate::text::{list, nearest, quote};

/// Where a configuration file is wrong, why, and how to fix it.
#[derive(Debug, thiserror::Error)]
#[error("{message}; {help}")]
pub struct ConfigError {
    /// A byte range in the file.
    pub place: Range<usize>,
    pub message: String,
    pub help: String,
}

/// Makes an error for the bytes at `place`.
pub fn error(place: Range<usize>, message: &str, help: &str) -> ConfigError {
    ConfigError { place, message: message.into(), help: help.into() }
}

/// Reports a key that is none of `known`, in the table called `table`.
fn unknown_key(place: Range<usize>, table: &str, key: &str, known: &[&str]) -> ConfigError {
    let (noun, help) = match table {
        "rules" => ("rule", "`turnlint explain` lists the rules".into()),
        _ => ("key", format!("use {}", list(known.iter().map(|key| quote(key)), "or"))),
    };
    let near = nearest(key, known.iter().copied());
    let help = near.map_or(help, |near| format!("did you mean {}?", quote(near)));
    error(place, &format!("unknown {noun} {}", quote(key)), &help)
}

/// Returns the first wrong key or type in a file, found by checking it against the schema.
///
/// Serde's own error is only a sentence, which names Rust types and cannot give "did you mean".
pub fn explain(text: &str, root: &Spanned<DeValue<'_>>) -> Option<ConfigError> {
    let (schema, json) = (super::schema::generate(), toml::from_str::<Value>(text).ok()?);
    let validator = jsonschema::validator_for(&schema).ok()?;
    let mut violations: Vec<_> = validator.iter_errors(&json).collect();
    // A missing key is often a misspelt one, which is the more useful thing to report.
    violations.sort_by_key(|violation| matches!(violation.kind(), Kind::Required { .. }));
    violations.iter().find_map(|violation| {
        let (mut key, mut value) = ("", root);
        for step in violation.instance_path().as_str().split('/').skip(1) {
            (key, value) = match step.parse::<usize>() {
                Ok(index) => (key, value.get_ref().get(index)?),
                Err(_) => (step, value.get_ref().get(step)?),
            };
        }
        let expected = schema.pointer(violation.schema_path().as_str().rsplit_once('/')?.0)?;
        let (what, help) = match violation.kind() {
            Kind::AdditionalProperties { unexpected } if value.get_ref().is_table() => {
                let name = unexpected.first()?.as_str();
                let place = value.get_ref().as_table()?.get_key_value(name)?.0.span();
                let known = expected["properties"].as_object()?.keys().map(String::as_str);
                return Some(unknown_key(place, key, name, &known.collect::<Vec<_>>()));
            }
            Kind::Required { property } => {
                let name = property.as_str()?;
                (format!("have `{name}`"), format!("add `{name} = …` to this table"))
            }
            _ => expected_value(expected, key, value.get_ref())?,
        };
        Some(error(value.span(), &format!("{} must {what}", quote(key)), &help))
    })
}

/// Returns what `schema` asks of the value of `key`, and how to write that.
fn expected_value(schema: &Value, key: &str, found: &DeValue<'_>) -> Option<(String, String)> {
    if let Some(choices) = schema["enum"].as_array() {
        let (word, words) =
            (found.as_str().unwrap_or_default(), choices.iter().flat_map(Value::as_str));
        let completed = words.clone().find(|choice| word.len() > 2 && choice.starts_with(word));
        let help = match completed.or_else(|| nearest(word, words)) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => format!("write, for example, `{key} = {}`", choices[0]),
        };
        return Some((format!("be {}", list(choices.iter().map(Value::to_string), "or")), help));
    }
    let (what, help) = match schema["type"].as_str().or(schema["type"][0].as_str())? {
        "object" => ("be a table", format!("write `[{key}]`, with its keys below")),
        "array" if found.is_table() => {
            ("be a list", format!("write `[[{key}]]`, in double brackets"))
        }
        "array" => ("be a list", "put it in square brackets".into()),
        "boolean" => ("be true or false", "write it without quotes".into()),
        "string" => ("be text", "put it in quotes".into()),
        _ => return None,
    };
    Some((what.into(), help))
}
