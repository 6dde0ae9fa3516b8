//! Parses a script into the pipelines that it may run, in order. Plain variables are expanded, `cd`
//! is followed, and a function's body counts where the function is called.

use foldhash::HashMap;
use shuck_ast as ast;
use shuck_ast::{BinaryOp, CompoundCommand, RedirectKind, Stmt, StmtSeq, WordPart, WordPartNode};
use shuck_parser::parser::Parser;

use super::plain;
use crate::analysis::files::paths;
use crate::analysis::markers;
use crate::input::json::Str;
use crate::text::contains;

/// Limits on the work for one script. Past the first two, it counts as not understood.
const MAX_COMMANDS: usize = 5_000;
const MAX_DEPTH: usize = 200;
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// The program and its arguments, without quotes. An unknown expansion stays as `$…`.
    pub words: Vec<Str>,
    pub outputs: Vec<Output>,
    /// The text of its here-document or here-string.
    pub input: Option<String>,
    /// The file that its input is redirected from.
    pub input_file: Option<String>,
}

/// A file that output is redirected to.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: String,
    pub appends: bool,
}

#[derive(Debug)]
pub struct Pipeline {
    /// Never empty.
    pub commands: Vec<Command>,
    pub condition: Condition,
    /// The working directory. Empty for the one that the agent started in.
    pub folder: Str,
}

/// When a pipeline runs, from the most certain to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    #[default]
    Always,
    /// It follows `&&`.
    AfterSuccess,
    /// It follows `||`.
    AfterFailure,
    /// It is in a branch of `if` or `case`, or the body of `while`.
    Maybe,
}

/// The script's pipelines and the folder that it ends in. `None` if it does not parse.
pub fn parse(script: &str, folder: &str) -> Option<(Vec<Pipeline>, Str)> {
    let Some(plain) = plain::split(script)
        .filter(|it| it.len() < MAX_DEPTH / 4 && !contains(script, markers::START))
    else {
        return parse_fully(script, folder);
    };
    let mut walker = Walker { folder: folder.into(), ..Walker::default() };
    plain.into_iter().for_each(|(commands, condition)| walker.add(commands, condition));
    Some((walker.pipelines, walker.folder))
}

fn parse_fully(script: &str, folder: &str) -> Option<(Vec<Pipeline>, Str)> {
    let source = markers::join(script);
    let source = if source.contains('\r') { source.replace("\r\n", "\n").into() } else { source };
    let parsed = Parser::new(&source).parse();
    let known = [("HOME", "~"), ("TMPDIR", "/tmp"), ("PWD", ".")];
    let mut walker = Walker {
        source: &source,
        folder: folder.into(),
        variables: known.into_iter().map(|(name, value)| (name, value.to_owned())).collect(),
        ..Walker::default()
    };
    parsed.is_ok().then(|| walker.sequence(&parsed.file.body, Condition::Always))?;
    (walker.work <= MAX_COMMANDS).then_some((walker.pipelines, walker.folder))
}

#[derive(Default)]
struct Walker<'a> {
    source: &'a str,
    pipelines: Vec<Pipeline>,
    folder: Str,
    variables: HashMap<&'a str, String>,
    functions: HashMap<&'a str, &'a Stmt>,
    /// The number of commands visited or copied.
    work: usize,
    depth: usize,
}

impl<'a> Walker<'a> {
    fn sequence(&mut self, sequence: &'a StmtSeq, condition: Condition) {
        for statement in sequence.iter() {
            self.statement(statement, condition);
            if matches!(statement.command, ast::Command::Builtin(_)) {
                break;
            }
        }
    }

    fn subshell(&mut self, sequence: &'a StmtSeq, condition: Condition) {
        let folder = self.folder.clone();
        self.sequence(sequence, condition);
        self.folder = folder;
    }

