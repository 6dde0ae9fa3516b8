//! `turnlint.toml`, from its text to settings.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Settings;
use super::table::{self, Field, Outcome};
use crate::lint::{self, Level};
use crate::privacy::Entry;
use crate::text::{nearest, quote};

/// The parser is recursive, and this much is safe on every thread's stack.
pub const DEEPEST_NESTING: u64 = 1024;
pub const LEVELS: [&str; 4] = ["off", "note", "warning", "error"];

/// One file's contents. Paths given to it are relative to the file's folder.
#[derive(Clone, Debug, Default)]
pub struct Config {
    settings: Settings,
    exclude: Option<Gitignore>,
    overrides: Vec<(Gitignore, Layer)>,
}

/// What can differ from path to path.
#[derive(Clone, Debug, Default)]
struct Layer {
    levels: Vec<(&'static str, Option<Level>)>,
    allow_pending: Option<bool>,
    allow: Vec<Entry>,
    deny: Vec<Entry>,
}

impl Config {
    pub fn parse(text: &str) -> Outcome<Self> {
        let root = table::parse(text)?;
        let keys = [
            "exclude",
            "allow-pending",
            "rules",
            "privacy",
            "overrides",
            "course",
            "limits",
            "tools",
            "texts",
        ];
        let [exclude, allow_pending, rules, privacy, overrides, course, limits, tools, texts] =
            Field::root(&root).with_keys(keys)?;
        let mut config = Self { exclude: exclude.map(patterns).transpose()?, ..Self::default() };
        Layer::read(rules, allow_pending, privacy)?.apply(&mut config.settings);
        for item in overrides.map(|list| list.items()).transpose()?.into_iter().flatten() {
            config.overrides.push(read_override(item)?);
        }
        let [title] = section(course, ["title"])?;
        config.settings.course_title =
            title.map(|title| title.text()).transpose()?.map(str::to_owned);
        config.read_limits(limits)?;
        config.read_vocabulary(tools, texts)?;
        Ok(config)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| matches(patterns, path))
    }

    /// `None` is for an input that has no path under the folder, to which no override applies.
    pub fn settings(&self, path: Option<&Path>) -> Settings {
        let mut settings = self.settings.clone();
        for (patterns, layer) in &self.overrides {
            if path.is_some_and(|path| matches(patterns, path)) {
                layer.apply(&mut settings);
            }
        }
        settings
    }

    fn read_limits(&mut self, limits: Option<Field<'_>>) -> Outcome<()> {
        let [nesting, value, file] = section(limits, ["nesting", "value", "file"])?;
        let limits = &mut self.settings.read.limits;
        if let Some(nesting) = nesting {
            let depth =
                nesting.whole_number().filter(|depth| (1..=DEEPEST_NESTING).contains(depth));
            let range = format!("a whole number from 1 to {DEEPEST_NESTING}");
            let help = format!("the default is {}", limits.nesting);
            limits.nesting = depth.ok_or_else(|| nesting.must_be(&range, help))? as usize;
        }
        limits.value = value.map_or(Ok(limits.value), |size| size.size())?;
        limits.file = file.map_or(Ok(limits.file), |size| size.size())?;
        Ok(())
    }

    fn read_vocabulary(
        &mut self,
        tools: Option<Field<'_>>,
        texts: Option<Field<'_>>,
    ) -> Outcome<()> {
        let [edit, test, closing] = section(tools, ["edit", "test", "closing"])?;
        let [refusal, injected] = section(texts, ["refusal", "injected"])?;
        let words = |list: Option<Field<'_>>| list.map_or(Ok(Vec::new()), |list| list.texts());
        let vocabulary = &mut self.settings.vocabulary;
        vocabulary.edit_tools = words(edit)?;
        vocabulary.test_tools = words(test)?;
        vocabulary.closing_tools = words(closing)?;
        vocabulary.refusal_texts = words(refusal)?;
        vocabulary.injected_texts = words(injected)?;
        Ok(())
    }
}

