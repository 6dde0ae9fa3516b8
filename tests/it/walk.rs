//! Which files a command finds in a folder.

use serde_json::Value;

use crate::support::Folder;
use crate::support::make::{array, asks, result, run_of, says, user};

const TITLED: &str = "[course]\ntitle = \"C\"\n";
const PAGE: &str = "---\ntitle: A page\n---\nText.\n";
const LESSON: &str = "---\nrecording: run.json\n---\n";

/// A folder with these files. One with no content is a clean recording.
fn tree(files: &[(&str, &str)]) -> Folder {
    let (folder, recording) = (Folder::new(), array(&run_of(&["a"])));
    for (path, content) in files {
        folder.write(path, if content.is_empty() { &recording } else { *content });
    }
    folder
}

/// The files in the report of `check ARGUMENTS`.
fn checked(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder.run(&format!("check --format json {arguments}")).json();
    let path = |file: &Value| file["path"].as_str().unwrap().to_owned();
    report["files"].as_array().unwrap().iter().map(path).collect()
}

/// Asserts that `check c` reads, and `build c` publishes, exactly these pages.
#[track_caller]
fn assert_lessons(folder: &Folder, expected: &[&str]) {
    let files = checked(folder, "c");
    let pages = files.iter().filter_map(|path| path.strip_prefix("c/"));
    assert_eq!(pages.filter(|path| path.ends_with(".md")).collect::<Vec<_>>(), expected, "check");
    folder.run("check c").exits(0);

    folder.run("build c -o site --to markdown").exits(0);
    let site: Value = serde_json::from_str(&folder.read("site/.turnlint-site")).unwrap();
    let mut built: Vec<_> = site.as_object().unwrap().keys().collect();
    // A site always has an index.
    built.retain(|path| *path != "index.md" || expected.contains(&"index.md"));
    assert_eq!(built, expected, "build");
}

#[test]
fn gitignore_applies_from_the_repository_root_down() {
    let folder = tree(&[
        (".gitignore", "above.json\n"),
        ("repo/.git/HEAD", "ref"),
        ("repo/.gitignore", "*.tmp.json\n/a/b/anchored.json\n"),
        ("repo/a/.gitignore", "!kept.tmp.json\n"),
        ("repo/a/b/turnlint.toml", TITLED),
        ("repo/a/b/above.json", ""),
        ("repo/a/b/anchored.json", ""),
        ("repo/a/b/kept.tmp.json", ""),
        ("repo/a/b/other.tmp.json", ""),
    ]);
    for searched in [".", "repo", "repo/a", "repo/a/b"] {
        let expected = ["repo/a/b/above.json", "repo/a/b/kept.tmp.json"];
        assert_eq!(checked(&folder, searched), expected, "{searched}");
    }
}

#[test]
fn a_nested_repository_has_only_its_own_gitignore() {
    let folder = tree(&[
        (".git/HEAD", "ref"),
        (".gitignore", "*.json\n"),
        ("a.json", ""),
        ("module/.git", "gitdir: ../.git/modules/module"),
        ("module/a.json", ""),
    ]);
    for searched in [".", "module"] {
        assert_eq!(checked(&folder, searched), ["module/a.json"]);
    }
}

#[test]
fn outside_a_repository_gitignore_stops_at_the_searched_folder_and_at_a_project() {
    let folder = tree(&[
        (".gitignore", "*.json\n"),
        ("plain/a.json", ""),
        ("project/turnlint.toml", "\n"),
        ("project/a.json", ""),
    ]);
    assert_eq!(checked(&folder, "plain"), ["plain/a.json"]);
    for searched in [".", "project"] {
        assert_eq!(checked(&folder, searched), ["project/a.json"]);
    }
}

#[test]
fn gitignore_hides_no_template() {
    let folder = tree(&[
        (".git/HEAD", "ref"),
        (".gitignore", "*.html\n"),
        ("look/.gitignore", "html/\n"),
        ("look/html/verdict.html", "OUR VERDICT"),
        ("run.json", ""),
    ]);
    assert!(folder.run("render run.json --templates look").exits(0).out.contains("OUR VERDICT"));
}

/// A course in `c/` with the lesson `a.md` and no configuration, plus these files.
fn course(files: &[(&str, &str)]) -> Folder {
    tree(&[&[("c/a.md", LESSON), ("c/run.json", "")], files].concat())
}

#[test]
fn a_hidden_folder_has_recordings_but_no_lessons() {
    let folder = course(&[("c/.old/b.md", PAGE), ("c/.b.md", PAGE), ("c/.old/log.json", "")]);
    assert_lessons(&folder, &["a.md"]);
    assert!(checked(&folder, "c").contains(&"c/.old/log.json".to_owned()));
}

