//! Finds the changes of a task that leave nothing behind.

use foldhash::HashMap;

use crate::analysis::events::{ChangeKind, Event, EventKind, Role};

/// Marks as scratch the files that were made and removed again, and each stash that was restored.
pub fn mark(events: &mut [Event]) {
    let mut first_and_last: HashMap<String, (ChangeKind, ChangeKind)> = HashMap::default();
    for change in events.iter().filter_map(Event::change).filter(|it| it.name.is_some()) {
        first_and_last.entry(change.key.clone()).or_insert((change.kind, change.kind)).1 =
            change.kind;
    }
    for change in events.iter_mut().filter_map(Event::change_mut) {
        if first_and_last.get(&change.key) == Some(&(ChangeKind::Make, ChangeKind::Remove)) {
            change.role = Role::Scratch;
        }
    }
    let mut stash = None;
    for at in 0..events.len() {
        let Some(change) = events[at].change().filter(|it| it.role == Role::Project) else {
            continue;
        };
        match (change.kind, stash.take()) {
            (ChangeKind::Stash, _) => stash = Some(at),
            (ChangeKind::Unstash, Some(start)) => events[start..=at].iter_mut().for_each(set_aside),
            _ => {}
        }
    }
}

fn set_aside(event: &mut Event) {
    match &mut event.kind {
        EventKind::Change(change) if change.role == Role::Project => change.role = Role::Scratch,
        EventKind::Tests(run) => run.is_baseline = true,
        _ => {}
    }
}
