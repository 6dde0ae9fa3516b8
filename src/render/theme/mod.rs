//! The theme: the built-in templates, and the author's overrides of them.

pub mod anchors;
mod budget;
mod comparison;
pub mod document;
pub mod embedding;
pub mod filters;
pub mod outline;
pub mod pieces;
pub mod runs;

use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::merge_maps;
use minijinja::{Environment, ErrorKind, Value};

use self::anchors::Anchors;
use super::Target;
use crate::config::CourseSettings;
use crate::text::printable;
use crate::text::strings::Strings;

macro_rules! embedded {
    ($($name:literal,)+) => {
        &[("html/script.js", SCRIPT), $(($name, include_str!(concat!("../../../templates/", $name)))),+]
    };
}

/// Joins scripts in a scope of their own.
macro_rules! joined {
    ($($name:literal),+) => {
        concat!(
            "(() => {\n\"use strict\";\n",
            $("\n", include_str!(concat!("../../../templates/html/script/", $name)),)+
            "})();\n"
        )
    };
}

/// The page's script. It is written as one file for each job, and replaced as a whole.
const SCRIPT: &str =
    joined!("elements.js", "folds.js", "outline.js", "stepper.js", "place.js", "start.js");

/// The name and source of each built-in template.
pub const DEFAULTS: &[(&str, &str)] = embedded![
    "html/block.html",
    "html/calls.html",
    "html/changes.html",
    "html/chart.html",
    "html/compare.css",
    "html/compare.html",
    "html/entries.html",
    "html/flaws.html",
    "html/message.html",
    "html/outline.html",
    "html/page.html",
    "html/piece.html",
    "html/recording.html",
    "html/request.html",
    "html/runs.css",
    "html/runs.html",
    "html/runs.js",
    "html/step.html",
    "html/style.css",
    "html/tools.html",
    "html/verdict.html",
    "markdown/block.md",
    "markdown/calls.md",
    "markdown/changes.md",
    "markdown/chart.md",
    "markdown/compare.md",
    "markdown/entries.md",
    "markdown/flaws.md",
    "markdown/message.md",
    "markdown/piece.md",
    "markdown/recording.md",
    "markdown/request.md",
    "markdown/runs.md",
    "markdown/step.md",
    "markdown/tools.md",
    "markdown/verdict.md",
    "site/bar.html",
    "site/contents.html",
    "site/contents.md",
    "site/lesson.css",
    "site/mdbook.css",
    "site/pager.html",
    "site/pager.md",
    "site/search.js",
    "site/sidebar.html",
    "site/sidebar.js",
    "site/site.css",
];

/// A set of templates. Each is compiled on first use, so share one theme among pages.
#[derive(Clone)]
pub struct Theme {
    environment: Environment<'static>,
    overrides: Arc<HashMap<String, String>>,
    /// The author's CSS, appended to the built-in style sheet.
    pub(super) css: String,
    /// The minified `html/style.css` and `html/script.js`, which every page of a site has.
    pub(super) minified_style: OnceLock<String>,
    pub(super) minified_script: OnceLock<String>,
    course: Arc<CourseSettings>,
}

/// A syntax or rendering error in an author's template.
#[derive(Debug)]
pub struct Error(minijinja::Error);

impl Default for Theme {
    fn default() -> Self {
        Self::unchecked(HashMap::default(), String::new())
    }
}

impl Theme {
    /// Creates a theme from `(name, source)` overrides. One with a new name can be `include`d.
    pub fn new(overrides: Vec<(String, String)>, css: String) -> Result<Self, Error> {
        let theme = Self::unchecked(overrides.into_iter().collect(), css);
        // With overrides, each rendering has a copy of the environment, so all are compiled now.
        let defaults = DEFAULTS.iter().map(|it| it.0).filter(|_| !theme.overrides.is_empty());
        let mut names: Vec<_> =
            theme.overrides.keys().map(String::as_str).chain(defaults).collect();
        names.sort_unstable();
        for name in names.iter().filter(|name| name.ends_with(".html") || name.ends_with(".md")) {
            theme.environment.get_template(name)?;
        }
        Ok(theme)
    }

    fn unchecked(overrides: HashMap<String, String>, css: String) -> Self {
        let overrides = Arc::new(overrides);
        let mut environment = Environment::new();
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        environment.set_syntax(syntax.build().unwrap_or_default());
        environment.set_auto_reload(false);
        let sources = Arc::clone(&overrides);
        environment.set_loader(move |name| Ok(source(&sources, name).map(str::to_owned)));
        filters::install(&mut environment);
        let (minified_style, minified_script, course) = Default::default();
        Self { environment, overrides, css, minified_style, minified_script, course }
            .for_course(&Arc::default())
    }

    /// Takes a course's language, and its choice about spoilers.
    pub fn for_course(mut self, course: &Arc<CourseSettings>) -> Self {
        filters::install_strings(&mut self.environment, &course.strings);
        Self { course: Arc::clone(course), ..self }
    }

    /// This theme if it is for `course` already, so that its compiled templates are shared.
    #[cfg(feature = "cli")]
    pub fn suiting(&self, course: &Arc<CourseSettings>) -> std::borrow::Cow<'_, Self> {
        match Arc::ptr_eq(&self.course, course) {
            true => std::borrow::Cow::Borrowed(self),
            false => std::borrow::Cow::Owned(self.clone().for_course(course)),
        }
    }

    pub fn strings(&self) -> &Strings {
        &self.course.strings
    }

    /// Returns the unrendered source of a template: the override if there is one, else the default.
    pub fn source(&self, name: &str) -> &str {
        source(&self.overrides, name).unwrap_or_default()
    }

    pub fn render(&self, name: &str, target: Target, context: Value) -> Result<String, Error> {
        let state = filters::PieceState::context(target, Anchors::default(), Default::default());
        self.render_value(name, merge_maps([context, state]))
    }

    pub(super) fn render_value(&self, name: &str, context: Value) -> Result<String, Error> {
        Ok(match self.overrides.is_empty() {
            true => self.environment.get_template(name)?.render(context)?,
            false => budget::render(&self.environment, name, context)?,
        })
    }
}

fn source<'a>(overrides: &'a HashMap<String, String>, name: &str) -> Option<&'a str> {
    let default = || DEFAULTS.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
    overrides.get(name).map(String::as_str).or_else(default)
}

impl From<minijinja::Error> for Error {
    fn from(error: minijinja::Error) -> Self {
        Self(error)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    /// Names the template that contains the error, not the templates that included it.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut error = &self.0;
        while let Some(cause) = std::error::Error::source(error).and_then(|e| e.downcast_ref()) {
            error = cause;
        }
        if let (Some(name), Some(line)) = (error.name(), error.line()) {
            write!(formatter, "template {}, line {line}: ", printable(name))?;
        }
        match (error.kind(), error.detail()) {
            (ErrorKind::OutOfFuel, _) => {
                write!(formatter, "it runs for too long; look for a loop")
            }
            (ErrorKind::WriteFailure, Some(detail)) => write!(formatter, "template {detail}"),
            (kind, Some(detail)) => write!(formatter, "{kind}: {}", printable(detail)),
            (kind, None) => write!(formatter, "{kind}"),
        }
    }
}