#[test]
fn a_built_site_has_no_lessons() {
    let folder = course(&[]);
    folder.run("build c -o c/out --to markdown --flavor jekyll").exits(0);
    assert_lessons(&folder, &["a.md"]);
}

#[test]
fn node_modules_has_no_lessons() {
    assert_lessons(&course(&[("c/node_modules/x/b.md", PAGE)]), &["a.md"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_has_recordings_but_no_lessons() {
    use std::os::unix::fs::symlink;

    let folder = course(&[("c/part/b.md", PAGE), ("other/c.md", PAGE), ("other/log.json", "")]);
    folder.write("c/turnlint.toml", TITLED);
    symlink("part", folder.path("c/inside")).unwrap();
    symlink("../other", folder.path("c/outside")).unwrap();
    symlink("part/b.md", folder.path("c/file.md")).unwrap();
    assert_lessons(&folder, &["a.md", "file.md", "part/b.md"]);
    assert!(checked(&folder, "c").contains(&"c/outside/log.json".to_owned()));
}

#[test]
fn an_ignored_file_is_not_a_lesson() {
    let folder = course(&[(".gitignore", "b.md\n"), ("c/b.md", PAGE), ("c/draft.md", PAGE)]);
    assert_lessons(folder.write("c/.gitignore", "draft*\n"), &["a.md", "b.md"]);
    assert_lessons(folder.write(".git/HEAD", "ref"), &["a.md"]);
}

#[test]
fn an_excluded_file_is_not_a_lesson() {
    let config = ("c/turnlint.toml", "exclude = [\"drafts\"]\n");
    assert_lessons(&course(&[config, ("c/drafts/b.md", PAGE)]), &["a.md"]);
}

#[test]
fn an_index_needs_no_front_matter() {
    let folder = tree(&[
        ("c/index.md", "Welcome."),
        ("c/notes/index.md", "Notes."),
        ("c/part/a.md", LESSON),
        ("c/part/run.json", ""),
    ]);
    assert_lessons(&folder, &["index.md", "notes/index.md", "part/a.md"]);
}

#[test]
fn a_nested_configuration_without_a_title_stays_in_the_course() {
    let lesson = "---\nrecording: ../run.json\n---\n";
    let folder = course(&[("c/x/turnlint.toml", "\n"), ("c/x/b.md", PAGE)]);
    folder.write("c/y/turnlint.toml", "\n").write("c/y/b.md", lesson);
    assert_lessons(&folder, &["a.md", "x/b.md", "y/b.md"]);
    assert_lessons(folder.write("c/turnlint.toml", TITLED), &["a.md", "x/b.md", "y/b.md"]);
}

#[test]
fn a_nested_course_is_checked_and_built() {
    let folder = course(&[("c/x/turnlint.toml", TITLED), ("c/x/b.md", PAGE)]);
    assert_lessons(&folder, &["a.md", "x/b.md"]);
}

#[test]
fn a_typo_in_a_part_fails_both_commands() {
    let folder = course(&[("c/part/b.md", "---\ntitel: B\n---\n")]);
    folder.run("check c").exits(1);
    folder.run("build c -o site").exits(1);
}

#[test]
fn a_lessons_recording_is_reported_once_even_if_ignored() {
    let folder = course(&[("c/b.md", LESSON)]);
    let expected = ["c/a.md", "c/b.md", "c/run.json"];
    assert_eq!(checked(&folder, "c ./c/run.json"), expected);
    assert_eq!(checked(folder.write("c/.gitignore", "*.json\n"), "c"), expected);
    folder.run("check c --conversation 2").exits(2).says("no conversation 2");
}

#[test]
fn a_lessons_recording_is_fixed_except_for_what_it_allows() {
    let run = |first, second| {
        let results = [result(first, "ok"), result(second, "ok")];
        array(
            &[&[user("Go."), asks(&["a", "b"])], &results[..], &[asks(&["c"]), says("Done.")]]
                .concat(),
        )
    };
    let lesson = "---\nrecording: run.json\nallow: [dangling-call]\n---\n";
    let folder = tree(&[("c/a.md", lesson), ("c/run.json", &run("b", "a"))]);
    folder.run("check c --fix --unsafe-fixes").exits(0).says("fixed 1 finding in c/run.json");
    assert_eq!(folder.read("c/run.json"), run("a", "b"));
    folder.write("c/a.md", LESSON).run("check c --fix --unsafe-fixes").says("fixed 1 finding");
    assert_ne!(folder.read("c/run.json"), run("a", "b"));
}

#[test]
fn a_parts_configuration_does_not_reveal_what_the_course_ignores() {
    let part = [("c/x/turnlint.toml", "\n"), ("c/x/draft.md", PAGE), ("c/.gitignore", "draft*\n")];
    assert_lessons(course(&part).write("c/turnlint.toml", TITLED), &["a.md"]);
}
