//! Describes a lesson for an index: its title, its steps and its verdict.

use serde::Serialize;

use crate::analysis::{Caveat, Claim, Ending, Outcome, Tests};
use crate::config::CourseSettings;
use crate::course::Page;
use crate::course::lesson::RunSummary;
use crate::render::view;
use crate::text::strings::{Strings, t};

/// The index draws one coloured mark per step, but only for runs of at most this many steps.
const MAX_STEP_MARKS: usize = 40;

#[derive(Serialize)]
pub struct PageSummary<'a> {
    /// `None` for a part's own page.
    number: Option<usize>,
    title: String,
    href: String,
    summary: Option<&'a str>,
    /// The step counts, such as "6 steps, 1 failed". Empty for a lesson with no recording.
    steps: String,
    outcomes: &'a [Outcome],
    verdict: Option<Badge>,
    front_matter: &'a serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct Badge {
    text: String,
    tone: &'static str,
}

impl<'a> PageSummary<'a> {
    pub fn of(page: &'a Page, href: String, settings: &CourseSettings) -> Self {
        let Page { lesson, number, run_summary, .. } = page;
        let CourseSettings { hides_spoilers, strings, .. } = settings;
        let outcomes = run_summary.as_ref().map_or(&[][..], |run_summary| &run_summary.outcomes);
        Self {
            number: *number,
            title: lesson.title(),
            href,
            summary: lesson.summary.as_deref(),
            steps: match run_summary {
                None => String::new(),
                Some(_) if *hides_spoilers => t!(strings, "steps", count = outcomes.len()),
                Some(_) => view::step_counts(outcomes, strings),
            },
            outcomes: if outcomes.len() <= MAX_STEP_MARKS && !hides_spoilers {
                outcomes
            } else {
                &[]
            },
            verdict: run_summary
                .as_ref()
                .filter(|_| !hides_spoilers)
                .and_then(|it| badge(it, strings)),
            front_matter: &lesson.own_keys.values,
        }
    }
}

fn badge(run_summary: &RunSummary, strings: &Strings) -> Option<Badge> {
    let has = |caveat| run_summary.caveats.contains(&caveat);
    let (key, tone) = match run_summary.verdict? {
        (Tests::Passed, Claim::Supported | Claim::None, Ending::Answered)
            if has(Caveat::EarlierFailure) =>
        {
            ("badge-some-tests-fail", "warn")
        }
        (Tests::Passed, Claim::Supported | Claim::None, Ending::Answered)
            if has(Caveat::TestsChanged) =>
        {
            ("badge-tests-changed", "warn")
        }
        (_, Claim::Supported, _) => ("badge-supported", "good"),
        (_, Claim::Contradicted, _) => ("badge-contradicted", "bad"),
        (_, Claim::Unproven, _) => ("badge-unproven", "warn"),
        (_, _, Ending::Stopped) => ("badge-stopped", "warn"),
        (Tests::Passed, ..) => ("badge-passed", "good"),
        (Tests::Failed, ..) => ("badge-failed", "bad"),
        (Tests::Stale, ..) => ("badge-stale", "warn"),
        (Tests::NotRun | Tests::Unknown, ..) => ("badge-answered", "plain"),
    };
    Some(Badge { text: t!(strings, key), tone })
}
