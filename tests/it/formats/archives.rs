//! Inspect's `.eval` archives.

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchiveWriter};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use super::*;

/// Compresses each member in two Zstandard frames, as Inspect may.
struct Frames<W>(W);

impl<W: Write> Write for Frames<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        for half in bytes.chunks(bytes.len() / 2 + 1) {
            self.0.write_all(&compress_to_vec(half, CompressionLevel::Fastest))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn archive(members: &[(&str, Value)]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content) in members {
        let (mut entry, config) =
            archive.new_file(*name).compression_method(CompressionMethod::ZSTD).start().unwrap();
        let mut writer = config.wrap(Frames(&mut entry));
        writer.write_all(content.to_string().as_bytes()).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

/// A log whose sample was run twice, and whose summary holds `summary`.
fn log(summary: &str) -> Vec<u8> {
    let mut header = parsed("inspect/cart.json");
    let sample = header["samples"].take()[0].take();
    let first_try = json!({"id": 1, "epoch": 1, "target": "", "messages": [{"role": "user", "content": "Old."}]});
    let name = "samples/1_epoch_1.json";
    archive(&[
        (name, first_try),
        (name, sample),
        ("summaries.json", json!([summary])),
        ("header.json", header),
    ])
}

#[test]
fn an_archive_reads_as_its_json_log_does() {
    let folder = Folder::new();
    folder.write("run.eval", log("fine")).run("check .").exits(0).says("Checked 1 file");
    assert_eq!(
        folder.run("convert run.eval --to atif").out,
        convert(fixture("inspect/cart.json"), "atif").out
    );
}

#[test]
fn a_secret_in_any_member_is_named_by_it_and_redacted_in_an_archive() {
    let (folder, token) = (Folder::new(), crate::support::private::token());
    folder.write("run.eval", log(&token));
    assert_eq!(folder.findings("run.eval")[0]["pointer"], "/summaries.json/0");
    folder.run("redact run.eval -o copy.eval").exits(0);
    folder.run("redact run.eval --in-place").exits(0);
    for name in ["run.eval", "copy.eval"] {
        assert!(std::fs::read(folder.path(name)).unwrap().starts_with(b"PK"));
        assert!(folder.findings(name).is_empty());
        assert_eq!(
            column(&folder.run(&format!("show {name} --format json")).json(), "steps", "outcome"),
            "error ok ok"
        );
    }
}

#[test]
fn an_archive_obeys_the_limits() {
    let folder = Folder::new();
    folder.write("run.eval", log(&" ".repeat(1 << 20)));
    for limit in ["file", "value"] {
        folder.write("turnlint.toml", format!("[limits]\n{limit} = \"64 KiB\""));
        folder.run("check run.eval").exits(2).says(&format!("raise `{limit}`"));
    }
}

#[test]
fn a_damaged_or_foreign_archive_does_not_pass() {
    let (folder, whole) = (Folder::new(), log("fine"));
    let mut flipped = whole.clone();
    flipped[400] ^= 1;
    let foreign = archive(&[("run.json", json!(crate::support::make::run_of(&["a"])))]);
    for bytes in [&whole[..whole.len() / 2], &flipped, &foreign] {
        folder.write("run.eval", bytes).run("check .").exits(1);
    }
    assert_eq!(folder.findings(".").len(), 1);
}
