//! Compares the prompts and results that an agent sends with those of the recording.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::input::json::Str;
use crate::model::{Conversation, Flag, MessageId, Role};
use crate::text::{printable, quote, shorten};

const MARKER: &str = "[REDACTED";

/// What a request gives the model, apart from the model's own replies.
#[derive(Default)]
pub struct Inputs<'a> {
    instructions: Vec<Cow<'a, str>>,
    items: Vec<Input<'a>>,
    /// How many of the items come before the last reply.
    earlier: usize,
}

struct Input<'a> {
    /// For a result, its call's place among all calls, and its tool.
    call: Option<(usize, &'a str)>,
    call_id: Option<&'a Str>,
    text: Cow<'a, str>,
}

/// The ids of the calls that the provider ran, whose results are part of a reply.
pub fn provider_calls<'a>(all: &'a Conversation, ids: &[MessageId]) -> HashSet<&'a Option<Str>> {
    let (mut calls, mut found) = (HashMap::default(), HashSet::default());
    for message in ids.iter().map(|&id| &all[id]) {
        calls.extend(message.calls().filter(|it| it.built_in).map(|it| (&it.id, message.span())));
        let is_inside = |id: &&_| calls.get(id).is_some_and(|reply| reply.contains(message.span()));
        found.extend(message.results().map(|result| &result.call_id).filter(is_inside));
    }
    found
}

impl<'a> Inputs<'a> {
    pub fn of(conversation: &'a Conversation, sent: &[MessageId]) -> Self {
        let own = provider_calls(conversation, sent);
        let (mut inputs, mut calls, mut count) = (Self::default(), HashMap::default(), 0);
        for message in sent.iter().map(|&id| &conversation[id]) {
            match &message.role {
                role if role.gives_instructions() => inputs.instructions.push(message.text()),
                Role::Assistant => inputs.earlier = inputs.items.len(),
                Role::User => {
                    inputs.items.push(Input { call: None, call_id: None, text: message.text() })
                }
                _ => {}
            }
            for call in message.calls() {
                count += 1;
                calls.insert(&call.id, (count, call.name.as_str()));
            }
            for result in message.results().filter(|it| it.flag != Some(Flag::Running)) {
                let call = Some(calls.get(&result.call_id).copied().unwrap_or_default());
                let input = Input { call, call_id: result.call_id.as_ref(), text: result.text() };
                inputs.items.extend((!own.contains(&result.call_id)).then_some(input));
            }
        }
        // Tools that run in parallel finish in any order.
        let batches = inputs.items.chunk_by_mut(|a, b| a.call.is_some() && b.call.is_some());
        batches.for_each(|batch| batch.sort_by_key(|input| input.call.map(|(place, _)| place)));
        inputs
    }

    /// Leaves out what the agent need not send, if it `continues` what the provider stores.
    pub fn unless_stored(mut self, given: &Inputs<'_>, continues: bool) -> Self {
        if continues {
            self.items
                .drain(..self.earlier.min(self.items.len().saturating_sub(given.items.len())));
        }
        self
    }

    /// The index of the first input that `given` lacks, adds or has otherwise.
    pub fn first_difference(&self, given: &Inputs<'_>) -> Option<usize> {
        (0..self.items.len().max(given.items.len())).find(|&at| {
            !self.items.get(at).zip(given.items.get(at)).is_some_and(|(recorded, given)| {
                recorded.call.is_some() == given.call.is_some() && fits(&recorded.text, &given.text)
            })
        })
    }

    /// True if `given` has results for the same calls.
    pub fn are_for_same_calls(&self, given: &Inputs<'_>) -> bool {
        self.items.iter().map(|it| it.call_id).eq(given.items.iter().map(|it| it.call_id))
    }

    /// True if both have instructions, and they differ.
    pub fn has_other_instructions(&self, given: &Inputs<'_>) -> bool {
        let [recorded, given] = [&self.instructions, &given.instructions].map(|it| it.join("\n"));
        !recorded.is_empty() && !given.is_empty() && !fits(&recorded, &given)
    }

    /// Says where the inputs at `at` first differ, and shows both there.
    pub fn describe(&self, given: &Inputs<'_>, at: usize, mask: &dyn Fn(&str) -> String) -> String {
        let (recorded, given) = (self.items.get(at), given.items.get(at));
        let kind = |input: &Input<'_>| match input.call {
            None => "a prompt".into(),
            Some((_, "")) => "a result".into(),
            Some((_, tool)) => format!("the result of {}", quote(&mask(tool))),
        };
        let texts = [recorded, given].map(|it| it.map(|it| mask(&it.text)).unwrap_or_default());
        let [old, new] = texts.each_ref().map(|it| it.split('\n').collect::<Vec<_>>());
        let (place, line) = match (recorded, given) {
            (Some(recorded), Some(given)) if recorded.call.is_some() == given.call.is_some() => {
                let line = old.iter().zip(&new).take_while(|(old, new)| fits(old, new)).count();
                let line = if line == old.len().max(new.len()) { 0 } else { line };
                let number =
                    (old.len().max(new.len()) > 1).then(|| format!("line {} of ", line + 1));
                (format!("in {}{}", number.unwrap_or_default(), kind(recorded)), line)
            }
            _ => {
                let [recorded, given] =
                    [recorded, given].map(|it| it.map_or("nothing".into(), kind));
                (format!("in that it has {given} where the recording has {recorded}"), 0)
            }
        };
        let lines = [recorded.and(old.get(line)), given.and(new.get(line))];
        let same = lines[0].zip(lines[1]).map_or(0, |(old, new)| {
            old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count()
        });
        let [old, new] = lines.map(|line| line.map_or("(nothing)".into(), |it| excerpt(it, same)));
        format!("{place}\n  recorded: {old}\n      sent: {new}")
    }
}

/// True if `given` is `recorded`, in which a redaction's marker stands for any text.
fn fits(recorded: &str, given: &str) -> bool {
    let mut pieces = recorded.split(MARKER);
    let Some(mut rest) = given.strip_prefix(pieces.next().unwrap_or_default()) else {
        return false;
    };
    let mut pieces: Vec<_> =
        pieces.map(|it| it.split_once(']').map_or(it, |(_, after)| after)).collect();
    let Some(last) = pieces.pop() else { return rest.is_empty() };
    pieces.into_iter().all(|piece| rest.split_once(piece).map(|(_, after)| rest = after).is_some())
        && rest.ends_with(last)
}

/// Quotes the part of `line` around its character at `at`.
fn excerpt(line: &str, at: usize) -> String {
    const WIDTH: usize = 80;
    let skipped = if at < WIDTH * 3 / 4 { 0 } else { at - WIDTH / 4 };
    let rest: String = line.chars().skip(skipped).take(WIDTH + 1).collect();
    format!("\"{}{}\"", if skipped > 0 { "…" } else { "" }, printable(&shorten(&rest, WIDTH)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_stands_for_any_text() {
        let recorded = "in [REDACTED: home folder]/a, by [REDACTED: email address].";
        assert!(fits(recorded, "in /srv/x/a, by someone.") && fits(recorded, recorded));
        assert!(!fits(recorded, "in /srv/x/b, by someone.") && !fits(recorded, "in /a, by x"));
        assert!(fits("same", "same") && !fits("same", "same and more") && !fits("", "x"));
    }

    #[test]
    fn a_long_line_is_shown_where_it_differs() {
        let line = format!("{}!", "é".repeat(200));
        assert_eq!(excerpt(&line, 200), format!("\"…{}!\"", "é".repeat(20)));
    }
}
