//! `turnlint replay`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::agent::{self, AgentArgs, KEYS};
use crate::cli::args::{RecordingArgs, cannot_listen};
use crate::cli::{Console, Failure, Status};
use crate::project::files::{name_of, refuse_overwrite};
use crate::server::{Replay, Server};
use crate::text::count;

const EXAMPLES: &str = "\
Examples:
  turnlint replay run.jsonl -- python agent.py
  turnlint replay run.jsonl --strict -- python agent.py
  turnlint replay run.jsonl -o mine.jsonl -- python agent.py

The exit code is the command's, or 1 if --strict is given and the run leaves the recording.";

/// The header of a run in which no model took part.
const HEADER: [(&str, &str); 2] = [
    ("provenance", "course-made-sample"),
    ("note", "The replies were replayed from another recording. The prompts and results are new."),
];

/// Run an agent without a key or a network: a recording's replies answer its requests
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Refuse a request whose prompts or results differ, and fail unless every reply is played
    #[arg(long)]
    strict: bool,
    /// Record the agent's own run in this file, for `grade`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    recording: RecordingArgs,
    #[command(flatten, next_help_heading = None)]
    agent: AgentArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let RecordingArgs { path, reading } = &args.recording;
    let mut project = reading.read.project(console);
    project.overrides.keeps_text = true;
    let input = project.open(path, reading.conversation)?;
    input.expect_whole()?;
    refuse_overwrite(&args.recording.path, args.output.as_deref())?;
    let recorder = args.output.as_ref().map(|path| args.agent.recorder(path, &HEADER, console));
    let (name, recorder) = (input.name.clone(), recorder.transpose()?);
    let replay = Arc::new(Replay::new(input, args.strict, recorder.clone(), agent::warn(console)));
    if replay.replies == 0 {
        return Err(format!("{name} holds no reply of a model; replay a run that has one").into());
    }
    let port = args.agent.port;
    let server = Server::start(port, replay.clone()).map_err(cannot_listen(port))?;
    // An SDK refuses to start without a key, though none is needed.
    let keys = KEYS.into_iter().filter(|name| agent::variable(name).is_none());
    let code =
        args.agent.run(&server, keys.map(|name| (name, "replay".into())).collect(), console)?;

    let (progress, turns) = (replay.progress(), count(replay.replies, "turn"));
    let played = format!("replayed {} of {turns} from {name}", progress.played);
    let is_same = progress.left_at.is_none() && progress.played == replay.replies;
    let outcome = match progress.left_at {
        Some(request) => format!("{played}; the run left the recording at request {request}"),
        None if is_same => format!("{played}, with the recorded prompts and results"),
        None => format!("{played}; the agent stopped before the end"),
    };
    if args.strict && !is_same {
        console.error(outcome)
    } else {
        console.note(outcome)
    }
    let files = recorder.map(|recorder| recorder.finish()).unwrap_or_default();
    for file in files.iter().filter(|file| file.lost == 0) {
        let name = name_of(&file.path);
        console.note(format!("wrote {name}; grade it with `turnlint grade LESSON {name}`"));
    }
    let is_whole = agent::report_lost(&files, console);
    Ok(match code {
        _ if args.strict && progress.left_at.is_some() => Status::ErrorsFound,
        0 if args.strict && !is_same => Status::ErrorsFound,
        0 if !is_whole => Status::NotDone,
        code => Status::Command(code),
    })
}
