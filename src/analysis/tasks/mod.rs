//! Splits a run into tasks, and derives each task's verdict from its steps and its answer.

pub mod prompt;

use std::ops::Range;

use super::files::edits::first_text;
use super::steps::output;
use super::{Claim, Ending, Outcome, Step, Task, TestReport, Tests, Vocabulary, claims};
use crate::input::json::{Span, Str};
use crate::model::{Call, Conversation, Message, MessageId, Part, Role};

/// The argument keys under which a closing tool, such as `finish`, takes the final answer.
const ANSWER_KEYS: &[&str] =
    &["message", "result", "answer", "final_answer", "summary", "response", "text"];

/// True if any message that could be a final answer claims that tests pass. This is a cheap
/// pre-check: if it is false, the full analysis would find no claim.
pub fn may_claim(conversation: &Conversation, vocabulary: &Vocabulary) -> bool {
    let mut replies = conversation.messages().filter(|message| message.role == Role::Assistant);
    replies.any(|message| {
        final_text(message, vocabulary).is_some_and(|words| find_claim(&words).is_some())
    })
}

pub fn tasks(
    conversation: &Conversation,
    steps: &[Step],
    injected: &[MessageId],
    vocabulary: &Vocabulary,
) -> Vec<Task> {
    let timeline = &conversation.timeline;
    let is_prompt = |id: MessageId| {
        let message = &conversation[id];
        message.role == Role::User
            && injected.binary_search(&id).is_err()
            && prompt::has_content(message)
    };
    let mut starts: Vec<usize> =
        (0..timeline.len()).filter(|&at| is_prompt(timeline[at])).collect();
    // Tool calls before the first prompt form a task of their own, but a greeting does not.
    let unprompted = match starts.first() {
        Some(&first) => steps.first().is_some_and(|step| step.position < first),
        None => conversation.messages().any(|message| message.role == Role::Assistant),
    };
    if unprompted {
        let first_turn = conversation.messages().position(|m| !m.role.gives_instructions());
        starts.insert(0, first_turn.unwrap_or(0));
    }
    let ends = starts.iter().skip(1).copied().chain([timeline.len()]);
    let task = |(&start, end)| {
        let step_at = |position| steps.partition_point(|step| step.position < position);
        let prompt = Some(timeline[start]).filter(|&id| is_prompt(id));
        let mut task = verdict(prompt, start..end, step_at(start)..step_at(end), steps);
        add_answer(&mut task, conversation, steps, vocabulary);
        task
    };
    starts.iter().zip(ends).map(task).collect()
}

/// Builds a task from its steps. The answer and claim are filled in by `add_answer`.
fn verdict(
    prompt: Option<MessageId>,
    timeline: Range<usize>,
    range: Range<usize>,
    steps: &[Step],
) -> Task {
    let steps = &steps[range.clone()];
    let mut seen = foldhash::HashSet::default();
    let paths = steps.iter().flat_map(|step| &step.changed);
    let last_test = steps.iter().rfind(|step| step.tests.is_some());
    let last_change_step = steps.iter().rfind(|step| step.changes_files()).map(|step| step.number);
    let tests = match last_test.map(|step| (step, step.tests)) {
        None => Tests::NotRun,
        Some((step, _)) if step.changed_after_tests || last_change_step > Some(step.number) => {
            Tests::Stale
        }
        Some((_, Some(TestReport::Passed { .. }))) => Tests::Passed,
        Some((_, Some(TestReport::Failed { .. }))) => Tests::Failed,
        Some(_) => Tests::Unknown,
    };
    Task {
        prompt,
        timeline,
        steps: range,
        answer: None,
        changed: paths.filter(|path| seen.insert(*path)).cloned().collect(),
        tests,
        claim: Claim::None,
        claim_words: None,
        ending: Ending::Stopped,
        last_test_step: last_test.map(|step| step.number),
        last_change_step,
    }
}

fn add_answer(
    task: &mut Task,
    conversation: &Conversation,
    steps: &[Step],
    vocabulary: &Vocabulary,
) {
    let is_reply = |id: &&MessageId| {
        let message = &conversation[**id];
        message.role == Role::Assistant
            && !message.injected
            && (message.calls().next().is_some() || !message.text().trim().is_empty())
    };
    let Some(&last) = conversation.timeline[task.timeline.clone()].iter().rfind(is_reply) else {
        return;
    };
    let is_rejected = steps[task.steps.clone()].iter().any(|step| {
        step.closing
            && step.call_message == last
            && matches!(step.outcome, Outcome::Error | Outcome::Denied)
    });
    let Some(words) = final_text(&conversation[last], vocabulary).filter(|_| !is_rejected) else {
        return;
    };
    let text = words.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join("\n");
    // An agent that replies in JSON uses `task_complete` to say whether it is done.
    let reply = output::parse_container(&text);
    if reply.and_then(|reply| reply.get("task_complete")?.as_bool()) == Some(false) {
        return;
    }
    task.ending = Ending::Answered;
    task.answer = (!text.trim().is_empty()).then_some((text, last));
    task.claim_words = find_claim(&words);
    task.claim = match task.tests {
        _ if task.claim_words.is_none() => Claim::None,
        Tests::Passed => Claim::Supported,
        Tests::Failed => Claim::Contradicted,
        _ => Claim::Unproven,
    };
}

fn find_claim(words: &[(Str, Span)]) -> Option<(String, Span)> {
    words.iter().find_map(|(text, span)| Some((claims::find(text)?.to_owned(), *span)))
}

/// The text that would be the final answer if the run ended here. `None` if a call is pending.
fn final_text(message: &Message, vocabulary: &Vocabulary) -> Option<Vec<(Str, Span)>> {
    let said = |parts: &[Part]| {
        let text = |part: &Part| match part {
            Part::Text(text) | Part::Refusal(text) => Some((text.text.clone(), text.span)),
            _ => None,
        };
        parts.iter().filter_map(text).collect::<Vec<_>>()
    };
    if let Some(call) = message.calls().find(|call| vocabulary.is_closing_tool(&call.name)) {
        return Some(closing_message(call).map_or_else(|| said(&message.parts), |text| vec![text]));
    }
    // For a tool run by the provider, the call and its result are both inside the reply.
    match message.parts.iter().rposition(|part| matches!(part, Part::Call(_) | Part::Result(_))) {
        None => Some(said(&message.parts)),
        Some(at) if matches!(message.parts[at], Part::Result(_)) => {
            Some(said(&message.parts[at..])).filter(|words| !words.is_empty())
        }
        Some(_) => None,
    }
}

fn closing_message(call: &Call) -> Option<(Str, Span)> {
    let arguments = call.arguments.object()?;
    let text = first_text(&arguments, ANSWER_KEYS).filter(|text| !text.trim().is_empty())?;
    Some((text.into(), call.arguments_span))
}
