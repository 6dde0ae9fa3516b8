//! The event logs of GitHub Copilot CLI, and of its extension for VS Code.

use foldhash::{HashMap, HashSet};

use super::Format;
use super::read::fields::{self, is_set};
use super::read::session::{self, SessionReader};
use super::read::tally::Tally;
use super::read::turns;
use super::schema::{Definition, Schema};
use crate::input::json::{Node, Str};
use crate::model::{Call, Conversation, Flag, Message, Part, Remark, Role, Usage};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/copilot-cli.schema.json"));
static EVENT: Definition = Definition::new(&SCHEMA, "event", "this event");

pub(super) static FORMAT: Format = Format {
    signs: SIGNS,
    ..Format::new(
        "copilot-cli",
        &SCHEMA,
        |input| input.match_records(is_record),
        |input| READER.read(input),
    )
};

static READER: SessionReader = SessionReader {
    agent: "GitHub Copilot",
    record: &EVENT,
    session_id: |event| {
        event.get("data")?.str("sessionId").filter(|_| kind(event) == "session.start")
    },
    version: &["/data/copilotVersion"],
    time: &["/timestamp"],
    read,
};

const SIGNS: &[&str] =
    &["session.start", "user.message", "assistant.message", "tool.execution_start"];

fn kind(event: &Node) -> &str {
    event.str("type").unwrap_or_default()
}

fn is_record(node: &Node) -> bool {
    SIGNS.contains(&kind(node)) && node.get("data").is_some_and(Node::is_object)
}

/// The id of the call that an event starts, ends or is about.
fn call_id(event: &Node) -> Option<&str> {
    event.get("data")?.str("toolCallId")
}

fn read(events: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    let of_kind =
        |wanted: &'static str| events.iter().copied().filter(move |it| kind(it) == wanted);
    // There are a great many dotted types, and those that are not read keep the books.
    events
        .iter()
        .filter(|it| !kind(it).contains('.') && kind(it) != "abort")
        .for_each(|it| unknown.add_event(it));
    let starters: HashMap<&str, &str> =
        of_kind("subagent.started").filter_map(|it| it.str("agentId").zip(call_id(it))).collect();
    let by_user: HashSet<_> = of_kind("tool.user_requested").filter_map(call_id).collect();
    let is_read = |event: &&Node| {
        !is_set(event, "ephemeral")
            && !event.get("data").is_some_and(|data| is_set(data, "isUserRequested"))
            && !call_id(event).is_some_and(|id| by_user.contains(id))
    };
    let threads = session::by_owner(events.iter().copied().filter(is_read), |event| {
        let agent = event.str("agentId").map(|agent| starters.get(agent).copied().unwrap_or(agent));
        event.get("data").and_then(|data| data.str("parentToolCallId")).or(agent)
    });
    let calls: HashSet<_> = events.iter().filter_map(|event| call_id(event)).collect();
    let has_prompts = of_kind("user.message").next().is_some();
    let read_thread = |(owner, events): (Option<&str>, Vec<&Node>)| {
        let mut thread = Thread { has_prompts, ..Thread::default() };
        events.iter().for_each(|event| thread.add(event));
        let mut conversation = session::conversation(thread.messages, 0);
        conversation.total_usage = thread.total.map(|total| total.plus(thread.since_total));
        conversation.started_by = owner.filter(|id| calls.contains(id)).map(Str::from);
        let is_unlinked = owner.is_some() && conversation.started_by.is_none();
        conversation.remarks.extend(is_unlinked.then_some(Remark::SubagentUnlinked));
        conversation
    };
    threads.into_iter().map(read_thread).collect()
}

#[derive(Default)]
struct Thread {
    messages: Vec<Message>,
    /// False if the log has its prompts only in the input of a hook.
    has_prompts: bool,
    model: Option<Str>,
    /// Reasoning that was logged ahead of its reply.
    reasoning: Option<Part>,
    /// The ids of the calls that were asked for.
    requested: HashSet<Str>,
    /// The index of the first message that an `abort` can still concern.
    turn: usize,
    /// The tokens up to the last shutdown, and those of the replies since.
    total: Option<Usage>,
    since_total: Usage,
}

