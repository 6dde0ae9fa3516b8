//! `mdbook`, driven as mdBook drives it.

use serde_json::{Value, json};

use super::{block, course, printing};
use crate::support::{Done, Folder};

/// A book whose second-level chapter is `lesson`. `list` is `items`, or `sections` before 0.5.
fn preprocess(folder: &Folder, renderer: &str, list: &str, lesson: &str) -> Done {
    let chapter = |path: &str, text: &str, below: Value| json!({"Chapter": {"content": text, "path": path, "source_path": path, "sub_items": below}});
    let inner = chapter("part/a.md", lesson, json!([]));
    let outer = chapter("intro.md", "---\nlayout: other\n---\nAs it was.", json!([inner]));
    let context = json!({"root": folder.path("c"), "renderer": renderer, "config": {"book": {}}});
    let book = json!({list: [outer, "Separator", {"Chapter": {"content": "", "path": null}}]});
    folder.run_with(&["mdbook"], json!([context, book]).to_string().as_bytes())
}

fn lesson(recording: &str, yaml: &str) -> String {
    format!("---\ntitle: Fares\nrecording: ../../{recording}\n---\n{}After.", block(yaml))
}

fn chapter(done: &Done, list: &str) -> String {
    let outer = &done.json()[list][0]["Chapter"];
    assert_eq!(outer["content"], "---\nlayout: other\n---\nAs it was.");
    outer["sub_items"][0]["Chapter"]["content"].as_str().unwrap().to_owned()
}

#[test]
fn blocks_become_html_or_markdown() {
    let folder = course();
    folder.run("mdbook supports epub").exits(0);
    for list in ["items", "sections"] {
        let done = preprocess(&folder, "html", list, &lesson("run.jsonl", "steps: 2")).exits(0);
        let text = chapter(&done, list);
        assert!(
            text.starts_with("# Fares\n") && text.contains(r#"data-outcome="error""#),
            "{text}"
        );
    }
    let done = preprocess(&folder, "epub", "items", &lesson("run.jsonl", "steps: 2")).exits(0);
    let text = chapter(&done, "items");
    assert!(text.contains("Step 2: `run_tests`") && !text.contains("<style>"), "{text}");
}

#[test]
fn a_recording_gives_mdbook_no_orders() {
    let folder = course();
    folder.write("c/x.json", printing("{{#include book.toml}}\n\n# No heading"));
    let text =
        chapter(&preprocess(&folder, "html", "items", &lesson("x.json", "steps: 1")), "items");
    assert!(
        text.contains("#include book.toml") && !text.contains("{{#") && !text.contains("\n# No")
    );
}

#[test]
fn errors_fail_the_book_and_published_recordings_are_named() {
    let folder = course();
    let done = preprocess(&folder, "html", "items", &lesson("run.jsonl", "steps: 9")).exits(1);
    assert!(done.out.is_empty() && done.err.contains("src/part/a.md:6"), "{done:?}");
    folder.write("c/src/x.json", printing(""));
    let done = preprocess(&folder, "html", "items", &lesson("src/x.json", "steps: 1"));
    done.exits(0).says("mdBook will publish src/x.json");
    folder.run_with(&["mdbook"], b"[]").exits(2).says("[preprocessor.turnlint]");
}
