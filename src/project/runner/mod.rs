//! Works on many files in parallel, and returns the results as data.

mod batch;
mod check;
pub mod convert;
mod fix;
mod lessons;
mod list;
mod outputs;
pub mod redact;
mod sessions;

pub use self::batch::{Batch, Rest};
pub use self::check::{Outcome, Runner};
pub use self::fix::{FileFix, FixMode};
pub use self::list::Listed;
pub use self::outputs::{INDEX, OutputFolder};
pub use self::sessions::Sessions;
