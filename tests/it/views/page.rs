use std::collections::HashSet;

use serde_json::{Value, json};

use super::{assert_holds, body, recording, run_with, view};
use crate::support::Folder;
use crate::support::make::{array, asks, course, lines, result, run_of, says, user};

fn values_of<'a>(page: &'a str, start: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

/// Ids are unique, and every link within the page leads to one.
#[track_caller]
fn ids(page: &str) -> Vec<&str> {
    let mut ids = values_of(body(page), " id=\"");
    ids.retain(|id| *id != "turnlint-outline");
    assert_eq!(ids.len(), ids.iter().collect::<HashSet<_>>().len(), "{ids:?}");
    for target in values_of(body(page), "href=\"#") {
        assert!(ids.contains(&target), "a link to {target}, among {ids:?}");
    }
    ids
}

fn page_of(tool: &str, arguments: Value, output: &str) -> String {
    body(&view(&run_with(&[(tool, arguments, output)], "Done."), "render")).to_owned()
}

#[test]
fn shows_steps_requests_and_the_verdict_in_order() {
    let page = recording().run("render input.json").exits(0).out;
    let wanted = "task-1 request-1 step-1 request-2 step-2 request-3 step-3 request-4 step-4 request-5 verdict";
    assert_eq!(ids(&page).join(" "), wanted);
    assert_eq!(values_of(&page, "data-outcome=\""), ["ok", "error", "ok", "ok"]);
    assert_holds(
        body(&page),
        &[
            ">Round the total</h1>",
            "Made-up sample",
            "<details><summary><span class=\"count\">1<",
            "<span data-line=\"1\"><span class=\"keyword\">def</span>",
            "<details open><summary><span class=\"count\">2<",
            "Not applied",
            "<ins>return <mark>round(</mark>total<mark>)</mark>",
            "1 rewritten",
            "<del>1\tdef due(total):",
            "<ins>[cleared]",
            "3 tests passed",
            "The recording backs the claim",
            "<a href=\"#step-4\">step 4</a>, after the last change in <a href=\"#step-3\">",
            "Bytes of JSON",
        ],
    );
}

#[test]
fn an_excerpt_links_to_nothing_that_it_leaves_out() {
    let page = recording().run("render input.json --steps 3- --title Second-try").exits(0).out;
    assert_eq!(ids(&page), ["task-1", "request-3", "step-3", "request-4", "step-4"]);
    assert_holds(&page, &["<title>Second-try", "2 of 4 steps", "Round the total."]);
    recording().run("render input.json --steps 2-9").exits(2).says("no step 9: input.json has 4");
    recording().run("render input.json --steps 3-2").exits(2).says("ascending ranges");
}

#[test]
fn later_conversations_and_tasks_get_a_suffix() {
    let first = json!({"messages": ([run_of(&["a"]), run_of(&["b"])].concat())});
    let folder = Folder::with(lines(&[first, json!({"messages": run_of(&["a"])})]));
    let wanted = "conversation-1 task-1 step-1 verdict task-2 step-2 verdict--2 \
        conversation-2 task-1--2 step-1--2 verdict--3";
    assert_eq!(ids(&folder.run("render input.json").out).join(" "), wanted);
    assert_eq!(
        ids(&folder.run("render input.json --conversation 2").out),
        ["task-1", "step-1", "verdict"]
    );
}

#[test]
fn flaws_are_marked_where_they_occur_and_counted() {
    let messages = [user("Go."), asks(&["a", "b"]), result("b", "B"), result("z", "stray words")];
    let text = lines(&messages) + "{\"role\": \"assis";
    let done =
        Folder::with(text).run("render input.json").exits(0).says("errors; run `turnlint check`");
    let wanted =
        ["syntax", "2 calls at once", "step-1", "step-2", "stray words", "Stopped without"];
    assert_holds(body(&done.out), &wanted);
    let page = view(&messages, "render");
    assert_holds(
        body(&page),
        &["step-1", "dangling-call", "step-2", "stray words", "orphan-result"],
    );
}

#[test]
fn a_flaw_does_not_publish_what_the_page_leaves_out() {
    let prompt = json!({"role": "user", "content": "Go.", "cwd": "/home/quillfeather/app"});
    let page = view(&[prompt, says("Done.")], "render");
    assert!(page.contains("home-path") && !page.contains("quillfeather"));
}

