//! The one place where secrets leave a conversation, ahead of everything that cuts or shows it.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::json::{Member, Node, Str};
use crate::model::{Arguments, Conversation, Part, Role, Tool, Toolset};
use crate::privacy::{mask, mask_node};

/// A copy with a marker for each secret, and whether there was one. The `raw` nodes stay as they
/// were read, and no view shows them.
pub fn masked(conversation: &Conversation) -> (Conversation, bool) {
    let mut copy = conversation.clone();
    let mut masker = Masker::default();
    for message in &mut copy.pool {
        if let Role::Other(name) = &mut message.role {
            masker.text(name);
        }
        message.parts.iter_mut().for_each(|part| masker.part(part));
    }
    copy.model.iter_mut().for_each(|name| masker.text(name));
    copy.tools = masker.toolset(&conversation.tools);
    for (request, original) in copy.requests.iter_mut().zip(&conversation.requests) {
        request.tools = masker.toolset(&original.tools);
        request.finish_reason.iter_mut().for_each(|reason| masker.text(reason));
        masker.members(&mut request.settings);
    }
    (copy, masker.changed)
}

#[derive(Default)]
struct Masker {
    changed: bool,
    /// Requests share their tools, and so do the masked copies.
    toolsets: HashMap<*const Tool, Toolset>,
}

impl Masker {
    fn text(&mut self, text: &mut Str) {
        if let Cow::Owned(masked) = mask(text) {
            *text = masked.into();
            self.changed = true;
        }
    }

    fn node(&mut self, node: &mut Node) {
        let masked = mask_node(node);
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
