//! The Agent Trajectory Interchange Format: one object, whose steps hold their calls' results.

mod read;
mod write;

use std::sync::LazyLock;

use regex::Regex;

use super::repair::{Insertion, Repair};
use super::schema::{Definition, Schema};
use super::write::json::strings;
use super::{Format, Layout};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/atif.schema.json"));
static ENVELOPE: Definition = Definition::new(&SCHEMA, "envelope", "this trajectory");
static STEP: Definition = Definition::new(&SCHEMA, "step", "this step");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Documents,
    signs: &["step_id", "source_call_id"],
    write: Some(write::write),
    repair: Some(Repair {
        result: |new| Some(strings(&[("source_call_id", new.id), ("content", new.text)])),
        place: |steps, _, results| {
            Some(match read::results(&steps[0]).last() {
                Some(last) => Insertion::After(last.span, results),
                None => {
                    let value = Node::object([("results", Node::array(results))]);
                    Insertion::Member { object: &steps[0], key: "observation", value }
                }
            })
        },
    }),
    ..Format::new("atif", &SCHEMA, |input| input.match_records(is_trajectory), read::read)
};

/// The newest version that the schema describes, and the one that is written.
const VERSION: &str = "ATIF-v1.8";

/// Keys in `extra` for data that the format has no field for. Harbor defines the first.
const IS_ERROR: &str = "tool_result_is_error";
const INJECTED: &str = "injected";
const ORPHAN_OF: &str = "unmatched_call_id";
const FREE_TEXT: &str = "free_text_input";

/// True for a time that Python's `datetime.fromisoformat` takes, as Harbor needs.
fn is_valid_time(time: &str) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"([01]\d|2[0-3])(:?[0-5]\d(:?[0-5]\d([.,]\d+)?)?)?";
        let pattern = format!(r"(?-u)^(\d{{4}}-?\d\d-?\d\d)([ -~]{clock}(Z|[+-]{clock})?)?$");
        Regex::new(&pattern).expect("a tested pattern")
    });
    FORM.captures(time)
        .is_some_and(|it| it[1].parse::<jiff::civil::Date>().is_ok_and(|it| it.year() > 0))
}

fn is_trajectory(node: &Node) -> bool {
    let is_step = |step: &Node| step.get("step_id").is_some() && step.get("source").is_some();
    node.str("schema_version").is_some_and(|version| version.starts_with("ATIF-"))
        || node.list("steps").iter().any(|step| {
            is_step(step) && (step.get("message").is_some() || node.get("agent").is_some())
        })
}
