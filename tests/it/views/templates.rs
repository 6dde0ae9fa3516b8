use super::{assert_holds, recording};
use crate::support::Folder;
use crate::support::make::{array, run_of};

#[test]
fn the_defaults_written_out_give_the_same_page() {
    let folder = recording();
    folder.run("templates look").exits(0);
    for kind in ["html", "markdown"] {
        let plain = folder.run(&format!("render input.json --to {kind}")).out;
        assert_eq!(
            folder.run(&format!("render input.json --to {kind} --templates look")).out,
            plain
        );
    }
    folder
        .write("look/html/step.html", "mine")
        .run("templates look")
        .exits(0)
        .says("is left unchanged");
    assert_eq!(folder.read("look/html/step.html"), "mine");
}

#[test]
fn one_template_is_replaced_and_values_are_still_escaped() {
    let folder = recording();
    folder.write(
        "look/html/verdict.html",
        "<hr id=\"{{ verdict.anchor | id }}\">{% include '_sign.html' %}",
    );
    folder.write("look/_sign.html", "{{ verdict.claim ~ '<' }}");
    let page = folder.run("render input.json --templates look").exits(0).out;
    assert_holds(&page, &["id=\"step-4\"", "<hr id=\"verdict\">supported&lt;"]);
}

#[test]
fn mistakes_are_named_with_their_place() {
    let attempt = |name: &str, text: &str| {
        recording()
            .write(&format!("look/{name}"), text)
            .run("render input.json --templates look")
            .exits(2)
    };
    attempt("html/step.html", "\n{% if %}").says("template html/step.html, line 2: syntax error");
    attempt("html/step.html", "\n\n{{ step | shout }}")
        .says("html/step.html, line 3: unknown filter");
    attempt("html/step.html", "{% include 'html/step.html' %}").says("recursion");
    let loops = "{% for a in range(9999) %}{% for b in range(9999) %}{{ title * 999 }}{% endfor %}{% endfor %}";
    attempt("html/page.html", loops)
        .says("html/page.html, or a template that it includes, writes too much");
    attempt("html/stpe.html", "").says("did you mean html/step.html?");
    attempt("step.md", "").says("did you mean markdown/step.md?");
    recording().run("render input.json --templates absent").exits(2).says("no folder absent");
}

#[test]
fn css_follows_ours_and_stays_in_its_element() {
    let folder = recording();
    folder.write("my.css", "h1::after { content: '</style>' }");
    let page = folder.run("render input.json --css my.css").exits(0).out;
    assert_holds(&page, &["<style>.turnlint {", "h1::after { content: '<\\/style>' }</style>"]);
}

#[test]
fn a_fragment_can_be_pasted_into_markdown() {
    let fragment = recording().run("render input.json --fragment").exits(0).out;
    assert!(!fragment.contains("<h1") && !fragment.contains("<html") && !fragment.contains("\n\n"));
    assert_holds(&fragment, &["<style>", "<div class=\"turnlint\">", "id=\"step-1\""]);
}

#[test]
fn fragments_share_assets_that_are_written_once() {
    let folder = recording();
    folder.write("my.css", "b { color: red }");
    let render =
        || folder.run("render input.json --fragment --assets site/a --css my.css").exits(0);
    let fragment = render().says("wrote site/a/turnlint.css and site/a/turnlint.js").out;
    assert!(fragment.starts_with("<div class=\"turnlint\">") && !fragment.contains("<script"));
    assert!(folder.read("site/a/turnlint.css").contains("b { color: red }"));
    assert!(!render().err.contains("wrote"));
    folder.run("render input.json --assets a").exits(2).says("--fragment");
}

#[test]
fn the_outline_variable_has_only_the_kinds_of_the_first_release() {
    let folder = Folder::with(array(&[run_of(&["a"]), run_of(&["b"])].concat()));
    folder.write("look/html/page.html", "{{ outline | map(attribute='kind') | join(' ') }}");
    assert_eq!(folder.run("render input.json --templates look").out, "step step");
}
