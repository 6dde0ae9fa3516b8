//! Parses YAML into JSON nodes, so that every key and value keeps its span in the lesson.
//!
//! Every scalar but null is a string: `title: 1984` is not a number, nor `claim: no` a boolean.

use granit_parser::{Event, Parser, ScalarStyle, ScanError};

use crate::input::json::{Member, Node, Span, Value};
use crate::lint::Finding;
use crate::text::printable;

const HELP: &str = "put text in double quotes if it contains `: ` or starts with a character \
    such as `*`, `[` or a backtick, and indent with spaces";

/// YAML text collected from a lesson. Inside a list or quote, it is not contiguous in the file.
#[derive(Debug, Default)]
pub struct YamlSource {
    text: String,
    /// Where each piece starts in `text` and in the file.
    pieces: Vec<(usize, usize)>,
}

impl YamlSource {
    pub fn push(&mut self, piece: &str, offset: usize) {
        self.pieces.push((self.text.len(), offset));
        self.text.push_str(piece);
    }

    fn offset(&self, at: usize) -> u64 {
        let piece = self.pieces.partition_point(|(start, _)| *start <= at).checked_sub(1);
        piece.map_or(0, |index| self.pieces[index].1 + at - self.pieces[index].0) as u64
    }

    fn span(&self, start: usize, end: usize) -> Span {
        let end = start + self.text.get(start..end).map_or(0, |text| text.trim_end().len());
        let last = end.checked_sub(1).filter(|&last| last >= start);
        Span::new(self.offset(start), last.map_or(self.offset(start), |last| self.offset(last) + 1))
    }

    /// Parses the YAML. Returns a null node if it is empty or has only comments.
    pub fn parse(&self) -> Result<Node, Box<Finding>> {
        let mut open: Vec<(usize, Vec<Node>)> = vec![(0, Vec::new())];
        for event in Parser::new_from_str(&self.text) {
            let (event, place) = event.map_err(|error| self.syntax_finding(&error))?;
            let place = place.byte_range().unwrap_or_default();
            let span = self.span(place.start, place.end);
            let node = match event {
                Event::Scalar { value, style, .. } => {
                    let is_null = matches!(style, ScalarStyle::Plain { .. })
                        && ["", "~", "null"].contains(&&*value);
                    let value = if is_null { Value::Null } else { Value::String(value.into()) };
                    Node { span, shift: 0, value }
                }
                Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                    open.push((place.start, Vec::new()));
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let (start, children) = open.pop().unwrap_or_default();
                    let mut span = self.span(start, place.end);
                    // Without brackets, the end event is at the next token. End at the last child.
                    if let Some(last) = children.last().filter(|_| place.is_empty()) {
                        span.end = last.span.end.max(span.start);
                    }
                    let value = match event {
                        Event::MappingEnd { .. } => mapping(&children)?,
                        _ => Value::Array(children.into()),
                    };
                    Node { span, shift: 0, value }
                }
                Event::Alias { .. } => {
                    return Err(Finding::new(span, "YAML aliases are not supported", HELP).into());
                }
                _ => continue,
            };
            if let Some((_, siblings)) = open.last_mut() {
                siblings.push(node);
            }
        }
        let mut documents = open.pop().unwrap_or_default().1.into_iter();
        match (documents.next(), documents.next()) {
            (first, None) => Ok(first.unwrap_or_default()),
            (_, Some(second)) => {
                let help = "remove the `---` line, or start another block";
                Err(Finding::new(second.span, "a second YAML document starts here", help).into())
            }
        }
    }

    fn syntax_finding(&self, error: &ScanError) -> Box<Finding> {
        let last = self.text.trim_end().char_indices().next_back().map_or(0, |(at, _)| at);
        let at = self.text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0).min(last));
        let span = self.span(at, self.text.ceil_char_boundary(at + 1));
        Finding::new(span, format!("not valid YAML: {}", printable(&error.info())), HELP).into()
    }
}

fn mapping(keys_and_values: &[Node]) -> Result<Value, Box<Finding>> {
    let member = |pair: &[Node]| {
        let key = pair[0].as_string().cloned();
        let key = key.ok_or_else(|| Finding::new(pair[0].span, "a key must be text", HELP))?;
        // A missing value has no span of its own, so use the key's.
        let span = if pair[1].is_null() { pair[0].span } else { pair[1].span };
        Ok(Member::at(key, pair[0].span, Node { span, ..pair[1].clone() }))
    };
    keys_and_values.chunks_exact(2).map(member).collect::<Result<_, _>>().map(Value::Object)
}