#[test]
fn the_heading_tells_of_a_false_claim_in_an_earlier_task() {
    let first = run_with(&[("run_tests", json!({}), "1 failed in 0.01s")], "All tests pass.");
    let page = view(&[first, run_of(&["a"])].concat(), "render");
    assert_holds(&page, &["href=\"#verdict\">Task 1: The recording contradicts", "<b>About"]);
}

#[test]
fn a_subagent_links_to_its_own_caller_when_another_run_has_the_same_call_id() {
    let trajectory = |tool: &str, subagents: Value| {
        let call = json!({"tool_call_id": "c1", "function_name": tool, "arguments": {}});
        let named = subagents.as_array().unwrap().iter().map(|_| json!({"trajectory_id": "sub"}));
        let result = json!({"source_call_id": "c1", "content": "ok", "subagent_trajectory_ref": named.collect::<Vec<_>>()});
        json!({
            "schema_version": "ATIF-v1.7", "session_id": tool, "trajectory_id": tool,
            "agent": {"name": "demo", "version": "1"}, "subagent_trajectories": subagents,
            "steps": [
                {"step_id": 1, "source": "user", "message": "Go."},
                {"step_id": 2, "source": "agent", "message": "", "tool_calls": [call], "observation": {"results": [result]}},
            ],
        })
    };
    let second = trajectory("delegate", json!([trajectory("sub", json!([]))]));
    let folder = Folder::with(lines(&[trajectory("ls", json!([])), second]));
    assert_holds(&folder.run("render input.json").exits(0).out, &["step 1 of conversation 2"]);
}

#[test]
fn a_subagent_and_the_call_that_started_it_link_to_each_other() {
    let record = |id: &str, parent: Option<&str>, role: &str, content: Value| {
        json!({
            "type": role, "uuid": id, "parentUuid": parent, "sessionId": "s",
            "isSidechain": id.starts_with("sub"), "message": {"role": role, "content": content},
        })
    };
    let start =
        json!([{"type": "tool_use", "id": "t1", "name": "Task", "input": {"prompt": "Count."}}]);
    let report = json!([{"type": "tool_result", "tool_use_id": "t1", "content": "**Two** files"}]);
    let records = [
        record("a", None, "user", json!("How many files?")),
        record("b", Some("a"), "assistant", start),
        record("sub1", None, "user", json!("Count.")),
        record("sub2", Some("sub1"), "assistant", json!("**Two** files")),
        record("c", Some("b"), "user", report),
    ];
    let page = Folder::with(lines(&records)).run("render input.json").exits(0).out;
    assert!(ids(&page).contains(&"conversation-2"));
    let wanted = [
        "<strong>Two",
        "work is in <a href=\"#conversation-2\">",
        "started by <a href=\"#step-1\">",
    ];
    assert_holds(&page, &wanted);
}

#[test]
fn a_rewritten_file_is_compared_with_what_was_read() {
    let read = ("read_file", json!({"path": "a.py"}), "keep = 1\nok = n > 5\n");
    let write =
        ("write_file", json!({"path": "./a.py", "text": "keep = 1\nok = n >= 5\n"}), "Wrote");
    let page = view(&run_with(&[read, write], "Done."), "render");
    assert_holds(&page, &["compared with what step 1 read", "<ins>ok = n &gt;<mark>=</mark> 5"]);
}

#[test]
fn commands_keep_their_colours_and_other_arguments() {
    let page = page_of("bash", json!({"command": "make", "timeout": 90}), "1%\r\x1b[31mno\x1b[0m");
    assert_holds(
        &page,
        &["<dt>timeout</dt><dd><bdi>90", "listing command", "<pre><span class=\"red\">no<"],
    );
}

