//! `build`: the site, and the files around it.

use std::fs;

use super::{assert_in_order, block, course, files, main_of, printing, token, with_lesson};
use crate::support::{Folder, project};

fn titled(title: &str, body: &str) -> String {
    format!("---\ntitle: {title}\n---\n{body}")
}

fn names(folder: &Folder, top: &str) -> Vec<String> {
    files(folder, top).keys().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
}

#[test]
fn the_sample_course_is_clean_and_builds_the_same_on_any_number_of_threads() {
    let (folder, samples) = (Folder::new(), project("samples/course"));
    let samples = samples.to_str().unwrap();
    folder.run_with(&["check", "--strict", samples], b"").exits(0);
    for jobs in ["1", "4"] {
        folder.run_with(&["build", samples, "--strict", "-o", jobs, "-j", jobs], b"").exits(0);
    }
    assert!(files(&folder, "1") == files(&folder, "4"));
    let verdicts = ["Claim supported", "Claim contradicted", "8 steps, 1 denied", "Stopped"];
    assert_in_order(main_of(&folder.read("1/index.html")), &verdicts);
}

#[test]
fn lessons_come_in_natural_order_and_in_parts() {
    let folder = Folder::new();
    folder.write("c/turnlint.toml", "[course]\ntitle = \"Bikes & <b>\"\n");
    folder.write("c/10-end.md", titled("End", "")).write("c/1-start.md", titled("Start", ""));
    folder.write("c/2-going-on/a b#.md", titled("Middle", "[on](../10-end.md#top) ![x](../x.png)"));
    folder.write("c/x.png", "picture").write("c/unused.png", "").write("c/notes.md", "No lesson.");
    folder
        .run("build c -o site")
        .exits(0)
        .says("Built 3 lessons")
        .says("notes.md has no front matter");
    let index = folder.read("site/index.html");
    assert_in_order(
        main_of(&index),
        &["Bikes &amp; &lt;b&gt;", "Start", "Going on", "a%20b%23.html", "End"],
    );
    let page = folder.read("site/2-going-on/a b#.html").replace("&#x2f;", "/");
    let links =
        [r#"href="../10-end.html#top""#, r#"src="../x.png""#, "../1-start.html", "../10-end.html"];
    assert_in_order(main_of(&page), &[&["Lesson 2 of 3 · Bikes"], &links[..]].concat());
    let wanted = [
        ".turnlint-site",
        "1-start.html",
        "10-end.html",
        "2-going-on/a b#.html",
        "index.html",
        "turnlint-search.js",
        "x.png",
    ];
    assert_eq!(names(&folder, "site"), wanted);
}

#[test]
fn search_gives_no_answer_away() {
    let blocks = [block("notes: {1: Plain}"), block("ask: Question\nnotes: {1: Behind}")].concat();
    let folder = with_lesson("", &format!("Opening\n{blocks}## Hint\nNudge\n## After\nClosing"));
    folder.run("build c -o site").exits(0);
    let data = folder.read("site/turnlint-search.js");
    assert_in_order(
        &data,
        &["Opening", "Question", r#""id":"step-1""#, "Plain", r#""id":"after""#, "Closing"],
    );
    assert!(!data.contains("Behind") && !data.contains("Nudge"), "{data}");
}

#[test]
fn markdown_is_safe_for_its_generator() {
    let folder = Folder::new();
    folder.write("c/run.json", printing("{% endraw %}{{ x }}"));
    folder.write(
        "c/a_b.md",
        format!("---\ntitle: a_b {{x}}\nrecording: run.json\n---\n{}", block("steps: 1")),
    );
    folder.run("build c -o gfm --to markdown").exits(0);
    assert_in_order(&folder.read("gfm/a_b.md"), &["# a", "Lesson 1 of 1", "Step 1", "(index.md)"]);
    folder.run("build c -o mdx --to markdown --flavor mdx").exits(0);
    assert!(folder.read("mdx/a_b.md").starts_with("---\ntitle: \"a_b {x}\"\n---\n"));
    let index = folder.read("mdx/index.md");
    assert!(index.contains("](a_b.md)") && !index.contains(" {x}"), "{index}");
}

#[test]
fn an_error_leaves_the_site_as_it_was() {
    let folder = with_lesson("", "Old.");
    folder.run("build c -o site").exits(0);
    let before = files(&folder, "site");
    folder.write("c/a.md", titled("New", "")).write("c/leak.json", printing(&token()));
    for lesson in
        ["recording: lost.json", "recording: leak.json\nallow: [secret]", "recording: a.md"]
    {
        folder.write("c/b.md", format!("---\n{lesson}\n---\n"));
        folder.run("build c -o site").exits(1).says("nothing was written");
        assert!(files(&folder, "site") == before);
    }
    folder.run("build c -o other").exits(1);
    assert!(!folder.path("other").exists());
}

#[test]
fn a_rebuild_removes_only_what_it_wrote() {
    let folder = with_lesson("", "");
    folder.write("c/part/b.md", titled("B", "")).write("c/moved.md", titled("Moved", ""));
    folder.run("build c -o site").exits(0);
    folder.run("build c -o site").exits(0).says("0 files written");
    folder.write("site/CNAME", "example.com").write("site/moved.html", "My redirect");
    fs::remove_dir_all(folder.path("c/part")).unwrap();
    fs::remove_file(folder.path("c/moved.md")).unwrap();
    folder.run("build c -o site").exits(0).says("1 removed").says("moved.html");
    let wanted =
        [".turnlint-site", "CNAME", "a.html", "index.html", "moved.html", "turnlint-search.js"];
    assert_eq!(names(&folder, "site"), wanted);
    assert!(!folder.path("site/part").exists());
}

#[test]
fn a_file_of_someone_elses_is_replaced_only_by_force() {
    let folder = with_lesson("", "");
    folder.write("site/index.html", "Mine");
    folder.run("build c -o site").exits(2).says("--force");
    assert_eq!(names(&folder, "site"), ["index.html"]);
    folder.run("build c -o site --force").exits(0);
    assert_ne!(folder.read("site/index.html"), "Mine");
}

#[test]
fn a_damaged_list_or_a_killed_build_does_no_harm() {
    let folder = with_lesson("", "");
    folder.run("build c -o site").exits(0);
    let clean = files(&folder, "site");
    let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    folder.write("kept.txt", "").write("site/.turnlint-staging/0", "half a pa");
    for list in [format!(r#"{{"../kept.txt": "{empty}"}}"#), "{".to_owned()] {
        folder.write("site/.turnlint-site", list).run("build c -o site").exits(0);
        assert!(files(&folder, "site") == clean && folder.path("kept.txt").exists());
    }
}

#[test]
fn it_never_writes_over_its_sources() {
    let folder = with_lesson("", "");
    folder.write("c/part/b.md", titled("B", "")).write("c/c/a.md", titled("Namesake", ""));
    let before = files(&folder, "");
    for out in ["c", "c/part", "c/part/..", "c/new/..", "."] {
        folder.run(&format!("build c -o {out} --to markdown --force")).exits(2).says("its sources");
    }
    assert!(files(&folder, "") == before);
    for _ in 0..2 {
        folder.run("build c -o c/out --to markdown --flavor mdx").exits(0).says("Built 3 lessons");
    }
}

#[test]
fn it_says_why_it_cannot_start() {
    let folder = course();
    folder.run("build gone -o site").exits(2).says("no such file or folder");
    folder.run("build c/run.jsonl -o site").exits(2).says("is a file; name a folder");
    folder.run("build c -o site").exits(2).says("turnlint init c");
    folder.write("c/a.md", titled("A", "")).write("file", "");
    folder.run("build c -o file").exits(2).says("name a folder");
    folder
        .write("c/a.markdown", titled("A", ""))
        .run("build c -o site")
        .exits(1)
        .says("would replace");
}

#[cfg(unix)]
#[test]
fn links_lead_neither_out_of_the_course_nor_out_of_the_site() {
    use std::os::unix::fs::symlink;

    let folder = course();
    folder.write("private/run.json", printing("private")).write("private/a.png", "");
    symlink("../private", folder.path("c/shared")).unwrap();
    for lesson in ["---\nrecording: shared/run.json\n---\n", "---\n---\n![a](shared/a.png)"] {
        folder.write("c/a.md", lesson).run("build c -o site").exits(1).says("outside the course");
    }
    folder
        .write("c/a.md", titled("A", ""))
        .write("c/part/b.md", titled("B", ""))
        .write("site/x", "");
    symlink("../private", folder.path("site/part")).unwrap();
    folder.run("build c -o site --force").exits(2).says("site/part");
    assert_eq!(names(&folder, "private"), ["a.png", "run.json"]);
}

/// A limit on file size stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_site() {
    let folder = with_lesson("", "Old.");
    folder.run("build c -o site").exits(0);
    let before = files(&folder, "site");
    folder.write("c/0.md", titled("New", "![big](big.png)")).write("c/big.png", vec![0; 4 << 20]);
    let build = |prelude: &str| {
        let script = format!(r#"{prelude} ulimit -c 0; ulimit -f 2000; exec "$0" build c -o site"#);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, crate::support::BINARY]).current_dir(folder.path(""));
        shell.output().unwrap().status.code()
    };
    assert_eq!(build(""), None);
    let after_kill = files(&folder, "site");
    assert!(before.iter().all(|(path, bytes)| after_kill.get(path) == Some(bytes)));
    assert_eq!(build("trap '' XFSZ;"), Some(2));
    assert!(files(&folder, "site") == before);
}
