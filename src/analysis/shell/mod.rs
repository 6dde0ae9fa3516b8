//! Splits a shell script into simple commands. Nothing is expanded, and nothing is run.

pub mod effects;
pub mod file_commands;
pub mod python;

use std::mem::take;

#[derive(Debug, Default, PartialEq)]
pub struct Command {
    /// The program and its arguments, with quotes removed.
    pub words: Vec<String>,
    /// The files that its output is redirected to.
    pub outputs: Vec<String>,
    /// The text of its here-document or here-string.
    pub input: Option<String>,
    /// Its output is piped to the next command.
    pub piped: bool,
    /// It follows `&&`.
    pub needs_success: bool,
    /// The scripts of its `$(…)`.
    pub substitutions: Vec<String>,
    /// The id of the enclosing `( … )` subshell, or 0 at the top level.
    pub subshell: usize,
}

pub fn commands(script: &str) -> Vec<Command> {
    let mut lexer = Lexer { rest: script, ..Lexer::default() };
    while let Some(character) = lexer.rest.chars().next() {
        lexer.advance(character);
    }
    lexer.end_command();
    lexer.commands
}

/// Joins an argument vector into a quoted shell script. For `bash -lc SCRIPT`, returns `SCRIPT`.
pub fn script_of(words: &[&str]) -> String {
    if let Some(script) = inner_script(words) {
        return script.to_owned();
    }
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,".contains(c);
    let quoted = words.iter().map(|word| match word.chars().all(is_plain) && !word.is_empty() {
        true => (*word).to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// The script argument of a command such as `sh -c SCRIPT`.
pub fn inner_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    let (shell, arguments) = words.split_first()?;
    let shells = ["sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd"];
    if !shells.contains(&program_name(shell)) {
        return None;
    }
    let takes_script = |flag: &&str| {
        ["-Command", "/c", "/C"].contains(flag)
            || flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c')
    };
    arguments.get(arguments.iter().position(takes_script)? + 1).copied()
}

/// A program's name without folder or `.exe`: `pytest` for `.venv/bin/pytest` or `pytest.exe`.
pub fn program_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}

#[derive(Default)]
struct Lexer<'a> {
    rest: &'a str,
    commands: Vec<Command>,
    current: Command,
    /// The here-documents that start on the next line: each one's command index and delimiter.
    heredocs: Vec<(usize, String)>,
    /// Inside `[[ … ]]`, where `>` is a comparison and not a redirection.
    in_condition: bool,
    /// The last command was followed by `&&`.
    after_and: bool,
    open_subshells: Vec<usize>,
    subshells: usize,
}

impl Lexer<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn advance(&mut self, character: char) {
        if self.eat("\\\n") || self.eat(" ") || self.eat("\t") || self.eat("\r") {
        } else if character == '#' {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        } else if self.eat("\n") {
            self.end_command();
            self.read_heredocs();
        } else if self.eat("((") {
            self.rest = self.rest.split_once("))").map_or("", |(_, rest)| rest);
        } else if self.eat("<<<") {
            self.current.input = Some(self.word());
        } else if self.eat("<<-") || self.eat("<<") {
            let delimiter = self.word();
            self.heredocs.push((self.commands.len(), delimiter));
        } else if self.eat(">&") || self.eat("<&") || self.eat("<") {
            self.word();
        } else if ["&>>", "&>", ">>", ">|", ">"].iter().any(|operator| self.eat(operator)) {
            let target = self.word();
            if !self.in_condition && !target.is_empty() {
                self.current.outputs.push(target);
            }
        } else if self.eat("&&") {
            self.end_command();
            self.after_and = true;
        } else if self.eat("(") {
            self.end_command();
            self.subshells += 1;
            self.open_subshells.push(self.subshells);
        } else if self.eat(")") {
            self.end_command();
            self.open_subshells.pop();
        } else if ["||", "&", ";"].iter().any(|operator| self.eat(operator)) {
            self.end_command();
        } else if self.eat("|") {
            self.current.piped = true;
            self.end_command();
        } else {
            let word = self.word();
            self.in_condition = word == "[[" || self.in_condition && word != "]]";
            let is_descriptor = word.parse::<u8>().is_ok() && self.rest.starts_with(['>', '<']);
            if !is_descriptor {
                self.current.words.push(word);
            }
        }
    }

    fn word(&mut self) -> String {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let mut word = String::new();
        while !self.rest.starts_with([' ', '\t', '\r', '\n', ';', '&', '|', '<', '>', '(', ')']) {
            match self.next_character() {
                None => break,
                Some(quote @ ('\'' | '"')) => self.quoted(quote, &mut word),
                Some('`') => {
                    word.push('`');
                    let start = word.len();
                    self.quoted('`', &mut word);
                    self.current.substitutions.push(word[start..].to_owned());
                }
                Some('$') if self.rest.starts_with('(') => self.substitution(&mut word),
                // A backslash before a letter is far more often a Windows path than an escape.
                Some('\\') if !self.rest.starts_with(char::is_alphanumeric) => {
                    word.extend(self.next_character().filter(|&next| next != '\n'));
                }
                Some(character) => word.push(character),
            }
        }
        word
    }

    fn quoted(&mut self, quote: char, word: &mut String) {
        while let Some(character) = self.next_character().filter(|&next| next != quote) {
            match character {
                '\\' if quote != '\'' && self.rest.starts_with(['"', '\\', '$', '`']) => {
                    word.extend(self.next_character());
                }
                '$' if quote == '"' && self.rest.starts_with('(') => self.substitution(word),
                _ => word.push(character),
            }
        }
    }

    /// Keeps `$(…)` whole, as part of its word.
    fn substitution(&mut self, word: &mut String) {
        word.push('$');
        let start = word.len();
        let mut depth = 0usize;
        while let Some(character) = self.next_character() {
            word.push(character);
            match character {
                '(' => depth += 1,
                ')' if depth == 1 => {
                    self.current.substitutions.push(word[start..].to_owned());
                    return;
                }
                ')' => depth -= 1,
                _ => {}
            }
        }
    }

    fn end_command(&mut self) {
        let has_heredoc = self.heredocs.last().is_some_and(|(at, _)| *at == self.commands.len());
        let mut command = take(&mut self.current);
        if has_heredoc || !command.words.is_empty() || !command.outputs.is_empty() {
            command.needs_success = take(&mut self.after_and);
            command.subshell = self.open_subshells.last().copied().unwrap_or(0);
            self.commands.push(command);
        }
    }

    fn read_heredocs(&mut self) {
        for (index, delimiter) in take(&mut self.heredocs) {
            let mut text = String::new();
            for line in self.rest.split_inclusive('\n') {
                self.rest = &self.rest[line.len()..];
                if line.trim() == delimiter {
                    break;
                }
                text.push_str(line);
            }
            self.commands[index].input = Some(text);
        }
    }
}
