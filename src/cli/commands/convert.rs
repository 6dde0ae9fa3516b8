//! `turnlint convert`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use crate::cli::args::{ConversationArgs, format_parser, key_and_value};
use crate::cli::folders::{self, Done, FolderArgs};
use crate::cli::viewing::Steps;
use crate::cli::{Console, Failure, Status};
use crate::formats::{Conversion, Format};
use crate::input::{Rows, json};
use crate::project::files::{Found, Output, STANDARD_INPUT, name_of, refuse_overwrite};
use crate::project::runner::convert::{self, Target};
use crate::project::{Damage, Input, Opened, Parts, Project, Warning};
use crate::recording::{Cut, DescribedLoss};
use crate::text::{count, json_report};

const EXAMPLES: &str = "\
Examples:
  turnlint convert run.json --to chat -o run.chat.json
  turnlint convert recordings --to chat --normalize --out-dir converted
  turnlint convert run.jsonl --to chat --request 8
  turnlint convert run.jsonl --steps 6-8 -o short.jsonl
  turnlint convert run.json --to course --meta agent=demo --meta recorded_on=2026-03-02";

/// Write recordings in another format, and list what is lost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The format to write [default with --steps or --normalize: the recording's own]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(Format::is_writable))]
    #[arg(required_unless_present_any = ["steps", "normalize"])]
    to: Option<&'static Format>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: FolderArgs,
    /// Write only what this request of a course recording or a log sent
    #[arg(long, value_name = "N")]
    request: Option<usize>,
    /// Write only these steps and their task, as in 3-7 or 1,4,9-
    #[arg(long, value_name = "STEPS", conflicts_with = "request")]
    steps: Option<Steps>,
    /// Always rebuild the messages, in the one shape that the format's API accepts
    #[arg(long)]
    normalize: bool,
    /// Set a field of the output's header; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    meta: Vec<(String, String)>,
    /// Exit 1 if anything is lost or changed
    #[arg(long)]
    strict: bool,
    /// How to list the losses; json goes to standard output, and needs -o or --out-dir
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: LossFormat,
    #[command(flatten)]
    reading: ConversationArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LossFormat {
    Text,
    Json,
}

/// One file of the JSON report.
#[derive(Default, Serialize)]
struct Written {
    path: String,
    output: String,
    losses: Vec<DescribedLoss>,
    /// True if the output lacks a part of the input that `losses` does not list.
    #[serde(skip)]
    is_part: bool,
}

impl Written {
    /// Fails if `output` is the input itself, and would lack something that the input has.
    fn refuse_overwrite(&self, input: &Path, output: Option<&Path>) -> Result<(), Failure> {
        let is_lossy = self.is_part || !self.losses.is_empty();
        Ok(refuse_overwrite(input, output.filter(|_| is_lossy))?)
    }
}

impl Args {
    /// Opens a file to convert. `None` if it is skipped.
    fn open(&self, project: &Project, found: &Found) -> Result<Option<Opened<Input>>, Failure> {
        let conversation = self.reading.conversation;
        if conversation.or(self.request).is_some() || self.steps.is_some() {
            return Ok(project.open_found(found, conversation)?.map(|it| Opened::Whole(it.into())));
        }
        Ok(project.open_or_split(found, None)?)
    }

    /// The format to write, for the file `name` whose format is `own`.
    fn target(&self, name: &str, own: Option<&'static Format>) -> Result<&'static Format, Failure> {
        let to = self.to.or(own.filter(|own| own.is_writable()));
        Ok(to.ok_or(format!("the format of {name} can only be read; choose another with --to"))?)
    }

    fn target_for(&self, path: &Path, parts: &Parts) -> Result<Target<'_>, Failure> {
        let to = self.target(&name_of(path), Some(parts.format))?;
        Ok(Target { to, normalizes: self.normalize, meta: &self.meta })
    }

    fn convert_parts(
        &self,
        path: &Path,
        parts: Parts,
        output: &mut Output,
    ) -> Result<Done<Written>, Failure> {
        let target = self.target_for(path, &parts)?;
        let (losses, damage, secrets) = convert::convert(&target, path, parts, output)?;
        Ok(self.outcome(&name_of(path), losses, damage, secrets))
    }

