//! Derives steps, tasks and verdicts from a conversation, independently of its file format.

mod claims;
mod files;
mod run;
mod shell;
mod steps;
mod tasks;
mod test_reports;
#[cfg(test)]
pub mod tests;
mod vocabulary;

pub use files::contents::FileContents;
pub use run::{
    Action, Change, Claim, Ending, FileEdit, Outcome, PlanItem, PlanStatus, Run, Step, Task,
    TestReport, Tests,
};
pub use steps::outcome::NO_RESULT;
pub use steps::output::command_output;
pub use tasks::may_claim;
pub use tasks::prompt::prompt_text;
pub use vocabulary::Vocabulary;

use self::tasks::prompt;
use crate::model::{Conversation, MessageId};

/// Finds a conversation's steps, and gives each of its tasks a verdict.
pub fn analyse(conversation: &Conversation, vocabulary: &Vocabulary) -> Run {
    let injected: Vec<MessageId> = (0..conversation.pool.len() as u32)
        .map(MessageId)
        .filter(|&id| prompt::is_injected(&conversation[id], vocabulary))
        .collect();
    let steps = steps::steps(conversation, vocabulary);
    let tasks = tasks::tasks(conversation, &steps, &injected, vocabulary);
    Run { steps, tasks, injected }
}
