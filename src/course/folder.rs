//! The interface through which a course reads files.

use super::paths;
use crate::config::Settings;
use crate::input::json::Span;
use crate::lint::Finding;
use crate::recording::Recording;
use crate::text::{nearest, quote};

/// A course's files, by the paths of [`paths`]. Nothing outside is read, even through a link.
pub trait Folder: Sync {
    fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable>;
    fn recording(&self, path: &str, settings: Settings) -> Result<Recording, Unavailable>;
    /// Lists every file, for "did you mean" suggestions.
    fn files(&self) -> &[String];
}

/// Why a file of the course could not be read.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("there is no such file; check the path")]
    Missing,
    #[error("it is a link out of the course folder; copy the file in")]
    Outside,
    #[error("it is a folder; name a file")]
    IsFolder,
    #[error("{0}")]
    Unreadable(String),
}

impl Unavailable {
    /// The finding for this error. `written` is the file's path as the lesson at `from` gives it.
    pub fn finding(&self, span: Span, from: &str, written: &str, folder: &dyn Folder) -> Finding {
        let name = quote(written);
        let (message, help) = match self {
            Self::Missing => (
                format!("there is no file {name}"),
                match similar_file(from, written, folder.files()) {
                    Some(path) => format!("did you mean {}?", quote(&paths::relative(from, path))),
                    None => "give its path from this lesson's folder".to_owned(),
                },
            ),
            Self::Outside => (
                format!("{name} lies outside the course folder"),
                "copy it into the course; if that starts further up, put a `turnlint.toml` there"
                    .to_owned(),
            ),
            Self::IsFolder => (format!("{name} is a folder"), "name a file in it".to_owned()),
            Self::Unreadable(cause) => {
                (format!("cannot read {name}: {cause}"), "fix the file, or name another".to_owned())
            }
        };
        Finding::new(span, message, help)
    }
}

/// Finds a file with the same or a similar name. Of several, it picks the most similar path.
fn similar_file<'a>(from: &str, written: &str, files: &'a [String]) -> Option<&'a str> {
    let path = paths::join(from, written)?;
    let name = nearest(paths::name(&path), files.iter().map(|file| paths::name(file)))?;
    let same_name = files.iter().map(String::as_str).filter(|file| paths::name(file) == name);
    same_name.min_by_key(|file| strsim::osa_distance(file, &path))
}
