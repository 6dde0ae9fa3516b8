//! Limits how many errors one validation builds.
//!
//! `jsonschema` explains every branch of a failed `anyOf`, so under a recursive schema one wrong
//! value gives exponentially many errors. The crate has no limit of its own. So [`super::tree`]
//! counts the errors as they are built, and once there are too many it shows each further array
//! and object as empty, which ends the descent.

use std::cell::Cell;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;

const MAX_ERRORS: usize = 20_000;

thread_local!(static ERRORS: Cell<usize> = const { Cell::new(0) });

/// Collects the errors of `validate`, up to the first that was cut short.
pub fn collect<'a, I: Iterator<Item = ValidationError<'a>>>(
    validate: impl FnOnce() -> I,
) -> Vec<ValidationError<'a>> {
    let mut errors: Vec<_> = validate().collect();
    ERRORS.set(0);
    errors.truncate(errors.iter().position(is_cut_short).map_or(usize::MAX, |at| at + 1));
    errors
}

/// Counts an error, and returns the mark that it keeps in place of a copy of its value.
pub fn count_error() -> serde_json::Value {
    ERRORS.set(ERRORS.get() + 1);
    is_spent().into()
}

pub fn is_spent() -> bool {
    ERRORS.get() > MAX_ERRORS
}

/// True if the budget ran out before `error` was complete. The first such error in any list is
/// real, and those after it may not be.
pub fn is_cut_short(error: &ValidationError<'_>) -> bool {
    let branches = match error.kind() {
        Kind::AnyOf { context }
        | Kind::OneOfNotValid { context }
        | Kind::OneOfMultipleValid { context } => &context[..],
        _ => &[],
    };
    error.instance().as_bool() == Some(true) || branches.iter().flatten().rev().any(is_cut_short)
}
