//! The public library. It returns only stable types, so that the layers below can change freely.

use std::fmt;
use std::io::Read;

use crate::config::{Config, Settings};
use crate::formats::{Conversion, FORMATS, Format};
use crate::lint::Level;
use crate::lint::fix::Safety;
use crate::lint::report::{self, Detail};
use crate::model::Loss;
use crate::recording::{self, Analysis, Conversation};
use crate::render::{self, Flavor, Target, Theme, view};
use crate::text::{finish_quotes, list, quote};

/// A recording that has been read, in any format that turnlint knows.
#[derive(Debug)]
pub struct Recording(recording::Recording);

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
    /// The line on which it starts, from 1.
    pub line: u64,
    /// The column, from 1, in characters.
    pub column: u64,
    /// Its JSON pointer within the top-level value that contains it, if one does.
    pub pointer: Option<String>,
    /// The conversation of the file that it is in, from 1.
    pub conversation: Option<usize>,
    /// The id of the call that it is about.
    pub call_id: Option<String>,
    /// Present if [`Recording::fix`] has a fix for it, with the safety that this needs.
    pub fix: Option<Safety>,
}

/// A recording in another format.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converted {
    /// The whole file. Private text is copied as it is.
    pub text: String,
    /// A line for each kind of thing that was lost or changed.
    pub losses: Vec<String>,
}

/// A recording after [`Recording::fix`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// The whole file, in its own encoding and not compressed.
    pub bytes: Vec<u8>,
    /// How many findings went away.
    pub count: usize,
}

