//! The command line: the only layer that prints or exits. Each command has a file of its own.

mod agent;
mod args;
mod commands;
mod console;
mod folders;
mod help;
mod report;
mod table;
mod viewing;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use self::commands::*;
use self::console::Console;
use crate::render::grammar_licences;

/// Record LLM agents, check the recordings, and turn them into lessons
#[derive(Parser)]
#[command(name = "turnlint", version, arg_required_else_help = true)]
#[command(max_term_width = 100, next_help_heading = "Global options")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
    /// Print only findings, output and errors: no summary, progress or notes
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Work on at most this many files at once [default: one per core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Args),
    Check(check::Args),
    Validate(validate::Args),
    List(list::Args),
    Show(show::Args),
    Render(render::Args),
    Diff(diff::Args),
    Convert(convert::Args),
    Redact(redact::Args),
    Explain(explain::Args),
    Init(init::Args),
    Serve(serve::Args),
    Build(build::Args),
    Update(update::Args),
    Replay(replay::Args),
    Grade(grade::Args),
    Mdbook(mdbook::Args),
    Schema(schema::Args),
    Templates(templates::Args),
    Strings(strings::Args),
    Completions(completions::Args),
    Man(completions::ManArgs),
    /// Print the licences of the built-in syntax definitions
    Licenses,
}

/// How a command ended.
enum Status {
    Done,
    ErrorsFound,
    /// Part of the job could not be done, and the user has been told why.
    NotDone,
    /// The exit code of the user's own command.
    Command(u8),
}

impl Status {
    fn of(has_errors: bool) -> Self {
        if has_errors { Self::ErrorsFound } else { Self::Done }
    }
}

/// Why the job could not be done: the file, the cause and the remedy. Exits 2.
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Runs the `turnlint` command with this process's arguments. It is not part of the library.
pub fn run() -> ExitCode {
    // The overview needs every command to be built, so a run that prints no help goes without it.
    let Cli { command, color, quiet, jobs } = Cli::try_parse().unwrap_or_else(|error| {
        help::grouped(Cli::command()).try_get_matches().err().unwrap_or(error).exit()
    });
    let console = Console::new(color, quiet);
    if let Some(jobs) = jobs {
        crate::project::start_threads(jobs.get());
    }
    let outcome = match command {
        Command::Record(args) => record::run(&args, &console),
        Command::Replay(args) => replay::run(&args, &console),
        Command::Check(args) => check::run(&args, &console),
        Command::Validate(args) => validate::run(&args, &console),
        Command::List(args) => list::run(&args, &console),
        Command::Show(args) => show::run(&args, &console),
        Command::Render(args) => render::run(&args, &console),
        Command::Templates(args) => templates::run(&args, &console),
        Command::Strings(args) => strings::run(&args, &console),
        Command::Convert(args) => convert::run(&args, &console),
        Command::Redact(args) => redact::run(&args, &console),
        Command::Explain(args) => explain::run(&args, &console),
        Command::Init(args) => init::run(&args, &console),
        Command::Serve(args) => serve::run(&args, &console),
        Command::Build(args) => build::run(&args, &console),
        Command::Diff(args) => diff::run(&args, &console),
        Command::Grade(args) => grade::run(&args, &console),
        Command::Update(args) => update::run(&args, &console),
        Command::Mdbook(args) => mdbook::run(&args, &console),
        Command::Schema(args) => schema::run(&args, &console),
        Command::Completions(args) => completions::run(&args, &console),
        Command::Licenses => console.print(grammar_licences()).map(|()| Status::Done),
        Command::Man(args) => completions::write_man_pages(&args, &console),
    };
    let status = outcome.unwrap_or_else(|cause| {
        console.error(cause);
        Status::NotDone
    });
    ExitCode::from(match status {
        Status::Done => 0,
        Status::ErrorsFound => 1,
        Status::NotDone => 2,
        Status::Command(code) => code,
    })
}
