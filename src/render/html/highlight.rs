//! Syntax highlighting. A grammar is unpacked and compiled only when code needs it.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::text::ansi::Colour;

/// Highlighting stops after this many lines, or at the first line longer than [`MAX_LINE_BYTES`].
const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 500;
const MAX_CACHE_ENTRIES: usize = 4096;

/// Maps syntect scope prefixes to CSS classes. The innermost matching scope takes its first match.
const CLASSES: &[(&str, &str)] = &[
    ("comment", "comment"),
    ("string", "string"),
    ("constant.character", "string"),
    ("constant.numeric", "number"),
    ("constant.language", "number"),
    ("keyword.operator.logical.python", "keyword"),
    ("keyword.operator.module", "keyword"),
    ("keyword.operator.new", "keyword"),
    ("keyword.operator.word", "keyword"),
    ("keyword.operator", ""),
    ("keyword", "keyword"),
    ("storage", "keyword"),
    ("entity.name.function", "function"),
    ("support.function", "function"),
    ("variable.function", "function"),
    ("entity.name.tag", "keyword"),
    ("entity.other.attribute-name", "function"),
    ("entity.name", "type"),
    ("support.type", "type"),
    ("support.class", "type"),
    ("markup.heading", "keyword"),
    ("markup.inserted", "green"),
    ("markup.deleted", "red"),
    ("markup.raw", "string"),
];

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static SCOPES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    CLASSES.iter().filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, *class))).collect()
});

/// Highlighted ranges by language and code. The lessons of a course often show the same files.
type Cache = HashMap<(String, String), Arc<[Colour]>>;
static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

/// Highlights `code` and returns its coloured ranges, or none if the language is unknown.
pub fn colours(code: &str, language: &str) -> Arc<[Colour]> {
    let language = language.to_ascii_lowercase();
    let token = match language.as_str() {
        "" | "text" | "txt" | "plain" | "plaintext" | "log" | "console" => return Arc::default(),
        "shell" | "zsh" => "sh",
        "jsx" | "mjs" | "cjs" => "js",
        "jsonl" | "ndjson" => "json",
        other => other,
    };
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (token.to_owned(), code.to_owned());
    if let Some(known) = cache().get(&key) {
        return Arc::clone(known);
    }
    let syntax = SYNTAXES.find_syntax_by_token(token);
    let colours: Arc<[Colour]> =
        syntax.map(|syntax| parse(code, syntax)).unwrap_or_default().into();
    let mut cache = cache();
    if cache.len() >= MAX_CACHE_ENTRIES {
        cache.clear();
    }
    cache.insert(key, Arc::clone(&colours));
    colours
}

fn parse(code: &str, syntax: &SyntaxReference) -> Vec<Colour> {
    let (mut parser, mut stack) = (ParseState::new(syntax), ScopeStack::new());
    let mut colours: Vec<Colour> = Vec::new();
    let mut line_start = 0;
    for line in code.split('\n').take(MAX_LINES).take_while(|line| line.len() <= MAX_LINE_BYTES) {
        let Ok(operations) = parser.parse_line(&format!("{line}\n"), &SYNTAXES) else { break };
        let mut start = line_start;
        let changes = operations.iter().map(|(at, operation)| (*at, Some(operation)));
        for (at, operation) in changes.chain([(line.len(), None)]) {
            let end = line_start + at.min(line.len());
            if start < end {
                push_colour(&mut colours, start, end, class_of(&stack));
                start = end;
            }
            if operation.is_some_and(|operation| stack.apply(operation).is_err()) {
                return colours;
            }
        }
        line_start += line.len() + 1;
    }
    colours
}

fn class_of(stack: &ScopeStack) -> &'static str {
    let class = |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    stack.as_slice().iter().rev().find_map(class).map_or("", |(_, class)| class)
}

fn push_colour(colours: &mut Vec<Colour>, start: usize, end: usize, class: &str) {
    match colours.last_mut() {
        _ if class.is_empty() => {}
        Some(last) if last.end == start && last.style == class => last.end = end,
        _ => colours.push(Colour { start, end, style: class.to_owned() }),
    }
}

/// Returns, as Markdown, the licence notices that must be distributed with the bundled grammars.
pub fn grammar_licences() -> String {
    let listing = two_face::acknowledgement::listing();
    let notices = listing.for_syntaxes().iter().filter(|licence| licence.needs_acknowledgement());
    notices
        .map(|licence| format!("## {}\n\n{}\n\n", licence.rel_path.display(), licence.text.trim()))
        .collect()
}
