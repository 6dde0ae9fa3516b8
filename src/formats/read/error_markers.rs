//! Marks a failed or denied call at the start of its result's text, in formats that have no flag
//! for it. A model can read the marker, and readers turn it back into the flag.

use crate::formats::Losses;
use crate::model::{Flag, Loss, Part, Text, ToolResult};

pub const FAILED: &str = "[Tool error]";
const MARKS: [(Flag, &str); 2] = [(Flag::Failed, FAILED), (Flag::Denied, "[Tool call denied]")];

pub fn read(mut result: ToolResult) -> ToolResult {
    let Some(Part::Text(first)) = result.content.first_mut() else { return result };
    for (flag, mark) in MARKS {
        if let Some(rest) = first.text.strip_prefix(mark) {
            first.text = rest.strip_prefix(' ').unwrap_or(rest).into();
            result.flag = Some(flag);
            if first.text.is_empty() {
                result.content.remove(0);
            }
            break;
        }
    }
    result
}

/// Returns a result's content, with a marker unless the target supports its flag as `native`.
pub fn written(result: &ToolResult, native: Option<Flag>, losses: &mut Losses) -> Vec<Part> {
    let mut content = result.content.clone();
    let needed = result.flag.filter(|&flag| Some(flag) != native);
    let Some((flag, mark)) = MARKS.into_iter().find(|(flag, _)| Some(*flag) == needed) else {
        return content;
    };
    let loss = if flag == Flag::Denied { Loss::DeniedMarker } else { Loss::FailedMarker };
    losses.add_named(loss, mark);
    match content.first_mut() {
        Some(Part::Text(first)) => first.text = format!("{mark} {}", first.text).into(),
        _ => content.insert(0, Part::Text(Text { text: mark.into(), span: result.span })),
    }
    content
}
