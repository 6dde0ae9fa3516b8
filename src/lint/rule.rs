//! What a rule is made of.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Context, FileContext, Finding, Level, RULES, Scope};
use crate::formats::schema::validator::Validator;
use crate::model::ProblemKind;
use crate::text::{nearest, printable_lines, quote};

/// Which rules run, and how.
#[derive(Clone, Debug, Default)]
pub struct RuleSettings {
    /// Rules whose level is not their default; `None` turns one off.
    pub levels: HashMap<&'static str, Option<Level>>,
    /// Calls at the very end need no result yet.
    pub allow_pending: bool,
    /// The user's own JSON Schema, which each top-level value must fit too.
    pub custom_schema: Option<Arc<Validator>>,
}

pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub on_by_default: bool,
    pub docs: Docs,
    pub check: Check,
}

/// The rule's page in the manual, in Markdown.
pub struct Docs {
    /// One sentence on what it flags.
    pub what: &'static str,
    pub why: &'static str,
    /// A file that it flags, and the same file mended. A test lints both.
    pub bad: &'static str,
    pub good: &'static str,
    pub fix: &'static str,
}

/// What the rule looks at.
pub enum Check {
    /// What the reader met.
    Reading(ProblemKind),
    File(fn(&FileContext<'_>, &mut Vec<Finding>)),
    Conversation(fn(&Context<'_>, &mut Vec<Finding>)),
    /// The pairs of the timeline, and of each request that sent something else.
    Pairing(fn(&Scope<'_>, &mut Vec<Finding>)),
    /// A lesson, and not a recording. Its examples are Markdown.
    Lesson,
}

impl Rule {
    /// The error names the nearest rule.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
            match nearest(name, RULES.iter().map(|rule| rule.name)) {
                Some(near) => format!(
                    "there is no rule {}; did you mean `{near}`?",
                    printable_lines(&quote(name))
                ),
                None => format!(
                    "there is no rule {}; `turnlint explain` lists them",
                    printable_lines(&quote(name))
                ),
            }
        })
    }

    /// `None` if it is turned off.
    pub fn level_in(&self, settings: &RuleSettings) -> Option<Level> {
        let default = self.on_by_default.then_some(self.level);
        settings.levels.get(self.name).copied().unwrap_or(default)
    }

    /// Puts this rule's name and level on what `check` adds to `findings`.
    pub fn run(
        &self,
        settings: &RuleSettings,
        findings: &mut Vec<Finding>,
        check: impl FnOnce(&mut Vec<Finding>),
    ) {
        let first = findings.len();
        check(findings);
        for finding in &mut findings[first..] {
            let chosen = settings.levels.get(self.name).copied().flatten();
            finding.level = chosen.unwrap_or(finding.level.min(self.level));
            finding.rule = self.name;
        }
    }
}
