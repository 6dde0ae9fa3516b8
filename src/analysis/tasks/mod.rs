//! Splits a run into tasks, and derives each task's verdict from its steps and its answer.

pub mod answer;
mod evidence;
pub mod prompt;
mod verdict;

use std::ops::Range;

use self::evidence::Evidence;
use super::events::Event;
use super::files::undone;
use super::{Extent, Step, Task, Vocabulary};
use crate::model::{Conversation, MessageId, Role};

fn is_prompt(conversation: &Conversation, injected: &[MessageId], id: MessageId) -> bool {
    let message = &conversation[id];
    message.role == Role::User
        && injected.binary_search(&id).is_err()
        && prompt::has_content(message)
}

/// Each task's part of the timeline.
pub fn ranges(conversation: &Conversation, injected: &[MessageId]) -> Vec<Range<usize>> {
    let timeline = &conversation.timeline;
    let mut starts: Vec<usize> =
        (0..timeline.len()).filter(|&at| is_prompt(conversation, injected, timeline[at])).collect();
    // Tool calls before the first prompt form a task of their own, but a greeting does not.
    let unprompted = match starts.first() {
        Some(&first) => conversation.messages().take(first).any(|it| it.calls().next().is_some()),
        None => conversation.messages().any(|message| message.role == Role::Assistant),
    };
    if unprompted {
        let first_turn = conversation.messages().position(|m| !m.role.gives_instructions());
        starts.insert(0, first_turn.unwrap_or(0));
    }
    let ends = starts.iter().skip(1).copied().chain([timeline.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// Finds the tasks, and marks in `events` the changes that each one undid.
pub fn tasks(
    conversation: &Conversation,
    steps: &[Step],
    events: &mut [Event],
    injected: &[MessageId],
    vocabulary: &Vocabulary,
    extent: Extent,
) -> Vec<Task> {
    let (timeline, mut evidence) = (&conversation.timeline, Evidence::default());
    let task = |Range { start, end }| {
        let step_at = |position| steps.partition_point(|step| step.position < position);
        let range = step_at(start)..step_at(end);
        let event_at = |steps_before| events.partition_point(|event| event.step <= steps_before);
        let own = event_at(range.start)..event_at(range.end);
        let events = &mut events[own];
        undone::mark(events);
        evidence.add_task(events);
        if extent != Extent::Whole && evidence.supports_any_claim() {
            return None;
        }
        let answer = answer::find(conversation, start..end, &steps[range.clone()], vocabulary);
        let prompt = Some(timeline[start]).filter(|&id| is_prompt(conversation, injected, id));
        let mut task = verdict::task(prompt, start..end, range, &evidence, answer);
        // A command in a form that is not read makes no step, but its output shows that it ran.
        let mut messages = timeline[start..end].iter().map(|&id| &conversation[id]);
        task.is_doubtful |= task.steps.is_empty() && messages.any(prompt::is_command_output);
        task.is_doubtful |= conversation.pairing.continues;
        Some(task)
    };
    let ranges = ranges(conversation, injected).into_iter();
    ranges.take_while(|range| extent.includes(range.start)).filter_map(task).collect()
}
