//! Waits for files to be saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::project::config::CONFIG_NAME;

/// Events less than this far apart count as one change, because one save causes several.
const DEBOUNCE: Duration = Duration::from_millis(60);
/// The longest wait for events to stop, so that a constantly written file cannot block the preview.
const MAX_DELAY: Duration = Duration::from_secs(1);
/// How often to look for a watched folder that is gone.
const RETRY: Duration = Duration::from_millis(250);
/// The files that say how a folder is read. They count in the folders above it too.
const SETTINGS: [&str; 2] = [".gitignore", CONFIG_NAME];

pub struct Watch {
    paths: Vec<PathBuf>,
    /// `None` while a path cannot be watched.
    watcher: Option<RecommendedWatcher>,
    sender: Sender<Vec<PathBuf>>,
    changes: Receiver<Vec<PathBuf>>,
    /// The working directory at the start.
    folder: Option<PathBuf>,
}

impl Watch {
    /// Watches files and folders. Hidden files inside the folders are ignored, except `.gitignore`.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> notify::Result<Self> {
        let paths = paths.into_iter().map(Path::canonicalize).collect::<Result<Vec<_>, _>>()?;
        let ((sender, changes), folder) = (channel(), std::env::current_dir().ok());
        let mut watch = Self { paths, watcher: None, sender, changes, folder };
        watch.watcher = Some(watch.start()?);
        Ok(watch)
    }

    /// Blocks until something has changed, and returns the paths that did. After an error, the next
    /// call blocks until watching works again.
    pub fn wait(&mut self) -> notify::Result<BTreeSet<PathBuf>> {
        let mut changed = BTreeSet::new();
        if self.watcher.is_some() {
            changed.extend(self.changes.recv().unwrap_or_default());
        }
        while self.watcher.is_none() {
            std::thread::sleep(RETRY);
            self.watcher = self.start().ok();
        }
        let start = Instant::now();
        while let Ok(more) = self.changes.recv_timeout(DEBOUNCE) {
            changed.extend(more);
            if start.elapsed() > MAX_DELAY {
                break;
            }
        }
        // git replaces whole folders, and a watch stays with the old one, as does the working directory.
        let is_replaced =
            |path: &PathBuf| !path.exists() || changed.iter().any(|it| path.starts_with(it));
        if self.paths.iter().any(is_replaced) {
            self.watcher = None;
            self.watcher = Some(self.start()?);
        }
        let _ = self.folder.as_ref().map(std::env::set_current_dir);
        Ok(changed)
    }

    fn start(&self) -> notify::Result<RecommendedWatcher> {
        let (watched, sender) = (self.paths.clone(), self.sender.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Some(mut event) = event.ok().filter(|it| !matches!(it.kind, EventKind::Access(_)))
            else {
                return;
            };
            event.paths.retain(|path| watched.iter().any(|root| concerns(path, root)));
            if event.need_rescan() || !event.paths.is_empty() {
                let _ = sender.send(event.paths);
            }
        })?;
        // Editors save by renaming, so a file is watched through its folder. A folder further up
        // that cannot be watched only hides a change of settings.
        let above: BTreeSet<&Path> =
            self.paths.iter().flat_map(|it| it.ancestors().skip(1)).collect();
        let is_wanted = |folder: &Path| {
            self.paths.iter().any(|it| it.parent() == Some(folder))
                || SETTINGS.iter().chain(&[".git"]).any(|name| folder.join(name).exists())
        };
        for folder in above
            .into_iter()
            .filter(|it| is_wanted(it) && !self.paths.iter().any(|root| it.starts_with(root)))
        {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        for path in &self.paths {
            if path
                .metadata()
                .map_err(|cause| notify::Error::io(cause).add_path(path.clone()))?
                .is_dir()
            {
                watcher.watch(path, RecursiveMode::Recursive)?;
            }
        }
        Ok(watcher)
    }
}

/// True if a change at `path` matters to the watched file or folder `root`.
fn concerns(path: &Path, root: &Path) -> bool {
    let is_settings = SETTINGS.iter().any(|name| path.ends_with(name));
    let path = path.parent().filter(|_| is_settings).unwrap_or(path);
    root.starts_with(path)
        || path.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(super::is_hidden))
}
