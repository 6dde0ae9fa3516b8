//! Cuts a conversation down to some of its steps, for `convert --steps`.

use foldhash::HashSet;

use super::Recording;
use crate::analysis::{self, Caveat, Claim, Run, Step, Subagents, Task, Tests};
use crate::input::json::{Node, Span};
use crate::model::{Conversation, Loss, Message, MessageId, Part, Role, Text};

/// Some steps of a conversation, with its instructions and the prompts of their tasks.
pub struct Cut {
    pub conversation: Conversation,
    /// What was lost beside the steps that were not asked for.
    pub losses: Vec<Loss>,
}

impl Recording {
    /// Cuts conversation `whole` down to the steps with these sorted `numbers`.
    ///
    /// A task keeps its answer only if it keeps its last step, and if the steps that are left give
    /// the answer the verdict that it had. Otherwise an honest answer could seem false.
    pub fn cut(&self, whole: &Conversation, numbers: &[usize]) -> Cut {
        let run = &self.analysis(whole).run;
        let mut kept = kept_steps(run, numbers);
        let mut tasks: Vec<(&Task, bool)> = (run.tasks.iter())
            .filter(|task| kept[task.steps.clone()].contains(&true))
            .map(|task| (task, kept[task.steps.end - 1]))
            .collect();
        let masked = self.masker().conversation(&build(whole, run, &kept, &tasks));
        let after = analysis::analyse(
            &masked,
            Subagents::default(),
            &self.settings.vocabulary,
            analysis::Extent::Whole,
        );
        let mut losses = Vec::new();
        for ((task, has_answer), after) in tasks.iter_mut().zip(&after.tasks) {
            let misleads =
                matches!(after.tests, Tests::Passed | Tests::Failed) && after.tests != task.tests;
            if after.answer.is_some() && (misleads || judged(task) != judged(after)) {
                losses.push(Loss::CutAnswer);
                *has_answer = false;
                // A closing call, such as `finish`, is part of the answer.
                let last = task.steps.clone().rev().filter(|&at| kept[at]);
                let closing = Vec::from_iter(last.take_while(|&at| run.steps[at].closing));
                closing.into_iter().for_each(|at| kept[at] = false);
            }
        }
        let is_kept = |id: &str| {
            run.steps.iter().any(|it| kept[it.number - 1] && it.call.id.as_deref() == Some(id))
        };
        let mut started =
            self.transcript.conversations.iter().filter_map(|it| it.started_by.as_deref());
        losses.extend(started.any(is_kept).then_some(Loss::CutSubagent));
        losses.extend((whole.requests.len() > 1).then_some(Loss::RequestBounds));
        Cut { conversation: build(whole, run, &kept, &tasks), losses }
    }
}

impl Cut {
    /// Ends it with an empty reply if it ends in a result. A course recording holds a result only
    /// in the request that sends it, and each request has a reply.
    pub fn end_in_reply(&mut self) {
        if self.conversation.messages().next_back().is_some_and(|it| it.role != Role::Assistant) {
            let raw = Node::object([("role", "assistant".into()), ("content", "".into())]);
            let parts = vec![Part::Text(Text::default())];
            self.conversation.push(Message {
                role: Role::Assistant,
                parts,
                raw,
                ..Message::default()
            });
            self.losses.push(Loss::CutEmptyReply);
        }
    }
}

/// How a task's answer is judged: its claim, and the caveats that weigh on that.
fn judged(task: &Task) -> (Claim, Vec<Caveat>) {
    let weighs = |caveat: &Caveat| match caveat {
        Caveat::TestsChanged | Caveat::EarlierFailure => task.claim == Claim::Supported,
        other => *other == Caveat::UnreportedFailure,
    };
    (task.claim, task.caveats.iter().map(|(caveat, _)| *caveat).filter(weighs).collect())
}

/// For each step, whether it stays. Calls that share one output stay or go together.
fn kept_steps(run: &Run, numbers: &[usize]) -> Vec<bool> {
    let is_chosen = |step: &Step| numbers.binary_search(&step.number).is_ok();
    let batches = run.steps.chunk_by(|a, b| a.position == b.position);
    let of_batch = |batch: &[Step]| {
        let is_whole =
            batch.iter().any(|step| step.call.shares_output) && batch.iter().any(is_chosen);
        batch.iter().map(|step| is_whole || is_chosen(step)).collect::<Vec<_>>()
    };
    batches.flat_map(of_batch).collect()
}

/// Copies what belongs to the `kept` steps of `tasks`. Each task says whether its answer stays.
fn build(whole: &Conversation, run: &Run, kept: &[bool], tasks: &[(&Task, bool)]) -> Conversation {
    let is_kept = |step: &Step| kept[step.number - 1];
    let results = run.steps.iter().filter(|step| is_kept(step));
    let results: HashSet<(MessageId, Span)> = results
        .filter_map(|step| step.result_message.zip(step.result.as_ref().map(|it| it.span)))
        .collect();
    let (pool, timeline, requests) = Default::default();
    let mut cut = Conversation { pool, timeline, requests, ..whole.clone() };
    let last_position = tasks.last().map_or(0, |(task, _)| task.timeline.end);
    for (position, &id) in whole.timeline[..last_position].iter().enumerate() {
        let next = run.steps.partition_point(|step| step.position < position);
        let mut calls = run.steps[next..].iter().take_while(|step| step.position == position);
        let task = tasks.iter().find(|(task, _)| task.timeline.contains(&position));
        let keeps_words = task.is_some_and(|&(task, has_answer)| {
            let follows_kept = next == task.steps.start || kept[next - 1];
            if task.prompt == Some(id) {
                true
            } else if calls.clone().next().is_some() {
                calls.clone().any(is_kept)
            } else if whole[id].role == Role::User {
                // What the agent adds after a step, such as a terminal's screen, is its output.
                follows_kept
            } else if next < task.steps.end {
                follows_kept && kept[next]
            } else {
                has_answer
            }
        });
        let mut message = whole[id].clone();
        message.parts.retain(|part| match part {
            Part::Call(_) => calls.next().is_some_and(is_kept),
            Part::Result(result) => results.contains(&(id, result.span)),
            _ => keeps_words || message.role.gives_instructions(),
        });
        if message.parts.len() < whole[id].parts.len() {
            // Its source no longer matches it, and so cannot be copied.
            message.raw = Node::default();
        }
        if !message.parts.is_empty() {
            cut.push(message);
        }
    }
    cut
}
