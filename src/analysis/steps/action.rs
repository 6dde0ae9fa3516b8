//! Classifies a tool call as an edit, a command, a plan or a file read.

use super::code_mode;
use super::output::parse_container;
use crate::analysis::files::edits::{self, first_text};
use crate::analysis::files::patch;
use crate::analysis::shell::{self, stages};
use crate::analysis::vocabulary::{ToolKind, is_shell_like};
use crate::analysis::{Action, Change, FileEdit, PlanItem, PlanStatus};
use crate::input::json::Node;
use crate::model::Call;

const COMMAND: &[&str] =
    &["command", "cmd", "commands", "script", "command_line", "CommandLine", "keystrokes", "input"];
/// Generic keys that are read as a file path only for a tool that is known to edit files.
const LOOSE_PATH: &[&str] = &["name", "document", "target", "destination", "uri"];

const PLAN: &[&str] = &["plan", "items", "todos", "steps", "task_list", "todoList"];

impl Action {
    /// True for an argument that this action was read from, if it is a list, an object or a patch.
    pub fn is_read_from(&self, key: &str) -> bool {
        let is_script = COMMAND.contains(&key) || ["action", "args"].contains(&key);
        match self {
            Self::Command(_) => is_script,
            Self::Edit(all) if all.iter().all(|edit| edit.change == Change::Unknown) => false,
            Self::Edit(_) => is_script || edits::holds_edits(key),
            Self::Plan(_) => PLAN.contains(&key),
            Self::Read(_) | Self::Other => false,
        }
    }
}

/// Classifies a call. `arguments` is `None` if the call's arguments are not a JSON object.
pub fn action(
    kind: ToolKind,
    call: &Call,
    arguments: Option<&Node>,
    open_file: Option<&str>,
) -> Action {
    let found = match arguments {
        Some(arguments) => from_object(kind, &call.name, arguments, open_file),
        None => from_text(kind, &call.arguments.text()),
    };
    found.unwrap_or(Action::Other)
}

fn from_text(kind: ToolKind, text: &str) -> Option<Action> {
    match kind {
        ToolKind::Shell if text.trim_start().starts_with('{') => {
            script(&parse_container(text)?).map(command)
        }
        // Broken JSON is neither a patch nor a script.
        _ if text.trim_start().starts_with(['{', '[', '"']) => None,
        ToolKind::Edit | ToolKind::MaybeEdit => edit(patch::edits(text, None)),
        ToolKind::Shell if code_mode::is_code(text) => None,
        ToolKind::Shell => Some(command(text.to_owned())),
        _ => None,
    }
}

pub fn from_object(
    kind: ToolKind,
    tool: &str,
    arguments: &Node,
    open_file: Option<&str>,
) -> Option<Action> {
    let path = || edits::path(arguments).map(str::to_owned);
    match kind {
        ToolKind::Read => path().map(Action::Read),
        ToolKind::Editor if arguments.str("command") == Some("view") => path().map(Action::Read),
        ToolKind::Editor => edit(edits::edits(tool, arguments, None)),
        ToolKind::Edit => edit(edits::edits(tool, arguments, None)).or_else(|| {
            let path = first_text(arguments, LOOSE_PATH).filter(|path| !path.is_empty())?;
            edit(vec![FileEdit { path: path.to_owned(), change: Change::Unknown }])
        }),
        ToolKind::MaybeEdit => {
            let mut edits = edits::edits(tool, arguments, open_file);
            // A `path` with no text and no `.` could be a URL path or a key in some store.
            edits.retain(|edit| edit.change != Change::Unknown || edit.path.contains('.'));
            edit(edits)
        }
        ToolKind::Delete => edit(vec![FileEdit { path: path()?, change: Change::Delete }]),
        ToolKind::Move => edit(edits::moved(arguments)),
        ToolKind::Shell | ToolKind::Test => script(arguments).map(command),
        ToolKind::Plan => plan(arguments),
        ToolKind::Poll | ToolKind::Python | ToolKind::Search | ToolKind::Delegate => None,
        ToolKind::Other => script(arguments).filter(|_| is_shell_like(tool)).map(command),
    }
}

fn edit(edits: Vec<FileEdit>) -> Option<Action> {
    (!edits.is_empty()).then_some(Action::Edit(edits))
}

fn command(script: String) -> Action {
    stages::sole_patch(&script).map_or(Action::Command(script), Action::Edit)
}

fn script(arguments: &Node) -> Option<String> {
    fn texts(list: &Node) -> Vec<&str> {
        list.items().iter().filter_map(Node::as_str).collect()
    }
    let arguments = arguments.get("action").filter(|a| a.is_object()).unwrap_or(arguments);
    let given = arguments.get_any(COMMAND)?;
    let script = match (given.as_str(), arguments.get("args").map(texts)) {
        (Some(program), Some(rest)) => shell::script_of(&[&[program][..], &rest].concat()),
        (Some(script), None) => script.to_owned(),
        (None, _) if arguments.get("commands").is_some() => texts(given).join("\n"),
        (None, _) => shell::script_of(&texts(given)),
    };
    (!script.trim().is_empty()).then_some(script)
}

fn plan(arguments: &Node) -> Option<Action> {
    let list = arguments.get_any(PLAN)?;
    let items: Vec<PlanItem> = match list.as_str() {
        Some(checklist) => checklist.lines().filter_map(checklist_item).collect(),
        None => list.items().iter().filter_map(plan_item).collect(),
    };
    (!items.is_empty()).then_some(Action::Plan(items))
}

fn plan_item(item: &Node) -> Option<PlanItem> {
    let keys = ["step", "content", "title", "text", "task", "description"];
    let text = item.as_str().or_else(|| first_text(item, &keys))?;
    let status = item.str("status").unwrap_or("").to_ascii_lowercase().replace(['-', ' '], "_");
    let status = match status.as_str() {
        "completed" | "complete" | "done" => PlanStatus::Done,
        "in_progress" | "active" | "doing" => PlanStatus::InProgress,
        _ if item.get_any(&["done", "completed"]).and_then(Node::as_bool) == Some(true) => {
            PlanStatus::Done
        }
        _ => PlanStatus::Pending,
    };
    Some(PlanItem { text: text.to_owned(), status })
}

fn checklist_item(line: &str) -> Option<PlanItem> {
    let (mark, text) =
        line.trim_start_matches([' ', '-', '*']).strip_prefix('[')?.split_once(']')?;
    let status = match mark {
        "x" | "X" => PlanStatus::Done,
        "-" | "~" => PlanStatus::InProgress,
        _ => PlanStatus::Pending,
    };
    Some(PlanItem { text: text.trim().to_owned(), status })
}
