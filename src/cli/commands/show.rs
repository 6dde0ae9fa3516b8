//! `turnlint show`.

use std::path::PathBuf;

use crate::cli::args::{RecordingArgs, WidthArgs};
use crate::cli::viewing::{Steps, flaws_of};
use crate::cli::{Console, Failure, Status};
use crate::project::Input;
use crate::project::files::refuse_overwrite;
use crate::render::view::Exchange;
use crate::render::{summary, terminal};
use crate::text::strings::Strings;

const EXAMPLES: &str = "\
Examples:
  turnlint show run.jsonl
  turnlint show run.jsonl --requests
  turnlint show run.jsonl --request 8
  turnlint show run.jsonl --format json";

/// Read a recording in the terminal
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Unfold everything: routine steps, reasoning, instructions, requests and long output
    #[arg(short, long)]
    all: bool,
    /// Show only these steps, unfolded, as in 3-7 or 1,4,9-
    #[arg(long, value_name = "STEPS", conflicts_with_all = ["requests", "request"])]
    steps: Option<Steps>,
    /// Show what each request added, rewrote or dropped
    #[arg(long, conflicts_with = "request")]
    requests: bool,
    /// Show this request and its reply in full
    #[arg(long, value_name = "N")]
    request: Option<usize>,
    /// `json` lists the steps and verdicts; with --request, it gives that request and its response
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    #[command(flatten)]
    width: WidthArgs,
    /// Write to this file, without colours
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    recording: RecordingArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if args.format == Format::Json && (args.requests || args.steps.is_some()) {
        return Err("--requests and --steps are for --format text; leave one out".into());
    }
    let output = args.output.as_deref();
    refuse_overwrite(&args.recording.path, output)?;
    let input = args.recording.open(console)?;
    let analyses = input.analyses();
    let has_requests = analyses.iter().any(|it| !it.conversation.requests.is_empty());
    if (args.requests || args.request.is_some()) && !has_requests {
        let name = &input.name;
        return Err(format!("{name} records only messages, not requests; try --all").into());
    }
    let requests = &analyses[0].conversation.requests;
    let find = |number| {
        let index = requests.iter().position(|request| request.number == number);
        index.ok_or_else(|| input.out_of_range("request", number, requests.len()))
    };
    let request = args.request.map(find).transpose()?;
    let mut masked = false;
    match (args.format, request) {
        (Format::Text, _) => console.output_styled(output, &text(args, &input, request)?)?,
        (Format::Json, Some(index)) => {
            let exchange = summary::exchange(&input.recording, &requests[index]);
            masked = exchange.changed;
            console.output(output, summary::pretty(&exchange))?;
        }
        (Format::Json, None) => {
            console
                .output(output, summary::steps_and_tasks(&input.recording, input.conversation))?;
        }
    }
    console.print_messages(&flaws_of(&input, masked));
    Ok(Status::Done)
}

/// Renders the text view. `request` is an index into the first conversation's requests.
fn text(args: &Args, input: &Input, request: Option<usize>) -> Result<String, Failure> {
    // The terminal's own words are English, so a course's strings do not apply.
    let strings = Strings::default();
    let mut recording = input.view(&strings);
    if let Some(steps) = Steps::numbers(args.steps.as_ref(), input)? {
        recording.conversations = vec![recording.conversations[0].excerpt(&steps, &strings)];
    }
    let options =
        terminal::Options { width: args.width.columns(), all: args.all || args.steps.is_some() };
    let shown = request.and_then(|index| recording.conversations[0].requests().nth(index));
    Ok(match request.zip(shown) {
        Some((index, shown)) => {
            let conversation = &input.analyses()[0].conversation;
            let exchange = Exchange::new(conversation, &conversation.requests[index]);
            terminal::exchange(shown, &exchange, options)
        }
        None if args.requests => terminal::requests(&recording, options),
        None => terminal::run(&recording, options),
    })
}
