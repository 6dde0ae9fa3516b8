//! Decides whether the commands after a pipe may drop lines of a test report.

use super::program_name;

#[rustfmt::skip]
const LINE_SELECTORS: &[&str] = &[
    "grep", "egrep", "fgrep", "rg", "ag", "awk", "sed", "jq", "findstr", "Select-String",
];

/// How output is thinned, from the least loss to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    /// The end of the output is whole.
    #[default]
    None,
    /// Only this many lines from the start are kept.
    Head(usize),
    /// Any line may be missing.
    Lines,
}

impl Filter {
    pub fn of(words: &[&str]) -> Self {
        let Some((program, arguments)) = words.split_first() else { return Self::None };
        let count = |word: &&str| word.trim_start_matches(['-', 'n']).parse().ok();
        match program_name(program) {
            "head" if arguments.is_empty() => Self::Head(10),
            "head" if arguments.iter().any(|word| word.starts_with("-c")) => Self::Lines,
            "head" => arguments.iter().find_map(count).map_or(Self::Lines, Self::Head),
            name if LINE_SELECTORS.contains(&name) => Self::Lines,
            _ => Self::None,
        }
    }

    /// True if lines may be missing from `output`.
    pub fn may_have_thinned(self, output: &str) -> bool {
        match self {
            Self::None => false,
            // Tools trim blank lines from both ends, so a count just under the limit proves nothing.
            Self::Head(limit) => output.lines().count() + 4 > limit,
            Self::Lines => true,
        }
    }
}
