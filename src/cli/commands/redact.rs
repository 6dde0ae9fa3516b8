//! `turnlint redact`.

use std::path::{Path, PathBuf};

use crate::cli::args::ReadArgs;
use crate::cli::folders::{self, Done, FolderArgs};
use crate::cli::{Console, Failure, Status};
use crate::input::json::Str;
use crate::lint::Cache;
use crate::privacy::Pattern;
use crate::project::files::{self, Found, Stamp, name_of, refuse_overwrite};
use crate::project::runner::redact::{self, Destination, Summary, is_json};
use crate::project::runner::{OutputFolder, Sessions};
use crate::project::{Opened, Project};
use crate::recording::Recording;
use crate::text::{count, list};

const EXAMPLES: &str = "\
Examples:
  turnlint redact run.jsonl -o public.jsonl
  turnlint redact recordings --out-dir public --replace mosei=student
  turnlint redact run.jsonl --in-place --deny 'Mara Osei' --deny-pattern 'build-[0-9]+'";

/// Copy recordings, or any JSON, with private text replaced by [REDACTED: reason]
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write to this file; a name that ends in .gz or .zst is compressed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: FolderArgs,
    /// Overwrite each recording among the files and folders
    #[arg(long, conflicts_with_all = ["output", "out_dir"])]
    in_place: bool,
    /// Also replace this text, such as a name; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Pattern::literal)]
    deny: Vec<Pattern>,
    /// Also replace what this regular expression matches; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Pattern::regex)]
    deny_pattern: Vec<Pattern>,
    /// Write NEW, and no marker, in place of the text OLD; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = replacement)]
    replace: Vec<Pattern>,
    /// Keep this text, or the addresses of this domain; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = Pattern::literal)]
    allow: Vec<Pattern>,
    #[command(flatten)]
    read: ReadArgs,
}

/// Splits at the last `=`, since a secret in base64 may end in one.
fn replacement(text: &str) -> Result<Pattern, String> {
    let (old, new) = text.rsplit_once('=').ok_or("write it as OLD=NEW")?;
    Pattern::replacing(old, new)
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut project = args.read.project(console);
    project.overrides.deny = [&args.replace[..], &args.deny, &args.deny_pattern].concat();
    project.overrides.allow.clone_from(&args.allow);
    let output = args.output.as_deref();
    let is_input =
        output.zip(args.inputs.only_file()).is_some_and(|(a, b)| files::is_same_file(a, b));
    if args.in_place || is_input || args.inputs.out_dir.is_some() {
        return run_on_many(args, &project, console);
    }
    let found = project.with_subagents(args.inputs.expect_file("--out-dir DIR or --in-place")?);
    refuse_overwrite(&found.path, output)?;
    let opened = found.open_rereadable(project.settings(&found.path)?)?;
    let mut done =
        redact(args, &found, opened, Destination::Output(console.open(output)?, output))?;
    if let logs @ 1.. = found.subagents.len() {
        done.messages.note(format!("the copy includes the logs of {}", count(logs, "subagent")));
    }
    console.print_messages(&done.messages);
    Ok(Status::of(done.fails))
}

/// Redacts each file on its own, into `--out-dir` or else in place.
fn run_on_many(args: &Args, project: &Project, console: &Console) -> Result<Status, Failure> {
    let mut batch = args.inputs.find(project)?;
    let plan = |folder: &Path| OutputFolder::plan(folder, &mut batch, false);
    let outputs = args.inputs.out_dir.as_deref().map(plan).transpose()?;
    let sessions = Sessions::among(&batch.files);
    let (results, mut ending) = folders::run(batch, console, |found| {
        let stamp = Stamp::of(&found.path);
        let opened = found.open_rereadable(sessions.settings(project, &found.path)?)?;
        if let Opened::Whole(recording) = &opened
            && found.is_skipped(recording)
        {
            match outputs {
                _ if !found.has_json_name() || !is_json(&recording.document) => return Ok(None),
                None => return Ok(left_alone(found, recording)),
                Some(_) => {}
            }
        }
        let destination =
            outputs.as_ref().map_or(Destination::InPlace(&stamp), Destination::Folder);
        redact(args, found, opened, destination).map(Some)
    });
    let (skipped, redacted): (Vec<_>, Vec<_>) = results.iter().partition(|it| it.skipped.is_some());
    ending.rest.skipped.extend(skipped.iter().flat_map(|it| it.skipped.clone()));
    if args.inputs.only_file().is_none() {
        let place = outputs.map_or("in place".into(), |it| format!("into {}", name_of(&it.folder)));
        let changed = redacted.iter().filter(|it| it.is_changed).count();
        let files = count(redacted.len(), "file");
        ending.summarise(&format!("Redacted {files} {place} ({changed} changed)"), console)?;
    }
    Ok(ending.status())
}

#[derive(Default)]
struct Outcome {
    is_changed: bool,
    /// The file's name, if it was left alone.
    skipped: Option<String>,
}

/// Other JSON in a folder, such as a `package.json`, is not rewritten. Warns if it has private text.
fn left_alone(found: &Found, recording: &Recording) -> Option<Done<Outcome>> {
    if !recording.scan().has_private_text() {
        return None;
    }
    let (name, mut done) = (name_of(&found.path), Done::<Outcome>::default());
    done.messages.warn(format!(
        "skipped {name}, which holds private text but no transcript; name it to have it redacted"
    ));
    done.made.skipped = Some(name);
    Some(done)
}

/// Redacts a file, writes the copy, and returns what is to be said of it.
fn redact(
    args: &Args,
    found: &Found,
    opened: Opened,
    destination: Destination<'_>,
) -> Result<Done<Outcome>, Failure> {
    let Summary { counts, is_changed, is_lossy, is_damaged, has_private_replacement, warning } =
        redact::copy(found, opened, destination)?;
    let name = name_of(&found.path);
    let mut done =
        Done { fails: is_lossy, made: Outcome { is_changed, skipped: None }, ..Done::default() };
    if is_changed || args.inputs.only_file().is_some() {
        done.messages.note(summary(&name, &counts));
    }
    if is_lossy {
        done.messages
            .error(format!("the copy lacks what could not be decompressed or decoded in {name}"));
    } else if is_damaged {
        done.messages
            .warn(format!("part of {name} is not JSON; it was searched and kept as plain text"));
    }
    if has_private_replacement {
        done.messages.warn(format!(
            "`check` takes a replacement in {name} for private text; add it to `privacy.allow`, or \
             use a name such as `student`"
        ));
    }
    warning.inspect(|it| done.messages.warn(it));
    Ok(done)
}

fn summary(name: &str, done: &[(Str, usize)]) -> String {
    if done.is_empty() {
        return format!("found nothing to redact in {name}");
    }
    let kinds =
        done.iter().map(|(reason, places)| format!("{reason} ({})", count(*places, "place")));
    format!("redacted in {name}: {}", list(kinds, "and"))
}
