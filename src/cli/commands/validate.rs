//! `turnlint validate`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::report::ReportArgs;
use crate::cli::{Console, Failure, Status};
use crate::lint::RULES;
use crate::project::files::{Search, read_schema};

const RULES_RUN: [&str; 4] = ["syntax", "unknown-format", "schema", "nonstandard-json"];

const EXAMPLES: &str = "\
Examples:
  turnlint validate recordings
  turnlint validate run.jsonl --schema custom.schema.json";

/// Check only that recordings are JSON and match their schema
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An additional JSON Schema that each top-level value must match
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut project = args.report.read.project(console);
    let overrides = &mut project.overrides;
    overrides.custom_schema = args.schema.as_deref().map(read_schema).transpose()?.map(Arc::new);
    overrides.ignore.extend(RULES.iter().filter(|rule| !RULES_RUN.contains(&rule.name)));
    args.report.run(&project, Search::Recordings, None, console)
}
