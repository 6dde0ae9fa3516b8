//! Turns a log or an archive into exchanges that a format's reader can read.
//!
//! Most logs need none of this: a reader finds a plain response that lies beside its request.

use super::body::{Bodies, Response};
use super::draft::Joined;
use super::event_lines::Streams;
use super::records::Record;
use super::shapes;
use super::{APIS, Api, har, header, pairing};
use crate::formats::detect::lists::{List, Lists};
use crate::formats::read::tally::Tally;
use crate::formats::{Input, course};
use crate::input::Limits;
use crate::input::json::{Node, Span, Str};
use crate::model::{Header, Problem, ProblemKind};

#[derive(Default)]
pub struct Unpacked {
    /// In the order of their spans.
    pub exchanges: Vec<Exchange>,
    /// The API of the header, or else of most responses.
    pub api: Option<&'static Api>,
    pub header: Option<Header>,
    pub joined: Joined,
    pub problems: Vec<Problem>,
}

pub struct Exchange {
    /// An object with the `request` and the `response`, if the log has them.
    pub node: Node,
    pub status: Option<u64>,
    pub time: Option<Str>,
    /// Only in a log with a header, which is one conversation.
    pub sequence: Option<(i64, Span)>,
    pub is_incomplete: bool,
}

impl Unpacked {
    /// True if the file starts with the header of a request log.
    pub fn has_header(input: &Input<'_>) -> bool {
        input.whole_records().next().is_some_and(header::is_header)
    }

    /// Unpacks the file. `None` if it is not a log, or needs no unpacking. A logger's file always
    /// needs it, as it may have any other JSON between the exchanges.
    pub fn of(input: &Input<'_>, limits: Limits, has_logger: bool) -> Option<Self> {
        let mut bodies = Bodies { source: input.source, limits, joined: Vec::new() };
        let mut unpacked = Self::default();
        let first = input.records.first()?.node;
        let records = match har::entries(first).filter(|_| input.records.len() == 1) {
            Some(entries) => unpacked.read_archive(first, entries, &mut bodies),
            None if Self::has_header(input) => unpacked.read_request_log(input, &mut bodies),
            None => unpacked.read_log(input, &mut bodies, has_logger)?,
        };
        let count = |api: &&Api| {
            let apis = records.iter().filter_map(|record| record.response.as_ref()?.api);
            apis.filter(|own| own.is(api)).count()
        };
        let most = APIS.into_iter().rev().max_by_key(count).filter(|api| count(api) > 0);
        unpacked.api = unpacked.api.or(most);
        let has_header = unpacked.header.is_some();
        unpacked.exchanges = records.into_iter().map(|it| Exchange::of(it, has_header)).collect();
        Some(Self { joined: bodies.joined, ..unpacked })
    }

    fn refuse(&mut self, span: Span, message: &str, help: &str) {
        self.problems.push(Problem::new(ProblemKind::UnknownFormat, span, message, help));
    }

    fn read_archive(&mut self, root: &Node, all: &[Node], bodies: &mut Bodies<'_>) -> Vec<Record> {
        let read = |entry| har::read(entry, bodies, &mut self.problems);
        let records: Vec<_> = all.iter().filter_map(read).collect();
        if records.is_empty() && self.problems.is_empty() {
            let help = "it needs a POST to /chat/completions, /responses, /messages, /converse or :generateContent";
            self.refuse(root.span, "this HTTP archive has no request to a model", help);
        }
        records
    }

    fn read_request_log(&mut self, input: &Input<'_>, bodies: &mut Bodies<'_>) -> Vec<Record> {
        let mut records = Vec::new();
        for node in input.whole_records() {
            if self.header.is_none() {
                match header::check(node, &mut self.problems) {
                    Ok(api) => {
                        (self.api, self.header) = (Some(api), Some(course::read_header(node)))
                    }
                    Err(problem) => {
                        self.problems = vec![problem];
                        break;
                    }
                }
                continue;
            }
            // Readers of lists expect each copy of a resent message to have its own spans.
            let mut record = Record::of(&node.relocated(&|span| span), bodies);
            record.read_details(node);
            match record.request {
                Some(_) => records.push(record),
                None if header::is_header(node) => {
                    let help = "keep each recording in a file of its own";
                    self.refuse(node.span, "this is a second header", help);
                }
                None => {
                    let help = "give it a `request` with messages and a `response`, or remove it";
                    self.refuse(node.span, "this record is not an exchange", help);
                }
            }
        }
        records
    }

    /// Reads a log without a header. `None` if readers can read it as it is.
    fn read_log(
        &mut self,
        input: &Input<'_>,
        bodies: &mut Bodies<'_>,
        mut is_packed: bool,
    ) -> Option<Vec<Record>> {
        let (mut records, mut others) = (Vec::<Record>::new(), Vec::new());
        let mut streams = Streams::default();
        for node in nodes(input) {
            if shapes::is_input(node) {
                return None;
            }
            if streams.take(node, &mut records, bodies) {
                continue;
            }
            let mut record = Record::of(node, bodies);
            is_packed |= record.is_packed;
            match (&record.request, &record.response) {
                // The file logs messages, each in a record, and not requests.
                (None, None) if node.values().any(shapes::is_input) => return None,
                (None, None) => others.push(node),
                (request, _) => {
                    match request {
                        Some(_) => streams.interrupt(),
                        None => is_packed |= records.last().is_some_and(|it| it.request.is_some()),
                    }
                    record.read_details(node);
                    records.push(record);
                }
            }
        }
        streams.finish(&mut records, bodies);
        is_packed |= records.iter().any(|record| record.is_packed);
        // Without requests, only streams are unpacked: other logs have responses among their events.
        let has_requests = records.iter().any(|record| record.request.is_some());
        if !is_packed || !has_requests && !others.is_empty() {
            return None;
        }
        self.report_others(&others);
        Some(pairing::pair(records, &mut self.problems))
    }

    /// Reports the records that are neither requests nor responses.
    fn report_others(&mut self, others: &[&Node]) {
        let mut tally = Tally::default();
        for node in others {
            if node.is_object() {
                tally.add_event(node);
            } else {
                let message = format!("this is {}, and no request or response", node.kind());
                self.refuse(node.span, &message, "log each as the JSON that the API took or gave");
            }
        }
        self.problems.extend(tally.into_note());
    }

    /// The list of messages of each exchange.
    pub fn lists(&self) -> Lists<'_> {
        Lists::of(self.exchanges.iter().map(Exchange::list).collect())
    }
}

/// The records of a log. Those of a file that is one array are its items.
fn nodes<'a>(input: &Input<'a>) -> impl Iterator<Item = &'a Node> {
    let is_alone = input.records.len() == 1;
    input.records.iter().flat_map(move |record| match record.node {
        array if array.is_array() && is_alone => array.items(),
        node if record.whole => std::slice::from_ref(node),
        _ => &[],
    })
}

impl Exchange {
    fn of(record: Record, has_header: bool) -> Self {
        let Record { request, response, status, time, sequence, span, .. } = record;
        let is_incomplete = response.as_ref().is_some_and(|it| it.is_incomplete);
        let response = response.map(|Response { node, .. }| ("response", node));
        let node = Node::object(request.map(|it| ("request", it)).into_iter().chain(response));
        let sequence = sequence.filter(|_| has_header);
        Self { node: Node { span, ..node }, status, time, sequence, is_incomplete }
    }

    fn list(&self) -> List<'_> {
        let Some(request) = self.node.get("request") else { return List::none_in(&self.node) };
        let list = shapes::list_of(request);
        List { wrappers: vec![&self.node, request], span: self.node.span, ..list }
    }
}
