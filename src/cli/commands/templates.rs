//! `turnlint templates`.

use std::path::PathBuf;

use super::init::write_if_absent;
use crate::cli::{Console, Failure, Status};
use crate::project::files::name_of;
use crate::render::DEFAULTS;
use crate::text::count;

/// Write out the built-in templates, to change and use with --templates
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  turnlint templates look && turnlint build course --templates look"
)]
pub struct Args {
    /// Where to write them; existing files are kept
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut written = 0;
    for (name, text) in DEFAULTS {
        written += usize::from(write_if_absent(&args.folder.join(name), text.as_bytes(), console)?);
    }
    let (written, folder) = (count(written, "template"), name_of(&args.folder));
    console.note(format!("wrote {written} to {folder}; delete those that you do not change"));
    Ok(Status::Done)
}
