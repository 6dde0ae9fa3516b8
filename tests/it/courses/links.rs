//! A lesson's links, raw HTML and footnotes: no dead end, and no answer given away.

use super::{assert_in_order, block, is_folded, main_of, with_lesson};
use crate::support::Folder;

fn built(folder: &Folder, name: &str) -> String {
    folder.run("build c -o site").exits(0);
    folder.read(&format!("site/{name}"))
}

fn outline(page: &str) -> &str {
    page.split_once("<nav class=\"outline\"").unwrap().1.split_once("</nav>").unwrap().0
}

#[test]
fn a_link_to_a_lesson_that_is_left_out_is_an_error() {
    for (name, setting) in [("turnlint.toml", "exclude = ['drafts']"), (".gitignore", "drafts")] {
        for link in ["drafts/b.md", "drafts/b.html#top", "drafts/"] {
            let folder = with_lesson("", &format!("[B]({link})"));
            folder.write("c/drafts/b.md", "---\n---\n[C](index.md)").write("c/drafts/index.md", "");
            folder.run("check c/a.md").exits(0);
            folder.write(&format!("c/{name}"), setting);
            folder.run("build c -o site").exits(1).says("the course leaves out");
            folder.run("check c/a.md").exits(1);
        }
    }
}

#[test]
fn every_image_of_raw_html_is_checked_and_published() {
    let folder = with_lesson(
        "",
        "<picture><source srcset='a.svg, b,c.svg 2x,d.svg 3x'>\n<img alt='src=no' SRC=e.svg></picture>",
    );
    for name in ["a", "b,c", "d"] {
        folder.write(&format!("c/{name}.svg"), "<svg/>");
    }
    folder.run("build c -o site").exits(1).says("there is no file `e.svg`");
    let page = built(folder.write("c/e.svg", "<svg/>"), "a.html");
    assert!(
        page.contains("srcset='a.svg, b%2Cc.svg 2x,d.svg 3x'")
            && folder.path("site/d.svg").exists()
    );
    assert_eq!(folder.run("render c/a.md").out.matches("data:image/svg").count(), 4);
}

#[test]
fn what_the_policy_blocks_gets_a_warning() {
    for (html, cause) in [
        ("<iframe src=\"https://example.com/v\"></iframe>", "no frames"),
        ("<object data=a.md></object>", "no frames"),
        ("<img src=//example.com/a.png>", "no external"),
    ] {
        with_lesson("", html).run("build c -o site").exits(0).says(cause);
    }
    with_lesson("", "<!-- <iframe src=x> -->").run("build c -o site --strict").exits(0);
}

#[test]
fn an_element_of_the_authors_may_wrap_blocks_and_hints() {
    let body = format!(
        "<div id=box>\n\n{}\n## Hint\n\nNudge.\n\n<p>Push.</p></div>\n\nAfter.\n",
        block("show: tools")
    );
    let page = built(&with_lesson("", &body), "a.html");
    let inside = &page[page.find("id=box").unwrap()..page.find("After.").unwrap()];
    let mut depth = 1;
    let end = inside.match_indices("div").find(|(at, _)| {
        depth += i32::from(inside[..*at].ends_with('<')) - i32::from(inside[..*at].ends_with("</"));
        depth == 0
    });
    assert!(inside[..end.unwrap().0].ends_with("Push.</p></div></details>\n</"), "{inside}");
    assert!(is_folded(&page, "Nudge.") && !is_folded(&page, "After."));
}

#[test]
fn a_heading_keeps_its_link_when_a_step_has_its_name() {
    let body = format!(
        "[Up](#step-2) [It](#step-2--2)\n\n## Step 2\n\n## Task 1\n\n{}",
        block("show: all")
    );
    let folder = with_lesson("", &body);
    let parts = [
        "<h2 id=\"step-2\">",
        "<h2 id=\"task-1\">",
        "id=\"task-1--2\"",
        "id=\"step-2--2\" data-outcome",
    ];
    assert_in_order(&built(&folder, "a.html"), &parts);
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/turnlint.lock").matches("link").count(), 1);
}

