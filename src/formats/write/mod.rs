//! The shared part of conversion: selects what to write, and copies if the format is unchanged.

mod error;
pub mod ids;
pub mod json;
pub mod losses;
pub mod media;
pub mod plan;
pub mod repair;
pub mod settings;
pub mod tools;

pub use self::error::ConvertError;
use super::read::wrapper::conversation_of;
use super::{Format, Layout, Losses, chat};
use foldhash::HashSet;

use crate::input::json::{Deviation, DeviationKind, Node, Span, Str, write};
use crate::input::{Document, Source};
use crate::model::{Conversation, Header, Loss, MessageId, Request, Tool, Transcript};

/// The options of a conversion.
pub struct Conversion<'a> {
    pub to: &'static Format,
    pub conversations: Vec<&'a Conversation>,
    /// Write only what this request of each conversation sent.
    pub request: Option<usize>,
    /// True if the conversations were cut, so that the file cannot be copied.
    pub is_cut: bool,
    /// Header fields, for formats that have a header.
    pub meta: &'a [(String, String)],
}

pub struct Converted {
    pub text: String,
    pub losses: Losses,
}

/// The input to a format's writer.
pub(super) struct Job<'a> {
    pub from: &'static Format,
    pub source: &'a Source,
    pub header: Option<&'a Header>,
    pub conversations: Vec<&'a Conversation>,
    pub meta: &'a [(String, String)],
    /// True if no wrapper holds the messages.
    pub is_bare: bool,
    /// True if any of the conversations has requests.
    pub has_requests: bool,
    /// The keys that are in the other dialect, in file order.
    renames: Vec<(Span, &'static str)>,
}

/// Writes the conversations that were asked for in another format.
pub fn convert(
    Document { source, values, deviations, .. }: &Document,
    transcript: &Transcript,
    asked: &Conversion<'_>,
) -> Result<Converted, ConvertError> {
    let from = Format::of(transcript).ok_or(ConvertError::Empty)?;
    let stays = from.name == asked.to.name;
    // A format of many records copies them in its writer, which can apply `--meta`.
    let writer_copies = stays && matches!(from.layout, Layout::Records);
    let write = asked.to.write.ok_or(ConvertError::ReadOnly(asked.to.name))?;
    let sent = |number| asked.conversations.iter().map(|each| sent_by(each, number)).collect();
    let sent: Option<Vec<_>> = asked.request.map(sent).transpose()?;
    let conversations = sent.as_ref().map_or(asked.conversations.clone(), |it| it.iter().collect());
    // When a single request is asked for, the header is not reported as a loss.
    let header = transcript.header.as_ref().filter(|_| asked.request.is_none() || stays);
    let renames = chat::respellings(transcript);
    let is_bare = transcript.messages_at.is_none();
    let sources = if asked.is_cut {
        transcript.conversations.iter().collect()
    } else {
        conversations.clone()
    };
    let has_requests = sources.iter().any(|each| !each.requests.is_empty());
    let meta = asked.meta;
    let job = Job { from, source, header, conversations, meta, is_bare, has_requests, renames };
    let is_all = asked.conversations.len() == transcript.conversations.len();
    let mut losses = Losses::default();
    let is_whole = !transcript.problems.iter().any(|problem| problem.loses_content());
    let is_copy =
        stays && is_whole && asked.request.is_none() && !asked.is_cut && !transcript.is_unpacked;
    let text = if is_copy && !writer_copies {
        losses.add_if(!asked.meta.is_empty(), Loss::CopiedMeta);
        job.copy(&match is_all {
            true => values.iter().map(|value| value.span).collect::<Vec<_>>(),
            false => asked.conversations.iter().flat_map(|each| each.spans()).collect(),
        })
    } else {
        let is_written = |deviation: &&Deviation| {
            !writer_copies
                && (is_all || asked.conversations.iter().any(|it| it.span.contains(deviation.span)))
        };
        let reported =
            transcript.problems.iter().map(|problem| problem.span).collect::<HashSet<_>>();
        for deviation in
            deviations.iter().filter(is_written).filter(|it| reported.contains(&it.span))
        {
            match deviation.kind {
                DeviationKind::LoneSurrogate => losses.add(Loss::LoneSurrogate),
                DeviationKind::RepeatedKey => losses
                    .add_named(Loss::RepeatedKey, source.text(deviation.span).trim_matches('"')),
                _ => {}
            }
        }
        write(&job, &mut losses)?
    };
    Ok(Converted { text, losses })
}

/// Makes a conversation of what one request sent.
fn sent_by(conversation: &Conversation, number: usize) -> Result<Conversation, ConvertError> {
    let request = conversation.requests.get(number.wrapping_sub(1));
    let request = request.ok_or(match conversation.requests.len() {
        0 => ConvertError::NoRequests,
        total => ConvertError::NoSuchRequest { number, total },
    })?;
    let mut sent = as_sent(conversation, request, &request.messages);
    for (message, raw) in sent.pool.iter_mut().zip(request.sent.items()) {
        message.raw = raw.clone();
    }
    Ok(sent)
}

