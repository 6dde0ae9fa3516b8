//! Lessons: an author's Markdown around pieces of recordings, checked against those recordings.

pub mod check;
mod draft;
pub mod parse;
pub mod render;
#[cfg(test)]
mod tests;

pub use check::excerpts::Gist;
pub use check::targets::Target;
pub use draft::draft;
pub use parse::Lesson;
