//! Writes a built site into a folder that may hold other people's files too.
//!
//! Files are written to a staging folder and then renamed into place, so a failure leaves the old
//! site intact, and a killed build leaves no partial file. A manifest lists what was written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::LoadedCourse;
use crate::course::site::Files;
use crate::project::files::{is_same_file, real_path, with_slashes};
use crate::project::{Cause, Result, cannot};
use crate::text::hex_digest;

/// The manifest's file name. It maps the path of each file that a build wrote to its SHA-256.
pub const MANIFEST: &str = ".turnlint-site";
const STAGING: &str = ".turnlint-staging";

type Manifest = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct Published {
    pub written: usize,
    pub removed: usize,
    /// Files of an earlier build that are no longer part of the site, but that someone has edited.
    pub kept: Vec<PathBuf>,
}

impl LoadedCourse {
    /// Writes the course's site to `out`, which may lie inside the course or around it, but must
    /// not overlap its sources. `force` replaces files that no build wrote.
    pub fn publish(&self, out: &Path, files: &Files, force: bool) -> Result<Published> {
        let (folder, real_out) = (&self.folder, real_path(out));
        let overlap = if real_out.starts_with(&folder.real) {
            // A source inside the site would be replaced, or hidden from the next build.
            self.sources().find(|path| folder.real_path(path).starts_with(&real_out)).cloned()
        } else {
            // From a folder around the course, a part with the course's name leads back into it.
            let inside =
                |path| real_out.join(path).strip_prefix(&folder.real).ok().map(with_slashes);
            files.keys().find_map(inside)
        };
        match overlap {
            Some(path) => {
                Err(Cause::OverlapsSource(folder.name_of(&path)).prevents("build into", out))
            }
            None => write_site(out, files, force),
        }
    }
}

/// Writes `files` to `out`, and removes stale ones. Unchanged files keep their modification times.
fn write_site(out: &Path, files: &Files, force: bool) -> Result<Published> {
    let is_new = !out.exists();
    if out.is_file() {
        return Err(Cause::Io(ErrorKind::NotADirectory.into()).prevents("write", out));
    }
    fs::create_dir_all(out).map_err(cannot("write", out))?;
    // Makes concurrent builds wait for each other, on systems that can lock a folder.
    let _lock = fs::File::open(out).and_then(|folder| folder.lock().map(|()| folder));
    // A build that was killed leaves its staging folder behind.
    let _ = fs::remove_dir_all(out.join(STAGING));
    let result = replace(out, files, force);
    if is_new && result.is_err() {
        let _ = fs::remove_dir(out);
    }
    result
}

fn replace(out: &Path, files: &Files, force: bool) -> Result<Published> {
    let old = read_manifest(out);
    let new: Manifest = files.iter().map(|(path, bytes)| (path.clone(), hash(bytes))).collect();
    let mut changed = Vec::new();
    for (path, bytes) in files {
        let target = target_path(out, path)?;
        match fs::read(&target) {
            Ok(present) if present == *bytes => continue,
            _ if target.exists() && !force && !old.contains_key(path) => {
                return Err(Cause::NotBuiltByUs.prevents("write", &target));
            }
            _ => changed.push((target, &bytes[..])),
        }
    }
    let mut published = Published { written: changed.len(), ..Published::default() };
    if changed.is_empty() && old == new {
        return Ok(published);
    }

    // The manifest keeps the stale files until they are removed, in case this build is killed.
    let both: Manifest = old.clone().into_iter().chain(new.clone()).collect();
    let (interim, last) = (manifest_bytes(&both), manifest_bytes(&new));
    changed.insert(0, (out.join(MANIFEST), &interim));
    changed.push((out.join(MANIFEST), &last));
    let staging = tempfile::Builder::new().prefix(STAGING).rand_bytes(0).tempdir_in(out);
    let staging = staging.map_err(cannot("write", out))?;
    stage(staging.path(), &changed)?;
    let move_into_place = |index: usize| {
        let (staged, target) = (staging.path().join(index.to_string()), &changed[index].0);
        let folder = target.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::rename(staged, target)).map_err(cannot("write", target))
    };
    (0..changed.len() - 1).try_for_each(move_into_place)?;
    for (path, digest) in old.iter().filter(|(path, _)| is_stale(out, path, &new)) {
        let Ok(file) = target_path(out, path) else { continue };
        let Ok(present) = fs::read(&file) else { continue };
        if hash(&present) == *digest {
            remove_with_empty_folders(out, &file)?;
            published.removed += 1;
        } else {
            published.kept.push(file);
        }
    }
    move_into_place(changed.len() - 1)?;
    Ok(published)
}

/// Writes each file into `staging`, named by its index. Fails first if a target's folder is not
/// writable, so that no later rename fails for that reason.
fn stage(staging: &Path, files: &[(PathBuf, &[u8])]) -> Result<()> {
    let folders = files.iter().filter_map(|(target, _)| target.ancestors().find(|it| it.is_dir()));
    for folder in folders.collect::<BTreeSet<_>>() {
        tempfile::tempfile_in(folder).map_err(cannot("write", folder))?;
    }
    for (index, (target, bytes)) in files.iter().enumerate() {
        let staged = staging.join(index.to_string());
        fs::write(&staged, bytes).map_err(cannot("write", target))?;
        if let Ok(present) = fs::metadata(target) {
            fs::set_permissions(&staged, present.permissions()).map_err(cannot("write", target))?;
        }
    }
    Ok(())
}

/// True if the old build's `path` is not part of the new one. On a file system that ignores letter
/// case, `intro.html` is still in use after its lesson is renamed to `Intro.md`.
fn is_stale(out: &Path, path: &str, new: &Manifest) -> bool {
    let is_same = |other| is_same_file(&out.join(other), &out.join(path));
    !new.contains_key(path) && !new.keys().any(|it| it.eq_ignore_ascii_case(path) && is_same(it))
}

/// Removes `file`, and the folders below `out` that this leaves empty.
fn remove_with_empty_folders(out: &Path, file: &Path) -> Result<()> {
    fs::remove_file(file).map_err(cannot("write", file))?;
    let _ = file.ancestors().skip(1).take_while(|it| *it != out).try_for_each(fs::remove_dir);
    Ok(())
}

/// Joins `path` to `out`. Fails if that passes through a link or a file, or ends in a folder.
fn target_path(out: &Path, path: &str) -> Result<PathBuf> {
    let target = out.join(path);
    for place in target.ancestors().take_while(|place| *place != out) {
        let fits =
            |kind: fs::Metadata| if place == target { kind.is_file() } else { kind.is_dir() };
        if fs::symlink_metadata(place).is_ok_and(|kind| !fits(kind)) {
            return Err(Cause::Obstructed.prevents("write", place));
        }
    }
    Ok(target)
}

/// Reads the manifest. An invalid one counts as empty, and entries outside `out` are dropped.
fn read_manifest(out: &Path) -> Manifest {
    let bytes = fs::read(out.join(MANIFEST)).unwrap_or_default();
    let mut manifest: Manifest = serde_json::from_slice(&bytes).unwrap_or_default();
    manifest
        .retain(|path, _| Path::new(path).components().all(|c| matches!(c, Component::Normal(_))));
    manifest
}

fn manifest_bytes(manifest: &Manifest) -> Vec<u8> {
    format!("{:#}\n", serde_json::json!(manifest)).into_bytes()
}

fn hash(bytes: &[u8]) -> String {
    hex_digest(bytes, 64)
}
