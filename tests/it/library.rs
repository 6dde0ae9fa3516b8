//! The library gives what the command gives.

use turnlint::{Recording, View};

use crate::support::{Folder, sample};

#[test]
fn it_agrees_with_the_command() {
    let text = sample("flawed.camel.json");
    let (recording, folder) = (Recording::read(text.as_bytes()).unwrap(), Folder::with(&text));
    let ours = recording.lint().into_iter().map(|f| serde_json::json!([f.rule, f.line, f.pointer]));
    let theirs = folder.findings("").into_iter();
    assert!(ours.eq(theirs.map(|f| serde_json::json!([f["rule"], f["line"], f["pointer"]]))));
    assert_eq!(recording.render(View::Html).unwrap(), folder.run("render input.json").out);
    let converted = recording.convert("course", &[("recorded_on", "2026-03-02")]).unwrap();
    let by_command = folder.run("convert input.json --to course --meta recorded_on=2026-03-02");
    assert_eq!(converted.text, by_command.out);
}

#[test]
fn what_was_not_understood_is_a_finding_and_cannot_be_shown() {
    let recording = Recording::read(&b"{\"name\": \"site\"}"[..]).unwrap();
    assert_eq!((recording.format(), recording.lint()[0].rule), (None, "unknown-format"));
    assert!(recording.render(View::Markdown).unwrap_err().to_string().contains("unrecognised"));
    assert!(recording.convert("chat", &[]).is_err());
}

#[test]
fn damage_is_among_a_conversions_losses() {
    let text = sample("flawed.camel.json");
    let recording = Recording::read(&text.as_bytes()[..text.len() - 20]).unwrap();
    assert_eq!(
        recording.convert("chat", &[]).unwrap().losses,
        ["left out: what could not be read"]
    );
    assert!(recording.convert("yaml", &[]).unwrap_err().to_string().contains("choose course"));
}

#[test]
fn a_recording_can_be_shared_between_threads() {
    let recording = Recording::read(sample("fix-slug.jsonl").as_bytes()).unwrap();
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| recording.lint()).join().unwrap());
    assert_eq!(elsewhere, recording.lint());
}
