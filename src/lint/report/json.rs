//! The JSON report. It is a stable interface: keys may be added, never changed.

use serde::Serialize;

use super::{Counts, FileReport, Located, Place, Report, statistics};
use crate::lint::Level;
use crate::lint::fix::Safety;
use crate::privacy::Masked;
use crate::text::json_report;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Root<'a> {
    version: u32,
    files: Vec<File<'a>>,
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    statistics: Option<Vec<statistics::Row>>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    format: Option<&'a str>,
    messages_at: Option<&'a Masked>,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    level: Level,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: Where<'a>,
    conversation: Option<usize>,
    call_id: Option<&'a Masked>,
    related: Vec<Related<'a>>,
    fix: Option<Safety>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Where<'a>,
}

#[derive(Serialize)]
struct Where<'a> {
    line: u64,
    column: u64,
    end_line: u64,
    end_column: u64,
    pointer: Option<&'a Masked>,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    skipped: usize,
    not_looked_at: usize,
    baselined: usize,
    #[serde(flatten)]
    counts: Counts,
}

pub fn report(report: &Report, with_statistics: bool) -> String {
    let summary = Summary {
        files: report.files.len(),
        skipped: report.skipped.len(),
        not_looked_at: report.not_looked_at,
        baselined: report.baselined,
        counts: report.counts(),
    };
    let files = report.files.iter().map(file).collect();
    let statistics = with_statistics.then(|| statistics::of(report));
    let root = Root { version: VERSION, files, summary, statistics };
    json_report(&root)
}

fn file(file: &FileReport) -> File<'_> {
    File {
        path: &file.path,
        format: file.format,
        messages_at: file.messages_at.as_ref(),
        findings: file.findings.iter().map(finding).collect(),
    }
}

fn finding(finding: &Located) -> Finding<'_> {
    let related = finding.related.iter().map(|(at, message)| Related { message, place: place(at) });
    Finding {
        rule: finding.rule.name(),
        fix: finding.fix,
        level: finding.level,
        message: &finding.message,
        help: &finding.help,
        place: place(&finding.place),
        conversation: finding.conversation,
        call_id: finding.call_id.as_ref(),
        related: related.collect(),
    }
}

fn place(place: &Place) -> Where<'_> {
    Where {
        line: place.start.line,
        column: place.start.column,
        end_line: place.end.line,
        end_column: place.end.column,
        pointer: place.pointer.as_ref(),
    }
}