#[test]
fn json_that_a_command_printed_is_shown_whole() {
    let shown = |output| page_of("bash", json!({"command": "cat build.json"}), output);
    assert_holds(&shown(r#"{"output": "dist", "entry": "main.js"}"#), &["dist", "main.js"]);
    assert!(shown(r#"{"stdout": "dist", "stderr": ""}"#).contains("terminal\"><pre>dist"));
}

#[test]
fn a_long_path_keeps_its_file_name_in_the_summary() {
    let path = format!("{}cart.py", "folder/".repeat(20));
    let page = page_of("read_file", json!({"path": path}), "x = 1");
    assert_holds(&page, &["<bdi>…/folder/", "/cart.py</bdi>", &path]);
}

#[test]
fn plans_are_checklists_and_json_is_rows() {
    let todos = json!([{"content": "Look", "status": "completed"}, {"content": "Mend", "status": "pending"}]);
    let page = page_of("TodoWrite", json!({"todos": todos}), r#"{"saved": {"items": 2}}"#);
    assert_holds(
        &page,
        &["1 of 2 done", "\"done\"", "Look", "\"pending\"", "Mend", "<dt>items</dt><dd><bdi>2<"],
    );
}

#[test]
fn long_output_keeps_its_head_and_tail() {
    let log = |lines| (1..=lines).map(|n| format!("line {n}\n")).collect::<String>();
    let folded = page_of("bash", json!({"command": "cat log"}), &log(100));
    assert_holds(
        &folded,
        &["line 16\n</pre>", "72 more lines", "line 50\n", "</details><pre>line 89"],
    );
    let cut = page_of("bash", json!({"command": "cat log"}), &log(100_000));
    let shown = cut.matches("line ").count();
    let left_out = format!(
        "{},{:03} lines (1.0 MB) left out",
        (100_000 - shown) / 1000,
        (100_000 - shown) % 1000
    );
    assert_holds(&cut, &["line 1\n", &left_out, "line 100000\n"]);
    assert!(cut.len() < 60_000);
}

#[test]
fn only_embedded_pictures_become_images() {
    let image = |url| json!({"type": "image_url", "image_url": {"url": url}});
    let parts =
        ["data:image/png;base64,AAAA", "https://img.invalid/a.png", "data:text/html;base64,AAAA"];
    let page = view(&[json!({"role": "user", "content": parts.map(image)}), says("Hm.")], "render");
    assert_eq!(values_of(body(&page), " src=\""), [parts[0]]);
    assert_holds(&page, &["not in the recording: https://img.invalid/a.png", "not shown"]);
}

#[test]
fn the_chart_counts_tokens_only_where_they_were_recorded() {
    let mut records = course(&run_of(&["a", "b"]));
    records[1]["response"]["usage"] = json!({"prompt_tokens": 1200, "completion_tokens": 9});
    records[3]["response"]["usage"] = json!({"prompt_tokens": 2400, "completion_tokens": 9});
    let page = Folder::with(lines(&records)).run("render input.json").out;
    assert_holds(
        &page,
        &["<figure", "width:50.0%", "1,200 tokens", "not recorded", "width:100.0%"],
    );
    assert!(!view(&run_of(&["a", "b"]), "render").contains("<figure"));
}

#[test]
fn requests_tell_what_was_dropped_and_what_else_changed() {
    let mut records = course(&run_of(&["a", "b"]));
    let last = &mut records[3]["request"];
    last["messages"].as_array_mut().unwrap().drain(1..3);
    last["temperature"] = json!(0.5);
    last["tools"] = json!([{"type": "function", "function": {"name": "ls"}}]);
    let page = Folder::with(lines(&records)).run("render input.json").out;
    let wanted =
        ["id=\"request-3\"", "2 dropped", "tools changed", "output of a", "ls added", "is now 0.5"];
    assert_holds(&page, &wanted);
}

#[test]
fn a_page_grows_with_distinct_content_only() {
    let size = |steps: usize| {
        let ids: Vec<String> = (0..steps).map(|n| format!("c{n}")).collect();
        let records = course(&run_of(&ids.iter().map(String::as_str).collect::<Vec<_>>()));
        body(&Folder::with(lines(&records)).run("render input.json").out).len()
    };
    assert!(size(120) < 2 * size(60));
}

#[test]
fn the_output_name_chooses_the_kind() {
    let folder = Folder::with(array(&run_of(&["a"])));
    for (name, start) in [("a.HTML", "<!doctype"), ("a.md", "# Go"), ("a.txt", "Step 1: ls {}")] {
        folder.run(&format!("render input.json -o {name}")).exits(0);
        assert!(folder.read(name).starts_with(start), "{}", folder.read(name));
    }
    folder.run("render input.json -o input.json").exits(2).says("would lose it");
    folder.run("render input.json --flavor mdx").exits(0).says("--flavor has no effect");
    Folder::with("not JSON").run("render input.json").exits(2).says("input.json:1:1");
}
