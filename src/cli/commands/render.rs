//! `turnlint render`.

use std::path::{Path, PathBuf};

use crate::cli::args::{ConversationArgs, ThemeArgs};
use crate::cli::folders::{self, Done, FolderArgs};
use crate::cli::report::course_findings;
use crate::cli::viewing::{Steps, flaws, flaws_of};
use crate::cli::{Console, Failure, Status};
use crate::course::{paths, site};
use crate::lint::report::{Counts, Detail, Report};
use crate::project::course::load_single_lesson;
use crate::project::files::{has_markdown_name, name_of, refuse_overwrite};
use crate::project::runner::INDEX;
use crate::project::{Input, templates};
use crate::recording::Analysis;
use crate::render::trace::{self, ArgumentStyle};
use crate::render::view::Overview;
use crate::render::{Flavor, Options, RunPage, SCRIPT_FILE, STYLE_FILE, Target, Theme};
use crate::text::count;
use crate::text::strings::t;

const EXAMPLES: &str = "\
Examples:
  turnlint render run.jsonl -o run.html
  turnlint render recordings --out-dir pages
  turnlint render run.jsonl -o run.md --steps 3-7 --title 'A failed edit'
  turnlint render run.jsonl --fragment --assets docs/assets -o docs/run.html
  turnlint render run.jsonl --to trace --arguments python";

/// Render recordings or a lesson as HTML, Markdown or a plain listing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to write [default: from the extension of -o, else html]
    #[arg(long, value_name = "KIND")]
    to: Option<Kind>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: FolderArgs,
    /// Show only these steps, as in 3-7 or 1,4,9-
    #[arg(long, value_name = "STEPS")]
    steps: Option<Steps>,
    /// The page's title, or with --out-dir the index's [default: the start of the task]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Write a fragment to embed in your own page, with styles that affect nothing else
    #[arg(long)]
    fragment: bool,
    /// Write the styles and the script into this folder, not into the fragment
    #[arg(long, value_name = "DIR", requires = "fragment")]
    assets: Option<PathBuf>,
    /// The Markdown flavour to write [default: mdx for -o FILE.mdx, else gfm]
    #[arg(long, value_name = "FLAVOR")]
    flavor: Option<Flavor>,
    /// How a trace writes arguments [default: json]
    #[arg(long, value_name = "STYLE")]
    arguments: Option<ArgumentStyle>,
    #[command(flatten)]
    reading: ConversationArgs,
    #[command(flatten)]
    theme: ThemeArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// One self-contained page
    Html,
    /// For GitHub and site generators
    #[value(alias = "md")]
    Markdown,
    /// The plain listing that a small agent loop prints
    Trace,
}

impl Args {
    /// The kind of page to write; `None` for a trace.
    fn target(&self) -> Option<Target> {
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let (implied, flavor) = match extension.to_ascii_lowercase().to_str() {
            Some("md" | "markdown") => (Kind::Markdown, Flavor::Gfm),
            Some("mdx") => (Kind::Markdown, Flavor::Mdx),
            Some("txt" | "trace") => (Kind::Trace, Flavor::Gfm),
            _ => (Kind::Html, Flavor::Gfm),
        };
        match self.to.unwrap_or(implied) {
            Kind::Html => Some(Target::Html),
            Kind::Markdown => Some(Target::Markdown(self.flavor.unwrap_or(flavor))),
            Kind::Trace => None,
        }
    }

    /// Returns the options of the document, once any assets that it relies on are written.
    fn options(&self, theme: &Theme, console: &Console) -> Result<Options<'_>, Failure> {
        let assets = self.assets.as_deref().filter(|_| self.target() == Some(Target::Html));
        if let Some(folder) = assets
            && templates::write_assets(theme, folder)?
        {
            let [style, script] = [STYLE_FILE, SCRIPT_FILE].map(|name| name_of(&folder.join(name)));
            console
                .note(format!("wrote {style} and {script}; load both in the pages of your site"));
        }
        Ok(Options {
            title: self.title.as_deref(),
            steps: None,
            fragment: self.fragment,
            shares_assets: assets.is_some(),
        })
    }

    fn warn_of_unused_options(&self, target: Option<Target>, console: &Console) {
        let is_markdown = matches!(target, Some(Target::Markdown(_)));
        let unused = [
            (self.flavor.is_some() && !is_markdown, "--flavor", "markdown"),
            (self.arguments.is_some() && target.is_some(), "--arguments", "trace"),
            (self.assets.is_some() && target != Some(Target::Html), "--assets", "html"),
            (self.theme.css.is_some() && target != Some(Target::Html), "--css", "html"),
        ];
        for (_, option, kind) in unused.into_iter().filter(|(is_unused, ..)| *is_unused) {
            console.warn(format!("{option} has no effect without --to {kind}"));
        }
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    args.warn_of_unused_options(args.target(), console);
    if let Some(folder) = &args.inputs.out_dir {
        return run_on_many(args, folder, console);
    }
    let (path, output) = (args.inputs.expect_file("--out-dir DIR")?, args.output.as_deref());
    refuse_overwrite(path, output)?;
    let theme = args.theme.load()?;
    if has_markdown_name(path) {
        return lesson(args, path, theme, console);
    }
    let input = args.reading.open(path, console)?;
    let theme = theme.for_course(&input.recording.settings.course);
    console.output(output, render(args, &input, &theme, args.options(&theme, console)?)?)?;
    console.print_messages(&flaws_of(&input, false));
    Ok(Status::Done)
}

