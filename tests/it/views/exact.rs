//! A page shows what was recorded, and nothing that was not.

use regex::Regex;
use serde_json::{Value, json};

use super::{assert_holds, body, view};
use crate::support::make::{call, calls, result, run_with, says, user};

/// A PNG of one pixel.
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

fn page(steps: &[(&str, Value, &str)]) -> String {
    body(&view(&run_with(steps, "Done."), "render")).to_owned()
}

/// The text of some HTML, without any raw copy of its prose.
fn text(html: &str) -> String {
    let tags = Regex::new(r#"(?s)<details class="raw">.*?</details>|<[^>]*>"#).unwrap();
    tags.replace_all(html, "").replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">")
}

fn answer(words: &str) -> String {
    body(&view(&[user("Go."), says(words)], "render")).to_owned()
}

#[test]
fn a_prompt_is_shown_as_typed() {
    let typed =
        "  Why is 2*3*4 wrong?\n# no heading\n\n    __init__ a\\_b < i\n```\n{\"a\": 1}\n```";
    let messages = [user(typed), says("Hm."), user("{\"a\":  1}"), says("Hm."), user("*a*\n- b")];
    assert_holds(&text(body(&view(&messages, "render"))), &[typed, "{\"a\":  1}"]);
    assert_holds(
        &view(&messages, "render --to markdown"),
        &[">   Why is 2*3*4", "3:** \\*a\\*  \n> \\- b"],
    );
}

#[test]
fn code_in_a_models_prose_is_not_taken_for_markup() {
    for words in [
        r"It is in D:\work\.cache\_old and \\server\share\$x.",
        r"\_first, then C:\Users\*.txt and the pattern ^a\.b\(c\)$",
        "2*3*4 and a*b + c*d and 2**3 or 4**5",
        "Use src/**/*.py or **/*.md, ~a~ and __init__.py",
    ] {
        assert!(text(&answer(words)).contains(words), "{words}");
    }
    assert_holds(&answer("C:\\dir\\\nnext"), &["C:\\dir\\<br"]);
    assert_holds(
        &answer("**a**/**b**, *c*. 这是**重点**吗"),
        &["<strong>a", "<strong>b", "<em>c", "<strong>重点"],
    );
    assert_holds(&answer("3. a\n7. b"), &["<ol start=\"3\">", "<ol start=\"7\">"]);
    assert_holds(&answer("| a |\n|-|\n| b\\|c\\.d |"), &["class=\"wide\"", "<td>b|c\\.d"]);
    assert_holds(
        &answer("At https://example.com/a_b."),
        &["href=\"https://example.com/a_b\" rel="],
    );
}

#[test]
fn prose_has_a_raw_copy_unless_that_is_the_same_or_holds_a_secret() {
    assert_holds(&answer("# A\n\n[b]: c"), &["class=\"raw\"", "# A\n\n[b]: c</pre>"]);
    assert!(!answer("Plain.\nWords.\n\nMore.").contains("class=\"raw\""));
    let rest = "R7mQ2xLp9vKd4TzW8nYc3HsB6jFa1GeU5oXi";
    for start in ["ghp\\_", "&#103;hp_"] {
        let page = answer(&format!("*Use* {start}{rest} now."));
        assert!(page.contains("REDACTED") && !page.contains(rest), "{page}");
    }
}

#[test]
fn citation_markers_are_gone_from_every_view() {
    let cited = "So.\u{e200}cite\u{e202}turn1view0\u{e201}";
    let messages = run_with(&[("search", json!({}), cited)], &format!("All tests pass. {cited}"));
    for command in ["render", "render --to markdown", "render --to trace", "show --all"] {
        let shown = view(&messages, command);
        assert!(shown.contains("So.") && !shown.contains("turn1view0"), "{shown}");
    }
}

