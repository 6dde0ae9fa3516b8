//! Reads a lesson's front matter.

use serde_json::{Map, Value};

use super::block::Subject;
use super::expect::Expect;
use super::fields::{FRONT_MATTER, FieldReader};
use super::yaml::YamlSource;
use super::{Lesson, span};
use crate::input::json::Node;
use crate::text::one_line;

const KEYS: &[&str] =
    &["title", "summary", "number", "recording", "conversation", "expect", "grade", "allow"];

/// The course's own keys in a lesson's front matter.
#[derive(Debug, Default)]
pub struct OwnKeys {
    pub values: Map<String, Value>,
    /// Their YAML as the author wrote it, without `title`.
    pub source: String,
}

impl Lesson {
    pub(super) fn read_front_matter(&mut self, text: &str, fields: &mut FieldReader) {
        let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((line.trim_end(), *end - line.len()..*end))
        });
        let Some(("---", first)) = lines.find(|(line, _)| !line.is_empty()) else { return };
        let Some((_, last)) = lines.find(|(line, _)| ["---", "..."].contains(line)) else {
            let (fence, help) = (first.start..first.start + 3, "end it with a line of `---`");
            fields.report(span(&fence), "the front matter is never closed", help);
            self.broken_front_matter = true;
            return;
        };
        let mut yaml = YamlSource::default();
        yaml.push(&text[first.end..last.start], first.end);
        let node = fields.parse(&yaml);
        let own_keys: Vec<&str> = self.syntax.own_keys().collect();
        fields.check_keys(&node, FRONT_MATTER, &[KEYS, &own_keys].concat());
        for member in node.members().iter().filter(|it| own_keys.contains(&it.key.as_str())) {
            self.own_keys.values.insert(member.key.to_string(), typed(&member.value, text));
            if member.key != "title" {
                let source =
                    &text[member.key_span().start as usize..member.value.span.end as usize];
                let colon = if member.value.is_null() { ":" } else { "" };
                self.own_keys.source += &format!("{}{colon}\n", source.replace("\r\n", "\n"));
            }
        }
        self.number = fields.whole_number(&node, "number");
        self.body_start = last.end;
        self.title = fields.text(&node, "title").map(|title| one_line(&title.value));
        self.summary = fields.text(&node, "summary").map(|text| one_line(&text.value).into());
        self.subject = Subject::read(fields, &node);
        self.grade = Expect::read_grade(fields, &node);
        self.allow = fields.texts(&node, "allow").map_or(Vec::new(), |rules| rules.value);
        self.broken_front_matter = !fields.findings.is_empty();
    }
}

/// Converts a value for templates. A number or a boolean that is not quoted gets its type.
fn typed(node: &Node, text: &str) -> Value {
    match node.as_str() {
        Some(value) => {
            let is_plain =
                text.get(node.span.start as usize..node.span.end as usize) == Some(value);
            let scalar = serde_json::from_str(value).ok().filter(|_| is_plain);
            scalar.unwrap_or_else(|| value.into())
        }
        None if node.is_array() => node.items().iter().map(|item| typed(item, text)).collect(),
        None if node.is_null() => Value::Null,
        None => node.members().iter().map(|it| (it.key.as_str(), typed(&it.value, text))).collect(),
    }
}
