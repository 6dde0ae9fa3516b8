//! Waits for files to be saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// Events less than this far apart count as one change, because one save causes several.
const DEBOUNCE: Duration = Duration::from_millis(60);
/// The longest wait for events to stop, so that a constantly written file cannot block the preview.
const MAX_DELAY: Duration = Duration::from_secs(1);

pub struct Watch {
    _watcher: RecommendedWatcher,
    changes: Receiver<()>,
}

impl Watch {
    /// Watches files and folders. Hidden files inside the folders are ignored.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> notify::Result<Self> {
        let paths = paths.into_iter().map(Path::canonicalize).collect::<Result<Vec<_>, _>>()?;
        let (sender, changes) = channel();
        let watched = paths.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| is_relevant(&event, &watched)) {
                let _ = sender.send(());
            }
        })?;
        // Editors save by renaming, so a file is watched through its folder.
        let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
        for folder in files.iter().filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        for folder in folders {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        Ok(Self { _watcher: watcher, changes })
    }

    /// Blocks until something has changed. Returns false if watching has ended.
    pub fn wait(&self) -> bool {
        let has_changed = self.changes.recv().is_ok();
        let start = Instant::now();
        while self.changes.recv_timeout(DEBOUNCE).is_ok() && start.elapsed() < MAX_DELAY {}
        has_changed
    }
}

fn is_relevant(event: &Event, watched: &[PathBuf]) -> bool {
    let is_visible = |rest: &Path| !rest.iter().any(super::is_hidden);
    let is_source =
        |path: &PathBuf| watched.iter().any(|root| path.strip_prefix(root).is_ok_and(is_visible));
    let is_read = matches!(event.kind, EventKind::Access(_));
    event.need_rescan() || !is_read && event.paths.iter().any(is_source)
}
