//! Chooses how to show a call and its result: as a diff, terminal output, a checklist or a file.

use std::path::Path;

use foldhash::HashSet;

use super::diff::{self, DiffLine};
use super::fields::{self, Origin};
use super::{Block, PlanItem, folds, images, remark};
use crate::analysis::{
    Action, Change, CommandOutput, FileEdit, FileVersion, Numbered, Outcome, PlanStatus, Step,
    TestReport, command_output,
};
use crate::input::json::{self, Member, Node, Value};
use crate::model::ToolResult;
use crate::render::view::block;
use crate::render::view::figures::{name, path_end, preview};
use crate::text::strings::{Strings, t};

const MAX_CHANGED_LINES: usize = 400;
/// Shorter base64 in a file or in a command's output is part of that text, such as an icon in CSS.
const MIN_PRINTED_IMAGE_BYTES: usize = 1000;
/// How many lines of an error stay in view. All those of a test report do.
const MAX_ERROR_LINES: usize = 5;

/// Returns the blocks for a step's call and for its result.
pub fn blocks(step: &Step, strings: &Strings) -> (Vec<Block>, Vec<Block>) {
    let mut call = match &step.action {
        Action::Edit(edits) => {
            let edits = edits.iter().zip(&step.overwritten);
            edits
                .flat_map(|(edit, known)| edit_blocks(edit, known.as_ref(), step, strings))
                .collect()
        }
        Action::Command(script) => block::command(script, strings),
        Action::Plan(items) => {
            vec![Block::Plan { items: items.iter().map(plan_item).collect() }]
        }
        Action::Read(_) | Action::Other => Vec::new(),
    };
    call.splice(0..0, other_arguments(step, strings));
    (
        call,
        step.result.as_ref().map(|result| result_blocks(result, step, strings)).unwrap_or_default(),
    )
}

fn edit_blocks(
    edit: &FileEdit,
    known: Option<&FileVersion>,
    step: &Step,
    strings: &Strings,
) -> Vec<Block> {
    let is_made = step.outcome == Outcome::Ok && step.changes_files();
    let unknown = step.outcome == Outcome::Unanswered;
    let diff = |caption: &str, lines| Block::Diff {
        path: name(&edit.path),
        caption: caption.to_owned(),
        applied: is_made || unknown,
        unknown,
        lines,
    };
    let with_code = |key: &str, text: &str| {
        let code = block::code(text, extension(&edit.path), None, strings);
        [vec![diff(&t!(strings, key), Vec::new())], code].concat()
    };
    match &edit.change {
        Change::Replace(hunks) => {
            let hunks =
                hunks.iter().map(|(old, new)| diff::lines(old, new, MAX_CHANGED_LINES, strings));
            let caption = edit.change.may_be_masked().then(|| t!(strings, "changed-where-masked"));
            vec![diff(
                &caption.unwrap_or_default(),
                hunks.collect::<Vec<_>>().join(&DiffLine::gap("")),
            )]
        }
        Change::Write(text) => {
            let Some((known, old)) = known.and_then(|it| Some((it, it.text_replaced_by(text)?)))
            else {
                return with_code("written", text);
            };
            let key = if known.was_written { "written-over-written" } else { "written-over-read" };
            let caption = t!(strings, key, number = known.step);
            vec![diff(&caption, diff::lines(&old, text, MAX_CHANGED_LINES, strings))]
        }
        Change::Part(text) => with_code("written-in-part", text),
        Change::Delete => vec![diff(&t!(strings, "deleted"), Vec::new())],
        Change::Rename(to) => vec![diff(&t!(strings, "renamed", path = name(to)), Vec::new())],
        Change::Unknown => vec![diff("", Vec::new())],
    }
}

fn result_blocks(result: &ToolResult, step: &Step, strings: &Strings) -> Vec<Block> {
    let text = result.text();
    let is_printed = matches!(step.action, Action::Read(_) | Action::Command(_))
        && !text.starts_with(['{', '['])
        && text.contains(char::is_whitespace);
    let min_bytes = if is_printed { MIN_PRINTED_IMAGE_BYTES } else { 0 };
    let (text, images) = images::extract(&text, min_bytes, strings);
    let output = command_output(&text);
    let mut blocks = match &step.action {
        Action::Read(_) if !is_printed && !images.is_empty() => block::result_text(&text, strings),
        Action::Read(path) if step.outcome == Outcome::Ok => read_blocks(path, &text, strings),
        Action::Edit(_) if output.exit_code.is_some() => {
            block::output(&output.text, "text", strings)
        }
        // JSON from a failed or denied call is the tool's error report, not command output.
        _ if step.outcome != Outcome::Ok && output.text.starts_with("{\"") => {
            block::result_text(&text, strings)
        }
        // Without an exit code, JSON with an `output` key may be the command's own output.
        Action::Command(_)
            if output.exit_code.is_none() && has_extra_content(&text, &output.text) =>
        {
            block::result_text(&text, strings)
        }
        Action::Command(_) => terminal(&output, strings),
        _ if step.tests.is_some() && !output.text.starts_with('{') => terminal(&output, strings),
        _ => block::result_text(&text, strings),
    };
    if step.outcome == Outcome::Error || matches!(step.tests, Some(TestReport::Failed { .. })) {
        if step.tests.is_some() {
            blocks.extend(block::clipped_failures(&output.text, strings));
        }
        folds::mark_failures(&mut blocks, step.tests.map_or(MAX_ERROR_LINES, |_| usize::MAX));
    }
    blocks.extend(images);
    blocks.extend(result.content.iter().flat_map(|part| block::attachment(part, strings)));
    if blocks.is_empty() {
        blocks.push(remark(t!(strings, "no-output")));
    }
    blocks
}

