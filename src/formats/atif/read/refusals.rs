//! Finds what Harbor refuses in a trajectory, beyond what the schema says.

use foldhash::HashSet;

use super::results;
use crate::formats::atif::is_valid_time;
use crate::input::json::Node;
use crate::model::{Problem, ProblemKind};

pub(super) fn check(root: &Node, problems: &mut Vec<Problem>) {
    let mut refuse = |node: &Node, message: &str, help: &str| {
        problems.push(Problem::new(ProblemKind::Schema, node.span, message, help));
    };
    // The calls of the last turn. A result after a further turn is reported as late.
    let mut calls = HashSet::default();
    for step in root.list("steps") {
        if let Some(time) =
            step.get("timestamp").filter(|it| it.as_str().is_some_and(|it| !is_valid_time(it)))
        {
            refuse(
                time,
                "`timestamp` is not a time that Harbor reads",
                "write it as 2026-03-02T10:00:00Z",
            );
        }
        if step.str("source") != Some("system") {
            calls = step
                .list("tool_calls")
                .iter()
                .filter_map(|call| call.str("tool_call_id"))
                .collect();
            continue;
        }
        for result in results(step)
            .iter()
            .filter(|it| it.str("source_call_id").is_some_and(|id| calls.contains(id)))
        {
            refuse(
                result,
                "this result is in a later step than its call",
                "move it to the `observation` of that step",
            );
        }
    }
    let mut ids = HashSet::default();
    for subagent in root.list("subagent_trajectories").iter().filter(|it| it.is_object()) {
        match subagent.get("trajectory_id") {
            None => refuse(
                subagent,
                "this subagent's trajectory has no `trajectory_id`",
                "add `trajectory_id`",
            ),
            Some(id) if !ids.insert(id.as_str()) => refuse(
                id,
                "another subagent has this `trajectory_id`",
                "give each an id of its own",
            ),
            Some(_) => {}
        }
    }
}
