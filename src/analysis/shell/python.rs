//! Infers the file changes of a Python snippet, and the plainest ones of JavaScript. Agents often
//! edit files this way.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::effects::Effect;
use crate::analysis::Change;
use crate::analysis::files::paths;
use crate::text::split_at;

/// Signs that code edits text that it has read, as opposed to saving results.
const EDITING: &[&str] =
    &[".replace(", "re.sub", ".readlines(", ".splitlines(", ".read_text(", ".read("];

/// Every call that is understood here has one of these.
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"open\(|\.write_|\.read_text|FileSync|unlink|os\.remove")
        .expect("the pattern is valid")
});

/// The effects of `code`. A file is named only if its path is built from literals.
pub fn effects(code: &str) -> Vec<Effect> {
    if !NAMES.is_match(code) {
        return Vec::new();
    }
    let code = without_long_strings(code);
    let edits = !code.contains("tempfile") && EDITING.iter().any(|sign| code.contains(sign));
    let mut variables = Variables::default();
    let mut effects = Vec::new();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
    for statement in lines.flat_map(|line| line.split(';')).map(str::trim) {
        let path = |expression| variables.path(expression);
        if !NAMES.is_match(statement) {
            // It neither writes, removes nor reads.
        } else if let Some(file) = written(statement) {
            effects.extend(path(file).map(Effect::Overwrites).or(edits.then_some(Effect::Unnamed)));
        } else if let Some(file) = removed(statement) {
            effects.extend(path(file).map(|path| Effect::change(&path, Change::Delete)));
        } else if let Some(file) = read(statement) {
            effects.extend(path(file).map(Effect::Reads));
        }
        if let Some((name, value)) = statement.split_once('=') {
            let name = name.trim().trim_start_matches("const ").trim_start_matches("let ");
            match path(value) {
                Some(path) => variables.0.insert(name, path),
                None => variables.0.remove(name),
            };
        } else if let Some(name) =
            statement.strip_prefix("for ").and_then(|it| it.split(' ').next())
        {
            variables.0.remove(name);
        }
    }
    effects
}

/// Replaces each triple-quoted string, which may hold code to be written to a file, by a name.
fn without_long_strings(mut code: &str) -> String {
    let mut kept = String::new();
    let is_opening =
        |code: &str, at: usize| code[at..].starts_with("'''") || code[at..].starts_with("\"\"\"");
    while let Some(at) =
        memchr::memchr2_iter(b'\'', b'"', code.as_bytes()).find(|at| is_opening(code, *at))
    {
        kept = kept + &code[..at] + "TEXT";
        code = code[at + 3..].split_once(&code[at..at + 3]).map_or("", |(_, rest)| rest);
    }
    kept + code
}

/// The `FILE` expression in `open(FILE, "w")`, `FILE.write_text(…)` and the like.
fn written(statement: &str) -> Option<&str> {
    let is_writing = |mode: &&str| {
        let mode = mode.trim_start().trim_start_matches("mode=").strip_prefix(['"', '\'']);
        mode.is_some_and(|mode| mode.starts_with(['w', 'a', 'x']) || mode.starts_with("r+"))
    };
    let opened = || {
        let (file, rest) = first_argument(statement, "open(")?;
        Some(rest).filter(is_writing).map(|_| file)
    };
    let method = |name| receiver(statement, name);
    (method(".write_text(").or_else(|| method(".write_bytes(")))
        .or_else(|| method(".open(").filter(|(_, rest)| is_writing(rest)))
        .or_else(|| first_argument(statement, "writeFileSync("))
        .map(|(file, _)| file)
        .or_else(opened)
}

fn removed(statement: &str) -> Option<&str> {
    let argument = |name| first_argument(statement, name);
    let found = argument("os.remove(").or_else(|| argument("os.unlink("));
    Some(found.or_else(|| receiver(statement, ".unlink("))?.0)
}

fn read(statement: &str) -> Option<&str> {
    let found = receiver(statement, ".read_text(").or_else(|| first_argument(statement, "open("));
    Some(found.or_else(|| first_argument(statement, "readFileSync("))?.0)
}

/// The expression before `method` at the start of a statement or a value, and the text after it.
fn receiver<'a>(statement: &'a str, method: &str) -> Option<(&'a str, &'a str)> {
    let (before, after) = split_at(statement, method)?;
    let before = before.rsplit('=').next().unwrap_or(before).trim().trim_start_matches("with ");
    (!is_in_string(before)).then_some((before, after))
}

/// The first argument of a call to `function`, and the text after its comma.
fn first_argument<'a>(statement: &'a str, function: &str) -> Option<(&'a str, &'a str)> {
    let (before, arguments) = split_at(statement, function)?;
    let mut depth = 0;
    let end = arguments.find(|character| {
        depth += i64::from(character == '(') - i64::from(character == ')');
        depth < 0 || depth == 0 && character == ','
    })?;
    (!is_in_string(before)).then(|| (&arguments[..end], &arguments[end + 1..]))
}

/// True if the text that follows `before` is inside quotes.
fn is_in_string(before: &str) -> bool {
    before.matches(['"', '\'']).count() % 2 == 1
}

/// The variables that hold a known path.
#[derive(Default)]
struct Variables<'a>(HashMap<&'a str, String>);

impl Variables<'_> {
    /// The value of `"a.py"`, `Path(name)`, `root / "a.py"` or `os.path.join(root, "a.py")`.
    fn path(&self, expression: &str) -> Option<String> {
        let mut path = String::new();
        let mut rest = expression.trim();
        while !rest.is_empty() {
            let calls = ["pathlib.", "Path(", "os.path.join(", "("];
            while let Some(inner) = calls.iter().find_map(|call| rest.strip_prefix(call)) {
                rest = inner;
            }
            let (part, after) = match rest.chars().next()? {
                quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
                _ => {
                    let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
                    let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
                    (self.0.get(name)?.as_str(), after)
                }
            };
            path = Some(paths::join(&path, part)).filter(|it| it.len() <= paths::MAX_PATH_BYTES)?;
            rest = after.trim_start_matches([')', ' ', '/', ',']);
        }
        (!path.is_empty()).then_some(path)
    }
}