#[test]
fn arguments_keep_their_spaces_nulls_and_types() {
    let given = json!({"a": "5", "b": 5, "c": "null", "d": null, "e": "x  y ", "f": "x  y", "g": "1\r\n  2  "});
    let wanted = ["a\"5\"", "b5", "c\"null\"", "dnull", "e\"x  y \"", "fx  y", "1\n  2  "];
    assert_holds(&text(&page(&[("lookup", given, "ok")])), &wanted);
    let given = json!({"command": ["ls", "-l"], "env": {"TZ": "UTC"}, "why": "One.\nTwo."});
    let shown = text(&page(&[("bash", given, "ok")]));
    assert_holds(&shown, &["TZUTC", "One.\nTwo.", "ls -l"]);
    assert!(!shown.contains("[\"ls\""));
}

#[test]
fn images_in_a_results_text_are_images() {
    let large = format!("{}{}", PIXEL.trim_end_matches('='), "AAAA".repeat(60_000));
    for (tool, output) in [
        (
            "screenshot",
            json!([{"type": "input_image", "image_url": format!("data:image/png;base64,{large}")}])
                .to_string(),
        ),
        (
            "screenshot",
            json!({"content": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]})
                .to_string(),
        ),
        ("screenshot", format!("Taken: ![shot](data:image/png;base64,{PIXEL})")),
        ("read_file", PIXEL.to_owned()),
    ] {
        let shown = page(&[(tool, json!({"path": "a.png"}), &output)]);
        assert_holds(&shown, &["[Image 1]", "<img src=\"data:image/png;base64,iVBOR"]);
        assert!(!text(&shown).contains("iVBOR"), "{shown}");
    }
    let style = format!("a {{ background: url(data:image/png;base64,{PIXEL}) }}");
    assert!(text(&page(&[("read_file", json!({"path": "a.css"}), &style)])).contains(&style));
}

#[test]
fn only_a_whole_read_is_the_base_of_a_diff() {
    let write = ("write_file", json!({"path": "a.py", "content": "a\nb\nc\n"}), "Wrote");
    let is_base = |given: Value, output: &str| {
        page(&[("read_file", given, output), write.clone()]).contains("compared with")
    };
    let path = || json!({"path": "a.py"});
    assert!(is_base(json!({"path": "a.py", "limit": null, "explanation": "Look."}), "a\nb\n"));
    assert!(is_base(path(), "1: a\n2: b\n\n(End of file - total 2 lines)"));
    for key in ["lines", "offset", "symbol"] {
        assert!(!is_base(json!({"path": "a.py", key: "1-2"}), "a\nb\n"), "{key}");
    }
    for output in [
        "a\n... [truncated 18 lines]",
        "a\nb\n[Showing lines 1-2 of 40]",
        "a…120 tokens truncated…c",
        "[File: a.py]\n1:a\n2:b\n(80 more lines below)",
        "1\ta\n2\tb\n9\tz",
        "7\ta",
        "[Old tool result content cleared]",
        "File unchanged since last read.",
    ] {
        assert!(!is_base(path(), output), "{output}");
    }
    let numbered = page(&[("read_file", path(), "1\ta\n2\tb\n3\tc"), write.clone()]);
    assert!(numbered.contains("3 unchanged lines"), "{numbered}");
}

#[test]
fn a_change_of_line_ends_is_shown_in_a_patch_and_after_a_numbered_read() {
    let patch = |lines| {
        page(&[("apply_patch", json!({"patch": format!("--- a/a\n+++ b/a\n@@\n{lines}")}), "Done")])
    };
    assert_holds(&text(&patch("-a\r\n+a\n")), &["a^M\na\n"]);
    assert_holds(&patch("-a\n+a\n\\ No newline at end of file\n"), &["<ins>a (no line break"]);
    for read in ["1\ta\r\n2\tb\r\n", "1\ta\r\n2\tb"] {
        let write = ("write_file", json!({"path": "a", "content": "a\nb\n"}), "Wrote");
        assert_holds(
            &text(&page(&[("read_file", json!({"path": "a"}), read), write])),
            &["a^M", "b^M"],
        );
    }
}

#[test]
fn an_edit_of_a_masked_secret_is_an_edit() {
    let [old, new] = ["R7", "K2"]
        .map(|start| ["gh", "p_", start, "mQ2xLp9vKd4TzW8nYc3HsB6jFa1GeU5oXi"].concat());
    let shown =
        page(&[("edit_file", json!({"path": "a.py", "old_text": old, "new_text": new}), "Edited")]);
    assert_holds(&shown, &["data-changed=\"a.py\"", "where it is masked"]);
    assert!(!shown.contains("Not applied"));
}

