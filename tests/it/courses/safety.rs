//! What must never be published or overwritten.

use super::{files, token, with_lesson};

fn published(folder: &crate::support::Folder) -> String {
    files(folder, "site")
        .values()
        .map(|bytes| String::from_utf8_lossy(bytes).into_owned())
        .collect()
}

#[test]
fn private_text_that_only_the_page_would_spell_out_stops_the_build() {
    for (prose, rule) in
        [("made.up&#64;sample-town.org".into(), "email"), (token().replace('_', "&#95;"), "secret")]
    {
        with_lesson("", &format!("Try {prose} now.\n")).run("build c -o site").exits(1).says(rule);
    }
}

#[test]
fn a_secret_in_prose_is_crossed_out_when_its_rule_is_off() {
    let folder = with_lesson("", &format!("Before {} after.\n", token()));
    folder.write("c/turnlint.toml", "[rules]\nsecret = 'off'\n").run("build c -o site").exits(0);
    assert!(
        published(&folder).contains("Before xxxx") && !published(&folder).contains(&token()[4..])
    );
}

#[test]
fn the_title_of_a_course_is_searched_too() {
    let folder = with_lesson("", "Words.\n");
    folder.write("c/turnlint.toml", format!("[course]\ntitle = '{}'\n", token()));
    assert!(
        !folder.run("build c -o site").exits(2).says("title holds private").err.contains(&token())
    );
}

#[test]
fn no_output_replaces_what_it_was_made_from() {
    let folder = with_lesson("", "Words.\n");
    let recording = folder.read("c/run.jsonl");
    for command in ["render c/a.md", "show c/run.jsonl", "convert c/run.jsonl --to camel"] {
        folder.run(&format!("{command} -o c/run.jsonl")).exits(2).says("choose another -o");
        assert_eq!(folder.read("c/run.jsonl"), recording);
        folder.run(&format!("{command} -o other")).exits(0);
        assert!(folder.read("other").contains("fares.py"));
    }
}

#[test]
fn typos_in_a_lesson_are_named() {
    with_lesson("title: One: two\n", "")
        .run("check c")
        .exits(1)
        .says("not valid YAML: mapping values");
    with_lesson("", "```turnlint\nsteps: 1\n\n## Hint\n")
        .run("check c")
        .exits(1)
        .says("never closed");
    with_lesson("", "").run("redact c/a.md").exits(2).says("is Markdown");
}