    fn statement(&mut self, statement: &'a Stmt, condition: Condition) {
        self.work += if self.depth < MAX_DEPTH { 1 } else { MAX_COMMANDS };
        if self.work > MAX_COMMANDS {
            return;
        }
        self.depth += 1;
        let first = self.pipelines.len();
        match &statement.command {
            ast::Command::Simple(simple) => self.simple(simple, statement, condition),
            ast::Command::Binary(binary) => self.binary(binary, condition),
            ast::Command::Compound(compound) => {
                self.compound(compound, condition);
                let mut all = Command::default();
                self.redirect(statement, &mut all, condition);
                all.outputs.iter_mut().for_each(|output| output.appends = true);
                self.extend_from(first, all.outputs.len(), |commands| {
                    commands
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.outputs.extend(all.outputs.clone()));
                });
            }
            ast::Command::Function(function) => {
                self.functions
                    .extend(function.static_names().map(|name| (name.as_str(), &*function.body)));
            }
            ast::Command::Decl(declaration) => {
                for operand in &declaration.operands {
                    if let ast::DeclOperand::Assignment(assignment) = operand {
                        self.assign(assignment, condition);
                    }
                }
            }
            ast::Command::Builtin(_) | ast::Command::AnonymousFunction(_) => {}
        }
        self.depth -= 1;
    }

    fn binary(&mut self, binary: &'a ast::BinaryCommand, condition: Condition) {
        let first = self.pipelines.len();
        self.statement(&binary.left, condition);
        match (binary.op, &binary.right.command) {
            (BinaryOp::And, _) => {
                self.statement(&binary.right, condition.max(Condition::AfterSuccess))
            }
            (BinaryOp::Or, _) => {
                self.statement(&binary.right, condition.max(Condition::AfterFailure))
            }
            (BinaryOp::Pipe | BinaryOp::PipeAll, ast::Command::Simple(simple)) => {
                let next = self.command(simple, &binary.right, condition);
                self.extend_from(first, 1, |commands| commands.push(next.clone()));
            }
            (BinaryOp::Pipe | BinaryOp::PipeAll, _) => self.statement(&binary.right, condition),
        }
    }

    /// Applies a pipe or a redirection to each pipeline from `first` on, at `cost` for each.
    fn extend_from(&mut self, first: usize, cost: usize, extend: impl Fn(&mut Vec<Command>)) {
        self.work += cost * (self.pipelines.len() - first);
        if cost > 0 && self.work <= MAX_COMMANDS {
            self.pipelines[first..].iter_mut().for_each(|it| extend(&mut it.commands));
        }
    }

    fn compound(&mut self, compound: &'a CompoundCommand, condition: Condition) {
        let mut branches = Vec::new();
        match compound {
            CompoundCommand::Subshell(body) => self.subshell(body, condition),
            CompoundCommand::BraceGroup(body) => self.sequence(body, condition),
            CompoundCommand::Time(time) => {
                time.command.iter().for_each(|timed| self.statement(timed, condition));
            }
            CompoundCommand::For(each) => {
                for name in each.targets.iter().filter_map(|target| target.name.as_ref()) {
                    self.variables.remove(name.as_str());
                }
                self.sequence(&each.body, condition);
            }
            CompoundCommand::ArithmeticFor(each) => self.sequence(&each.body, condition),
            CompoundCommand::If(choice) => {
                self.sequence(&choice.condition, condition);
                branches.push(&choice.then_branch);
                branches.extend(choice.elif_branches.iter().flat_map(|(test, body)| [test, body]));
                branches.extend(&choice.else_branch);
            }
            CompoundCommand::While(each) => branches = vec![&each.condition, &each.body],
            CompoundCommand::Until(each) => branches = vec![&each.condition, &each.body],
            CompoundCommand::Case(choice) => {
                branches.extend(choice.cases.iter().map(|it| &it.body))
            }
            _ => {}
        }
        branches.into_iter().for_each(|branch| self.sequence(branch, Condition::Maybe));
    }

    fn simple(
        &mut self,
        simple: &'a ast::SimpleCommand,
        statement: &'a Stmt,
        condition: Condition,
    ) {
        simple.assignments.iter().for_each(|assignment| self.assign(assignment, condition));
        let command = self.command(simple, statement, condition);
        match command.words.first().and_then(|name| self.functions.get(name.as_str())) {
            Some(body) => self.statement(body, condition),
            None => self.add(vec![command], condition),
        }
    }

    /// Adds a pipeline, and follows it to another folder.
    fn add(&mut self, commands: Vec<Command>, condition: Condition) {
        let (command, folder) = (&commands[0], self.folder.clone());
        match command.words.split_first() {
            Some((name, arguments)) if name == "cd" || name == "pushd" => {
                let target = arguments.iter().rfind(|word| !word.starts_with('-'));
                self.folder = paths::enter(&folder, target.map(Str::as_str)).into();
            }
            Some((name, _)) if name == "popd" => self.folder = Str::default(),
            None if command.outputs.is_empty() => return,
            _ => {}
        }
        self.pipelines.push(Pipeline { commands, condition, folder });
    }

    fn command(
        &mut self,
        simple: &'a ast::SimpleCommand,
        statement: &'a Stmt,
        condition: Condition,
    ) -> Command {
        let name = Some(&simple.name).filter(|name| !name.span.slice(self.source).is_empty());
        let words =
            name.into_iter().chain(&simple.args).map(|word| self.word(word, condition).into());
        let mut command = Command { words: words.collect(), ..Command::default() };
        self.redirect(statement, &mut command, condition);
        command
    }

    fn redirect(&mut self, statement: &'a Stmt, command: &mut Command, condition: Condition) {
        for redirect in &statement.redirects {
            let word = redirect.word_target().map(|word| self.word(word, condition));
            match redirect.kind {
                RedirectKind::HereDoc | RedirectKind::HereDocStrip => {
                    let text = redirect.heredoc().map(|heredoc| heredoc.body.render(self.source));
                    command.input = text.map(markers::restore);
                }
                RedirectKind::HereString => command.input = word,
                RedirectKind::Input => command.input_file = word,
                RedirectKind::DupOutput | RedirectKind::DupInput | RedirectKind::ReadWrite => {}
                kind => {
                    let appends = kind == RedirectKind::Append;
                    command.outputs.extend(word.map(|path| Output { path, appends }));
                }
            }
        }
    }

    fn assign(&mut self, assignment: &'a ast::Assignment, condition: Condition) {
        let name = assignment.target.name.as_str();
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => Some(self.word(word, condition)),
            ast::AssignmentValue::Compound(_) => None,
        };
        let is_certain = !assignment.append && condition <= Condition::AfterSuccess;
        match value.filter(|value| is_certain && value.len() <= MAX_VALUE_BYTES) {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(name),
        };
    }

    fn word(&mut self, word: &'a ast::Word, condition: Condition) -> String {
        let mut text = String::new();
        self.expand(&word.parts, false, condition, &mut text);
        markers::restore(text)
    }

    fn expand(
        &mut self,
        parts: &'a [WordPartNode],
        is_quoted: bool,
        condition: Condition,
        text: &mut String,
    ) {
        for WordPartNode { kind, span } in parts {
            match kind {
                WordPart::Literal(literal) => {
                    unescape(literal.syntax_str(self.source, *span), is_quoted, text)
                }
                WordPart::SingleQuoted { value, .. } => text.push_str(value.slice(self.source)),
                WordPart::DoubleQuoted { parts, .. } => self.expand(parts, true, condition, text),
                WordPart::CommandSubstitution { body, .. } => {
                    let first = self.pipelines.len();
                    self.subshell(body, condition);
                    text.push_str(substitution(&self.pipelines[first..]));
                }
                _ => {
                    let name = span
                        .slice(self.source)
                        .trim_start_matches(['$', '{'])
                        .trim_end_matches('}');
                    let unknown = || format!("${}", if name.len() < 40 { name } else { "" });
                    text.push_str(&self.variables.get(name).cloned().unwrap_or_else(unknown));
                }
            }
        }
    }
}