/// Writes a page for each recording, and an index of them. Fragments and traces get no index.
fn run_on_many(args: &Args, folder: &Path, console: &Console) -> Result<Status, Failure> {
    if let Some(path) = args.inputs.paths.iter().find(|path| has_markdown_name(path)) {
        return Err(
            format!("{} is Markdown; for lessons, use `turnlint build`", name_of(path)).into()
        );
    }
    let project = args.reading.read.project(console);
    let indexed = args.target().filter(|_| !args.fragment);
    let (batch, outputs) = args.inputs.plan(&project, folder, indexed.is_some())?;
    // An invalid configuration is reported with its files.
    let first = batch.files.first().and_then(|found| project.settings(&found.path).ok());
    let theme = args.theme.load()?.for_course(&first.unwrap_or_default().course);
    let options = Options { title: None, ..args.options(&theme, console)? };
    let extension = match args.target() {
        Some(Target::Html) => "html",
        Some(Target::Markdown(Flavor::Mdx)) => "mdx",
        Some(Target::Markdown(_)) => "md",
        None => "txt",
    };
    let (pages, ending) = folders::run(batch, console, |found| {
        let Some(input) = project.open_found(found, args.reading.conversation)? else {
            return Ok(None);
        };
        let text = render(args, &input, &theme.suiting(&input.recording.settings.course), options)?;
        let relative = outputs.renamed(&found.path, extension);
        outputs.write(&relative, text.as_bytes())?;
        // An excerpt shows only the first conversation.
        let shown = input.conversation.or(args.steps.as_ref().map(|_| 1));
        let page = RunPage {
            path: name_of(&outputs.relative(&found.path)),
            href: paths::url_of(&relative),
            conversations: Overview::of_each(&input.recording, shown),
        };
        Ok(Some(Done { messages: flaws_of(&input, false), fails: false, made: page }))
    });
    let mut place = folder.to_owned();
    if let Some(target) = indexed.filter(|_| !pages.is_empty()) {
        let name = Path::new(INDEX).with_extension(extension);
        outputs
            .write(&name, theme.index_of_runs(&pages, args.title.as_deref(), target)?.as_bytes())?;
        place.push(name);
    }
    let to = if place == folder { "into" } else { "for" };
    ending.summarise(
        &format!("Rendered {} {to} {}", count(pages.len(), "file"), name_of(&place)),
        console,
    )?;
    Ok(ending.status())
}

fn render(
    args: &Args,
    input: &Input,
    theme: &Theme,
    options: Options<'_>,
) -> Result<String, Failure> {
    let steps = Steps::numbers(args.steps.as_ref(), input)?;
    let steps = steps.as_deref();
    let Some(target) = args.target() else {
        let (arguments, closing) = (args.arguments.unwrap_or_default(), Some(steps.is_none()));
        return Ok(traces(
            input,
            trace::Options { arguments, steps, closing, ..Default::default() },
        ));
    };
    Ok(theme.document(&input.view(theme.strings()), target, Options { steps, ..options })?)
}

fn lesson(args: &Args, path: &Path, theme: Theme, console: &Console) -> Result<Status, Failure> {
    if args.steps.is_some() || args.reading.conversation.is_some() {
        return Err("a lesson picks its own steps and conversation, in its blocks".into());
    }
    let loaded = load_single_lesson(&args.reading.read.project(console), path)?;
    let (course, output) = (&loaded.course, args.output.as_deref());
    for source in loaded.sources() {
        refuse_overwrite(&loaded.folder.user_path(source), output)?;
    }
    let files = loaded.page_reports(Detail::text(false)).collect();
    let report = Report { files, ..Report::default() };
    console.to_stderr().print_styled(&course_findings(&report))?;
    // The page marks the flaws of its recordings, so those do not stop it from being written.
    for (path, shown) in &course.recordings {
        let masks_secret = shown.recording.masks_secret(None);
        console.print_messages(&flaws(
            &loaded.folder.name_of(path),
            masks_secret,
            Counts::of(shown.disallowed().iter().map(|it| it.level)).errors,
        ));
    }
    if report.counts().fail(false) {
        return Ok(Status::ErrorsFound);
    }
    let (page, theme) = (&course.pages[0], theme.for_course(&course.settings));
    let options = args.options(&theme, console)?;
    let text = match args.target() {
        Some(target) => site::standalone_page(page, course, &theme, target, options)?,
        None => (page.trace(course, args.arguments.unwrap_or_default()))
            .ok_or("this lesson shows no recording, so it has no trace")?,
    };
    console.output(output, text)?;
    Ok(Status::Done)
}

/// The trace of each selected conversation, or only of the first if steps are selected.
fn traces(input: &Input, options: trace::Options<'_>) -> String {
    let all = &input.analyses();
    let shown = if options.steps.is_some() { &all[..1] } else { all };
    let strings = &input.recording.settings.course.strings;
    let listing = |analysis: &&Analysis| {
        let listing = trace::listing(analysis, options, strings);
        match shown.len() {
            1 => listing,
            _ => {
                t!(strings, "conversation-heading", number = analysis.conversation.number)
                    + "\n"
                    + &listing
            }
        }
    };
    shown.iter().map(listing).collect::<Vec<_>>().join("\n")
}
