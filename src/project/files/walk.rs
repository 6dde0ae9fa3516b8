//! Searches folders. Every command uses this walker, so all of them see the same files.
//!
//! Of git's ignore files only `.gitignore` counts, so that a laptop and CI read the same files.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::Gitignore;

use super::{STANDARD_INPUT, has_markdown_name, is_hidden, name_of, real_path, with_slashes};
use crate::project::config::CONFIG_NAME;
use crate::project::course::MANIFEST;
use crate::project::{Cause, Error, Result, Warning, cannot};
use crate::recording::Recording;

/// Folders of other people's files. Other hidden folders are searched, as agents keep logs there.
const NEVER_SEARCHED: [&str; 5] = [".git", ".hg", ".jj", ".venv", "node_modules"];
/// A folder that has one of these is the root of a repository.
const REPOSITORY_MARKERS: [&str; 2] = [".git", ".jj"];

/// What to look for in a folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Recordings,
    RecordingsAndLessons,
    Lessons,
    /// Every file that can be part of a course. It serves suggestions, so errors are ignored.
    CourseFiles,
    /// This search and the next disregard `.gitignore`.
    Templates,
    /// Whatever learners handed in, under any name.
    Submissions,
}

impl Search {
    fn is_for_course(self) -> bool {
        matches!(self, Self::Lessons | Self::CourseFiles)
    }

    /// `in_course` is false for what a course never includes: see [`Scope::in_course`].
    fn wants(self, path: &Path, in_course: bool) -> bool {
        let is_lesson = || in_course && has_markdown_name(path);
        match self {
            Self::Recordings => has_transcript_name(path),
            Self::RecordingsAndLessons => has_transcript_name(path) || is_lesson(),
            Self::Lessons => is_lesson(),
            Self::CourseFiles => in_course,
            Self::Submissions => in_course || has_transcript_name(path),
            Self::Templates => {
                let extension = path.extension().and_then(|extension| extension.to_str());
                matches!(extension, Some("html" | "md" | "css" | "js"))
                    && !path.ends_with("README.md")
            }
        }
    }
}

fn has_transcript_name(path: &Path) -> bool {
    let name = lowercase_name(path);
    let plain = [".gz", ".zst"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    [".json", ".jsonl", ".ndjson", ".har", ".traj", ".eval", ".txt"]
        .iter()
        .any(|end| plain.ends_with(end))
}

#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    /// True if it was passed explicitly, and so is always read; false if found in a folder.
    pub explicit: bool,
    /// The logs that are read with it, once [`group_subagents`](super::group_subagents) has run.
    pub subagents: Vec<PathBuf>,
}

impl Found {
    pub fn new(path: PathBuf, explicit: bool) -> Self {
        Self { path, explicit, subagents: Vec::new() }
    }

    /// True if it was found in a folder, and as read shows no sign of being a transcript.
    pub fn is_skipped(&self, read: &Recording) -> bool {
        let name = lowercase_name(&self.path);
        let is_text = name.ends_with(".txt");
        let is_wanted = self.explicit
            || read.seems_transcript(is_text || !self.has_json_name())
            || read.document.is_truncated_early() && !is_text
            || name.ends_with(".eval") && read.document.is_zip();
        !is_wanted
    }

    /// True if its name says that it holds JSON, compressed or not.
    pub fn has_json_name(&self) -> bool {
        let name = lowercase_name(&self.path);
        [".json", ".ndjson"].iter().any(|it| name.contains(it))
            || [".har", ".traj"].iter().any(|it| name.ends_with(it))
    }
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

#[derive(Default)]
pub struct Walk {
    pub files: Vec<Found>,
    /// Folders that could not be searched, and broken links to wanted files.
    pub errors: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// How many files of the searched folders were left out, by their name or by `.gitignore`.
    pub passed_over: usize,
}

impl Walk {
    /// Searches the folders among `paths`, and takes the other paths as they are. The files are
    /// sorted by name, without duplicates.
    pub fn of(paths: &[PathBuf], search: Search) -> Self {
        let mut walk = Self::default();
        for path in paths {
            if path != STANDARD_INPUT && path.is_dir() {
                walk.visit(path, Scope::above(path, search), search);
            } else {
                walk.files.push(Found::new(path.clone(), true));
            }
        }
        walk.sort();
        walk
    }

    pub(super) fn sort(&mut self) {
        self.files.sort_by_cached_key(|found| (name_of(&found.path), !found.explicit));
        let is_name = |component: &Component<'_>| *component != Component::CurDir;
        self.files.dedup_by(|a, b| {
            a.path.components().filter(is_name).eq(b.path.components().filter(is_name))
        });
    }

    /// The files in `folder`, as paths relative to it, or the first error.
    pub fn list(folder: &Path, search: Search) -> Result<Vec<String>> {
        let mut walk = Self::default();
        walk.visit(folder, Scope::above(folder, search), search);
        let paths = walk.files.iter().filter_map(|found| found.path.strip_prefix(folder).ok());
        let (paths, others): (Vec<_>, Vec<_>) = paths.partition(|path| path.to_str().is_some());
        let unnamed = others.iter().map(|it| Cause::NameNotUtf8.prevents("read", &folder.join(it)));
        let error = walk.errors.into_iter().chain(unnamed).find(|_| search != Search::CourseFiles);
        error.map_or(Ok(paths.into_iter().map(with_slashes).collect()), Err)
    }

