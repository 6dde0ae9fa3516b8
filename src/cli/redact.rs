//! `turnlint redact`.

use std::path::{Path, PathBuf};

use super::input::ReadArgs;
use super::{Console, Failure, Status};
use crate::audit;
use crate::document::Document;
use crate::edit::{self, Refusal};
use crate::json::Str;
use crate::privacy::{Entry, Kind, Policy};
use crate::source::{Compression, Encoding};
use crate::text::{count, list};
use crate::workspace::{self, STANDARD_INPUT, Stamp};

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
    /// Write over the recording
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Also replace this text, such as a name; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Entry::literal)]
    deny: Vec<Entry>,
    /// Also replace what this regular expression matches; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Entry::pattern)]
    deny_pattern: Vec<Entry>,
    /// Keep this text, or the addresses of this domain; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Entry::literal)]
    allow: Vec<Entry>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if args.in_place && args.path == Path::new(STANDARD_INPUT) {
        return Err("standard input cannot be redacted in place; leave out --in-place".into());
    }
    let output = args.output.as_deref();
    let in_place = args.in_place || output.is_some_and(|o| workspace::is_same_file(o, &args.path));
    let stamp = Stamp::of(&args.path);
    let loaded = args.read.load(&args.path, None)?;
    let (name, document) = (&loaded.name, &loaded.document);
    let refused = |cause: Refusal| format!("cannot redact {name}: {cause}");
    let is_lossy = !edit::can_be_written_back(document);
    if in_place && is_lossy {
        return Err(refused(Refusal::Lossy).into());
    }
    let policy = args.with_flags(loaded.settings.privacy.clone());
    let options = args.read.options(&loaded.settings);
    let redacted = edit::redact(document, &policy, &options).map_err(refused)?;
    let source = &redacted.document.as_ref().unwrap_or(document).source;
    if !in_place && output.is_none() && source.encoding == Encoding::Utf8 {
        // Resent messages are held once, and are not put together in memory to be printed.
        console.print_pieces(source.pieces(source.whole()))?;
    } else if !in_place {
        console.output(output, edit::file_bytes(source, output.and_then(compression_of))?)?;
    } else if redacted.document.is_some() {
        workspace::rewrite(&args.path, &edit::file_bytes(source, source.compression)?, &stamp)?;
    }
    console.remark(summary(name, &redacted.done));
    if is_lossy {
        console.error(format!("the copy lacks what could not be unpacked or decoded in {name}"));
    } else if !document.damaged.is_empty() {
        console.warn(format!("part of {name} is not JSON; it was searched and kept as plain text"));
    }
    Ok(if is_lossy { Status::ErrorsFound } else { Status::Done })
}

impl Args {
    fn with_flags(&self, mut policy: Policy) -> Policy {
        policy.deny.extend(self.deny.iter().chain(&self.deny_pattern).cloned());
        policy.allow.extend(self.allow.iter().cloned());
        policy
    }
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

/// For commands that copy a recording's text as it is.
pub fn secrets_warning(name: &str, document: &Document, policy: &Policy) -> Option<String> {
    let secrets = audit::survey(document, policy).distinct(Kind::Secret).count();
    (secrets > 0).then(|| {
        let secrets = count(secrets, "secret");
        format!("{name} holds {secrets}, left unmasked; run `turnlint redact` before you share it")
    })
}
