//! The one place where secrets leave a transcript, ahead of everything that cuts or shows it.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::audit::{Survey, survey};
use crate::document::Document;
use crate::json::{Member, Node, Str};
use crate::model::{Arguments, Conversation, Header, Part, Role, Tool, Toolset, Transcript};
use crate::privacy::Policy;

/// A transcript that may be shown. A secret that one place gives away is masked in all.
pub struct Masked {
    /// Its `raw` nodes stay as they were read: pass one through [`Self::node`] to show it.
    pub transcript: Transcript,
    pub hid_secret: bool,
    survey: Survey,
}

impl Masked {
    pub fn of(document: &Document, policy: &Policy) -> Self {
        let survey = survey(document, policy);
        let mut masker = Masker { survey: &survey, changed: false, toolsets: HashMap::default() };
        let original = &document.transcript;
        let transcript = Transcript {
            format: original.format,
            header: original.header.as_ref().map(|header| masker.header(header)),
            conversations: original.conversations.iter().map(|c| masker.conversation(c)).collect(),
            ..Transcript::default()
        };
        Self { transcript, hid_secret: masker.changed, survey }
    }

    pub fn node(&mut self, node: &Node) -> Node {
        let masked = self.survey.mask_node(node);
        self.hid_secret |= masked != *node;
        masked
    }
}

struct Masker<'a> {
    survey: &'a Survey,
    changed: bool,
    /// Requests share their tools, and so do the masked copies.
    toolsets: HashMap<*const Tool, Toolset>,
}

impl Masker<'_> {
    fn header(&mut self, header: &Header) -> Header {
        let mut copy = header.clone();
        let fields = [
            &mut copy.agent,
            &mut copy.agent_version,
            &mut copy.agent_license,
            &mut copy.recorded_on,
            &mut copy.configuration,
            &mut copy.task,
            &mut copy.note,
        ];
        let reasons = copy.redactions.iter_mut().flat_map(|list| &mut list.reasons);
        let texts = fields.into_iter().flatten().map(|field| &mut field.text);
        texts.chain(reasons).for_each(|text| self.text(text));
        copy
    }

    fn conversation(&mut self, conversation: &Conversation) -> Conversation {
        let mut copy = conversation.clone();
        for message in &mut copy.pool {
            if let Role::Other(name) = &mut message.role {
                self.text(name);
            }
            message.model.iter_mut().for_each(|name| self.text(name));
            message.parts.iter_mut().for_each(|part| self.part(part));
        }
        copy.model.iter_mut().chain(&mut copy.started_by).for_each(|text| self.text(text));
        copy.remarks.iter_mut().for_each(|remark| *remark = self.survey.mask(remark).into());
        copy.tools = self.toolset(&conversation.tools);
        for (request, original) in copy.requests.iter_mut().zip(&conversation.requests) {
            request.tools = self.toolset(&original.tools);
            request.finish_reason.iter_mut().for_each(|reason| self.text(reason));
            self.members(&mut request.settings);
        }
        copy
    }

    fn text(&mut self, text: &mut Str) {
        if let Cow::Owned(masked) = self.survey.mask(text) {
            *text = masked.into();
            self.changed = true;
        }
    }

    fn node(&mut self, node: &mut Node) {
        let masked = self.survey.mask_node(node);
        self.changed |= masked != *node;
        *node = masked;
    }

    fn members(&mut self, members: &mut Vec<Member>) {
        let mut object = Node::from_members(members.drain(..));
        self.node(&mut object);
        members.extend_from_slice(object.members());
    }

    fn part(&mut self, part: &mut Part) {
        match part {
            Part::Text(text) | Part::Reasoning(text) | Part::Refusal(text) => {
                self.text(&mut text.text);
            }
            Part::Media(media) if media.source.starts_with("data:") => {}
            Part::Media(media) => self.text(&mut media.source),
            Part::Call(call) => {
                self.text(&mut call.name);
                call.id.iter_mut().for_each(|id| self.text(id));
                match &mut call.arguments {
                    Arguments::None => {}
                    Arguments::Encoded(text) | Arguments::Free(text) => self.text(text),
                    Arguments::Json(node) => self.node(node),
                }
            }
            Part::Result(result) => {
                result.call_id.iter_mut().for_each(|id| self.text(id));
                result.content.iter_mut().for_each(|part| self.part(part));
            }
            Part::Opaque(node) => self.node(node),
        }
    }

    fn toolset(&mut self, tools: &Toolset) -> Toolset {
        let key = Arc::as_ptr(tools).cast();
        if let Some(known) = self.toolsets.get(&key).filter(|known| known.len() == tools.len()) {
            return known.clone();
        }
        let mut copies = tools.to_vec();
        for tool in &mut copies {
            self.text(&mut tool.name);
            tool.description.iter_mut().for_each(|text| self.text(text));
            tool.parameters.iter_mut().for_each(|schema| self.node(schema));
        }
        self.toolsets.entry(key).insert_entry(copies.into()).get().clone()
    }
}
