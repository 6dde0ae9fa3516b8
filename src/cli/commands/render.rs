//! `turnlint render`.

use std::path::{Path, PathBuf};

use crate::cli::args::{RecordingArgs, ThemeArgs};
use crate::cli::report::course_findings;
use crate::cli::viewing::{Steps, warn_of_flaws};
use crate::cli::{Console, Failure, Status};
use crate::course::site;
use crate::lint::report::{Detail, Report};
use crate::project::course::load_single_lesson;
use crate::project::files::{has_markdown_name, name_of, refuse_overwrite};
use crate::project::{Input, templates};
use crate::recording::Analysis;
use crate::render::trace::{self, ArgumentStyle};
use crate::render::{Flavor, Options, SCRIPT_FILE, STYLE_FILE, Target, Theme};
use crate::text::strings::t;

const EXAMPLES: &str = "\
Examples:
  turnlint render run.jsonl -o run.html
  turnlint render run.jsonl -o run.md --steps 3-7 --title 'A failed edit'
  turnlint render run.jsonl --fragment --assets docs/assets -o docs/run.html
  turnlint render run.jsonl --to trace --arguments python";

/// Render a recording or a lesson as HTML, Markdown or a plain listing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to write [default: from the extension of -o, else html]
    #[arg(long, value_name = "KIND")]
    to: Option<Kind>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show only these steps, as in 3-7 or 1,4,9-
    #[arg(long, value_name = "STEPS")]
    steps: Option<Steps>,
    /// The page's title [default: the start of the task]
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
    recording: RecordingArgs,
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
    fn options<'a>(
        &'a self,
        steps: Option<&'a [usize]>,
        theme: &Theme,
        console: &Console,
    ) -> Result<Options<'a>, Failure> {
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
            steps,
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
    let (target, output) = (args.target(), args.output.as_deref());
    refuse_overwrite(&args.recording.path, output)?;
    args.warn_of_unused_options(target, console);
    let theme = args.theme.load()?;
    if has_markdown_name(&args.recording.path) {
        return lesson(args, theme, console);
    }
    let input = args.recording.open(console)?;
    let steps = input.steps(args.steps.as_ref())?;
    let text = match target {
        Some(target) => {
            let theme = theme.for_course(&input.recording.settings.course);
            let recording = input.view(theme.strings());
            let steps = steps.as_deref();
            let options = args.options(steps, &theme, console)?;
            theme.document(&recording, target, options)?
        }
        None => {
            let (arguments, closing) = (args.arguments.unwrap_or_default(), Some(steps.is_none()));
            traces(
                &input,
                trace::Options {
                    arguments,
                    steps: steps.as_deref(),
                    closing,
                    ..Default::default()
                },
            )
        }
    };
    console.output(output, text)?;
    input.warn_of_flaws(false, console);
    Ok(Status::Done)
}

fn lesson(args: &Args, theme: Theme, console: &Console) -> Result<Status, Failure> {
    if args.steps.is_some() || args.recording.conversation.is_some() {
        return Err("a lesson picks its own steps and conversation, in its blocks".into());
    }
    let loaded = load_single_lesson(&args.recording.read.project(console), &args.recording.path)?;
    let (course, output) = (&loaded.course, args.output.as_deref());
    for source in loaded.sources() {
        refuse_overwrite(&loaded.folder.user_path(source), output)?;
    }
    let files = loaded.page_reports(Detail::text(false)).collect();
    let report = Report { files, skipped: Vec::new() };
    console.to_stderr().print_styled(&course_findings(&report))?;
    // The page marks the flaws of its recordings, so those do not stop it from being written.
    for (path, shown) in &course.recordings {
        let masks_secret = shown.recording.masks_secret(None);
        warn_of_flaws(&loaded.folder.name_of(path), masks_secret, &shown.disallowed(), console);
    }
    if report.counts().fail(false) {
        return Ok(Status::ErrorsFound);
    }
    let (page, theme) = (&course.pages[0], theme.for_course(&course.settings));
    let options = args.options(None, &theme, console)?;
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
