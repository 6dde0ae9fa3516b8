//! `turnlint grade`.

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;
use serde_json::json;

use crate::cli::args::{ReadArgs, TableFormat, implied_by};
use crate::cli::report::course_findings;
use crate::cli::{Console, Failure, Status, table};
use crate::course::lesson::grade::Rubric;
use crate::project::course::read_lesson;
use crate::project::files::{has_markdown_name, name_of, refuse_overwrite};
use crate::project::grade::{Grade, Outcome};
use crate::text::{count, json_report, printable};

const EXAMPLES: &str = "\
Examples:
  turnlint grade course/fix.md my-run.jsonl
  turnlint grade course/fix.md class/ -o grades.csv

Exit codes: 0 all pass, 1 a run fails or cannot be read, 2 could not grade.";

/// Check learners' runs against a lesson's `grade`, or else its `expect`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The lesson's Markdown file
    lesson: PathBuf,
    /// Recordings and folders of them, or - for standard input
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// What to write [default: from the extension of -o, else text]
    #[arg(long, value_name = "FORMAT")]
    format: Option<TableFormat>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Grade this conversation of each file, counting from 1 [default: the lesson's]
    #[arg(long, value_name = "N", help_heading = "Reading")]
    conversation: Option<usize>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let (project, name) = (args.read.project(console), name_of(&args.lesson));
    if !has_markdown_name(&args.lesson) {
        return Err(
            format!("{name} is not a lesson; give its Markdown file first, then the runs").into()
        );
    }
    let (lesson, report) = read_lesson(&project, &args.lesson)?;
    if report.counts().fail(false) {
        console.to_stderr().print_styled(&course_findings(&report))?;
        return Ok(Status::NotDone);
    }
    let rubric = Rubric::of(&lesson).ok_or(format!(
        "{name} asks nothing of a run; add `grade` or `expect` to its front matter"
    ))?;
    let (grades, warnings) = project.grade(&args.lesson, &rubric, &args.runs, args.conversation)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    let output = args.output.as_deref();
    refuse_overwrite(&args.lesson, output)?;
    grades.iter().try_for_each(|grade| refuse_overwrite(grade.path.as_ref(), output))?;
    match args.format.or(implied_by(output)).unwrap_or(TableFormat::Text) {
        TableFormat::Text => console.output_styled(output, &text(&grades, console.quiet))?,
        TableFormat::Json => {
            let json = json!({"version": 1, "lesson": name, "runs": grades});
            console.output(output, json_report(&json))?;
        }
        TableFormat::Csv => console.output(output, csv(&grades)?)?,
    }
    Ok(Status::of(grades.iter().any(|grade| grade.result != Outcome::Pass)))
}

const OUTCOMES: [(Outcome, &str, AnsiColor); 3] = [
    (Outcome::Pass, "pass", AnsiColor::Green),
    (Outcome::Fail, "fail", AnsiColor::Red),
    (Outcome::Unreadable, "unreadable", AnsiColor::Yellow),
];

fn text(grades: &[Grade], quiet: bool) -> String {
    let mut out = String::new();
    for Grade { path, result, reasons } in grades {
        let (_, word, colour) = OUTCOMES[*result as usize];
        let style = colour.on_default().bold();
        let _ = writeln!(out, "{style}{word}{style:#}  {}", printable(path));
        out.extend(reasons.iter().map(|reason| format!("  - {}\n", printable(reason))));
    }
    let counts = OUTCOMES.iter().filter_map(|(outcome, word, _)| {
        let number = grades.iter().filter(|grade| grade.result == *outcome).count();
        (number > 0).then(|| format!("{number} {word}"))
    });
    if !quiet {
        let counts = counts.collect::<Vec<_>>().join(", ");
        let _ = writeln!(out, "\nGraded {}: {counts}.", count(grades.len(), "run"));
    }
    out
}

fn csv(grades: &[Grade]) -> Result<Vec<u8>, Failure> {
    let row = |Grade { path, result, reasons }: &Grade| {
        vec![path.clone(), OUTCOMES[*result as usize].1.into(), reasons.join("; ")]
    };
    let headings = ["path", "result", "reasons"].map(String::from).into();
    table::csv(std::iter::once(headings).chain(grades.iter().map(row)))
}
