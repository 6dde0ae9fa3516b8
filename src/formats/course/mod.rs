//! Course recordings: a header, then one exchange per request, each with the whole history.

mod header;
mod layout;
mod read;
mod strictness;
mod write;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::schema::{Definition, Schema};
use super::{Format, Input, chat};
use crate::input::json::Node;
use crate::model::{Problem, ProblemKind};
pub(super) use header::{as_course_header, new_header, read as read_header};
pub use strictness::objections as course_objections;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/course.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");
pub(super) static HEADER: Definition = Definition::new(&SCHEMA, "header", "the header");
static ENVELOPE: Definition = Definition::new(&SCHEMA, "envelope", "this exchange");
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    signs: &["course-session", "exchange"],
    refuse: |input, detected| {
        refuse_trajectory(input).or_else(|| detected?.shape().and_then(|_| refuse_wrapped(input)))
    },
    resent_under: |head| looks_like_course(head).then_some("request"),
    write: Some(write::write),
    is_one_run: true,
    settings: Some(&chat::SETTINGS),
    repair: Some(chat::REPAIR),
    ..Format::new(
        "course",
        &SCHEMA,
        |input| input.match_any(input.whole_records(), is_record),
        read::read,
    )
};

fn looks_like_course(head: &[u8]) -> bool {
    const SEARCHED: usize = 4 << 10;
    let head = &head[..head.len().min(SEARCHED)];
    static SIGNS: LazyLock<[Finder<'_>; 3]> = LazyLock::new(|| {
        ["\"course-session\"", "\"exchange\"", "\"agent_license\""].map(Finder::new)
    });
    SIGNS.iter().any(|sign| sign.find(head).is_some())
}

fn is_record(node: &Node) -> bool {
    node.str("format") == Some("course-session")
        || node.str("kind") == Some("header") && node.get("wire").is_some()
        || node.str("kind") == Some("exchange") && node.get_any(&["request", "seq"]).is_some()
}

fn is_trajectory(node: &Node) -> bool {
    node.str("schema_version") == Some("1")
        && node.get("run").is_some()
        && node.get("steps").is_some()
}

/// Rejects course records inside an array or wrapper. Read as plain lists of messages, they would
/// skip every check that is specific to this format.
fn refuse_wrapped(input: &Input<'_>) -> Option<Problem> {
    let mut wrappers = input.lists().found.iter().flat_map(|list| &list.wrappers);
    let record = wrappers.find(|node| is_record(node)).filter(|_| input.messages_at.is_none())?;
    Some(Problem::new(
        ProblemKind::UnknownFormat,
        record.span,
        "this is a record of a course recording, wrapped in another value",
        "write the header and then each exchange on a line of its own, with nothing around them",
    ))
}

fn refuse_trajectory(input: &Input<'_>) -> Option<Problem> {
    let first = input.whole_records().next().filter(|first| is_trajectory(first))?;
    Some(Problem::new(
        ProblemKind::UnknownFormat,
        first.span,
        "this is a course trajectory, which holds lengths and no text to check or show",
        "use the course-session recording of the same run",
    ))
}
