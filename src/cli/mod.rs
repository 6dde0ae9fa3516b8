//! The command line: the only layer that prints or exits. Each command has a file of its own.

mod commands;
mod console;
mod course;
mod fix;
mod input;
mod lessons;
mod survey;
mod theme;
mod viewing;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Args, ColorChoice, Parser, Subcommand};

use self::commands::{
    build, check, completions, convert, explain, init, mdbook, redact, render, schema, serve, show,
    validate,
};
use self::console::Console;

const WHERE_TO_START: &str = "\
Start here:
  turnlint check run.jsonl               Is this recording fit to publish?
  turnlint render run.jsonl -o run.html  Make a page of it
  turnlint init course                   Start a course, and then:
  turnlint serve course                  Preview it while you write

Exit codes: 0 done, 1 errors found, 2 could not do the job.";

/// Validate, lint, convert and view recorded LLM-agent transcripts
#[derive(Parser)]
#[command(name = "turnlint", version, arg_required_else_help = true, after_help = WHERE_TO_START)]
#[command(max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Validate(validate::Args),
    Show(show::Args),
    Render(render::Args),
    Convert(convert::Args),
    Redact(redact::Args),
    Explain(explain::Args),
    Init(init::Args),
    Serve(serve::Args),
    Build(build::Args),
    Mdbook(mdbook::Args),
    Schema(schema::Args),
    Templates(theme::Args),
    Completions(completions::Args),
    Man(completions::ManArgs),
    /// Print the licences of the syntax definitions that are built in
    Licenses,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
    /// Print only findings, output and errors: no summary, progress or remark
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Work on at most this many files at once [default: one a core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    ErrorsFound = 1,
    /// Part of the job could not be done, and the user has been told why.
    NotDone = 2,
}

/// Why the job could not be done: the file, the cause and the remedy. Exits 2.
struct Failure(String);

impl<T: std::fmt::Display> From<T> for Failure {
    fn from(cause: T) -> Self {
        Self(cause.to_string())
    }
}

/// Call before work in parallel. It is put off until then, as one file is done sooner without.
fn start_threads(jobs: Option<NonZeroUsize>) {
    /// As the main thread has, for the deepest nesting that a configuration can allow.
    const STACK: usize = 8 << 20;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
    // This fails only if the pool exists already, and then that one serves.
    let _ = pool.stack_size(STACK).build_global();
}

/// Runs the `turnlint` command with this process's arguments. It is not part of the library.
pub fn run() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let console = Console::new(global.color, global.quiet);
    if global.jobs.is_some() {
        start_threads(global.jobs);
    }
    let outcome = match command {
        Command::Check(args) => check::run(&args, &console),
        Command::Validate(args) => validate::run(&args, &console),
        Command::Show(args) => show::run(&args, &console),
        Command::Render(args) => render::run(&args, &console),
        Command::Templates(args) => theme::write_defaults(&args, &console),
        Command::Convert(args) => convert::run(&args, &console),
        Command::Redact(args) => redact::run(&args, &console),
        Command::Explain(args) => explain::run(&args, &console),
        Command::Init(args) => init::run(&args, &console),
        Command::Serve(args) => serve::run(&args, &console),
        Command::Build(args) => build::run(&args, &console),
        Command::Mdbook(args) => mdbook::run(&args, &console),
        Command::Schema(args) => schema::run(&args, &console),
        Command::Completions(args) => completions::run(&args, &console),
        Command::Licenses => {
            console.print(crate::render::grammar_licences()).map(|()| Status::Done)
        }
        Command::Man(args) => completions::write_man_pages(&args, &console),
    };
    let status = outcome.unwrap_or_else(|Failure(cause)| {
        console.error(cause);
        Status::NotDone
    });
    ExitCode::from(status as u8)
}
