//! Standard output and standard error. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Failure;
use crate::project::files::{STANDARD_INPUT, write_atomically};
use crate::project::{Cause, Tick};

#[derive(Clone, Copy)]
pub struct Console {
    pub quiet: bool,
    /// Standard output is taken, so results go to standard error.
    uses_stderr: bool,
}

impl Console {
    pub fn new(color: ColorChoice, quiet: bool) -> Self {
        match color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
        Self { quiet, uses_stderr: false }
    }

    /// For a report, when a diff or a file has standard output.
    pub fn to_stderr(self) -> Self {
        Self { uses_stderr: true, ..self }
    }

    /// Prints bytes exactly as they are.
    pub fn print(&self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        match self.uses_stderr {
            true => write_all(io::stderr().lock(), [bytes.as_ref()]),
            false => write_all(io::stdout().lock(), [bytes.as_ref()]),
        }
    }

    /// Text with styles of ours, which are stripped where colour is not wanted.
    pub fn print_styled(&self, text: &str) -> Result<(), Failure> {
        match anstream::AutoStream::choice(&io::stdout()) {
            _ if self.uses_stderr => write_all(anstream::stderr().lock(), [text.as_bytes()]),
            // Stripped first, as stripping while writing makes a system call of every piece.
            anstream::ColorChoice::Never => {
                self.print(anstream::adapter::strip_str(text).to_string())
            }
            _ => write_all(anstream::stdout().lock(), [text.as_bytes()]),
        }
    }

    /// A command's result: to the file of `-o`, or else to standard output.
    pub fn output(&self, path: Option<&Path>, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        match path.filter(|&path| path != STANDARD_INPUT) {
            Some(path) => Ok(write_atomically(path, bytes.as_ref())?),
            None => self.print(bytes),
        }
    }

    /// As [`Self::output`], for text with styles of ours. A file gets none.
    pub fn output_styled(&self, path: Option<&Path>, text: &str) -> Result<(), Failure> {
        match path {
            Some(_) => self.output(path, anstream::adapter::strip_str(text).to_string()),
            None => self.print_styled(text),
        }
    }

    pub fn error(&self, message: impl Display) {
        say("error", AnsiColor::Red, message);
    }

    pub fn warn(&self, message: impl Display) {
        say("warning", AnsiColor::Yellow, message);
    }

    /// Something that `--quiet` does without.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            say("note", AnsiColor::Cyan, message);
        }
    }
}

/// The bar appears only on a terminal, and only once the job proves slow. Dropping it clears it.
pub fn start_progress_bar(length: usize) -> Tick {
    const DELAY: std::time::Duration = std::time::Duration::from_millis(400);
    if !io::stderr().is_terminal() {
        return Box::new(|| ());
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left");
    let bar = ProgressBar::with_draw_target(Some(length as u64), ProgressDrawTarget::hidden())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    Box::new(move || {
        if bar.is_hidden() && bar.elapsed() > DELAY {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(1);
    })
}

/// Writes and flushes. A closed pipe is not an error.
pub fn write_all<'a>(
    out: impl Write,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    match pieces.into_iter().try_for_each(|piece| out.write_all(piece)).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Cause::Io(error).prevents("write", Path::new("standard output")).into())
        }
        _ => Ok(()),
    }
}

fn say(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let message = crate::text::printable_lines(&message.to_string());
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}{style:#}: {message}");
}
