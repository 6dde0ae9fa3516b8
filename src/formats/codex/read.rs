//! Builds the conversation from a rollout's items, and takes from its events what items lack.

use foldhash::{HashMap, HashSet};

use super::mirrors::{self, Mirrors};
use super::tokens::Tokens;
use super::{RECORD, open};
use crate::formats::Input;
use crate::formats::read::tally::Tally;
use crate::formats::read::{fields, session, wrapper};
use crate::formats::responses::Items;
use crate::input::json::{Node, Span, Str};
use crate::model::{
    Conversation, Flag, Header, Loss, MediaKind, Message, Part, Remark, Role, Text, Transcript,
};

const BOOKKEEPING: &[&str] =
    &["inter_agent_communication", "inter_agent_communication_metadata", "state", "world_state"];

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let (mirrors, tokens) =
        (mirrors::find(input.whole_records()), Tokens::new(input.whole_records()));
    let mut rollout = Rollout { mirrors, tokens, ..Rollout::default() };
    // Room that is never filled costs no memory, while each move of a growing list does.
    rollout.items.messages.reserve(input.records.len());
    let (mut problems, mut gaps) = (Vec::new(), input.gaps.to_vec());
    for record in input.whole_records() {
        let known = problems.len();
        RECORD.check(record, &mut problems);
        let opened = open(record).filter(|(_, payload)| payload.is_object());
        let is_read = opened.is_some_and(|(kind, payload)| rollout.record(record, kind, payload));
        if !is_read && problems.len() > known {
            gaps.push(record.span);
        }
    }
    gaps.sort_unstable();
    problems.extend(std::mem::take(&mut rollout.unknown).into_note());
    let header = rollout.header.take();
    let span = Span::new(0, input.source.len());
    let conversations = vec![Conversation { gaps, span, ..rollout.finish() }];
    Transcript { header, conversations, problems, ..Transcript::default() }
}

#[derive(Default)]
struct Rollout {
    mirrors: Mirrors,
    items: Items,
    unknown: Tally,
    header: Option<Header>,
    instructions: Option<Message>,
    is_subagent: bool,
    model: Option<Str>,
    tokens: Tokens,
    /// The message index of each typed prompt.
    prompts: Vec<usize>,
    rewound: usize,
    /// The result flags that events report, by call id.
    flags: HashMap<Str, Flag>,
}

impl Rollout {
    /// Reads one record. Returns false if its type is unknown.
    fn record(&mut self, record: &Node, kind: &str, payload: &Node) -> bool {
        let message = match kind {
            "response_item" if payload.str("type") == Some("ghost_snapshot") => None,
            "response_item" => match self.items.read(payload, &mut self.unknown) {
                None => return false,
                message => message,
            },
            "event_msg" if self.mirrors.lone_events.contains(&record.span.start) => {
                event_message(payload)
            }
            "compacted" => {
                self.push(record, fields::compaction(payload));
                let summary = fields::text(payload, "message").filter(|text| !text.text.is_empty());
                summary.map(|text| Message {
                    injected: true,
                    ..fields::message(payload, Role::User, vec![Part::Text(text)])
                })
            }
            _ => {
                self.read_metadata(record, kind, payload);
                None
            }
        };
        message.into_iter().for_each(|message| self.push(record, message));
        true
    }

    fn push(&mut self, record: &Node, mut message: Message) {
        message.time = record.get("timestamp").and_then(fields::time);
        message.injected |= self.mirrors.injected_items.contains(&record.span.start);
        match message.role {
            Role::User if !message.injected => self.prompts.push(self.items.messages.len()),
            Role::Assistant => message.model = self.model.clone(),
            _ => {}
        }
        self.items.push(message);
    }

    /// Reads a record that is not a message: session metadata, turn context or an event.
    fn read_metadata(&mut self, record: &Node, kind: &str, payload: &Node) {
        match (kind, payload.str("type").unwrap_or_default()) {
            // A forked session repeats this record, and the first copy describes the fork.
            ("session_meta", _) if self.header.is_none() => self.start(record, payload),
            ("session_meta", _) => {}
            ("turn_context", _) => self.model = payload.string("model").or(self.model.take()),
            ("event_msg", "token_count") | ("token_usage_record", _) => {
                self.tokens.count(record, payload, &mut self.items);
            }
            ("event_msg", "thread_rolled_back") => {
                let turns = payload.get("num_turns").and_then(Node::as_u64).unwrap_or(0);
                let kept = self.prompts.len().saturating_sub(turns as usize);
                self.rewound += self.prompts.len() - kept;
                if let Some(first) = self.prompts.drain(kept..).next() {
                    self.items.truncate(first);
                }
            }
            ("event_msg", "item_completed") => {
                let item = payload.get("item").unwrap_or(payload);
                self.flags.extend(item.string("call_id").or(item.string("id")).zip(flag(item)));
            }
            ("event_msg", _) => self.flags.extend(payload.string("call_id").zip(flag(payload))),
            _ if BOOKKEEPING.contains(&kind) => {}
            _ => self.unknown.add(kind, record.span),
        }
    }

