//! The overview that `turnlint --help` prints, with the commands grouped by the stages of the loop.

use clap::Command;

const STAGES: [(&str, &[&str]); 6] = [
    ("Record", &["record", "convert"]),
    ("Check", &["check", "validate", "redact", "explain", "show", "render", "list"]),
    ("Write", &["init", "serve"]),
    ("Build", &["build", "mdbook", "templates", "strings"]),
    ("Replay and grade", &["replay", "grade", "diff"]),
    ("Record again", &["update"]),
];

const WHERE_TO_START: &str = "\
Start here:
  turnlint init course    Write a small course to learn from
  turnlint help COMMAND   See a command's options and examples

Exit codes: 0 done, 1 errors found, 2 could not do the job.";

pub fn grouped(mut root: Command) -> Command {
    // This adds the command `help`.
    root.build();
    let (header, literal) = (*root.get_styles().get_header(), *root.get_styles().get_literal());
    let names = root.get_subcommands().map(Command::get_name);
    let others: Vec<_> =
        names.filter(|name| STAGES.iter().all(|it| !it.1.contains(name))).collect();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (stage, names) in STAGES.into_iter().chain([("Other", &others[..])]) {
        template += &format!("\n{header}{stage}:{header:#}\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            template += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    root.help_template(template).after_help(WHERE_TO_START)
}
