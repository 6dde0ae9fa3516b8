//! `turnlint build`.

use std::path::PathBuf;

use crate::cli::args::{ReadArgs, RuleArgs, ThemeArgs};
use crate::cli::report::course_findings;
use crate::cli::{Console, Failure, Status};
use crate::course::site;
use crate::project::course::CourseLoader;
use crate::project::files::name_of;
use crate::render::{Flavor, Target};
use crate::text::{count, printable};

const EXAMPLES: &str = "\
Examples:
  turnlint build course -o site
  turnlint build course -o website/docs --to markdown --flavor mdx";

/// Check a folder of lessons and build a web site from it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The course's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The folder to write to; files in it that no build wrote are left alone
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "html")]
    to: Kind,
    /// The Markdown flavour to write [default: gfm]
    #[arg(long, value_name = "FLAVOR")]
    flavor: Option<Flavor>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Overwrite conflicting files that no build wrote
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    theme: ThemeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A site that needs no server
    Html,
    /// Pages for another site generator
    #[value(alias = "md")]
    Markdown,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let target = match args.to {
        Kind::Html => Target::Html,
        Kind::Markdown => Target::Markdown(args.flavor.unwrap_or_default()),
    };
    if args.flavor.is_some() && target == Target::Html {
        console.warn("--flavor has no effect without --to markdown");
    }
    let theme = args.theme.load()?;
    let project = args.rules.apply(args.read.project(console));
    let loaded = CourseLoader::open(&project, &args.folder)?.load_all()?;
    let (course, report) = (&loaded.course, loaded.report());
    console.print_styled(&course_findings(&report))?;
    if report.counts().fail(args.strict) {
        console.note("nothing was written");
        return Ok(Status::ErrorsFound);
    }
    let theme = theme.for_course(&course.settings);
    let files = site::build(course, &theme, target, &project.progress(course.pages.len()))?;
    let published = loaded.publish(&args.output, &files, args.force)?;

    loaded.lock_warning().inspect(|it| console.note(it));
    loaded.left_out(&Default::default()).iter().for_each(|it| console.note(it));
    for path in &published.kept {
        console.warn(format!(
            "{} is no longer built, but is kept because it was edited",
            name_of(path)
        ));
    }
    if !console.quiet {
        let index =
            args.output.join(if target == Target::Html { "index.html" } else { "index.md" });
        console.print(format!(
            "Built {} ({} written, {} removed): {}\n",
            count(course.lessons().count(), "lesson"),
            count(published.written, "file"),
            published.removed,
            printable(&name_of(&index))
        ))?;
    }
    Ok(Status::Done)
}
