//! Turns the text of `turnlint.toml` into settings, and checks what its types cannot express.

use std::ops::Range;
use std::path::Path;

use bytesize::ByteSize;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::error::{ConfigError, error, explain};
use super::file::{EntryTable, File, MAX_NESTING, Privacy, PrivacyEntry, RuleLevel, Rules};
use super::schema::SIZE_PATTERN;
use super::{CourseSettings, Settings};
use crate::lint::{Level, RuleId};
use crate::privacy::Pattern;
use crate::text::quote;

type Result<T> = std::result::Result<T, ConfigError>;

/// A valid `turnlint.toml`. Paths passed to it are relative to the file's folder.
#[derive(Clone, Debug, Default)]
pub struct Config {
    settings: Settings,
    exclude: Option<Gitignore>,
    overrides: Vec<(Gitignore, Layer)>,
}

/// The settings that can differ from path to path.
#[derive(Clone, Debug)]
struct Layer {
    levels: Vec<(RuleId, Option<Level>)>,
    allow_pending: Option<bool>,
    allow: Vec<Pattern>,
    deny: Vec<Pattern>,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let file = deserialize(text)?;
        let course = CourseSettings::new(file.course, file.headings, file.strings)?.into();
        let mut settings = Settings { course, ..Settings::default() };
        Layer::new(file.rules, Some(file.allow_pending), file.privacy)?.apply(&mut settings);
        let limits = &mut settings.read.limits;
        limits.nesting = file.limits.nesting.map_or(Ok(limits.nesting), nesting)?;
        limits.value = file.limits.value.map_or(Ok(limits.value), |it| size("value", it))?;
        limits.file = file.limits.file.map_or(Ok(limits.file), |it| size("file", it))?;
        limits.items = file.limits.items.map_or(limits.items, u64::from);
        settings.vocabulary.edit_tools = file.tools.edit;
        settings.vocabulary.test_tools = file.tools.test;
        settings.vocabulary.closing_tools = file.tools.closing;
        settings.vocabulary.refusal_texts = file.texts.refusal;
        settings.vocabulary.injected_texts = file.texts.injected;
        let overrides = file.overrides.into_iter().map(|it| {
            Ok((patterns(&it.paths)?, Layer::new(it.rules, it.allow_pending, it.privacy)?))
        });
        let overrides = overrides.collect::<Result<_>>()?;
        Ok(Self { settings, exclude: Some(patterns(&file.exclude)?), overrides })
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| matches(patterns, path))
    }

    /// Returns the settings for `path`. `None` is for an input outside the folder, to which no
    /// override applies.
    pub fn settings(&self, path: Option<&Path>) -> Settings {
        let mut settings = self.settings.clone();
        for (patterns, layer) in &self.overrides {
            if path.is_some_and(|path| matches(patterns, path)) {
                layer.apply(&mut settings);
            }
        }
        settings
    }
}

impl Layer {
    fn new(rules: Rules, allow_pending: Option<bool>, privacy: Privacy) -> Result<Self> {
        let levels = rules.into_iter().map(rule_level).collect::<Result<_>>()?;
        let entries = |list: Vec<_>| list.into_iter().map(privacy_entry).collect::<Result<_>>();
        Ok(Self {
            levels,
            allow_pending,
            allow: entries(privacy.allow)?,
            deny: entries(privacy.deny)?,
        })
    }

    fn apply(&self, settings: &mut Settings) {
        settings.rules.levels.extend(self.levels.iter().copied());
        settings.rules.allow_pending = self.allow_pending.unwrap_or(settings.rules.allow_pending);
        settings.privacy.allow.extend(self.allow.iter().cloned());
        settings.privacy.deny.extend(self.deny.iter().cloned());
    }
}

/// Parses TOML into its tables. Only an invalid file pays for the schema.
fn deserialize(text: &str) -> Result<File> {
    let invalid = |cause: toml::de::Error| {
        let message = format!("this is not valid TOML: {}", cause.message());
        let help = "text needs quotes; a pattern or a Windows path is easiest in 'single quotes'";
        error(cause.span().unwrap_or_default(), &message, help)
    };
    let root = DeTable::parse(text).map_err(invalid)?;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    if let Some(place) = find_empty_text(&root) {
        return Err(error(place, "this text is empty", "fill it in, or remove it"));
    }
    let file = File::deserialize(ValueDeserializer::from(root.clone())).map_err(invalid);
    // Serde fills a struct from a list too, so it accepts `course = ["Title"]`.
    let is_list = |key| root.get_ref().get(key).is_some_and(|value| value.get_ref().is_array());
    let tables = ["privacy", "course", "headings", "limits", "tools", "texts"];
    if file.is_err() || tables.into_iter().any(is_list) {
        return explain(text, &root).map_or(file, Err);
    }
    file
}

