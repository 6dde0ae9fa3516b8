//! Lessons: an author's Markdown around pieces of recordings, checked against those recordings.

mod allow;
mod anchors;
mod block;
mod course;
mod decode;
mod draft;
mod excerpts;
mod expect;
mod fields;
mod folder;
mod footnotes;
pub mod html;
mod links;
pub mod markdown;
mod outline;
mod passages;
pub mod paths;
mod pieces;
mod private;
mod recording;
mod selection;
mod source;
mod targets;
#[cfg(test)]
mod tests;
mod yaml;

pub use course::{Course, Page, SettingsFor};
pub use draft::draft;
pub use excerpts::Gist;
pub use folder::{Folder, Unavailable};

pub use source::Lesson;
pub use targets::Target;
