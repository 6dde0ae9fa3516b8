//! `turnlint list`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::args::{ReadArgs, RuleArgs, TableFormat, WidthArgs, implied_by};
use crate::cli::folders::Ending;
use crate::cli::{Console, Failure, Status, table};
use crate::project::files::refuse_overwrite;
use crate::project::runner::Listed;
use crate::text::{count, json_report};

const EXAMPLES: &str = "\
Examples:
  turnlint list recordings
  turnlint list recordings -o runs.csv";

/// Each heading of the text table, and the key of its column.
const TEXT_COLUMNS: [(&str, &str); 11] = [
    ("path", "path"),
    ("#", "conversation"),
    ("format", "format"),
    ("steps", "steps"),
    ("failed", "failed"),
    ("tests", "tests"),
    ("claim", "claim"),
    ("ending", "ending"),
    ("errors", "errors"),
    ("warnings", "warnings"),
    ("prompt", "prompt"),
];

/// List the conversations in files and folders, a row each
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// What to write; json and csv have more columns [default: from the extension of -o, else text]
    #[arg(long, value_name = "FORMAT")]
    format: Option<TableFormat>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    width: WidthArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let (files, rest) = args.rules.apply(args.read.project(console)).list(&args.paths);
    let ending = Ending::new(rest, false, console);
    let runs: Vec<&Listed> = files.iter().flatten().collect();
    let rows: Vec<Value> = runs.iter().map(|run| json!(run)).collect();
    let Some(Value::Object(first)) = rows.first() else { return Ok(Status::NotDone) };
    let output = args.output.as_deref();
    runs.iter().try_for_each(|run| refuse_overwrite(run.path.as_ref(), output))?;
    let format = args.format.or(implied_by(output)).unwrap_or(TableFormat::Text);
    match format {
        TableFormat::Text => {
            console.output_styled(
                output,
                &table::aligned(&cells(&rows, &TEXT_COLUMNS), args.width.columns()),
            )?;
        }
        TableFormat::Csv => {
            let columns: Vec<_> = first.keys().map(|key| (&**key, &**key)).collect();
            console.output(output, table::csv(cells(&rows, &columns))?)?;
        }
        TableFormat::Json => {
            let json = json!({"version": 1, "runs": rows});
            console.output(output, json_report(&json))?;
        }
    }
    let done =
        format!("Listed {} in {}", count(runs.len(), "conversation"), count(files.len(), "file"));
    let is_beside_table = format == TableFormat::Text && output.is_none();
    ending.summarise(&done, &if is_beside_table { *console } else { console.to_stderr() })?;
    Ok(ending.status())
}

/// A row of headings, and then the text of each row under the keys of `columns`.
fn cells(rows: &[Value], columns: &[(&str, &str)]) -> Vec<Vec<String>> {
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let headings = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect();
    let rows = rows.iter().map(|row| columns.iter().map(|(_, key)| text(&row[key])).collect());
    std::iter::once(headings).chain(rows).collect()
}
