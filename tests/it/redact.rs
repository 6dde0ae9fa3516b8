//! `turnlint redact`.

use serde_json::{Value, json};

use crate::support::make::{array, call, calls, course, lines, result, run_of, user};
use crate::support::private::{ADDRESS, gunzip, gzip, password, printing, token, utf16};
use crate::support::{Folder, flaws};

const MARKER: &str = "[REDACTED: GitHub token]";

fn redacted(content: impl AsRef<[u8]>, flags: &str) -> String {
    Folder::with(content).run(&format!("redact input.json {flags}")).exits(0).out
}

#[test]
fn every_resent_copy_is_replaced_and_the_header_says_so() {
    let mut records = course(&printing(&format!("{} /Users/mosei/a {ADDRESS}", token())));
    records[0]["redactions"] = json!(["email address"]);
    let text = lines(&records).replace('\n', "\r\n");
    let wanted = text
        .replace(r#"["email address"]"#, r#"["email address","GitHub token","user name"]"#)
        .replace(&token(), MARKER)
        .replace("/mosei", "/[REDACTED: user name]")
        .replace(ADDRESS, "[REDACTED: email address]");
    let done = Folder::with(text).run("redact input.json").exits(0).says("GitHub token (2 places)");
    assert_eq!(done.out, wanted);
    assert_eq!(redacted(&wanted, ""), wanted);
    assert!(flaws(wanted).is_empty());
}

#[test]
fn escapes_around_a_secret_stay_as_they_were_written() {
    let file = |text: &str| {
        format!(r#"[{{"role":"user","content":"\u00e9\ud83d\ude00\ud800\/\\ {text}\n"}}]"#)
    };
    assert_eq!(redacted(file(&format!("\\u0067{}", &token()[1..])), ""), file(MARKER));
}

#[test]
fn a_password_goes_where_nothing_names_it_too() {
    let text = format!("I will use {0}.\nDB_PASSWORD={0}", password());
    let file = array(&printing(&text));
    assert_eq!(redacted(&file, ""), file.replace(&password(), "[REDACTED: password]"));
}

#[test]
fn headers_go_with_their_comma() {
    let plain = course(&run_of(&["a"]));
    let headers = json!({"authorization": format!("Bearer {}", password())});
    let file = lines(&plain)
        .replace(r#""request":{"#, &format!(r#""request":{{"headers":{headers},"#))
        .replace("}]}}\n", "}],\"response_headers\":[[\"server\",\"demo\"]]}}\n");
    assert_eq!(flaws(&file), ["http-headers", "secret", "http-headers"]);
    let wanted = lines(&plain).replace(r#""redactions":[]"#, r#""redactions":["HTTP headers"]"#);
    assert_eq!(redacted(file, ""), wanted);
}

#[test]
fn nested_json_stays_valid_and_its_keys_distinct() {
    let arguments = json!({ADDRESS: token(), "b.osei@larkfield-tools.io": 1, "account": 4_471_902});
    let file = array(&[user("Go."), calls(&[call("a", "send", arguments)]), result("a", "ok")]);
    let copy: Value = serde_json::from_str(&redacted(file, "--deny 4471902")).unwrap();
    let arguments = copy[1]["tool_calls"][0]["function"]["arguments"].as_str().unwrap();
    let wanted = json!({
        "[REDACTED: email address]": MARKER,
        "[REDACTED: email address 2]": 1,
        "account": "[REDACTED: private text]",
    });
    assert_eq!(serde_json::from_str::<Value>(arguments).unwrap(), wanted);
}

#[test]
fn an_unreadable_record_is_redacted_and_kept() {
    let file = format!("{}{{\"cut\": \"{}", lines(&course(&run_of(&[]))), token());
    let done = Folder::with(file).run("redact input.json").exits(0).says("is not JSON");
    assert!(done.out.ends_with(&format!("{{\"cut\": \"{MARKER}")), "{}", done.out);
    Folder::with("no JSON").run("redact input.json").exits(2);
}

#[test]
fn encoding_and_compression_stay() {
    let (file, wanted) = (array(&printing(&token())), array(&printing(MARKER)));
    let in_place = |bytes: Vec<u8>| {
        let folder = Folder::with(bytes);
        folder.run("redact input.json --in-place").exits(0);
        std::fs::read(folder.path("input.json")).unwrap()
    };
    assert_eq!(in_place(utf16(&file)), utf16(&wanted));
    assert_eq!(in_place(format!("\u{feff}{file}").into()), format!("\u{feff}{wanted}").as_bytes());
    assert_eq!(gunzip(&in_place(gzip(&file))), wanted);

    let folder = Folder::with(&file);
    folder.run("redact input.json -o copy.json.zst").exits(0);
    let packed = std::fs::read(folder.path("copy.json.zst")).unwrap();
    assert!(packed.starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
    assert_eq!(redacted(packed, ""), wanted);
}

#[test]
fn a_cut_archive_is_not_written_over() {
    let mut packed = gzip(&lines(&course(&printing(&token()))));
    packed.truncate(packed.len() - 12);
    let folder = Folder::with(&packed);
    folder.run("redact input.json --in-place").exits(2).says("would lose");
    assert_eq!(std::fs::read(folder.path("input.json")).unwrap(), packed);
    folder.run("redact input.json").exits(1).says("the copy lacks");
}

#[test]
fn the_authors_lists_come_from_the_configuration_and_from_flags() {
    let folder = Folder::with(array(&printing(&format!("MARA on build-07, Kofi, {ADDRESS}"))));
    let lists = r#"[privacy]
        deny = ["Mara", { pattern = 'build-\d+', reason = "host name" }]
        allow = ["larkfield-tools.io"]"#;
    folder.write("turnlint.toml", lists);
    let wanted = format!(
        "[REDACTED: private text] on [REDACTED: host name], [REDACTED: private text], {ADDRESS}"
    );
    assert_eq!(folder.run("redact input.json --deny kofi").exits(0).out, array(&printing(&wanted)));
    let report = folder.run("check input.json").exits(1).says("on the deny list, as host name");
    assert!(
        !report.out.contains("build-07") && !folder.run("show -a input.json").out.contains("MARA")
    );
}

#[test]
fn a_deny_list_cannot_break_the_format() {
    let folder = Folder::with(array(&run_of(&["a"])));
    folder
        .run("redact input.json --deny assistant")
        .exits(2)
        .says("the format's own keys or words");
    folder.run("redact input.json --deny-pattern a*").exits(2).says("matches the empty string");
    folder.run("redact input.json --deny-pattern (").exits(2).says("unclosed group");
}

#[test]
fn any_json_is_redacted_but_no_other_text() {
    for value in [json!({"dialogue": [{"who": "me", "said": token()}]}), json!(token())] {
        let copy = Folder::with(value.to_string()).run("redact input.json").exits(0).out;
        assert_eq!(copy, value.to_string().replace(&token(), "[REDACTED: GitHub token]"));
    }
    Folder::with(format!("3 keys: {}", token())).run("redact input.json").exits(2).says("not JSON");
}

#[test]
fn a_replacement_takes_the_place_of_a_marker() {
    let run = |text: &str| lines(&course(&printing(text)));
    let folder = Folder::with(run("/Users/mosei/a MOSEI mosei@larkfield-tools.io /srv/x=="));
    let done = folder.run("redact input.json --replace mosei=student --replace x===y -o out.json");
    assert!(!done.exits(0).err.contains("warning"));
    let expected = run("/Users/student/a student [REDACTED: private text] /srv/y");
    assert_eq!(
        folder.read("out.json"),
        expected.replace(r#""redactions":[]"#, r#""redactions":["private text"]"#)
    );
    folder.run("check out.json --strict").exits(0);

    let done = folder.run("redact input.json --replace mosei=mosei2").exits(0);
    done.says("/Users/mosei2/a").says("`check` takes a replacement");
    for (option, cause) in
        [("mosei", "OLD=NEW"), ("a=\"", "double quote"), ("role=part", "narrower")]
    {
        folder.run(&format!("redact input.json --replace {option}")).exits(2).says(cause);
    }
}

#[test]
fn a_replacement_does_not_spare_what_another_entry_denies() {
    let folder = Folder::with(array(&[user("Sam met Alex")]));
    let copy = folder.run("redact input.json --replace Sam=Alex --deny Alex").exits(0).out;
    assert!(!copy.contains("Alex") && !copy.contains("Sam"), "{copy}");
}

#[test]
fn a_replaced_home_folder_still_gives_its_user_name_away() {
    let folder = Folder::with(array(&printing("/Users/mosei/a\nUSER=mosei")));
    let copy = folder.run("redact input.json --replace /Users/mosei=/work").exits(0).out;
    assert_eq!(copy, array(&printing("/work/a\nUSER=[REDACTED: user name]")));
}

#[test]
fn a_secret_in_deltas_is_redacted() {
    let said = format!("Use {} or {}", token(), password());
    let kinds: [fn(&str) -> serde_json::Value; 7] = [
        |it| json!({"type": "stream_event", "event": {"index": 0, "delta": {"partial_json": it}}}),
        |it| json!({"type": "event_msg", "payload": {"type": "agent_message_delta", "delta": it}}),
        |it| json!({"type": "message", "delta": true, "content": it}),
        |it| json!({"type": "text-delta", "text": it}),
        |it| json!({"contentBlockDelta": {"delta": {"toolUse": {"input": it}}}}),
        |it| json!({"done": false, "model": "no-delta", "response": it}),
        |it| json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": it}),
    ];
    for delta in kinds {
        let mut records = vec![json!({"password": password()})];
        for piece in said.as_bytes().chunks(7) {
            let other = json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "other", "delta": "x"});
            records.extend([delta(str::from_utf8(piece).unwrap()), other]);
        }
        records.extend([json!({"type": "message_stop"}), delta("Next")]);
        let copy = Folder::with(lines(&records)).run("redact input.json").exits(0).out;
        let pieces = copy.lines().skip(1).step_by(2).chain(copy.lines().last());
        let text = pieces
            .filter(|line| line.contains("delta"))
            .map(|line| line.rsplit('"').nth(1).unwrap());
        assert_eq!(
            text.collect::<String>(),
            "Use [REDACTED: GitHub token] or [REDACTED: password]Next"
        );
    }
}
