//! A recording that lessons show.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::document::Document;
use crate::lint::{self, Finding};
use crate::settings::Settings;
use crate::view::{self, Masked};

pub struct Recording {
    pub document: Document,
    /// What may be shown of it.
    pub masked: Masked,
    pub settings: Settings,
    /// Allowed ones too.
    pub findings: Vec<Finding>,
    /// The rules that every lesson which shows it allows.
    pub allowed: BTreeSet<&'static str>,
    view: OnceLock<view::Recording>,
}

impl Recording {
    pub(super) fn new(document: Document, settings: Settings) -> Self {
        let findings = lint::lint(&document, &settings);
        let masked = Masked::of(&document, &settings.privacy);
        Self {
            document,
            masked,
            settings,
            findings,
            allowed: BTreeSet::new(),
            view: OnceLock::new(),
        }
    }

    /// The findings that no lesson accounts for.
    pub fn unexplained(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !self.allowed.contains(finding.rule))
    }

    pub(super) fn view(&self) -> &view::Recording {
        let vocabulary = &self.settings.vocabulary;
        self.view.get_or_init(|| view::Recording::new(&self.masked, &self.findings, vocabulary))
    }
}
