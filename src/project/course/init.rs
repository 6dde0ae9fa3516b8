//! Chooses the files that `init` writes: a starter course, or a draft lesson for a recording.

use std::collections::BTreeSet;
use std::path::Path;

use super::folder::{CourseFolder, config_folder, default_title};
use crate::course::{lesson, paths};
use crate::input::json;
use crate::lint::{Category, Level};
use crate::project::config::CONFIG_NAME;
use crate::project::files::{name_of, read_bytes, real_path};
use crate::project::{Error, Project, Result, Warning, cannot};
use crate::recording::Recording;

const INDEX: &str = include_str!("../../../templates/starter/index.md.in");
const LESSON: &str = include_str!("../../../templates/starter/lesson.md.in");
const RECORDING: &str = include_str!("../../../samples/course/recordings/fix-fare.jsonl");

#[derive(Default)]
pub struct Plan {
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
    Ok(Plan { files, warnings: Vec::new() })
}

/// Plans a lesson about the recording in `file`, which is copied in if it lies outside `folder`.
pub fn draft(project: &Project, folder: &Path, file: &Path) -> Result<Plan> {
    let (name, file_name) = (name_of(file), file.file_name().unwrap_or_default().to_string_lossy());
    let settings = project.settings(&folder.join(&*file_name))?;
    let bytes = read_bytes(file)?;
    let recording = Recording::read(&bytes[..], None, settings).map_err(cannot("read", file))?;
    let Some(analysis) = recording.analyses(None).next() else {
        return Err(Error::NoConversation(name));
    };
    let flaws = recording.findings().iter().filter(|finding| finding.level > Level::Note);
    let names = |private: bool| {
        let of_kind =
            flaws.clone().filter(|it| (it.rule.category() == Category::Privacy) == private);
        Vec::from_iter(of_kind.map(|finding| finding.rule.name()).collect::<BTreeSet<_>>())
    };
    let (private, flaws) = (names(true), names(false));

    let mut plan = Plan::default();
    // A draft in a part of an existing course joins that course.
    plan.files.extend(config_folder(folder).is_none().then(|| config_file(folder)));
    let course = CourseFolder::open(folder).ok();
    let path = match course.and_then(|course| course.course_path(&real_path(file))) {
        Some(path) => path,
        // A course's folder is often public, so private text is not copied into it.
        None if !private.is_empty() => {
            return Err(Error::PrivateRecording { name, rules: private });
        }
        None => {
            let path = path_for_copy(folder, &file_name, &bytes)?;
            plan.files.push((path.clone(), bytes));
            path
        }
    };
    let stem = paths::name(&path).split('.').find(|part| !part.is_empty());
    let stem = stem.filter(|stem| !stem.eq_ignore_ascii_case("index")).unwrap_or("lesson");
    plan.files.push((format!("{stem}.md"), lesson::draft(&path, &analysis.run, &flaws).into()));
    plan.warnings.extend((!private.is_empty()).then_some(Warning::PrivateRecording(name)));
    plan.warnings.extend((!flaws.is_empty()).then_some(Warning::DraftAllows(flaws)));
    Ok(plan)
}

fn config_file(folder: &Path) -> (String, Vec<u8>) {
    let title = json::write::quoted(&default_title(folder));
    (CONFIG_NAME.to_owned(), format!("[course]\ntitle = {title}\n").into())
}

/// A path under `recordings/` that is free, or that already holds exactly these bytes.
fn path_for_copy(folder: &Path, name: &str, bytes: &[u8]) -> Result<String> {
    let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut path = format!("recordings/{name}");
    for number in 2.. {
        let file = folder.join(&path);
        if !file.exists() || read_bytes(&file)? == bytes {
            break;
        }
        path = format!("recordings/{stem}-{number}{ending}");
    }
    Ok(path)
}
