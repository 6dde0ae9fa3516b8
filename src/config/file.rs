//! The tables of `turnlint.toml`, as they are written.
//!
//! The doc comments on these types are the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::schema::{rules_schema, size_schema, strings_schema};

/// The highest `limits.nesting`. The JSON parser is recursive, and this fits every thread's stack.
pub const MAX_NESTING: u64 = 1024;

pub type Rules = BTreeMap<Spanned<String>, RuleLevel>;

/// The configuration of turnlint. Paths are relative to the folder of this file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "turnlint.toml")]
pub struct File {
    /// Paths to leave out when a folder is searched, written as in .gitignore.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Spanned<String>>,
    /// Calls at the very end need no result.
    pub allow_pending: bool,
    /// The level of each rule.
    #[schemars(schema_with = "rules_schema")]
    pub rules: Rules,
    /// Your own lists of private and public text.
    pub privacy: Privacy,
    /// Different settings for some paths. Later ones win.
    pub overrides: Vec<Override>,
    /// The course that `turnlint build` makes.
    pub course: Course,
    /// More names for the sections of a lesson.
    pub headings: Headings,
    /// Replacements for the words on a page. `turnlint strings` lists them.
    #[schemars(schema_with = "strings_schema")]
    pub strings: BTreeMap<Spanned<String>, serde_json::Value>,
    /// The largest input that turnlint reads.
    pub limits: Limits,
    /// Names to add to the built-in tables of tools.
    pub tools: Tools,
    /// Texts to add to the built-in tables.
    pub texts: Texts,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Override {
    /// The files that these settings apply to, written as in .gitignore.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<Spanned<String>>,
    /// The level of each rule.
    #[serde(default)]
    #[schemars(schema_with = "rules_schema")]
    pub rules: Rules,
    /// Calls at the very end need no result.
    pub allow_pending: Option<bool>,
    /// Entries to add to the top-level lists.
    #[serde(default)]
    pub privacy: Privacy,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Privacy {
    /// Text that only looks private.
    #[schemars(with = "Vec<EntryTable>")]
    pub allow: Vec<Spanned<PrivacyEntry>>,
    /// Text that is private, such as a name or a host.
    #[schemars(with = "Vec<EntryTable>")]
    pub deny: Vec<Spanned<PrivacyEntry>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Course {
    /// The title of the course.
    pub title: Option<String>,
    /// How many lessons the whole course has: the M of "Lesson N of M".
    #[schemars(with = "Option<u64>", range(min = 1))]
    pub lessons: Option<Spanned<serde_json::Value>>,
    /// The course's own keys of front matter, which templates get and Markdown output keeps.
    pub front_matter: Vec<String>,
    /// The language of the pages, such as "es" or "pt-BR".
    #[schemars(with = "Option<String>")]
    pub language: Option<Spanned<String>>,
    /// If false, the index and the outline give no verdict away.
    pub spoilers: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Headings {
    /// Headings that start an exercise.
    pub task: Vec<String>,
    /// Headings that start a hint.
    pub hint: Vec<String>,
    /// Headings that start a solution.
    pub solution: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// How deep arrays and objects may nest.
    #[schemars(with = "Option<u64>", range(min = 1, max = MAX_NESTING))]
    pub nesting: Option<Spanned<serde_json::Value>>,
    /// The size of one top-level JSON value. Bytes, or a text such as "64 MiB".
    #[schemars(default, schema_with = "size_schema")]
    pub value: Option<Spanned<serde_json::Value>>,
    /// The size of one file after decompression. Bytes, or a text such as "64 MiB".
    #[schemars(default, schema_with = "size_schema")]
    pub file: Option<Spanned<serde_json::Value>>,
    /// How many items one array may have. A file may have four times as many keys and values,
    /// and one more for every 24 bytes of it.
    pub items: Option<std::num::NonZeroU64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    /// Tools that change files.
    pub edit: Vec<String>,
    /// Tools that run tests.
    pub test: Vec<String>,
    /// Tools that end a run, and so need no result.
    pub closing: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Texts {
    /// Texts that mark a result as a refusal.
    pub refusal: Vec<String>,
    /// Texts that identify a user message as added by the agent, not typed by a person.
    pub injected: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub enum RuleLevel {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum PrivacyEntry {
    Text(String),
    Table(EntryTable),
}

/// A text that matches in any letter case, or a table with either `text` or `pattern`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("type" = ["string", "object"], "minLength" = 1, "if" = {"type": "object"}))]
#[schemars(extend("then" = {"oneOf": [{"required": ["text"]}, {"required": ["pattern"]}]}))]
pub struct EntryTable {
    /// Matches in any letter case.
    pub text: Option<String>,
    /// A regular expression, without look-around.
    pub pattern: Option<String>,
    /// What the marker calls a match: letters, digits, spaces and hyphens.
    pub reason: Option<String>,
}
