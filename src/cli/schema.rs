//! `turnlint schema`.

use std::path::PathBuf;

use super::input::format_parser;
use super::{Console, Failure, Status};
use crate::formats::Format;

/// Print the JSON Schema of a format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  turnlint schema course -o course.schema.json")]
pub struct Args {
    #[arg(value_parser = format_parser(|_| true))]
    format: &'static Format,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    console.output(args.output.as_deref(), args.format.schema())?;
    Ok(Status::Done)
}
