//! Infers the file writes and test runs of a Python snippet. Agents often edit files this way.

use foldhash::HashMap;

use super::effects::Effect;
use crate::analysis::test_reports::runners::Runs;

const TEST_RUNS: &[&str] =
    &["pytest.main(", "unittest.main(", "!pytest", "-m pytest", "\"pytest\""];

/// The effects of `code`. A file is named only if its path is a literal or a variable set to one.
pub fn effects(code: &str) -> Vec<Effect> {
    let mut variables: HashMap<&str, &str> = HashMap::default();
    let mut effects = Vec::new();
    let uses_temporary_files = code.contains("tempfile");
    let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
    for statement in lines.flat_map(|line| line.split(';')).map(str::trim) {
        let known = |value: &str| {
            literal(value).or_else(|| variables.get(value).copied()).map(str::to_owned)
        };
        if let Some(file) = written(statement) {
            effects.extend(match known(file) {
                Some(path) => Effect::writing(&path),
                None => (!uses_temporary_files).then_some(Effect::Unnamed),
            });
        } else if TEST_RUNS.iter().any(|run| statement.contains(run)) {
            effects.push(Effect::Runs(Runs::Maybe));
        }
        if let Some((name, value)) = statement.split_once('=') {
            match literal(value.trim()) {
                Some(path) => variables.insert(name.trim(), path),
                None => variables.remove(name.trim()),
            };
        }
    }
    effects
}

/// The `FILE` expression in `open(FILE, "w")` or `FILE.write_text(…)`.
fn written(statement: &str) -> Option<&str> {
    if let Some((file, _)) = statement.split_once(".write_text(") {
        return Some(file);
    }
    let call = statement.strip_prefix("with ").unwrap_or(statement);
    let call = call.split_once("= open(").map(|(_, rest)| rest).or(call.strip_prefix("open("))?;
    let (file, mode) = call.split_once(',')?;
    let mode = mode.trim_start().trim_start_matches("mode=").strip_prefix(['"', '\''])?;
    mode.starts_with(['w', 'a', 'x']).then(|| file.trim())
}

/// The contents of a string literal such as `"a.py"` or `Path("a.py")`.
fn literal(value: &str) -> Option<&str> {
    let wrapped = value.trim_start_matches("pathlib.").strip_prefix("Path(");
    let value = wrapped.and_then(|inner| inner.strip_suffix(')')).unwrap_or(value);
    let text = value.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    (!text.contains(['"', '\''])).then_some(text)
}
