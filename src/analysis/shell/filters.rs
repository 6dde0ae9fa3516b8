//! Decides whether the commands after a pipe may drop lines of a test report.

use super::program_name;

#[rustfmt::skip]
const LINE_SELECTORS: &[&str] = &[
    "grep", "egrep", "fgrep", "rg", "ag", "awk", "sed", "jq", "findstr", "Select-String",
];

/// How output is thinned, from the least loss to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    #[default]
    None,
    /// Only this many lines from the end are kept.
    Tail(usize),
    /// Only this many lines from the start are kept.
    Head(usize),
    /// Any line may be missing.
    Lines,
}

/// Which lines of an output may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    #[default]
    None,
    Start,
    Any,
}

impl Filter {
    pub fn of(words: &[&str]) -> Self {
        let Some((program, arguments)) = words.split_first() else { return Self::None };
        let count = |word: &&str| word.trim_start_matches(['-', 'n']).parse().ok();
        match program_name(program) {
            "head" if arguments.is_empty() => Self::Head(10),
            "head" if arguments.iter().any(|word| word.starts_with("-c")) => Self::Lines,
            "head" => arguments.iter().find_map(count).map_or(Self::Lines, Self::Head),
            "tail" => Self::Tail(arguments.iter().find_map(count).unwrap_or(0)),
            name if LINE_SELECTORS.contains(&name) => Self::Lines,
            _ => Self::None,
        }
    }

    /// Combines the filters of two commands in a pipeline.
    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::None | Self::Tail(_), next @ Self::Tail(_)) | (Self::None, next) => next,
            (first, Self::None) => first,
            _ => Self::Lines,
        }
    }

    /// Which lines may be missing from `output`, which came through the filter.
    pub fn missing(self, output: &str) -> Missing {
        // Tools trim blank lines from both ends, so a count just under the limit proves nothing.
        let reaches = |limit| output.lines().count() + 4 > limit;
        match self {
            Self::Tail(limit) if reaches(limit) => Missing::Start,
            Self::Head(limit) if reaches(limit) => Missing::Any,
            Self::Lines => Missing::Any,
            _ => Missing::None,
        }
    }
}
