//! Parts of a conversation, for lessons and for `--steps`.

use foldhash::HashSet;

use super::{Conversation, Entry, Request, Step, Voice};
use crate::text::count;

/// What goes with chosen steps, beside the model's words that lead to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surroundings {
    Nothing,
    TaskAndRequests,
}

impl Entry {
    pub fn steps(&self) -> &[Step] {
        if let Self::Steps { steps } = self { steps } else { &[] }
    }

    pub fn steps_mut(&mut self) -> &mut [Step] {
        if let Self::Steps { steps } = self { steps } else { &mut [] }
    }

    fn speaks_as(&self, voices: &[Voice]) -> bool {
        matches!(self, Self::Message(message) if voices.contains(&message.voice))
    }
}

impl Conversation {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.entries.iter().flat_map(Entry::steps)
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Request(request) => Some(request),
            _ => None,
        })
    }

    /// These steps, with what leads to each and all that is said between neighbours.
    pub fn selection(&self, numbers: &[usize], surroundings: Surroundings) -> Vec<Entry> {
        let chosen: HashSet<usize> = numbers.iter().copied().collect();
        let in_context = surroundings == Surroundings::TaskAndRequests;
        let mut selection = Vec::new();
        let mut task = None;
        for stretch in self.entries.split_inclusive(|entry| !entry.steps().is_empty()) {
            let Some((group, before)) = stretch.split_last() else { continue };
            let first = group.steps().iter().map(|step| step.number).find(|n| chosen.contains(n));
            if first.is_some_and(|number| chosen.contains(&(number - 1))) {
                selection.extend(stretch);
                continue;
            }
            task = before.iter().rfind(|entry| entry.speaks_as(&[Voice::User])).or(task);
            if first.is_some() {
                let leads = |entry: &&Entry| {
                    entry.speaks_as(&[Voice::Model, Voice::Reasoning])
                        || matches!(entry, Entry::Request(_))
                };
                let lead = before.iter().rev().take_while(leads).count();
                selection.extend(task.take().filter(|_| in_context));
                selection.extend(&stretch[before.len() - lead..]);
            }
        }
        let kept = |entry: &Entry| match entry {
            Entry::Verdict(_) => None,
            Entry::Request(_) if !in_context => None,
            Entry::Steps { steps } => {
                let steps = steps.iter().filter(|step| chosen.contains(&step.number));
                Some(Entry::Steps { steps: steps.cloned().collect() })
            }
            other => Some(other.clone()),
        };
        selection.into_iter().filter_map(kept).collect()
    }

    /// The conversation with only these steps, and a remark that says so.
    pub fn excerpt(&self, numbers: &[usize]) -> Self {
        let entries = self.selection(numbers, Surroundings::TaskAndRequests);
        let shown = entries.iter().flat_map(Entry::steps).count();
        let mut excerpt = Self { entries, chart: None, ..self.clone() };
        let all = count(self.steps().count(), "step");
        excerpt.remarks.push(format!("This is an excerpt: {shown} of {all}."));
        excerpt
    }

    /// Each task's entries, which end with its verdict.
    fn tasks(&self) -> impl Iterator<Item = &[Entry]> {
        let is_verdict = |entry: &Entry| matches!(entry, Entry::Verdict(_));
        self.entries.split_inclusive(is_verdict).filter(move |t| t.last().is_some_and(is_verdict))
    }

    /// A task's answer and verdict; by default the last task's.
    pub fn conclusion(&self, task: Option<usize>) -> Vec<Entry> {
        let entries = match task {
            Some(number) => self.tasks().nth(number.wrapping_sub(1)),
            None => self.tasks().last(),
        };
        let concludes = |entry: &&Entry| {
            entry.speaks_as(&[Voice::Answer]) || matches!(entry, Entry::Verdict(_))
        };
        entries.unwrap_or_default().iter().filter(concludes).cloned().collect()
    }

    /// The steps that changed a file; by default in any task.
    pub fn changes(&self, task: Option<usize>) -> Vec<&Step> {
        let tasks = self.tasks().zip(1..).filter(|(_, number)| task.is_none_or(|n| n == *number));
        let steps = tasks.flat_map(|(entries, _)| entries).flat_map(Entry::steps);
        steps.filter(|step| !step.changed.is_empty()).collect()
    }

    /// A request with the list of all that it sent.
    pub fn request_in_full(&self, number: usize) -> Option<Request> {
        let mut request = self.requests().find(|request| request.number == number)?.clone();
        let mention = |id: &crate::model::MessageId| self.catalogue[id.0 as usize].clone();
        request.sent = request.messages.iter().map(mention).collect();
        Some(Request { open: true, ..request })
    }
}