impl Thread {
    fn add(&mut self, event: &Node) {
        let absent = Node::default();
        let data = event.get("data").unwrap_or(&absent);
        let said = |key| fields::text(data, key).filter(|it| !it.text.is_empty());
        let content = || said("content").map(Part::Text).into_iter().collect();
        let first = self.messages.len();
        match kind(event) {
            "system.message" => self.messages.push(fields::message(event, Role::System, content())),
            "user.message" => {
                let is_from_program = |it: &str| {
                    ["skill", "agent", "system", "schedule"]
                        .iter()
                        .any(|start| it.starts_with(start))
                };
                let injected = is_set(data, "isAutopilotContinuation")
                    || data.str("source").is_some_and(is_from_program);
                let extras = data.member("attachments").filter(|it| !it.value.items().is_empty());
                let extras = extras.cloned().into_iter().collect();
                self.messages.push(Message {
                    injected,
                    extras,
                    ..fields::message(event, Role::User, content())
                });
            }
            "hook.start"
                if !self.has_prompts && data.str("hookType") == Some("userPromptSubmitted") =>
            {
                let prompt = data.at("/input/prompt").map(fields::any_text);
                self.messages.extend(prompt.map(|it| fields::message(event, Role::User, vec![it])));
            }
            "assistant.reasoning" => self.reasoning = said("content").map(Part::Reasoning),
            "assistant.message" => self.reply(event, data),
            "tool.execution_start"
                if !call_id(event).is_some_and(|id| self.requested.contains(id)) =>
            {
                let call = Part::Call(self.call(data, "toolName"));
                match self.messages.last_mut().filter(|last| last.role == Role::Assistant) {
                    Some(reply) => reply.parts.push(call),
                    None => self.messages.push(fields::message(event, Role::Assistant, vec![call])),
                }
            }
            "tool.execution_complete" => self.messages.push(read_result(event, data)),
            "abort" => {
                turns::stop(&mut self.messages[self.turn..]);
                self.turn = first;
            }
            "session.compaction_complete"
                if data.get("success").and_then(Node::as_bool) != Some(false) =>
            {
                self.messages.push(fields::compaction(event));
                self.messages.extend(
                    said("summaryContent").map(|it| fields::injected(data, vec![Part::Text(it)])),
                );
            }
            "session.error" => self
                .messages
                .extend(data.str("message").map(|it| fields::event(event, "error", it))),
            "session.shutdown" => self.count_tokens(data),
            "session.start" | "session.resume" | "session.model_change" => {
                self.model =
                    data.string("newModel").or(data.string("selectedModel")).or(self.model.take());
            }
            _ => {}
        }
        let time = event.get("timestamp").and_then(fields::time);
        self.messages[first..].iter_mut().for_each(|message| message.time = time.clone());
    }

    fn reply(&mut self, event: &Node, data: &Node) {
        let said = |key| fields::text(data, key).filter(|it| !it.text.is_empty());
        let reasoning = said("reasoningText").map(Part::Reasoning).or(self.reasoning.take());
        let mut parts: Vec<_> =
            reasoning.into_iter().chain(said("content").map(Part::Text)).collect();
        parts.extend(data.list("toolRequests").iter().map(|it| Part::Call(self.call(it, "name"))));
        let usage = fields::usage(data, &[], &[], &["/outputTokens"]);
        self.since_total = self.since_total.plus(usage.unwrap_or_default());
        self.messages.push(Message {
            usage,
            model: data.string("model").or(self.model.clone()),
            sealed: data
                .get_any(&["reasoningOpaque", "encryptedContent"])
                .cloned()
                .into_iter()
                .collect(),
            ..fields::message(event, Role::Assistant, parts)
        });
    }

    fn call(&mut self, node: &Node, name: &str) -> Call {
        let call =
            fields::call(node, node.get("toolCallId"), node.get(name), node.get("arguments"));
        self.requested.extend(call.id.clone());
        // `apply_patch` takes the patch itself, and is not always marked as a custom tool.
        let is_json = node
            .str("arguments")
            .is_none_or(|it| it.trim().is_empty() || it.trim_start().starts_with('{'));
        if node.str("type") == Some("custom") || !is_json {
            fields::with_free_text(call)
        } else {
            call
        }
    }

    /// Takes the totals of a shutdown. A resumed session either goes on counting or starts anew,
    /// which its output shows.
    fn count_tokens(&mut self, shutdown: &Node) {
        let of_model = |it| {
            fields::usage(
                it,
                &["/usage/inputTokens"],
                &["/usage/cacheReadTokens"],
                &["/usage/outputTokens"],
            )
        };
        let models = shutdown.get("modelMetrics").into_iter().flat_map(Node::values);
        let Some(given) = models.filter_map(of_model).reduce(Usage::plus) else { return };
        let before = self.total.unwrap_or_default();
        let goes_on =
            given.input >= before.input && given.output >= before.plus(self.since_total).output;
        self.total = Some(if goes_on { given } else { before.plus(given) });
        self.since_total = Usage::default();
    }
}

fn read_result(event: &Node, data: &Node) -> Message {
    let result = data.get("result").map(|it| {
        it.get_any(&["content", "text_result_for_llm", "textResultForLlm"]).unwrap_or(it)
    });
    let error = data.get("error").map(|it| it.get("message").unwrap_or(it));
    let word = data.at("/error/code").or(data.at("/result/result_type")).and_then(Node::as_str);
    let failed = data.get("success").and_then(Node::as_bool) == Some(false)
        || word == Some("failure")
        || fields::is_failing(data.at("/shellExecution/exitCode"));
    let flag = match word {
        Some("denied" | "rejected") => Some(Flag::Denied),
        _ => failed.then_some(Flag::Failed),
    };
    let content = result.or(error).map(fields::any_text).into_iter().collect();
    fields::answer(event, fields::result(event, data.get("toolCallId"), content, flag))
}
