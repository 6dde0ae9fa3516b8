//! A recording that is read from several files, one after another.

use super::Recording;
use crate::config::Settings;
use crate::input::{Position, ReadError, Window};
use crate::lint::Finding;
use crate::lint::report::{Detail, FileReport};

/// A file after the first, and where it starts in the joined text.
#[derive(Debug)]
pub struct JoinedFile {
    name: String,
    start: u64,
    lines_before: u64,
}

impl Recording {
    /// Reads `first` and the named `others` as one text. Each window must hold all of its file.
    pub fn join(
        first: Window<'_>,
        others: Vec<(String, Window<'_>)>,
        settings: Settings,
    ) -> Result<Self, ReadError> {
        let (mut text, encoding) = (first.bytes().to_vec(), first.encoding());
        let (mut names, mut starts) = (Vec::new(), Vec::new());
        for (name, window) in others {
            text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
            names.push(name);
            starts.push(text.len() as u64);
            text.extend(window.bytes());
        }
        let mut recording = Self::read(&text[..], Some(text.len() as u64), settings)?;
        recording.document.source.encoding = encoding;
        let positions = recording.document.source.positions(&starts);
        let file = |((name, start), at): (_, Position)| JoinedFile {
            name,
            start,
            lines_before: at.line - 1,
        };
        recording.joined_files = names.into_iter().zip(starts).zip(positions).map(file).collect();
        Ok(recording)
    }

    /// The index of the file that holds `offset`; 0 is the first.
    fn file_index(&self, offset: u64) -> usize {
        self.joined_files.partition_point(|file| file.start <= offset)
    }

    /// The name of the file at `index`, and the lines before it. The first is called `first`.
    fn file<'a>(&'a self, first: &'a str, index: usize) -> (&'a str, u64) {
        let other = index.checked_sub(1).map(|index| &self.joined_files[index]);
        other.map_or((first, 0), |file| (&file.name, file.lines_before))
    }

    /// The file that holds each offset, and the position in it. The first file is called `first`.
    pub fn places<'a>(&'a self, first: &'a str, offsets: &[u64]) -> Vec<(&'a str, Position)> {
        let place = |(&offset, at): (_, Position)| {
            let (name, lines_before) = self.file(first, self.file_index(offset));
            (name, self.offset.place(Position { line: at.line - lines_before, ..at }))
        };
        offsets.iter().zip(self.document.source.positions(offsets)).map(place).collect()
    }

    /// Like [`Self::report`], with a report for each file that the recording was read from.
    pub fn reports(&self, first: &str, findings: &[Finding], detail: Detail) -> Vec<FileReport> {
        let mut by_file = vec![Vec::new(); self.joined_files.len() + 1];
        for mut finding in findings.iter().cloned() {
            let index = self.file_index(finding.span.start);
            finding.related.retain(|(span, _)| self.file_index(span.start) == index);
            by_file[index].push(finding);
        }
        let report = |(index, findings): (usize, &Vec<Finding>)| {
            let (name, lines_before) = self.file(first, index);
            let mut report = self.report(name, findings, detail);
            report.findings.iter_mut().for_each(|it| {
                it.places()
                    .for_each(|it| it.move_to(|at| Position { line: at.line - lines_before, ..at }))
            });
            report
        };
        by_file.iter().enumerate().map(report).collect()
    }
}
