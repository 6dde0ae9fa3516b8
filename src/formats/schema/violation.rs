//! Describes schema violations, and how to fix them.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};

use super::budget::is_cut_short;
use crate::input::json::{self, Node, Span, Value, write};
use crate::text::{count, list, nearest, quote};

#[derive(Clone, Debug)]
pub struct Violation {
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// Adds one violation for each invalid value, and for each missing or forbidden field.
pub fn describe(errors: &[ValidationError<'_>], root: &Node, subject: &str) -> Vec<Violation> {
    let mut found = Vec::new();
    let mut blamed = foldhash::HashSet::default();
    for error in errors {
        let error = closest_branch(error);
        let pointer = error.instance_path().as_str();
        let node = root.at(pointer).unwrap_or(root);
        let name = name_of(pointer, subject);
        let violations = match error.kind() {
            Kind::Required { property } => {
                vec![missing(node, &name, property.as_str().unwrap_or_default())]
            }
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                unexpected.iter().map(|key| forbidden(node, &name, key)).collect()
            }
            _ if blamed.contains(&(node.span, String::new())) => continue,
            _ => {
                blamed.insert((node.span, String::new()));
                let (message, help) = wrong_value(error, node, &name);
                vec![Violation { span: node.span, message, help }]
            }
        };
        found.extend(violations.into_iter().filter(|v| blamed.insert((v.span, v.message.clone()))));
    }
    found
}

/// Picks the error of the `anyOf` or `oneOf` branch that the value came closest to matching.
fn closest_branch<'e, 'a>(error: &'e ValidationError<'a>) -> &'e ValidationError<'a> {
    let (Kind::AnyOf { context } | Kind::OneOfNotValid { context }) = error.kind() else {
        return error;
    };
    if is_cut_short(error) {
        // The branches are not all known. Each ran into the same value, so follow the first.
        let inner = || {
            context
                .iter()
                .flatten()
                .filter(|it| matches!(it.kind(), Kind::AnyOf { .. } | Kind::OneOfNotValid { .. }))
        };
        let costly = inner().find(|it| is_cut_short(it)).map(ValidationError::instance_path);
        return inner().find(|it| Some(it.instance_path()) == costly).map_or(error, closest_branch);
    }
    let is_other_kind = |inner: &ValidationError<'_>| match inner.kind() {
        Kind::Type { .. } => inner.instance_path() == error.instance_path(),
        Kind::Constant { .. } => true,
        _ => false,
    };
    let candidates = context.iter().filter(|branch| !branch.iter().any(is_other_kind));
    candidates
        .min_by_key(|branch| branch.len())
        .and_then(|branch| branch.first())
        .map_or(error, closest_branch)
}

fn name_of(pointer: &str, subject: &str) -> String {
    let mut tokens = pointer.rsplit('/').filter(|token| !token.is_empty());
    let is_index = |token: &str| token.bytes().all(|byte| byte.is_ascii_digit());
    match (tokens.next(), tokens.next()) {
        (None, _) => subject.to_owned(),
        (Some(index), Some(key)) if is_index(index) => quote(&format!("{key}[{index}]")),
        (Some(index), None) if is_index(index) => format!("item {index}"),
        (Some(key), _) => quote(&key.replace("~1", "/").replace("~0", "~")),
    }
}

fn missing(node: &Node, name: &str, key: &str) -> Violation {
    let wanted = quote(key);
    let typo = nearest(key, node.members().iter().map(|member| member.key.as_str()))
        .and_then(|key| node.member(key));
    match typo {
        Some(member) => Violation {
            span: member.key_span(),
            message: format!("{name} has {} where it needs {wanted}", quote(&member.key)),
            help: format!("rename the key to {wanted}"),
        },
        None => Violation {
            span: node.span,
            message: format!("{name} has no {wanted}"),
            help: format!("add {wanted}"),
        },
    }
}

fn forbidden(node: &Node, name: &str, key: &str) -> Violation {
    Violation {
        span: node.member(key).map_or(node.span, |member| member.key_span()),
        message: format!("{name} may not have the key {}", quote(key)),
        help: "remove the key, or correct its spelling".into(),
    }
}

fn shown(node: &Node) -> String {
    match &node.value {
        Value::String(text) => quote(&format!("\"{text}\"")),
        Value::Array(_) | Value::Object(_) => node.kind().into(),
        _ => quote(&write::compact(node)),
    }
}

