//! The edge that touches files: finding them, loading them, and writing them whole.

mod config;
mod course_folder;
mod error;
mod load;
mod parts;
mod publish;
mod walk;
mod watch;
mod write;

pub use config::{ConfigChoice, Configs, InForce};
pub use course_folder::{CourseFolder, config_folder, folder_name, may_be_lesson, real_path};
pub use error::FileError;
pub use load::{STANDARD_INPUT, load, load_in_parts, name_of, read_bytes, read_text};
pub use publish::publish;
pub use walk::{Found, Walk, has_transcript_name, walk};
pub use watch::Watch;
pub use write::{Stamp, is_same_file, rewrite, write_atomically, write_new};
