//! What `check` and `validate` share: going through many files, and printing one report.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::input::{ReadArgs, expect_conversation, spare};
use super::{Console, Failure, Status};
use crate::config::Settings;
use crate::lint::report::{self, Detail, FileReport, Part, PartReport, Report};
use crate::project::{self, Found, Walk, name_of};
use crate::recording::Recording;

#[derive(clap::Args)]
pub struct SurveyArgs {
    /// Files and folders, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub format: ReportFormat,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Show notes too, and how each file was read
    #[arg(short, long)]
    pub verbose: bool,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Treat files that are named as if found in a folder, as a hook should: pass over those that
    /// are excluded or are no transcripts
    #[arg(long)]
    force_exclude: bool,
    /// Leave out what is found in a file's other conversations, counting from 1
    #[arg(long, value_name = "N", help_heading = "Reading")]
    pub conversation: Option<usize>,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// What became of the files.
#[derive(Default)]
pub struct Survey {
    pub report: Report,
    /// Some could not be read, and the user has been told.
    pub incomplete: bool,
    /// How many the configuration left out.
    excluded: usize,
    told: foldhash::HashSet<String>,
}

impl Survey {
    /// Tells each cause once: a flaw in the configuration is the same for every file.
    pub fn fail(&mut self, Failure(cause): Failure, console: &Console) {
        self.incomplete = true;
        if self.told.insert(cause.clone()) {
            console.error(cause);
        }
    }
}

impl SurveyArgs {
    pub fn detail(&self) -> Detail {
        match self.format {
            ReportFormat::Text => Detail::text(self.verbose),
            ReportFormat::Json => Detail::DATA,
            ReportFormat::Sarif | ReportFormat::Github => {
                Detail { lowest: Detail::text(self.verbose).lowest, ..Detail::DATA }
            }
        }
    }

    /// A configuration that cannot be read excludes nothing, and is reported with the file.
    fn is_excluded(&self, found: &Found) -> bool {
        let config = || self.read.config_for(&found.path).ok().flatten();
        !found.named && config().is_some_and(|config| config.excludes(&found.path))
    }

    /// Runs `examine` on every recording, in parallel. It gives `None` for a file that it skips.
    pub fn run(
        &self,
        console: &Console,
        examine: impl Fn(&Found) -> Result<Option<FileReport>, Failure> + Sync,
    ) -> Survey {
        self.run_on(self.walk(project::has_transcript_name), console, examine)
    }

    /// The files that `wanted` picks, less those that the configuration excludes.
    pub fn walk(&self, wanted: impl Fn(&Path) -> bool) -> Walk {
        let mut walk = project::walk(&self.paths, wanted);
        walk.files.iter_mut().for_each(|found| found.named &= !self.force_exclude);
        walk.excluded = walk.files.extract_if(.., |found| self.is_excluded(found)).count();
        walk
    }

    /// As [`Self::run`], for the files of a walk.
    pub fn run_on(
        &self,
        walk: Walk,
        console: &Console,
        examine: impl Fn(&Found) -> Result<Option<FileReport>, Failure> + Sync,
    ) -> Survey {
        walk.warnings.iter().for_each(|warning| console.warn(warning));
        walk.errors.iter().for_each(|error| console.error(error));
        let progress = console.progress(walk.files.len());
        let examine = |found| (examine(found), progress.advance()).0;
        let outcomes: Vec<_> = match &walk.files[..] {
            // Starting threads would take longer than one file does.
            [only] => vec![examine(only)],
            files => {
                super::start_threads(None);
                files.par_iter().with_max_len(8).map(examine).collect()
            }
        };
        drop(progress);
        let mut survey = Survey {
            incomplete: !walk.errors.is_empty(),
            excluded: walk.excluded,
            ..Survey::default()
        };
        for (found, outcome) in walk.files.iter().zip(outcomes) {
            match outcome {
                Ok(Some(file)) => survey.report.files.push(file),
                Ok(None) => survey.report.skipped.push(name_of(&found.path)),
                Err(failure) => survey.fail(failure, console),
            }
        }
        survey
    }

