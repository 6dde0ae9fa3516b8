//! Reads an agent's own log, given how to read the records of one session.

use std::sync::Arc;

use super::tally::Tally;
use super::{fields, wrapper};
use crate::formats::Input;
use crate::formats::schema::Definition;
use crate::input::json::{Node, Span};
use crate::model::{
    Conversation, Header, Lateness, Loss, Message, PairingRules, Remark, Text, Transcript,
};

pub struct SessionReader {
    /// The program's name, for the header.
    pub agent: &'static str,
    pub record: &'static Definition,
    /// The id of the session that a record starts. A file may hold several in a row.
    pub session_id: fn(&Node) -> Option<&str>,
    /// The pointers at which a record may give the program's version, and the time.
    pub version: &'static [&'static str],
    pub time: &'static [&'static str],
    /// Reads a session's conversations, its own first, and counts the records of unknown types.
    pub read: fn(&[&Node], &mut Tally) -> Vec<Conversation>,
}

impl SessionReader {
    pub fn read(&self, input: &Input<'_>) -> Transcript {
        let (mut transcript, mut unknown) = (Transcript::default(), Tally::default());
        let (mut sessions, mut id, mut gaps) = (vec![Vec::new()], None, input.gaps.to_vec());
        // What is left of a damaged record is read only if it is the whole session.
        let is_alone = input.whole_records().next().is_none();
        let salvaged = input.records.iter().filter(|_| is_alone).map(|record| record.node);
        for record in input.whole_records().chain(salvaged) {
            let known = transcript.problems.len();
            if !is_alone {
                self.record.check(record, &mut transcript.problems);
            }
            gaps.extend((transcript.problems.len() > known).then_some(record.span));
            if let Some(next) = (self.session_id)(record)
                && id.replace(next).is_some_and(|last| last != next)
            {
                sessions.push(Vec::new());
            }
            sessions.last_mut().into_iter().for_each(|session| session.push(record));
        }
        gaps.sort_unstable();
        for records in &sessions {
            let span = records.iter().map(|it| it.span).fold(Span::default(), Span::cover);
            let header = self.header(records).map(Arc::new);
            transcript.header = transcript.header.or_else(|| header.as_deref().cloned());
            for conversation in (self.read)(records, &mut unknown) {
                let (gaps, header) = (gaps_near(span, &gaps), header.clone());
                transcript.conversations.push(Conversation { header, span, gaps, ..conversation });
            }
        }
        transcript.problems.extend(unknown.into_note());
        transcript
    }

    fn header(&self, records: &[&Node]) -> Option<Header> {
        let find = |pointers: &[&str], read: fn(&Node) -> Option<Text>| {
            records.iter().find_map(|record| pointers.iter().find_map(|it| read(record.at(it)?)))
        };
        Some(Header {
            agent: Some(Text { text: self.agent.into(), span: records.first()?.span }),
            agent_version: find(self.version, Text::of),
            recorded_on: find(self.time, fields::day),
            ..Header::default()
        })
    }
}

/// In a log, results come as they finish, and the user may type while a tool runs.
pub const PAIRING: PairingRules =
    PairingRules { lateness: Lateness::Allowed, any_order: true, continues: false };

/// A conversation of a log, which has left out `rewound` branches.
pub fn conversation(messages: Vec<Message>, rewound: usize) -> Conversation {
    let mut conversation = Conversation { pairing: PAIRING, ..wrapper::conversation_of(messages) };
    conversation.model = conversation.model_name().cloned();
    conversation.omit(Loss::SessionEvents);
    if rewound > 0 {
        conversation.remarks.push(Remark::Rewound(rewound));
        conversation.omit(Loss::RewoundBranches);
    }
    conversation
}

/// Groups `records` by the subagent that `owner` names, in order. The session's own come first.
pub fn by_owner<'a>(
    records: impl Iterator<Item = &'a Node>,
    owner: impl Fn(&'a Node) -> Option<&'a str>,
) -> Vec<(Option<&'a str>, Vec<&'a Node>)> {
    let (mut groups, mut places) = (vec![(None, Vec::new())], foldhash::HashMap::default());
    for record in records {
        let place = owner(record).map_or(0, |owner| {
            *places.entry(owner).or_insert_with(|| {
                groups.push((Some(owner), Vec::new()));
                groups.len() - 1
            })
        });
        groups[place].1.push(record);
    }
    groups
}

/// The gaps within `span`, and the nearest on each side, which may hide a first or last record.
pub fn gaps_near(span: Span, gaps: &[Span]) -> Vec<Span> {
    /// Conversations overlap, so without a limit each could hold every gap.
    const KEPT: usize = 256;
    let first = gaps.partition_point(|gap| gap.start < span.start).saturating_sub(1);
    let end = gaps.partition_point(|gap| gap.start < span.end) + 1;
    let near = &gaps[first..end.min(gaps.len())];
    near.iter().take(KEPT).chain(near.last().filter(|_| near.len() > KEPT)).copied().collect()
}
