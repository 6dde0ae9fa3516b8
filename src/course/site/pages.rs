//! Builds a full page around a lesson's body: its title, navigation and list of lessons.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::{Serde, Value};

use super::contents::Contents;
use super::navigation::Navigation;
use super::output_path;
use crate::course::lesson::parse::links::Relink;
use crate::course::lesson::{self, LinkTarget};
use crate::course::{Course, Page, paths};
use crate::input::json::write::quoted;
use crate::render::{self, Error, Flavor, Options, Pieces, Target, Theme};
use crate::text::strings::t;

pub struct PageRenderer<'a> {
    pub course: &'a Course,
    pub theme: &'a Theme,
    pub target: Target,
    pub contents: &'a Contents<'a>,
}

pub struct Heading {
    pub title: String,
    eyebrow: String,
}

/// A page without its navigation.
pub struct Body<'a> {
    pub page: &'a Page,
    pub heading: Heading,
    pub markup: String,
    pieces: Pieces,
}

impl PageRenderer<'_> {
    pub fn body<'a>(&self, page: &'a Page) -> Result<Body<'a>, Error> {
        let (course, theme, heading) = (self.course, self.theme, self.heading(page));
        let (markup, pieces) = match self.target {
            Target::Markdown(flavor) => {
                (markdown(page, course, theme, flavor, &heading)?, Pieces::default())
            }
            Target::Html => {
                let (body, pieces) = html(page, course, theme, &|url| relink(page, url), |it| it)?;
                (lead(page, course) + &body, pieces)
            }
        };
        Ok(Body { page, heading, markup, pieces })
    }

    pub fn page(&self, body: Body<'_>, search_version: &str) -> Result<String, Error> {
        let (Body { page, heading, markup, pieces }, theme) = (body, self.theme);
        let navigation = Navigation::of(page, self.contents, self.target, search_version);
        let context = Value::from(Serde(&navigation));
        let part = |name: &str| theme.render(name, self.target, context.clone());
        let [list, pager] = match self.target {
            Target::Html => ["site/contents.html", "site/pager.html"],
            Target::Markdown(_) => ["site/contents.md", "site/pager.md"],
        };
        let list = if page.lesson.is_index() { part(list)? } else { String::new() };
        let pager = if navigation.is_home && self.target != Target::Html {
            String::new()
        } else {
            part(pager)?
        };
        if self.target != Target::Html {
            let parts =
                [markup.trim(), list.trim(), pager.trim()].into_iter().filter(|it| !it.is_empty());
            return Ok(parts.collect::<Vec<_>>().join("\n\n") + "\n");
        }
        theme.page(&render::Page {
            title: &heading.title,
            eyebrow: &heading.eyebrow,
            before: &part("site/bar.html")?,
            body: &(markup + &list + &pager),
            after: &part("site/sidebar.html")?,
            outline: Some(&pieces.outline),
            style: &[theme.source("site/lesson.css"), theme.source("site/site.css"), &pieces.style]
                .concat(),
            script: &["site/search.js", "site/sidebar.js"]
                .map(|name| theme.source(name))
                .join("\n"),
            local_files: true,
            front_matter: Some(&page.lesson.own_keys.values),
        })
    }

    fn heading(&self, page: &Page) -> Heading {
        let course = &self.course.title;
        let lessons = self.course.settings.lessons.unwrap_or_else(|| self.course.lessons().count());
        let title = page.lesson.title();
        match page.number {
            Some(number) => {
                let highest = self.course.lessons().filter_map(|page| page.number).max();
                Heading { title, eyebrow: numbered_eyebrow(self.course, number, highest) }
            }
            None if page.lesson.path.contains('/') => Heading { title, eyebrow: course.clone() },
            None => Heading {
                title: page.lesson.title.clone().unwrap_or_else(|| course.clone()),
                eyebrow: t!(self.theme.strings(), "course-size", count = lessons),
            },
        }
    }
}

/// Renders a lesson's body as HTML, with each of its pieces passed through `prepare`.
fn html(
    page: &Page,
    course: &Course,
    theme: &Theme,
    relink: Relink<'_>,
    prepare: impl Fn(String) -> String,
) -> Result<(String, Pieces), Error> {
    let mut pieces = page.pieces(course, theme, Target::Html, relink)?;
    let markup = std::mem::take(&mut pieces.markup).into_iter().map(prepare).collect();
    Ok((lesson::render::html::body(page, markup, relink, theme.strings()), pieces))
}

