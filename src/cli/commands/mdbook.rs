//! `turnlint mdbook`.

use std::io::{self, Read};

use foldhash::HashMap;

use crate::cli::args::{ReadArgs, RuleArgs, ThemeArgs};
use crate::cli::report::course_findings;
use crate::cli::{Console, Failure, Status};
use crate::course::paths;
use crate::course::site::mdbook::{self, Book};
use crate::project::course::load_book;

const SETUP: &str = "\
Add this to book.toml:
  [preprocessor.turnlint]
  command = \"turnlint mdbook\"";

/// Make lesson blocks work in an mdBook, as its preprocessor
#[derive(clap::Args)]
#[command(after_help = SETUP)]
pub struct Args {
    #[command(subcommand)]
    query: Option<Query>,
    #[command(flatten)]
    theme: ThemeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Subcommand)]
enum Query {
    /// mdBook asks this first. Every renderer is supported: all but `html` get Markdown
    Supports { renderer: String },
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    if args.query.is_some() {
        return Ok(Status::Done);
    }
    let mut book = read_book()?;
    let (theme, html) = (args.theme.load()?, book.is_for_html());
    let (loaded, source) = load_book(&args.rules.apply(args.read.project(console)), &mut book)?;
    let (course, report) = (&loaded.course, loaded.report());
    console.to_stderr().print_styled(&course_findings(&report))?;
    if report.counts().fail(false) {
        return Ok(Status::ErrorsFound);
    }
    let published = paths::within(&source, "");
    for path in course.recordings.keys().filter(|path| html && path.starts_with(&published)) {
        console.warn(format!("mdBook will publish {path} as it is; keep it outside the sources"));
    }

    let theme = theme.for_course(&course.settings);
    let mut chapters = HashMap::default();
    for page in &course.pages {
        chapters.insert(&page.lesson.path, mdbook::chapter(page, course, &theme, html)?);
    }
    book.each_chapter(&mut |path, text| {
        if let Some(chapter) = chapters.get(&paths::within(&source, path)) {
            text.clone_from(chapter);
        }
    });
    console.print(book.reply())?;
    Ok(Status::Done)
}

fn read_book() -> Result<Book, Failure> {
    let mut input = Vec::new();
    if !io::IsTerminal::is_terminal(&io::stdin()) {
        io::stdin().read_to_end(&mut input)?;
    }
    let cause =
        || format!("standard input holds no book: mdBook runs this command itself\n{SETUP}");
    Ok(Book::parse(&input).ok_or_else(cause)?)
}
