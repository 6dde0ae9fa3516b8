//! Prints a recording as Markdown, unless it has an error:
//! `cargo run --example publish samples/fix-slug.jsonl`.

use std::error::Error;
use std::fs::File;

use turnlint::{Level, Recording, View};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a recording")?;
    let recording = Recording::read(File::open(&path)?)?;
    let mut errors = recording.lint();
    errors.retain(|finding| finding.level == Level::Error);
    for error in &errors {
        eprintln!("{path}:{}:{}: {}: {}", error.line, error.column, error.rule, error.message);
    }
    if !errors.is_empty() {
        return Err("not fit to publish".into());
    }
    print!("{}", recording.render(View::Markdown)?);
    Ok(())
}
