//! A course's own ways: its language, numbers, front matter, section names and spoilers.

use std::collections::BTreeSet;

use regex::Regex;

use super::{assert_in_order, block, is_folded, with_lesson};
use crate::support::{Folder, project};

fn english() -> toml::Table {
    let file: toml::Table = Folder::new().run("strings").exits(0).out.parse().unwrap();
    file["strings"].as_table().unwrap().clone()
}

/// The lower-case words of a text.
fn words(text: &str) -> BTreeSet<String> {
    text.split(|it: char| !it.is_ascii_alphabetic())
        .filter(|it| it.len() > 1)
        .map(str::to_lowercase)
        .collect()
}

/// A `[strings]` table in a made-up language with no Latin letter, which has every rule's message.
fn made_up_language() -> String {
    let part = Regex::new(r"(\{\w+\})|[A-Za-z]").unwrap();
    let translate = |text: &str| {
        part.replace_all(text, |found: &regex::Captures| {
            found.get(1).map_or("ж", |it| it.as_str()).to_owned()
        })
        .into_owned()
    };
    let mut strings = english();
    for (_, entry) in strings.iter_mut() {
        match entry {
            toml::Value::Table(forms) => forms
                .iter_mut()
                .for_each(|(_, form)| *form = translate(form.as_str().unwrap()).into()),
            text => *text = translate(text.as_str().unwrap()).into(),
        }
    }
    let schema = Folder::new().run("schema config").json();
    strings.extend(
        schema["$defs"]["Rules"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .map(|rule| (format!("rule-{rule}"), "ж".into())),
    );
    toml::Table::from_iter([("strings".into(), strings.into())]).to_string()
}

/// What a reader of an HTML page sees or hears, including what its style and script add.
fn visible(html: &str) -> String {
    let all = |pattern: &str| {
        Regex::new(pattern)
            .unwrap()
            .captures_iter(html)
            .map(|it| it[1].to_owned() + " ")
            .collect::<String>()
    };
    let text = Regex::new(
        r"(?s)<style>.*?</style>|<script>.*?</script>|<small>[a-z-]+</small>|<[^>]*>|&\w+;",
    )
    .unwrap()
    .replace_all(html, " ");
    let added = all(r#"(?:aria-label|title|alt|placeholder)="([^"]*)""#)
        + &all(r#"(?:content: |--text-[a-z-]+:|" / )"([^"]*)""#);
    format!("{text} {added}")
}

#[test]
fn every_word_on_a_page_comes_from_the_table() {
    let fixtures = ignore::Walk::new(project("tests/fixtures")).flatten().map(|it| it.into_path());
    let recordings =
        fixtures.chain(ignore::Walk::new(project("samples")).flatten().map(|it| it.into_path()));
    let is_recording = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|it| it == "json" || it == "jsonl")
    };
    let (folder, language) = (Folder::new(), made_up_language());
    let rules = Folder::new().run("schema config").json()["$defs"]["Rules"]["properties"]
        .as_object()
        .unwrap()
        .clone();
    let lenient: String = rules.keys().map(|rule| format!("{rule} = 'warning'\n")).collect();
    folder.write("c/turnlint.toml", format!("[course]\ntitle = 'ж'\n[rules]\n{lenient}{language}"));
    folder.write("c/run.json", super::taking(&[super::LOOK; 12]));
    let prose = "ж[^1]\n\n[^1]: ж\n\n- [x] ж\n- [ ] ж\n\n> [!TIP]\n> ж\n\n";
    let blocks = [
        "steps: 1\nask: ж\nreveal: result\nnotes: {1: ж}",
        "show: trace\nprompt: true",
        "show: changes",
        "runs: {ж: run.json, жж: run.json}",
    ];
    let blocks: String = blocks.map(block).concat();
    folder.write(
        "c/ж/0.md",
        format!(
            "---\ntitle: ж\nrecording: ../run.json\n---\n{prose}{}",
            blocks.replace(" run.json", " ../run.json")
        ),
    );
    let mut sources = vec![("0".to_owned(), folder.read("c/run.json"))];
    for (path, number) in recordings.filter(is_recording).zip(1..) {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        folder.write(&format!("c/{number}.json"), &text);
        if folder.run(&format!("render c/{number}.json --to trace")).out.is_empty() {
            continue;
        }
        let blocks = [
            "",
            "show: trace",
            "show: changes",
            &format!("runs: {{ж: ../{number}.json, жж: ../run.json}}"),
        ]
        .map(block)
        .concat();
        folder.write(
            &format!("c/ж/{number}.md"),
            format!("---\ntitle: ж\nrecording: ../{number}.json\n---\n{blocks}"),
        );
        sources.push((number.to_string(), text));
    }
    assert!(sources.len() > 50);
    folder.run("build c -o site").exits(0);
    folder.run("build c -o md --to markdown").exits(0);

    // Recorded text, the names of formats and tools, and the marker of a secret are not ours to translate.
    let data = folder.read("c/run.json")
        + "course chat camel anthropic responses atif claude code codex REDACTED \
           gemini cli qwen pi opencode github copilot bedrock langchain otel inspect sharegpt \
           shell apply patch";
    let markup =
        Regex::new(r"(?m)^ *>? *`{3,}.*$|\[!\w+\]|\]\([^)]*\)|<[^>\n]*>|&\w+;|\([a-z-]+\)$")
            .unwrap();
    let colour = Regex::new(r"\\+u001b\[[0-9;]*m").unwrap();
    let pages = sources.iter().map(|(name, text)| (format!("ж/{name}"), text.as_str()));
    for (name, source) in pages.chain([("index".to_owned(), "")]) {
        let decoded = colour.replace_all(source, "");
        let known = format!("{data} {source} {decoded}").to_lowercase();
        let markdown = folder.read(&format!("md/{name}.md"));
        for page in [
            visible(&folder.read(&format!("site/{name}.html"))),
            markup.replace_all(&markdown, " ").into(),
        ] {
            let ours: Vec<_> =
                words(&page).into_iter().filter(|word| !known.contains(word)).collect();
            assert!(ours.is_empty(), "{name} has {ours:?}");
        }
    }
}

#[test]
fn every_string_is_used_and_scripts_have_no_words_of_their_own() {
    let files =
        ["src", "templates"].into_iter().flat_map(|top| ignore::Walk::new(project(top)).flatten());
    let source: String = files
        .filter(|it| it.file_name() != "strings.toml")
        .filter_map(|it| std::fs::read_to_string(it.path()).ok())
        .collect();
    let is_used = |key: &str| {
        let names = [
            format!("\"{key}\""),
            format!("--text-{key})"),
            format!("\"{}\"", key.trim_start_matches("trace-").trim_start_matches("rule-")),
        ];
        names.iter().any(|name| source.contains(name))
    };
    assert_eq!(english().keys().filter(|key| !is_used(key)).collect::<Vec<_>>(), [""; 0]);
    let words = Regex::new(r#"["`]([A-Z][a-z]+(?: [^"`]*)?)["`]"#).unwrap();
    let folder = Folder::new();
    folder.run("templates look").exits(0);
    for script in ["look/html/script.js", "look/site/search.js"] {
        let text = folder.read(script);
        let found: Vec<_> = words
            .captures_iter(&text)
            .map(|it| it[1].to_owned())
            .filter(|it| !["Escape", "Enter", "Backspace"].contains(&it.as_str()))
            .collect();
        assert_eq!(found, [""; 0], "{script}");
    }
}

#[test]
fn a_string_is_text_with_the_plurals_of_its_language() {
    let folder = with_lesson("", &block("steps: 1\nask: Why?"));
    let strings = "steps = { one = '{count} krok', few = '{count} kroki', other = '{count} kroków' }\n\
        steps-failed = { one = '{count} błąd', other = '?' }\nreveal = '<b>\"'\ncopy = '</script>'\nshow = '</style>\"'";
    folder
        .write("c/turnlint.toml", format!("[course]\nlanguage = 'pl'\n[strings]\n{strings}"))
        .run("build c -o site")
        .exits(0);
    assert!(folder.read("site/index.html").contains("6 kroków, 1 błąd"));
    let page = folder.read("site/a.html");
    assert!(page.contains("<html lang=\"pl\">") && page.contains("&lt;b&gt;&quot;"));
    assert_eq!(["</script>", "</style>"].map(|tag| page.matches(tag).count()), [1, 2]);
}

#[test]
fn a_wrong_setting_is_explained() {
    for (config, message) in [
        ("[strings]\nrevael = 'x'", "did you mean `reveal`?"),
        ("[strings]\nlesson-number = '{n} de {total}'", "it has {number} and {total}"),
        ("[strings]\nsteps = { one = 'x' }", "give `other`"),
        ("[strings]\nreveal = { other = 'x' }", "has no plural forms"),
        ("[strings]\nreveal = 3", "must be text"),
        ("[course]\nlanguage = 'Spanish'", "is not a language tag"),
        ("[course]\nlessons = 0", "a whole number from 1"),
        ("[headings]\nhints = ['Pista']", "did you mean `hint`?"),
    ] {
        with_lesson("", "")
            .write("c/turnlint.toml", config)
            .run("build c -o site")
            .exits(2)
            .says("turnlint.toml:2:")
            .says(message);
    }
}

#[test]
fn lessons_count_on_from_a_number() {
    let folder = with_lesson("number: 96\n", "");
    folder.write("c/b.md", "---\ntitle: B\n---\n").run("build c -o site --strict").exits(0);
    assert!(folder.read("site/b.html").contains("Lesson 97 of 97"));
    folder.write("c/turnlint.toml", "[course]\nlessons = 129").run("build c -o site").exits(0);
    assert!(folder.read("site/b.html").contains("Lesson 97 of 129"));
    assert!(folder.read("site/turnlint-search.js").contains("\"number\":97"));
    folder.run("render c/a.md").says("Lesson 96 of 129");
    folder
        .write("c/c.md", "---\nnumber: 97\n---\n")
        .run("build c -o site --strict")
        .exits(1)
        .says("lesson 97 comes after lesson 97");
}

#[test]
fn the_courses_own_keys_reach_templates_and_markdown() {
    let own =
        "tags:\n  - loop  # first\n  - 'a: b'\ndraft: false\nblurb: |\n  Two\n  lines\nlater:\n";
    let folder = with_lesson(own, "");
    folder.run("check c").exits(1).says("`course.front-matter`");
    folder.write("c/turnlint.toml", "[course]\nfront-matter = ['tags', 'draft', 'blurb', 'later']");
    folder.write(
        "look/site/bar.html",
        "{{ front_matter.tags | join('+') }} {{ 'live' if not front_matter.draft }}",
    );
    folder.run("build c -o site --templates look").exits(0);
    assert!(folder.read("site/a.html").contains("loop+a: b live"));
    for (flavor, start) in [("gfm", "---\n"), ("mdx", "---\ntitle: \"A\"\n")] {
        folder.run(&format!("build c -o {flavor} --to markdown --flavor {flavor}")).exits(0);
        let page = folder.read(&format!("{flavor}/a.md"));
        assert!(page.starts_with(&format!("{start}{own}---\n")), "{page}");
    }
}

#[test]
fn sections_may_have_other_names_in_every_part() {
    let folder = with_lesson("", "");
    folder
        .write("c/turnlint.toml", "[headings]\ntask = ['Tu tarea']\nhint = ['Pista']")
        .write("c/p/turnlint.toml", "");
    folder.write(
        "c/p/b.md",
        "---\ntitle: B\n---\n## Tu tarea\n\nHazlo.\n\n## PISTA 2: el bucle\n\nMira.\n",
    );
    folder.run("build c -o site").exits(0);
    let page = folder.read("site/p/b.html");
    assert_in_order(&page, &["<section class=\"exercise\">", "Hazlo."]);
    assert!(is_folded(&page, "Mira.") && !folder.read("site/turnlint-search.js").contains("Mira"));
}

#[test]
fn without_spoilers_the_index_and_outline_give_no_outcome() {
    let folder = with_lesson("", "");
    folder.write("c/turnlint.toml", "[course]\nspoilers = false").run("build c -o site").exits(0);
    folder.run("build c -o md --to markdown").exits(0);
    let page = folder.read("site/a.html");
    let outline =
        page.split("<nav class=\"outline\"").nth(1).unwrap().split("</nav>").next().unwrap();
    for text in
        [outline, super::main_of(&folder.read("site/index.html")), &folder.read("md/index.md")]
    {
        assert!(
            ["failed", "supported", "backs", "is-error", "good", "bad"]
                .iter()
                .all(|it| !text.contains(it)),
            "{text}"
        );
    }
}
