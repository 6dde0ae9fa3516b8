//! Builds a course's search data from the HTML of its pages, so that it holds what they show.
//!
//! The data is a script, because `fetch` does not work on `file://` URLs.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use serde::Serialize;
use serde_json::json;

use super::contents::Contents;
use super::output_path;
use crate::course::lesson::parse::html::is_void;
use crate::course::{Page, paths};
use crate::render::Target;
use crate::text::hex_digest;
use crate::text::strings::t;

pub const FILE: &str = "turnlint-search.js";

/// Elements with one of these classes are left out: spoilers, second copies and labels.
const SKIPPED_CLASSES: &[&str] = &["aid", "raw", "label", "count", "button", "more"];
/// Elements that do not part two words.
#[rustfmt::skip]
const INLINE: &[&str] =
    &["a", "abbr", "b", "code", "em", "i", "kbd", "mark", "q", "span", "strong", "sub"];

#[derive(Serialize)]
pub struct Entry {
    number: Option<usize>,
    title: String,
    href: String,
    keywords: String,
    passages: Vec<Passage>,
}

/// The text under a heading, or in one step, prompt, request or verdict.
#[derive(Default, Serialize)]
struct Passage {
    /// It and `id` are empty for the text before the first heading.
    heading: String,
    id: String,
    text: String,
    /// True for a part of a recording, which ranks below the author's prose.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recorded: bool,
}

/// Returns the script, and a version that changes with it.
pub fn script(entries: Vec<Entry>) -> (String, String) {
    let (lessons, indexes): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| it.number.is_some());
    let script = format!(
        "window.turnlintLessons = {};\nwindow.turnlintIndexes = {};\n",
        json!(lessons),
        json!(indexes)
    );
    let version = hex_digest(&script, 12);
    (script, version)
}

impl Entry {
    /// `body` is the page's HTML, without its navigation.
    pub fn of(page: &Page, title: &str, body: &str, contents: &Contents<'_>) -> Self {
        let strings = &contents.course.settings.strings;
        let name = |id: &str| {
            let (kind, number) = id.split("--").next()?.split_once('-').unwrap_or(("verdict", ""));
            let kinds = ["step-heading", "task-heading", "request-heading", "verdict"];
            let key = kinds.into_iter().find(|key| key.split('-').next() == Some(kind))?;
            Some(t!(strings, key, number = number))
        };
        let number = page.number.map(|number| t!(strings, "lesson-number-alone", number = number));
        Self {
            number: page.number,
            title: title.to_owned(),
            href: paths::href(FILE, &output_path(&page.lesson.path, Target::Html)),
            keywords: format!("{} {}", number.unwrap_or_default(), contents.part_of(page)),
            passages: passages(body, name),
        }
    }
}

/// An open element, and where its text goes.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// To the passage of the last heading, or to the passage with this index.
    Text(Option<usize>),
    Heading,
    /// A question, of which only the `<summary>` is in view.
    Question,
    Skipped,
}

/// Splits `body` into passages. `name` gives the heading for the id of a part of a recording.
fn passages(body: &str, name: impl Fn(&str) -> Option<String>) -> Vec<Passage> {
    let (mut passages, mut section) = (vec![Passage::default()], 0);
    let mut open: Vec<(String, Role)> = Vec::new();
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(body, emitter).flatten() {
        let around = open.last().map_or(Role::Text(None), |(_, role)| *role);
        let gap = |tag: &str| if INLINE.contains(&tag) { "" } else { " " }.to_owned();
        let words = match token {
            Token::String(text) => lossy(&text),
            Token::EndTag(tag) => {
                let tag = lossy(&tag.name);
                open.truncate(open.iter().rposition(|(own, _)| *own == tag).unwrap_or(open.len()));
                gap(&tag)
            }
            Token::StartTag(start) => {
                let (tag, id) = (lossy(&start.name), attribute(&start, "id"));
                let classes = attribute(&start, "class");
                let has = |wanted: &[&str]| classes.split(' ').any(|class| wanted.contains(&class));
                let role = match around {
                    Role::Question if tag == "summary" => Role::Text(None),
                    Role::Question | Role::Skipped => Role::Skipped,
                    _ if has(SKIPPED_CLASSES) || ["script", "style"].contains(&&*tag) => {
                        Role::Skipped
                    }
                    _ if has(&["ask"]) => Role::Question,
                    _ if id.is_empty() => around,
                    _ if matches!(&*tag, "h2" | "h3" | "h4" | "h5" | "h6") => {
                        section = passages.len();
                        passages.push(Passage { id, ..Passage::default() });
                        Role::Heading
                    }
                    _ if has(&["step", "message", "request", "verdict"]) => {
                        let heading = name(&id).unwrap_or_default();
                        passages.push(Passage {
                            heading,
                            id,
                            recorded: true,
                            ..Passage::default()
                        });
                        Role::Text(Some(passages.len() - 1))
                    }
                    _ => around,
                };
                let words = gap(&tag);
                open.extend((!start.self_closing && !is_void(&tag)).then_some((tag, role)));
                words
            }
            _ => continue,
        };
        match around {
            Role::Text(own) => passages[own.unwrap_or(section)].text += &words,
            Role::Heading => passages[section].heading += &words,
            Role::Question | Role::Skipped => {}
        }
    }
    for text in passages.iter_mut().flat_map(|it| [&mut it.heading, &mut it.text]) {
        *text = crate::text::one_line(text);
    }
    passages
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    tag.attributes.get(name.as_bytes()).map_or(String::new(), |value| lossy(value))
}
