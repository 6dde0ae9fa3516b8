//! Ordinary variation is read like the clean file, and damage costs only what it touches.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::make::{array, asks, course, lines, result, run_of, says, user};
use crate::support::{Folder, flaws};

/// A run with one flaw, which shows that it was read to its end.
fn flawed() -> Vec<Value> {
    [run_of(&["a", "b"]), vec![user("größe 配送 😀"), asks(&["c"]), says("Done.")]].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_line_ends_and_compression_change_no_finding() {
    for text in [lines(&course(&flawed())), array(&flawed()), lines(&flawed())] {
        let place = |content: &[u8]| {
            let found = Folder::with(content).findings("--ignore layout");
            assert_eq!(found.len(), 1);
            ["rule", "line", "column", "pointer"].map(|key| found[0][key].clone())
        };
        let marked = format!("\u{feff}{text}");
        let (front, back) = text.as_bytes().split_at(100);
        let variants = [
            marked.clone().into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&text, u16::to_le_bytes),
            gzip(&utf16(&marked, u16::to_le_bytes)),
            [gzip(front), gzip(back)].concat(),
            [zstd(front), zstd(back)].concat(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(place(variant), place(text.as_bytes()), "variant {index}");
        }
    }
}

#[test]
fn long_utf16_keeps_characters_that_straddle_blocks() {
    for padding in ["", "x"] {
        let text = array(&[user(&format!("{padding}{}", "😀".repeat(50_000)))]);
        assert_eq!(flaws(utf16(&text, u16::to_le_bytes)), [""; 0]);
    }
}

#[test]
fn any_layout_and_wrapper_is_read() {
    let records = course(&flawed());
    let layouts = [
        array(&records),
        lines(&records).replace('\n', ""),
        lines(&records).replace('\n', "\n\u{feff}\u{c}\u{a0}"),
        records.iter().map(|record| format!("{record:#}")).collect(),
        json!({"history": flawed(), "input": {"messages": [user("Go.")]}}).to_string(),
        json!([{"messages": run_of(&["x"])}, {"messages": flawed()}]).to_string(),
        lines(&[json!(run_of(&["x"])), json!(flawed())]),
        json!({"role": "tester", "turns": flawed()}).to_string(),
    ];
    for layout in layouts {
        assert_eq!(flaws(&layout), ["dangling-call:c"], "{layout}");
    }
}

#[test]
fn the_list_with_most_traffic_is_read_unless_one_is_named() {
    let chatty = [user("1"), says("2"), user("3"), says("4"), user("5")];
    let folder =
        Folder::with(json!({"a": chatty, "b": {"c/d": [user("Go."), asks(&["a"])]}}).to_string());
    let report = folder.run("check --format json").exits(1).json();
    assert_eq!(report["files"][0]["messages_at"], "/b/c~1d");
    folder.run("check --messages /a").exits(0);
    folder.run("check input.json --messages /z").exits(1).says("no list of messages at `/z`");
}

#[test]
fn a_logged_response_joins_its_request() {
    let response = json!({"choices": [{"message": asks(&["a"])}]});
    let log = json!({"request": {"messages": [user("Go.")]}, "response": response});
    assert_eq!(flaws(log.to_string()), ["dangling-call:a"]);
}

#[test]
fn from_overrides_detection_and_says_when_it_is_wrong() {
    let folder = Folder::with(array(&run_of(&[])));
    assert_eq!(
        folder.run("check --from camel --format json").json()["files"][0]["format"],
        "camel"
    );
    folder.run("check input.json --from course").exits(1).says("it looks like `chat`");
}

#[test]
fn columns_count_characters() {
    let found = Folder::with(json!([user("配送😀"), result("a", "")]).to_string()).findings("");
    assert_eq!((&found[0]["line"], &found[0]["column"]), (&json!(1), &json!(34)));
}

#[test]
fn a_torn_record_hides_no_other_and_brings_no_follow_on() {
    for records in [course(&flawed()), flawed()] {
        for separator in ["\n", " "] {
            for corrupt in 0..3 {
                let mut texts: Vec<String> = records.iter().map(Value::to_string).collect();
                texts[corrupt].truncate(20);
                let text = texts.join(separator);
                assert_eq!(flaws(&text), ["syntax", "dangling-call:c"], "{text}");
            }
        }
    }
}

#[test]
fn a_damaged_message_hides_no_other_in_its_list() {
    for text in [array(&flawed()), json!({"model": "m", "messages": flawed()}).to_string()] {
        for (old, new) in [("\"output of a\"", "\"output \"of\" a\""), ("null", "nil")] {
            assert_eq!(flaws(text.replacen(old, new, 1)), ["syntax", "dangling-call:c"], "{text}");
        }
    }
}

#[test]
fn text_in_a_legacy_encoding_is_one_finding() {
    let text = array(&[user("gr~ße"), says("gr~ße")]);
    let latin: Vec<u8> = text.bytes().map(|byte| if byte == b'~' { 0xf6 } else { byte }).collect();
    assert_eq!(flaws(&latin), ["syntax"]);
    Folder::with(latin).run("check").says("save the file as UTF-8");
}

#[test]
fn a_cut_archive_is_one_finding_and_never_skipped() {
    let text = lines(&course(&run_of(&["a", "b", "c"])));
    for packed in [gzip(text.as_bytes()), zstd(text.as_bytes())] {
        for kept in [12, packed.len() / 2, packed.len() - 2] {
            assert_eq!(flaws(&packed[..kept]), ["syntax"], "{kept} of {}", packed.len());
            Folder::with(&packed[..kept]).run("check .").exits(1);
        }
    }
}

#[test]
fn zeros_after_gzip_data_are_padding() {
    let member = |text: &str| crate::support::private::gzip(&lines(&[user(text)]));
    let padded = [member("One."), vec![0; 9], member("Two."), vec![0; 512]].concat();
    let folder = Folder::with(&padded);
    assert_eq!(
        folder.run("show input.json --format json").json()["conversations"][0]["messages"],
        2
    );
    assert_eq!(flaws(&padded), [""; 0]);
    assert_eq!(flaws([padded, b"tail".into()].concat()), ["syntax"]);
}
