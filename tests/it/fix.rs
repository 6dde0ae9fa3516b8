//! `check --fix`, `--unsafe-fixes` and `--diff`.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::make::{array, asks, course, exchange, lines, result, run_of, says, user};
use crate::support::private::{gunzip, gzip, shows, token, utf16};

const NO_RESULT: &str = "[No result was recorded for this call.]";

/// A prompt, a batch of the calls `a`, `b` and `c`, then `rest`, and two more turns.
/// In `rest`, `-` is a user's turn, a capital is a placeholder and any other letter is a result.
fn batch_then(rest: &str) -> Vec<Value> {
    let message = |letter: char| match letter {
        '-' => user("Hurry."),
        'A'..='Z' => result(&letter.to_lowercase().to_string(), NO_RESULT),
        _ => result(&letter.to_string(), &format!("output {letter}")),
    };
    let end = [says("Done."), user("Thanks."), says("Welcome.")];
    [user("Go."), asks(&["a", "b", "c"])]
        .into_iter()
        .chain(rest.chars().map(message))
        .chain(end)
        .collect()
}

/// The file after the fixes, which a second run leaves alone.
fn fixed_bytes(content: impl AsRef<[u8]>, flags: &str) -> Vec<u8> {
    let folder = Folder::with(content);
    let run = || {
        assert!(folder.run(&format!("check input.json --fix {flags}")).code < 2);
        std::fs::read(folder.path("input.json")).unwrap()
    };
    let first = run();
    assert!(first == run(), "a second run changed the file");
    first
}

fn fixed(content: impl AsRef<[u8]>, flags: &str) -> String {
    String::from_utf8(fixed_bytes(content, flags)).unwrap()
}

#[track_caller]
fn assert_fixes(before: &str, flags: &str, after: &str) {
    let layouts: [fn(&[Value]) -> String; 5] = [
        array,
        lines,
        |messages| json!({"messages": messages}).to_string(),
        |messages| array(messages).replace('\n', "\r\n").replace("  ", "\t"),
        |messages| lines(&course(messages)),
    ];
    for layout in layouts {
        assert_eq!(fixed(layout(&batch_then(before)), flags), layout(&batch_then(after)));
    }
}

#[test]
fn results_are_ordered_in_every_layout_and_every_resent_copy() {
    assert_fixes("cab", "", "abc");
}

#[test]
fn a_safe_fix_moves_nothing_across_a_turn_and_invents_nothing() {
    assert_fixes("cb-a", "", "bc-a");
    assert_fixes("ca", "", "ac");
}

#[test]
fn unsafe_fixes_move_late_results_and_stand_in_for_missing_ones() {
    assert_fixes("-ca-b", "--unsafe-fixes", "abc--");
    assert_fixes("c-a", "--unsafe-fixes", "aBc-");
    assert_fixes("", "--unsafe-fixes", "ABC");
}

#[test]
fn a_rule_that_is_off_is_not_fixed() {
    assert_fixes("ca", "--unsafe-fixes --ignore dangling-call", "ac");
}

#[test]
fn results_that_only_their_order_pairs_stay() {
    assert_fixes("bbac", "--unsafe-fixes", "bbac");
    let shared = array(&[user("Go."), asks(&["a"]), asks(&["a"]), result("a", "second")]);
    assert_eq!(fixed(&shared, "--unsafe-fixes"), shared);
}

#[test]
fn an_early_result_moves_down_to_its_call() {
    let (prompt, call, answer) = (user("Go."), asks(&["a"]), result("a", "ok"));
    let early = array(&[answer.clone(), prompt.clone(), call.clone()]);
    assert_eq!(fixed(early, "--unsafe-fixes"), array(&[prompt, call, answer]));
}

#[test]
fn a_result_that_a_compaction_dropped_gets_no_stand_in() {
    let mut records = course(&run_of(&["a"]));
    records.push(exchange(
        3,
        &[user("Go."), asks(&["a"]), says("Done."), user("More.")],
        &says("No."),
    ));
    let file = lines(&records);
    Folder::with(&file).run("check input.json").exits(1).says("dangling-call");
    assert_eq!(fixed(&file, "--unsafe-fixes"), file);
}

