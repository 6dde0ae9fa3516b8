//! Standard output and standard error. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Failure;
use crate::lint::Level;
use crate::project::files::{Output, STANDARD_INPUT, Staged, descriptor_of};
use crate::project::{Cause, Error, Tick};

#[derive(Clone, Copy)]
pub struct Console {
    pub quiet: bool,
    /// True if results go to standard error, because standard output has other content.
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

    /// A console that prints to standard error, for when standard output holds a diff or a file.
    pub fn to_stderr(self) -> Self {
        Self { uses_stderr: true, ..self }
    }

    /// Prints bytes exactly as they are.
    pub fn print(&self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        Ok(stream(self.uses_stderr).write(bytes.as_ref())?)
    }

    /// Prints text with terminal styles, which are stripped if colour is off.
    pub fn print_styled(&self, text: &str) -> Result<(), Failure> {
        match anstream::AutoStream::choice(&io::stdout()) {
            _ if self.uses_stderr => Ok(write_all(anstream::stderr().lock(), [text.as_bytes()])?),
            // Stripping while writing would cost a system call for every styled piece.
            anstream::ColorChoice::Never => {
                self.print(anstream::adapter::strip_str(text).to_string())
            }
            _ => Ok(write_all(anstream::stdout().lock(), [text.as_bytes()])?),
        }
    }

    /// Writes a command's result to the file given with `-o`, or else to standard output.
    pub fn output(&self, path: Option<&Path>, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        let mut output = self.open(path)?;
        output.write(bytes.as_ref())?;
        Ok(output.finish()?)
    }

    /// Like [`Self::output`], for a result that is written in pieces.
    pub fn open(&self, path: Option<&Path>) -> Result<Output, Failure> {
        let Some(path) = path.filter(|&path| path != STANDARD_INPUT) else {
            return Ok(stream(self.uses_stderr));
        };
        // Opening such a path anew would write at another offset than the rest of the log.
        Ok(match descriptor_of(path) {
            Some(number @ (1 | 2)) => stream(number == 2),
            _ => Output::File(Staged::new(path)?.into()),
        })
    }

    /// Like [`Self::output`], for text with terminal styles. They are stripped for a file.
    pub fn output_styled(&self, path: Option<&Path>, text: &str) -> Result<(), Failure> {
        match path {
            Some(_) => self.output(path, anstream::adapter::strip_str(text).to_string()),
            None => self.print_styled(text),
        }
    }

    pub fn error(&self, message: impl Display) {
        print_message("error", AnsiColor::Red, message);
    }

    pub fn warn(&self, message: impl Display) {
        print_message("warning", AnsiColor::Yellow, message);
    }

    /// Prints a note, unless `--quiet` is given.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            print_message("note", AnsiColor::Cyan, message);
        }
    }

    pub fn print_messages(&self, messages: &Messages) {
        for (level, message) in &messages.0 {
            match level {
                Level::Error => self.error(message),
                Level::Warning => self.warn(message),
                Level::Note => self.note(message),
            }
        }
    }
}

/// Messages that are held back, so that work in parallel prints them in the order of its files.
#[derive(Default)]
pub struct Messages(Vec<(Level, String)>);

impl Messages {
    pub fn error(&mut self, message: impl Display) {
        self.0.push((Level::Error, message.to_string()));
    }

    pub fn warn(&mut self, message: impl Display) {
        self.0.push((Level::Warning, message.to_string()));
    }

    pub fn note(&mut self, message: impl Display) {
        self.0.push((Level::Note, message.to_string()));
    }
}

/// Starts a progress bar, which appears only on a terminal, after a delay. Dropping it clears it.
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

fn stream(is_stderr: bool) -> Output {
    match is_stderr {
        true => Output::Stream(|pieces| write_all(io::stderr().lock(), pieces)),
        false => Output::Stream(|pieces| write_all(io::stdout().lock(), pieces)),
    }
}

/// Writes and flushes. A closed pipe is not an error.
fn write_all(
    out: impl Write,
    pieces: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    match pieces
        .into_iter()
        .try_for_each(|piece| out.write_all(piece.as_ref()))
        .and_then(|()| out.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Cause::Io(error).prevents("write", Path::new("standard output")))
        }
        _ => Ok(()),
    }
}

fn print_message(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let message = crate::text::printable_lines(&message.to_string());
    // A failure to write to standard error cannot be reported anywhere.
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}{style:#}: {message}");
}
