use foldhash::{HashMap, HashSet};

use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope, fix};
use crate::model::Role;

pub static RULE: Rule = Rule {
    name: "dangling-call",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A call that never gets a result.",
        why: "The learner cannot see what happened, and an API refuses to continue the \
            conversation. A closing tool such as `finish` needs no result. Nor, with \
            `--allow-pending`, do the calls at the very end, as in fine-tuning data or a live \
            log. \
            The calls of a reply that the agent discarded, to ask again, do count.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "assistant", "content": "There is one file."}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "assistant", "content": "There is one file."}]"#,
        fix: "Restore the result or record the run again. `turnlint check --fix --unsafe-fixes` \
            adds a placeholder that says that no result was recorded.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    let conversation = scope.conversation;
    let is_turn = |&id| matches!(conversation[id].role, Role::User | Role::Assistant);
    let last_turn = conversation.timeline.iter().rposition(is_turn);
    // A call that the agent removed from a reply is reported by `reply-changed`.
    let requests = if scope.request.is_none() { &conversation.requests[..] } else { &[] };
    let changes = requests.iter().filter_map(|request| request.changes.reply_changed);
    let sent_back: HashMap<_, HashSet<_>> = changes
        .map(|change| (change.before, conversation[change.after].calls().map(|c| &c.id).collect()))
        .collect();
    for pair in scope.pairing.pairs.iter().filter(|pair| pair.result.is_none()) {
        let call = pair.call.item;
        let is_pending = scope.request.is_none() && Some(pair.call.position) == last_turn;
        if is_pending && scope.file.settings.allow_pending
            || scope.file.vocabulary.is_closing(call)
            || call.shares_output
            || call.may_stay_open
            || conversation[pair.call.message].incomplete
            || scope.result_may_be_lost(pair)
            || sent_back.get(&pair.call.message).is_some_and(|ids| !ids.contains(&call.id))
        {
            continue;
        }
        let help = match (scope.request, is_pending) {
            (Some(_), _) => "when history is shortened, drop a call and its result together",
            (_, true) => "add the result; if the run is meant to end here, use --allow-pending",
            _ => "add the result, or remove the call",
        };
        let message = format!("{} never gets a result{}", name_call(call), scope.in_request());
        // If only a request lacks the result, one was recorded, and a placeholder would be untrue.
        let fix = scope.fix_for(pair, fix::ADD_PLACEHOLDERS).filter(|_| scope.request.is_none());
        findings.push(
            Finding::new(scope.call_span(pair.call), message, help)
                .about_call(&call.id)
                .with_fix(fix),
        );
    }
}
