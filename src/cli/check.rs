//! `turnlint check`.

use std::path::Path;

use super::lessons::{Lessons, is_lesson_name};
use super::survey::{SurveyArgs, is_skipped};
use super::{Console, Failure, Status};
use crate::config::Settings;
use crate::lint::{self, Check, RULES, Rule};
use crate::model::ProblemKind;
use crate::report::{self, FileReport};
use crate::workspace::{self, Found, name_of};

const EXAMPLES: &str = "\
Examples:
  turnlint check run.jsonl
  turnlint check recordings --strict --format json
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
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let wanted = |path: &Path| workspace::has_transcript_name(path) || is_lesson_name(path);
    let mut walk = workspace::walk(&args.survey.paths, wanted);
    let lessons =
        Lessons::take_from(&mut walk.files, &args.survey, |s| args.with_flags(s), console);
    let mut survey = args.survey.run_on(walk, console, |found| args.examine(found, &lessons));
    lessons.join(&mut survey, console);
    args.survey.finish(&survey, "Checked", console)
}

impl Args {
    fn examine(&self, found: &Found, lessons: &Lessons) -> Result<Option<FileReport>, Failure> {
        let settings = self.with_flags(self.survey.read.settings(&found.path)?);
        let settings = lessons.allowing(&found.path, settings);
        let document = workspace::load(&found.path, &self.survey.read.options(&settings))?;
        if is_skipped(found, &document) {
            return Ok(None);
        }
        let findings = lint::lint(&document, &settings);
        Ok(Some(report::locate(&name_of(&found.path), &document, &findings, self.survey.detail())))
    }

    fn with_flags(&self, mut settings: Settings) -> Settings {
        settings.allow_pending |= self.allow_pending;
        for &rule in RULES.iter().filter(|_| !self.select.is_empty()) {
            let tells_of_damage = matches!(
                rule.check,
                Check::Reading(ProblemKind::Syntax | ProblemKind::UnknownFormat)
            );
            match self.select.iter().any(|selected| selected.name == rule.name) {
                true if rule.level_in(&settings).is_none() => {
                    settings.levels.insert(rule.name, Some(rule.level));
                }
                false if !tells_of_damage => drop(settings.levels.insert(rule.name, None)),
                _ => {}
            }
        }
        settings.levels.extend(self.ignore.iter().map(|rule| (rule.name, None)));
        settings
    }
}
