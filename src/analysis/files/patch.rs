//! Reads the edits in a patch: `*** Begin Patch`, a unified diff, or SEARCH/REPLACE blocks.

use std::mem::take;

use crate::analysis::{Change, FileEdit};

/// Parses a patch into edits. `path` is the file to use if the patch names none.
pub fn edits(patch: &str, path: Option<&str>) -> Vec<FileEdit> {
    if let Some(path) = path
        && let pairs @ [_, ..] = &search_and_replace(patch)[..]
    {
        return vec![FileEdit { path: path.to_owned(), change: Change::Replace(pairs.to_vec()) }];
    }
    let mut reader = Reader::default();
    if let Some(path) = path {
        reader.start(path, Kind::Update);
    }
    // A carriage return belongs to the file, unless the patch's own lines end with one.
    let keeps_returns = patch.split('\n').next().is_some_and(|first| !first.ends_with('\r'));
    let lines = patch.split_terminator('\n');
    let mut lines =
        lines.map(|it| it.strip_suffix('\r').filter(|_| !keeps_returns).unwrap_or(it)).peekable();
    while let Some(line) = lines.next() {
        if let Some(directive) = line.strip_prefix("*** ") {
            reader.directive(directive);
        } else if let Some(from) = line.strip_prefix("rename from ")
            && let Some(to) = lines.peek().and_then(|next| next.strip_prefix("rename to "))
        {
            reader.rename(from.trim(), to.trim());
        } else if let Some(old) = line.strip_prefix("--- ")
            && !reader.has_directives
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            match (header_path(old, "a/"), header_path(&new[4..], "b/")) {
                ("/dev/null", new) => reader.start(new, Kind::Add),
                (old, "/dev/null") => reader.start(old, Kind::Delete),
                (_, new) => reader.start(new, Kind::Update),
            }
        } else {
            reader.line(line);
        }
    }
    reader.end_file();
    // Text that is not a patch may be a format that is not known, which did change the file.
    if let Some(path) = path.filter(|_| reader.edits.is_empty() && !is_empty(patch)) {
        reader.edits.push(FileEdit { path: path.to_owned(), change: Change::Unknown });
    }
    reader.edits
}

/// True for a patch with no lines but headers and context.
pub fn is_empty(patch: &str) -> bool {
    let starts =
        ["*** Begin", "*** End", "*** Update", "@@", "--- ", "+++ ", "diff ", "index ", " "];
    patch.lines().all(|line| line.is_empty() || starts.iter().any(|start| line.starts_with(start)))
}

fn header_path<'a>(header: &'a str, side: &str) -> &'a str {
    let path = header.split('\t').next().unwrap_or(header).trim().trim_matches('"');
    path.strip_prefix(side).unwrap_or(path)
}

enum Kind {
    Add,
    Update,
    Delete,
}

#[derive(Default)]
struct Reader {
    edits: Vec<FileEdit>,
    file: Option<(String, Kind)>,
    hunks: Vec<(String, String)>,
    hunk: (String, String),
    has_directives: bool,
    /// The `+`, `-` or space of the last line.
    last_mark: Option<char>,
}

impl Reader {
    fn directive(&mut self, directive: &str) {
        self.has_directives = true;
        match directive.split_once(": ").map(|(verb, path)| (verb, path.trim())) {
            Some(("Add File", path)) => self.start(path, Kind::Add),
            Some(("Update File", path)) => self.start(path, Kind::Update),
            Some(("Delete File", path)) => self.start(path, Kind::Delete),
            Some(("Move to", path)) => {
                let from = self.file.as_ref().map(|(from, _)| from.clone());
                from.into_iter().for_each(|from| self.rename(&from, path));
            }
            _ => self.end_hunk(),
        }
    }

    fn rename(&mut self, from: &str, to: &str) {
        self.start(to, Kind::Update);
        self.edits.push(FileEdit { path: from.to_owned(), change: Change::Rename(to.to_owned()) });
    }

    fn start(&mut self, path: &str, kind: Kind) {
        self.end_file();
        self.file = Some((path.to_owned(), kind));
    }

    fn line(&mut self, line: &str) {
        let (old, new) = &mut self.hunk;
        // `\ No newline at end of file` is about the line before it.
        let is_remark = line.starts_with('\\');
        if !is_remark {
            self.last_mark = line.chars().next();
        }
        let (sides, text) = match self.last_mark {
            Some('+') => ([Some(new), None], &line[1..]),
            Some('-') => ([Some(old), None], &line[1..]),
            Some(' ') => ([Some(old), Some(new)], &line[1..]),
            Some('\r') | None => ([Some(old), Some(new)], line),
            Some(_) => return self.end_hunk(),
        };
        for side in sides.into_iter().flatten() {
            match is_remark {
                true => side.truncate(side.strip_suffix('\n').unwrap_or(side).len()),
                false => side.extend([text, "\n"]),
            }
        }
    }

    fn end_hunk(&mut self) {
        let (old, new) = take(&mut self.hunk);
        if old != new {
            self.hunks.push((old, new));
        }
    }

    fn end_file(&mut self) {
        self.end_hunk();
        let hunks = take(&mut self.hunks);
        let Some((path, kind)) = self.file.take() else { return };
        let change = match kind {
            Kind::Add => Change::Write(hunks.into_iter().map(|(_, new)| new).collect()),
            Kind::Delete => Change::Delete,
            Kind::Update if hunks.is_empty() => return,
            Kind::Update => Change::Replace(hunks),
        };
        self.edits.push(FileEdit { path, change });
    }
}

fn search_and_replace(text: &str) -> Vec<(String, String)> {
    let is_delimiter = |line: &str, chars: [char; 2], word: &str| {
        let rest = line.trim_start_matches(chars);
        line.len() - rest.len() >= 3 && rest.trim() == word
    };
    let joined = |lines: &[&str]| lines.iter().flat_map(|line| [*line, "\n"]).collect::<String>();
    let lines: Vec<&str> = text.lines().collect();
    let blocks = lines.split(|line| is_delimiter(line, ['<', '-'], "SEARCH")).skip(1);
    let pair = |block: &[&str]| {
        let end = block.iter().position(|line| is_delimiter(line, ['>', '+'], "REPLACE"))?;
        let middle = block[..end].iter().position(|line| is_delimiter(line, ['=', '='], ""))?;
        Some((joined(&block[..middle]), joined(&block[middle + 1..end])))
    };
    blocks.filter_map(pair).collect()
}
