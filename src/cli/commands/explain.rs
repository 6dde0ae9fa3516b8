//! `turnlint explain`.

use crate::cli::{Console, Failure, Status};
use crate::lint::{RuleId, manual};

/// Explain what a rule flags, why, and how to fix it; with no rule, list them all
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  turnlint explain\n  turnlint explain dangling-call")]
pub struct Args {
    /// A rule's name, as shown in findings
    rule: Option<RuleId>,
    /// Print Markdown; with no rule, the whole rule reference
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    console.print_styled(&match (args.rule.map(RuleId::rule), args.markdown) {
        (Some(rule), true) => manual::section(rule),
        (Some(rule), false) => manual::text(rule),
        (None, true) => manual::page(),
        (None, false) => manual::list(),
    })?;
    Ok(Status::Done)
}