/// A conversation of `messages`, with the tools, model and settings of `request`.
pub fn as_sent(whole: &Conversation, request: &Request, messages: &[MessageId]) -> Conversation {
    Conversation {
        number: whole.number,
        pairing: whole.pairing,
        tools: request.tools.clone(),
        model: request.model.clone(),
        settings: request.settings.clone(),
        ..conversation_of(messages.iter().map(|&id| whole[id].clone()).collect())
    }
}

impl Job<'_> {
    /// Copies source text without loss, renaming only the keys that are in the other dialect.
    pub fn text(&self, span: Span) -> String {
        let first = self.renames.partition_point(|(key, _)| key.start < span.start);
        let (mut text, mut copied) = (String::new(), span.start);
        for (key, name) in self.renames[first..].iter().take_while(|(key, _)| key.end <= span.end) {
            text += &self.source.text(Span::new(copied, key.start));
            text += &write::quoted(name);
            copied = key.end;
        }
        text + self.source.text(Span::new(copied, span.end)).as_ref()
    }

    fn copy(&self, values: &[Span]) -> String {
        match values {
            &[only] => write::escape_breaks(self.text(only)) + "\n",
            _ => values.iter().map(|&span| write::on_one_line(&self.text(span)) + "\n").collect(),
        }
    }

    /// Formats one value as indented JSON, or several as JSON Lines.
    pub fn lay_out(values: &[Node]) -> String {
        match values {
            [only] => write::pretty(only) + "\n",
            _ => values.iter().map(|value| write::compact(value) + "\n").collect(),
        }
    }

    /// The value that `--meta` gives a field.
    pub fn meta(&self, key: &str) -> Option<&str> {
        self.meta.iter().rfind(|(given, _)| given == key).map(|(_, value)| value.as_str())
    }

    /// Records a loss for each `--meta` key that is not in `keys`.
    pub fn drop_other_meta(&self, keys: &[&str], losses: &mut Losses) {
        for (key, _) in self.meta.iter().filter(|(key, _)| !keys.contains(&key.as_str())) {
            losses.add_named(Loss::UnusedMeta, key);
        }
    }

    /// The model from `--meta`, or else from the recording.
    pub fn model(&self, conversation: &Conversation) -> Option<Str> {
        self.meta("model").map(Str::from).or_else(|| conversation.model_name().cloned())
    }

    /// Writes each conversation as one value, for targets that hold a request or a bare message
    /// list. Records a loss for what they cannot hold, and for `--meta` keys not in `meta_keys`.
    pub fn write_each(
        &self,
        meta_keys: &[&str],
        losses: &mut Losses,
        write: impl Fn(&Conversation, &mut Losses) -> Result<Node, ConvertError>,
    ) -> Result<String, ConvertError> {
        losses.add_if(self.header.is_some(), Loss::Header);
        for conversation in &self.conversations {
            Self::drop_requests(conversation, losses);
            losses.add_if(conversation.started_by.is_some(), Loss::Subagent);
        }
        self.drop_other_meta(meta_keys, losses);
        let values = self.conversations.iter().map(|conversation| write(conversation, losses));
        Ok(Self::lay_out(&values.collect::<Result<Vec<_>, _>>()?))
    }

    /// Records the loss of request history, for targets that hold only messages.
    pub fn drop_requests(conversation: &Conversation, losses: &mut Losses) {
        losses.add_if(conversation.requests.len() > 1, Loss::RequestBounds);
        for pair in conversation.requests.windows(2) {
            Self::drop_switches(&pair[0], &pair[1], losses);
        }
        for changes in conversation.requests.iter().map(|request| &request.changes) {
            let changed = changes.rewritten.len() + changes.dropped.len() + changes.moved.len();
            losses.add_if(changed > 0, Loss::RequestChanges);
            losses.add_if(changes.reply_changed.is_some(), Loss::ChangedReply);
        }
    }

    /// Records a loss if the model, tools or settings change between requests: a target has one
    /// set.
    fn drop_switches(before: &Request, after: &Request, losses: &mut Losses) {
        if !before.sent.is_array() || !after.sent.is_array() {
            return;
        }
        let settings = |request: &Request| Node::from_members(request.settings.iter().cloned());
        let mut compare =
            |differs: bool, what| differs.then(|| losses.add_named(Loss::RequestSwitch, what));
        compare(before.model != after.model, "model");
        compare(!Tool::are_same(&before.tools, &after.tools), "tools");
        compare(settings(before) != settings(after), "settings");
    }

    /// Records a loss for each wrapper field, and for what the reader omitted.
    pub fn drop_extras(conversation: &Conversation, losses: &mut Losses) {
        conversation.omitted.iter().for_each(|&loss| losses.add(loss));
        for extra in &conversation.extras {
            losses.add_named(Loss::WrapperField, &extra.key);
        }
    }
}
