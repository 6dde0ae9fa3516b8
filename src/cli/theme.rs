//! `--css` and `--templates`, and `turnlint templates`, which writes out the defaults.

use std::path::{Path, PathBuf};

use super::{Console, Failure, Status};
use crate::project::{self, name_of, read_text};
use crate::render::{DEFAULTS, Theme};
use crate::text::{count, nearest};

#[derive(clap::Args)]
#[command(next_help_heading = "Look")]
pub struct ThemeArgs {
    /// Add this style sheet after the built-in one
    #[arg(long, value_name = "FILE")]
    pub css: Option<PathBuf>,
    /// Use the templates in this folder in place of the built-in ones of the same names
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
}

impl ThemeArgs {
    pub fn load(&self) -> Result<Theme, Failure> {
        let css = self.css.as_deref().map(read_text).transpose()?;
        let overrides = self.templates.as_deref().map(overrides).transpose()?;
        Ok(Theme::new(overrides.unwrap_or_default(), css.unwrap_or_default())?)
    }
}

fn overrides(folder: &Path) -> Result<Vec<(String, String)>, Failure> {
    if !folder.is_dir() {
        let name = name_of(folder);
        let remedy = format!("`turnlint templates {name}` makes one with the defaults");
        return Err(format!("there is no folder {name}; {remedy}").into());
    }
    let is_template = |path: &Path| {
        let extension = path.extension().and_then(|extension| extension.to_str());
        matches!(extension, Some("html" | "md" | "css" | "js")) && !path.ends_with("README.md")
    };
    let found = project::walk(&[folder.to_owned()], is_template);
    if let Some(error) = found.errors.first() {
        return Err(error.into());
    }
    let read = |path: &Path| {
        let name = name_of(path.strip_prefix(folder).unwrap_or(path));
        check_name(&name)
            .map_err(|remedy| format!("{} replaces no template; {remedy}", name_of(path)))?;
        Ok((name, read_text(path)?.replace("\r\n", "\n")))
    };
    found.files.iter().map(|file| read(&file.path)).collect()
}

/// A file under a wrong name would be passed over in silence.
fn check_name(name: &str) -> Result<(), String> {
    let names = || DEFAULTS.iter().map(|(name, _)| *name);
    let file_name = name.rsplit('/').next().unwrap_or(name);
    if file_name.starts_with('_') || names().any(|known| known == name) {
        return Ok(());
    }
    let elsewhere = names().find(|known| known.rsplit('/').next() == Some(file_name));
    Err(match elsewhere.or_else(|| nearest(name, names())) {
        Some(known) => format!("did you mean {known}?"),
        None => "start its name with _ if it is there to be included".to_owned(),
    })
}

/// Write out the built-in templates, to change and use with --templates
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  turnlint templates look && turnlint build course --templates look"
)]
pub struct Args {
    /// Where to write them; a file that is there already is left alone
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn write_defaults(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut written = 0;
    for (name, text) in DEFAULTS {
        let path = args.folder.join(name);
        if path.symlink_metadata().is_ok() {
            console.remark(format!("{} is there already, and stays as it is", name_of(&path)));
        } else {
            project::write_atomically(&path, text.as_bytes())?;
            written += 1;
        }
    }
    let (written, folder) = (count(written, "template"), name_of(&args.folder));
    console.remark(format!("wrote {written} to {folder}; delete those that you do not change"));
    Ok(Status::Done)
}
