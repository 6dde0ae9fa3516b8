//! `convert`, `redact`, `render` and `list` on whole folders.

use serde_json::json;

use crate::support::make::{array, asks, course, lines, run_of, says, user};
use crate::support::private::{ADDRESS, gunzip, gzip, printing, shows, token};
use crate::support::{Folder, sample};

fn pool() -> Folder {
    let folder = Folder::new();
    folder
        .write("pool/a/run.jsonl", sample("fix-slug.jsonl"))
        .write("pool/b/run.json.gz", gzip(&array(&printing(ADDRESS))))
        .write("pool/open.traj", array(&[user("=1+1 <b>\n::error"), asks(&["a"])]))
        .write("pool/package.json", json!({"author": ADDRESS}).to_string())
        .write("pool/notes.py", "");
    folder
}

fn files_in(folder: &Folder, name: &str) -> Vec<String> {
    let all = ignore::Walk::new(folder.path(name)).map(|entry| entry.unwrap().into_path());
    let name = |path: std::path::PathBuf| {
        path.strip_prefix(folder.path(name)).unwrap().to_str().unwrap().replace('\\', "/")
    };
    let mut names: Vec<String> = all.filter(|path| path.is_file()).map(name).collect();
    names.sort();
    names
}

#[test]
fn each_output_is_that_of_the_single_command_and_a_bad_file_stops_no_other() {
    let folder = pool();
    folder.write("pool/torn.json", "[{");
    let done = folder.run("convert pool --to camel --out-dir out").exits(2);
    assert_eq!(
        done.out,
        "Converted 3 files into out (1 with losses), skipped 1, did not look at 1; 1 could not be done.\n"
    );
    assert!(done.err.lines().all(|line| line.contains(": pool/")), "{}", done.err);
    assert_eq!(files_in(&folder, "out"), ["a/run.json", "b/run.json", "open.json"]);
    assert_eq!(
        folder.read("out/a/run.json"),
        folder.run("convert pool/a/run.jsonl --to camel").out
    );
    folder.run("render pool --out-dir pages").exits(2).says("pool/open.traj has 1 error");
    assert_eq!(folder.read("pages/a/run.html"), folder.run("render pool/a/run.jsonl").out);
    assert_eq!(folder.run("convert pool --to camel --out-dir out -j 1").err, done.err);
}

#[test]
fn a_folder_or_several_paths_need_somewhere_to_go() {
    let folder = pool();
    folder.run("convert pool --to chat").exits(2).says("pool is a folder; add --out-dir");
    folder.run("redact pool/open.traj pool/package.json").exits(2).says("or --in-place");
    folder.run("render - --out-dir out").exits(2).says("standard input");
    folder.run("render pool --out-dir pool/notes.py").exits(2).says("name a folder");
    folder.write("empty/a.py", "").run("render empty --out-dir out").exits(2).says("no transcript");
    assert!(!folder.path("out").exists());
}

#[test]
fn no_output_takes_the_place_of_another_or_of_an_input() {
    let folder = Folder::new();
    let names =
        ["a/Run.traj", "a/run.json", "a/run.json.json", "a/run.jsonl", "b/run.json", "index.json"];
    names.iter().for_each(|name| _ = folder.write(name, array(&[user(name), says("Done.")])));
    folder.run("render . --out-dir out").exits(0);
    let pages = ["a/Run", "a/run.json", "a/run.json.json", "a/run.jsonl", "b/run", "index.json"]
        .map(|it| format!("out/{it}.html"));
    names
        .iter()
        .zip(pages)
        .for_each(|(name, page)| assert!(folder.read(&page).contains(name), "{page}"));

    folder.run("convert a/run.json b/run.json --to camel --out-dir two").exits(0);
    assert_eq!(files_in(&folder, "two"), ["a/run.json", "b/run.json"]);
    let before = folder.read("b/run.json");
    folder.run("convert b --to anthropic --out-dir b").exits(2).says("one of your own files");
    assert_eq!(folder.read("b/run.json"), before);
    for _ in 0..2 {
        folder.run("convert b --to course --meta recorded_on=2026-03-02 --out-dir b/out").exits(0);
        assert_eq!(files_in(&folder, "b"), ["out/run.jsonl", "run.json"]);
    }
}

