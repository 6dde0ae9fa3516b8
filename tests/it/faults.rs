//! When the machine misbehaves, the user's files stay whole and the exit code is right.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::support::make::{array, asks, result, run_of, says, user};
use crate::support::{BINARY, Folder};

/// A recording that `--fix` and `redact` both rewrite.
fn fixable() -> String {
    let address = ["made.up", "sample-town.org"].join("@");
    array(&[user(&"word ".repeat(4000)), asks(&["a", "b"]), result("b", &address), result("a", "")])
}

const REWRITES: [&str; 3] = [
    "check input.json --fix",
    "redact input.json --in-place",
    "convert input.json --to camel -o input.json",
];

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs with files capped at 1 KB. Past that a write fails, or with `kills` ends the process.
fn with_little_room(folder: &Folder, arguments: &str, kills: bool) -> std::process::Output {
    let trap = if kills { "" } else { "trap '' XFSZ;" };
    let script = format!("{trap} ulimit -c 0; ulimit -f 2; exec \"$0\" {arguments}");
    Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder.path("")).output().unwrap()
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    for arguments in REWRITES {
        let folder = Folder::with(fixable());
        let output = with_little_room(&folder, arguments, false);
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("write input.json: "));
        assert_eq!(
            (folder.read("input.json"), names(&folder)),
            (fixable(), vec!["input.json".into()])
        );
    }
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_old_file() {
    for arguments in REWRITES {
        let folder = Folder::with(fixable());
        assert_eq!(with_little_room(&folder, arguments, true).status.code(), None);
        assert_eq!(folder.read("input.json"), fixable());
        assert_eq!(folder.run("check --format json").json()["summary"]["files"], 1);
    }
}

#[test]
fn a_build_that_fails_or_is_killed_leaves_the_old_site() {
    for kills in [false, true] {
        let folder = Folder::new();
        folder.write("course/run.json", array(&run_of(&["a"])));
        let lesson = |title: &str| format!("---\ntitle: {title}\nrecording: run.json\n---\n");
        folder.write("course/one.md", lesson("Old")).run("build course -o site").exits(0);
        let old = folder.read("site/one.html");
        folder.write("course/one.md", lesson("New"));
        let status = with_little_room(&folder, "build course -o site", kills).status;
        assert_eq!((status.code(), folder.read("site/one.html")), ((!kills).then_some(2), old));
        folder.run("build course -o site").exits(0);
        assert!(folder.read("site/one.html").contains("New"));
    }
}

#[test]
fn a_read_only_folder_is_a_clear_error() {
    const NOBODY: u32 = 65534;
    let folder = Folder::with(fixable());
    let is_root = std::os::unix::fs::MetadataExt::uid(&folder.path("").metadata().unwrap()) == 0;
    // Another user may not be able to reach the build folder. A copy made by this process could
    // still be open in another test's child, and then refuse to run.
    assert!(
        Command::new("cp").arg(BINARY).arg(folder.path("turnlint")).status().unwrap().success()
    );
    fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o555)).unwrap();
    for arguments in REWRITES {
        let mut command = Command::new(folder.path("turnlint"));
        command.args(arguments.split(' ')).current_dir(folder.path(""));
        if is_root {
            command.uid(NOBODY);
        }
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("permission is denied"));
    }
    assert_eq!(folder.read("input.json"), fixable());
    fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_standard_output_exits_2() {
    let folder = Folder::with(fixable());
    for arguments in
        ["check", "render input.json", "show input.json", "convert input.json --to camel"]
    {
        let full = File::create("/dev/full").unwrap();
        let output = folder.command().args(arguments.split(' ')).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("the disk is full"));
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let folder = Folder::with(array(&[user("Go."), asks(&["a"]), says("Done.")]));
    for (arguments, code) in [("check", 1), ("convert input.json --to camel", 0), ("--help", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command();
        let output =
            command.args(arguments.split(' ')).stdout(writer).stderr(Stdio::piped()).output();
        let output = output.unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(code), &b""[..]));
    }
}

#[test]
fn a_link_loop_and_a_pipe_in_a_folder_are_skipped_with_a_warning() {
    let folder = Folder::with(array(&run_of(&["a"])));
    symlink(".", folder.path("again")).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("pipe.jsonl")).status().unwrap().success());
    folder.run("check").exits(0).says("skipped again").says("skipped pipe.jsonl").says("1 file");
    symlink("knot.json", folder.path("knot.json")).unwrap();
    folder.run("check").exits(2).says("cannot read knot.json").says("Checked 1 file");
}

#[test]
fn writing_through_a_link_keeps_the_link_and_the_mode() {
    let folder = Folder::with(array(&run_of(&["a"])));
    folder.write("real.json", "old");
    fs::set_permissions(folder.path("real.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.json", folder.path("link.json")).unwrap();
    folder.run("convert input.json --to camel -o link.json").exits(0);
    assert!(
        folder.path("link.json").is_symlink() && folder.read("real.json").contains("toolCalls")
    );
    assert_eq!(folder.path("real.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
