//! The engine: one file that has been read, and all that follows from it, each computed once.
//!
//! The library, the commands and lessons all go through [`Recording`].

mod cut;
mod edit;
mod joined;
mod subagents;
mod summary;

use std::io::Read;
use std::sync::{Arc, OnceLock};

pub use self::cut::Cut;
pub use self::edit::{EditError, Fixed, Redacted};
pub use self::summary::{Conversation, Step, Task, Usage};
use crate::analysis::{self, Extent, Run, Subagents};
use crate::config::Settings;
use crate::formats::{self, Conversion, Converted, Losses};
use crate::input::{Document, Offset, ReadError, Rows, Window};
use crate::lint::report::{self, Detail, FileReport};
use crate::lint::{self, Cache, FileContext, Finding, RuleId};
use crate::model::{self, Header, Transcript};
use crate::privacy::{Masked, Masker, Scan};

#[derive(Debug, Default)]
pub struct Recording {
    pub document: Document,
    /// Unmasked. Views use [`Self::analyses`] and [`Self::header`].
    pub transcript: Transcript,
    pub settings: Settings,
    /// What comes before it, if it is one part of a data set.
    offset: Offset,
    /// The files after the first, if it was read from several.
    joined_files: Vec<joined::JoinedFile>,
    scan: OnceLock<Scan>,
    findings: OnceLock<Vec<Finding>>,
    /// One for each conversation.
    analyses: Vec<OnceLock<Box<Analysis>>>,
    /// The same for the rules, which need neither a masked copy nor the whole analysis.
    runs: Vec<OnceLock<Box<Run>>>,
    subagents: OnceLock<Vec<Vec<usize>>>,
}

/// A masked conversation, with its steps and verdicts.
#[derive(Debug)]
pub struct Analysis {
    pub conversation: Masked<model::Conversation>,
    pub run: Run,
}

#[derive(serde::Serialize)]
pub struct DescribedLoss {
    pub kind: model::Loss,
    pub count: usize,
    pub message: Masked,
}

impl DescribedLoss {
    pub fn all(losses: &Losses, masker: &Masker) -> Vec<Self> {
        let described = |(kind, count, line): (_, _, String)| Self {
            kind,
            count,
            message: masker.message(&line),
        };
        losses.lines().map(described).collect()
    }
}

impl Recording {
    /// Reads to the end. `size` is how many bytes `reader` will give, if that is known.
    pub fn read(
        reader: impl Read + Send,
        size: Option<u64>,
        settings: Settings,
    ) -> Result<Self, ReadError> {
        Self::from_window(Window::open(reader, size, settings.read.limits)?, settings)
    }

    pub fn from_window(window: Window<'_>, settings: Settings) -> Result<Self, ReadError> {
        let (document, transcript) = crate::formats::read::read(window, &settings.read)?;
        let analyses = transcript.conversations.iter().map(|_| OnceLock::new()).collect();
        let runs = transcript.conversations.iter().map(|_| OnceLock::new()).collect();
        let (offset, joined_files, scan, findings, subagents) = Default::default();
        Ok(Self {
            document,
            transcript,
            settings,
            offset,
            joined_files,
            scan,
            findings,
            analyses,
            runs,
            subagents,
        })
    }

    /// Wraps a text that is not JSON, such as a lesson, so that it can be scanned and reported on.
    pub fn of_text(text: &str, settings: Settings) -> Self {
        Self { document: Document::of_text(text), settings, ..Self::default() }
    }

    /// Reads a text with the default settings.
    #[cfg(test)]
    pub fn of(text: &str) -> Self {
        Self::read(text.as_bytes(), None, Settings::default()).unwrap()
    }