/// Finds an empty string, which no key accepts: as a name or a pattern it would match everything.
fn find_empty_text(value: &Spanned<DeValue<'_>>) -> Option<Range<usize>> {
    match value.get_ref() {
        DeValue::Array(items) => items.iter().find_map(find_empty_text),
        DeValue::Table(table) => table.values().find_map(find_empty_text),
        other => (other.as_str() == Some("")).then(|| value.span()),
    }
}

/// Looks up a rule by name, and converts its level; "off" is `None`.
fn rule_level((name, level): (Spanned<String>, RuleLevel)) -> Result<(RuleId, Option<Level>)> {
    let rule = name.get_ref().parse::<RuleId>();
    let rule = rule.map_err(|cause| error(name.span(), &cause.message(), &cause.help()))?;
    let level = match level {
        RuleLevel::Off => None,
        RuleLevel::Note => Some(Level::Note),
        RuleLevel::Warning => Some(Level::Warning),
        RuleLevel::Error => Some(Level::Error),
    };
    Ok((rule, level))
}

/// Compiles one item of `privacy.allow` or `privacy.deny`.
fn privacy_entry(entry: Spanned<PrivacyEntry>) -> Result<Pattern> {
    let place = entry.span();
    let fail = |message: &str, help: &str| error(place.clone(), message, help);
    let table = match entry.into_inner() {
        PrivacyEntry::Text(text) => EntryTable { text: Some(text), ..EntryTable::default() },
        PrivacyEntry::Table(table) => table,
    };
    let help = "patterns are regular expressions without look-around or back-references";
    let entry = match (table.text, table.pattern) {
        (Some(text), None) => Pattern::literal(&text).map_err(|cause| fail(&cause, "remove it")),
        (None, Some(pattern)) => Pattern::regex(&pattern).map_err(|cause| fail(&cause, help)),
        _ => Err(fail("an entry needs either `text` or `pattern`", "give it one of them")),
    }?;
    let Some(reason) = table.reason else { return Ok(entry) };
    let help = "use up to 60 letters, digits, spaces and hyphens, as in \"host name\"";
    entry.with_reason(&reason).ok_or_else(|| fail("`reason` cannot be shown in a marker", help))
}

/// Reads `limits.nesting`.
fn nesting(value: Spanned<Value>) -> Result<usize> {
    let depth = value.get_ref().as_u64().filter(|depth| (1..=MAX_NESTING).contains(depth));
    let help = format!("write a whole number from 1 to {MAX_NESTING}");
    Ok(depth.ok_or_else(|| error(value.span(), "invalid `nesting`", &help))? as usize)
}

/// Reads a number of bytes, or a text such as `"64 MiB"`.
fn size(key: &str, value: Spanned<Value>) -> Result<u64> {
    // `ByteSize` alone would also take "64 Mb" and "64 m", as megabytes.
    let is_size = |text: &&str| Regex::new(SIZE_PATTERN).is_ok_and(|size| size.is_match(text));
    let from_text = || Some(value.get_ref().as_str().filter(is_size)?.parse::<ByteSize>().ok()?.0);
    let bytes =
        value.get_ref().as_u64().or_else(from_text).filter(|bytes| (1..u64::MAX).contains(bytes));
    let help = "write a number of bytes, or a text such as \"64 MiB\"";
    bytes.ok_or_else(|| error(value.span(), &format!("invalid size for `{key}`"), help))
}

/// Compiles patterns that are written as in `.gitignore`.
fn patterns(list: &[Spanned<String>]) -> Result<Gitignore> {
    const HELP: &str = "write it as in a .gitignore file: `drafts/`, `*.raw.jsonl`";
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for item in list {
        let pattern = item.get_ref();
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        builder.add_line(None, anchored.unwrap_or(pattern)).map_err(|_| {
            error(item.span(), &format!("{} is not a path pattern", quote(pattern)), HELP)
        })?;
    }
    builder.build().map_err(|cause| error(list[0].span(), &cause.to_string(), HELP))
}

/// True if a pattern matches the relative `path`, or a folder above it.
fn matches(patterns: &Gitignore, path: &Path) -> bool {
    !path.has_root() && patterns.matched_path_or_any_parents(path, false).is_ignore()
}
