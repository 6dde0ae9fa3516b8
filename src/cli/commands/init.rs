//! `turnlint init`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cli::{Console, Failure, Status};
use crate::course::{lesson, paths};
use crate::input::json;
use crate::lint::Level;
use crate::privacy;
use crate::project::{self, ConfigChoice, Configs, CourseFolder, FileError, name_of};
use crate::recording::Recording;
use crate::text::{printable, quote};

const INDEX: &str = include_str!("../../../templates/starter/index.md.in");
const LESSON: &str = include_str!("../../../templates/starter/lesson.md.in");
const RECORDING: &str = include_str!("../../../samples/course/recordings/fix-fare.jsonl");

const EXAMPLES: &str = "\
Examples:
  turnlint init course
  turnlint init course --from run.jsonl";

/// Start a course, or draft a lesson from a recording; no file is ever overwritten
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The course's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Draft a lesson from this recording, which is copied in if it lies outside the folder
    #[arg(long, value_name = "RECORDING")]
    from: Option<PathBuf>,
}

/// Paths within the course, and their content.
type Files = Vec<(String, Vec<u8>)>;

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let mut files = match &args.from {
        Some(recording) => draft(recording, &args.folder, console)?,
        None => starter(&args.folder)?,
    };
    // A draft joins the course that its folder is a part of.
    if args.from.is_none() || project::config_folder(&args.folder).is_none() {
        let title = paths::title_from(&project::folder_name(&args.folder));
        let config = format!("[course]\ntitle = {}\n", json::write::quoted(&title));
        files.insert(0, ("turnlint.toml".to_owned(), config.into_bytes()));
    }
    for (path, bytes) in files {
        let path = args.folder.join(path);
        if !project::write_new(&path, &bytes)? {
            console.remark(format!("{} is there already, and stays as it is", name_of(&path)));
        } else if !console.quiet {
            console.print(format!("Wrote {}\n", printable(&name_of(&path))))?;
        }
    }
    console.remark(format!("preview it with `turnlint serve {}`", name_of(&args.folder)));
    Ok(Status::Done)
}

fn starter(folder: &Path) -> Result<Files, Failure> {
    let recording = place_for(folder, "fix-fare.jsonl", RECORDING.as_bytes())?;
    let lesson = LESSON.replace("recordings/fix-fare.jsonl", &recording);
    Ok(vec![
        (paths::INDEX.to_owned(), INDEX.into()),
        (recording, RECORDING.into()),
        ("01-fix-a-failing-test.md".to_owned(), lesson.into()),
    ])
}

fn draft(recording: &Path, folder: &Path, console: &Console) -> Result<Files, Failure> {
    let config = Configs::default().in_force(folder, ConfigChoice::Nearest)?;
    let settings = config.map(|config| config.settings(recording)).unwrap_or_default();
    let name = name_of(recording);
    let bytes = project::read_bytes(recording)?;
    let read = Recording::read(&bytes[..], None, settings);
    let read = read.map_err(|error| FileError::new("read", recording, error))?;
    let Some(analysis) = read.analyses(None).next() else {
        let remedy = format!("`turnlint check {name}` says why");
        return Err(format!("{name} holds no conversation that can be read; {remedy}").into());
    };
    let flaws = read.findings().iter().filter(|finding| finding.level > Level::Note);
    let (private, flaws): (Vec<_>, Vec<_>) = (flaws.map(|finding| finding.rule))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .partition(|rule| privacy::RULES.contains(rule));

    let course = CourseFolder::open(folder).ok();
    let mut files = Files::new();
    let path = match course.and_then(|course| course.real_path_of(recording)) {
        Some(path) => path,
        // A course's folder is often public, so private text is not carried into it.
        None if !private.is_empty() => {
            let remedy = format!("make a clean copy with `turnlint redact {name} -o FILE`");
            return Err(
                format!("{name} holds private text ({}); {remedy}", private.join(", ")).into()
            );
        }
        None => {
            let name = recording.file_name().unwrap_or_default().to_string_lossy();
            let path = place_for(folder, &name, &bytes)?;
            files.push((path.clone(), bytes));
            path
        }
    };
    if !private.is_empty() {
        console.warn(format!("{name} holds private text; `turnlint redact` it before you build"));
    }
    if !flaws.is_empty() {
        let rules = crate::text::list(flaws.iter().map(|rule| quote(rule)), "and");
        console.warn(format!("the draft allows {rules}; keep that only if it is what you teach"));
    }
    let text = lesson::draft(&path, &analysis.run, &flaws);
    let stem = paths::name(&path).split('.').find(|part| !part.is_empty()).unwrap_or("lesson");
    let stem = if stem.eq_ignore_ascii_case("index") { "lesson" } else { stem };
    files.push((format!("{stem}.md"), text.into_bytes()));
    Ok(files)
}

/// A path under `recordings/` that is free or holds these very bytes.
fn place_for(folder: &Path, name: &str, bytes: &[u8]) -> Result<String, Failure> {
    let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut path = format!("recordings/{name}");
    for number in 2.. {
        let file = folder.join(&path);
        if !file.exists() || project::read_bytes(&file)? == bytes {
            break;
        }
        path = format!("recordings/{stem}-{number}{ending}");
    }
    Ok(path)
}
