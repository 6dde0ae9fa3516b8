use proptest::prelude::*;

use super::*;
use crate::analysis::Outcome;
use crate::privacy::Policy;
use crate::recording::Recording;

fn step(tool: impl ToString, target: impl ToString) -> Signature {
    let (tool, target, arguments) = (tool.to_string(), target.to_string(), String::new());
    Signature { tool, target, outcome: Outcome::Ok, arguments, failed_tests: None }
}

/// One step for each letter, which is its tool.
fn run(letters: &str) -> Vec<Signature> {
    letters.chars().map(|letter| step(letter, "")).collect()
}

/// For each old step, its new number, `?` for doubt, `~` for changed or `-` for gone.
fn fates(old: &[Signature], new: &[Signature]) -> String {
    let alignment = Alignment::of(old, new);
    let sign = |number| match alignment.fate(number) {
        Fate::At(new) => new.to_string(),
        Fate::InDoubt(_) => "?".into(),
        Fate::Changed(_) => "~".into(),
        Fate::Gone => "-".into(),
    };
    (1..=old.len()).map(sign).collect()
}

#[test]
fn a_match_is_sure_only_if_no_other_step_fits() {
    for (old, new, wanted) in [
        ("abc", "xabc", "234"),
        ("abc", "ac", "1-2"),
        ("abc", "cba", "321"),
        ("tatb", "xtatb", "2345"),
        ("tatb", "atb", "-123"),
        ("ttt", "xttt", "234"),
        ("atb", "attb", "1?4"),
        ("attb", "atb", "1??3"),
        ("tatb", "atbt", "?1?3"),
        ("tutu", "utut", "????"),
    ] {
        assert_eq!(fates(&run(old), &run(new)), wanted, "{old} to {new}");
    }
}

#[test]
fn arguments_tell_two_edits_of_a_file_apart() {
    let edit = |text: &str| Signature { arguments: text.into(), ..step("edit", "a.py") };
    assert_eq!(fates(&[edit("fix")], &[edit("try"), edit("fix")]), "2");
    assert_eq!(fates(&[edit("fix")], &[edit("try"), edit("reworded")]), "?");
    assert_eq!(fates(&[edit("fix")], &[edit("reworded")]), "1");
}

#[test]
fn another_target_or_outcome_is_a_change() {
    let failed = Signature { outcome: Outcome::Error, ..step("test", "") };
    let (old, new) = ([step("edit", "a.py"), failed], [step("edit", "b.py"), step("test", "")]);
    assert_eq!(fates(&old, &new), "~~");
}

#[test]
fn long_runs_are_aligned() {
    let old: Vec<_> = (0..6000).map(|at| step("read", if at % 2 == 0 { at } else { 1 })).collect();
    let new = [&run("x"), &old[..]].concat();
    let alignment = Alignment::of(&old, &new);
    assert!((1..=6000).all(|number| alignment.fate(number) == Fate::At(number + 1)));
}

#[test]
fn ids_wording_and_private_or_temporary_folders_do_not_count() {
    let signature = |id: &str, wording: &str, folder: &str| {
        let arguments =
            serde_json::json!({"command": format!("cat {folder}/a.py"), "description": wording});
        let function = serde_json::json!({"name": "bash", "arguments": arguments.to_string()});
        let text = format!(
            r#"[{{"role": "assistant", "tool_calls": [{{"id": "{id}", "function": {function}}}]}}]"#
        );
        let recording = Recording::of(&text);
        Signature::of_run(&recording.analyses(None).next().unwrap().run, &Policy::default())
            .remove(0)
    };
    assert_eq!(signature("a", "Look", "/tmp/run-81"), signature("b", "See", "/tmp/run-27"));
    let home = |name: &str| signature("a", "", &format!("/home/{name}/shop"));
    assert_eq!(home("mosei"), home("tlindqvist"));
    assert_eq!(home("mosei"), signature("a", "", "/Users/tlindqvist/shop"));
    assert!(!home("mosei").target.contains("mosei"));
    assert_ne!(signature("a", "", "src"), signature("a", "", "tests"));
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    /// Several edits can disguise one another where steps are alike, so this makes one.
    #[test]
    fn one_edit_never_misleads(old in "[a-e]{1,9}", kind in 0..3, a in 0..90usize, b in 0..90usize, added in "[a-f]") {
        let mut new: Vec<(char, usize)> = old.chars().zip(1..).collect();
        let (a, b) = (a % old.len(), b % old.len());
        match kind {
            0 => new.insert(a, (added.chars().next().unwrap(), 0)),
            1 => drop(new.remove(a)),
            _ if new[a].0 != new[b].0 => new.swap(a, b),
            _ => {}
        }
        let (old_run, new_run) = (run(&old), run(&new.iter().map(|it| it.0).collect::<String>()));
        let alignment = Alignment::of(&old_run, &new_run);
        for number in 1..=old.len() {
            if let Fate::At(at) = alignment.fate(number) {
                prop_assert_eq!(new[at - 1].1, number, "{:?}", new);
            }
        }
    }

    #[test]
    fn rows_hold_each_step_once_and_in_order(old in "[a-f]{0,12}", new in "[a-f]{0,12}") {
        let rows = Alignment::of(&run(&old), &run(&new)).rows();
        prop_assert!(rows.iter().filter_map(|row| row.old).eq(1..=old.len()));
        prop_assert!(rows.iter().filter_map(|row| row.new).eq(1..=new.len()));
        prop_assert_eq!(rows.iter().all(|row| row.status == Status::Same), old == new);
    }
}
