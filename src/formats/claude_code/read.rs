//! Reads a log: a conversation for the session, and one for each subagent.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::session::Session;
use super::threads::{Owner, Thread, Threads};
use super::{RECORD, branches, is_compaction, is_turn};
use crate::formats::Input;
use crate::formats::anthropic::result_ids;
use crate::formats::read::session::{PAIRING, gaps_near};
use crate::formats::read::tally::Tally;
use crate::formats::read::tree::Tree;
use crate::formats::read::{fields, wrapper};
use crate::input::json::{Node, Span, Str};
use crate::model::{Conversation, Header, Loss, Remark, Role, Text, Transcript};

/// Known record types that are not turns. Only queued prompts and compactions among them are read.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "agent-color", "agent-name", "agent-setting", "ai-title", "attachment", "attribution-snapshot",
    "bridge-session", "content-replacement", "custom-title", "file-history-snapshot", "frame-link",
    "last-prompt", "mode", "permission-mode", "pr-link", "progress", "queue-operation",
    "rate_limit_event", "relocated", "result", "started", "stream_event", "summary", "system",
    "tag", "tool_progress", "worktree-state",
];

const TREE: Tree = Tree { id: "uuid", parent: "parentUuid" };

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let (mut linked, mut unknown) = (Vec::new(), Tally::default());
    let (mut problems, mut gaps) = (Vec::new(), input.gaps.to_vec());
    for record in input.whole_records() {
        let known = problems.len();
        RECORD.check(record, &mut problems);
        let kind = record.str("type");
        let content = record.get("message").and_then(|message| fields::loose(message, "content"));
        if problems.len() > known && (content.is_none() || !is_turn(record)) {
            gaps.push(record.span);
        }
        if let Some(kind) = kind.filter(|kind| !is_turn(record) && !BOOKKEEPING.contains(kind)) {
            unknown.add(kind, record.span);
        }
        if is_turn(record) || is_compaction(record) || record.get("uuid").is_some() {
            linked.push(record);
        }
    }
    let mut threads = Threads::new();
    TREE.parents_first(&linked).into_iter().for_each(|record| threads.add(record));
    gaps.sort_unstable();
    problems.extend(unknown.into_note());
    let mut conversations: Vec<_> = threads.all.iter().map(|t| read_thread(t, &gaps)).collect();
    link_subagents(&threads.all, &mut conversations);
    Transcript { header: header(input), conversations, problems, ..Transcript::default() }
}

fn header(input: &Input<'_>) -> Option<Header> {
    let first = input.whole_records().find(|record| is_turn(record))?;
    let version = |record: &Node| Text::of(record.get_any(&["version", "claude_code_version"])?);
    Some(Header {
        agent: Some(Text { text: "Claude Code".into(), span: first.span }),
        agent_version: version(first).or_else(|| version(input.whole_records().next()?)),
        recorded_on: first.get("timestamp").and_then(fields::day),
        ..Header::default()
    })
}

fn read_thread(thread: &Thread<'_>, gaps: &[Span]) -> Conversation {
    let live = branches::live(&thread.lines);
    let mut session = Session::default();
    session.messages.reserve(live.records.len());
    live.records.into_iter().for_each(|record| session.add(record));
    let has_commands = session.has_commands;
    let mut conversation = wrapper::conversation_of(session.finish());
    conversation.model = conversation.pool.iter().find_map(|message| message.model.clone());
    conversation.span =
        thread.lines.iter().map(|line| line.record.span).fold(Span::default(), Span::cover);
    conversation.gaps = gaps_near(conversation.span, gaps);
    conversation.pairing = PAIRING;
    conversation.omit(Loss::Bookkeeping);
    if has_commands {
        conversation.omit(Loss::CommandMarkup);
    }
    if live.other_branches > 0 {
        conversation.remarks.push(Remark::Rewound(live.other_branches));
        conversation.omit(Loss::RewoundBranches);
    }
    conversation
}

/// Sets each subagent's `started_by`. A result names its subagent; in old logs, prompts are
/// matched.
fn link_subagents(threads: &[Thread<'_>], conversations: &mut [Conversation]) {
    let mut by_agent: HashMap<&str, &str> = HashMap::default();
    for record in threads.iter().flat_map(|thread| &thread.lines).map(|line| line.record) {
        let agent = record.get("toolUseResult").and_then(|copy| copy.str("agentId"));
        if let Some((agent, message)) = agent.zip(record.get("message")) {
            by_agent.entry(agent).or_insert(result_ids(message).next().unwrap_or_default());
        }
    }
    let mut by_prompt: HashMap<Str, VecDeque<Str>> = HashMap::default();
    let searched = if threads.len() > 1 { &conversations[..] } else { &[] };
    for call in searched.iter().flat_map(Conversation::messages).flat_map(|m| m.calls()) {
        let prompt = call.arguments.object().and_then(|arguments| arguments.string("prompt"));
        if let Some((prompt, id)) = prompt.zip(call.id.clone()) {
            by_prompt.entry(prompt).or_default().push_back(id);
        }
    }
    for (thread, conversation) in threads.iter().zip(&mut *conversations).skip(1) {
        let prompt = conversation.messages().find(|message| message.role == Role::User);
        let alike =
            prompt.and_then(|prompt| by_prompt.get_mut(prompt.text().as_ref())?.pop_front());
        conversation.started_by = match thread.owner {
            Owner::Call(id) => Some(id.into()),
            Owner::Agent(agent) => by_agent.remove(agent).map(Str::from).or(alike),
            Owner::Session | Owner::Unnamed => alike,
        };
        if conversation.started_by.is_none() {
            conversation.remarks.push(Remark::SubagentUnlinked);
        }
    }
    if let Some(session) = conversations.first_mut().filter(|_| !by_agent.is_empty()) {
        session.remarks.push(Remark::SubagentsElsewhere(by_agent.len()));
    }
}
