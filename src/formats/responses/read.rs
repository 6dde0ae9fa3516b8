//! Reads a request's input, a response's output, or a log of both.

use super::items::{Items, is_item, read_part};
use super::{ITEM, SHAPE, TOOL};
use crate::formats::Input;
use crate::formats::detect::lists::List;
use crate::formats::read::fields;
use crate::formats::read::log::Logged;
use crate::formats::read::tally::Tally;
use crate::formats::read::wrapper::{self, Request};
use crate::input::json::{Node, Span};
use crate::model::{Conversation, Lateness, Problem, Remark, Role, Tool, Transcript, Usage};

static REQUEST: Request = Request {
    model: "model",
    instructions: Some("instructions"),
    tools: &["tools"],
    settings: &[
        "max_output_tokens",
        "max_tool_calls",
        "parallel_tool_calls",
        "reasoning",
        "stream",
        "temperature",
        "text",
        "tool_choice",
        "top_logprobs",
        "top_p",
        "truncation",
    ],
    tool: &TOOL,
    read_tool,
    read_part,
};

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let prompts = string_prompts(input);
    let (lists, strays) = match &prompts {
        Some(prompts) => (prompts, &[][..]),
        None => (&input.lists().found, &input.lists().others[..]),
    };
    let mut unknown = Tally::default();
    let mut transcript = wrapper::read_lists(input, &SHAPE, lists, strays, |list, problems| {
        let exchange = Exchange::around(list, input.messages_at.is_some());
        exchange.read(list, !input.gaps_in(list.span).is_empty(), &mut unknown, problems)
    });
    transcript.problems.extend(unknown.into_note());
    transcript
}

/// Finds requests whose `input` is a string. They must name a model, unlike data set rows.
pub(super) fn string_prompts<'a>(input: &Input<'a>) -> Option<Vec<List<'a>>> {
    let lists = input.lists();
    let is_request = |node: &&Node| {
        node.str("input").is_some()
            && node.str("model").is_some()
            && node.get_any(&["instructions", "tools", "max_output_tokens"]).is_some()
    };
    let holds_them = lists.found.is_empty() && !lists.others.is_empty();
    (holds_them && input.messages_at.is_none() && lists.others.iter().all(is_request))
        .then(|| lists.others.iter().map(|node| List::none_in(node)).collect())
}

fn holds_items(node: &Node, key: &str) -> bool {
    node.list(key).iter().any(|item| is_item(item) || item.get("role").is_some())
}

/// The request and response around a list of items, which belongs to one of them.
struct Exchange<'a> {
    /// The request, where its input comes before the list.
    request: Option<&'a Node>,
    response: Option<&'a Node>,
    list_is_output: bool,
}

impl<'a> Exchange<'a> {
    /// Finds the other half of the exchange. If the user chose the list, no request is prepended.
    fn around(list: &List<'a>, is_chosen: bool) -> Self {
        let list_is_output = list.pointer.ends_with("/output");
        let has_input = |node: &&Node| node.str("input").is_some() || holds_items(node, "input");
        let lacks_input = list_is_output && !is_chosen || list.messages.is_empty();
        let response = match list_is_output {
            true => list.wrappers.last().copied(),
            false => list.neighbours().find(|node| holds_items(node, "output")),
        };
        let request = list.neighbours().find(has_input).filter(|_| lacks_input);
        Self { request, response, list_is_output }
    }

    fn read(
        &self,
        list: &List<'a>,
        is_damaged: bool,
        unknown: &mut Tally,
        problems: &mut Vec<Problem>,
    ) -> (Conversation, Logged<'a>) {
        let mut items = Items::default();
        let before = self.request.and_then(|request| request.get("input"));
        if let Some(prompt) = before.filter(|input| !input.is_array()) {
            items.push(fields::message(prompt, Role::User, vec![fields::any_text(prompt)]));
        }
        let after = self.response.filter(|_| !self.list_is_output).map(|r| r.list("output"));
        let after = after.filter(|output| !list.messages.ends_with(output)).unwrap_or_default();
        for item in
            before.map_or(&[][..], Node::items).iter().chain(list.messages.iter()).chain(after)
        {
            // A value salvaged from a corrupt item may be only one of its parts.
            if is_damaged && !is_item(item) && item.get("role").is_none() {
                continue;
            }
            if let Some(exit) = fields::exit(item) {
                items.push(exit);
                continue;
            }
            // An agent may keep a whole response in place of its items.
            let is_response = item.str("object") == Some("response");
            for item in if is_response { item.list("output") } else { std::slice::from_ref(item) } {
                ITEM.check(item, problems);
                items.read(item, unknown).into_iter().for_each(|message| items.push(message));
            }
            if let Some(reply) = items.last_reply().filter(|_| is_response) {
                reply.usage = item.get("usage").and_then(read_usage);
            }
        }
        if let Some((response, reply)) = self.response.zip(items.last_reply()) {
            reply.usage = response.get("usage").and_then(read_usage);
            reply.model = response.string("model");
            reply.time = response.get("created_at").and_then(fields::time);
        }
        let places = before.into_iter().chain(list.messages.first()).chain(after.first());
        let told =
            self.response.into_iter().flat_map(|r| ["usage", "created_at"].map(|key| r.get(key)));
        let read: Vec<Span> = places.chain(told.flatten()).map(|node| node.span).collect();
        let is_apart = |node: &&Node| !list.wrappers.iter().any(|own| std::ptr::eq(*own, *node));
        let holders = || {
            let (request, response) =
                (self.request.filter(is_apart), self.response.filter(is_apart));
            request.into_iter().chain(list.wrappers.iter().rev().copied()).chain(response)
        };
        let mut conversation = REQUEST.read(items.messages, holders(), &read, problems);
        wrapper::add_tools(&mut conversation, items.found_tools);
        conversation.pairing.lateness = Lateness::Allowed;
        let id_in = |key| {
            let value = holders().find_map(|node| node.get(key))?;
            Some(value.get("id").unwrap_or(value).as_string().cloned().unwrap_or_default())
        };
        let follows = id_in("conversation").or_else(|| id_in("previous_response_id"));
        conversation.pairing.continues = items.refers_back || follows.is_some();
        if conversation.pairing.continues {
            conversation.remarks.push(Remark::ContinuesStored);
        }
        let of_response = |pointer| self.response?.at(pointer)?.as_string().cloned();
        let logged = Logged {
            request: self.request,
            response: self.response.and_then(|it| Some((it, it.get("output")?.span))),
            finish_reason: of_response("/incomplete_details/reason"),
            id: id_in("conversation").or_else(|| of_response("/id")),
            follows,
        };
        (conversation, logged)
    }
}

/// Reads a tool definition, or all those in a namespace.
pub(super) fn read_tool(raw: &Node, tools: &mut Vec<Tool>) {
    if !raw.list("tools").is_empty() {
        let first = tools.len();
        raw.list("tools").iter().for_each(|inner| read_tool(inner, tools));
        return tools[first..].iter_mut().for_each(|tool| tool.namespace = raw.string("name"));
    }
    tools.push(fields::tool(raw, raw.get("function").unwrap_or(raw), &["parameters"]));
}

pub fn read_usage(usage: &Node) -> Option<Usage> {
    let cached = ["/input_tokens_details/cached_tokens", "/cached_input_tokens"];
    fields::usage(usage, &["/input_tokens"], &cached, &["/output_tokens"])
}
