//! Text from a recording stays text, wherever it stands and whatever shows it.

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use serde_json::{Value, json};

use super::{body, view};
use crate::support::generate::config;
use crate::support::make::{call, calls, result, says, user};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "<x planted>", "</details>", "</script>", "<!--", "\" planted=\"", "[a](javascript:planted)",
    "![a](https://a.invalid/planted)", "[a]: javascript:planted", "[a]", "<javascript:planted>",
    "[b](https://a.invalid/)", "&lt;x planted&gt;", "&#27;[31m", "&#10;", "\x1b[31m", "\x1b]0;t",
    "::error::", "##[error]", "##vso[a]", "\u{202e}", "`", "``", "```", "~~~", "~~", "*", "**", "_", "!", "\\",
    "|", "\n|-|\n", "> ", "- ", "1. ", "# ", "===", "    ", "\t", "\r", "\n", "\n", "\n\n", " ", "a",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 1..14).prop_map(|pieces| pieces.concat())
}

/// Each text as prose, a name, a key, a path, a command, an edit, a plan and an output.
fn everywhere(texts: &[String]) -> Vec<Value> {
    let turn = |(index, text): (usize, &String)| {
        let made = [
            (text.as_str(), json!({text.as_str(): text, "list": [{"inner": text}]})),
            ("edit_file", json!({"path": text, "old_text": text, "new_text": "a"})),
            ("read_file", json!({"path": text})),
            ("bash", json!({"command": text})),
            ("update_plan", json!({"plan": [{"step": text}]})),
        ];
        let id = |n: usize| format!("{index}-{n}{text}");
        let made =
            made.iter().enumerate().map(|(n, (tool, given))| call(&id(n), tool, given.clone()));
        let mut reply = calls(&made.collect::<Vec<_>>());
        reply["content"] = json!(text);
        reply["reasoning_content"] = json!(text);
        let results = (1..5).map(move |n| result(&id(n), text)).collect::<Vec<_>>();
        [vec![user(text), reply], results, vec![says(&format!("All tests pass {text}"))]].concat()
    };
    texts.iter().enumerate().flat_map(turn).chain([user("Finish."), says("The end.")]).collect()
}

fn is_ours(html: &str) -> bool {
    let html = html.trim_end();
    let is_summary =
        html.strip_prefix("<summary>").is_some_and(|rest| rest.matches('<').count() == 1);
    let is_code =
        html.strip_prefix("<pre lang=\"").is_some_and(|rest| rest.matches('<').count() == 3);
    is_summary
        || is_code
        || html.starts_with("<a id=\"")
        || ["</a>", "<details>", "</details>", "<code>", "</code>"].contains(&html)
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn in_html(texts in prop::collection::vec(text(), 20)) {
        let page = view(&everywhere(&texts), "render");
        // Paths are the one recorded text in an attribute.
        let page = Regex::new(r#" data-changed="[^"<>]*"[>]"#).unwrap().replace_all(body(&page), ">");
        for tag in page.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
            let is_web_link = tag.starts_with("a href=\"https://a.invalid/");
            prop_assert!(!tag.contains("planted") || is_web_link && tag.matches('"').count() == 4, "<{tag}>");
            prop_assert!(!tag.starts_with(['!', 'x']) && !tag.contains("script") && !tag.contains('\n') || is_web_link, "<{tag}>");
        }
        prop_assert_eq!(page.matches("<details").count(), page.matches("</details>").count());
        prop_assert!(!page.contains(['\x1b', '\u{202e}', '\r']), "a control character");
    }

    #[test]
    fn in_markdown(texts in prop::collection::vec(text(), 20)) {
        let page = view(&everywhere(&texts), "render --to markdown");
        let (mut steps, mut folds) = (0, 0);
        for (event, place) in Parser::new_ext(&page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
            let near = &page[page.floor_char_boundary(place.start.saturating_sub(80))..place.end];
            match event {
                Event::Html(html) | Event::InlineHtml(html) => {
                    prop_assert!(is_ours(&html), "{near}");
                    steps += usize::from(html.starts_with("<a id=\"step-"));
                    folds += i32::from(html.starts_with("<details")) - i32::from(html.starts_with("</details"));
                }
                Event::Text(text) | Event::Code(text) => {
                    prop_assert!(!text.contains("<a id="), "ours is swallowed: {near}");
                }
                Event::Start(Tag::Image { .. }) => prop_assert!(false, "an image: {near}"),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    prop_assert!(dest_url.starts_with('#') || dest_url.starts_with("https://"), "{near}");
                }
                _ => {}
            }
        }
        prop_assert_eq!((steps, folds), (5 * texts.len(), 0));
        prop_assert!(!page.contains(['\x1b', '\u{202e}', '\r']), "a control character");
    }

    #[test]
    fn in_a_terminal_or_a_log(texts in prop::collection::vec(text(), 20)) {
        let shown = view(&everywhere(&texts), "show --all --width 60 --color always");
        prop_assert!(!shown.contains("\x1b]") && !shown.contains(['\u{202e}', '\r']), "a control character");
        for line in anstream::adapter::strip_str(&shown).to_string().lines() {
            prop_assert!(!line.trim_start().starts_with("::") && !line.contains("##[") && !line.contains("##vso["), "{line}");
            prop_assert!(line.chars().count() <= 60, "{line}");
        }
    }
}