/// Renders one lesson as a standalone page. In HTML, its images are embedded as `data:` URLs.
pub fn standalone_page(
    page: &Page,
    course: &Course,
    theme: &Theme,
    target: Target,
    options: Options<'_>,
) -> Result<String, Error> {
    let title = options.title.map_or_else(|| page.lesson.title(), str::to_owned);
    let eyebrow = match &page.lesson.number {
        Some(number) => numbered_eyebrow(course, number.value, None),
        None => course.title.clone(),
    };
    let heading = Heading { title, eyebrow };
    if let Target::Markdown(flavor) = target {
        return markdown(page, course, theme, flavor, &heading);
    }
    let embed = |url: &str| {
        let LinkTarget::File(path) = page.targets.get(url)? else { return None };
        let kind = Some(super::content_type(path)).filter(|kind| kind.starts_with("image/"))?;
        Some(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&course.attachments[path])))
    };
    let relink = |url: &str| embed(url).or_else(|| relink(page, url));
    let prepare = |piece: String| if options.fragment { render::inert(&piece) } else { piece };
    let (body, pieces) = html(page, course, theme, &relink, prepare)?;
    let style = &[theme.source("site/lesson.css"), &pieces.style].concat();
    if options.fragment {
        let assets = if options.shares_assets { String::new() } else { theme.embedding(style) };
        // A blank line would end the HTML block if the fragment is pasted into Markdown.
        let body = body.replace("\n\n", "\n&#10;");
        return Ok(format!("<div class=\"turnlint\">\n{body}</div>\n{assets}"));
    }
    theme.page(&render::Page {
        title: &heading.title,
        eyebrow: &heading.eyebrow,
        body: &(lead(page, course) + &body),
        outline: Some(&pieces.outline),
        style,
        front_matter: Some(&page.lesson.own_keys.values),
        ..render::Page::default()
    })
}

/// The line above a lesson's title. `highest` is the highest lesson number, if that is known.
fn numbered_eyebrow(course: &Course, number: usize, highest: Option<usize>) -> String {
    let strings = &course.settings.strings;
    let place = match course.settings.lessons.or(highest) {
        Some(total) => t!(strings, "lesson-number", number = number, total = total),
        None => t!(strings, "lesson-number-alone", number = number),
    };
    if course.title.is_empty() { place } else { format!("{place} · {}", course.title) }
}

fn lead(page: &Page, course: &Course) -> String {
    let paragraph = |class: &str, text: Option<&str>| {
        text.map_or(String::new(), |text| {
            format!("<p class=\"{class}\">{}</p>\n", render::html::escape(text))
        })
    };
    paragraph("lead", page.lesson.summary.as_deref())
        + &paragraph("remark", page.provenance(course).as_deref())
}

fn relink(page: &Page, url: &str) -> Option<String> {
    let path = match page.targets.get(url).filter(|_| !url.starts_with('#'))? {
        LinkTarget::Page(path) => output_path(path, Target::Html),
        LinkTarget::File(path) => path.clone(),
    };
    let anchor = url.find('#').map_or("", |at| &url[at..]);
    Some(paths::href(&page.lesson.path, &path) + anchor)
}

/// Renders a lesson as Markdown, with the title as a heading or in front matter.
fn markdown(
    page: &Page,
    course: &Course,
    theme: &Theme,
    flavor: Flavor,
    heading: &Heading,
) -> Result<String, Error> {
    let escape = |text: &str| render::markdown::escape(text, flavor);
    let own = &page.lesson.own_keys.source;
    let mut parts = vec![match flavor {
        Flavor::Gfm | Flavor::Mkdocs if !own.is_empty() => {
            format!("---\n{own}---\n\n# {}", escape(&heading.title))
        }
        Flavor::Gfm | Flavor::Mkdocs => format!("# {}", escape(&heading.title)),
        Flavor::Mdx | Flavor::Jekyll => format!("---\ntitle: {}\n{own}---", quoted(&heading.title)),
    }];
    parts.extend(
        Some(&heading.eyebrow).filter(|e| !e.is_empty()).map(|e| format!("*{}*", escape(e))),
    );
    parts.extend(page.lesson.summary.as_deref().map(escape));
    parts.extend(page.provenance(course).map(|line| format!("*{}*", escape(&line))));
    let pieces = page.pieces(course, theme, Target::Markdown(flavor), &|_| None)?;
    parts.push(lesson::render::markdown::body(page, pieces.markup, flavor, theme.strings()));
    Ok(parts.join("\n\n"))
}
