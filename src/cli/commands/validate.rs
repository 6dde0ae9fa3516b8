//! `turnlint validate`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::report::ReportArgs;
use crate::cli::{Console, Failure, Status};
use crate::lint::RuleId;
use crate::project::files::{Search, read_schema};

const RULES_RUN: [RuleId; 4] =
    [RuleId::Syntax, RuleId::UnknownFormat, RuleId::Schema, RuleId::NonstandardJson];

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
    overrides.ignore.extend(RuleId::ALL.iter().filter(|rule| !RULES_RUN.contains(rule)));
    args.report.run(&project, Search::Recordings, None, console)
}
