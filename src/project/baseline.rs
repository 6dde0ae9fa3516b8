//! Reads and writes a baseline. It names each file by its path from the baseline's own folder, so
//! that it holds wherever `check` is run from.

use std::path::Path;

use super::files::{STANDARD_INPUT, absolute, name_of, read_text, write_atomically};
use super::{Cause, Result, cannot};
use crate::course::paths;
use crate::lint::report::{Baseline, Report};

pub fn read(path: &Path) -> Result<Baseline> {
    Baseline::parse(&read_text(path)?).map_err(cannot("use", path))
}

/// Accepts the findings of `report`. Only a baseline or an empty file is written over.
pub fn write(path: &Path, report: &Report) -> Result<Baseline> {
    let is_ours = |text: String| {
        text.trim().is_empty() || text.contains("\"accepted\": {") || Baseline::parse(&text).is_ok()
    };
    if path.is_file() && !read_text(path).is_ok_and(is_ours) {
        return Err(Cause::NotABaseline.prevents("write", path));
    }
    let baseline = Baseline::of(report, key_in(path));
    write_atomically(path, baseline.text().as_bytes())?;
    Ok(baseline)
}

/// Gives the key, in the baseline at `path`, of a file that a report names.
pub fn key_in(path: &Path) -> impl Fn(&str) -> String {
    let whole = |path: &Path| name_of(&absolute(path)).trim_start_matches('/').to_owned();
    let baseline = whole(path);
    move |name| match name == name_of(STANDARD_INPUT.as_ref()) {
        true => name.to_owned(),
        false => paths::relative(&baseline, &whole(name.as_ref())),
    }
}
