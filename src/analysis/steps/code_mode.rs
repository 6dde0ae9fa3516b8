//! Finds the tool calls in the JavaScript of Codex's code mode, where their arguments are literals.

use crate::input::json::{Member, Node};

/// The most calls that are read from one script.
const MAX_CALLS: usize = 64;
const KEYS: &[&str] = &["cmd", "command", "workdir", "input", "patch", "chars", "session_id"];

pub fn is_code(text: &str) -> bool {
    text.contains("await ") && text.contains("tools.")
}

/// Each call's tool name, and its arguments as an object. A lone string is given as `input`.
pub fn calls(code: &str) -> Vec<(&str, Node)> {
    let tokens = tokens(code);
    let mut calls = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Token::Word(name) = token else { continue };
        let Some(tool) = name.strip_prefix("tools.").filter(|_| calls.len() < MAX_CALLS) else {
            continue;
        };
        let value = |at: usize| value(&tokens, at).map(Node::from);
        let members: Vec<Member> = match tokens.get(at + 2) {
            Some(Token::Sign('{')) => {
                let inside =
                    (at + 3..tokens.len()).take_while(|&at| tokens[at] != Token::Sign('}'));
                let member = |at: usize| {
                    let key = KEYS.iter().find(|key| tokens[at].text() == Some(key))?;
                    let is_short = tokens.get(at + 1) != Some(&Token::Sign(':'));
                    Some(Member::new(*key, value(if is_short { at } else { at + 2 })?))
                };
                inside
                    .filter(|&at| matches!(tokens[at - 1], Token::Sign('{' | ',')))
                    .filter_map(member)
                    .collect()
            }
            _ => value(at + 2).map(|text| Member::new("input", text)).into_iter().collect(),
        };
        calls.push((tool, Node::from_members(members)));
    }
    calls
}

#[derive(PartialEq)]
enum Token<'a> {
    /// A name or a number, with any dots.
    Word(&'a str),
    String(String),
    Sign(char),
}

impl Token<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::String(text) => Some(text),
            Self::Sign(_) => None,
        }
    }
}

/// The literal at `at`, or the one that the variable there was last set to.
fn value<'a>(tokens: &'a [Token<'_>], at: usize) -> Option<&'a str> {
    let literal = |at: usize| match tokens.get(at..)? {
        [Token::String(text), ..] | [Token::Word("String.raw"), Token::String(text), ..] => {
            Some(text.as_str())
        }
        [Token::Word(number), ..] if number.parse::<u64>().is_ok() => Some(*number),
        _ => None,
    };
    let is_assignment =
        |pair: &[Token<'_>]| Some(&pair[0]) == tokens.get(at) && pair[1] == Token::Sign('=');
    literal(at).or_else(|| literal(tokens.get(..at)?.windows(2).rposition(is_assignment)? + 2))
}

fn tokens(mut code: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let is_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    while let Some(first) = code.chars().next() {
        let rest = &code[first.len_utf8()..];
        code = match first {
            '/' if rest.starts_with('/') => rest.split_once('\n').map_or("", |(_, rest)| rest),
            '"' | '\'' | '`' => {
                let (text, rest) = string(rest, first);
                tokens.push(Token::String(text));
                rest
            }
            _ if is_word(first) => {
                let (word, rest) = code.split_at(code.find(|c| !is_word(c)).unwrap_or(code.len()));
                tokens.push(Token::Word(word));
                rest
            }
            _ => {
                tokens.extend((!first.is_whitespace()).then_some(Token::Sign(first)));
                rest
            }
        };
    }
    tokens
}

/// Reads a string up to its closing quote. Returns its text and the code after it.
fn string(code: &str, quote: char) -> (String, &str) {
    let (mut text, mut characters) = (String::new(), code.chars());
    while let Some(character) = characters.next().filter(|&it| it != quote) {
        text.extend(match character {
            '\\' => characters.next().map(|it| {
                if it == 'n' {
                    '\n'
                } else if it == 't' {
                    '\t'
                } else {
                    it
                }
            }),
            _ => Some(character),
        });
    }
    (text, characters.as_str())
}