    /// The file as rules and reports see it.
    pub fn context(&self) -> FileContext<'_> {
        let Self { document, transcript, settings, .. } = self;
        let Settings { rules, vocabulary, .. } = settings;
        FileContext { document, transcript, settings: rules, vocabulary, cache: self }
    }

    pub fn masker(&self) -> &Arc<Masker> {
        &self.scan().masker
    }

    /// What the enabled rules find, in order of position. The messages are not yet masked.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| lint::lint(self.context()))
    }

    /// Turns off `rules`, and drops what they have already found.
    pub fn disable(&mut self, rules: &[RuleId]) {
        self.settings.rules.levels.extend(rules.iter().map(|&rule| (rule, None)));
        self.findings
            .get_mut()
            .into_iter()
            .for_each(|all| all.retain(|it| !rules.contains(&it.rule)));
    }

    /// Locates and masks `findings`, which are in order of position.
    pub fn report(&self, path: &str, findings: &[Finding], detail: Detail) -> FileReport {
        report::locate(path, self.context(), findings, detail)
    }

    pub fn header(&self) -> Option<Masked<Header>> {
        Some(self.masker().header(self.transcript.header.as_ref()?))
    }

    /// The conversation with this number, or all of them for `None`.
    pub fn conversations(&self, number: Option<usize>) -> &[model::Conversation] {
        let all = &self.transcript.conversations[..];
        let own = |number| all.get(self.index_of(number)).map(std::slice::from_ref);
        number.map_or(all, |number| own(number).unwrap_or_default())
    }

    /// The index in the transcript of the conversation with this number.
    pub fn index_of(&self, number: usize) -> usize {
        number.wrapping_sub(self.offset.conversations + 1)
    }

    /// How far the next part of a data set is from this one.
    pub fn length(&self, rows: Rows) -> Offset {
        let Document { source, values, damage, .. } = &self.document;
        let end = source
            .positions(&[source.len() - u64::from(rows == Rows::Array && source.len() > 0)])[0];
        let array = values.first().or_else(|| Some(&damage.first()?.salvaged.as_ref()?.node));
        let items = array.filter(|_| rows == Rows::Array).map_or(0, |array| array.items().len());
        let conversations = self.transcript.conversations.len();
        Offset { lines: end.line - 1, columns: end.column - 1, items, conversations }
    }

    /// Numbers the lines and conversations of a part that has just been read as its file does.
    pub fn at(mut self, offset: Offset) -> Self {
        self.transcript.conversations.iter_mut().for_each(|it| it.number += offset.conversations);
        Self { offset, ..self }
    }

    /// The analyses of [`Self::conversations`].
    pub fn analyses(&self, number: Option<usize>) -> impl Iterator<Item = &Analysis> {
        self.conversations(number).iter().map(|conversation| self.analysis(conversation))
    }

    fn analysis(&self, conversation: &model::Conversation) -> &Analysis {
        let analyse = |conversation: &_, subagents: Subagents<'_>| {
            let conversation = self.masker().conversation(conversation);
            let run = analysis::analyse(
                &conversation,
                subagents,
                &self.settings.vocabulary,
                Extent::Whole,
            );
            Analysis { conversation, run }
        };
        self.after_subagents(conversation, &self.analyses, |it| &it.run, analyse)
    }

    /// For each conversation, the indexes of those that it started.
    pub fn subagents(&self) -> &[Vec<usize>] {
        self.subagents.get_or_init(|| subagents::of(&self.transcript.conversations))
    }

    /// Fills a conversation's slot in `cache`, after those of the subagents that it needs.
    fn after_subagents<'a, T>(
        &self,
        conversation: &model::Conversation,
        cache: &'a [OnceLock<Box<T>>],
        run_of: fn(&T) -> &Run,
        analyse: impl Fn(&model::Conversation, Subagents<'_>) -> T,
    ) -> &'a T {
        let all = &self.transcript.conversations;
        let subagents = self.subagents();
        let fill = |index: usize| -> &T {
            cache[index].get_or_init(|| {
                let mut runs = Subagents::default();
                for (it, done) in
                    subagents[index].iter().filter_map(|&it| Some((it, cache[it].get()?)))
                {
                    let call =
                        self.masker().text(all[it].started_by.as_deref().unwrap_or_default());
                    runs.entry(call.as_str().into()).or_default().push(run_of(done));
                }
                Box::new(analyse(&all[index], runs))
            })
        };
        let mut needed = vec![self.index_of(conversation.number)];
        let mut next = 0;
        while let Some(&index) = needed.get(next) {
            needed.extend(subagents[index].iter().filter(|&&it| cache[it].get().is_none()));
            next += 1;
        }
        needed[1..].iter().rev().for_each(|&index| _ = fill(index));
        fill(needed[0])
    }

    /// True if masking changes the header or one of [`Self::conversations`].
    pub fn masks_secret(&self, number: Option<usize>) -> bool {
        self.header().is_some_and(|header| header.changed)
            || self.analyses(number).any(|analysis| analysis.conversation.changed)
    }

    /// Converts the file. The text keeps its secrets; [`Self::describe`] masks the losses.
    pub fn convert(&self, asked: &Conversion<'_>) -> Result<Converted, Masked> {
        let converted = formats::convert(&self.document, &self.transcript, asked);
        converted.map_err(|error| self.masker().message(&error.to_string()))
    }

    /// The losses of a conversion of this file.
    pub fn describe(&self, converted: &Converted) -> Vec<DescribedLoss> {
        DescribedLoss::all(&converted.losses, self.masker())
    }

    /// True if the file seems meant as a transcript, whether or not it could be read.
    /// `may_be_prose` says that its name does not promise JSON.
    pub fn seems_transcript(&self, may_be_prose: bool) -> bool {
        let document = &self.document;
        let bytes_of = |span| document.source.bytes(span);
        self.transcript.format.is_some()
            || self.transcript.is_refused
            || formats::shows_signs(&document.values, &document.damaged(), may_be_prose, bytes_of)
    }
}

impl Cache for Recording {
    fn scan(&self) -> &Scan {
        self.scan.get_or_init(|| Scan::of(&self.document, &self.transcript, &self.settings.privacy))
    }

    fn run(&self, conversation: &model::Conversation, extent: Extent) -> &Run {
        // A finding quotes the answer, so a file with secrets needs the masked copy.
        if self.masker().has_secrets()
            || self.analyses[self.index_of(conversation.number)].get().is_some()
        {
            return &self.analysis(conversation).run;
        }
        let analyse = |conversation: &model::Conversation, subagents: Subagents<'_>| {
            // All of a subagent's work is evidence for the conversation that started it.
            let extent =
                conversation.started_by.as_ref().map_or(extent, |_| Extent::Faults(usize::MAX));
            analysis::analyse(conversation, subagents, &self.settings.vocabulary, extent)
        };
        self.after_subagents(conversation, &self.runs, |run| run, analyse)
    }
}
