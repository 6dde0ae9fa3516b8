//! What every command-line tool is expected to do.

use crate::support::Folder;

fn commands() -> Vec<String> {
    let help = Folder::new().run("--help").exits(0).out;
    let listed =
        help.lines().take_while(|line| *line != "Options:").filter_map(|it| it.strip_prefix("  "));
    listed
        .filter_map(|line| line.split(' ').next())
        .filter(|&it| it != "help")
        .map(str::to_owned)
        .collect()
}

#[test]
fn help_groups_the_commands_by_the_loop() {
    let help = Folder::new().run("--help").exits(0).out;
    let headings: Vec<_> = help.lines().filter_map(|line| line.strip_suffix(':')).collect();
    assert_eq!(headings[..5], ["Record", "Check", "Write", "Build", "Replay and grade"]);
    assert!(help.contains("Record again:\n  update ") && help.contains("\n  licenses "));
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
