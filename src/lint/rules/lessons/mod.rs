//! Rules on lessons.

pub mod expectation;
pub mod lesson;
