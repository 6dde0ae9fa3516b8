//! Sums up a conversation as one row of a table. `list` prints these fields, so they are stable.

use serde::Serialize;

use super::figures::{name, preview};
use super::{Tone, title, verdict};
use crate::analysis::{Claim, Ending, Outcome, Tests, prompt_text};
use crate::lint::report::Counts;
use crate::recording::{Analysis, Recording, Usage};

const PROMPT_CHARACTERS: usize = 200;

#[derive(Serialize)]
pub struct Overview {
    pub conversation: usize,
    pub format: Option<&'static str>,
    pub model: Option<String>,
    /// The start of the first prompt, as one line.
    pub prompt: Option<String>,
    pub tasks: usize,
    pub steps: usize,
    pub failed: usize,
    /// This and the next two are those of the last task.
    pub tests: Option<Tests>,
    pub claim: Option<Claim>,
    pub ending: Option<Ending>,
    #[serde(flatten)]
    pub usage: Usage,
    pub errors: usize,
    pub warnings: usize,
    /// For a subagent, the id of the call that started it.
    pub started_by: Option<String>,
    #[serde(skip)]
    pub title: Option<String>,
    /// The key of the last verdict's headline.
    #[serde(skip)]
    pub headline: Option<(&'static str, Tone)>,
}

impl Overview {
    /// A row for conversation `number`, or for each if it is `None`. A finding that is in no
    /// conversation counts for the first, so that the rows add up to what `check` reports.
    pub fn of_each(recording: &Recording, number: Option<usize>) -> Vec<Self> {
        let mut counts = vec![Counts::default(); recording.transcript.conversations.len()];
        for finding in recording.findings() {
            let own = counts.get_mut(finding.conversation.unwrap_or(1) - 1);
            own.into_iter().for_each(|own| *own = own.add(Counts::of([finding.level])));
        }
        let row = |it: &Analysis| {
            Self::new(recording, it, counts[recording.index_of(it.conversation.number)])
        };
        recording.analyses(number).map(row).collect()
    }

    fn new(recording: &Recording, analysis: &Analysis, counts: Counts) -> Self {
        let Analysis { conversation, run } = analysis;
        let prompt = run.tasks.iter().find_map(|task| task.prompt);
        let prompt = prompt.map(|id| prompt_text(&conversation[id]));
        let last = run.tasks.last();
        Self {
            conversation: conversation.number,
            format: recording.transcript.format,
            model: conversation.model_name().map(|model| name(model)),
            prompt: prompt.as_ref().map(|text| preview(text, PROMPT_CHARACTERS)),
            tasks: run.tasks.len(),
            steps: run.steps.len(),
            failed: run.steps.iter().filter(|step| step.outcome == Outcome::Error).count(),
            tests: last.map(|task| task.tests),
            claim: last.map(|task| task.claim),
            ending: last.map(|task| task.ending),
            usage: analysis.usage(),
            errors: counts.errors,
            warnings: counts.warnings,
            started_by: conversation.started_by.as_deref().map(name),
            title: prompt.map(|text| title::of(&text)).filter(|title| !title.is_empty()),
            headline: last.map(verdict::headline),
        }
    }
}