#[test]
fn among_the_sources_only_a_page_is_replaced() {
    let folder = Folder::new();
    folder
        .write("c/a.json", array(&[user("Go.")]))
        .write("c/a.md", "Mine.")
        .write("c/index.md", "Mine.");
    folder.run("render c --to markdown --out-dir c").exits(2).says("c/a.md: one of your own files");
    assert_eq!([folder.read("c/a.md"), folder.read("c/index.md")], ["Mine."; 2]);
    folder.run("render c --out-dir c").exits(0);
    folder.write("c/a.json", array(&[user("Again.")])).run("render c --out-dir c").exits(0);
    assert!(folder.read("c/a.html").contains("Again."));
}

#[test]
fn losses_are_data() {
    let folder = pool();
    let report = folder
        .run("convert pool/a --to camel --out-dir out --format json --strict")
        .exits(1)
        .json();
    let file = &report["files"][0];
    assert_eq!(
        (&file["path"], &file["output"]),
        (&json!("pool/a/run.jsonl"), &json!("out/run.json"))
    );
    let header = json!({"kind": "header", "count": 1, "message": "left out: the header"});
    assert!(file["losses"].as_array().unwrap().contains(&header), "{file}");
    folder.run("convert pool/open.traj --to camel --format json").exits(2).says("add -o");
}

#[test]
fn a_copy_has_all_json_redacted_but_only_recordings_are_rewritten() {
    let folder = pool();
    folder.run("redact pool --out-dir out").exits(0).says("4 files into out (2 changed)");
    assert_eq!(
        files_in(&folder, "out"),
        ["a/run.jsonl", "b/run.json.gz", "open.traj", "package.json"]
    );
    assert!(!folder.read("out/package.json").contains(ADDRESS));
    folder.run("redact pool --in-place").exits(0).says("skipped pool/package.json, which holds");
    assert!(folder.read("pool/package.json").contains(ADDRESS));
    for name in ["out", "pool"] {
        let copy = gunzip(&std::fs::read(folder.path(name).join("b/run.json.gz")).unwrap());
        assert_eq!(copy, array(&printing("[REDACTED: email address]")));
    }
}

#[test]
fn the_index_links_each_conversation_and_keeps_text_as_text() {
    let folder = pool();
    let rows = [json!({"messages": [user(&token())]}), json!({"messages": run_of(&["a"])})];
    folder.write("pool/a &#b.jsonl", lines(&rows));
    folder.run("render pool --out-dir out --title Week").exits(0).says("out/index.html");
    let index = folder.read("out/index.html");
    for href in ["a/run.html", "b/run.html", "open.html", "a%20%26%23b.html#conversation-2"] {
        assert!(index.contains(&format!("href=\"{href}\"")), "{href}");
    }
    assert!(folder.read("out/a &#b.html").contains("id=\"conversation-2\""));
    assert!(
        index.contains("<title>Week</title>") && !index.contains("<b>") && !shows(&index, &token())
    );
    folder.run("render pool --out-dir md --to markdown").exits(0);
    insta::assert_snapshot!(folder.read("md/index.md"));
}

#[test]
fn list_has_a_row_for_each_conversation() {
    let folder = pool();
    folder.write("pool/rows.jsonl", lines(&[json!(run_of(&["a", "b"])), json!([user(&token())])]));
    let text = folder.run("list pool --width 140").exits(0).out;
    folder.run("list pool -o runs.csv").exits(0);
    insta::assert_snapshot!(text + &folder.read("runs.csv"));
    let runs = &folder.run("list pool --format json --allow-pending").json()["runs"];
    assert_eq!((&runs[2]["prompt"], &runs[2]["errors"]), (&json!("=1+1 <b> ::error"), &json!(0)));
    folder.run("list pool missing.json").exits(2).says("missing.json").says("pool/open.traj");
}

#[test]
fn list_numbers_the_rows_of_a_file_that_is_read_in_parts() {
    let row = json!({"messages": [user("Go."), says(&"word ".repeat(20_000))]});
    let runs = Folder::with(lines(&vec![row; 25])).run("list --format json").json()["runs"].take();
    let numbers: Vec<_> =
        runs.as_array().unwrap().iter().map(|run| run["conversation"].clone()).collect();
    assert_eq!(numbers, Vec::from_iter((1..=25).map(|number| json!(number))));
}

#[test]
fn a_search_takes_more_names_and_counts_the_others() {
    let folder = pool();
    folder.write("pool/log.eval", b"PK\x03\x04\x14\0[1]").write("pool/.gitignore", "old.json");
    folder.write("pool/old.json", lines(&course(&run_of(&["a"]))));
    let done = folder.run("check pool --format concise").exits(1);
    insta::assert_snapshot!(done.out);
    folder.run("redact pool/log.eval").exits(2).says("zip archive");
}
