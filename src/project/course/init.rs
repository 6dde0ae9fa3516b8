//! Chooses the files that `init` writes: a starter course, or a draft lesson for a recording.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::folder::{CourseFolder, config_folder, default_title};
use crate::course::lesson::{self, Lesson, Syntax};
use crate::course::{Folder, paths};
use crate::input::{Compression, json};
use crate::lint::{Category, Level};
use crate::project::config::CONFIG_NAME;
use crate::project::files::{name_of, read_bytes, real_path, with_slashes};
use crate::project::{Error, Project, Result, Warning, cannot};
use crate::recording::Recording;

const INDEX: &str = include_str!("../../../templates/starter/index.md.in");
const LESSON: &str = include_str!("../../../templates/starter/lesson.md.in");
const RECORDING: &str = include_str!("../../../samples/course/recordings/fix-fare.jsonl");

pub struct Plan {
    /// The course's folder.
    pub root: PathBuf,
    /// Each file's path in the course, and its content.
    pub files: Vec<(String, Vec<u8>)>,
    pub warnings: Vec<Warning>,
}

/// Plans a new course with one example lesson.
pub fn starter(folder: &Path) -> Result<Plan> {
    let recording = path_for_copy(folder, "fix-fare.jsonl", RECORDING.as_bytes())?;
    let lesson = LESSON.replace("recordings/fix-fare.jsonl", &recording);
    let files = vec![
        config_file(folder),
        (paths::INDEX.to_owned(), INDEX.into()),
        (recording, RECORDING.into()),
        ("01-fix-a-failing-test.md".to_owned(), lesson.into()),
    ];
    Ok(Plan { root: folder.to_owned(), files, warnings: Vec::new() })
}

/// Plans a lesson in `folder`, which may be a part of a course, about the recording in `file`.
/// The recording is copied in unless the course has it already.
pub fn draft(project: &Project, folder: &Path, file: &Path) -> Result<Plan> {
    let (name, file_name) = (name_of(file), file.file_name().unwrap_or_default().to_string_lossy());
    let settings = project.settings(&folder.join(&*file_name))?;
    let root = project.course_folder(folder).unwrap_or_else(|| folder.to_owned());
    let mut bytes = read_bytes(file)?;
    // A lesson reads one file, so a session is copied in together with its subagents.
    let is_outside = !real_path(file).starts_with(real_path(&root));
    let found = is_outside.then(|| project.with_subagents(file));
    if let Some(found) = found.filter(|found| !found.subagents.is_empty()) {
        let joined = found.read(settings.clone())?.document;
        bytes = joined.to_bytes(Compression::of(&bytes)).map_err(cannot("read", file))?;
    }
    let recording = Recording::read(&bytes[..], None, settings).map_err(cannot("read", file))?;
    if !recording.transcript.is_understood() {
        return Err(Error::NoConversation(name));
    }
    let flaws = recording.findings().iter().filter(|finding| finding.level > Level::Note);
    let names = |private: bool| {
        let of_kind =
            flaws.clone().filter(|it| (it.rule.category() == Category::Privacy) == private);
        Vec::from_iter(of_kind.map(|finding| finding.rule.name()).collect::<BTreeSet<_>>())
    };
    let (private, flaws) = (names(true), names(false));

    let mut files = Vec::from_iter(config_folder(folder).is_none().then(|| config_file(&root)));
    let path = match CourseFolder::open(&root).ok().and_then(|it| find_in(&it, file, &bytes)) {
        Some(path) => path,
        // A course's folder is often public, so private text is not copied into it.
        None if !private.is_empty() => {
            return Err(Error::PrivateRecording { name, rules: private });
        }
        None => {
            let path = path_for_copy(&root, &file_name, &bytes)?;
            files.push((path.clone(), bytes));
            path
        }
    };
    let part =
        real_path(folder).strip_prefix(real_path(&root)).map(with_slashes).unwrap_or_default();
    let lesson = path_for_lesson(&root, &part, &path)?;
    let text = lesson::draft(&paths::relative(&lesson, &path), &recording, &flaws);
    files.push((lesson, text.into()));
    let private = (!private.is_empty()).then_some(Warning::PrivateRecording(name));
    let warnings =
        private.into_iter().chain((!flaws.is_empty()).then_some(Warning::DraftAllows(flaws)));
    Ok(Plan { root, files, warnings: warnings.collect() })
}

fn config_file(folder: &Path) -> (String, Vec<u8>) {
    let title = json::write::quoted(&default_title(folder));
    (CONFIG_NAME.to_owned(), format!("[course]\ntitle = {title}\n").into())
}

/// The path in the course of `file`, or of a copy with the same name. `bytes` is its content.
fn find_in(course: &CourseFolder, file: &Path, bytes: &[u8]) -> Option<String> {
    let is_copy = |path: &&String| {
        file.ends_with(paths::name(path)) && course.read(path).is_ok_and(|it| it == bytes)
    };
    course.course_path(&real_path(file)).or_else(|| course.files().iter().find(is_copy).cloned())
}

/// A path under `recordings/` that is free, or that already holds exactly these bytes.
fn path_for_copy(root: &Path, name: &str, bytes: &[u8]) -> Result<String> {
    let (stem, ending) = paths::split_recording_name(name);
    free_path(root, &format!("recordings/{stem}"), ending, |_, found| found == bytes)
}

/// A path in `part` that is free, or that already holds a lesson about `recording`.
fn path_for_lesson(root: &Path, part: &str, recording: &str) -> Result<String> {
    let stem = paths::split_recording_name(paths::name(recording)).0.trim_start_matches('.');
    let stem = if stem.is_empty() || stem.eq_ignore_ascii_case("index") { "lesson" } else { stem };
    let is_about = |path: &str, found: &[u8]| {
        Lesson::read(path, found, Syntax::default()).recordings().contains(recording)
    };
    free_path(root, &paths::within(part, stem), ".md", is_about)
}

/// Numbers `stem` until its file is missing, or `will_do` accepts that file's path and content.
fn free_path(
    root: &Path,
    stem: &str,
    ending: &str,
    will_do: impl Fn(&str, &[u8]) -> bool,
) -> Result<String> {
    let mut path = format!("{stem}{ending}");
    for number in 2.. {
        let file = root.join(&path);
        if !file.exists() || will_do(&path, &read_bytes(&file)?) {
            break;
        }
        path = format!("{stem}-{number}{ending}");
    }
    Ok(path)
}
