//! Which files a step changed, and how.

pub mod changes;
pub mod contents;
pub mod edits;
pub mod patch;
pub mod paths;