    fn visit(&mut self, folder: &Path, mut scope: Scope, search: Search) {
        let entries = match entries(folder) {
            Ok(entries) => entries,
            Err(error) => return self.errors.push(cannot("search", folder)(error)),
        };
        scope.enter(|wanted| entries.iter().any(|(name, _)| name == wanted));
        for (name, own_type) in &entries {
            let (path, is_link) = (folder.join(name), own_type.is_symlink());
            // `None` for a broken link.
            let file_type = if is_link {
                path.metadata().ok().map(|it| it.file_type())
            } else {
                Some(*own_type)
            };
            let is_folder = file_type.is_some_and(|it| it.is_dir());
            let in_course = scope.in_course && !is_hidden(name) && !(is_folder && is_link);
            let is_wanted = if is_folder {
                (in_course || !search.is_for_course())
                    && !NEVER_SEARCHED.iter().any(|never| name == never)
            } else {
                search.wants(&path, in_course)
            };
            if !is_wanted
                || !matches!(search, Search::Templates | Search::Submissions)
                    && scope.ignores(name, is_folder)
            {
                self.passed_over += usize::from(!is_folder);
                continue;
            }
            match file_type {
                None => self.errors.push(Cause::BrokenLink.prevents("read", &path)),
                Some(it) if it.is_file() => self.files.push(Found::new(path, false)),
                Some(_) if !is_folder => self.warnings.push(Warning::SpecialFile(name_of(&path))),
                Some(_) => match scope.child(name, is_link) {
                    Some(child) => self.visit(&path, Scope { in_course, ..child }, search),
                    None => self.warnings.push(Warning::LinkLoop(name_of(&path))),
                },
            }
        }
    }
}

/// A folder's entries, sorted by name.
fn entries(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries =
        fs::read_dir(folder)?.map(|it| it.and_then(|it| Ok((it.file_name(), it.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// What applies to the entries of one folder.
#[derive(Clone)]
struct Scope {
    /// The folder's absolute path, which `.gitignore` patterns are matched against.
    absolute: PathBuf,
    /// The real path of each folder from the searched one down to this one, to detect loops.
    trail: Vec<PathBuf>,
    /// Outermost first.
    gitignores: Vec<Rc<Gitignore>>,
    /// True inside a repository or a project, where a `turnlint.toml` starts no new project.
    in_project: bool,
    /// False inside a hidden folder, a linked folder or a built site, which hold no lessons.
    in_course: bool,
}

impl Scope {
    /// The scope in which a search of `folder` starts. Inside a repository, it has the `.gitignore`
    /// files from the repository's root down; outside one, it has none.
    fn above(folder: &Path, search: Search) -> Self {
        let absolute = real_path(folder);
        let is_root = |it: &Path| REPOSITORY_MARKERS.iter().any(|name| it.join(name).exists());
        let depth = absolute.ancestors().position(is_root);
        let parents = absolute.ancestors().skip(1).take(depth.unwrap_or(0));
        let mut gitignores: Vec<_> = parents.map(gitignore_in).collect();
        gitignores.reverse();
        let trail = vec![absolute.clone()];
        let in_project = depth.is_some() || search.is_for_course();
        Self { absolute, trail, gitignores, in_project, in_course: true }
    }

    /// Takes account of the folder's own files. `has` says whether it has one of that name.
    fn enter(&mut self, has: impl Fn(&str) -> bool) {
        let is_root =
            REPOSITORY_MARKERS.into_iter().any(&has) || !self.in_project && has(CONFIG_NAME);
        // A nested repository or project gives the same files as when it is searched directly.
        if is_root {
            self.gitignores.clear();
        }
        self.gitignores.extend(has(".gitignore").then(|| gitignore_in(&self.absolute)));
        self.in_project |= is_root;
        self.in_course &= self.trail.len() == 1 || !has(MANIFEST);
    }

    /// The scope of a subfolder, or `None` if that folder is already being searched.
    fn child(&self, name: &OsString, is_link: bool) -> Option<Self> {
        let path = self.trail.last()?.join(name);
        let real = if is_link { real_path(&path) } else { path };
        let mut child = (!self.trail.contains(&real)).then(|| self.clone())?;
        child.absolute.push(name);
        child.trail.push(real);
        Some(child)
    }

    /// True if the innermost `.gitignore` that mentions the entry ignores it.
    fn ignores(&self, name: &OsString, is_folder: bool) -> bool {
        let files = self.gitignores.iter().rev();
        let mut matches = files.map(|file| file.matched(self.absolute.join(name), is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

/// As in git, a missing file is empty and an invalid pattern matches nothing.
fn gitignore_in(folder: &Path) -> Rc<Gitignore> {
    Rc::new(Gitignore::new(folder.join(".gitignore")).0)
}
