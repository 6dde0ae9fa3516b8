//! `turnlint record`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::agent::{self, ANTHROPIC_BASE_URL, AgentArgs, OPENAI_BASE_URL};
use crate::cli::args::cannot_listen;
use crate::cli::{Console, Failure, Status};
use crate::lint::report::{self, Detail, Report};
use crate::lint::{Category, Level, RuleId};
use crate::project::Project;
use crate::project::files::name_of;
use crate::server::{Proxy, Recorded, Server, Upstream};
use crate::text::count;

const EXAMPLES: &str = "\
Examples:
  turnlint record -o run.jsonl --meta agent_version=1.0 --meta agent_license=MIT -- python agent.py
  turnlint record -o run.jsonl --meta provenance=course-made-sample -- ./scripted-agent
  turnlint record -o run.jsonl --upstream http://localhost:11434/v1 --port 8080

The exit code is the command's, or 2 if that is 0 and the recording could not be written.";

/// Run an agent, and record its requests to a model and the replies
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write the recording to this file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The base URL that the SDK would be given [default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL,
    /// else the API's own]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let openai = args.upstream(OPENAI_BASE_URL, "https://api.openai.com/v1")?;
    let (destination, anthropic) = match args.upstream {
        Some(_) => (format!("requests go to {openai}"), openai.clone()),
        None => {
            let other = args.upstream(ANTHROPIC_BASE_URL, "https://api.anthropic.com")?;
            (format!("OpenAI's requests go to {openai}, and Anthropic's to {other}"), other)
        }
    };
    let recorder = args.agent.recorder(&args.output, &[], console)?;
    let proxy = Arc::new(Proxy::new(openai, anthropic, recorder.clone(), agent::warn(console)));
    let port = args.agent.port;
    let server = Server::start(port, proxy.clone()).map_err(cannot_listen(port))?;
    console.note(format!("recording to {}; {destination}", name_of(&args.output)));
    let code = args.agent.run(&server, Vec::new(), console)?;
    proxy.settle(&server);
    let files = recorder.finish();
    if files.is_empty() && proxy.is_used() {
        console.warn("nothing was recorded, as no request got a whole reply from a model");
    } else if files.is_empty() {
        console.warn(format!(
            "nothing was recorded, as no request came; have the agent take its base URL from \
             {OPENAI_BASE_URL} or {ANTHROPIC_BASE_URL}"
        ));
    }
    let is_whole = agent::report_lost(&files, console);
    for file in files.iter().filter(|file| file.exchanges > 0 && file.path.is_file()) {
        summarise(file, console).unwrap_or_else(|cause| console.warn(cause));
    }
    Ok(if code == 0 && !is_whole { Status::NotDone } else { Status::Command(code) })
}

impl Args {
    fn upstream(&self, variable: &str, own: &str) -> Result<Upstream, Failure> {
        let (source, address) = match (&self.upstream, agent::variable(variable)) {
            (Some(given), _) => ("--upstream", given.clone()),
            (None, Some(earlier)) => (variable, earlier),
            (None, None) => (own, own.into()),
        };
        let upstream = Upstream::new(&address).map_err(|cause| format!("{source} {cause}"))?;
        if upstream.is_at(self.agent.port) {
            let remedy = "give the real base URL with --upstream";
            return Err(format!("{source} points at this recorder's own port; {remedy}").into());
        }
        Ok(upstream)
    }
}

/// Says what a file holds, what `check` finds in it, and what to do next.
fn summarise(file: &Recorded, console: &Console) -> Result<(), Failure> {
    let input = Project::default().open(&file.path, None)?;
    let (name, recording) = (&input.name, &input.recording);
    let (findings, detail) = (recording.findings(), Detail::text(false));
    let report =
        Report { files: vec![recording.report(name, findings, detail)], ..Report::default() };
    let mut text = report::text::findings(&report.files[0], detail);
    if !console.quiet {
        let steps = recording.analyses(None).map(|analysis| analysis.run.steps.len()).sum();
        let (requests, steps) = (count(file.exchanges, "request"), count(steps, "step"));
        let name = crate::text::printable(name);
        text = format!("Recorded {requests} and {steps} in {name}.\n{text}");
        text += &report::text::summary(&report, "Checked", Detail::text(true));
    }
    console.to_stderr().print_styled(&text)?;
    let serious = || findings.iter().filter(|it| it.level > Level::Note).map(|it| it.rule);
    if serious().any(|rule| rule == RuleId::PlaceholderMetadata) {
        console.note(format!(
            "before you publish, fill in the first line of {name}; next time, add \
             --meta agent_version=… --meta agent_license=…"
        ));
    }
    let is_private = serious().any(|rule| rule.category() == Category::Privacy);
    if is_private {
        console.note(format!("replace the private text with `turnlint redact --in-place {name}`"));
    }
    let then = if is_private { "then " } else { "" };
    console.note(format!(
        "{then}see it with `turnlint show {name}`, or draft a lesson with `turnlint init course --from {name}`"
    ));
    Ok(())
}
