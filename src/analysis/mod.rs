//! What happened in a conversation, worked out from the model alone.

mod action;
mod changes;
mod claim;
mod contents;
mod edits;
mod effects;
mod file_commands;
mod hedges;
mod outcome;
mod output;
mod patch;
mod paths;
mod prompt;
mod python;
mod report;
mod run;
mod runners;
mod sentences;
mod shell;
mod steps;
mod tally;
mod tasks;
#[cfg(test)]
pub mod tests;
mod vocabulary;

pub use outcome::NO_RESULT;
pub use output::command_output;
pub use prompt::prompt_text;
pub use run::{
    Action, Change, Claim, Ending, FileEdit, Outcome, PlanItem, PlanStatus, Run, Step, Task,
    TestReport, Tests,
};
pub use tasks::may_claim;
pub use vocabulary::Vocabulary;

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
