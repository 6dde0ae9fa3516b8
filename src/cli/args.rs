//! Options that several commands share.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Failure;
use super::console::{Console, start_progress_bar};
use crate::formats::{FORMATS, Format};
use crate::lint::RuleId;
use crate::project::{ConfigChoice, Input, Project, Result, templates};
use crate::render::Theme;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Read as this format, whatever the content looks like
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(|_| true))]
    from: Option<&'static Format>,
    /// The JSON pointer of the list of messages, such as /history
    #[arg(long, value_name = "POINTER", value_parser = pointer)]
    messages: Option<String>,
    /// Use this configuration instead of the turnlint.toml nearest to each input
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no configuration file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl ReadArgs {
    pub fn project(&self, console: &Console) -> Project {
        let mut project = Project::default();
        project.config = match &self.config {
            Some(file) => ConfigChoice::File(file.clone()),
            None if self.no_config => ConfigChoice::None,
            None => ConfigChoice::Nearest,
        };
        project.overrides.format = self.from;
        project.overrides.messages_at.clone_from(&self.messages);
        project.progress_bar = (!console.quiet).then_some(start_progress_bar);
        project
    }
}

/// Parses the name of a format for which `wanted` is true.
pub fn format_parser(
    wanted: fn(&Format) -> bool,
) -> impl TypedValueParser<Value = &'static Format> {
    let names = FORMATS.iter().filter(|format| wanted(format)).map(|format| format.name);
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("no such format"))
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

/// Explains why the server could not have the port that `--port` gave.
pub fn cannot_listen(port: u16) -> impl FnOnce(std::io::Error) -> Failure {
    move |error| {
        let cause = match error.kind() {
            ErrorKind::AddrInUse => "it is in use".to_owned(),
            other => other.to_string(),
        };
        format!("cannot listen on port {port}: {cause}; choose another with --port").into()
    }
}

fn pointer(text: &str) -> Result<String, String> {
    match text.is_empty() || text.starts_with('/') {
        true => Ok(text.into()),
        false => Err(format!("a JSON pointer starts with a slash: /{text}")),
    }
}

/// For commands that work on one recording.
#[derive(clap::Args)]
pub struct RecordingArgs {
    /// The recording, or - for standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    #[command(flatten)]
    pub reading: ConversationArgs,
}

impl RecordingArgs {
    pub fn open(&self, console: &Console) -> Result<Input> {
        self.reading.open(&self.path, console)
    }
}

#[derive(clap::Args)]
pub struct ConversationArgs {
    /// Use only this conversation of the file, counting from 1
    #[arg(long, value_name = "N", help_heading = "Reading")]
    pub conversation: Option<usize>,
    #[command(flatten)]
    pub read: ReadArgs,
}

impl ConversationArgs {
    pub fn open(&self, path: &Path, console: &Console) -> Result<Input> {
        self.read.project(console).open(path, self.conversation)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Run only these rules, and those that report an unreadable file
    #[arg(long, value_name = "RULE,…", value_delimiter = ',')]
    select: Vec<RuleId>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',')]
    ignore: Vec<RuleId>,
    /// Allow the last calls to have no results, as in fine-tuning data or a live log
    #[arg(long)]
    allow_pending: bool,
}

impl RuleArgs {
    pub fn apply(&self, mut project: Project) -> Project {
        project.overrides.select.clone_from(&self.select);
        project.overrides.ignore.clone_from(&self.ignore);
        project.overrides.allow_pending = self.allow_pending;
        project
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    Text,
    Json,
    Csv,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Appearance")]
pub struct ThemeArgs {
    /// Add this style sheet after the built-in one
    #[arg(long, value_name = "FILE")]
    pub css: Option<PathBuf>,
    /// Replace built-in templates with the files of the same names in this folder
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
}

impl ThemeArgs {
    pub fn load(&self) -> Result<Theme> {
        templates::load_theme(self.css.as_deref(), self.templates.as_deref())
    }
}

#[derive(clap::Args)]
pub struct WidthArgs {
    /// Fit lines to this many columns [default: COLUMNS, else the terminal's]
    #[arg(long, value_name = "N")]
    width: Option<u16>,
}

impl WidthArgs {
    pub fn columns(&self) -> usize {
        const MAX_WIDTH: usize = 120;
        const PIPE_WIDTH: usize = 100;
        let from_environment = || std::env::var("COLUMNS").ok()?.parse::<u16>().ok();
        let of_terminal = || terminal_size::terminal_size_of(std::io::stdout());
        let chosen = self.width.or_else(from_environment).map(usize::from);
        let fitted = || of_terminal().map(|(width, _)| usize::from(width.0).min(MAX_WIDTH));
        chosen.or_else(fitted).unwrap_or(PIPE_WIDTH)
    }
}

/// The format whose name is the extension of the `output` file.
pub fn implied_by<Format: clap::ValueEnum>(output: Option<&Path>) -> Option<Format> {
    Format::from_str(output?.extension()?.to_str()?, true).ok()
}
