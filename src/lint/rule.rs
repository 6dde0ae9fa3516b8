//! What a rule consists of, and how rules are looked up and configured.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Context, FileContext, Finding, Level, RuleId, Scope};
use crate::formats::schema::validator::Validator;
use crate::model::ProblemKind;
use crate::privacy::Kind;
use crate::text::{nearest, printable_lines, quote};

/// Which rules run, and how.
#[derive(Clone, Debug, Default)]
pub struct RuleSettings {
    /// The rules whose level is not their default; `None` turns one off.
    pub levels: HashMap<RuleId, Option<Level>>,
    /// Calls at the very end need no result yet.
    pub allow_pending: bool,
    /// The user's own JSON Schema, which each top-level value must match too.
    pub custom_schema: Option<Arc<Validator>>,
}

pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub on_by_default: bool,
    pub docs: Docs,
    pub check: Check,
}

/// The rule's section of the manual, in Markdown.
pub struct Docs {
    /// One sentence on what it flags.
    pub what: &'static str,
    pub why: &'static str,
    /// A file that the rule flags. `good` is the same file fixed, and a test lints both.
    pub bad: &'static str,
    pub good: &'static str,
    pub fix: &'static str,
}

/// What a rule looks at, with the function that checks it.
pub enum Check {
    /// Reports the reader's problems of this kind.
    Reading(ProblemKind),
    File(fn(&FileContext<'_>, &mut Vec<Finding>)),
    Conversation(fn(&Context<'_>, &mut Vec<Finding>)),
    /// Runs on the calls and results of the timeline, and of each request that rearranges them.
    Pairing(fn(&Scope<'_>, &mut Vec<Finding>)),
    /// Checked by `course`, on a lesson. Its examples are Markdown.
    Lesson,
}

/// A name that no rule has.
#[derive(Debug, thiserror::Error)]
#[error("{}; {}", self.message(), self.help())]
pub struct UnknownRule(String);

impl UnknownRule {
    pub fn message(&self) -> String {
        printable_lines(&format!("unknown rule {}", quote(&self.0)))
    }

    pub fn help(&self) -> String {
        let near = nearest(&self.0, RuleId::ALL.iter().map(|id| id.name()));
        near.map_or("`turnlint explain` lists them".into(), |near| {
            format!("did you mean `{near}`?")
        })
    }
}

impl std::str::FromStr for RuleId {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        Self::ALL
            .iter()
            .copied()
            .find(|id| id.name() == name)
            .ok_or_else(|| UnknownRule(name.into()))
    }
}

impl RuleId {
    /// True for a rule whose findings mean that part of a file was not read.
    pub fn reports_damage(self) -> bool {
        matches!(self.rule().check, Check::Reading(kind) if kind.loses_content())
    }

    pub fn name(self) -> &'static str {
        self.rule().name
    }

    /// The rule that reports text of this kind.
    pub fn reporting(kind: Kind) -> Self {
        match kind {
            Kind::Secret | Kind::Denied => Self::Secret,
            Kind::Email => Self::Email,
            Kind::HomePath => Self::HomePath,
            Kind::HiddenText => Self::HiddenText,
            Kind::Marker => Self::UndeclaredRedaction,
        }
    }

    /// The rule's level under `settings`, or `None` if it is turned off.
    pub fn level_in(self, settings: &RuleSettings) -> Option<Level> {
        let Rule { on_by_default, level, .. } = *self.rule();
        settings.levels.get(&self).copied().unwrap_or(on_by_default.then_some(level))
    }

    /// Calls `check`, and sets this rule and its level on the findings that it adds.
    pub fn run(
        self,
        settings: &RuleSettings,
        findings: &mut Vec<Finding>,
        check: impl FnOnce(&mut Vec<Finding>),
    ) {
        let first = findings.len();
        check(findings);
        for finding in &mut findings[first..] {
            let chosen = settings.levels.get(&self).copied().flatten();
            finding.level = chosen.unwrap_or(finding.level.min(self.rule().level));
            finding.rule = self;
        }
    }
}
