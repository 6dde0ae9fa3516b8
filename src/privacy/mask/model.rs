//! Masks a header or a conversation, before anything shortens or shows it.

use std::sync::Arc;

use foldhash::HashMap;

use crate::input::json::{Member, Node, Str};
use crate::model::{Arguments, Conversation, Header, Part, Remark, Role, Tool, Toolset};
use crate::privacy::{Masked, Masker, Place};

impl Masker {
    pub fn header(&self, header: &Header) -> Masked<Header> {
        self.copy(|copier| copier.header(header))
    }

    /// Returns a masked copy. Its `raw` nodes are not masked: show one through [`Self::node`].
    pub fn conversation(&self, conversation: &Conversation) -> Masked<Conversation> {
        self.copy(|copier| copier.conversation(conversation))
    }

    fn copy<T>(&self, make: impl FnOnce(&mut Copier<'_>) -> T) -> Masked<T> {
        let mut copier = Copier { masker: self, changed: false, toolsets: HashMap::default() };
        Masked { value: make(&mut copier), changed: copier.changed }
    }
}

struct Copier<'a> {
    masker: &'a Masker,
    changed: bool,
    /// The masked copy of each tool list, so that requests still share them.
    toolsets: HashMap<*const Tool, Toolset>,
}

impl Copier<'_> {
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
        copy.header = conversation.header.as_ref().map(|header| Arc::new(self.header(header)));
        for message in &mut copy.pool {
            if let Role::Other(name) = &mut message.role {
                self.text(name);
            }
            message.model.iter_mut().for_each(|name| self.text(name));
            message.parts.iter_mut().for_each(|part| self.part(part));
        }
        copy.model.iter_mut().chain(&mut copy.started_by).for_each(|text| self.text(text));
        for remark in &mut copy.remarks {
            if let Remark::ContinuesIn(name) = remark {
                *name = self.masker.message(name).value;
            }
        }
        copy.tools = self.toolset(&conversation.tools);
        for (request, original) in copy.requests.iter_mut().zip(&conversation.requests) {
            request.tools = self.toolset(&original.tools);
            let texts = [&mut request.finish_reason, &mut request.model, &mut request.time];
            texts.into_iter().flatten().for_each(|text| self.text(text));
            self.members(&mut request.settings);
        }
        copy
    }

    fn text(&mut self, text: &mut Str) {
        if let Some(masked) = self.masker.changed_string(text, &mut Place::default()) {
            *text = masked;
            self.changed = true;
        }
    }

    fn node(&mut self, node: &mut Node) {
        let masked = self.masker.node(node);
        self.changed |= masked.changed;
        *node = masked.value;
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
                call.id.iter_mut().chain(&mut call.namespace).for_each(|id| self.text(id));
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
            tool.description.iter_mut().chain(&mut tool.namespace).for_each(|text| self.text(text));
            tool.parameters.iter_mut().for_each(|schema| self.node(schema));
        }
        self.toolsets.entry(key).insert_entry(copies.into()).get().clone()
    }
}
