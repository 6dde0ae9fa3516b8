use super::{Script, table};
use crate::analysis::{Outcome, Tests};
use crate::input::json::{self, Node};

const OK: &str = "test result: ok. 3 passed; 0 failed\n";
const BAD: &str = "test result: FAILED. 1 passed; 1 failed\n";

fn running(id: u32, output: &str) -> String {
    format!(
        "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID {id}\nOutput:\n{output}"
    )
}

fn exited(code: u32, output: &str) -> String {
    format!(
        "Command: sh -c 'a\nb'\nChunk ID: a\nProcess exited with code {code}\nOutput:\n{output}"
    )
}

impl Script {
    fn poll(self, id: u32, output: &str) -> Self {
        self.step("write_stdin", &format!(r#"{{"session_id": {id}}}"#), output)
    }

    fn types(self, keys: &str, screen: &str) -> Self {
        let arguments = Node::object([("keystrokes", Node::from(keys))]);
        self.step("bash_command", &json::write::compact(&arguments), screen)
    }

    fn decided(&self) -> (Tests, Option<usize>) {
        let task = self.last_task();
        (task.tests, task.test_step())
    }
}

#[test]
fn a_polled_command_is_judged_by_all_its_output_and_its_last_exit_code() {
    let started = |output| Script::new().shell("cargo test", &running(7, output));
    assert_eq!(started(OK).decided(), (Tests::Unknown, Some(1)));
    assert_eq!(started(OK).poll(7, &exited(0, "")).decided(), (Tests::Passed, Some(2)));
    assert_eq!(started(OK).poll(7, &exited(101, BAD)).decided(), (Tests::Failed, Some(2)));
    assert_eq!(started(BAD).poll(7, &exited(0, OK)).decided(), (Tests::Failed, Some(2)));
    assert_eq!(started(OK).poll(7, &exited(101, "")).decided(), (Tests::Unknown, Some(2)));
    assert_eq!(started(OK).poll(8, &exited(0, "")).decided(), (Tests::Unknown, Some(1)));
    assert_eq!(
        started(&OK[..18]).poll(7, &exited(0, &OK[18..])).decided(),
        (Tests::Passed, Some(2))
    );
    assert_eq!(started("").edit("a.rs").poll(7, &exited(0, OK)).decided(), (Tests::Stale, Some(3)));
}

#[test]
fn a_background_command_reports_in_a_poll_or_a_file() {
    let saved = "Output is being written to: /tmp/b1.output";
    let started = || {
        Script::new()
            .shell("mise run ci", &format!("Command running in background with ID: b1. {saved}"))
    };
    let polled = |status: &str| {
        let result = format!("<status>{status}</status>\n<stdout>\n{OK}</stdout>");
        started().step("BashOutput", r#"{"bash_id": "b1"}"#, &result).decided().0
    };
    assert_eq!([polled("running"), polled("completed")], [Tests::Unknown, Tests::Passed]);
    let read = started().step(
        "Read",
        r#"{"path": "/tmp/b1.output"}"#,
        &format!("1\trunning 2 tests\n2\t{BAD}"),
    );
    assert_eq!(read.decided(), (Tests::Failed, Some(2)));
    assert_eq!(read.last_step().outcome, Outcome::Ok);
}

#[test]
fn a_log_counts_only_if_a_run_of_this_recording_wrote_it() {
    let logged = || Script::new().shell("cargo test > run.txt 2>&1", "");
    assert_eq!(logged().shell("tail -3 run.txt", OK).decided(), (Tests::Passed, Some(2)));
    assert_eq!(logged().shell("grep ok run.txt", OK).decided(), (Tests::Unknown, Some(2)));
    assert_eq!(logged().shell("tail -3 old.txt", OK).decided(), (Tests::Unknown, Some(1)));
    assert_eq!(logged().edit("a.rs").shell("cat run.txt", OK).decided(), (Tests::Stale, Some(3)));
}

#[test]
fn a_screen_shows_earlier_commands_too() {
    let screen = |lines: &str| lines.replace('§', "me@box:/app# ");
    let earlier = format!("{BAD}§cargo test\n{BAD}§cargo te\nst\n{OK}§");
    let script = Script::new().types("cargo test\n", &screen(&earlier));
    assert_eq!(script.decided(), (Tests::Passed, Some(1)));
    let script = script.edit("a.rs").types("./build\n", &screen(&format!("{OK}§./build\n§")));
    assert_eq!(script.decided(), (Tests::Stale, Some(1)));

    let started = || Script::new().types("cargo test\n", &screen(&format!("{OK}§cargo test\n")));
    assert_eq!(started().decided(), (Tests::Unknown, Some(1)));
    let late = screen(&format!("{OK}§cargo test\n{BAD}§"));
    assert_eq!(started().types("", &late).decided(), (Tests::Failed, Some(2)));
    assert_eq!(
        started().types("ls\n", &screen(&format!("{OK}§ls\na.rs\n§"))).decided(),
        (Tests::Passed, Some(2))
    );
}

#[test]
fn a_batch_may_share_one_screen() {
    let script = Script::new().types("cargo test\n", "");
    let script =
        script.user(&format!("New Terminal Output:\nme@box:/app# cargo test\n{OK}me@box:/app#"));
    assert_eq!((script.run().tasks.len(), script.decided()), (1, (Tests::Passed, Some(1))));
}

#[test]
fn exit_codes_are_read_wherever_agents_put_them() {
    let rows = [
        exited(1, "no"),
        "<returncode>1</returncode>\n<output>\nno</output>".into(),
        "<status>failed</status>\n<exit_code>1</exit_code>\n<stdout>no</stdout>".into(),
        "Command: mv\nOutput: no\nError: (none)\nExit Code: 1\nSignal: 0\nProcess Group PGID: 9"
            .into(),
    ];
    table(rows.map(|output| (output, (Outcome::Error, 0))), |output| {
        let step = Script::new().shell("mv a.py b.py", output).last_step();
        (step.outcome, step.files.len())
    });
}
