use super::{Script, table};
use crate::analysis::Outcome::{Denied, Error, Ok, Unanswered};
use crate::analysis::Vocabulary;
use crate::model::Flag;
use crate::model::NO_RESULT;

#[test]
fn the_shape_of_a_result_decides() {
    let rows = [
        ("3 matches", Ok),
        ("", Ok),
        ("Errors: 0", Ok),
        ("No error was found.", Ok),
        ("Error handling is described in chapter 3.", Ok),
        ("Error: no such table", Error),
        ("ERROR: no such table", Error),
        ("\u{1b}[31merror:\u{1b}[0m bad flag", Error),
        ("KeyError: 'total'", Error),
        ("Traceback (most recent call last):\n  File \"x.py\"", Error),
        ("<tool_use_error>File has not been read yet.</tool_use_error>", Error),
        ("bash: rg: command not found", Error),
        ("Permission denied", Error),
        ("exit code: 2\nusage: ls", Error),
        ("exit code: 0\nError: is only printed", Ok),
        ("gone\n[exit code 1]", Error),
        ("Exit code: 0\nWall time: 0.1 seconds\nOutput:\nexit code: 1", Ok),
        (r#"{"output": "", "metadata": {"exit_code": 127}}"#, Error),
        (r#"{"stdout": "fine", "stderr": "error: noise", "returncode": 0}"#, Ok),
        (r#"{"ok": false}"#, Error),
        (r#"{"ok": true, "error": null}"#, Ok),
        (r#"{"status": "not_found_error"}"#, Error),
        (r#"{"status": 404}"#, Error),
        (r#"{"status": "shipped"}"#, Ok),
        (r#"{"error": "timeout"}"#, Error),
        (r#"{"error": ""}"#, Ok),
        (r#"{"status": "denied"}"#, Denied),
        ("The user said no.", Denied),
        ("Denied by the user", Denied),
        ("Error: The user denied this command.", Denied),
        ("The user doesn’t want to proceed with this tool use.", Denied),
        ("exec command rejected by user", Denied),
        ("exit code: 0\nuser denied access at 10:02", Ok),
        (NO_RESULT, Unanswered),
    ];
    table(rows, |output| Script::new().step("lookup", "{}", output).last_step().outcome);
}

#[test]
fn error_text_in_a_file_is_not_a_failure() {
    let rows = [
        (("notes.txt", "Error: one\nError: two\nError: three"), Ok),
        (("app.log", "ERROR: disk is full\n"), Ok),
        (("notes.txt", "Error: try again"), Error),
        (("app.log", "Traceback (most recent call last):\n  File \"x\"\nKeyError: 1"), Ok),
        (("a.py", "Traceback (most recent call last):\n  File \"x\"\nOSError: 5"), Error),
        (("a.txt", "Error: there is no a.txt\nSimilar:\n  b.txt"), Error),
        (("reply.json", r#"{"status": "error"}"#), Ok),
        (("app.log", "Error: app.log does not exist"), Error),
        (("cart.py", "File not found"), Error),
        (("secrets.py", "The user said no."), Denied),
    ];
    table(rows, |(path, output)| {
        let arguments = format!(r#"{{"path": "{path}"}}"#);
        Script::new().step("read_file", &arguments, output).last_step().outcome
    });
}

#[test]
fn error_text_in_cat_or_search_output_is_not_a_failure() {
    let rows = [
        (("bash", "cat app.log", "Error: disk is full\nretrying"), Ok),
        (("bash", "cat app.log", "Error: disk is full"), Error),
        (("bash", "cat app.log", "cat: app.log: No such file or directory"), Error),
        (("bash", "cat app.log", "Exit code: 1\none\ntwo"), Error),
        (("bash", "python app.py", "Error: disk is full\nretrying"), Error),
        (("grep", "Error", "KeyError: 1\nKeyError: 2"), Ok),
        (("grep", "(", "Error: bad regex\n  ("), Error),
    ];
    table(rows, |(tool, input, output)| {
        Script::new().step(tool, input, output).last_step().outcome
    });
}

#[test]
fn a_refusal_outranks_the_failure_flag_which_outranks_the_text() {
    let rows = [
        (("all fine", Flag::Failed), Error),
        (("The user rejected the edit.", Flag::Failed), Denied),
        (("all fine", Flag::Denied), Denied),
        (("half done", Flag::Running), Unanswered),
    ];
    table(rows, |(output, flag)| {
        Script::new().calls("lookup", "{}").gets(output, Some(*flag)).last_step().outcome
    });
}

#[test]
fn the_vocabulary_adds_refusals() {
    let script = Script::new().step("lookup", "{}", "Nope, says the operator.");
    let vocabulary = Vocabulary { refusal_texts: vec!["NOPE".into()], ..Vocabulary::default() };
    assert_eq!(script.last_step().outcome, Ok);
    assert_eq!(script.run_with(&vocabulary).steps[0].outcome, Denied);
}
