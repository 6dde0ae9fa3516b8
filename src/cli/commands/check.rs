//! `turnlint check`.

use std::path::Path;

use crate::cli::fix::FixArgs;
use crate::cli::lessons::{Lessons, is_lesson_name};
use crate::cli::survey::{SurveyArgs, is_skipped};
use crate::cli::{Console, Failure, Status};
use crate::config::Settings;
use crate::lint::report::FileReport;
use crate::lint::{Check, RULES, Rule};
use crate::project::{self, Found, name_of};

const EXAMPLES: &str = "\
Examples:
  turnlint check run.jsonl
  turnlint check recordings --strict --format json
  turnlint check recordings --fix
  turnlint check train.jsonl --allow-pending --ignore unknown-tool";

/// Check recordings and lessons against their schema and all rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Run only these rules, and those that say that a file could not be read
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = Rule::named)]
    select: Vec<&'static Rule>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = Rule::named)]
    ignore: Vec<&'static Rule>,
    /// Let the last calls go without results, as in fine-tuning data or a live log
    #[arg(long)]
    allow_pending: bool,
    #[command(flatten)]
    survey: SurveyArgs,
    #[command(flatten)]
    fixes: FixArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    args.fixes.check_usage()?;
    let wanted = |path: &Path| project::has_transcript_name(path) || is_lesson_name(path);
    let mut walk = args.survey.walk(wanted);
    let lessons =
        Lessons::take_from(&mut walk.files, &args.survey, |s| args.with_flags(s), console);
    let mut survey = args.survey.run_on(walk, console, |found| args.examine(found, &lessons));
    lessons.join(&mut survey, console);
    let aside = args.fixes.finish(console)?.then(|| console.aside());
    args.survey.finish(&survey, "Checked", aside.as_ref().unwrap_or(console))
}

impl Args {
    fn examine(&self, found: &Found, lessons: &Lessons) -> Result<Option<FileReport>, Failure> {
        let settings = self.with_flags(self.survey.read.settings(&found.path)?);
        let settings = lessons.allowing(&found.path, settings);
        if !self.fixes.is_wanted() {
            return self.survey.examine(found, &settings);
        }
        let (path, stamp) = (&found.path, self.fixes.stamp(&found.path));
        let recording = project::load(path, settings)?;
        if is_skipped(found, &recording) {
            return Ok(None);
        }
        let left = self.fixes.fix(path, &stamp, recording)?;
        Ok(Some(left.report(&name_of(path), left.findings(), self.survey.detail())))
    }

    fn with_flags(&self, mut settings: Settings) -> Settings {
        settings.rules.allow_pending |= self.allow_pending;
        for &rule in RULES.iter().filter(|_| !self.select.is_empty()) {
            let tells_of_damage =
                matches!(rule.check, Check::Reading(kind) if kind.loses_content());
            match self.select.iter().any(|selected| selected.name == rule.name) {
                true if rule.level_in(&settings.rules).is_none() => {
                    settings.rules.levels.insert(rule.name, Some(rule.level));
                }
                false if !tells_of_damage => drop(settings.rules.levels.insert(rule.name, None)),
                _ => {}
            }
        }
        settings.rules.levels.extend(self.ignore.iter().map(|rule| (rule.name, None)));
        settings
    }
}
