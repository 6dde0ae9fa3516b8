//! What writing keeps: a file's owner, its other names, and the log behind a stream.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::Command;

use crate::support::make::{array, asks, result, user};
use crate::support::private::ADDRESS;
use crate::support::{BINARY, Folder};

const REWRITES: [&str; 2] =
    ["check input.json --fix --ignore email", "redact input.json --in-place"];

fn flawed() -> String {
    array(&[user(ADDRESS), asks(&["a", "b"]), result("b", ""), result("a", "")])
}

#[test]
fn a_rewrite_keeps_the_owner_and_tells_of_a_hard_link() {
    for command in REWRITES {
        let folder = Folder::with(flawed());
        let path = folder.path("input.json");
        // Only root can give a file away.
        let _ = chown(&path, Some(1234), Some(4321));
        let owner = || path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
        let before = owner();
        fs::hard_link(&path, folder.path("link")).unwrap();
        folder.run(command).exits(0).says("hard link to input.json keeps the old content");
        assert_ne!(folder.read("input.json"), flawed());
        assert_eq!((owner(), folder.read("link")), (before, flawed()));
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::with(flawed());
    fs::set_permissions(folder.path("input.json"), Permissions::from_mode(0o444)).unwrap();
    folder.write("other.json", flawed());
    for command in [REWRITES[0], REWRITES[1], "render other.json -o input.json"] {
        folder.run(command).exits(2).says("input.json: it is read-only");
        assert_eq!(folder.read("input.json"), flawed());
    }
}

#[test]
fn a_stream_gets_the_output_in_its_place() {
    let folder = Folder::with(array(&[user("Go.")]));
    std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
    let trace = folder.run("render input.json --to trace").out;
    for (output, redirection) in [
        ("/dev/stdout", "> log"),
        ("link", "> log"),
        ("/dev/stderr", "> log 2>&1"),
        ("/dev/fd/3", ">> log 3>&1"),
    ] {
        let render = format!("\"$0\" render input.json --to trace -o {output}");
        let script = format!(": > log; {{ echo earlier; {render}; echo later; }} {redirection}");
        Command::new("sh")
            .args(["-c", &script, BINARY])
            .current_dir(folder.path(""))
            .status()
            .unwrap();
        assert_eq!(folder.read("log"), format!("earlier\n{trace}later\n"), "{output}");
    }
}

/// macOS has no such names.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_read_or_refused_by_name() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let path = |name: &[u8]| folder.path("").join(std::ffi::OsStr::from_bytes(name));
    for name in [b"caf\xe8.json", b"caf\xe9.json"] {
        fs::write(path(name), flawed()).unwrap();
    }
    folder.run("check").exits(1).says("caf\\xe8.json").says("caf\\xe9.json");
    folder.run("check --format sarif").says("caf%e9.json");
    let mut command = folder.command();
    command.args(["check", "-o"]).arg(std::ffi::OsStr::from_bytes(b"caf\xe9.json"));
    assert_eq!(command.output().unwrap().status.code(), Some(2));
    folder.run("redact . --in-place").exits(0).says("2 changed");
    folder.run("render . --out-dir out").exits(0);
    assert!(
        path(b"out/caf\xe9.html").exists()
            && folder.read("out/index.html").contains("\"caf%E9.html\"")
    );
    fs::write(path(b"caf\xe9.md"), "---\ntitle: One\n---\nText.\n").unwrap();
    folder.write("turnlint.toml", "[course]\ntitle = \"A course\"\n");
    for command in ["build -o site", "check"] {
        folder.run(command).exits(2).says("caf\\xe9.md: its name is not UTF-8");
    }
}