/// A recording after [`Recording::redact`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redacted {
    /// The whole file, in its own encoding and not compressed.
    pub bytes: Vec<u8>,
    /// Each reason, such as `email address`, with the number of places that were replaced for it.
    pub replacements: Vec<(String, usize)>,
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
    /// Parses the text of a `turnlint.toml`. Its `exclude` and `overrides` do not apply.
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
        let config = Config::parse(text).map_err(Error::new)?;
        Ok(Self { settings: config.settings(None) })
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
        recording::Recording::read(reader, None, options.settings.clone())
            .map(Self)
            .map_err(Error::new)
    }

    /// The format's name, such as `chat`. `None` if it was not understood.
    pub fn format(&self) -> Option<&'static str> {
        self.0.transcript.format
    }

    /// What `turnlint check` finds, notes included, in order of position.
    pub fn lint(&self) -> Vec<Finding> {
        let report = self.0.report("", self.0.findings(), Detail::DATA);
        let public = |found: report::Located| Finding {
            rule: found.rule.name(),
            fix: found.fix,
            level: found.level,
            message: found.message.to_string(),
            help: found.help.to_string(),
            line: found.place.start.line,
            column: found.place.start.column,
            pointer: found.place.pointer.as_deref().cloned(),
            conversation: found.conversation,
            call_id: found.call_id.as_deref().cloned(),
        };
        report.findings.into_iter().map(public).collect()
    }

    /// The steps and verdicts of each conversation, as `turnlint show --format json` lists them.
    ///
    /// ```
    /// use turnlint::{Claim, Outcome, Recording, Tests};
    ///
    /// let json = r#"[
    ///   {"role": "user", "content": "Fix the bug."},
    ///   {"role": "assistant", "toolCalls": [{"id": "c1", "function": {"name": "run_tests"}}]},
    ///   {"role": "tool", "toolCallId": "c1", "content": "1 failed, 5 passed in 0.02s"},
    ///   {"role": "assistant", "content": "All tests pass."}
    /// ]"#;
    /// let run = &Recording::read(json.as_bytes())?.conversations()[0];
    /// assert_eq!(run.steps[0].outcome, Outcome::Error);
    /// assert_eq!((run.tasks[0].tests, run.tasks[0].claim), (Tests::Failed, Claim::Contradicted));
    /// # Ok::<(), turnlint::Error>(())
    /// ```
    pub fn conversations(&self) -> Vec<Conversation> {
        self.0.analyses(None).map(Analysis::summary).collect()
    }

    /// Applies the fixes up to `safety`, as `turnlint check --fix` does.
    ///
    /// ```
    /// use turnlint::{Recording, Safety};
    ///
    /// let json = r#"[{"role": "assistant", "toolCalls": [{"id": "c1", "function": {"name": "ls"}}]}]"#;
    /// let recording = Recording::read(json.as_bytes())?;
    /// assert_eq!(recording.fix(Safety::Safe)?.bytes, json.as_bytes());
    /// let fixed = recording.fix(Safety::Unsafe)?;
    /// assert_eq!(fixed.count, 1);
    /// assert!(Recording::read(&fixed.bytes[..])?.lint().is_empty());
    /// # Ok::<(), turnlint::Error>(())
    /// ```
    pub fn fix(&self, safety: Safety) -> Result<Fixed, Error> {
        let fixed = self.lossless()?.fix(safety).map_err(Error::new)?;
        let bytes = fixed.as_ref().map_or(&self.0, |fixed| &fixed.recording).document.encoded();
        Ok(Fixed { bytes, count: fixed.map_or(0, |fixed| fixed.count) })
    }

    /// Replaces private text with `[REDACTED: reason]`, as `turnlint redact` does.
    ///
    /// ```
    /// let json = r#"[{"role": "user", "content": "Write to a.teacher@some-college.edu"}]"#;
    /// let redacted = turnlint::Recording::read(json.as_bytes())?.redact()?;
    /// assert!(redacted.bytes.ends_with(br#"Write to [REDACTED: email address]"}]"#));
    /// assert_eq!(redacted.replacements, [("email address".to_owned(), 1)]);
    /// # Ok::<(), turnlint::Error>(())
    /// ```
    pub fn redact(&self) -> Result<Redacted, Error> {
        let redacted = self.lossless()?.redact().map_err(Error::new)?;
        let counts = redacted.counts.into_iter().map(|(reason, count)| (reason.into(), count));
        let bytes = redacted.recording.as_ref().unwrap_or(&self.0).document.encoded();
        Ok(Redacted { bytes, replacements: counts.collect() })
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
        let transcript = &self.understood()?.transcript;
        let to = Format::named(to).ok_or_else(|| {
            let names = FORMATS.iter().filter(|format| format.is_writable()).map(|f| f.name);
            Error::new(format!("there is no format {}; choose {}", quote(to), list(names, "or")))
        })?;
        let meta: Vec<_> = header.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let conversations = transcript.conversations.iter().collect();
        let asked = Conversion {
            to,
            conversations,
            request: None,
            is_cut: false,
            normalizes: false,
            meta: &meta,
        };
        let mut converted = self.0.convert(&asked).map_err(Error::new)?;
        if transcript.problems.iter().any(|problem| problem.loses_content()) {
            converted.losses.add(Loss::Unreadable);
        }
        let losses = self.0.describe(&converted).iter().map(|it| it.message.to_string()).collect();
        Ok(Converted { losses, text: converted.text })
    }

    /// What `turnlint render` writes: flaws are marked, and secrets masked.
    pub fn render(&self, view: View) -> Result<String, Error> {
        let course = &self.0.settings.course;
        let shown = view::Recording::new(self.understood()?, None, &course.strings);
        let target = match view {
            View::Html => Target::Html,
            View::Markdown => Target::Markdown(Flavor::Gfm),
        };
        Theme::default()
            .for_course(course)
            .document(&shown, target, render::Options::default())
            .map_err(Error::new)
    }

    /// Fails if a copy of the file would lack some of it.
    fn lossless(&self) -> Result<&recording::Recording, Error> {
        let is_lossless = self.understood()?.document.is_lossless();
        let cause = "part of it cannot be decompressed or decoded; copy or compress the file again";
        is_lossless.then_some(&self.0).ok_or_else(|| Error::new(cause))
    }

    fn understood(&self) -> Result<&recording::Recording, Error> {
        if self.0.transcript.is_understood() {
            return Ok(&self.0);
        }
        let cause = self.lint().into_iter().find(|finding| finding.level == Level::Error);
        let describe =
            |cause: Finding| format!("line {}: {}; {}", cause.line, cause.message, cause.help);
        Err(Error(cause.map_or_else(|| "it has no messages".into(), describe)))
    }
}

impl Error {
    fn new(cause: impl fmt::Display) -> Self {
        Self(finish_quotes(&cause.to_string(), str::to_owned))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
