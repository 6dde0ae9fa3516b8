//! The filters that templates can call, and the escaping of the values that they print.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use minijinja::value::{Kwargs, Object, Serde};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State, Value, context};

use super::anchors::Anchors;
use crate::privacy::Masker;
use crate::render::view::folds;
use crate::render::{Flavor, Target, html, markdown};
use crate::text::ansi::Colour;
use crate::text::strings::{self, Part, Strings};

/// How much code is highlighted per piece. Highlighting is the slowest part of rendering a page.
const MAX_HIGHLIGHTED_BYTES: usize = 100_000;

/// The lines at each end of a long listing that stay in view.
const HEAD_LINES: usize = 16;
const TAIL_LINES: usize = 12;

/// What filters need to know about the piece being rendered.
#[derive(Debug)]
pub struct PieceState {
    masker: Arc<Masker>,
    target: Target,
    anchors: Anchors,
    highlighted: AtomicUsize,
}

impl Object for PieceState {}

impl PieceState {
    pub fn context(target: Target, anchors: Anchors, masker: Arc<Masker>) -> Value {
        let flavor = match target {
            Target::Html => None,
            Target::Markdown(flavor) => Some(flavor.name()),
        };
        let piece = Self { masker, target, anchors, highlighted: AtomicUsize::new(0) };
        // Markdown templates start a fold with this tag.
        let attribute = if let Target::Markdown(it) = target { it.fold_attribute() } else { "" };
        let details = safe(format!("<details{attribute}>"));
        context! { flavor, details, _piece => Value::from_object(piece) }
    }

    /// Returns the current piece's state, or else a default whose target follows the template name.
    fn of(state: &State<'_, '_>) -> Arc<Self> {
        state.lookup("_piece").and_then(|value| value.downcast_object()).unwrap_or_else(|| {
            let is_markdown = state.name().ends_with(".md");
            let target = if is_markdown { Target::Markdown(Flavor::Gfm) } else { Target::Html };
            let (masker, anchors, highlighted) = Default::default();
            Arc::new(Self { masker, target, anchors, highlighted })
        })
    }

    fn may_highlight(&self, code: &str) -> bool {
        self.highlighted.fetch_add(code.len(), Ordering::Relaxed) < MAX_HIGHLIGHTED_BYTES
    }
}

pub fn install(environment: &mut Environment<'static>) {
    environment.set_auto_escape_callback(|name| match name.ends_with(".md") {
        true => AutoEscape::Custom("markdown".into()),
        false => AutoEscape::Html,
    });
    environment.set_formatter(format);
    environment.add_filter("id", id);
    environment.add_filter("href", href);
    environment.add_filter("link", link);
    environment.add_filter("html_lines", html_lines);
    environment.add_filter("stretches", stretches);
    environment.add_filter("typed", typed);
    environment.add_filter("code", |text: &str| safe(markdown::code_span(text)));
    environment.add_filter("fence", fence);
    environment.add_filter("ticked", ticked);
    environment.add_filter("diff_fence", diff_fence);
    environment.add_filter("prefix", prefix);
}

/// Adds what depends on the page's language.
pub fn install_strings(environment: &mut Environment<'static>, strings: &Arc<Strings>) {
    environment.add_global("language", strings.language().to_owned());
    let [for_t, for_prose, for_raw] = [strings; 3].map(Arc::clone);
    environment.add_function("t", move |state: &State<'_, '_>, key: &str, values: Kwargs| {
        t(state, &for_t, key, &values)
    });
    environment.add_filter("raw", move |state: &State<'_, '_>, text: &str| {
        let piece = PieceState::of(state);
        let prose = crate::render::prose::parse(text, &piece.masker, &for_raw);
        prose.is_worth_showing_raw(text).then(|| text.to_owned())
    });
    environment.add_filter(
        "prose",
        move |state: &State<'_, '_>, text: &str, label: Option<&str>| {
            prose(state, &for_prose, text, label)
        },
    );
}

/// Fills in the text for `key`. The text is escaped, and so is each value that is not markup.
fn t(state: &State<'_, '_>, strings: &Strings, key: &str, values: &Kwargs) -> Result<Value, Error> {
    let count: Option<u64> = values.get("count")?;
    let unknown = || Error::new(ErrorKind::InvalidOperation, format!("there is no string `{key}`"));
    let fill = |part| {
        Ok(match (part, count) {
            (Part::Words(words), _) => escaped(state, words),
            (Part::Placeholder("count"), Some(count)) => escaped(state, &strings.number(count)),
            (Part::Placeholder(name), _) => markup(state, &values.get::<Value>(name)?),
        })
    };
    let parts = strings::parts(strings.text(key, count).ok_or_else(unknown)?);
    parts.map(fill).collect::<Result<_, _>>().map(safe)
}

fn safe(markup: String) -> Value {
    Value::from_safe_string(markup)
}

fn format(out: &mut Output<'_>, state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    let is_raw = value.is_safe() || value.is_number();
    let written = match (value.as_str(), state.auto_escape()) {
        _ if value.is_none() || value.is_undefined() => Ok(()),
        (_, escape) if is_raw || *escape == AutoEscape::None => write!(out, "{value}"),
        (Some(text), AutoEscape::Html) => out.write_str(&html::escape(text)),
        _ => out.write_str(&escaped(state, &value.to_string())),
    };
    Ok(written?)
}

fn escaped(state: &State<'_, '_>, text: &str) -> String {
    match PieceState::of(state).target {
        Target::Html => html::escape(text),
        Target::Markdown(flavor) => markdown::escape(text, flavor),
    }
}

/// Escapes a value, unless it is markup already.
fn markup(state: &State<'_, '_>, value: &Value) -> String {
    if value.is_safe() { value.to_string() } else { escaped(state, &value.to_string()) }
}

