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

pub use tracker::{FileVersion, Files};
