//! OpenTelemetry traces, by the GenAI, OpenInference or OpenLLMetry conventions. Each span of a
//! model repeats the history, and a tool's span is a second copy of a call.

mod history;
mod libraries;
mod messages;
mod span;
mod tools;

use foldhash::HashSet;

use self::messages::Reader;
use self::span::{Kind, TraceSpan};
use super::read::session::gaps_near;
use super::schema::{Definition, Schema};
use super::{Format, Input};
use crate::input::json::Span;
use crate::model::{Loss, Problem, ProblemKind, Transcript};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/otel.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");

pub(super) static FORMAT: Format = Format {
    signs: &["gen_ai.operation.name", "gen_ai.system", "openinference.span.kind"],
    ..Format::new("otel", &SCHEMA, |input| input.match_records(span::holds_model_span), read)
};

fn read(input: &Input<'_>) -> Transcript {
    let mut spans = Vec::new();
    input
        .records
        .iter()
        .for_each(|record| span::collect(record.node, &mut |it| spans.push(TraceSpan::of(it))));
    spans.sort_by_key(|span| span.start);
    let mut reader = Reader { source: input.source, problems: Vec::new() };
    let mut requests_of = |kind| {
        let own = spans.iter().filter(|span| span.kind == kind);
        own.filter_map(|span| reader.request(span)).collect::<Vec<_>>()
    };
    let mut requests = Some(requests_of(Kind::Model))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| requests_of(Kind::Agent));
    // Where two libraries trace one request, the span of one is inside the other's.
    let outer: HashSet<_> = requests.iter().filter_map(|request| request.span.parent).collect();
    requests.retain(|request| {
        request.span.kind == Kind::Agent || request.span.id.is_none_or(|id| !outer.contains(id))
    });
    let mut conversations = history::join(requests);
    if conversations.iter().flat_map(|it| it.messages()).all(|it| it.calls().next().is_none()) {
        tools::add_calls(&spans, &mut conversations);
    }
    let mut tools = tools::ToolSpans::new(&spans, input.source);
    for conversation in &mut conversations {
        tools.complete(conversation);
        conversation.span =
            conversation.messages().map(|it| it.span()).fold(Span::default(), Span::cover);
        conversation.gaps = gaps_near(conversation.span, input.gaps);
        conversation.omit(Loss::TraceDetails);
    }
    let mut problems = reader.problems;
    let mut told = HashSet::default();
    // Each span repeats the messages before it, and their problems.
    problems
        .retain(|it| told.insert((it.message.clone(), input.source.text(it.span).into_owned())));
    let is_refused = conversations.is_empty() && input.gaps.is_empty();
    if let Some(first) = spans.first().filter(|_| is_refused && problems.is_empty()) {
        problems.push(Problem::new(
            ProblemKind::UnknownFormat,
            first.node.span,
            "this OpenTelemetry trace has no messages that turnlint can read",
            "trace the run again with content capture on, as by \
             OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT",
        ));
    }
    Transcript {
        conversations,
        problems,
        is_refused: is_refused && !spans.is_empty(),
        ..Transcript::default()
    }
}
