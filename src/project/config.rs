//! Finds and loads `turnlint.toml`, once a folder.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::{FileError, STANDARD_INPUT, name_of, read_text};
use crate::config::{Config, Settings};

pub const CONFIG_NAME: &str = "turnlint.toml";

#[derive(Debug, Default)]
pub struct ConfigFile {
    /// The absolute path of the folder that holds it.
    pub folder: PathBuf,
    pub config: Config,
}

/// Which file to use.
#[derive(Clone, Copy)]
pub enum ConfigChoice<'a> {
    Nearest,
    Named(&'a Path),
}

/// The configuration of one folder's files.
#[derive(Clone, Debug)]
pub struct InForce {
    pub file: Arc<ConfigFile>,
    /// The way from the file's folder to this one. `None` if this one lies outside it.
    below: Option<PathBuf>,
}

impl InForce {
    pub fn settings(&self, path: &Path) -> Settings {
        self.file.config.settings(self.relative(path).as_deref())
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.relative(path).is_some_and(|path| self.file.config.excludes(&path))
    }

    fn relative(&self, path: &Path) -> Option<PathBuf> {
        Some(self.below.as_ref()?.join(path.file_name().filter(|_| path != STANDARD_INPUT)?))
    }
}

type Lookup<T> = Result<Option<T>, FileError>;

#[derive(Debug, Default)]
pub struct Configs(Mutex<Seen>);

#[derive(Debug, Default)]
struct Seen {
    /// By folder, as the user wrote it.
    folders: HashMap<PathBuf, Lookup<InForce>>,
    /// By absolute path; `None` where there is no such file.
    files: HashMap<PathBuf, Lookup<Arc<ConfigFile>>>,
}

impl Configs {
    /// Has the files read again, for a command that outlasts their editing.
    pub fn forget(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Seen::default();
    }

    /// What applies to the files in `folder`.
    pub fn in_force(&self, folder: &Path, choice: ConfigChoice<'_>) -> Lookup<InForce> {
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = seen.folders.get(folder) {
            return known.clone();
        }
        let found = seen.look_up(folder, choice);
        seen.folders.insert(folder.to_owned(), found.clone());
        found
    }
}

impl Seen {
    fn look_up(&mut self, folder: &Path, choice: ConfigChoice<'_>) -> Lookup<InForce> {
        let folder = absolute(folder)?;
        let mut remembered = |path: PathBuf, is_optional: bool| {
            let load = |path: &PathBuf| match is_optional && path.symlink_metadata().is_err() {
                true => Ok(None),
                false => load(path).map(Arc::new).map(Some),
            };
            self.files.entry(path).or_insert_with_key(load).clone()
        };
        let file = match choice {
            ConfigChoice::Named(path) => remembered(absolute(path)?, false)?,
            ConfigChoice::Nearest => folder
                .ancestors()
                .find_map(|above| remembered(above.join(CONFIG_NAME), true).transpose())
                .transpose()?,
        };
        Ok(file.map(|file| {
            let below = folder.strip_prefix(&file.folder).ok().map(Path::to_owned);
            InForce { file, below }
        }))
    }
}

fn load(path: &Path) -> Result<ConfigFile, FileError> {
    let here = std::env::current_dir().unwrap_or_default();
    let short = path.strip_prefix(here).unwrap_or(path);
    let text = read_text(short)?;
    let config = Config::parse(&text).map_err(|mistake| {
        let before = &text[..text.floor_char_boundary(mistake.place.start)];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let place = format!("{}:{line}:{column}", name_of(short));
        FileError::new("use", Path::new(&place), format!("{}; {}", mistake.message, mistake.help))
    })?;
    Ok(ConfigFile { folder: path.parent().unwrap_or(path).to_owned(), config })
}

/// Links are not followed: a linked folder belongs to the project that links to it.
fn absolute(path: &Path) -> Result<PathBuf, FileError> {
    let whole = std::path::absolute(Path::new(".").join(path));
    let mut plain = PathBuf::new();
    for component in whole.map_err(|error| FileError::io("find", path, &error))?.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    Ok(plain)
}
