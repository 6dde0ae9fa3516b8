//! The records of a request log. They are a course recording's, with another `format` and `wire`.

use super::{APIS, Api};
use crate::formats::{ConvertError, course};
use crate::input::json::{Node, write};
use crate::model::{Problem, ProblemKind};
use crate::text::list;

const FORMAT: &str = "request-log";

pub fn is_header(node: &Node) -> bool {
    node.str("format") == Some(FORMAT)
}

/// Checks a header, and returns the API that it names. An error means that the log cannot be read.
pub fn check(header: &Node, problems: &mut Vec<Problem>) -> Result<&'static Api, Problem> {
    let refuse = |key, message: String, help: &str| {
        let span = header.member(key).map_or(header.span, |member| member.value.span);
        Problem::new(ProblemKind::UnknownFormat, span, message, help)
    };
    if let Some(version @ 2..) = header.get("format_version").and_then(Node::as_u64) {
        let message = format!("this request log has version {version}, and turnlint reads 1");
        return Err(refuse("format_version", message, "upgrade turnlint"));
    }
    let api = APIS.into_iter().find(|api| header.str("wire") == Some(api.name));
    course::HEADER.check(&course::as_course_header(header), problems);
    api.ok_or_else(|| {
        let help = format!("write {}", list(APIS.map(|api| format!("\"{}\"", api.name)), "or"));
        refuse("wire", "the header's `wire` names no API that turnlint reads".into(), &help)
    })
}

/// Makes the header of a new recording of `api`'s traffic: a course recording if that can hold it,
/// and else a request log. `meta` sets its fields, and the last value of each wins.
pub fn new_header(api: &Api, meta: &[(String, String)]) -> Result<Node, ConvertError> {
    let header = course::new_header(meta)?;
    Ok(match header.str("wire") == Some(api.name) {
        true => header,
        false => header.with("format", FORMAT.into()).with("wire", api.name.into()),
    })
}

/// Declares in `header` that a response was streamed, and the reason for a redaction.
pub fn updated_header(mut header: Node, is_streamed: bool, redaction: Option<&str>) -> Node {
    if is_streamed {
        header = header.with("response_assembled_from_stream", true.into());
    }
    let declared = header.list("redactions");
    match redaction.map(Node::from).filter(|reason| !declared.contains(reason)) {
        Some(reason) => {
            header.with("redactions", Node::array(declared.iter().cloned().chain([reason])))
        }
        None => header,
    }
}

/// The record of exchange `seq`. `request` is JSON on one line.
pub fn exchange_line(seq: usize, request: &str, response: &Node) -> String {
    let response = write::compact(&without_null_counts(response));
    format!(r#"{{"kind":"exchange","seq":{seq},"request":{request},"response":{response}}}"#)
}

/// Drops the token counts that are null, which the course's reader rejects.
fn without_null_counts(response: &Node) -> Node {
    let Some(usage) = response.get("usage").filter(|it| it.is_object()) else {
        return response.clone();
    };
    let counts = ["prompt_tokens", "completion_tokens"].into_iter();
    let null: Vec<_> = counts.filter(|key| usage.get(key).is_none()).collect();
    response.with("usage", usage.without(&null))
}
