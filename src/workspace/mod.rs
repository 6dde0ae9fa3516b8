//! The edge that touches files: finding them, loading them, and writing them whole.

mod error;
mod load;
mod walk;
mod write;

pub use error::FileError;
pub use load::{STANDARD_INPUT, load, name_of, read_text};
pub use walk::{Found, has_transcript_name, walk};
pub use write::{is_same_file, write_atomically};
