//! Reads the command that a small agent's model writes in a fenced block, and the output that comes
//! back in the user's role.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Located, briefing, make_result, markup, split_texts, thought};
use crate::input::Source;
use crate::input::json::Node;
use crate::model::{Arguments, Call, Conversation, Flag, Message, Part, Role, Text};
use crate::text::split_at;

/// The labels of an ordinary block of shell code, which is a command only if the run shows that.
const SHELLS: &[&str] = &["bash", "sh", "shell", ""];

/// How an agent starts a command's output, and what that says of the command.
const OUTPUT_STARTS: &[(&str, Option<Flag>)] = &[
    ("<returncode>", None),
    ("Observation:", None),
    ("OBSERVATION:", None),
    ("<exception>", Some(Flag::Failed)),
    ("The last command <command>", Some(Flag::Failed)),
    ("Command not executed. The user rejected", Some(Flag::Denied)),
];

/// The one command in a reply.
struct Block<'a> {
    label: &'a str,
    command: &'a str,
    range: Range<usize>,
}

/// Reads the commands and their output. A block is a command if marked output follows it. Every
/// block is, once the run has shown that and its instructions ask for such blocks.
pub(super) fn read(conversation: &mut Conversation, source: &Source) {
    let output = |position: usize| {
        Some(&conversation[*conversation.timeline.get(position + 1)?])
            .filter(|it| it.role == Role::User)
    };
    let mut replies = Vec::new();
    let (mut is_shown, mut is_asked_for) = (false, false);
    for (position, message) in
        conversation.messages().enumerate().filter(|it| it.1.role == Role::Assistant)
    {
        let text = message.text();
        let Some(Block { label, .. }) = block(&text) else { continue };
        let is_marked = output(position).is_some_and(|next| mark(next).is_some());
        is_shown |= is_marked || output(position).is_some() && !SHELLS.contains(&label);
        if replies.is_empty() {
            is_asked_for = briefing(conversation).any(|it| it.contains(&format!("```{label}\n")));
        }
        replies.push((position, is_marked));
    }
    let is_every = is_shown && is_asked_for;
    for (position, _) in replies.into_iter().filter(|&(_, is_marked)| is_marked || is_every) {
        let Conversation { pool, timeline, .. } = conversation;
        let reply = &mut pool[timeline[position].0 as usize];
        split_texts(reply, |said| split(said, source));
        let next = timeline.get(position + 1).filter(|_| reply.calls().next().is_some());
        if let Some(next) =
            next.map(|id| &mut pool[id.0 as usize]).filter(|it| it.role == Role::User)
        {
            let flag = mark(next).flatten();
            make_result(next).results_mut().for_each(|result| result.flag = flag);
        }
    }
}

/// If only a program would have written `message`, what it says of the command.
fn mark(message: &Message) -> Option<Option<Flag>> {
    let text = message.text();
    let text = text.trim();
    let is_json = text.starts_with('{') && text.contains("\"returncode\":");
    let known = OUTPUT_STARTS.iter().find(|(start, _)| text.starts_with(start));
    known.map(|(_, flag)| *flag).or((is_json || text.ends_with("\nbash-$")).then_some(None))
}

/// Finds the block of shell code in a reply, or else its only block, if that has no label. `None`
/// if there are several.
fn block(text: &str) -> Option<Block<'_>> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let label = r"bash|sh|shell|[a-z_-]*bash[_-](?:action|command)";
        markup::compile(&format!(r"```(?:{label})[ \t\r]*\n"))
    });
    let start = thought(text).map_or(0, |(_, end)| end);
    let fences: Vec<_> =
        text[start..].match_indices("```").take(3).map(|it| start + it.0).collect();
    if let [open, close] = fences[..]
        && let Some(command) = text[open + 3..close].strip_prefix('\n')
    {
        return Some(Block { label: "", command: command.trim(), range: open..close + 3 });
    }
    let labelled = |from: usize| {
        let opening = OPENING.find_at(text, from)?;
        let (command, rest) = split_at(&text[opening.end()..], "\n```")?;
        let range = opening.start()..text.len() - rest.len();
        Some(Block { label: opening.as_str()[3..].trim_end(), command: command.trim(), range })
    };
    labelled(*fences.first()?).filter(|first| labelled(first.range.end).is_none())
}

/// Splits a reply into its prose and its command.
pub(super) fn split(said: &Text, source: &Source) -> Option<Vec<Part>> {
    let (Block { command, range, .. }, located) = (block(&said.text)?, Located::new(said, source));
    let span = located.span(range.clone());
    let arguments = Node::object([("command", command.into())]).relocated(&|_| span);
    let call = Part::Call(Call::in_text("bash".into(), Arguments::Json(arguments), span));
    let (before, after) =
        (located.prose(0..range.start), located.prose(range.end..said.text.len()));
    Some(before.into_iter().chain([call]).chain(after).collect())
}
