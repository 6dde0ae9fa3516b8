//! `turnlint serve`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::args::{ReadArgs, RuleArgs, ThemeArgs, cannot_listen};
use crate::cli::report::course_findings;
use crate::cli::{Console, Failure, Status};
use crate::course::site;
use crate::project::cannot;
use crate::project::course::{CourseLoader, LoadedCourse};
use crate::project::files::{Watch, has_markdown_name};
use crate::render::Target;
use crate::server::{Preview, Server};
use crate::text::{count, printable, printable_lines};

/// The ports that are tried in order if `--port` is not given.
const DEFAULT_PORTS: std::ops::Range<u16> = 4000..4020;

/// The most files that are named as left out. Installing a package may add thousands.
const MAX_NOTES: usize = 10;

/// Preview a course on this machine; pages reload when you save
#[derive(clap::Args)]
#[command(after_help = "Example:\n  turnlint serve my-course --port 8000")]
pub struct Args {
    /// The course's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The port on 127.0.0.1; 0 is any [default: the first free one from 4000]
    #[arg(short, long)]
    port: Option<u16>,
    #[command(flatten)]
    theme: ThemeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Default)]
struct Build {
    /// `None` if the build failed.
    files: Option<site::Files>,
    lessons: usize,
    findings: String,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    // Watching starts first, so that a save during the first build is not missed.
    let watched = [Some(&args.folder), args.theme.css.as_ref(), args.theme.templates.as_ref()];
    let watch = Watch::new(watched.into_iter().flatten().map(PathBuf::as_path));
    let (first, loaded) = args.build(&BTreeSet::new(), console)?;
    let mut watch = watch.map_err(cannot("watch", &args.folder))?;
    let preview = Arc::new(Preview::default());
    if first.files.is_some() {
        loaded.lock_warning().inspect(|it| console.note(it));
    }
    drop(loaded);
    show(first, &preview, console)?;
    let server = args.listen(&preview)?;
    console.print(format!("Serving at http://{}/ (Ctrl+C stops it)\n", server.address))?;
    let mut saved = BTreeSet::new();
    loop {
        let changed = watch.wait().map_err(cannot("watch", &args.folder)).map_err(Failure::from);
        let build = changed.and_then(|changed| {
            saved.extend(changed.into_iter().filter(|path| has_markdown_name(path)));
            args.build(&saved, console)
        });
        let build = build.map(|(build, _)| build).unwrap_or_else(|cause| Build {
            findings: format!("error: {}\n", printable_lines(&cause.to_string())),
            ..Build::default()
        });
        show(build, &preview, console)?;
    }
}

/// Updates the preview, and prints the result if it differs from the last one. Printing every time
/// would rebuild forever when the output is logged to a file in the course's folder.
fn show(build: Build, preview: &Preview, console: &Console) -> Result<(), Failure> {
    let outcome = match build.files {
        _ if console.quiet => String::new(),
        Some(_) => format!("Built {}.\n", count(build.lessons, "lesson")),
        None => "Not built; waiting for a change.\n".to_owned(),
    };
    if preview.update(build.files, &anstream::adapter::strip_str(&build.findings).to_string()) {
        console.print_styled(&(build.findings + &outcome))?;
    }
    Ok(())
}

impl Args {
    /// `saved` has the Markdown files that have changed since the start.
    fn build(
        &self,
        saved: &BTreeSet<PathBuf>,
        console: &Console,
    ) -> Result<(Build, LoadedCourse), Failure> {
        let theme = self.theme.load()?;
        // A new project reads the configuration again, as it may have been edited.
        let loaded =
            CourseLoader::open(&self.rules.apply(self.read.project(console)), &self.folder)?
                .load_all()?;
        let (course, report) = (&loaded.course, loaded.report());
        let theme = theme.for_course(&course.settings);
        let site = || site::build(course, &theme, Target::Html, &|| ());
        let files = (!report.counts().fail(false)).then(site).transpose()?;
        let lessons = course.lessons().count();
        let notes = loaded.left_out(saved).into_iter().take(MAX_NOTES);
        let notes: String =
            notes.map(|it| format!("note: {}\n", printable(&it.to_string()))).collect();
        Ok((Build { files, lessons, findings: course_findings(&report) + &notes }, loaded))
    }

    fn listen(&self, preview: &Arc<Preview>) -> Result<Server, Failure> {
        let start = |port| Server::start(port, preview.clone());
        let on_default_port = || DEFAULT_PORTS.into_iter().find_map(|port| start(port).ok());
        let server = self.port.is_none().then(on_default_port).flatten();
        let port = self.port.unwrap_or(0);
        server.map_or_else(|| start(port), Ok).map_err(cannot_listen(port))
    }
}
