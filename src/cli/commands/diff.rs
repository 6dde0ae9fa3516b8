//! `turnlint diff`.

use std::path::{Path, PathBuf};

use crate::cli::args::{ReadArgs, ThemeArgs, WidthArgs, implied_by};
use crate::cli::{Console, Failure, Status};
use crate::compare::Signature;
use crate::course::paths;
use crate::project::Input;
use crate::project::files::refuse_overwrite;
use crate::render::view::{Comparison, Side};
use crate::render::{summary, terminal};
use crate::text::{count, printable};

const EXAMPLES: &str = "\
Examples:
  turnlint diff teacher.jsonl mine.json
  turnlint diff old.jsonl new.jsonl -o diff.html

Exit codes: 0 the same steps and verdicts, 1 they differ, 2 could not compare them.";

/// Compare two runs, in any formats, step by step
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The first recording
    old: PathBuf,
    /// The second recording
    new: PathBuf,
    /// What to write [default: from the extension of -o, else text]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show every step, and the calls of those that differ
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    width: WidthArgs,
    /// Compare this conversation of each file, or one of OLD and one of NEW [default: 1]
    #[arg(long, value_name = "N[,N]", value_delimiter = ',', help_heading = "Reading")]
    conversation: Vec<usize>,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    theme: ThemeArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

impl Args {
    fn format(&self) -> Format {
        self.format.or(implied_by(self.output.as_deref())).unwrap_or(Format::Text)
    }

    /// Reads one of the runs. A damaged file is refused, since its lost steps would seem removed.
    fn open(
        &self,
        path: &Path,
        conversation: Option<&usize>,
        console: &Console,
    ) -> Result<Input, Failure> {
        refuse_overwrite(path, self.output.as_deref())?;
        let input = self.read.project(console).open(path, Some(*conversation.unwrap_or(&1)))?;
        input.expect_whole()?;
        let total = input.recording.transcript.conversations.len();
        if total > 1 && conversation.is_none() {
            let (name, total) = (&input.name, count(total, "conversation"));
            console.warn(format!(
                "{name} holds {total}, and only the first is compared; see --conversation"
            ));
        }
        Ok(input)
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if args.conversation.len() > 2 {
        return Err("--conversation takes one number, or two".into());
    }
    let old = args.open(&args.old, args.conversation.first(), console)?;
    let inputs = [old, args.open(&args.new, args.conversation.last(), console)?];
    let course = match args.format() {
        Format::Html => inputs[0].recording.settings.course.clone(),
        Format::Text | Format::Json => Default::default(),
    };
    // A page may be published, so it names no folder unless that is what tells the files apart.
    let file_names = inputs.each_ref().map(|input| paths::name(&input.name));
    let is_short = args.format() == Format::Html && file_names[0] != file_names[1];
    let views = [0, 1].map(|at| {
        let label = if is_short { file_names[at] } else { &inputs[at].name };
        let Input { recording, conversation, .. } = &inputs[at];
        let number = conversation.unwrap_or(1);
        let run = recording.analyses(Some(number)).next().map(|analysis| &analysis.run);
        let signatures = run.map(|run| Signature::of_run(run, &recording.settings.privacy));
        (printable(label), inputs[at].view(&course.strings), number, signatures.unwrap_or_default())
    });
    let side = |at: usize| {
        let (label, view, number, signatures) = &views[at];
        Side::new(label, view, *number, signatures).ok_or("there is no such conversation")
    };
    let (comparison, output) = (Comparison::new([side(0)?, side(1)?]), args.output.as_deref());
    match args.format() {
        Format::Text => {
            let options = terminal::Options { width: args.width.columns(), all: args.all };
            console.output_styled(output, &terminal::comparison(&comparison, options))?;
        }
        Format::Json => console.output(output, summary::comparison(&comparison))?,
        Format::Html => console
            .output(output, args.theme.load()?.for_course(&course).comparison_page(&comparison)?)?,
    }
    inputs
        .iter()
        .for_each(|input| console.print_messages(&crate::cli::viewing::flaws_of(input, false)));
    Ok(Status::of(comparison.differs()))
}