    /// What is to be said of a conversion. `secrets` is the warning about those in its text.
    fn outcome(
        &self,
        name: &str,
        losses: Vec<DescribedLoss>,
        damage: Damage,
        secrets: Option<Warning>,
    ) -> Done<Written> {
        let (mut done, damage) = (Done::<Written>::default(), damage.errors());
        damage.iter().for_each(|error| done.messages.error(error));
        for loss in losses.iter().filter(|_| self.format == LossFormat::Text) {
            done.messages.warn(format!("{name}: {}", loss.message));
        }
        secrets.inspect(|it| done.messages.warn(it));
        done.fails = !damage.is_empty() || self.strict && !losses.is_empty();
        done.made = Written {
            path: name.into(),
            output: String::new(),
            losses,
            is_part: !damage.is_empty(),
        };
        done
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if let Some(folder) = &args.inputs.out_dir {
        return run_on_many(args, folder, console);
    }
    let (path, output) = (args.inputs.expect_file("--out-dir DIR")?, args.output.as_deref());
    if args.format == LossFormat::Json && output.is_none_or(|it| it == STANDARD_INPUT) {
        return Err("--format json takes standard output; add -o FILE for the recording".into());
    }
    let project = args.reading.read.project(console);
    let mut done = match args
        .open(&project, &project.with_subagents(path))?
        .expect("a named file is not skipped")
    {
        Opened::Whole(input) => {
            let (text, done) = convert(args, &input)?;
            done.made.refuse_overwrite(path, output)?;
            console.output(output, text).map(|()| done)?
        }
        Opened::Parts(parts) => {
            let mut file = console.open(output)?;
            let done = args.convert_parts(path, *parts, &mut file)?;
            done.made.refuse_overwrite(path, output)?;
            file.finish().map(|()| done)?
        }
    };
    console.print_messages(&done.messages);
    done.made.output = output.map(name_of).unwrap_or_default();
    print_json(args, &[done.made], console)?;
    Ok(Status::of(done.fails))
}

fn run_on_many(args: &Args, folder: &Path, console: &Console) -> Result<Status, Failure> {
    let project = args.reading.read.project(console);
    let (batch, outputs) = args.inputs.plan(&project, folder, false)?;
    let (written, ending) = folders::run(batch, console, |found| {
        let (relative, mut done) = match args.open(&project, found)? {
            None => return Ok(None),
            Some(Opened::Whole(input)) => {
                let (text, done) = convert(args, &input)?;
                let relative = outputs.renamed(&found.path, extension_for(&text));
                outputs.write(&relative, text.as_bytes()).map(|()| (relative, done))?
            }
            Some(Opened::Parts(parts)) => {
                let is_array = args.target_for(&found.path, &parts)?.rows(&parts) == Rows::Array;
                let relative =
                    outputs.renamed(&found.path, if is_array { "json" } else { "jsonl" });
                let mut file = Output::File(outputs.create(&relative)?.into());
                let done = args.convert_parts(&found.path, *parts, &mut file)?;
                file.finish().map(|()| (relative, done))?
            }
        };
        done.made.output = name_of(&folder.join(relative));
        Ok(Some(done))
    });
    print_json(args, &written, console)?;
    let lossy = written.iter().filter(|file| !file.losses.is_empty()).count();
    let done = format!(
        "Converted {} into {} ({lossy} with losses)",
        count(written.len(), "file"),
        name_of(folder)
    );
    ending.summarise(
        &done,
        &if args.format == LossFormat::Json { console.to_stderr() } else { *console },
    )?;
    Ok(ending.status())
}

/// Returns the converted text, and what is to be said of it.
fn convert(args: &Args, input: &Input) -> Result<(String, Done<Written>), Failure> {
    let Input { name, recording, .. } = input;
    let to = args.target(name, Format::of(&recording.transcript))?;
    let whole = recording.conversations(input.conversation);
    let steps = Steps::numbers(args.steps.as_ref(), input)?;
    let mut cut = steps.map(|steps| recording.cut(&whole[0], &steps));
    cut.iter_mut().filter(|_| to.is_one_run).for_each(Cut::end_in_reply);
    let conversations = cut.as_ref().map_or(whole.iter().collect(), |cut| vec![&cut.conversation]);
    let conversion = Conversion {
        to,
        conversations,
        request: args.request,
        is_cut: cut.is_some(),
        normalizes: args.normalize,
        meta: &args.meta,
    };
    let mut converted = recording
        .convert(&conversion)
        .map_err(|cause| format!("cannot convert {name}: {cause}"))?;
    cut.iter().flat_map(|cut| &cut.losses).for_each(|loss| converted.losses.add(*loss));
    let secrets = Warning::of_secrets(name, recording);
    let mut done = args.outcome(name, recording.describe(&converted), input.damage(), secrets);
    done.made.is_part |= cut.is_some() || args.request.or(input.conversation).is_some();
    Ok((converted.text, done))
}

/// `jsonl` for a text of several lines whose first is a whole value, else `json`.
fn extension_for(text: &str) -> &'static str {
    let first = text.trim().split_once('\n');
    if first.is_some_and(|(line, _)| json::parse(line).is_ok()) { "jsonl" } else { "json" }
}

fn print_json(args: &Args, files: &[Written], console: &Console) -> Result<(), Failure> {
    match args.format {
        LossFormat::Text => Ok(()),
        LossFormat::Json => console.print(json_report(&json!({"version": 1, "files": files}))),
    }
}
