//! Which files a step changed, and how.

pub mod edits;
pub mod kinds;
pub mod numbered;
pub mod patch;
pub mod paths;
pub mod progress;
mod project;
mod tracker;
pub mod undone;
mod version;

pub use tracker::Files;
pub use version::{FileVersion, asks_for_whole_file};
