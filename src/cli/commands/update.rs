//! `turnlint update`.

use std::path::{Path, PathBuf};

use crate::cli::args::ReadArgs;
use crate::cli::report::findings;
use crate::cli::{Console, Failure, Status};
use crate::lint::report::Detail;
use crate::project::course::update::{Edited, Options, Outcome, update};
use crate::project::files::name_of;
use crate::text::{count, list, printable};

const EXAMPLES: &str = "\
Examples:
  turnlint update course
  turnlint update course --diff
  turnlint update --accept course/fix.md

Exit codes: 0 done, 1 a lesson needs you (or, with --diff, a file would change), 2 not done.";

/// Carry lessons over to runs that were recorded again, and write turnlint.lock
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The course's folder, or that of one of its parts [default: .]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Show the edits, and write nothing
    #[arg(long)]
    diff: bool,
    /// Lock these lessons as they stand, with no edit [default: all of them]
    #[arg(long, value_name = "LESSON", num_args = 0..)]
    accept: Option<Vec<PathBuf>>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    // In `update --accept course` the value is the folder.
    let (folders, lessons): (Vec<_>, Vec<_>) =
        args.accept.iter().flatten().partition(|it| it.is_dir());
    let folder = match Vec::from_iter(args.folder.iter().chain(folders))[..] {
        [] => Path::new("."),
        [only] => only,
        _ => return Err("give one folder at a time".into()),
    };
    if folder.is_file() {
        return Err(format!(
            "{} is a file; give the folder of the course, or of a part",
            name_of(folder)
        )
        .into());
    }
    let in_folder =
        |lesson: &PathBuf| if lesson.exists() { lesson.clone() } else { folder.join(lesson) };
    let lessons: Vec<PathBuf> = lessons.into_iter().map(in_folder).collect();
    let options = Options {
        folder,
        accept: args.accept.as_ref().map(|_| &lessons[..]),
        is_dry_run: args.diff,
    };
    let outcome = update(&args.read.project(console), options)?;

    let messages = if args.diff { console.to_stderr() } else { *console };
    for diff in outcome.edited.iter().flat_map(|edited| &edited.diff) {
        console.print(diff)?;
    }
    messages.print_styled(&findings(&outcome.report, Detail::text(false)))?;
    outcome.edited.iter().flat_map(|edited| &edited.warning).for_each(|it| console.warn(it));
    outcome.errors.iter().for_each(|error| console.error(error));
    if !console.quiet {
        messages.print(summary(&outcome, args.diff))?;
    }
    let would_change = args.diff && !(outcome.edited.is_empty() && outcome.locks.is_empty());
    Ok(if outcome.errors.is_empty() {
        Status::of(outcome.left > 0 || would_change)
    } else {
        Status::NotDone
    })
}

fn summary(outcome: &Outcome, is_dry_run: bool) -> String {
    let (edit, write) =
        if is_dry_run { ("Would edit", "Would write") } else { ("Edited", "Wrote") };
    let edited = outcome.edited.iter().map(|&Edited { ref name, references, traces, .. }| {
        let counts =
            [(references, "reference"), (traces, "trace")].into_iter().filter(|it| it.0 > 0);
        format!(
            "{edit} {}: {}\n",
            printable(name),
            list(counts.map(|(number, noun)| count(number, noun)), "and")
        )
    });
    let locks = outcome.locks.iter().map(|path| format!("{write} {}\n", printable(&name_of(path))));
    let (carried, unedited) = (outcome.edited.len(), outcome.locked - outcome.edited.len());
    let total = count(outcome.locked + outcome.left, "lesson");
    let counts = format!(
        "{total}: {carried} carried over, {unedited} needed no edit, {} left for you.\n",
        outcome.left
    );
    edited.chain(locks).chain([counts]).collect()
}
