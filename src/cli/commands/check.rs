//! `turnlint check`.

use crate::cli::args::RuleArgs;
use crate::cli::report::ReportArgs;
use crate::cli::{Console, Failure, Status};
use crate::lint::fix::Safety;
use crate::project::files::Search;
use crate::project::runner::FixMode;

const EXAMPLES: &str = "\
Examples:
  turnlint check run.jsonl
  turnlint check recordings --strict --format json
  turnlint check recordings --fix
  turnlint check recordings --baseline baseline.json --format concise
  turnlint check train.jsonl --allow-pending --ignore unknown-tool";

/// Check recordings and lessons against their schema and all rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    rules: RuleArgs,
    /// Apply the fixes that keep the meaning, then report the remaining findings
    #[arg(long, conflicts_with = "conversation", help_heading = "Fixing")]
    fix: bool,
    /// Print the fixes as a diff and write nothing; the report goes to standard error
    #[arg(long, conflicts_with = "conversation", help_heading = "Fixing")]
    diff: bool,
    /// Also apply fixes that alter the record: move a result, or add a placeholder for one
    #[arg(long, help_heading = "Fixing")]
    unsafe_fixes: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let fix = (args.fix || args.diff).then_some(FixMode { safety, diff: args.diff });
    if args.unsafe_fixes && fix.is_none() {
        return Err("--unsafe-fixes needs --fix, or --diff to show the changes".into());
    }
    let project = args.rules.apply(args.report.read.project(console));
    args.report.run(&project, Search::RecordingsAndLessons, fix, console)
}
