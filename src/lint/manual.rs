//! The rules' documentation, as Markdown and as text for a terminal.

use std::fmt::Write;

use super::{Docs, Rule, RuleId};

const WIDTH: usize = 80;

const INTRODUCTION: &str = "\
# Rules

An error fails `turnlint check`, a warning fails it under `--strict`, and a note prints only with
`-v`. Change a rule's level in [`turnlint.toml`](configuration.md), or choose rules with `--select`
and `--ignore`. `turnlint explain RULE` prints a rule's section, and `turnlint explain --markdown`
writes this page from the rules' source.
";

fn rules() -> impl Iterator<Item = &'static Rule> {
    RuleId::ALL.iter().map(|id| id.rule())
}

/// The text of docs/rules.md.
pub fn page() -> String {
    let mut page =
        format!("{INTRODUCTION}\n| Rule | Category | Level | Flags |\n|---|---|---|---|\n");
    for id in RuleId::ALL {
        let (rule, category) = (id.rule(), id.category().name());
        let (name, what) = (rule.name, rule.docs.what.replace('|', "\\|"));
        let _ = writeln!(page, "| [`{name}`](#{name}) | {category} | {} | {what} |", level(rule));
    }
    rules().fold(page, |page, rule| page + "\n" + &section(rule))
}

pub fn section(rule: &Rule) -> String {
    let Docs { what, why, bad, good, fix } = rule.docs;
    let [bad, good] = [bad, good].map(|example| {
        let language = if example.starts_with(['[', '{']) { "json" } else { "markdown" };
        let fence = if example.contains("```") { "````" } else { "```" };
        format!("{fence}{language}\n{}\n{fence}", example.trim_end())
    });
    let (name, level) = (rule.name, level(rule));
    format!(
        "## {name}\n\n{what} Level: {level}.\n\n{why}\n\nFlagged:\n\n{bad}\n\nAccepted:\n\n{good}\n\n\
         **Fix.** {fix}\n"
    )
}

/// Lists every rule with its level and summary.
pub fn list() -> String {
    let width = rules().map(|rule| rule.name.len()).max().unwrap_or(0);
    let entry = |rule: &Rule| {
        let level = if rule.on_by_default { rule.level.name() } else { "off" };
        let label = format!("{:width$}  {level:7}  ", rule.name);
        let margin = " ".repeat(label.len());
        let options = wrapping(WIDTH + 20).initial_indent(&label).subsequent_indent(&margin);
        textwrap::fill(rule.docs.what, options) + "\n"
    };
    rules().map(entry).collect()
}

/// A rule's documentation for a terminal, with bold headings.
pub fn text(rule: &Rule) -> String {
    let Docs { what, why, bad, good, fix } = rule.docs;
    let prose = |text| textwrap::indent(&textwrap::fill(text, wrapping(WIDTH - 2)), "  ");
    let example = |text: &str| textwrap::indent(text.trim_end(), "  ");
    let parts = [
        ("What it flags", prose(what)),
        ("Why it matters", prose(why)),
        ("Flagged", example(bad)),
        ("Accepted", example(good)),
        ("Fix", prose(fix)),
    ];
    let bold = anstyle::Style::new().bold();
    let title = format!("{bold}{}{bold:#} ({})\n", rule.name, level(rule));
    parts.iter().fold(title, |all, (name, body)| format!("{all}\n{bold}{name}{bold:#}\n{body}\n"))
}

/// Wraps only at spaces, so that flags and rule names are not split at hyphens.
fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

fn level(rule: &Rule) -> String {
    format!("{}{}", rule.level.name(), if rule.on_by_default { "" } else { ", off by default" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;
    use crate::lint::Check;
    use crate::recording::Recording;

    #[test]
    fn each_bad_example_breaks_its_rule_and_each_good_one_none() {
        let mut settings = Settings::default();
        settings.rules.levels.extend(RuleId::ALL.iter().map(|&id| (id, Some(id.rule().level))));
        let broken = |example: &str| -> Vec<_> {
            let recording = Recording::read(example.as_bytes(), None, settings.clone()).unwrap();
            recording.findings().iter().map(|finding| finding.rule.name()).collect()
        };
        // Lessons need a folder, and their own tests build the examples of their rules.
        for rule in rules().filter(|rule| !matches!(rule.check, Check::Lesson)) {
            assert_eq!(broken(rule.docs.bad), [rule.name], "the bad example");
            assert_eq!(broken(rule.docs.good), [""; 0], "the good example of {}", rule.name);
        }
    }
}
