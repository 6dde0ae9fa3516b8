//! The shared part of conversion: selects what to write, and copies if the format is unchanged.

mod adapt;
mod error;
pub mod ids;
mod job;
pub mod json;
pub mod losses;
pub mod media;
mod normalize;
pub mod plan;
pub mod repair;
pub mod settings;
mod standard;
pub mod tools;

use std::borrow::Cow;

use foldhash::HashSet;

pub use self::error::ConvertError;
pub(super) use self::job::Job;
use super::read::wrapper::conversation_of;
use super::wire::APIS;
use super::{Format, Layout, Losses, Writer, chat};
use crate::input::Document;
use crate::input::json::DeviationKind;
use crate::model::{Conversation, Loss, MessageId, Request, Transcript};

/// The options of a conversion.
pub struct Conversion<'a> {
    pub to: &'static Format,
    pub conversations: Vec<&'a Conversation>,
    /// Write only what this request of each conversation sent.
    pub request: Option<usize>,
    /// True if the conversations were cut, so that the file cannot be copied.
    pub is_cut: bool,
    /// True to rebuild the messages in the target's canonical shape, whatever they were read from.
    pub normalizes: bool,
    /// Header fields, for formats that have a header.
    pub meta: &'a [(String, String)],
}

pub struct Converted {
    pub text: String,
    pub losses: Losses,
    /// True if the text is that of the file, wrapper and all.
    pub is_copy: bool,
}

/// Writes the conversations that were asked for in another format.
pub fn convert(
    document: &Document,
    transcript: &Transcript,
    asked: &Conversion<'_>,
) -> Result<Converted, ConvertError> {
    let from = Format::of(transcript).ok_or(ConvertError::Empty)?;
    let stays = from.name == asked.to.name;
    let write = asked.to.write.ok_or(ConvertError::ReadOnly(asked.to.name))?;
    let sent = |number| asked.conversations.iter().map(|each| sent_by(each, number)).collect();
    let sent: Option<Vec<_>> = asked.request.map(sent).transpose()?;
    let conversations = sent.as_ref().map_or(asked.conversations.clone(), |it| it.iter().collect());
    let sources = if asked.is_cut {
        transcript.conversations.iter().collect()
    } else {
        conversations.clone()
    };
    let own_header = asked.conversations.first().and_then(|first| first.header.as_deref());
    let job = Job {
        from,
        source: &document.source,
        // When a single request is asked for, the header is not reported as a loss.
        header: own_header
            .or(transcript.header.as_ref())
            .filter(|_| asked.request.is_none() || stays),
        conversations,
        meta: asked.meta,
        is_bare: transcript.messages_at.is_none(),
        has_requests: sources.iter().any(|each| !each.requests.is_empty()),
        repairs: false,
        rebuilds: asked.normalizes,
        renames: chat::respellings(transcript),
    };
    let is_all = asked.conversations.len() == transcript.conversations.len();
    let is_whole = !transcript.problems.iter().any(|problem| problem.loses_content());
    let is_copy = stays
        && is_whole
        && asked.request.is_none()
        && !asked.is_cut
        && !transcript.is_unpacked
        && !asked.normalizes;
    // A format of many records copies them in its writer, which can apply `--meta`.
    let writer_copies = stays && matches!(from.layout, Layout::Records) && !asked.normalizes;
    let is_for_api = APIS.iter().any(|api| api.format.name == asked.to.name);
    // These promise the same messages, so what the API refuses is listed and not repaired.
    let is_verbatim = is_copy || chat::is_verbatim(&job, asked);
    let mut losses = Losses::default();
    let text = if is_copy && !writer_copies {
        losses.add_if(!asked.meta.is_empty(), Loss::CopiedMeta);
        job.copy(&match is_all {
            true => document.values.iter().map(|value| value.span).collect::<Vec<_>>(),
            false => asked.conversations.iter().flat_map(|each| each.spans()).collect(),
        })
    } else {
        let is_written = |span| {
            !writer_copies
                && (is_all || asked.conversations.iter().any(|it| it.span.contains(span)))
        };
        let reported =
            transcript.problems.iter().map(|problem| problem.span).collect::<HashSet<_>>();
        let read_past = document.deviations.iter().filter(|it| it.kind != DeviationKind::NotFinite);
        for deviation in read_past.filter(|it| is_written(it.span) && reported.contains(&it.span)) {
            standard::add_loss(deviation.kind, &document.source.text(deviation.span), &mut losses);
        }
        match is_for_api && !is_verbatim {
            true => write_for_api(&job, asked, write, &mut losses)?,
            false => write(&job, &mut losses)?,
        }
    };
    if is_for_api && is_verbatim {
        let mut repaired = Losses::default();
        _ = write_for_api(&Job { rebuilds: true, ..job }, asked, write, &mut repaired);
        losses.add_unrepaired(&repaired);
    }
    let text =
        standard::json(text, document.deviations.iter().any(standard::breaks_grammar), &mut losses);
    Ok(Converted { text, losses, is_copy })
}

/// Writes `job` after repairing what every API refuses and, when normalizing, the run's own flaws.
fn write_for_api(
    job: &Job<'_>,
    asked: &Conversion<'_>,
    write: Writer,
    losses: &mut Losses,
) -> Result<String, ConvertError> {
    let repair = |&conversation| {
        let mut conversation = Cow::Borrowed(conversation);
        adapt::for_api(&mut conversation, asked.to.has_namespaces, losses);
        if asked.normalizes {
            normalize::conversation(conversation.to_mut(), losses);
        }
        conversation
    };
    let repaired: Vec<_> = job.conversations.iter().map(repair).collect();
    let rebuilds = job.rebuilds || repaired.iter().any(|it| matches!(it, Cow::Owned(_)));
    let conversations = repaired.iter().map(Cow::as_ref).collect();
    write(&Job { conversations, repairs: true, rebuilds, renames: Vec::new(), ..*job }, losses)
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