    fn start(&mut self, record: &Node, meta: &Node) {
        self.header = Some(Header {
            agent: Some(Text { text: "Codex".into(), span: record.span }),
            agent_version: fields::text(meta, "cli_version"),
            recorded_on: meta.get("timestamp").or(record.get("timestamp")).and_then(fields::day),
            raw: meta.clone(),
            ..Header::default()
        });
        self.is_subagent = meta.at("/source/subagent").is_some();
        let given = meta.get("base_instructions").map(|given| given.get("text").unwrap_or(given));
        self.instructions = given.and_then(|node| {
            Some(fields::message(node, Role::System, vec![Part::Text(Text::of(node)?)]))
        });
    }

    fn finish(self) -> Conversation {
        let mut messages = self.items.messages;
        mark_progress(&mut messages);
        for part in messages.iter_mut().flat_map(|message| &mut message.parts) {
            if let Part::Result(result) = part {
                let told = result.call_id.as_ref().and_then(|id| self.flags.get(id));
                let is_progress = result.flag == Some(Flag::Running);
                result.flag = told.copied().filter(|_| !is_progress).or(result.flag);
            }
        }
        if !messages.is_empty() {
            messages.splice(..0, self.instructions);
        }
        let mut conversation = wrapper::conversation_of(messages);
        conversation.model = conversation.pool.iter().find_map(|m| m.model.clone()).or(self.model);
        conversation.pairing = session::PAIRING;
        conversation.omit(Loss::RolloutEvents);
        if self.rewound > 0 {
            conversation.remarks.push(Remark::RolledBack(self.rewound));
            conversation.omit(Loss::RolledBackTurns);
        }
        if self.is_subagent {
            conversation.remarks.push(Remark::SubagentRollout);
        }
        conversation
    }
}

/// Marks the outputs that a script's `notify()` added. They have a `name`, and its result has none.
fn mark_progress(messages: &mut [Message]) {
    let has_name = |it: &Message| {
        it.raw.str("type") == Some("custom_tool_call_output") && it.raw.get("name").is_some()
    };
    if !messages.iter().any(has_name) {
        return;
    }
    let results = messages.iter().filter(|it| !has_name(it)).flat_map(Message::results);
    let ended: HashSet<_> = results.map(|result| result.call_id.clone()).collect();
    let named = messages.iter_mut().filter(|it| has_name(it)).flat_map(Message::results_mut);
    named.filter(|it| ended.contains(&it.call_id)).for_each(|it| it.flag = Some(Flag::Running));
}

/// Reads the message in an event that has no matching item.
fn event_message(event: &Node) -> Option<Message> {
    let text = Text::of(event.get_any(&["message", "text"])?)?;
    let (role, part) = match event.str("type")? {
        "user_message" => (Role::User, Part::Text(text)),
        "agent_reasoning" => (Role::Assistant, Part::Reasoning(text)),
        _ => (Role::Assistant, Part::Text(text)),
    };
    let image = |url: &Node| fields::media(url, MediaKind::Image, url.as_string().cloned());
    let images = event.list("images").iter().filter_map(image);
    Some(fields::message(event, role, std::iter::once(part).chain(images).collect()))
}

/// Reads the outcome from the event or item that ends a command, a patch or an MCP call.
fn flag(event: &Node) -> Option<Flag> {
    let is = |place, wanted| event.at(place).and_then(Node::as_bool) == Some(wanted);
    let failed = event.get("exit_code").and_then(Node::as_i64).is_some_and(|code| code != 0)
        || is("/success", false)
        || is("/result/Ok/isError", true)
        || is("/result/isError", true)
        || event.at("/result/Err").is_some();
    match event.str("status") {
        Some("declined") => Some(Flag::Denied),
        Some("failed") => Some(Flag::Failed),
        _ => failed.then_some(Flag::Failed),
    }
}
