//! The options that say how to read a recording, and reading one with them.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Console, Failure};
use crate::config::Settings;
use crate::formats::{FORMATS, Format};
use crate::project::{self, ConfigChoice, Configs, InForce, name_of};
use crate::recording::Recording;
use crate::text::count;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Read as this format, whatever the content looks like
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(|_| true))]
    from: Option<&'static Format>,
    /// The JSON pointer of the list of messages, such as /history
    #[arg(long, value_name = "POINTER", value_parser = pointer)]
    messages: Option<String>,
    /// Use this configuration, and not the turnlint.toml nearest to each input
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no configuration file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[arg(skip)]
    pub configs: Configs,
}

/// Accepts the names of the formats that `wanted` picks.
pub fn format_parser(
    wanted: fn(&Format) -> bool,
) -> impl TypedValueParser<Value = &'static Format> {
    let names = FORMATS.iter().filter(|format| wanted(format)).map(|format| format.name);
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("no such format"))
}

fn pointer(text: &str) -> Result<String, String> {
    match text.is_empty() || text.starts_with('/') {
        true => Ok(text.into()),
        false => Err(format!("a JSON pointer starts with a slash: /{text}")),
    }
}

impl ReadArgs {
    /// The settings that apply to the file at `path`.
    pub fn settings(&self, path: &Path) -> Result<Settings, Failure> {
        let mut settings = self.config_for(path)?.map(|it| it.settings(path)).unwrap_or_default();
        (settings.read.format, settings.read.messages_at) = (self.from, self.messages.clone());
        Ok(settings)
    }

    /// The configuration file in force for the file at `path`, which need not exist.
    pub fn config_for(&self, path: &Path) -> Result<Option<InForce>, Failure> {
        if self.no_config {
            return Ok(None);
        }
        let choice = self.config.as_deref().map_or(ConfigChoice::Nearest, ConfigChoice::Named);
        Ok(self.configs.in_force(path.parent().unwrap_or(path), choice)?)
    }
}

/// For commands that work on one recording.
#[derive(clap::Args)]
pub struct RecordingArgs {
    /// The recording, or - for standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Take only this conversation of a file that holds several, counting from 1
    #[arg(long, value_name = "N", help_heading = "Reading")]
    pub conversation: Option<usize>,
    #[command(flatten)]
    pub read: ReadArgs,
}

/// A recording in which at least one conversation could be read.
pub struct Loaded {
    pub name: String,
    pub recording: Recording,
    /// The number of the conversation that `--conversation` picks.
    pub chosen: Option<usize>,
}

impl RecordingArgs {
    pub fn load(&self) -> Result<Loaded, Failure> {
        Loaded::open(&self.path, self.read.settings(&self.path)?, self.conversation)
    }
}

impl Loaded {
    /// Reads one recording, of which `conversation` picks one.
    pub fn open(
        path: &Path,
        settings: Settings,
        conversation: Option<usize>,
    ) -> Result<Self, Failure> {
        let recording = project::load(path, settings)?;
        let name = name_of(path);
        let loaded = Self { name, recording, chosen: conversation };
        let held = loaded.recording.transcript.conversations.len();
        if held == 0 && super::lessons::is_lesson_name(path) {
            let name = &loaded.name;
            return Err(format!("{name} is Markdown, and this command takes a recording; for a lesson, use `check` or `render`").into());
        }
        if held == 0 {
            let cause = loaded.unreadable().next();
            return Err(cause.unwrap_or_else(|| format!("{} has no messages", loaded.name)).into());
        }
        conversation.map_or(Ok(()), |number| expect_conversation(number, &loaded.name, held))?;
        Ok(loaded)
    }

    /// A line for each of the first few parts that could not be read.
    fn unreadable(&self) -> impl Iterator<Item = String> {
        const TOLD: usize = 10;
        let problems = self.recording.transcript.problems.iter();
        let mut problems: Vec<_> = problems.filter(|problem| problem.loses_content()).collect();
        problems.sort_by_key(|problem| problem.span);
        problems.truncate(TOLD);
        let offsets: Vec<u64> = problems.iter().map(|problem| problem.span.start).collect();
        let places = self.recording.document.source.positions(&offsets);
        problems.into_iter().zip(places).map(|(problem, at)| {
            let cause =
                self.recording.masker().message(&format!("{}; {}", problem.message, problem.help));
            format!("{}:{}:{}: {}", self.name, at.line, at.column, *cause)
        })
    }

    /// Tells of what could not be read, and says whether there was any.
    pub fn report_unreadable(&self, console: &Console) -> bool {
        self.unreadable().map(|line| console.error(line)).count() > 0
    }
}

/// Fails unless the file `name`, which holds `held` conversations, has this one.
pub fn expect_conversation(number: usize, name: &str, held: usize) -> Result<(), Failure> {
    if (1..=held).contains(&number) {
        return Ok(());
    }
    let held = count(held, "conversation");
    Err(format!("there is no conversation {number}: {name} holds {held}").into())
}

/// Refuses to write `output` over `source`.
pub fn spare(source: &Path, output: Option<&Path>) -> Result<(), Failure> {
    match output.filter(|output| project::is_same_file(output, source)) {
        Some(_) => {
            Err(format!("writing over {} would lose it; choose another -o", name_of(source)).into())
        }
        None => Ok(()),
    }
}