/// Appends a literal without its escapes. A backslash before a letter stays, as it is far more often
/// part of a Windows path than an escape.
pub(super) fn unescape(mut literal: &str, is_quoted: bool, text: &mut String) {
    let is_escaped =
        |next: &char| if is_quoted { "\"\\$`\n".contains(*next) } else { !next.is_alphanumeric() };
    while let Some((before, after)) = literal.split_once('\\') {
        let escaped = after.chars().next().filter(is_escaped);
        text.push_str(before);
        text.extend(Some(escaped.unwrap_or('\\')).filter(|&it| it != '\n'));
        literal = &after[escaped.map_or(0, char::len_utf8)..];
    }
    text.push_str(literal);
}

/// What `$(…)` expands to, as far as it matters for a path.
fn substitution(pipelines: &[Pipeline]) -> &'static str {
    match pipelines.last().and_then(|it| it.commands[0].words.first()).map(Str::as_str) {
        Some("mktemp") => paths::TEMPORARY_NAME,
        Some("pwd") => ".",
        _ => "$()",
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        " ", " ", " ", " ", "ls", "cd a", "./b.sh", "-n", "x=1", "*.py", "a:b,c@d%e+f", "~", "2", "''",
        "'a $b\n\"'", r#""a 'b' \| c\.""#, r#""a\"b""#, r#""\\""#, "\"", "\\", "$", " && ", " || ", " | ", ";", "\n", " 2>&1",
        " 2>/dev/null", "exit", "if", "time", "&", " > o", " >> 'p q'", ">", " <<'E'", " << \"E\"", "\nE", "\nE\n",
        " <<'E'\n$a \\\n\té\nE\n", "'é'", " CI=1", "; A_1=", "; P=/a:$P ",
    ];

    #[test]
    fn a_usual_script_is_plain() {
        assert!(plain::split("cd a && sed -n '1,9p' b.py 2>&1 | grep \"x\\|y\"; ls").is_some());
        assert!(plain::split("cat <<'END' > a.py\nprint(1)\nEND\npython a.py >> log").is_some());
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn the_shortcut_agrees_with_the_grammar(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..10)) {
            let script = format!("ls {}", pieces.concat());
            prop_assert_eq!(format!("{:?}", parse(&script, "w")), format!("{:?}", parse_fully(&script, "w")));
        }
    }
}
