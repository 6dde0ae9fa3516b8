//! Everything that touches the file system. Nothing here prints or knows the command line.

pub mod baseline;
mod config;
pub mod course;
mod error;
pub mod files;
pub mod grade;
mod input;
mod parts;
pub mod runner;
pub mod templates;

pub use self::config::{ConfigChoice, Overrides};
pub use self::error::{Cause, Error, Result, Warning, cannot};
pub use self::input::{Damage, Input};
pub use self::parts::{Opened, Parts, PrivateTexts};

/// Called once for each finished item of a long job, and dropped when the job ends.
pub type Tick = Box<dyn Fn() + Sync>;

/// What one run needs to read files: their configuration, and the options that override it.
#[derive(Default)]
pub struct Project {
    pub config: ConfigChoice,
    pub overrides: Overrides,
    /// Starts a progress bar for a job of this many items.
    pub progress_bar: Option<fn(usize) -> Tick>,
    cache: config::Cache,
}

impl Project {
    /// Starts reporting progress on `length` items.
    pub fn progress(&self, length: usize) -> Tick {
        self.progress_bar.filter(|_| length > 1).map_or(Box::new(|| ()), |start| start(length))
    }
}

/// Starts the thread pool, unless it is running; 0 threads means one per core.
///
/// Call it just before parallel work, because a single file is checked faster without a pool.
pub fn start_threads(threads: usize) {
    /// The main thread's stack size, which fits the deepest nesting that can be configured.
    const STACK: usize = 8 << 20;
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build_global();
}
