//! A recording that lessons show.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::lint::Finding;
use crate::recording::Recording;
use crate::render::view;

pub struct Shown {
    pub recording: Recording,
    /// For each rule that a lesson could allow: the first lesson that shows this recording and
    /// does not allow the rule, or `None` if they all do.
    pub objector: BTreeMap<&'static str, Option<String>>,
    view: OnceLock<view::Recording>,
}

impl Shown {
    pub fn new(recording: Recording) -> Self {
        Self { recording, objector: BTreeMap::new(), view: OnceLock::new() }
    }

    /// True if every lesson that shows this recording allows `rule`.
    pub fn allows(&self, rule: &str) -> bool {
        self.objector.get(rule) == Some(&None)
    }

    /// The findings that are not allowed, each with advice on how to allow it.
    pub fn unexplained(&self) -> Vec<Finding> {
        let with_advice = |mut finding: Finding| {
            if let Some(Some(lesson)) = self.objector.get(finding.rule) {
                let rule = finding.rule;
                finding.help +=
                    &format!("\nto show this on purpose, put `allow: [{rule}]` in {lesson}");
            }
            finding
        };
        let findings = self.recording.findings().iter().filter(|found| !self.allows(found.rule));
        findings.cloned().map(with_advice).collect()
    }

    pub fn view(&self) -> &view::Recording {
        self.view.get_or_init(|| view::Recording::new(&self.recording, None))
    }
}
