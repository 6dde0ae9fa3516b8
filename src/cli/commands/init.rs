//! `turnlint init`.

use std::path::{Path, PathBuf};

use crate::cli::{Console, Failure, Status};
use crate::project::Project;
use crate::project::course::init;
use crate::project::files::{name_of, write_new};
use crate::text::printable;

const EXAMPLES: &str = "\
Examples:
  turnlint init course
  turnlint init course --from run.jsonl";

/// Start a course, or draft a lesson from a recording; no file is ever overwritten
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The course's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Draft a lesson from this recording, which is copied in if it lies outside the folder
    #[arg(long, value_name = "RECORDING")]
    from: Option<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let plan = match &args.from {
        Some(recording) => init::draft(&Project::default(), &args.folder, recording)?,
        None => init::starter(&args.folder)?,
    };
    plan.warnings.iter().for_each(|warning| console.warn(warning));
    for (path, bytes) in plan.files {
        let path = args.folder.join(path);
        if write_if_absent(&path, &bytes, console)? && !console.quiet {
            console.print(format!("Wrote {}\n", printable(&name_of(&path))))?;
        }
    }
    console.note(format!("preview it with `turnlint serve {}`", name_of(&args.folder)));
    Ok(Status::Done)
}

/// Writes a new file and returns true, or notes that the file exists and returns false.
pub fn write_if_absent(path: &Path, bytes: &[u8], console: &Console) -> Result<bool, Failure> {
    let is_written = write_new(path, bytes)?;
    if !is_written {
        console.note(format!("{} already exists, and is left unchanged", name_of(path)));
    }
    Ok(is_written)
}
