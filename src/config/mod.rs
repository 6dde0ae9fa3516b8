//! `turnlint.toml`: reading it into settings, and its schema.

mod file;
mod schema;
mod settings;
mod table;

pub use file::Config;
pub use schema::schema;
pub use settings::Settings;
