//! Makes written text standard JSON, whatever its source was allowed to hold.

use super::Job;
use crate::formats::Losses;
use crate::input::json::{Deviation, DeviationKind, Node, Value};
use crate::input::{Limits, Window, split};
use crate::model::Loss;

/// Returns `text` within JSON's grammar. `may_deviate` is true if its source was not.
pub(super) fn json(text: String, may_deviate: bool, losses: &mut Losses) -> String {
    // Arguments that were a string in the source are parsed later, and can bring these along.
    if !may_deviate && !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let limits =
        Limits { nesting: 1024, value: u64::MAX >> 1, file: u64::MAX >> 1, items: u64::MAX };
    let written =
        Window::open(text.as_bytes(), None, limits).and_then(|window| split(window, None));
    let Some(written) =
        written.ok().filter(|it| it.deviations.iter().any(breaks_grammar) && it.damage.is_empty())
    else {
        return text;
    };
    let mut own = Losses::default();
    let changed = written.deviations.iter().filter(|it| it.kind != DeviationKind::RepeatedKey);
    changed.for_each(|it| add_loss(it.kind, &written.source.text(it.span), &mut own));
    losses.merge(own);
    Job::lay_out(&written.values.iter().map(standard).collect::<Vec<_>>())
}

/// False for what the grammar allows, and a copy therefore keeps.
pub(super) fn breaks_grammar(deviation: &Deviation) -> bool {
    !matches!(deviation.kind, DeviationKind::LoneSurrogate | DeviationKind::RepeatedKey)
}

/// Records what is lost by reading past a deviation, whose text is `text`.
pub(super) fn add_loss(kind: DeviationKind, text: &str, losses: &mut Losses) {
    match kind {
        DeviationKind::NotFinite => losses.add(Loss::NotFinite),
        DeviationKind::LoneSurrogate => losses.add(Loss::LoneSurrogate),
        DeviationKind::RepeatedKey => losses.add_named(Loss::RepeatedKey, text.trim_matches('"')),
        _ => {}
    }
}

fn standard(node: &Node) -> Node {
    match &node.value {
        Value::Number(number) if number.digits().ends_with(['N', 'y']) => Node::default(),
        Value::Array(items) => Node::array(items.iter().map(standard)),
        Value::Object(members) => {
            Node::object(members.iter().map(|it| (it.key.text(), standard(&it.value))))
        }
        _ => node.clone(),
    }
}
