//! Translates the settings that all providers share from one format's keys to another's.

use crate::formats::{Job, Losses};
use crate::input::json::{Member, Node};
use crate::model::{Conversation, Loss};

/// A format's keys for each of those settings. The first is the one that is written.
pub struct Names {
    pub max_tokens: &'static [&'static str],
    pub stop: &'static [&'static str],
    pub temperature: &'static [&'static str],
    pub top_p: &'static [&'static str],
    pub parallel_calls: &'static [&'static str],
}

impl Names {
    fn rows(&self) -> [&'static [&'static str]; 5] {
        [self.max_tokens, self.stop, self.temperature, self.top_p, self.parallel_calls]
    }
}

/// Returns the conversation's settings under `to`'s keys. Formats that share keys keep them all.
pub fn renamed(
    job: &Job<'_>,
    conversation: &Conversation,
    to: &Names,
    losses: &mut Losses,
) -> Vec<Member> {
    let from = job.from.settings.unwrap_or(to);
    if std::ptr::eq(from, to) {
        return conversation.settings.clone();
    }
    let mut renamed: Vec<Member> = Vec::new();
    for setting in &conversation.settings {
        let row = from.rows().iter().position(|keys| keys.contains(&setting.key.as_str()));
        let key = row.and_then(|row| to.rows()[row].first());
        match key.filter(|key| renamed.iter().all(|other| other.key != **key)) {
            Some(key) if to.stop.contains(key) && !setting.value.is_array() => {
                renamed.push(Member::new(*key, Node::array([setting.value.clone()])));
            }
            Some(key) => renamed.push(Member::new(*key, setting.value.clone())),
            None => drop(setting, losses),
        }
    }
    renamed
}

pub fn drop(setting: &Member, losses: &mut Losses) {
    losses.add_named(Loss::Setting, &setting.key);
}
