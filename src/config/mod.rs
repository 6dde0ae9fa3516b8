//! What the user has chosen: the defaults, then `turnlint.toml`, then flags.

mod settings;

pub use settings::{Level, Settings};