#[test]
fn a_course_recording_gets_one_record_a_line_in_plain_utf8() {
    let records = course(&run_of(&["a"]));
    let wanted = lines(&records);
    for flawed in [array(&records), wanted.replace('\n', " "), format!("\u{feff}{wanted}")] {
        assert_eq!(fixed(flawed, ""), wanted);
    }
    assert_eq!(fixed(utf16(&wanted), ""), wanted);
    let corrupt = wanted.replace('\n', " ") + "{\"kind\": \"exch";
    assert_eq!(fixed(&corrupt, ""), corrupt);
}

#[test]
fn the_rarer_dialect_is_respelt_in_every_copy() {
    let wanted = lines(&course(&run_of(&["a", "b"])));
    assert_eq!(fixed(wanted.replace(r#""tool_call_id":"a""#, r#""toolCallId":"a""#), ""), wanted);
}

#[test]
fn encoding_and_compression_stay_where_they_are_no_fault() {
    let (before, after) = (array(&batch_then("cab")), array(&batch_then("abc")));
    assert_eq!(fixed_bytes(utf16(&before), ""), utf16(&after));
    assert_eq!(gunzip(&fixed_bytes(gzip(&before), "")), after);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(array(&batch_then("cab")));
    let file = folder.path("input.json");
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("input.json", folder.path("link.json")).unwrap();
    folder.run("check link.json --fix").exits(0).says("fixed 1 finding in link.json");
    assert!(folder.path("link.json").is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.read("input.json"), array(&batch_then("abc")));
}

#[test]
fn a_diff_writes_nothing_and_exits_as_check_would() {
    let file = lines(&batch_then("ca"));
    let folder = Folder::with(&file);
    let done = folder.run("check input.json --diff --unsafe-fixes").exits(1).says("would fix 2");
    insta::assert_snapshot!(done.out);
    assert_eq!(folder.read("input.json"), file);
    folder.run("check input.json --unsafe-fixes").exits(2).says("needs --fix");
}

#[test]
fn a_fix_copies_a_secret_and_warns_and_a_diff_masks_it() {
    let file = array(&batch_then("cab")).replace("output c", &token());
    let folder = Folder::with(&file);
    let diff = folder.run("check input.json --diff").exits(1).says("****");
    assert!(!shows(&(diff.out + &diff.err), &token()));
    folder.run("check input.json --fix").exits(1).says("holds 1 secret");
    assert!(folder.read("input.json").contains(&token()));
}

#[test]
fn standard_input_is_fixed_onto_standard_output() {
    let file = array(&batch_then("cab"));
    let done = Folder::new().run_with(&["check", "-", "--fix"], file.as_bytes()).exits(0);
    assert_eq!(done.says("Checked 1 file").out, array(&batch_then("abc")));
}

#[test]
fn a_fix_that_would_cause_another_finding_is_skipped_with_a_warning() {
    // The second request lacks the result, which the third sends late.
    let run = [user("Go."), asks(&["a"]), user("Hurry."), says("Soon."), result("a", "ok")];
    let text = lines(&course(&[&run[..], &[says("Done.")]].concat()));
    let folder = Folder::with(&text);
    let done = folder.run("check input.json --fix --unsafe-fixes").exits(1);
    assert!(done.err.contains("1 finding cannot be fixed"), "{done:?}");
    assert_eq!(folder.read("input.json"), text);
}

#[test]
fn results_that_share_an_id_offer_no_fix() {
    let run = [user("Go."), asks(&["a"]), asks(&["a"]), result("a", "1"), result("a", "2")];
    let findings = Folder::with(array(&run)).findings("input.json");
    assert!(findings.iter().any(|it| it["rule"] == "late-result"), "{findings:?}");
    assert!(findings.iter().all(|it| it["fix"].is_null()), "{findings:?}");
}