#[test]
fn bare_addresses_are_links_outside_links_and_code() {
    let body = "https://a.example/x_y_z, (www.b.example) a.py `https://c.example` [https://d.example](a.md) <a href=a.md>https://e.example</a>";
    let page = built(&with_lesson("", body), "a.html");
    let links: Vec<_> = main_of(&page)
        .split("href=\"https://")
        .skip(1)
        .map(|it| it.split('"').next().unwrap())
        .collect();
    assert_eq!(links, ["a.example/x_y_z", "www.b.example"]);
}

#[test]
fn the_outline_gives_no_answer_away() {
    let blocks = ["steps: 2", "steps: 5\nask: What now?", "steps: 5-6", "show: verdict"].map(block);
    let page = built(&with_lesson("", &blocks.concat()), "a.html");
    let (before, after) = outline(&page).split_once("#step-5").unwrap();
    assert!(before.contains("test failure") && after.contains("run_tests"));
    for spoiler in ["edit", "fares.py", "good", "backs", "class=\"test"] {
        assert!(!after.contains(spoiler), "{spoiler}: {after}");
    }
}

#[test]
fn a_footnote_gives_no_answer_away() {
    let asked = block("steps: 5\nask: What now?\nnotes: {5: \"Edit.[^a]\"}");
    let body = format!(
        "Open.[^c]\n\n{asked}\n## Hint\n\nLook.[^b][^c]\n\n## End\n\n[^a]: First *aside*.\n[^b]: Second\n  aside.[^d]\n[^d]: Inner.\n[^c]: Public.\n"
    );
    let folder = with_lesson("", &body);
    for to in ["html", "markdown"] {
        let page = folder.run(&format!("render c/a.md --to {to}")).exits(0).out;
        assert!(
            is_folded(&page, "Edit. (First") && is_folded(&page, "Look. (Second aside. (Inner.))"),
            "{page}"
        );
        assert!(!is_folded(&page, "Public."));
        assert_eq!(["First", "Second", "Inner"].map(|it| page.matches(it).count()), [1; 3]);
    }
    assert!(!built(&folder, "turnlint-search.js").contains("aside"));
}

#[test]
fn a_part_has_an_anchor_that_no_heading_loses_its_own_to() {
    let folder = with_lesson("", "[Second](index.md#part-2)");
    folder.write("c/index.md", "## Part 1").write("c/b/x.md", "---\n---\n");
    folder.run("build c -o site").exits(1).says("no anchor `#part-2`");
    folder.write("c/d/e/x.md", "---\n---\n");
    assert_in_order(
        &built(&folder, "index.html"),
        &["<h2 id=\"part-1\"", "id=\"part-1--2\"", "id=\"part-2\""],
    );
    assert!(folder.read("site/b/x.html").contains("href=\"../index.html#part-1--2\">B<"));
}

#[test]
fn prose_is_rewritten_for_each_generator() {
    let body = "<https://a.example> www.b.example a < {b}<br><img src=a.md><!-- c -->\n\n> [!TIP]\n> `{d}`\n\n    <e>\n";
    let folder = with_lesson("", &format!("{body}\n{}", block("show: tools")));
    let page =
        |flavor| folder.run(&format!("render c/a.md --to markdown --flavor {flavor}")).exits(0).out;
    assert!(page("gfm").contains(body));
    let mdx = "[https://a.example](https://a.example) www.b.example a \\< \\{b}<br /><img src=\"a.md\" />\n\n\
               > **Tip:**\n> `{d}`\n\n```text\n<e>\n```\n";
    assert_in_order(&page("mdx"), &[mdx]);
    assert_in_order(
        &page("mkdocs"),
        &["<https://a.example> [www.b.example](https://www.b.example) a", "**Tip:**"],
    );
}
