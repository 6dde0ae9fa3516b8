//! The options that `check` and `validate` share, and the printing of reports.

use std::path::{Path, PathBuf};

use super::args::ReadArgs;
use super::{Console, Failure, Status, table};
use crate::lint::report::{self, Detail, Report};
use crate::project::files::{Search, name_of, refuse_overwrite};
use crate::project::runner::{FixMode, Outcome, Runner};
use crate::project::{Error, Project, baseline};
use crate::text::{count, printable_lines};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Files and folders, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    format: ReportFormat,
    /// Count the findings by rule, notes included, instead of listing them
    #[arg(long)]
    statistics: bool,
    /// Leave out the findings that this baseline holds
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept the present findings, other than private text, by writing them to this baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Show notes too, and how each file was read
    #[arg(short, long)]
    verbose: bool,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Skip excluded files and files that are not transcripts, even if passed explicitly; use this
    /// in hooks
    #[arg(long)]
    force_exclude: bool,
    /// Report only on this conversation of each file, counting from 1
    #[arg(long, value_name = "N", help_heading = "Reading")]
    conversation: Option<usize>,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ReportFormat {
    Text,
    /// A line for each finding
    Concise,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl ReportArgs {
    /// Checks the paths and prints the outcome.
    pub fn run(
        &self,
        project: &Project,
        search: Search,
        fix: Option<FixMode>,
        console: &Console,
    ) -> Result<Status, Failure> {
        let Self { ref paths, force_exclude, conversation, .. } = *self;
        let detail = match (self.format, Detail::text(self.verbose)) {
            (ReportFormat::Sarif | ReportFormat::Github, _) if self.statistics => {
                return Err("--statistics is for --format text, concise or json".into());
            }
            (format, _) if self.statistics || format == ReportFormat::Json => Detail::DATA,
            (ReportFormat::Text, text) => text,
            (_, text) => Detail { lowest: text.lowest, ..Detail::DATA },
        };
        let mut accepted = self.baseline.as_deref().map(baseline::read).transpose()?;
        let baseline_path = self.baseline.as_ref().or(self.write_baseline.as_ref());
        let found = if baseline_path.is_some() { detail.before_baseline() } else { detail };
        let runner =
            Runner { project, paths, search, force_exclude, conversation, detail: found, fix };
        let Outcome { mut report, fixes, warnings, errors } = runner.run();
        warnings.iter().for_each(|warning| console.warn(warning));
        errors.iter().for_each(|error| console.error(error));
        let is_diff = fix.is_some_and(|mode| mode.diff);
        for fix in &fixes {
            console.print(&fix.output)?;
            if fix.count > 0 {
                let verb = if is_diff { "would fix" } else { "fixed" };
                console.note(format!("{verb} {} in {}", count(fix.count, "finding"), fix.name));
            }
            fix.warnings.iter().for_each(|warning| console.warn(warning));
        }
        // The step that uploads SARIF runs after a failure too, and needs a valid file.
        if report.files.is_empty() && !errors.is_empty() && self.format != ReportFormat::Sarif {
            return Ok(Status::NotDone);
        }
        match &self.write_baseline {
            Some(path) if errors.is_empty() => accepted = Some(baseline::write(path, &report)?),
            Some(path) => console
                .error(format!("{} was not written, as the check is not complete", name_of(path))),
            None => {}
        }
        if let Some((accepted, path)) = accepted.zip(baseline_path) {
            accepted.apply(&mut report, baseline::key_in(path));
        }
        report.narrow(detail);
        let is_stdout_taken = is_diff || fixes.iter().any(|fix| !fix.output.is_empty());
        let verb = if search == Search::Recordings { "Validated" } else { "Checked" };
        self.print(
            &report,
            &errors,
            verb,
            if is_stdout_taken { console.to_stderr() } else { *console },
        )?;
        let status = Status::of(report.counts().fail(self.strict));
        Ok(if errors.is_empty() { status } else { Status::NotDone })
    }

    /// Prints the report in the chosen format. `verb` starts the summary line.
    fn print(
        &self,
        report: &Report,
        errors: &[Error],
        verb: &str,
        console: Console,
    ) -> Result<(), Failure> {
        let output = self.output.as_deref();
        let inputs = report.files.iter().map(|file| Path::new(&file.path));
        let baselines = [&self.baseline, &self.write_baseline].into_iter().flatten();
        inputs
            .chain(baselines.map(PathBuf::as_path))
            .try_for_each(|it| refuse_overwrite(it, output))?;
        match self.format {
            ReportFormat::Json => {
                console.output(output, report::json::report(report, self.statistics))
            }
            ReportFormat::Sarif => {
                let failures = errors.iter().map(|error| printable_lines(&error.to_string()));
                console.output(output, report::sarif::report(report, &Vec::from_iter(failures)))
            }
            ReportFormat::Github => console.output(output, report::github::report(report)),
            ReportFormat::Text | ReportFormat::Concise => {
                let detail = Detail::text(self.verbose || self.statistics);
                let mut text = match self.format {
                    _ if self.statistics => statistics(report),
                    ReportFormat::Concise => {
                        report.files.iter().map(report::text::concise).collect()
                    }
                    _ => findings(report, detail),
                };
                text.extend(self.verbose.then(|| report::text::reading(report)));
                text.extend((!console.quiet).then(|| report::text::summary(report, verb, detail)));
                console.output_styled(output, &text)
            }
        }
    }
}

pub fn findings(report: &Report, detail: Detail) -> String {
    report.files.iter().map(|file| report::text::findings(file, detail)).collect()
}

/// The table of `--statistics`. Empty if there is no finding.
fn statistics(report: &Report) -> String {
    let row = |row: report::statistics::Row| {
        let counts =
            [row.count, row.files, row.fixable, row.unsafe_fixable].map(|it| it.to_string());
        counts.into_iter().chain([row.level.name(), row.rule].map(String::from)).collect()
    };
    let headings =
        ["count", "files", "fixable", "unsafe", "level", "rule"].map(String::from).into();
    let rows = report::statistics::of(report).into_iter().map(row);
    let rows: Vec<Vec<String>> = std::iter::once(headings).chain(rows).collect();
    if rows.len() > 1 { table::aligned(&rows, usize::MAX) } else { String::new() }
}

/// A course's warnings and errors as `check` prints them, with the summary. Empty if it has none.
pub fn course_findings(report: &Report) -> String {
    let text = findings(report, Detail::text(false));
    // The verbose summary does not suggest `-v`, which these commands lack.
    let summary = || report::text::summary(report, "Checked", Detail::text(true));
    if text.is_empty() { text } else { text + &summary() }
}
