//! Finds a task's final answer.

use std::cell::OnceCell;
use std::ops::Range;

use crate::analysis::claims::{self, Statement, Statements};
use crate::analysis::files::edits::first_text;
use crate::analysis::steps::output;
use crate::analysis::{Outcome, Step, Vocabulary};
use crate::input::json::{Span, Str};
use crate::model::{Call, Conversation, Message, MessageId, Part, Role};

/// The argument keys under which a closing tool, such as `finish`, takes the final answer.
const ANSWER_KEYS: &[&str] =
    &["message", "result", "answer", "final_answer", "summary", "response", "text"];

pub struct Answer {
    pub text: String,
    pub message: MessageId,
    statements: OnceCell<Statements>,
    /// False if it surely makes no claim.
    pub may_claim: bool,
    /// The strings that it is made of.
    words: Vec<(Str, Span)>,
    message_span: Span,
}

impl Answer {
    /// What it says. It is read on first use, as most answers say nothing that a verdict needs.
    pub fn statements(&self) -> &Statements {
        self.statements.get_or_init(|| claims::read(&self.text))
    }

    pub fn claim(&self) -> Option<&Statement> {
        self.may_claim.then(|| self.statements().claim.as_ref())?
    }

    /// The span of the string that holds its claim, or else of its first string.
    pub fn span(&self) -> Span {
        let holds_claim =
            |(text, _): &&(Str, Span)| self.claim().is_some_and(|it| text.contains(&it.text));
        let string = self.words.iter().find(holds_claim).or(self.words.first());
        string.map_or(self.message_span, |it| it.1)
    }
}

/// The answer of the task that has this part of the timeline and these steps.
pub fn find(
    conversation: &Conversation,
    timeline: Range<usize>,
    steps: &[Step],
    vocabulary: &Vocabulary,
) -> Option<Answer> {
    let is_reply = |id: &&MessageId| {
        let message = &conversation[**id];
        message.role == Role::Assistant
            && !message.injected
            && (message.calls().next().is_some() || !message.text().trim().is_empty())
    };
    let &message = conversation.timeline[timeline].iter().rfind(is_reply)?;
    let is_rejected = steps.iter().any(|step| {
        step.closing
            && step.call_message == message
            && matches!(step.outcome, Outcome::Error | Outcome::Denied)
    });
    let words = final_text(&conversation[message], vocabulary).filter(|_| !is_rejected)?;
    let text = joined(&words);
    // An agent that replies in JSON uses `task_complete` to say whether it is done.
    let reply = output::parse_container(&text);
    if reply.and_then(|reply| reply.get("task_complete")?.as_bool()) == Some(false) {
        return None;
    }
    let (may_claim, message_span) = (claims::may_claim(&text), conversation[message].span());
    Some(Answer { text, message, statements: OnceCell::new(), may_claim, words, message_span })
}

fn joined(words: &[(Str, Span)]) -> String {
    words.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join("\n")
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
    if let Some(call) = message.calls().find(|call| vocabulary.is_closing(call)) {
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
