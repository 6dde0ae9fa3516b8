//! Where a format has no flag for a failed or denied call, its result starts with a mark. A model
//! can read that, and the readers turn it back into the flag.

use crate::model::{Flag, Part, ToolResult};

const MARKS: [(Flag, &str); 2] =
    [(Flag::Failed, "[Tool error]"), (Flag::Denied, "[Tool call denied]")];

pub fn read(mut result: ToolResult) -> ToolResult {
    let Some(Part::Text(first)) = result.content.first_mut() else { return result };
    for (flag, mark) in MARKS {
        if let Some(rest) = first.text.strip_prefix(mark) {
            first.text = rest.strip_prefix(' ').unwrap_or(rest).into();
            result.flag = Some(flag);
            break;
        }
    }
    result
}