    /// Reads a file and reports its findings; `None` if it is skipped.
    pub fn examine(
        &self,
        found: &Found,
        settings: &Settings,
    ) -> Result<Option<FileReport>, Failure> {
        let (name, detail) = (name_of(&found.path), self.detail());
        if let Some(number) = self.conversation {
            let recording = project::load(&found.path, settings.clone())?;
            let held = recording.transcript.conversations.len();
            if held > 0 {
                expect_conversation(number, &name, held)?;
            }
            let mut findings = recording.findings().to_vec();
            findings.retain(|finding| finding.conversation.is_none_or(|own| own == number));
            let report = || recording.report(&name, &findings, detail);
            return Ok((!is_skipped(found, &recording)).then(report));
        }
        let parts = project::load_in_parts(&found.path, settings, |recording, is_whole| {
            (!is_whole || !is_skipped(found, &recording)).then(|| {
                PartReport::new(&name, recording.context(), is_whole, recording.findings(), detail)
            })
        })?;
        let parts: Option<Vec<_>> = parts.into_iter().map(Part::transpose).collect();
        Ok(parts.map(|parts| report::merge(parts, detail)))
    }

    /// Prints the report. `done` is "Checked" or the like.
    pub fn finish(
        &self,
        survey: &Survey,
        done: &str,
        console: &Console,
    ) -> Result<Status, Failure> {
        let report = &survey.report;
        match (report.files.is_empty(), survey.incomplete) {
            (true, true) => return Ok(Status::NotDone),
            (true, false) if !self.force_exclude => {
                return Err(self.nothing_found(survey));
            }
            _ => {}
        }
        let output = self.output.as_deref();
        report.files.iter().try_for_each(|file| spare(Path::new(&file.path), output))?;
        match self.format {
            ReportFormat::Json => console.output(output, report::json::report(report))?,
            ReportFormat::Sarif => console.output(output, report::sarif::report(report))?,
            ReportFormat::Github => console.output(output, report::github::report(report))?,
            ReportFormat::Text => {
                console.output_styled(output, &self.text(report, done, console))?;
            }
        }
        Ok(match (survey.incomplete, report.counts().fail(self.strict)) {
            (true, _) => Status::NotDone,
            (_, true) => Status::ErrorsFound,
            _ => Status::Done,
        })
    }

    fn text(&self, report: &Report, done: &str, console: &Console) -> String {
        let detail = self.detail();
        let mut text: String =
            report.files.iter().map(|f| report::text::findings(f, detail)).collect();
        if self.verbose {
            text += &report::text::reading(report);
        }
        if !console.quiet {
            text += &report::text::summary(report, done, detail);
        }
        text
    }

    fn nothing_found(&self, survey: &Survey) -> Failure {
        let paths = crate::text::list(self.paths.iter().map(|path| name_of(path)), "or");
        let cause = match survey.report.skipped.len() {
            0 if survey.excluded > 0 => "`exclude` in turnlint.toml leaves out every file".into(),
            0 => "no .json, .jsonl, .ndjson or .txt file is there, or .gitignore hides it".into(),
            skipped => {
                format!("{} showed no sign of being one", crate::text::count(skipped, "file"))
            }
        };
        format!("found no transcript in {paths}: {cause}; name a file outright to have it read")
            .into()
    }
}

/// A file in a folder is skipped if nothing says that it was meant as a transcript.
pub fn is_skipped(found: &Found, recording: &Recording) -> bool {
    let is_text = || found.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("txt"));
    let name = found.path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let may_be_prose = is_text() || !name.contains(".json") && !name.contains(".ndjson");
    !found.named
        && !recording.seems_transcript(may_be_prose)
        && (!recording.document.is_truncated_early() || is_text())
}
