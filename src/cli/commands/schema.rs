//! `turnlint schema`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;

use crate::cli::{Console, Failure, Status};
use crate::formats::{FORMATS, Format};

/// Print the JSON Schema of a format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  turnlint schema course -o course.schema.json")]
pub struct Args {
    /// A format, or `config` for turnlint.toml
    #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|it| it.name).chain(["config"])))]
    format: String,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let of_format = Format::named(&args.format).map(|format| format.schema().to_owned());
    console.output(args.output.as_deref(), of_format.unwrap_or_else(crate::config::schema))?;
    Ok(Status::Done)
}
