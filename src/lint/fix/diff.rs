//! Shows a fix as a unified diff that is safe to print.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};

use crate::lint::FileContext;
use crate::privacy::MaskedSource;
use crate::text::{is_unsafe_to_print, printable};

const CONTEXT: usize = 3;

/// Diffs two versions of a file. `patch -p0` accepts the result if the file is plain UTF-8 and
/// nothing had to be masked or escaped.
pub fn diff(path: &str, before: FileContext<'_>, after: FileContext<'_>) -> String {
    let path = printable(path);
    let mut out = String::new();
    let (was, is) = (before.document.source.encoding, after.document.source.encoding);
    if was != is {
        let _ =
            writeln!(out, "The encoding of {path} changes from {} to {}.", was.name(), is.name());
    }
    let text = |FileContext { document, cache, .. }| {
        MaskedSource::of(document, cache.scan()).text(document.source.whole())
    };
    let (old, new) = (text(before), text(after));
    let [old, new]: [Vec<&str>; 2] = [&old, &new].map(|text| text.split_inclusive('\n').collect());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    for (index, hunk) in similar::group_diff_ops(operations, CONTEXT).iter().enumerate() {
        if index == 0 {
            // Without the tab, `patch` ends a name at its first space.
            let end = if path.contains(' ') { "\t" } else { "" };
            let _ = writeln!(out, "--- {path}{end}\n+++ {path}{end}");
        }
        push_hunk(&mut out, hunk, &old, &new);
    }
    out
}

fn push_hunk(out: &mut String, hunk: &[DiffOp], old: &[&str], new: &[&str]) {
    let lines = |side: fn(&DiffOp) -> Range<usize>| {
        let length: usize = hunk.iter().map(|operation| side(operation).len()).sum();
        let ranges = hunk.iter().map(side).filter(|range| !range.is_empty());
        format!("{},{length}", ranges.map(|range| range.start + 1).min().unwrap_or(0))
    };
    let _ = writeln!(out, "@@ -{} +{} @@", lines(DiffOp::old_range), lines(DiffOp::new_range));
    for operation in hunk {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            old[old_range].iter().for_each(|line| push_line(out, ' ', line));
        } else {
            old[old_range].iter().for_each(|line| push_line(out, '-', line));
            new[new_range].iter().for_each(|line| push_line(out, '+', line));
        }
    }
}

fn push_line(out: &mut String, sign: char, line: &str) {
    let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
    out.push(sign);
    // A CI runner treats `::` as a command after any whitespace, such as a context line's prefix.
    if content.trim_start().starts_with("::") {
        out.push('\\');
    }
    if content.contains(|c| c != '\t' && is_unsafe_to_print(c))
        || crate::text::has_ci_command(content)
    {
        out.push_str(&printable(content));
    } else {
        out.push_str(content);
    }
    out.push_str(match &line[content.len()..] {
        "" => "\n\\ No newline at end of file\n",
        line_break => line_break,
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::Recording;

    #[test]
    fn a_name_with_a_space_ends_in_a_tab() {
        let of = |path| diff(path, Recording::of("[1]").context(), Recording::of("[2]").context());
        assert!(of("a b.json").starts_with("--- a b.json\t\n+++ a b.json\t\n@@"));
        assert!(of("a.json").starts_with("--- a.json\n+++ a.json\n@@"));
    }
}