fn wrong_value(error: &ValidationError<'_>, node: &Node, name: &str) -> (String, String) {
    let must = |what: &str| {
        (format!("{name} must be {what}, not {}", shown(node)), format!("make it {what}"))
    };
    let literal = |value: &serde_json::Value| quote(&value.to_string());
    let sized = |bound: &str, limit: u64, noun: &str, size: usize| {
        let wanted = format!("{bound} {}", count(limit as usize, noun));
        (format!("{name} must have {wanted}, and has {size}"), format!("give it {wanted}"))
    };
    let other = |what: &str| {
        let rule = quote(error.schema_path().as_str());
        (format!("{name} {what}"), format!("compare it with the schema at {rule}"))
    };
    let characters = || node.as_str().map_or(0, |text| text.chars().count());
    match error.kind() {
        Kind::Type { kind } => wrong_type(kind, node, name),
        Kind::Constant { expected_value } => must(&literal(expected_value)),
        Kind::Enum { options } => {
            const LISTED: usize = 12;
            let options = options.as_array().map_or(&[][..], Vec::as_slice);
            let more =
                (options.len() > LISTED).then(|| format!("one of {} more", options.len() - LISTED));
            let (message, help) =
                must(&list(options.iter().take(LISTED).map(literal).chain(more), "or"));
            let near = node
                .as_str()
                .and_then(|text| nearest(text, options.iter().filter_map(|o| o.as_str())));
            (message, near.map_or(help, |near| format!("write {}", quote(&write::quoted(near)))))
        }
        Kind::Pattern { pattern } if pattern.contains("[0-9]{4}-") => {
            must("a date written as YYYY-MM-DD")
        }
        Kind::Pattern { pattern } => must(&format!("text that matches {}", quote(pattern))),
        Kind::Minimum { limit } => must(&format!("at least {limit}")),
        Kind::Maximum { limit } => must(&format!("at most {limit}")),
        Kind::ExclusiveMinimum { limit } => must(&format!("more than {limit}")),
        Kind::ExclusiveMaximum { limit } => must(&format!("less than {limit}")),
        Kind::MinItems { limit } => sized("at least", *limit, "item", node.items().len()),
        Kind::MaxItems { limit } => sized("at most", *limit, "item", node.items().len()),
        Kind::MinLength { limit } => sized("at least", *limit, "character", characters()),
        Kind::MaxLength { limit } => sized("at most", *limit, "character", characters()),
        Kind::FalseSchema | Kind::Not { .. } => {
            (format!("{name} is not allowed here"), "remove it".into())
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            other("has none of the forms that are allowed here")
        }
        Kind::OneOfMultipleValid { .. } => other("fits several forms, where only one is allowed"),
        kind => other(&format!("breaks the schema's {} rule", quote(kind.keyword()))),
    }
}

fn wrong_type(kind: &TypeKind, node: &Node, name: &str) -> (String, String) {
    let mut types: Vec<JsonType> = match kind {
        TypeKind::Single(single) => vec![*single],
        TypeKind::Multiple(set) => set.iter().collect(),
    };
    // Null only means "absent", so don't suggest it if another type is allowed.
    if types.len() > 1 {
        types.retain(|wanted| *wanted != JsonType::Null);
    }
    let words = types.iter().map(|wanted| match wanted {
        JsonType::Array => "an array",
        JsonType::Boolean => "true or false",
        JsonType::Integer => "a whole number",
        JsonType::Null => "null",
        JsonType::Number => "a number",
        JsonType::Object => "an object",
        JsonType::String => "a string",
    });
    let wanted = list(words, "or");
    let unquoted = node.as_str().and_then(|text| json::parse(text).ok());
    let help = match (unquoted.as_ref().map(|inner| &inner.value), &node.value) {
        (Some(Value::Number(number)), _)
            if types.iter().any(|it| matches!(it, JsonType::Integer | JsonType::Number)) =>
        {
            format!("write {} without quotes", quote(&number.digits()))
        }
        (Some(Value::Bool(flag)), _) if types.contains(&JsonType::Boolean) => {
            format!("write `{flag}` without quotes")
        }
        (_, Value::Number(_)) if types.contains(&JsonType::String) => {
            "put it in double quotes".into()
        }
        _ => format!("make it {wanted}"),
    };
    let is_fraction = matches!(node.value, Value::Number(_)) && types.contains(&JsonType::Integer);
    let found = if is_fraction { shown(node) } else { node.kind().into() };
    (format!("{name} must be {wanted}, not {found}"), help)
}
