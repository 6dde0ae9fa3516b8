//! The public surface. It hands out only types of its own, so that everything behind it can change.

use std::fmt;
use std::io::Read;

use crate::config::Config;
use crate::document::{self, Document, ReadOptions};
use crate::formats::{self, Conversion, FORMATS, Format};
use crate::render::{self, Flavor, Target, Theme};
use crate::report::{self, Detail};
use crate::settings::{Level, Settings};
use crate::text::{list, quote};
use crate::{lint, view};

/// A recording that has been read, in any format that turnlint knows.
#[derive(Debug)]
pub struct Recording {
    document: Document,
    options: Options,
}

/// Rule levels, limits and the like. The default is what the command uses with no `turnlint.toml`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    settings: Settings,
}

/// Something that a rule found. No field holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name, such as `dangling-call`.
    pub rule: &'static str,
    /// How much it matters.
    pub level: Level,
    /// What is wrong. The wording may change; `rule` does not.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// From 1.
    pub line: u64,
    /// From 1, in characters.
    pub column: u64,
    /// The JSON pointer within the top-level value that holds the place, if one does.
    pub pointer: Option<String>,
    /// The conversation of the file that it is in, from 1.
    pub conversation: Option<usize>,
    /// The id of the call that it is about.
    pub call_id: Option<String>,
}

/// A recording in another format.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converted {
    /// The whole file. Private text is copied as it is.
    pub text: String,
    /// All that was lost or changed, a line a kind.
    pub losses: Vec<String>,
}

/// What [`Recording::render`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// One self-contained page.
    Html,
    /// GitHub-flavoured Markdown.
    Markdown,
}

/// Why a job could not be done, and the remedy. A flaw in a recording is a [`Finding`] instead.
#[derive(Debug)]
pub struct Error(String);

impl Options {
    /// Takes the text of a `turnlint.toml`. What it says about paths does not apply.
    ///
    /// ```
    /// use turnlint::{Options, Recording};
    ///
    /// let options = Options::from_toml("[rules]\norphan-result = 'off'")?;
    /// let json = r#"[{"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#;
    /// assert!(Recording::read_with(json.as_bytes(), &options)?.lint().is_empty());
    /// assert!(Options::from_toml("[rules]\norphan = 'off'").is_err());
    /// # Ok::<(), turnlint::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let config = Config::parse(text)
            .map_err(|mistake| Error(format!("{}; {}", mistake.message, mistake.help)))?;
        Ok(Self { settings: config.settings(None) })
    }

    fn reading(&self) -> ReadOptions {
        ReadOptions { limits: self.settings.limits, ..ReadOptions::default() }
    }
}

impl Recording {
    /// Reads to the end, whatever the format, encoding and compression.
    ///
    /// It fails only if `reader` does, or past a limit. Damage, and content that is no transcript,
    /// are findings of [`lint`](Self::lint).
    pub fn read(reader: impl Read + Send) -> Result<Self, Error> {
        Self::read_with(reader, &Options::default())
    }

    /// As [`read`](Self::read), with options that also apply to all that is done afterwards.
    pub fn read_with(reader: impl Read + Send, options: &Options) -> Result<Self, Error> {
        let document = document::read(reader, None, &options.reading()).map_err(Error::new)?;
        Ok(Self { document, options: options.clone() })
    }

    /// The format's name, such as `chat`. `None` if it was not understood.
    pub fn format(&self) -> Option<&'static str> {
        self.document.transcript.format
    }

    /// What `turnlint check` finds, notes included, in order of position.
    pub fn lint(&self) -> Vec<Finding> {
        let settings = &self.options.settings;
        let findings = lint::lint(&self.document, settings);
        let report = report::locate("", &self.document, &settings.privacy, &findings, Detail::DATA);
        let public = |found: report::Located| Finding {
            rule: found.rule,
            level: found.level,
            message: found.message,
            help: found.help,
            line: found.place.start.line,
            column: found.place.start.column,
            pointer: found.place.pointer,
            conversation: found.conversation,
            call_id: found.call_id,
        };
        report.findings.into_iter().map(public).collect()
    }

    /// Writes it in the format named `to`. `header` gives header fields, as `--meta` does.
    ///
    /// ```
    /// let json = r#"{"model": "m", "messages": [{"role": "user", "content": "Hello."}]}"#;
    /// let camel = turnlint::Recording::read(json.as_bytes())?.convert("camel", &[])?;
    /// assert!(camel.text.starts_with('['));
    /// assert_eq!(camel.losses, ["left out: the model's name"]);
    /// # Ok::<(), turnlint::Error>(())
    /// ```
    pub fn convert(&self, to: &str, header: &[(&str, &str)]) -> Result<Converted, Error> {
        let Document { source, values, transcript, .. } = self.understood()?;
        let to = Format::named(to).ok_or_else(|| {
            let names = FORMATS.iter().filter(|format| format.is_writable()).map(|f| f.name);
            Error(format!("there is no format {}; choose {}", quote(to), list(names, "or")))
        })?;
        let meta: Vec<_> = header.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let conversations = transcript.conversations.iter().collect();
        let asked = Conversion { to, conversations, request: None, meta: &meta };
        let formats::Converted { text, mut losses } =
            formats::convert(source, values, transcript, &asked).map_err(Error)?;
        if transcript.problems.iter().any(|problem| problem.loses_content()) {
            losses.push("left out: what could not be read".into());
        }
        Ok(Converted { text, losses })
    }

    /// What `turnlint render` writes: flaws are marked, and secrets masked.
    pub fn render(&self, view: View) -> Result<String, Error> {
        let (document, settings) = (self.understood()?, &self.options.settings);
        let findings = lint::lint(document, settings);
        let masked = view::Masked::of(document, &settings.privacy);
        let shown = view::Recording::new(&masked, &findings, &settings.vocabulary);
        let target = match view {
            View::Html => Target::Html,
            View::Markdown => Target::Markdown(Flavor::Gfm),
        };
        Theme::default().document(&shown, target, render::Options::default()).map_err(Error::new)
    }

    fn understood(&self) -> Result<&Document, Error> {
        if self.document.is_understood() {
            return Ok(&self.document);
        }
        let cause = self.lint().into_iter().find(|finding| finding.level == Level::Error);
        let told =
            |cause: Finding| format!("line {}: {}; {}", cause.line, cause.message, cause.help);
        Err(Error(cause.map_or_else(|| "it has no messages".into(), told)))
    }
}

impl Error {
    fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
