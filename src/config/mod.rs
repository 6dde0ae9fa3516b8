//! What the user has chosen: the defaults, then `turnlint.toml`, then flags.

mod file;
mod schema;
mod settings;
mod table;

pub use file::Config;
pub use schema::schema;
pub use settings::{Level, Settings};
