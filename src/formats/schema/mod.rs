//! A format's embedded JSON Schema. Its definitions are compiled one by one, when first needed,
//! so that a resent message is validated once and a run pays only for the formats that it meets.

pub mod budget;
mod tree;
pub mod validator;
pub mod violation;

use std::sync::OnceLock;

use self::validator::Validator;
use crate::input::json::Node;
use crate::model::{Problem, ProblemKind};

pub(super) struct Schema {
    pub text: &'static str,
    parsed: OnceLock<serde_json::Value>,
}

impl Schema {
    pub const fn new(text: &'static str) -> Self {
        Self { text, parsed: OnceLock::new() }
    }
}

/// One entry of a schema's `$defs`.
pub(super) struct Definition {
    schema: &'static Schema,
    name: &'static str,
    /// What findings call a value of this kind.
    subject: &'static str,
    validator: OnceLock<Result<Validator, String>>,
}

impl Definition {
    pub const fn new(schema: &'static Schema, name: &'static str, subject: &'static str) -> Self {
        Self { schema, name, subject, validator: OnceLock::new() }
    }

    pub fn check(&self, node: &Node, problems: &mut Vec<Problem>) {
        let problem = |span, message, help| Problem::new(ProblemKind::Schema, span, message, help);
        match self.validator.get_or_init(|| self.compile()) {
            Ok(validator) => problems.extend(
                (validator.violations(node, self.subject).into_iter())
                    .map(|violation| problem(violation.span, violation.message, violation.help)),
            ),
            Err(error) => problems.push(problem(
                node.span,
                format!("turnlint's own schema for {} is broken: {error}", self.subject),
                "report this as a bug".into(),
            )),
        }
    }

    fn compile(&self) -> Result<Validator, String> {
        let parse = || serde_json::from_str(self.schema.text).unwrap_or_default();
        let definitions = &self.schema.parsed.get_or_init(parse)["$defs"];
        let reference = format!("#/$defs/{}", self.name);
        Validator::compile(&serde_json::json!({"$ref": reference, "$defs": definitions}))
    }
}
