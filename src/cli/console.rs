//! Standard output and standard error. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Failure;
use crate::project::{self, FileError};

pub struct Console {
    pub quiet: bool,
    /// Standard output is taken, so results go to standard error.
    is_aside: bool,
}

impl Console {
    pub fn new(color: ColorChoice, quiet: bool) -> Self {
        match color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
        Self { quiet, is_aside: false }
    }

    /// For a report, when a diff or a file has standard output.
    pub fn aside(&self) -> Self {
        Self { is_aside: true, ..*self }
    }

    /// Bytes for standard output, exactly as they are.
    pub fn print(&self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.print_pieces([bytes.as_ref()])
    }

    pub fn print_pieces<'a>(
        &self,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), Failure> {
        match self.is_aside {
            true => write_all(io::stderr().lock(), pieces),
            false => write_all(io::stdout().lock(), pieces),
        }
    }

    /// Text with styles of ours, which are stripped where colour is not wanted.
    pub fn print_styled(&self, text: &str) -> Result<(), Failure> {
        match anstream::AutoStream::choice(&io::stdout()) {
            _ if self.is_aside => write_all(anstream::stderr().lock(), [text.as_bytes()]),
            // Stripped first, as stripping while writing makes a system call of every piece.
            anstream::ColorChoice::Never => {
                self.print(anstream::adapter::strip_str(text).to_string())
            }
            _ => write_all(anstream::stdout().lock(), [text.as_bytes()]),
        }
    }

    /// The same on standard error, for when standard output holds the result.
    pub fn tell_styled(&self, text: &str) {
        let _ = anstream::stderr().lock().write_all(text.as_bytes());
    }

    /// A command's result: to the file of `-o`, or else to standard output.
    pub fn output(&self, path: Option<&Path>, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        match path.filter(|&path| path != project::STANDARD_INPUT) {
            Some(path) => Ok(project::write_atomically(path, bytes.as_ref())?),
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
    pub fn remark(&self, message: impl Display) {
        if !self.quiet {
            say("note", AnsiColor::Cyan, message);
        }
    }

    /// A bar over `length` items that shows only on a terminal, and only once a run proves long.
    pub fn progress(&self, length: usize) -> Progress {
        let wanted = !self.quiet && length > 1 && io::stderr().is_terminal();
        let bar = wanted.then(|| {
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left");
            ProgressBar::with_draw_target(Some(length as u64), ProgressDrawTarget::hidden())
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        Progress(bar)
    }
}

/// Clears itself when dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn advance(&self) {
        const PATIENCE: std::time::Duration = std::time::Duration::from_millis(400);
        let Some(bar) = &self.0 else { return };
        if bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn write_all<'a>(
    out: impl Write,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    match pieces.into_iter().try_for_each(|piece| out.write_all(piece)).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(FileError::io("write", Path::new("standard output"), &error).into())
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
