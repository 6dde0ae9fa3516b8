//! Writes files atomically.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use super::subagents::is_log_of;
use super::{name_of, or_current};
use crate::project::{Cause, Error, Result, Warning, cannot};

/// Writes a file completely or not at all. An existing file keeps its owner and permissions, and
/// a link is followed, not replaced. A read-only file is left alone.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = Staged::new(path)?;
    file.write(bytes)?;
    file.finish()
}

/// Writes a file unless something exists at `path`. Returns true if it was written.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<bool> {
    let is_free = path.symlink_metadata().is_err();
    is_free.then(|| write_atomically(path, bytes)).transpose()?;
    Ok(is_free)
}

/// A file's size and modification time, for detecting that it has changed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stamp(Option<(u64, Option<SystemTime>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        Self(metadata.map(|metadata| (metadata.len(), metadata.modified().ok())))
    }
}

/// Overwrites a file, unless it has changed since `stamp`. Take the stamp before reading the file.
/// The warning says that a hard link still has the old content.
pub fn rewrite(path: &Path, bytes: &[u8], stamp: &Stamp) -> Result<Option<Warning>> {
    let mut file = Staged::rewriting(path)?;
    file.write(bytes)?;
    file.replace(stamp)
}

/// A file that is being written. It takes its place only once it is complete.
pub struct Staged {
    path: PathBuf,
    action: &'static str,
    old: Option<Metadata>,
    file: File,
    /// Where it is written, and the path that it then gets. `None` if it is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl Staged {
    pub fn new(path: &Path) -> Result<Self> {
        Self::open(path, "write").map_err(cannot("write", path))
    }

    /// Starts the new content of an author's file.
    pub fn rewriting(path: &Path) -> Result<Self> {
        match path.is_file() && descriptor_of(path).is_none() {
            true => Self::open(path, "rewrite").map_err(cannot("rewrite", path)),
            false => Err(Cause::NotAFile.prevents("rewrite", path)),
        }
    }

    fn open(path: &Path, action: &'static str) -> Result<Self, Cause> {
        let (old, target) = (fs::metadata(path).ok(), follow_links(path)?);
        if old.as_ref().is_some_and(|old| !old.is_file()) || descriptor_at(&target).is_some() {
            // A device, a pipe or the file behind a descriptor must be written to and not replaced.
            let file = OpenOptions::new().append(true).open(path)?;
            return Ok(Self { path: path.into(), action, old, file, rename: None });
        }
        let folder = or_current(target.parent().unwrap_or(Path::new("")));
        if old.is_none() {
            fs::create_dir_all(folder)?;
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".turnlint-").suffix(".tmp");
        // A new file gets the usual mode, minus the umask; an existing file's is set at the end.
        #[cfg(unix)]
        if old.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let (file, temporary) = builder.tempfile_in(folder)?.into_parts();
        // Renaming over a file needs no right to write to it, so that is tested here.
        let is_denied = |error: std::io::Error| error.kind() == ErrorKind::PermissionDenied;
        if old.as_ref().is_some_and(|old| old.permissions().readonly())
            || OpenOptions::new().append(true).open(path).is_err_and(is_denied)
        {
            return Err(Cause::ReadOnly);
        }
        Ok(Self { path: path.into(), action, old, file, rename: Some((temporary, target)) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(cannot(self.action, &self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.commit(None).map_err(cannot(self.action, &self.path))
    }

    /// Finishes as [`rewrite`] does.
    pub fn replace(mut self, stamp: &Stamp) -> Result<Option<Warning>> {
        self.commit(Some(stamp)).map_err(cannot(self.action, &self.path))?;
        Ok(self.old.filter(system::has_hard_links).map(|_| Warning::HardLinks(name_of(&self.path))))
    }

    fn commit(&mut self, stamp: Option<&Stamp>) -> Result<(), Cause> {
        let Some((temporary, target)) = self.rename.take() else { return Ok(()) };
        if let Some(old) = &self.old {
            // An output may change hands, but an author's own file may not.
            if system::keep_owner(&self.file, old).is_err() && stamp.is_some() {
                return Err(Cause::OtherOwner);
            }
            self.file.set_permissions(old.permissions())?;
            // The new content must reach the disk before it replaces the old.
            self.file.sync_data()?;
        }
        if stamp.is_some_and(|stamp| *stamp != Stamp::of(&self.path)) {
            return Err(Cause::Changed);
        }
        temporary.persist(target).map_err(|failure| failure.error.into())
    }
}

/// The file descriptor that `path` stands for, such as 1 for `/dev/stdout`.
pub fn descriptor_of(path: &Path) -> Option<u32> {
    descriptor_at(&follow_links(path).ok()?)
}

fn descriptor_at(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    is_same_file(path.parent()?, Path::new("/dev/fd")).then_some(number)
}

/// Follows links to the file that they lead to, which need not exist, or to a file descriptor.
fn follow_links(path: &Path) -> Result<PathBuf, Cause> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let next = fs::read_link(&path).ok().filter(|_| descriptor_at(&path).is_none());
        let Some(next) = next else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(next);
    }
    Err(Cause::LinkLoop)
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Fails if writing to `output` would replace `input`, or the log of one of its subagents.
pub fn refuse_overwrite(input: &Path, output: Option<&Path>) -> Result<()> {
    let Some(output) = output.filter(|output| output.is_file()) else { return Ok(()) };
    // A report's name for a file is no path if some of it is not UTF-8.
    if is_same_file(output, input) || name_of(output) == name_of(input) {
        return Err(Error::OverwritesInput(name_of(input)));
    }
    if is_log_of(output, input) { Err(Error::OverwritesInput(name_of(output))) } else { Ok(()) }
}

#[cfg(unix)]
mod system {
    use std::fs::{File, Metadata};
    use std::os::unix::fs::{MetadataExt, fchown};

    pub fn keep_owner(new: &File, old: &Metadata) -> std::io::Result<()> {
        let own = new.metadata()?;
        let is_same = (own.uid(), own.gid()) == (old.uid(), old.gid());
        if is_same { Ok(()) } else { fchown(new, Some(old.uid()), Some(old.gid())) }
    }

    pub fn has_hard_links(file: &Metadata) -> bool {
        file.nlink() > 1
    }
}

/// The standard library tells of neither owners nor hard links here.
#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};

    pub fn keep_owner(_: &File, _: &Metadata) -> std::io::Result<()> {
        Ok(())
    }

    pub fn has_hard_links(_: &Metadata) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_grew_after_it_was_read_is_left_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.jsonl");
        fs::write(&path, "one\n").unwrap();
        let stamp = Stamp::of(&path);
        fs::write(&path, "one\ntwo\n").unwrap();
        let error = rewrite(&path, b"fixed\n", &stamp).unwrap_err().to_string();
        assert!(error.contains("log.jsonl: it changed after it was read"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "one\ntwo\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
