//! Reads typed values from a lesson's YAML, and reports a finding for each invalid one.

use std::ops::RangeInclusive;

use super::yaml::YamlSource;
use crate::input::json::{Node, Span, Str, Value};
use crate::lint::Finding;
use crate::text::{list, nearest, quote, ranges};

/// What messages call the front matter.
pub const FRONT_MATTER: &str = "the front matter";

/// A value with its span in the lesson file.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

#[derive(Default)]
pub struct FieldReader {
    pub findings: Vec<Finding>,
}

/// Returns help text for an unknown `word`: the nearest of `choices`, or else all of them.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean {}?", quote(choice)),
        None => format!("use {}", list(choices.iter().map(|choice| quote(choice)), "or")),
    }
}

impl FieldReader {
    pub fn report(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.findings.push(Finding::new(span, message, help));
    }

    pub fn parse(&mut self, yaml: &YamlSource) -> Node {
        yaml.parse().map_err(|finding| self.findings.push(*finding)).unwrap_or_default()
    }

    /// Checks that `node` is a mapping with no unknown or repeated key. Messages call it `place`.
    pub fn check_keys(&mut self, node: &Node, place: &str, keys: &[&str]) {
        self.check_mapping(node, place, &format!("{}: …", keys[0]));
        for member in node.members().iter().filter(|member| !keys.contains(&member.key.as_str())) {
            let message = format!("unknown key {} in {place}", quote(&member.key));
            let mut help = suggest(&member.key, keys);
            if place == FRONT_MATTER {
                help += "\nlist a key of your own under `course.front-matter` in turnlint.toml";
            }
            self.report(member.key_span(), message, help);
        }
    }

    pub fn check_mapping(&mut self, node: &Node, place: &str, example: &str) {
        if !node.is_object() && !node.is_null() {
            let help = format!("write one `key: value` per line, such as `{example}`");
            self.report(node.span, format!("{place} needs keys and values"), help);
        }
        let mut seen = foldhash::HashSet::default();
        for member in node.members().iter().filter(|member| !seen.insert(&*member.key)) {
            let message = format!("{} is given twice in {place}", quote(&member.key));
            self.report(member.key_span(), message, "keep one of them");
        }
    }

    pub fn text(&mut self, mapping: &Node, key: &str) -> Option<Spanned<Str>> {
        self.scalar(&mapping.member(key)?.value, key)
    }

    pub fn scalar(&mut self, node: &Node, key: &str) -> Option<Spanned<Str>> {
        let quote_it = "if it is text, put it in double quotes";
        let (problem, help) = match &node.value {
            Value::String(text) if !text.trim().is_empty() => {
                return Some(Spanned { value: text.trim().into(), span: node.span });
            }
            Value::Array(_) => ("is a list, not text", quote_it),
            Value::Object(_) => ("is a mapping, not text", quote_it),
            _ => ("has no value", "give it one, or remove it; text after ` #` is a comment"),
        };
        self.report(node.span, format!("{} {problem}", quote(key)), help);
        None
    }

    /// Reads a list of strings. A single string is accepted as a list of one.
    pub fn texts(&mut self, mapping: &Node, key: &str) -> Option<Spanned<Vec<Spanned<Str>>>> {
        let node = &mapping.member(key)?.value;
        let texts: Vec<_> = node.one_or_many().iter().map(|item| self.scalar(item, key)).collect();
        Some(Spanned { value: texts.into_iter().collect::<Option<_>>()?, span: node.span })
    }

    pub fn number(&mut self, mapping: &Node, key: &str) -> Option<Spanned<usize>> {
        let Spanned { value, span } = self.text(mapping, key)?;
        let number = value.parse().ok().filter(|&number| number > 0);
        if number.is_none() {
            let message = format!("`{key}` must be a positive integer, not {}", quote(&value));
            self.report(span, message, format!("write `{key}: 1` for the first"));
        }
        Some(Spanned { value: number?, span })
    }

    /// Like [`Self::number`], but accepts 0.
    pub fn whole_number(&mut self, mapping: &Node, key: &str) -> Option<Spanned<usize>> {
        let Spanned { value, span } = self.text(mapping, key)?;
        let number = value.parse::<u32>().ok();
        if number.is_none() {
            let message = format!("`{key}` must be a whole number, not {}", quote(&value));
            self.report(span, message, format!("write, for example, `{key}: 8`"));
        }
        Some(Spanned { value: number? as usize, span })
    }

    /// Reads numbers and ranges of them, such as `[1-20, 45, 60-]`.
    pub fn ranges(
        &mut self,
        mapping: &Node,
        key: &str,
    ) -> Option<Spanned<Vec<RangeInclusive<usize>>>> {
        let Spanned { value, span } = self.texts(mapping, key)?;
        let all: Vec<&str> = value.iter().map(|text| text.value.as_str()).collect();
        let read = ranges(&all.join(","))
            .map_err(|help| self.report(span, format!("invalid `{key}`"), help));
        Some(Spanned { value: read.ok()?, span })
    }

    pub fn flag(&mut self, mapping: &Node, key: &str) -> Option<bool> {
        Some(self.choice(mapping, key, &["true", "false"])?.value == "true")
    }

    pub fn choice(
        &mut self,
        mapping: &Node,
        key: &str,
        choices: &[&'static str],
    ) -> Option<Spanned<&'static str>> {
        let text = self.text(mapping, key)?;
        Some(Spanned { value: self.one_of(&text, key, choices)?, span: text.span })
    }

    /// Reads a list whose items must each be one of `choices`.
    pub fn choices(
        &mut self,
        mapping: &Node,
        key: &str,
        choices: &[&'static str],
    ) -> Option<Spanned<Vec<&'static str>>> {
        let Spanned { value, span } = self.texts(mapping, key)?;
        let chosen: Vec<_> = value.iter().map(|text| self.one_of(text, key, choices)).collect();
        Some(Spanned { value: chosen.into_iter().collect::<Option<_>>()?, span })
    }

    fn one_of(
        &mut self,
        text: &Spanned<Str>,
        key: &str,
        choices: &[&'static str],
    ) -> Option<&'static str> {
        let choice = choices.iter().copied().find(|choice| *choice == text.value);
        if choice.is_none() {
            let message = format!("invalid value {} for {}", quote(&text.value), quote(key));
            self.report(text.span, message, suggest(&text.value, choices));
        }
        choice
    }
}
