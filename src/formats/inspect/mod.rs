//! Inspect's evaluation logs, as JSON or as the members of an `.eval` archive. Each sample is a
//! conversation.

mod message;
mod sample;

use foldhash::HashMap;

use super::detect::Confidence;
use super::read::fields;
use super::schema::{Definition, Schema};
use super::{Format, Input};
use crate::input::json::Node;
use crate::model::{Header, Problem, ProblemKind, Text, Transcript};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/inspect.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");

pub(super) static FORMAT: Format = Format {
    signs: &["eval_id", "task_args", "model_usage"],
    is_archived: true,
    ..Format::new("inspect", &SCHEMA, detect, read)
};

/// If `record` is a member of an archive, its name and its content.
fn as_member(record: &Node) -> Option<(&str, &Node)> {
    let [only] = record.members() else { return None };
    only.key.ends_with(".json").then_some((&only.key, &only.value))
}

fn content(record: &Node) -> &Node {
    as_member(record).map_or(record, |(_, content)| content)
}

fn is_log(node: &Node) -> bool {
    node.get("eval").is_some_and(|eval| eval.get("task").and(eval.get("model")).is_some())
        && node.get_any(&["version", "samples"]).is_some()
}

fn is_sample(node: &Node) -> bool {
    node.get("epoch").is_some() && node.get("messages").is_some() && node.member("target").is_some()
}

/// True for messages, or an object with `messages`, whose first call has a string for `function`.
fn has_own_calls(node: &Node) -> bool {
    let messages = node.get("messages").unwrap_or(node).items().iter().take(super::detect::COUNTED);
    let first = messages.flat_map(|message| message.list("tool_calls")).next();
    first.is_some_and(|call| {
        call.str("function").is_some() && call.get("arguments").is_some_and(Node::is_object)
    })
}

fn detect(input: &Input<'_>) -> Option<Confidence> {
    input.match_records(|record| is_log(content(record)) || is_sample(content(record))).or_else(
        || input.match_any(input.records.first().map(|it| it.node).into_iter(), has_own_calls),
    )
}

fn read(input: &Input<'_>) -> Transcript {
    let mut transcript = Transcript::default();
    let roots = || {
        input.records.iter().flat_map(|it| {
            if has_own_calls(it.node) {
                std::slice::from_ref(it.node)
            } else {
                it.node.one_or_many()
            }
        })
    };
    // A rerun adds a second member of the same name, which replaces the first.
    let latest: HashMap<_, _> = roots().filter_map(as_member).collect();
    let is_latest =
        |root: &&Node| as_member(root).is_none_or(|(name, own)| latest[name].span == own.span);
    let log = roots().map(content).find(|node| is_log(node));
    for root in roots().filter(is_latest) {
        let node = content(root);
        let samples = match as_member(root) {
            Some((name, _)) if !name.starts_with("samples/") => &[],
            _ if is_log(node) => node.list("samples"),
            _ => std::slice::from_ref(node),
        };
        for each in samples {
            let mut conversation = sample::read(each, &mut transcript.problems);
            conversation.gaps.extend(input.gaps_in(each.span));
            conversation.gaps.sort_unstable();
            conversation.model = conversation
                .model_name()
                .or(log.and_then(|it| it.at("/eval/model")?.as_string()))
                .cloned();
            transcript.conversations.push(conversation);
        }
    }
    if let Some(log) = log.filter(|_| transcript.conversations.is_empty() && input.gaps.is_empty())
    {
        let (message, help) = (
            "this Inspect log has no samples",
            "run the evaluation again, without --no-log-samples",
        );
        transcript.problems.push(Problem::new(ProblemKind::UnknownFormat, log.span, message, help));
        transcript.is_refused = true;
    }
    Transcript { header: log.and_then(header), ..transcript }
}

fn header(log: &Node) -> Option<Header> {
    let eval = log.get("eval")?;
    Some(Header {
        agent: Some(Text { text: "Inspect".into(), span: eval.span }),
        agent_version: eval.at("/packages/inspect_ai").and_then(Text::of),
        recorded_on: eval.get("created").and_then(fields::day),
        ..Header::default()
    })
}
