use super::{Script, table};
use crate::analysis::{Action, Change, FileEdit, PlanStatus};

fn replace(path: &str, old: &str, new: &str) -> FileEdit {
    FileEdit { path: path.into(), change: Change::Replace(vec![(old.into(), new.into())]) }
}

fn write(path: &str, text: &str) -> FileEdit {
    FileEdit { path: path.into(), change: Change::Write(text.into()) }
}

#[test]
fn edit_tools_under_their_usual_names() {
    let swap = || vec![replace("a.py", "x", "y")];
    let swap_line = || vec![replace("a.py", "x\n", "y\n")];
    let rows = [
        (("edit_file", r#"{"path":"a.py","old_text":"x","new_text":"y"}"#), swap()),
        (("Edit", r#"{"file_path":"a.py","old_string":"x","new_string":"y"}"#), swap()),
        (
            ("mcp__fs__edit_file", r#"{"path":"a.py","edits":[{"oldText":"x","newText":"y"}]}"#),
            swap(),
        ),
        (
            (
                "str_replace_editor",
                r#"{"command":"str_replace","path":"a.py","old_str":"x","new_str":"y"}"#,
            ),
            swap(),
        ),
        (("write_file", r#"{"path":"a.py","text":"x"}"#), vec![write("a.py", "x")]),
        (("Write", r#"{"file_path":"a.py","content":""}"#), vec![write("a.py", "")]),
        (
            ("apply_patch", "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"),
            swap_line(),
        ),
        (("apply_patch", r#"{"input":"*** Add File: a.py\n+x\n"}"#), vec![write("a.py", "x\n")]),
        (("patch", r#"{"diff":"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n"}"#), swap_line()),
        (
            (
                "replace_in_file",
                r#"{"path":"a.py","diff":"<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE"}"#,
            ),
            swap_line(),
        ),
        (
            ("shell", r#"{"command":["apply_patch","*** Update File: a.py\n-x\n+y\n"]}"#),
            swap_line(),
        ),
        (("str_replace_editor", r#"{"command":"view","path":"a.py"}"#), vec![]),
        (("create", r#"{"title":"A ticket"}"#), vec![]),
        (("write_file", r#"{"path":"a.py","text":"cut of"#), vec![]),
    ];
    table(rows, |(tool, arguments)| {
        match Script::new().step(tool, arguments, "Done.").last_step().action {
            Action::Edit(edits) => edits,
            _ => Vec::new(),
        }
    });
}

#[test]
fn files_that_a_command_plainly_changes() {
    let rows = [
        ("sed -i 's/>/>=/' cart.py", "cart.py"),
        ("sed -i.bak -e 's/a/b/' a.py b.py", "a.py b.py"),
        ("cat > ./cart.py <<'END'\nif a > b: pass\nEND", "cart.py"),
        ("echo done | tee -a notes.md", "notes.md"),
        ("mv a.py b.py && rm c.py", "a.py b.py c.py"),
        ("git checkout -- cart.py", "cart.py"),
        ("python3 - <<'END'\np = Path('a.py')\np.write_text(p.read_text() + '#')\nEND", "a.py"),
        (r#"python -c "open('a.py', 'w').write('x')""#, "a.py"),
        (r#"python -c "print(open('a.py', 'rb').read())""#, ""),
        ("python - <<'END'\np = 'a.py'\np = pick()\nopen(p, 'w')\nEND", ""),
        ("sed -n 1,20p cart.py", ""),
        ("grep '>' cart.py 2>/dev/null", ""),
        ("pytest > report.txt 2>&1", ""),
        ("python build.py > /tmp/out.txt", ""),
        ("rm -rf __pycache__", ""),
        ("echo x > \"$TARGET\"", ""),
        ("[[ $a > $b ]]", ""),
    ];
    table(rows.map(|(command, paths)| (command, paths.to_owned())), |command| {
        Script::new().shell(command, "").run().tasks[0].changed.join(" ")
    });
}

#[test]
fn code_is_not_taken_for_a_shell_script() {
    let rows = [
        (("execute_code", r#"{"code": "f = 'a.py'\nwith open(f, mode='w') as out: pass"}"#), 1),
        (("python", "x = a > b"), 0),
        (("exec", "const r = await tools.list();\nr.map(x => x.name)"), 0),
    ];
    table(rows, |(tool, code)| Script::new().step(tool, code, "").last_step().files.len());
}

#[test]
fn a_file_is_removed_if_that_is_the_last_thing_done_to_it() {
    let script = Script::new().shell("rm a.py c.py; echo x > a.py; mv b.py d.py", "");
    let removed = script.last_step().files.into_iter().filter(|file| file.is_removed);
    assert_eq!(removed.map(|file| file.path).collect::<Vec<_>>(), ["c.py", "b.py"]);
}

#[test]
fn an_edit_that_did_not_work_changes_nothing() {
    let outputs = ["Error: old_text was not found", "The user said no."];
    table(outputs.map(|output| (output, 0)), |output| {
        let arguments = r#"{"path":"a.py","old_text":"x","new_text":"y"}"#;
        Script::new().step("edit_file", arguments, output).last_step().files.len()
    });
}

#[test]
fn plans_as_lists_or_checklists() {
    let calls = [
        ("update_plan", r#"{"plan":[{"step":"a","status":"completed"},{"step":"b"}]}"#),
        ("TodoWrite", r#"{"todos":[{"content":"a","status":"done"},{"content":"b"}]}"#),
        ("update_todo_list", r#"{"todos":"[x] a\n[ ] b"}"#),
    ];
    table(calls.map(|call| (call, vec![PlanStatus::Done, PlanStatus::Pending])), |(tool, plan)| {
        match Script::new().step(tool, plan, "").last_step().action {
            Action::Plan(items) => items.iter().map(|item| item.status).collect(),
            _ => Vec::new(),
        }
    });
}