fn read_blocks(path: &str, text: &str, strings: &Strings) -> Vec<Block> {
    let language = extension(path);
    let numbered = Numbered::find(text);
    if numbered.is_none() && text.starts_with("{\"") && language != Some("json") {
        return block::result_text(text, strings);
    }
    let Some(Numbered { before, first, code, after }) = numbered else {
        return block::code(text, language, None, strings);
    };
    let code = block::code(&code, language, Some(first), strings);
    [
        block::output(before, "text", strings),
        code,
        block::output(after.trim_start(), "text", strings),
    ]
    .concat()
}

fn extension(path: &str) -> Option<&str> {
    let path = Path::new(path);
    let word = path.extension().or(path.file_name())?.to_str()?;
    (word.len() <= 12 && word.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(word)
}

/// True if the JSON `result` has content beyond the `output` that was extracted from it.
fn has_extra_content(result: &str, output: &str) -> bool {
    let Some(node) = (result != output).then(|| json::parse(result).ok()).flatten() else {
        return false;
    };
    let texts = node.members().iter().filter_map(|member| member.value.as_str());
    let nested = node.members().iter().any(|m| m.value.is_object() || m.value.is_array());
    nested || texts.map(str::len).sum::<usize>() > output.len()
}

fn terminal(output: &CommandOutput<'_>, strings: &Strings) -> Vec<Block> {
    let mut blocks = block::output(&output.text, "terminal", strings);
    blocks.extend(output.exit_code.map(|code| remark(t!(strings, "exit-code", code = code))));
    blocks.extend(output.process.as_ref().map(|id| match id.as_str() {
        "" => remark(t!(strings, "still-running")),
        id => remark(t!(strings, "still-running-as", name = name(id))),
    }));
    blocks
}

fn plan_item(item: &crate::analysis::PlanItem) -> PlanItem {
    let status = match item.status {
        PlanStatus::Done => "done",
        PlanStatus::InProgress => "active",
        PlanStatus::Pending => "pending",
    };
    PlanItem { text: preview(&item.text, 1000), status }
}

/// Makes blocks from the arguments that the step's other blocks and its summary do not show.
fn other_arguments(step: &Step, strings: &Strings) -> Vec<Block> {
    let Some(arguments) = &step.arguments else {
        return match step.action {
            Action::Other => block::code(&step.call.arguments.text(), None, None, strings),
            _ => Vec::new(),
        };
    };
    let texts = shown_arguments(&step.action);
    let is_other = |member: &&Member| {
        let is_source = step.action.is_read_from(&member.key);
        match &member.value.value {
            Value::String(text) => {
                !(texts.contains(text.as_str()) || is_source && text.contains('\n'))
            }
            Value::Array(_) | Value::Object(_) => !is_source,
            Value::Null | Value::Bool(_) | Value::Number(_) => true,
        }
    };
    let others = Node::from_members(arguments.members().iter().filter(is_other).cloned());
    match others.members() {
        [] => Vec::new(),
        _ => fields::blocks(&others, Origin::Call, strings),
    }
}

/// Returns the argument strings that the action's own blocks or summary already show.
fn shown_arguments(action: &Action) -> HashSet<&str> {
    let mut texts = HashSet::default();
    match action {
        Action::Read(path) if path_end(path) != *path => {}
        Action::Command(text) | Action::Read(text) => texts.extend([text.as_str()]),
        Action::Edit(edits) => texts.extend(edits.iter().flat_map(|edit| {
            let mut texts = vec![edit.path.as_str()];
            match &edit.change {
                Change::Replace(hunks) => texts.extend(hunks.iter().flat_map(|(a, b)| [&**a, b])),
                Change::Write(text) | Change::Part(text) | Change::Rename(text) => texts.push(text),
                Change::Delete | Change::Unknown => {}
            }
            texts
        })),
        Action::Plan(_) | Action::Other => {}
    }
    texts
}
