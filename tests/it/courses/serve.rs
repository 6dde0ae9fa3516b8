//! `serve`, on a port of its own choosing.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use super::{FIX, GREEN, READ, block, taking, with_lesson};
use crate::support::Folder;

struct Server {
    child: Child,
    address: String,
    _output: BufReader<ChildStdout>,
}

impl Server {
    fn start(folder: &Folder) -> Self {
        let mut command = folder.command();
        command.current_dir(folder.path("c"));
        let mut child =
            command.args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let line =
            output.by_ref().lines().map(Result::unwrap).find(|line| line.contains("http://"));
        let address = line.unwrap().split('/').nth(2).unwrap().to_owned();
        Self { child, address, _output: output }
    }

    fn ask(&self, request: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn get(&self, path: &str) -> String {
        self.ask(&format!("GET {path}"), &self.address)
    }

    #[track_caller]
    fn wait_for(&self, path: &str, text: &str) {
        let pause = || std::thread::sleep(Duration::from_millis(50));
        let appears = (0..1200).any(|_| self.get(path).contains(text) || (pause(), false).1);
        assert!(appears, "no {text:?} in {}", self.get(path));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn it_serves_the_built_site_alone_and_only_to_this_machine() {
    let folder = with_lesson("", &block("steps: 1"));
    folder.write("beside.txt", "").write("c/part/index.md", "A part.");
    let server = Server::start(&folder);
    assert!(server.address.starts_with("127.0.0.1:"));
    let status = |reply: String| reply[9..12].to_owned();
    for (path, wanted) in [
        ("/", "200"),
        ("/%61.html?x", "200"),
        ("/part", "302"),
        ("/part/", "200"),
        ("/a.md", "404"),
        ("/run.jsonl", "404"),
        ("/../beside.txt", "404"),
        ("/%2e%2e/beside.txt", "404"),
    ] {
        assert_eq!(status(server.get(path)), wanted, "{path}");
    }
    assert_eq!(status(server.ask("GET /", "localhost:9")), "200");
    assert_eq!(status(server.ask("GET /", "localhost.example.com")), "403");
    assert_eq!(status(server.ask("DELETE /a.html", "localhost")), "405");
    let port = server.address.rsplit(':').next().unwrap();
    folder.run(&format!("serve c --port {port}")).exits(2).says("in use");
}

#[test]
fn it_answers_ranges_beside_connections_that_stall() {
    let folder = with_lesson("", "[Part](part.mp4) [All](all.mp4)");
    folder.write("c/part.mp4", "0123456789").write("c/all.mp4", vec![0; 16 << 20]);
    let server = Server::start(&folder);
    let stall = |text: &str| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.write_all(text.as_bytes()).map(|()| stream).unwrap()
    };
    let texts = ["", "GET / HT", "GET /all.mp4 HTTP/1.1\r\nHost: localhost\r\n\r\n"];
    let _stalled: Vec<_> = texts.into_iter().cycle().take(18).map(stall).collect();
    for (range, status, content_range, body) in [
        ("bytes=2-4", "206", "bytes 2-4/10", "234"),
        ("bytes=7-", "206", "bytes 7-9/10", "789"),
        ("bytes=8-99", "206", "bytes 8-9/10", "89"),
        ("bytes=-2", "206", "bytes 8-9/10", "89"),
        ("bytes=-99", "206", "bytes 0-9/10", "0123456789"),
        ("bytes=10-", "416", "bytes */10", ""),
        ("bytes=0-1,4-5", "200", "", "0123456789"),
        ("bytes=0-4,2-5", "200", "", "0123456789"),
        ("bytes=0-1\r\nIf-Range: \"old\"", "200", "", "0123456789"),
        ("lines=1", "200", "", "0123456789"),
    ] {
        let reply = server.ask("GET /part.mp4", &format!("localhost\r\nRange: {range}"));
        let (head, content) = reply.split_once("\r\n\r\n").unwrap();
        assert_eq!((&head[9..12], content), (status, body), "{range}");
        assert!(head.contains(content_range) && head.contains("accept-ranges: bytes"), "{head}");
    }
}

#[test]
fn it_rebuilds_on_save_and_keeps_the_last_good_build() {
    let folder = with_lesson("titel: A\n", "");
    let server = Server::start(&folder);
    assert!(server.get("/.turnlint/status").contains("titel"));
    folder.write("c/a.md", "---\n---\nFirst words.");
    server.wait_for("/a.html", "First words.");
    folder.write("c/a.md", "---\n---\nSecond words. [b](new/b.md)");
    server.wait_for("/.turnlint/status", "no file `new/b.md`");
    assert!(server.get("/a.html").contains("First words."));
    folder.write("c/new/b.md", "---\n---\n");
    server.wait_for("/a.html", "Second words.");
}

#[test]
fn a_step_that_moves_is_reported_until_the_lesson_is_updated() {
    let folder = with_lesson("", &block("notes: {1: The fix.}"));
    folder.write("c/run.jsonl", taking(&[FIX, GREEN])).run("update c").exits(0);
    let server = Server::start(&folder);
    folder.write("c/run.jsonl", taking(&[READ, FIX, GREEN]));
    server.wait_for("/.turnlint/status", "which is now step 2");
    folder.run("update c").exits(0);
    server.wait_for("/.turnlint/status", "\"failed\":false");
}

#[cfg(unix)]
#[test]
fn it_follows_a_folder_that_is_replaced() {
    let folder = with_lesson("", "");
    let server = Server::start(&folder);
    std::fs::remove_dir_all(folder.path("c")).unwrap();
    server.wait_for("/.turnlint/status", "cannot watch");
    for words in ["Restored.", "Saved again."] {
        folder.write("c/a.md", format!("---\n---\n{words}"));
        server.wait_for("/a.html", words);
    }
    folder.write("new/a.md", "---\n---\nSwapped.");
    for (from, to) in [("c", "old"), ("new", "c")] {
        std::fs::rename(folder.path(from), folder.path(to)).unwrap();
    }
    server.wait_for("/a.html", "Swapped.");
    folder.write("c/a.md", "---\n---\nStill followed.");
    server.wait_for("/a.html", "Still followed.");
}

#[test]
fn it_follows_ignore_files_and_names_a_new_file_that_they_leave_out() {
    let folder = with_lesson("", "");
    folder.write(".git/HEAD", "").write(".gitignore", "b.md");
    let server = Server::start(&folder);
    folder.write("c/b.md", "---\n---\nNew words.");
    server.wait_for("/.turnlint/status", "b.md is left out");
    folder.write(".gitignore", "");
    server.wait_for("/b.html", "New words.");
    assert!(!server.get("/.turnlint/status").contains("left out"));
    folder.write("c/.gitignore", "b.md");
    server.wait_for("/b.html", "No such page");
}
