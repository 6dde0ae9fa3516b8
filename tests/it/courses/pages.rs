//! Tests the content of rendered lessons and of the course index.

use serde_json::json;

use super::{assert_in_order, block, course, is_folded, main_of, printing, token, with_lesson};
use crate::support::make::{array, call, calls, user};

fn html(body: &str) -> String {
    main_of(&with_lesson("", body).run("render c/a.md").exits(0).out).to_owned()
}

#[test]
fn each_block_shows_its_piece_and_no_more() {
    for (yaml, shown, left_out) in [
        ("steps: [1, call_3, 5-]", r#"id="step-6""#, r#"id="step-2""#),
        ("show: verdict", r#"id="verdict""#, r#"id="step-"#),
        ("show: trace\narguments: python", "{'path': 'fares.py'}", r#"id="step-"#),
        ("show: trace\nsteps: 2", "Tests: FAILED (failures=1)", "Step 3"),
        ("show: changes", "BLOCK_MINUTES - 1", "README"),
        ("show: tools", "Return the text of one file.", "fares.py"),
        ("show: context", "chart", "fares.py"),
        ("request: 4", "has changed since", r#"id="request-3""#),
    ] {
        let page = html(&block(yaml));
        assert!(page.contains(shown) && !page.contains(left_out), "{yaml}:\n{page}");
        assert!(page.contains("Made-up sample"), "{yaml}: no provenance");
    }
}

#[test]
fn a_context_block_charts_the_usage_of_messages_when_there_are_no_requests() {
    let mut reply = json!({"type": "message", "role": "assistant", "stop_reason": "end_turn"});
    reply["content"] = json!([{"type": "text", "text": "OK."}]);
    reply["usage"] = json!({"input_tokens": 1234});
    let folder = with_lesson("", &block("recording: usage.json\nshow: context"));
    folder.write("c/usage.json", array(&[user("Go."), reply.clone(), user("Again."), reply]));
    for path in ["c/usage.json", "c/a.md"] {
        folder.run(&format!("render {path}")).exits(0).says("1,234 tokens");
    }
}

#[test]
fn the_index_counts_and_marks_steps_as_the_page_does() {
    let step = |name| calls(&[call(name, name, json!({}))]);
    let folder = course();
    folder.write("c/run.json", array(&[user("Go."), step("ls"), step("finish")]));
    folder.write("c/a.md", "---\nrecording: run.json\nallow: [dangling-call]\n---\n");
    folder.run("build c -o site").exits(0);
    let counts = "2 steps, 1 without a result";
    assert_in_order(&folder.read("site/a.html"), &[">2 steps</a>, ", ">1 without a result</a>"]);
    let marks = r#"<i class="is-unanswered"></i><i class="is-ok"></i>"#;
    assert_in_order(main_of(&folder.read("site/index.html")), &[marks, counts]);
}

#[test]
fn blocks_are_rendered_in_place() {
    let body = ["One.\n", &block("show: trace"), "Two.\n", &block("steps: 1"), &block("steps: 1")];
    let parts = ["One.", "Step 1: list_files", "Two.", r#"id="step-1""#, r#"id="step-1--2""#];
    assert_in_order(&html(&body.concat()), &parts);
}

#[test]
fn with_no_block_the_whole_run_comes_before_the_exercise() {
    let page = html("Watch.\n\n## Your task\n\nTry.");
    assert_in_order(&page, &["Watch.", r#"id="step-1""#, r#"id="verdict""#, "exercise", "Try."]);
    assert_in_order(&html("Watch."), &["Watch.", r#"id="step-1""#]);
}

#[test]
fn a_question_hides_its_steps_and_notes() {
    let page =
        html(&block("steps: 2\nask: Will it *pass*?\nnotes:\n  2: It *fails*.\n  call_2: Badly."));
    assert_in_order(
        &page,
        &["<summary>", "Will it <em>pass</em>?", "</summary>", "<em>fails</em>", "Badly."],
    );
    assert!(is_folded(&page, "AssertionError") && is_folded(&page, "Badly."));
}

#[test]
fn hints_and_solutions_fold_until_the_next_heading() {
    let body = "## Assignment\nDo.\n### Hint 1\nNudge.\n#### More\nPush.\n## Solution design\nOpen.\n\
        ## Solution\nTold.[^a]\n\n[^a]: Aside.\n";
    let folder = with_lesson("", &format!("{}{body}", block("show: trace")));
    for to in ["html", "markdown"] {
        let page = folder.run(&format!("render c/a.md --to {to}")).out;
        let page = &page[page.find("Assignment").unwrap()..];
        let folded =
            ["Do.", "Nudge.", "Push.", "Open.", "Told. (Aside.)"].map(|text| is_folded(page, text));
        assert_eq!(folded, [false, true, true, false, true], "{page}");
        assert_eq!(page.matches("<details").count(), page.matches("</details").count());
    }
}

#[test]
fn prose_is_githubs_markdown() {
    let page = html(
        "# The title\n\n## Verdict\n\n## Twice\n\n## Twice\n\n| a |\n|---|\n| b |\n\n- [x] done\n\n\
         ```python\ndef f(): pass\n```\n\n<kbd>Ctrl</kbd> {{ 7 * 7 }}\n",
    );
    assert_eq!(page.matches("The title").count(), 1);
    let parts = [
        ">The title</h1>",
        r#"<h2 id="verdict">"#,
        r#"id="twice""#,
        r#"id="twice-1""#,
        "<td>b</td>",
        "☑",
        r#"<span class="keyword">def"#,
        "<kbd>Ctrl</kbd> {{ 7 * 7 }}",
    ];
    assert_in_order(&page, &parts);
}

#[test]
fn a_block_in_a_list_stays_in_it() {
    let folder = with_lesson(
        "",
        "1. Look:\n\n   ```turnlint\n   show: trace\n   steps: 1\n   ```\n2. Next.\n",
    );
    let page = folder.run("render c/a.md").out;
    assert_in_order(main_of(&page), &["<li>", "Step 1: list_files", "</li>", "Next."]);
    let text = folder.run("render c/a.md --to markdown").out;
    assert!(text.contains("\n   Step 1: list_files {}\n   ...\n   ```\n\n2. Next."), "{text}");
}

#[test]
fn a_single_lesson_embeds_its_images_and_finds_its_course() {
    let folder = course();
    folder.write("c/part/dot.svg", "<svg/>");
    folder.write("c/part/a.md", "---\nrecording: ../run.jsonl\n---\n![A dot](dot.svg)");
    folder.run("render c/part/a.md -o a.html").exits(1).says("outside the course");
    assert!(!folder.path("a.html").exists());
    folder.write("c/turnlint.toml", "[course]\ntitle = \"Bikes\"\n");
    folder
        .run("render c/part/a.md")
        .exits(0)
        .says("data:image/svg+xml;base64,PHN2Zy8+")
        .says("Bikes");
    folder.run("render c/part/a.md --to trace").exits(0).says("Tests pass after the run: True");
}

#[test]
fn a_single_lesson_renders_despite_errors_and_masks_secrets() {
    let folder = course();
    folder
        .write("c/leak.json", printing(&token()))
        .write("c/a.md", "---\nrecording: leak.json\n---\n");
    let done = folder.run("render c/a.md").exits(0).says("is masked").says("has 1 error");
    assert!(!done.out.contains(&token()));
}
