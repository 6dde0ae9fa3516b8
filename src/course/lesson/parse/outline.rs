//! A lesson's headings, and the sections that set an exercise.

use std::ops::Range;

use foldhash::HashMap;

#[derive(Debug, Default)]
pub struct Heading {
    pub range: Range<usize>,
    pub level: usize,
    pub text: String,
    pub id: String,
    /// It is in no list, quote or footnote. Only such a heading starts or ends a section.
    pub is_outermost: bool,
    pub section: Option<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Task,
    Hint,
    Solution,
}

impl Section {
    /// `Hint`, `Hint 2` and `Hint: the loop` start one; `Solution design` does not.
    pub fn headed(heading: &str) -> Option<Self> {
        let name = heading.split([':', '(', '–', '—']).next().unwrap_or("").to_lowercase();
        match name.trim_matches(|c: char| !c.is_alphabetic()) {
            "your task" | "your tasks" | "assignment" | "assignments" => Some(Self::Task),
            "hint" | "hints" => Some(Self::Hint),
            "solution" | "solutions" => Some(Self::Solution),
            _ => None,
        }
    }

    pub fn is_folded(self) -> bool {
        self != Self::Task
    }
}

/// The sections that are open at some point of a lesson, outermost first.
#[derive(Default)]
pub struct OpenSections(Vec<(usize, Section)>);

impl OpenSections {
    /// Moves past a heading. Gives the sections that it ends, innermost first.
    pub fn pass(&mut self, heading: &Heading) -> Vec<Section> {
        let ended = self.end_from(if heading.is_outermost { heading.level } else { usize::MAX });
        self.0.extend(heading.section.map(|section| (heading.level, section)));
        ended
    }

    pub fn end_all(&mut self) -> Vec<Section> {
        self.end_from(0)
    }

    pub fn is_folded(&self) -> bool {
        self.0.iter().any(|(_, section)| section.is_folded())
    }

    fn end_from(&mut self, level: usize) -> Vec<Section> {
        let kept = self.0.partition_point(|(open, _)| *open < level);
        self.0.drain(kept..).rev().map(|(_, section)| section).collect()
    }
}

/// Gives headings the ids that GitHub would.
#[derive(Default)]
pub struct Slugs(HashMap<String, usize>);

impl Slugs {
    pub fn next(&mut self, heading: &str) -> String {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        let slug = kept.collect::<String>().to_lowercase().replace(' ', "-");
        let slug = if slug.is_empty() { "section".to_owned() } else { slug };
        let mut id = slug.clone();
        while self.0.contains_key(&id) {
            let repeats = self.0.entry(slug.clone()).or_default();
            *repeats += 1;
            id = format!("{slug}-{repeats}");
        }
        self.0.insert(id.clone(), 0);
        id
    }
}
