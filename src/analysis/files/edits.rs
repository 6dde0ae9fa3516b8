//! Extracts file edits from a tool call's arguments, using the key names of common agents.

use super::patch;
use crate::analysis::{Change, FileEdit};
use crate::input::json::Node;

#[rustfmt::skip]
const PATH: &[&str] = &[
    "path", "file_path", "filePath", "filepath", "file", "filename", "file_name", "fileName",
    "target_file", "TargetFile", "absolute_path", "relative_path", "notebook_path", "AbsolutePath",
];
#[rustfmt::skip]
const OLD: &[&str] = &[
    "old_string", "old_text", "old_str", "oldString", "oldText", "oldStr", "old", "old_content",
    "search", "find", "original",
];
#[rustfmt::skip]
const NEW: &[&str] = &[
    "new_string", "new_text", "new_str", "newString", "newText", "newStr", "new", "new_content",
    "replace", "replacement", "replacement_text", "insert_text", "new_source", "code_edit",
];
const CONTENT: &[&str] =
    &["content", "text", "file_text", "contents", "fileText", "file_content", "CodeContent"];
const PATCH: &[&str] = &["patch", "diff", "input", "patchText", "patch_text", "unified_diff"];
const LISTS: &[&str] = &["edits", "replacements", "changes", "files"];
/// Keys that give a position. If one is present, the text is not the whole file.
#[rustfmt::skip]
const POSITION: &[&str] = &[
    "insert_line", "line", "start_line", "line_number", "cell_id", "startLine", "start", "lines",
    "line_start", "range", "line_range", "offset",
];

pub fn first_text<'a>(arguments: &'a Node, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| arguments.str(key))
}

pub fn path(arguments: &Node) -> Option<&str> {
    first_text(arguments, PATH).filter(|path| !path.is_empty())
}

/// True for an argument that holds a patch or a list of edits.
pub fn holds_edits(key: &str) -> bool {
    PATCH.contains(&key) || LISTS.contains(&key) || key == "operation"
}

pub fn patch_text(arguments: &Node) -> Option<&str> {
    first_text(arguments, PATCH)
}

/// The edits in a call's arguments. `open_file` is the default path, for tools that edit the file
/// opened last. Empty if no file is named.
pub fn edits(tool: &str, arguments: &Node, open_file: Option<&str>) -> Vec<FileEdit> {
    let arguments = arguments.get("operation").filter(|o| o.is_object()).unwrap_or(arguments);
    let path = path(arguments);
    let verb = first_text(arguments, &["command", "type", "mode"]).unwrap_or(tool);
    if let Some(text) = patch_text(arguments).filter(|_| verb != "delete_file") {
        let mut edits = patch::edits(text, path);
        if let ("create_file", [edit]) = (verb, &mut edits[..])
            && let Change::Replace(hunks) = &edit.change
        {
            edit.change = Change::Write(hunks.iter().map(|(_, new)| new.as_str()).collect());
        }
        return edits;
    }
    let items = arguments.get_any(LISTS).map_or(&[][..], Node::items);
    let mut edits: Vec<FileEdit> = Vec::new();
    for item in if items.is_empty() { std::slice::from_ref(arguments) } else { items } {
        let change = change(verb, item);
        let implied = open_file.filter(|_| matches!(change, Change::Replace(_) | Change::Part(_)));
        let Some(path) = self::path(item).or(path).or(implied) else { continue };
        match (edits.last_mut().filter(|last| last.path == path), change) {
            (Some(FileEdit { change: Change::Replace(all), .. }), Change::Replace(more)) => {
                all.extend(more);
            }
            (_, change) => edits.push(FileEdit { path: path.to_owned(), change }),
        }
    }
    edits
}

fn change(verb: &str, arguments: &Node) -> Change {
    let text = |keys| first_text(arguments, keys).map(str::to_owned);
    let verb = arguments.str("edit_mode").unwrap_or(verb);
    let adds = ["insert", "append", "prepend"].iter().any(|word| verb.contains(word))
        || verb == "a"
        || arguments.get("append").and_then(Node::as_bool) == Some(true)
        || arguments.get("insert_line").is_some();
    let has_position = arguments.get_any(POSITION).is_some();
    match (text(OLD), text(NEW), text(CONTENT)) {
        _ if verb == "delete_file" || arguments.str("kind") == Some("delete") => Change::Delete,
        (None, None, None) => Change::Unknown,
        (None, None, Some(all)) if !adds && !has_position => Change::Write(all),
        (None, Some(part), _) | (None, _, Some(part)) if !adds => Change::Part(part),
        (old, new, content) => {
            Change::Replace(vec![(old.unwrap_or_default(), new.or(content).unwrap_or_default())])
        }
    }
}

pub fn moved(arguments: &Node) -> Vec<FileEdit> {
    let from = first_text(arguments, &["source", "from", "src", "old_path", "path"]);
    let to = first_text(arguments, &["destination", "to", "dst", "new_path"]);
    let edit = |(from, to): (&str, &str)| FileEdit {
        path: from.into(),
        change: Change::Rename(to.into()),
    };
    from.zip(to).map(edit).into_iter().collect()
}
