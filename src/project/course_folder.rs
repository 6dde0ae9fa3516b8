//! A course's folder on disk. Nothing outside it can be read through this.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use ignore::WalkBuilder;

use super::FileError;
use super::publish::MANIFEST;
use crate::config::Settings;
use crate::course::{Folder, Unavailable, paths};
use crate::recording::Recording;

pub struct CourseFolder {
    /// As the user named it, for messages.
    named: PathBuf,
    real: PathBuf,
    files: OnceLock<Vec<String>>,
}

impl CourseFolder {
    pub fn open(folder: &Path) -> Result<Self, FileError> {
        let real = real_path(folder);
        fs::read_dir(&real).map_err(|error| match error.kind() {
            ErrorKind::NotADirectory => {
                FileError::new("open", folder, "it is a file; name the course's folder")
            }
            _ => FileError::io("open", folder, &error),
        })?;
        Ok(Self { named: folder.to_owned(), real, files: OnceLock::new() })
    }

    pub fn name(&self) -> String {
        folder_name(&self.real)
    }

    pub fn named(&self) -> &Path {
        or_here(&self.named)
    }

    /// How to name a file of the course to the user.
    pub fn shown(&self, path: &str) -> PathBuf {
        self.named.strip_prefix(".").unwrap_or(&self.named).join(path)
    }

    pub fn real(&self, path: &str) -> PathBuf {
        real_path(&self.real.join(path))
    }

    /// The path within the course of a file that the user named.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let folder = or_here(file.parent()?).canonicalize().ok()?;
        folder.join(file.file_name()?).strip_prefix(&self.real).ok().map(with_slashes)
    }

    /// The same, but of the file that a link leads to.
    pub fn real_path_of(&self, file: &Path) -> Option<String> {
        self.path_of(&real_path(file))
    }

    /// A source that writing these files to `out` would replace, or hide from the next build.
    pub fn endangered<'a>(
        &self,
        sources: impl Iterator<Item = &'a String>,
        out: &Path,
        written: impl Iterator<Item = &'a String>,
    ) -> Option<PathBuf> {
        let out = real_path(out);
        if !out.starts_with(&self.real) {
            // From a folder around the course, a part of the course's own name leads into it.
            let inside =
                written.map(|path| out.join(path)).find(|target| target.starts_with(&self.real))?;
            return Some(self.shown(&with_slashes(inside.strip_prefix(&self.real).ok()?)));
        }
        let mut sources = sources.filter(|path| self.real(path).starts_with(&out));
        sources.next().map(|path| self.shown(path))
    }

    /// The Markdown files, or the first folder that could not be searched for them.
    pub fn markdown_files(&self) -> Result<Vec<String>, FileError> {
        let files = self.walk().collect::<Result<Vec<_>, _>>();
        let mut files = files.map_err(|error| FileError::new("search", self.named(), error))?;
        files.sort_unstable();
        files.retain(|path| paths::is_markdown(path));
        Ok(files)
    }

    /// Leaves out what is hidden or ignored, and the sites that earlier builds wrote.
    fn walk(&self) -> impl Iterator<Item = Result<String, ignore::Error>> {
        let mut walk = WalkBuilder::new(&self.real);
        walk.require_git(false).git_global(false).git_exclude(false).ignore(false).parents(false);
        walk.filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder || entry.file_name() != "node_modules" && !is_built_site(entry.path())
        });
        walk.build().filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => None,
            Ok(entry) => Some(Ok(with_slashes(entry.path().strip_prefix(&self.real).ok()?))),
            Err(error) => Some(Err(error)),
        })
    }

    fn locate(&self, path: &str) -> Result<PathBuf, Unavailable> {
        let real = self.real.join(path).canonicalize().map_err(unavailable)?;
        match fs::metadata(&real).map_err(unavailable)? {
            _ if !real.starts_with(&self.real) => Err(Unavailable::Outside),
            kind if kind.is_dir() => Err(Unavailable::IsFolder),
            kind if kind.is_file() => Ok(real),
            _ => Err(Unavailable::Unreadable("it is no ordinary file".to_owned())),
        }
    }
}

impl Folder for CourseFolder {
    fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        fs::read(self.locate(path)?).map_err(unavailable)
    }

    fn recording(&self, path: &str, settings: Settings) -> Result<Recording, Unavailable> {
        let file = fs::File::open(self.locate(path)?).map_err(unavailable)?;
        let size = file.metadata().ok().map(|metadata| metadata.len());
        Recording::read(file, size, settings).map_err(|e| Unavailable::Unreadable(e.to_string()))
    }

    fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let mut files: Vec<String> = self.walk().flatten().collect();
            files.sort_unstable();
            files
        })
    }
}

fn is_built_site(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn unavailable(error: io::Error) -> Unavailable {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Unavailable::Missing,
        kind => Unavailable::Unreadable(kind.to_string()),
    }
}

/// The same for a file whichever way it is named, also if it is yet to be made.
pub fn real_path(path: &Path) -> PathBuf {
    or_here(path).canonicalize().unwrap_or_else(|_| {
        let whole = std::path::absolute(or_here(path)).unwrap_or_else(|_| path.to_owned());
        whole.components().fold(PathBuf::new(), |mut real, part| {
            match part {
                Component::ParentDir => drop(real.pop()),
                _ => real.push(part),
            }
            real.canonicalize().unwrap_or(real)
        })
    })
}

/// The folder's own name, also when it is called `.`.
pub fn folder_name(folder: &Path) -> String {
    real_path(folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The nearest folder with a `turnlint.toml`, from this one upwards, named from the same place.
pub fn config_folder(folder: &Path) -> Option<PathBuf> {
    let real = real_path(folder);
    let holder =
        real.ancestors().find(|folder| folder.join(super::config::CONFIG_NAME).is_file())?;
    let upwards = real.ancestors().map(|_| "..").scan(folder.to_owned(), |path, up| {
        path.push(up);
        Some(path.clone())
    });
    let mut names = folder.ancestors().map(Path::to_owned).chain(upwards);
    Some(names.find(|name| real_path(name) == holder).unwrap_or_else(|| holder.to_owned()))
}

/// Whether a build of the folder that was searched would look at this Markdown file.
pub fn may_be_lesson(file: &Path, searched: &[PathBuf]) -> bool {
    let mut places = file.ancestors().take_while(|place| !searched.iter().any(|top| top == place));
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    !places.any(|place| place.file_name().is_some_and(is_hidden) || is_built_site(place))
}
