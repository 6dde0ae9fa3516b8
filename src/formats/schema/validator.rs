//! Validates values against JSON Schemas with the `jsonschema` crate.

use jsonschema::PatternOptions;

use super::budget;
use super::tree::Tree;
use super::violation::{self, Violation};
use crate::input::json::Node;

/// A compiled JSON Schema. It never follows a `$ref` to a file or URL, and its patterns run in
/// linear time. `format` is only an annotation, as in the newest draft, whichever draft it is in.
#[derive(Debug)]
pub struct Validator(jsonschema::Validator<Tree>);

impl Validator {
    pub fn compile(schema: &serde_json::Value) -> Result<Self, String> {
        let options = jsonschema::options_for::<Tree>()
            .offline()
            .should_validate_formats(false)
            .with_pattern_options(PatternOptions::regex());
        options.build(schema).map(Self).map_err(|error| error.masked_with("the value").to_string())
    }

    /// Lists the violations in `node`. `subject` names it in messages, as in "this message".
    pub fn violations(&self, node: &Node, subject: &str) -> Vec<Violation> {
        if self.0.is_valid(node) {
            return Vec::new();
        }
        violation::describe(
            &budget::collect(|| self.0.iter_errors(node)),
            &node.in_place(),
            subject,
        )
    }
}
