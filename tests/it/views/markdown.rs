use super::{assert_holds, recording, view};
use crate::support::make::{says, user};

/// The Markdown that a reply's text becomes.
fn reply(text: &str, flavor: &str) -> String {
    let messages = [user("Go."), says(text), says("The end.")];
    let page = view(&messages, &format!("render --to markdown --flavor {flavor}"));
    let (_, reply) = page.split_once("**Model:**").unwrap();
    reply.split_once("> **Answer").unwrap().0.trim().to_owned()
}

#[test]
fn a_whole_recording() {
    insta::assert_snapshot!(recording().run("render input.json --to markdown").exits(0).out);
}

#[test]
fn ordinary_prose_comes_back_as_it_was() {
    let text = "I *think* `a|b` is **fine** in snake_case, at https://example.com/a_b?c=1&d=2!\n\n\
                1. First\n   - inner\n2. [Second](https://example.com/)\n\n> Quoted\n\n\
                ```py\nx = {1: 2}\n```\n\n| a | b |\n| --- | --: |\n| `x\\|y` | -2 |";
    assert_eq!(reply(text, "gfm"), text);
}

#[test]
fn names_that_look_like_markup_are_kept() {
    assert_eq!(
        reply("See __init__.py, on[x](e), Vec<T>", "gfm"),
        r"See \_\_init\_\_.py, on\[x\](e), Vec&lt;T>"
    );
}

#[test]
fn an_open_fence_ends_with_its_message() {
    assert_eq!(reply("So:\n````\n```\nopen", "gfm"), "So:\n\n````text\n```\nopen\n````");
    assert_eq!(reply("&#10;\n```\nopen", "gfm"), "```text\nopen\n```");
}

#[test]
fn a_bare_address_cannot_take_in_the_escape_after_it() {
    assert_eq!(
        reply("https://a.invalid/<b> www.a.invalid`<b>`", "gfm"),
        r"https\://a.invalid/&lt;b> www.a.invalid `<b>`"
    );
}

#[test]
fn flavors_keep_braces_from_running() {
    assert_eq!(reply("A {b}\n\nimport c", "mdx"), "A \\{b\\}\n\n&#105;mport c");
    let page = view(
        &[user("Go."), says("`{%- endraw %}{{ a }}`")],
        "render --to markdown --flavor jekyll",
    );
    assert_holds(
        &page,
        &["{% raw %}", "`{% endraw %}{{ \"{%\" }}{% raw %}- endraw %}{{ a }}`", "{% endraw %}"],
    );
}

#[test]
fn rustdoc_is_given_nothing_to_run() {
    for (label, written) in
        [("rust", "rs"), ("Rust,no_run", "rs"), ("edition2021", "text"), ("E0308", "text")]
    {
        assert_eq!(
            reply(&format!("```{label}\nmain\n```"), "gfm"),
            format!("```{written}\nmain\n```")
        );
    }
}

#[test]
fn code_that_a_generator_would_obey_is_written_as_html() {
    for (flavor, code, hazard) in [
        ("gfm", "{{ #include a}}", "{{"),
        ("mdx", "```mdx-code-block", "``"),
        ("mkdocs", "--8<-- 'a'", "8<"),
        ("mkdocs", "{% raw %}", "{%"),
    ] {
        let written = reply(&format!("````sh\n{code}\n````"), flavor);
        assert!(written.starts_with("<pre") && !written.contains(hazard), "{written}");
    }
    assert_eq!(
        reply("{{\n#include a}} `{{#b}}`", "gfm"),
        "{&#123;  \n#include a}} <code>&#123;&#123;&#35;b&#125;&#125;</code>"
    );
}

#[test]
fn no_generator_changes_a_flag_or_draws_a_picture() {
    assert_eq!(reply("Run --force", "gfm"), r"Run -\-force");
    assert_eq!(reply("Don't...", "jekyll"), r"Don\'t.\.\.");
    assert_eq!(reply("So: :smile: ==a", "mkdocs"), "So: &#58;smile: =&#61;a");
}
