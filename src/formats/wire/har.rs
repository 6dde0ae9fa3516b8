//! Reads the requests to a model's API in an HTTP Archive, and skips all other traffic.

use super::Api;
use super::body::{Bodies, Response};
use super::records::Record;
use super::shapes;
use crate::formats::read::fields;
use crate::input::json::Node;
use crate::model::{Problem, ProblemKind};

/// How the addresses of Gemini's and Bedrock's APIs end. Their readers find the reply themselves.
const OTHER_PATHS: [&str; 3] = [":generateContent", ":streamGenerateContent", "/converse"];

/// The entries of `node`, if it is an archive.
pub fn entries(node: &Node) -> Option<&[Node]> {
    let entries = node.at("/log/entries").filter(|entries| entries.is_array())?.items();
    entries.iter().all(|entry| entry.at("/request/url").is_some()).then_some(entries)
}

/// Reads an entry. `None` if it is not an exchange with a model, or has a problem.
pub fn read(entry: &Node, bodies: &mut Bodies<'_>, problems: &mut Vec<Problem>) -> Option<Record> {
    let text = entry.at("/response/content/text");
    let decoded = text.and_then(|text| bodies.decode(text));
    let request = entry.get("request").filter(|it| it.str("method") == Some("POST"))?;
    let url = request.get("url")?;
    let path = url.as_str()?.split(['?', '#']).next()?;
    let mut refuse = |message, help| {
        problems.push(Problem::new(ProblemKind::UnknownFormat, url.span, message, help));
    };
    let api = Api::at(path);
    let is_other = OTHER_PATHS.iter().any(|end| path.ends_with(end));
    if api.is_none() && !is_other {
        return None;
    }
    let body = request.at("/postData/text").and_then(|text| bodies.parse(text));
    let Some(body) =
        body.filter(|it| !shapes::messages(it).is_empty() && is_other || shapes::is_request(it))
    else {
        // Many sites have an address that ends in `/messages` or `/responses`.
        if api.is_none_or(|api| {
            api.path.starts_with("/chat") || path.ends_with(&format!("/v1{}", api.path))
        }) {
            let help = "save the archive again, with the content of its requests";
            refuse("the body of this request is missing, or has no messages", help);
        }
        return None;
    };
    let given = entry.get("response");
    let status = given.and_then(shapes::status);
    let response = given.filter(|it| !shapes::is_failure(it)).map(|given| {
        let read = text.and_then(|text| match bodies.parse(text).filter(Node::is_object) {
            Some(parsed) => Some(Response::of(&parsed)),
            None if is_other => Some(Response::of(&bodies.chunks(text, decoded.as_deref())?)),
            None => bodies.stream(text).or_else(|| bodies.decoded(&decoded?, text)),
        });
        read.unwrap_or_else(|| Response::of(text.or(given.get("content")).unwrap_or(given)))
    });
    let time = entry.get("startedDateTime").and_then(fields::time);
    let (request, span) = (Some(body), entry.span);
    Some(Record { request, response, status, time, span, ..Record::default() })
}
