//! `turnlint redact`.

use std::path::{Path, PathBuf};

use crate::cli::args::ReadArgs;
use crate::cli::console::write_all;
use crate::cli::{Console, Failure, Status};
use crate::input::json::Str;
use crate::input::{Compression, Encoding};
use crate::privacy::Pattern;
use crate::project::Input;
use crate::project::files::{self, STANDARD_INPUT, Stamp};
use crate::recording::EditError;
use crate::text::{count, list};

const EXAMPLES: &str = "\
Examples:
  turnlint redact run.jsonl -o public.jsonl
  turnlint redact run.jsonl --in-place --deny 'Mara Osei' --deny-pattern 'build-[0-9]+'";

/// Write a copy with private text replaced by [REDACTED: reason]
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The recording, or - for standard input
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Write to this file; a name that ends in .gz or .zst is compressed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite the recording
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Also replace this text, such as a name; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Pattern::literal)]
    deny: Vec<Pattern>,
    /// Also replace what this regular expression matches; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Pattern::regex)]
    deny_pattern: Vec<Pattern>,
    /// Keep this text, or the addresses of this domain; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Pattern::literal)]
    allow: Vec<Pattern>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if args.in_place && args.path == Path::new(STANDARD_INPUT) {
        return Err("standard input cannot be redacted in place; leave out --in-place".into());
    }
    let output = args.output.as_deref();
    let in_place = args.in_place || output.is_some_and(|o| files::is_same_file(o, &args.path));
    let stamp = Stamp::of(&args.path);
    let mut project = args.read.project(console);
    project.overrides.deny = [&args.deny[..], &args.deny_pattern].concat();
    project.overrides.allow.clone_from(&args.allow);
    let Input { name, recording, .. } = &project.open(&args.path, None)?;
    let document = &recording.document;
    let refused = |cause: EditError| format!("cannot redact {name}: {cause}");
    let is_lossy = !document.is_lossless();
    if in_place && is_lossy {
        return Err(refused(EditError::Lossy).into());
    }
    let redacted = recording.redact().map_err(refused)?;
    let copy = &redacted.recording.as_ref().unwrap_or(recording).document;
    let source = &copy.source;
    if !in_place && output.is_none() && source.encoding == Encoding::Utf8 {
        // Printed in pieces, so that resent messages, which are stored once, are not copied.
        write_all(std::io::stdout().lock(), source.pieces(source.whole()))?;
    } else if !in_place {
        console.output(output, copy.to_bytes(output.and_then(compression_of))?)?;
    } else if redacted.recording.is_some() {
        files::rewrite(&args.path, &copy.to_bytes(source.compression)?, &stamp)?;
    }
    console.note(summary(name, &redacted.counts));
    if is_lossy {
        console
            .error(format!("the copy lacks what could not be decompressed or decoded in {name}"));
    } else if !document.damage.is_empty() {
        console.warn(format!("part of {name} is not JSON; it was searched and kept as plain text"));
    }
    Ok(Status::of(is_lossy))
}

fn compression_of(path: &Path) -> Option<Compression> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" => Some(Compression::Gzip),
        "zst" => Some(Compression::Zstd),
        _ => None,
    }
}

fn summary(name: &str, done: &[(Str, usize)]) -> String {
    if done.is_empty() {
        return format!("found nothing to redact in {name}");
    }
    let kinds =
        done.iter().map(|(reason, places)| format!("{reason} ({})", count(*places, "place")));
    format!("redacted in {name}: {}", list(kinds, "and"))
}
