//! Derives steps, tasks and verdicts from a conversation, independently of its file format.
//!
//! `steps` reads each call and its result into `events`: file changes and test runs. `tasks` weighs
//! those against what the answer `claims`.

mod claims;
mod events;
mod extent;
mod files;
mod markers;
mod run;
mod shell;
mod steps;
mod tasks;
mod test_reports;
#[cfg(test)]
pub mod tests;
mod vocabulary;

pub use extent::Extent;
pub use files::FileVersion;
pub use files::numbered::Numbered;
pub use run::{
    Action, Caveat, Change, ChangedFile, Claim, Doubt, Ending, FileEdit, Outcome, PlanItem,
    PlanStatus, Run, Step, Task, TestReport, Tests,
};
pub use steps::Subagents;
pub use steps::output::{CommandOutput, command_output};
pub use tasks::prompt::prompt_text;
pub use vocabulary::Vocabulary;

use self::tasks::prompt;
use crate::model::Conversation;

/// Finds a conversation's steps, and gives each of its tasks a verdict.
pub fn analyse(
    conversation: &Conversation,
    subagents: Subagents<'_>,
    vocabulary: &Vocabulary,
    extent: Extent,
) -> Run {
    let injected = prompt::injected(conversation, vocabulary);
    let (mut steps, mut events) =
        steps::steps(conversation, &injected, subagents, vocabulary, extent);
    let tasks = tasks::tasks(conversation, &steps, &mut events, &injected, vocabulary, extent);
    if extent == Extent::Whole {
        events::list_changes(&events, &mut steps);
    }
    Run { steps, tasks, injected, events }
}