fn id(state: &State<'_, '_>, anchor: Option<&str>) -> Value {
    anchor
        .and_then(|it| PieceState::of(state).anchors.own.get(it).cloned())
        .map_or(Value::from(()), safe)
}

fn href(state: &State<'_, '_>, anchor: Option<&str>) -> Value {
    let piece = PieceState::of(state);
    let target = anchor.and_then(|anchor| piece.anchors.target(anchor));
    target.map_or(Value::from(()), |id| safe(format!("#{id}")))
}

fn link(state: &State<'_, '_>, link: &Value) -> Result<Value, Error> {
    let text = markup(state, &link.get_attr("text")?);
    let href = href(state, link.get_attr("anchor")?.as_str());
    Ok(safe(match (href.as_str(), PieceState::of(state).target) {
        (None, _) => text,
        (Some(href), Target::Html) => format!("<a href=\"{href}\">{text}</a>"),
        (Some(href), Target::Markdown(_)) => format!("[{text}]({href})"),
    }))
}

/// Renders a recording's Markdown. In Markdown output, `label` starts the first paragraph in bold.
fn prose(state: &State<'_, '_>, strings: &Strings, text: &str, label: Option<&str>) -> Value {
    let piece = PieceState::of(state);
    safe(match piece.target {
        Target::Html => html::prose(text, &piece.masker, strings, |code| piece.may_highlight(code)),
        Target::Markdown(flavor) => markdown::prose(text, &piece.masker, strings, label, flavor),
    })
}

fn html_lines(state: &State<'_, '_>, listing: &Value) -> Result<Vec<Value>, Error> {
    let (text, language) = (listing.get_attr("text")?, listing.get_attr("language")?);
    let text = text.as_str().unwrap_or_default();
    let is_code = listing.get_attr("style")?.as_str() == Some("code");
    let language =
        language.as_str().filter(|_| is_code && PieceState::of(state).may_highlight(text));
    let colour = |colour: Value| {
        let number = |name| colour.get_attr(name).ok()?.as_usize();
        let style = colour.get_attr("style").ok()?.to_string();
        Some(Colour { start: number("start")?, end: number("end")?, style })
    };
    let colours: Vec<Colour> =
        listing.get_attr("colours")?.try_iter()?.filter_map(colour).collect();
    let first_line = listing.get_attr("first_line")?.as_usize();
    Ok(html::lines(text, language, &colours, first_line).into_iter().map(safe).collect())
}

/// Splits a listing's lines into those that start folded and those that do not.
fn stretches(listing: &Value) -> Result<Value, Error> {
    let lines = listing.get_attr("text")?.as_str().unwrap_or_default().split('\n').count();
    let failures: Vec<usize> =
        listing.get_attr("failures")?.try_iter()?.filter_map(|at| at.as_usize()).collect();
    Ok(Value::from(Serde(folds::stretches(lines, HEAD_LINES, TAIL_LINES, &failures))))
}

/// Writes a prompt as Markdown that shows it as it was typed, after `label` in bold.
fn typed(state: &State<'_, '_>, text: &str, label: Option<&str>) -> Value {
    let label = label.map_or(String::new(), |label| format!("**{}:**", escaped(state, label)));
    let needs_fence =
        text.contains("  ") || text.contains('\t') || text.lines().any(|it| it.starts_with(' '));
    if needs_fence {
        return safe(format!("{label}\n\n{}", markdown::fence(text, "text")).trim_start().into());
    }
    let lines: Vec<String> = text.lines().map(|line| escaped(state, line.trim_end())).collect();
    let paragraphs = lines.split(String::is_empty).filter(|it| !it.is_empty());
    let paragraphs: Vec<String> = paragraphs.map(|lines| lines.join("  \n")).collect();
    safe(format!("{label} {}", paragraphs.join("\n\n")).trim_start().into())
}

/// Escapes `text`, and renders the parts between backticks as inline code.
fn ticked(state: &State<'_, '_>, text: &str) -> Value {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((words, more)) = rest.split_once('`')
        && let Some((code, after)) = more.split_once('`')
        && !code.is_empty()
        && !after.starts_with('`')
    {
        out += &escaped(state, words);
        match PieceState::of(state).target {
            Target::Html => out += &format!("<code>{}</code>", html::escape(code)),
            Target::Markdown(_) => markdown::push_inline(&mut out, &markdown::code_span(code)),
        }
        rest = after;
    }
    safe(out + &escaped(state, rest))
}

fn fence(text: &str, language: Option<&str>, first_line: Option<usize>) -> Value {
    let numbered = first_line.map(|first| {
        let line = |(line, number)| format!("{number:>3}  {line}").trim_end().to_owned();
        text.split('\n').zip(first..).map(line).collect::<Vec<_>>().join("\n")
    });
    safe(markdown::fence(numbered.as_deref().unwrap_or(text), language.unwrap_or("text")))
}

fn diff_fence(lines: &Value) -> Result<Value, Error> {
    let mut diff = Vec::new();
    for line in lines.try_iter()? {
        let text: String = line.get_attr("pieces")?.try_iter()?.map(|p| p.to_string()).collect();
        diff.push(match line.get_attr("mark")?.as_str() {
            Some("added") => format!("+{text}"),
            Some("removed") => format!("-{text}"),
            Some("gap") if text.is_empty() => "@@".to_owned(),
            Some("gap") => format!("@@ {text} @@"),
            _ => format!(" {text}"),
        });
    }
    Ok(safe(markdown::fence(&diff.join("\n"), "diff")))
}

fn prefix(state: &State<'_, '_>, text: &Value, prefix: &str) -> Value {
    safe(markdown::prefixed(&markup(state, text), prefix, prefix))
}
