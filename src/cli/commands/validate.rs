//! `turnlint validate`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::survey::SurveyArgs;
use crate::cli::{Console, Failure, Status};
use crate::formats::schema::validator::Validator;
use crate::lint::RULES;
use crate::project::{self, name_of};

const RULES_RUN: [&str; 4] = ["syntax", "unknown-format", "schema", "nonstandard-json"];

const EXAMPLES: &str = "\
Examples:
  turnlint validate recordings
  turnlint validate run.jsonl --schema house.schema.json";

/// Check only that recordings are JSON and fit their schema
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A JSON Schema of your own, which each top-level value must fit too
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    survey: SurveyArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let schema = args.schema.as_deref().map(compile).transpose()?.map(Arc::new);
    let survey = args.survey.run(console, |found| {
        let mut settings = args.survey.read.settings(&found.path)?;
        let others = RULES.iter().filter(|rule| !RULES_RUN.contains(&rule.name));
        settings.rules.levels.extend(others.map(|rule| (rule.name, None)));
        settings.rules.custom_schema.clone_from(&schema);
        args.survey.examine(found, &settings)
    });
    args.survey.finish(&survey, "Validated", console)
}

fn compile(path: &Path) -> Result<Validator, Failure> {
    let name = name_of(path);
    let schema = serde_json::from_str(&project::read_text(path)?)
        .map_err(|error| format!("the schema {name} is not JSON: {error}"))?;
    Ok(Validator::compile(&schema).map_err(|error| {
        format!(
            "the schema {name} cannot be used: {error}; it must be valid and self-contained, \
             with no look-around in its patterns"
        )
    })?)
}
