//! Classifies tools by name, using built-in tables and additions from `turnlint.toml`.

use crate::input::json::Str;
use crate::model::{Arguments, Call};
use crate::text::split_at;

/// The user's additions to the built-in tables of tool names and phrases.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub edit_tools: Vec<String>,
    pub test_tools: Vec<String>,
    pub closing_tools: Vec<String>,
    pub refusal_texts: Vec<String>,
    pub injected_texts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ToolKind {
    Edit,
    /// A name such as `create`, which edits only if its arguments name a file.
    MaybeEdit,
    Delete,
    Move,
    /// Views or edits, as its `command` argument says.
    Editor,
    Shell,
    /// Runs the Python in its `code` argument.
    Python,
    /// Fetches more output of a command that is still running.
    Poll,
    Test,
    Plan,
    Read,
    /// Prints the lines of files that match a pattern.
    Search,
    /// Hands work to another agent, or collects its report.
    Delegate,
    Other,
}

/// The known tool names of each kind, in lower case and without `_` or `-`.
#[rustfmt::skip]
const TOOLS: &[(ToolKind, &[&str])] = &[
    (ToolKind::Edit, &[
        "editfile", "multiedit", "notebookedit", "editnotebook", "writefile", "writetofile",
        "createfile", "createnewfile", "savefile", "updatefile", "modifyfile", "patchfile",
        "appendfile", "appendtofile", "overwritefile", "filewrite", "fileedit", "fswrite",
        "strreplace", "searchreplace", "searchandreplace", "replaceinfile", "replacetext",
        "replacestringinfile", "multireplacestringinfile", "inserteditintofile", "insertcontent",
        "replacefilecontent", "applypatch", "applydiff", "applyedit", "editblock",
    ]),
    (ToolKind::MaybeEdit, &["edit", "write", "create", "replace", "patch", "insert", "append"]),
    (ToolKind::Delete, &["deletefile", "removefile"]),
    (ToolKind::Move, &["movefile", "renamefile"]),
    (ToolKind::Editor, &[
        "strreplaceeditor", "strreplacebasededittool", "fileeditor", "texteditor", "editor",
        "texteditorcodeexecution",
    ]),
    (ToolKind::Shell, &[
        "bash", "sh", "shell", "powershell", "terminal", "exec", "execute", "run", "cmd", "command",
        "shellcommand", "localshell", "execcommand", "executecommand", "executebash", "runbash",
        "runcommand", "runcmd", "runshell", "runshellcommand", "runterminalcmd", "runinterminal",
        "runterminalcommand", "bashcommand", "bashcodeexecution", "shellexec", "executeshell",
    ]),
    (ToolKind::Python, &[
        "python", "runpython", "executepython", "executecode", "executeipythoncell", "pythonrepl",
        "codeinterpreter",
    ]),
    (ToolKind::Poll, &["writestdin", "bashoutput", "taskoutput", "getterminaloutput", "readbash", "commandstatus", "wait", "process"]),
    (ToolKind::Delegate, &["task", "agent", "spawnagent", "waitagent", "delegatetask", "runsubagent"]),
    (ToolKind::Test, &[
        "runtests", "runtest", "test", "tests", "runpytest", "pytest", "rununittests",
        "runtestsuite", "runalltests", "executetests",
    ]),
    (ToolKind::Plan, &[
        "updateplan", "todowrite", "writetodos", "updatetodolist", "managetodolist", "tasktracker",
        "setplan", "plan", "todo",
    ]),
    (ToolKind::Search, &["grep", "rg", "ripgrep", "grepsearch", "searchfiles", "searchfilecontent"]),
    (ToolKind::Read, &[
        "read", "readfile", "readtextfile", "viewfile", "view", "open", "openfile", "cat",
        "fileread", "fsread", "getfilecontents", "notebookread",
    ]),
];

const CLOSING_TOOLS: &[&str] =
    &["finish", "submit", "final_answer", "attempt_completion", "mark_task_complete"];

/// The words that mini-swe-agent echoes to hand in its work.
const HAND_INS: &[&str] = &["COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT"];

/// Words in the name of a tool that returns text from elsewhere, and so starts no tests.
#[rustfmt::skip]
const FETCHING: &[&str] = &[
    "read", "get", "fetch", "search", "grep", "find", "glob", "list", "view", "show", "log", "web",
    "brows", "open", "download", "lookup", "query", "diff", "agent", "skill", "memor", "ask",
    "plan", "todo", "message",
];

/// True if a tool that is not in the tables may start programs.
pub(super) fn may_launch(name: &str) -> bool {
    let name = last_part(name).to_ascii_lowercase();
    ["run", "exec"].iter().any(|word| name.starts_with(word))
        || !FETCHING.iter().any(|word| name.contains(word))
}

/// True if the name of a tool that is not in the tables suggests a shell.
pub(super) fn is_shell_like(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["shell", "bash", "terminal", "exec"].iter().any(|word| name.contains(word))
}

/// True if `script` hands in the work.
pub(super) fn hands_in(script: &str) -> bool {
    let is_echoed = |marker: &&str| {
        let before = split_at(script, marker).map_or("", |(before, _)| before);
        before.trim_end_matches(['"', '\'', '\\']).ends_with("echo ")
    };
    HAND_INS.iter().any(is_echoed)
}

impl Vocabulary {
    /// Whether a call ends the run, and so needs no result.
    pub fn is_closing(&self, call: &Call) -> bool {
        let name = call.name.as_str();
        let script = match &call.arguments {
            _ if !name.eq_ignore_ascii_case("bash") => None,
            Arguments::Encoded(text) | Arguments::Free(text) => Some(text.as_str()),
            Arguments::Json(arguments) => arguments.str("command"),
            Arguments::None => None,
        };
        CLOSING_TOOLS.contains(&name)
            || is_listed(name, &self.closing_tools)
            || script.is_some_and(hands_in)
    }

    /// False if a call to this tool is never a test run, and holds none.
    pub(super) fn may_run_tests(&self, name: &str) -> bool {
        match self.kind_of(name) {
            ToolKind::Shell
            | ToolKind::Python
            | ToolKind::Poll
            | ToolKind::Test
            | ToolKind::Delegate => true,
            ToolKind::Other => may_launch(name) || is_shell_like(name),
            _ => false,
        }
    }

    pub(super) fn kind_of(&self, name: &str) -> ToolKind {
        if is_listed(name, &self.edit_tools) {
            return ToolKind::Edit;
        }
        if is_listed(name, &self.test_tools) {
            return ToolKind::Test;
        }
        let folded = last_part(name).chars().filter(|it| !matches!(it, '_' | '-'));
        let folded: Str = folded.map(|it| it.to_ascii_lowercase()).collect();
        let known = TOOLS.iter().find(|(_, names)| names.contains(&folded.as_str()));
        known.map_or(ToolKind::Other, |(kind, _)| *kind)
    }
}

/// Strips a tool's namespace: `mcp__files__write_file` is `write_file`, `container.exec` is `exec`.
fn last_part(name: &str) -> &str {
    let short = if name.contains("__") { name.rsplit("__").next().unwrap_or(name) } else { name };
    short.rsplit(['.', '/', ':']).next().unwrap_or(short)
}

fn is_listed(name: &str, tools: &[String]) -> bool {
    tools
        .iter()
        .any(|tool| tool.eq_ignore_ascii_case(name) || tool.eq_ignore_ascii_case(last_part(name)))
}
