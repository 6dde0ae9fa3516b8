//! `turnlint convert`.

use std::path::PathBuf;

use crate::cli::args::{RecordingArgs, format_parser};
use crate::cli::{Console, Failure, Status};
use crate::formats::{Conversion, Format};
use crate::project::Warning;
use crate::project::files::refuse_overwrite;

const EXAMPLES: &str = "\
Examples:
  turnlint convert run.json --to chat -o run.chat.json
  turnlint convert run.jsonl --to chat --request 8
  turnlint convert run.json --to course --meta agent=demo --meta recorded_on=2026-03-02";

/// Write a recording in another format, and list what is lost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(Format::is_writable))]
    to: &'static Format,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only what this request of a course recording or a log sent
    #[arg(long, value_name = "N")]
    request: Option<usize>,
    /// Set a field of the output's header; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    meta: Vec<(String, String)>,
    /// Exit 1 if anything is lost or changed
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    recording: RecordingArgs,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let input = args.recording.open(console)?;
    let recording = &input.recording;
    let conversations = recording.conversations(input.conversation).iter().collect();
    let conversion =
        Conversion { to: args.to, conversations, request: args.request, meta: &args.meta };
    let converted = recording
        .convert(&conversion)
        .map_err(|cause| format!("cannot convert {}: {cause}", input.name))?;
    let losses = recording.describe(&converted);
    let is_partial = input.damage().iter().map(|error| console.error(error)).count() > 0;
    let output = args.output.as_deref();
    if is_partial || !losses.is_empty() || args.request.or(args.recording.conversation).is_some() {
        refuse_overwrite(&args.recording.path, output)?;
    }
    console.output(output, &converted.text)?;
    losses.iter().for_each(|loss| console.warn(loss));
    Warning::of_secrets(&input.name, recording).inspect(|it| console.warn(it));
    let is_lossy = args.strict && !losses.is_empty();
    Ok(Status::of(is_partial || is_lossy))
}
