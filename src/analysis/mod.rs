//! What happened in a conversation, worked out from the model alone.

pub mod pairing;
mod run;
mod vocabulary;

pub use run::{
    Action, Change, Claim, Ending, FileEdit, Outcome, PlanItem, PlanStatus, Run, Step, Task,
    TestReport, Tests,
};
pub use vocabulary::Vocabulary;
