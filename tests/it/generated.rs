//! Files that the program writes from its own source. `UPDATE=1` rewrites them.

use crate::support::{Folder, project};

#[track_caller]
fn assert_current(path: &str, command: &str) {
    let made = Folder::new().run(command).exits(0).out;
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(project(path), &made).unwrap();
    }
    let stored = std::fs::read_to_string(project(path)).unwrap().replace("\r\n", "\n");
    assert!(stored == made, "{path} is out of date: run `UPDATE=1 cargo test --test it generated`");
}

#[test]
fn the_page_of_rules_is_current() {
    assert_current("docs/rules.md", "explain --markdown");
}

#[test]
fn the_schema_of_the_configuration_is_current() {
    assert_current("schema/config.schema.json", "schema config");
}

#[test]
fn explain_lists_the_rules_and_tells_of_one() {
    let folder = Folder::new();
    folder.run("explain").exits(0).says("home-path").says("A call that never gets a result.");
    insta::assert_snapshot!(folder.run("explain home-path").exits(0).out);
    folder.run("explain homepath").exits(2).says("did you mean `home-path`?");
}
