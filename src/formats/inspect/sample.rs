//! Reads a sample: its messages, and from its events what they lack.

use foldhash::{HashMap, HashSet};

use super::{MESSAGE, message};
use crate::formats::read::{fields, turns, wrapper};
use crate::input::json::{Member, Node, Value};
use crate::model::{Conversation, Loss, Message, Problem, Usage};

/// The long texts and images of a sample, by key.
struct Attachments<'a>(HashMap<&'a str, &'a Node>);

impl Attachments<'_> {
    /// A copy of `node` with each reference replaced by its attachment.
    fn resolve(&self, node: &Node) -> Node {
        let value = match &node.value {
            _ if self.0.is_empty() => return node.clone(),
            Value::String(text) => {
                let key = text.strip_prefix("attachment://").or(text.strip_prefix("tc://"));
                key.and_then(|key| self.0.get(key).copied()).unwrap_or(node).value.clone()
            }
            Value::Array(items) => Value::Array(items.iter().map(|it| self.resolve(it)).collect()),
            Value::Object(members) => {
                let each = |it: &Member| it.with_value(self.resolve(&it.value));
                Value::Object(members.iter().map(each).collect())
            }
            other => other.clone(),
        };
        Node { value, ..*node }
    }
}

pub(super) fn read(sample: &Node, problems: &mut Vec<Problem>) -> Conversation {
    let attachments = sample.get("attachments").map_or(&[][..], Node::members).iter();
    let attachments = Attachments(attachments.map(|it| (it.key.as_str(), &it.value)).collect());
    let requests = || sample.list("events").iter().filter(|it| it.str("event") == Some("model"));
    let request_of: HashMap<&str, &Node> = requests()
        .filter_map(|it| Some((it.at("/output/choices/0/message/id")?.as_str()?, it)))
        .collect();
    let (mut messages, mut gaps) = (Vec::new(), Vec::new());
    let (mut tools, mut names) = (Vec::new(), HashSet::default());
    let mut has_all_tools = true;
    for node in sample.get("messages").unwrap_or(sample).items() {
        MESSAGE.check(node, problems);
        gaps.extend((!node.is_object()).then_some(node.span));
        let request = node.str("id").and_then(|id| request_of.get(id));
        let complete = |message: &mut Message| {
            message.usage = request.and_then(|it| read_usage(it.at("/output/usage")?));
            message.time = request.and_then(|it| fields::time(it.get("timestamp")?));
        };
        message::read(&attachments.resolve(node), complete, &mut messages);
        has_all_tools &= request.is_some() || node.list("tool_calls").is_empty();
        let offered = request.map_or(&[][..], |it| it.list("tools")).iter();
        let offered =
            offered.filter(|tool| names.insert(tool.str("name"))).map(|it| attachments.resolve(it));
        tools.extend(offered.map(|tool| fields::tool(&tool, &tool, &["parameters"])));
    }
    // A limit or an error ends a sample at once, even between a call and its result.
    if sample.get_any(&["limit", "error"]).is_some() {
        turns::stop(&mut messages);
    }
    let by_model = sample.get("model_usage").into_iter().flat_map(Node::values);
    let mut conversation = Conversation {
        tools: if has_all_tools { tools.into() } else { [].into() },
        total_usage: by_model.filter_map(read_usage).reduce(Usage::plus),
        span: sample.span,
        gaps,
        ..wrapper::conversation_of(messages)
    };
    conversation.omit(Loss::EvalDetails);
    conversation
}

/// Reads token usage. `input_tokens` excludes the cache.
fn read_usage(usage: &Node) -> Option<Usage> {
    let input = ["/input_tokens", "/input_tokens_cache_read", "/input_tokens_cache_write"];
    fields::usage(usage, &input, &input[1..2], &["/output_tokens"])
}
