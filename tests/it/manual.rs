//! The manual's commands are run, its outputs compared, and its links followed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, project};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().unwrap() == "md");
    docs.chain(["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md"].map(project)).collect()
}

fn with_samples() -> Folder {
    let folder = Folder::new();
    for entry in ignore::Walk::new(project("samples")).map(Result::unwrap) {
        if let Ok(content) = fs::read(entry.path()) {
            folder
                .write(entry.path().strip_prefix(project("")).unwrap().to_str().unwrap(), content);
        }
    }
    folder
}

/// The page, with what each `$ turnlint` line of its `console` blocks prints today.
fn replayed(page: &str) -> String {
    let (folder, mut out, mut in_block) = (with_samples(), String::new(), false);
    for line in page.lines() {
        in_block = line == "```console" || in_block && line != "```";
        if let Some(arguments) = line.strip_prefix("$ turnlint ").filter(|_| in_block) {
            let done = folder.run(arguments);
            assert!(done.code < 2, "{line}: {done:?}");
            out += &format!("{line}\n{}{}", done.out, done.err);
        } else if !in_block || line == "```console" {
            out += &format!("{line}\n");
        }
    }
    out
}

#[test]
fn outputs_are_those_of_today() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        match replayed(&page) {
            current if current == page => {}
            current if std::env::var_os("UPDATE").is_some() => fs::write(&path, current).unwrap(),
            current => panic!("{path:?} is stale; UPDATE=1 makes it:\n{current}"),
        }
    }
}

#[test]
fn the_first_command_builds_the_sample_course() {
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let arguments = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- "));
    let folder = with_samples();
    folder.run(arguments.unwrap()).exits(0);
    assert!(folder.read("site/index.html").contains("Fix a failing test"));
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|character: char| !character.is_alphanumeric() && character != '-', "")
    };
    fs::read_to_string(page)
        .unwrap()
        .lines()
        .any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    use pulldown_cmark::{Event, Parser, Tag};
    let readme = fs::read_to_string(project("README.md")).unwrap();
    for path in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("{name})")), "{name}");
        for event in Parser::new(&fs::read_to_string(&path).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(dest_url.contains("://") || is_there, "{name} links to {dest_url}");
        }
    }
}
