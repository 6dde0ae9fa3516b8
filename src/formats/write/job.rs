//! What a format's writer is given, and the steps that writers share.

use super::ConvertError;
use crate::formats::{Format, Losses};
use crate::input::Source;
use crate::input::json::{Node, Span, Str, write};
use crate::model::{Conversation, Header, Loss, Request, Tool};

pub struct Job<'a> {
    pub from: &'static Format,
    pub source: &'a Source,
    pub header: Option<&'a Header>,
    pub conversations: Vec<&'a Conversation>,
    pub meta: &'a [(String, String)],
    /// True if no wrapper holds the messages.
    pub is_bare: bool,
    /// True if any of the conversations has requests.
    pub has_requests: bool,
    /// True if what the target's API refuses is to be repaired.
    pub repairs: bool,
    /// True if the messages must be written from the model, and not from their source.
    pub rebuilds: bool,
    /// The keys that are in the other dialect, in file order.
    pub(super) renames: Vec<(Span, &'static str)>,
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

    pub(super) fn copy(&self, values: &[Span]) -> String {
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
            losses.add_if(conversation.total_usage.is_some(), Loss::Usage);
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
