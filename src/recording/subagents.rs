//! Links each subagent's conversation to the one that started it.

use foldhash::HashMap;

use crate::model::{Conversation, Message};

/// For each conversation, the indexes of its subagents. A subagent belongs to the nearest earlier
/// conversation that has the call which started it, so there are no cycles.
pub fn of(conversations: &[Conversation]) -> Vec<Vec<usize>> {
    let mut subagents = vec![Vec::new(); conversations.len()];
    if conversations.iter().all(|conversation| conversation.started_by.is_none()) {
        return subagents;
    }
    let mut callers: HashMap<&str, usize> = HashMap::default();
    for (index, conversation) in conversations.iter().enumerate() {
        if let Some(&caller) = conversation.started_by.as_deref().and_then(|id| callers.get(id)) {
            subagents[caller].push(index);
        }
        let ids =
            conversation.messages().flat_map(Message::calls).filter_map(|it| it.id.as_deref());
        callers.extend(ids.map(|id| (id, index)));
    }
    subagents
}
