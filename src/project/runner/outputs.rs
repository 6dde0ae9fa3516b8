//! Gives each file of a batch a place of its own in an output folder.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Batch;
use crate::course::paths::RECORDING_EXTENSIONS;
use crate::project::config::CONFIG_NAME;
use crate::project::files::{
    Found, Staged, absolute, name_of, read_bytes, real_path, write_atomically,
};
use crate::project::{Cause, Result};

/// The stem of the page that lists the others.
pub const INDEX: &str = "index";

pub struct OutputFolder {
    pub folder: PathBuf,
    /// The innermost folder that holds all the paths that were given.
    base: PathBuf,
    /// The real path of each input.
    inputs: HashSet<PathBuf>,
    /// True if the folder holds a path that was given, or is a course.
    has_sources: bool,
    /// The relative path of each input's output, without an extension.
    stems: HashMap<PathBuf, PathBuf>,
}

impl OutputFolder {
    /// Plans the outputs of a batch. Its files that lie in `folder` count as earlier outputs, and
    /// are not looked at, unless that folder was given to be searched.
    pub fn plan<T>(folder: &Path, batch: &mut Batch<'_, T>, has_index: bool) -> Result<Self> {
        let Batch { paths, files, rest, .. } = batch;
        if folder.exists() && !folder.is_dir() {
            return Err(
                Cause::Io(std::io::ErrorKind::NotADirectory.into()).prevents("write to", folder)
            );
        }
        let real = real_path(folder);
        let holds_inputs = paths.iter().any(|path| real_path(path).starts_with(&real));
        let is_output = |it: &mut Found| !holds_inputs && real_path(&it.path).starts_with(&real);
        rest.not_looked_at += files.extract_if(.., is_output).count();
        let roots = paths.iter().map(|path| match path.is_dir() {
            true => absolute(path),
            false => absolute(&path.join("..")),
        });
        let shared = |a: PathBuf, b: PathBuf| {
            a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|it| it.0).collect()
        };
        let mut plan = Self {
            folder: folder.to_owned(),
            base: roots.reduce(shared).unwrap_or_default(),
            inputs: files.iter().flat_map(Found::paths).map(real_path).collect(),
            has_sources: holds_inputs || folder.join(CONFIG_NAME).exists(),
            stems: HashMap::default(),
        };
        // Some file systems ignore letter case.
        let mut taken = HashSet::from_iter(has_index.then(|| INDEX.to_owned()));
        for found in files.iter() {
            let whole = plan.relative(&found.path);
            let numbered = (2..).map(|number: u32| whole.with_added_extension(number.to_string()));
            let mut stems = [without_extensions(&whole), whole.clone()].into_iter().chain(numbered);
            let free = stems.find(|stem| taken.insert(name_of(stem).to_lowercase()));
            plan.stems.extend(free.map(|stem| (found.path.clone(), stem)));
        }
        Ok(plan)
    }

    /// An input's path below the folder that was searched.
    pub fn relative(&self, input: &Path) -> PathBuf {
        let input = absolute(input);
        let below = input.strip_prefix(&self.base).unwrap_or(&input).components();
        // On Windows, paths on two drives share no folder.
        below.filter(|it| matches!(it, std::path::Component::Normal(_))).collect()
    }

    /// [`Self::relative`] with another extension. If an earlier input has that name, this one
    /// keeps its own extension too, as in `run.jsonl.html`.
    pub fn renamed(&self, input: &Path, extension: &str) -> PathBuf {
        self.stems[input].with_added_extension(extension)
    }

    /// Writes a file at `relative`. Among the author's own files, only a page is ever replaced.
    pub fn write(&self, relative: &Path, bytes: &[u8]) -> Result<()> {
        const OUR_PAGE: &[u8] = br#"<meta name="generator" content="turnlint">"#;
        let is_ours = |old: Vec<u8>| old == bytes || memchr::memmem::find(&old, OUR_PAGE).is_some();
        write_atomically(
            &self.free_path(relative, |path| read_bytes(path).is_ok_and(is_ours))?,
            bytes,
        )
    }

    /// Starts a file at `relative` that is too large to hold. It replaces none of the author's.
    pub fn create(&self, relative: &Path) -> Result<Staged> {
        Staged::new(&self.free_path(relative, |_| false)?)
    }

    fn free_path(&self, relative: &Path, is_ours: impl Fn(&Path) -> bool) -> Result<PathBuf> {
        let path = self.folder.join(relative);
        let is_taken = path.exists()
            && (self.inputs.contains(&real_path(&path)) || self.has_sources && !is_ours(&path));
        if is_taken { Err(Cause::IsSource.prevents("write", &path)) } else { Ok(path) }
    }
}

fn without_extensions(path: &Path) -> PathBuf {
    let is_known =
        |end: &std::ffi::OsStr| RECORDING_EXTENSIONS.iter().any(|it| end.eq_ignore_ascii_case(it));
    let mut stem = path.to_owned();
    while stem.extension().is_some_and(is_known) && stem.set_extension("") {}
    stem
}
