//! The chart of request sizes: in tokens if usage was recorded, otherwise in bytes.

use std::sync::Arc;

use serde::Serialize;

use super::Mention;
use crate::analysis::Run;
use crate::input::json::write;
use crate::model::{Conversation, Role, Usage};
use crate::render::view::figures::{amount, size};
use crate::render::view::link::Link;

const MOST_BARS: usize = 30;
const BYTE_SERIES: [&str; 4] = ["Instructions", "Tool definitions", "Conversation", "Tool output"];
const TOKEN_SERIES: [&str; 2] = ["Read from the cache", "Not cached"];

/// A request's bytes in each of [`BYTE_SERIES`].
pub type Load = [usize; 4];

#[derive(Clone, Debug, Serialize)]
pub struct Chart {
    /// `tokens` or `bytes`.
    pub unit: &'static str,
    /// Where the figures come from.
    pub caption: String,
    pub series: Vec<&'static str>,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bar {
    #[serde(flatten)]
    pub link: Link,
    pub total: String,
    /// One per series. Empty if nothing was recorded.
    pub parts: Vec<BarPart>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BarPart {
    pub amount: String,
    /// The length as a percentage of the longest bar.
    pub percent: f64,
}

pub fn loads(conversation: &Conversation, catalogue: &[Mention]) -> Vec<Load> {
    let mut loads = Vec::new();
    for alike in conversation.requests.chunk_by(|a, b| Arc::ptr_eq(&a.tools, &b.tools)) {
        let tool_bytes = alike[0].tools.iter().map(|tool| write::compact(&tool.raw).len()).sum();
        loads.extend(alike.iter().map(|request| {
            let mut load = [0, tool_bytes, 0, 0];
            for &id in &request.messages {
                let series = match conversation[id].role {
                    Role::System | Role::Developer => 0,
                    Role::Tool => 3,
                    _ => 2,
                };
                load[series] += catalogue[id.0 as usize].bytes;
            }
            load
        }));
    }
    loads
}

pub fn chart(conversation: &Conversation, run: &Run, loads: &[Load]) -> Option<Chart> {
    let usages = usages(conversation, run);
    if usages.iter().any(|(_, usage)| usage.input.is_some()) {
        return Some(in_tokens(usages));
    }
    let bytes = |load: &Load| load.iter().map(|&bytes| bytes as u64).collect();
    let rows = usages.into_iter().zip(loads).map(|((link, _), load)| (link, bytes(load)));
    let caption = "Bytes of JSON in each request. The recording holds no token counts.";
    (!loads.is_empty()).then(|| draw("bytes", caption, &BYTE_SERIES, rows.collect()))
}

/// Lists each request's usage. Without recorded requests, each reply with usage counts as one.
fn usages(conversation: &Conversation, run: &Run) -> Vec<(Link, Usage)> {
    if !conversation.requests.is_empty() {
        let usage = |request: &crate::model::Request| {
            let link = Link::to(conversation.number, "request", request.number);
            (link.saying(request.number.to_string()), request.usage.unwrap_or_default())
        };
        return conversation.requests.iter().map(usage).collect();
    }
    let replies = conversation.messages().enumerate().filter_map(|(at, m)| Some((at, m.usage?)));
    let usage = |((position, usage), number): ((usize, Usage), usize)| {
        let first = run.steps.get(run.steps.partition_point(|step| step.position < position));
        let link = match first.filter(|step| step.position == position) {
            Some(step) => Link::to(conversation.number, "step", step.number),
            None => Link::words(""),
        };
        (link.saying(number.to_string()), usage)
    };
    replies.zip(1..).map(usage).collect()
}

fn in_tokens(usages: Vec<(Link, Usage)>) -> Chart {
    let any_cached = usages.iter().any(|(_, usage)| usage.cached > Some(0));
    let parts = |usage: Usage| match (usage.input, usage.cached.unwrap_or(0)) {
        (None, _) => Vec::new(),
        (Some(all), cached) if any_cached => vec![cached.min(all), all.saturating_sub(cached)],
        (Some(all), _) => vec![all],
    };
    let rows = usages.into_iter().map(|(link, usage)| (link, parts(usage))).collect();
    let series: &[&str] = if any_cached { &TOKEN_SERIES } else { &["Input"] };
    draw("tokens", "Tokens that the model read in each request, as recorded.", series, rows)
}

fn draw(
    unit: &'static str,
    caption: &str,
    series: &[&'static str],
    rows: Vec<(Link, Vec<u64>)>,
) -> Chart {
    let total = |parts: &[u64]| parts.iter().sum::<u64>();
    let longest = rows.iter().map(|(_, parts)| total(parts)).max().unwrap_or(0).max(1);
    let figure = |n: u64| if unit == "bytes" { size(n as usize) } else { amount(n, "token") };
    let part = |&number: &u64| BarPart {
        amount: figure(number),
        percent: (number as f64 / longest as f64 * 1000.0).round() / 10.0,
    };
    let bar = |(link, parts): &(Link, Vec<u64>)| Bar {
        link: link.clone(),
        total: if parts.is_empty() { "not recorded".into() } else { figure(total(parts)) },
        parts: parts.iter().map(part).collect(),
    };
    let group = rows.len().div_ceil(MOST_BARS).max(1);
    let largest = rows.chunks(group).filter_map(|rows| rows.iter().max_by_key(|r| total(&r.1)));
    let caption = match group {
        1 => caption.to_owned(),
        _ => format!("{caption} Of every {group} requests, the largest is shown."),
    };
    Chart { unit, caption, series: series.to_vec(), bars: largest.map(bar).collect() }
}
