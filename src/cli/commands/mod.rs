//! One file per command.

pub mod build;
pub mod check;
pub mod completions;
pub mod convert;
pub mod diff;
pub mod explain;
pub mod grade;
pub mod init;
pub mod list;
pub mod mdbook;
pub mod record;
pub mod redact;
pub mod render;
pub mod replay;
pub mod schema;
pub mod serve;
pub mod show;
pub mod strings;
pub mod templates;
pub mod update;
pub mod validate;