#[test]
fn text_that_replaces_unknown_lines_is_no_addition() {
    for given in [
        json!({"path": "a.py", "start_line": 3, "end_line": 4, "content": "x = 2"}),
        json!({"path": "a.py", "line": 3, "new_text": "x = 2"}),
        json!({"notebook_path": "a.ipynb", "cell_id": "c", "new_source": "x = 2"}),
    ] {
        let shown = page(&[("edit_file", given, "Edited")]);
        assert!(
            shown.contains("does not give the old text") && !shown.contains("<ins>"),
            "{shown}"
        );
    }
    for given in [
        json!({"path": "a", "append": true, "content": "x"}),
        json!({"path": "a", "insert_line": 1, "new_str": "x"}),
    ] {
        assert!(page(&[("write_file", given, "Done")]).contains("<ins>x"));
    }
}

#[test]
fn an_edit_without_a_result_may_have_been_applied() {
    let edit = call("c", "edit_file", json!({"path": "a.py", "old_text": "a", "new_text": "b"}));
    for command in ["render", "render --to markdown", "show"] {
        let shown =
            view(&[user("Go."), calls(std::slice::from_ref(&edit)), says("Done.")], command)
                .to_lowercase();
        assert!(
            shown.contains("not known if applied") && !shown.contains("not applied"),
            "{shown}"
        );
    }
}

#[test]
fn an_edit_without_a_result_leaves_no_base_for_a_diff() {
    let steps = [
        ("read_file", json!({"path": "a.py"}), "a\n"),
        ("edit_file", json!({"path": "a.py", "old_text": "a", "new_text": "b"}), ""),
        ("write_file", json!({"path": "a.py", "content": "a\n"}), "Wrote"),
    ];
    let mut messages = run_with(&steps, "Done.");
    messages.retain(|message| message["tool_call_id"] != "c2");
    assert!(!view(&messages, "render").contains("compared with"));
}

#[test]
fn every_step_that_changed_files_says_so() {
    let shown = page(&[
        ("bash", json!({"command": "sed -i s/a/b/ f.py g.py"}), ""),
        ("bash", json!({"command": "git apply fix.patch"}), ""),
        ("bash", json!({"command": "ls"}), ""),
    ]);
    assert_holds(
        &shown,
        &["data-changed=\"f.py, g.py\"", "<code>f.py", "data-changed=\"\"", "does not name"],
    );
    assert_eq!(shown.matches("data-changed").count(), 2);
}

#[test]
fn no_fold_hides_the_failing_line() {
    let is_open = |shown: &str, more: &str| {
        let before = &shown[..shown.find("E   assert cause").expect("the line is shown")];
        before.rfind(more) <= before.rfind("</details>")
    };
    for lines in [50, 20_000] {
        let noise = "tests/test_a.py ....\n".repeat(lines);
        let report = format!("{noise}E   assert cause\n{noise}1 failed, 9 passed in 1s");
        for output in [
            report.clone(),
            json!({"stdout": report, "returncode": 1, "meta": {"a": 1}}).to_string(),
        ] {
            let messages = run_with(&[("bash", json!({"command": "pytest"}), &output)], "Done.");
            assert!(is_open(&view(&messages, "render"), "class=\"more\""));
            assert!(is_open(&view(&messages, "render --to markdown"), "<summary>Result"));
            assert!(view(&messages, "show").contains("E   assert cause"));
        }
    }
}

#[test]
fn a_flaw_names_the_steps_of_its_calls() {
    let both = calls(&[call("first", "ls", json!({})), call("second", "ls", json!({}))]);
    let messages = [user("Go."), both, result("second", ""), says("Done.")];
    assert_holds(
        &view(&messages, "render"),
        &["<code>first</code> (<a href=\"#step-1\">step 1</a>)"],
    );
    assert_holds(&view(&messages, "show"), &["`first` (step 1)"]);
}
