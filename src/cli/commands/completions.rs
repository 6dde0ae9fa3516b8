//! `turnlint completions` and `turnlint man`, both made from the command line's own definition.

use std::path::PathBuf;

use clap::CommandFactory;

use crate::cli::{Cli, Console, Failure, Status};
use crate::project::files::{name_of, write_atomically};
use crate::text::count;

const EXAMPLES: &str = "\
Examples:
  turnlint completions bash > ~/.local/share/bash-completion/completions/turnlint
  turnlint completions fish > ~/.config/fish/completions/turnlint.fish";

/// Print a shell's completions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: clap_complete::Shell,
}

/// Write the man pages, one per command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  turnlint man ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "turnlint", &mut script);
    console.print(script)?;
    Ok(Status::Done)
}

pub fn write_man_pages(args: &ManArgs, console: &Console) -> Result<Status, Failure> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let shown = root.get_subcommands().filter(|command| !command.is_hide_set());
    let commands: Vec<_> = [&root].into_iter().chain(shown).collect();
    for &command in &commands {
        let page = clap_mangen::Man::new(command.clone());
        let mut text = Vec::new();
        page.render(&mut text)?;
        write_atomically(&args.folder.join(page.get_filename()), &text)?;
    }
    console.note(format!("wrote {} in {}", count(commands.len(), "page"), name_of(&args.folder)));
    Ok(Status::Done)
}
