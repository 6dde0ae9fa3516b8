//! What every command-line tool is expected to do.

use crate::support::Folder;

fn commands() -> Vec<String> {
    let help = Folder::new().run("--help").exits(0).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter_map(|l| l.strip_prefix("  "));
    let names = names.filter_map(|line| line.split(' ').next()).filter(|name| !name.is_empty());
    names.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn the_bare_command_says_where_to_start() {
    Folder::new().run("").exits(2).says("Start here:").says("turnlint init");
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::new();
    folder.run("man pages").exits(0);
    let completions = folder.run("completions fish").exits(0).out;
    assert!(commands().len() > 10);
    for name in commands() {
        let help = folder.run(&format!("{name} --help")).exits(0).out;
        let options = help.split_once("\nOptions:").unwrap().1;
        assert!(!options.contains("\n  <"), "an argument is listed among the options: {help}");
        let after_usage = help.split_once("Global options:").unwrap().1;
        assert!(name == "licenses" || after_usage.contains(&format!("turnlint {name}")), "{help}");
        assert!(folder.read(&format!("pages/turnlint-{name}.1")).contains(".TH"));
        assert!(completions.contains(&format!("-a \"{name}\"")), "{name}");
    }
}

#[test]
fn the_grammars_notices_are_built_in() {
    Folder::new().run("licenses").exits(0).says("Permission is hereby granted");
}
