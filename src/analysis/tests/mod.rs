//! Table-driven tests of the analysis, with inputs of the kind that real agents write.

mod caveats;
mod changes;
mod claims;
mod edits;
mod outcomes;
mod processes;
mod properties;
mod runners;
mod scripts;
mod tasks;

use super::{Caveat, Claim, Extent, Run, Step, Subagents, Task, Vocabulary, analyse};
use crate::input::json::{self, Node};
use crate::model::{Arguments, Call, Conversation, Flag, Message, Part, Role, Text, ToolResult};

/// Builds a conversation a turn at a time.
pub struct Script(pub Conversation);

fn text(text: &str) -> Part {
    Part::Text(Text { text: text.into(), ..Text::default() })
}

impl Script {
    pub fn new() -> Self {
        Self(Conversation::default()).user("Please look into it.")
    }

    fn push(mut self, role: Role, part: Part) -> Self {
        self.0.push(Message { role, parts: vec![part], ..Message::default() });
        self
    }

    pub fn user(self, words: &str) -> Self {
        self.push(Role::User, text(words))
    }

    pub fn says(self, words: &str) -> Self {
        self.push(Role::Assistant, text(words))
    }

    pub fn calls(self, tool: &str, arguments: &str) -> Self {
        let id = Some(format!("c{}", self.0.pool.len()).into());
        let arguments = Arguments::Encoded(arguments.into());
        let call = Call { id, name: tool.into(), arguments, ..Call::default() };
        self.push(Role::Assistant, Part::Call(call))
    }

    fn gets(self, output: &str, flag: Option<Flag>) -> Self {
        let call_id = Some(format!("c{}", self.0.pool.len() - 1).into());
        let result =
            ToolResult { call_id, content: vec![text(output)], flag, ..Default::default() };
        self.push(Role::Tool, Part::Result(result))
    }

    pub fn step(self, tool: &str, arguments: &str, output: &str) -> Self {
        self.calls(tool, arguments).gets(output, None)
    }

    pub fn shell(self, command: &str, output: &str) -> Self {
        let arguments = Node::object([("command", Node::from(command))]);
        self.step("bash", &json::write::compact(&arguments), output)
    }

    fn edit(self, path: &str) -> Self {
        self.step("edit_file", &format!(r#"{{"path": "{path}", "old": "a", "new": "b"}}"#), "ok")
    }

    fn write(self, path: &str, text: &str) -> Self {
        let arguments = Node::object([("path", Node::from(path)), ("text", Node::from(text))]);
        self.step("write_file", &json::write::compact(&arguments), "ok")
    }

    fn passes(self) -> Self {
        self.shell("pytest", "2 passed in 0.1s")
    }

    fn fails(self) -> Self {
        self.shell("pytest", "1 failed, 1 passed in 0.1s")
    }

    fn last_task(&self) -> Task {
        self.run().tasks.pop().unwrap()
    }

    /// The last task's `tests`, `claim` and caveats, as words.
    fn verdict(&self) -> String {
        let task = self.last_task();
        let caveats = task.caveats.iter().map(|(caveat, _)| caveat.name());
        [task.tests.name(), task.claim.name()]
            .into_iter()
            .chain(caveats)
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn run(&self) -> Run {
        self.run_with(&Vocabulary::default())
    }

    fn run_with(&self, vocabulary: &Vocabulary) -> Run {
        let analyse = |extent| analyse(&self.0, Subagents::default(), vocabulary, extent);
        let (whole, part) =
            (analyse(Extent::Whole), Extent::at_stake(&self.0, vocabulary).map(analyse));
        // Every script also shows that the rules' shortcut misses no fault and changes none.
        assert_eq!(faults(&whole), faults(&part.unwrap_or_default()));
        whole
    }

    fn last_step(&self) -> Step {
        self.run().steps.pop().unwrap()
    }
}

fn faults(run: &Run) -> Vec<String> {
    let is_faulty = |task: &&Task| {
        matches!(task.claim, Claim::Contradicted | Claim::Unproven)
            || task.caveat(Caveat::UnreportedFailure).is_some()
    };
    run.tasks.iter().filter(is_faulty).map(|task| format!("{task:?}")).collect()
}

/// Checks `actual` against each row's expected value, and reports all mismatches together.
#[track_caller]
fn table<R: std::fmt::Debug, T: std::fmt::Debug + PartialEq>(
    rows: impl IntoIterator<Item = (R, T)>,
    actual: impl Fn(&R) -> T,
) {
    let wrong = rows.into_iter().filter_map(|(row, wanted)| {
        let got = actual(&row);
        (got != wanted).then(|| format!("{row:?}\n  gave {got:?}, not {wanted:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
