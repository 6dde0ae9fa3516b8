//! Loads the user's style sheet and templates, and writes the assets that they give.

use std::fs;
use std::path::Path;

use super::files::{Search, Walk, name_of, read_text, write_atomically};
use super::{Error, Result, cannot};
use crate::render::{DEFAULTS, Theme};
use crate::text::nearest;

/// The built-in theme, with `css` appended and with the templates in `folder` replacing its own.
pub fn load_theme(css: Option<&Path>, folder: Option<&Path>) -> Result<Theme> {
    let css = css.map(read_text).transpose()?;
    let templates = folder.map(read_templates).transpose()?;
    Theme::new(templates.unwrap_or_default(), css.unwrap_or_default()).map_err(Error::Template)
}

/// Writes the files that fragments share into `folder`. Returns false if they were up to date.
pub fn write_assets(theme: &Theme, folder: &Path) -> Result<bool> {
    fs::create_dir_all(folder).map_err(cannot("write", folder))?;
    let mut has_written = false;
    for (name, text) in theme.assets() {
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
            write_atomically(&path, text.as_bytes())?;
            has_written = true;
        }
    }
    Ok(has_written)
}

/// Each template's name and text.
fn read_templates(folder: &Path) -> Result<Vec<(String, String)>> {
    if !folder.is_dir() {
        return Err(Error::NoTemplateFolder(name_of(folder)));
    }
    let read = |name: String| {
        let path = folder.join(&name);
        check_name(&name, &path)?;
        Ok((name, read_text(&path)?.replace("\r\n", "\n")))
    };
    Walk::list(folder, Search::Templates)?.into_iter().map(read).collect()
}

/// Fails unless `name` is a built-in template's, or starts with `_` as included files do.
/// A misnamed file would otherwise be ignored silently.
fn check_name(name: &str, path: &Path) -> Result<()> {
    let names = || DEFAULTS.iter().map(|(name, _)| *name);
    let file_name = name.rsplit('/').next().unwrap_or(name);
    if file_name.starts_with('_') || names().any(|known| known == name) {
        return Ok(());
    }
    let elsewhere = names().find(|known| known.rsplit('/').next() == Some(file_name));
    Err(match elsewhere.or_else(|| nearest(name, names())) {
        Some(similar) => Error::MisnamedTemplate { name: name_of(path), similar },
        None => Error::UnknownTemplate(name_of(path)),
    })
}