impl Layer {
    fn read(
        rules: Option<Field<'_>>,
        allow_pending: Option<Field<'_>>,
        privacy: Option<Field<'_>>,
    ) -> Outcome<Self> {
        let rules = rules.map_or(Ok(Vec::new()), |rules| rules.fields())?;
        let [allow, deny] = section(privacy, ["allow", "deny"])?;
        let entries = |list: Option<Field<'_>>| {
            list.map_or(Ok(Vec::new()), |list| list.items()?.map(entry).collect())
        };
        Ok(Self {
            levels: rules.into_iter().map(level).collect::<Outcome<_>>()?,
            allow_pending: allow_pending.map(|flag| flag.flag()).transpose()?,
            allow: entries(allow)?,
            deny: entries(deny)?,
        })
    }

    fn apply(&self, settings: &mut Settings) {
        settings.rules.levels.extend(self.levels.iter().copied());
        settings.rules.allow_pending = self.allow_pending.unwrap_or(settings.rules.allow_pending);
        settings.privacy.allow.extend(self.allow.iter().cloned());
        settings.privacy.deny.extend(self.deny.iter().cloned());
    }
}

fn section<'a, const N: usize>(
    table: Option<Field<'a>>,
    keys: [&str; N],
) -> Outcome<[Option<Field<'a>>; N]> {
    table.map_or(Ok([None; N]), |table| table.with_keys(keys))
}

fn read_override(item: Field<'_>) -> Outcome<(Gitignore, Layer)> {
    let [paths, rules, allow_pending, privacy] =
        item.with_keys(["paths", "rules", "allow-pending", "privacy"])?;
    let paths = paths.ok_or_else(|| {
        item.wrong("this override has no `paths`", "add a line such as `paths = [\"drafts/\"]`")
    })?;
    Ok((patterns(paths)?, Layer::read(rules, allow_pending, privacy)?))
}

fn level(field: Field<'_>) -> Outcome<(&'static str, Option<Level>)> {
    let names: Vec<_> = lint::RULES.iter().map(|rule| rule.name).collect();
    let rule = names.iter().find(|name| **name == field.key);
    let rule = rule.ok_or_else(|| field.unknown("rule", &names))?;
    let level = match field.text().unwrap_or_default() {
        "off" => None,
        "note" => Some(Level::Note),
        "warning" => Some(Level::Warning),
        "error" => Some(Level::Error),
        other => {
            let near = LEVELS.into_iter().find(|level| other.len() > 2 && level.starts_with(other));
            let help = match near.or_else(|| nearest(other, LEVELS)) {
                Some(near) => format!("did you mean \"{near}\"?"),
                None => format!("write, for example, `{rule} = \"off\"`"),
            };
            return Err(field.must_be("\"off\", \"note\", \"warning\" or \"error\"", help));
        }
    };
    Ok((rule, level))
}

/// A literal, or a table with `text` or `pattern` and perhaps a `reason`.
fn entry(item: Field<'_>) -> Outcome<Entry> {
    let [text, pattern, reason] = match item.is_table() {
        true => item.with_keys(["text", "pattern", "reason"])?,
        false => [Some(item), None, None],
    };
    let entry = match (text, pattern) {
        (Some(text), None) => Entry::literal(text.text()?),
        (None, Some(pattern)) => Entry::pattern(pattern.text()?),
        _ => {
            return Err(
                item.wrong("an entry needs either `text` or `pattern`", "give it one of them")
            );
        }
    };
    let entry = entry.map_err(|cause| {
        let help = "patterns are regular expressions without look-around or back-references";
        pattern.unwrap_or(item).wrong(cause, help)
    })?;
    let Some(reason) = reason else { return Ok(entry) };
    entry.called(reason.text()?).ok_or_else(|| {
        let help = "use up to 60 letters, digits, spaces and hyphens, as in \"host name\"";
        reason.wrong("this reason could not stand in a `[REDACTED: …]` marker", help)
    })
}

fn patterns(list: Field<'_>) -> Outcome<Gitignore> {
    const HELP: &str = "write it as in a .gitignore file: `drafts/`, `*.raw.jsonl`";
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for item in list.items()? {
        let pattern = item.text()?;
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        builder
            .add_line(None, anchored.unwrap_or(pattern))
            .map_err(|_| item.wrong(format!("{} is not a path pattern", quote(pattern)), HELP))?;
    }
    builder.build().map_err(|error| list.wrong(error.to_string(), HELP))
}

fn matches(patterns: &Gitignore, path: &Path) -> bool {
    !path.has_root() && patterns.matched_path_or_any_parents(path, false).is_ignore()
}
