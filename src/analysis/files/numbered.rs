//! Extracts the code from a file that a tool printed with line numbers.

const SEPARATORS: [&str; 5] = ["\t", "→", " |", "|", ":"];
/// The most lines that may precede the numbered ones, such as the file's name or line range.
const MAX_HEADING_LINES: usize = 3;

/// A tool's output, split into the code (without its numbers) and the text before and after it.
#[derive(Debug, PartialEq)]
pub struct Numbered<'a> {
    pub before: &'a str,
    pub first: usize,
    pub code: String,
    pub after: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        let heading = text.split_inclusive('\n').take(MAX_HEADING_LINES);
        let heading = heading.take_while(|line| split(line).is_none());
        let (before, mut after) = text.split_at(heading.map(str::len).sum());
        let (first, separator, _) = split(after)?;
        let mut lines = Vec::new();
        for (line, wanted) in after.split_inclusive('\n').zip(first..) {
            match split(line) {
                Some((number, own, code)) if (number, own) == (wanted, separator) => {
                    lines.push(code)
                }
                _ => break,
            }
            after = &after[line.len()..];
        }
        // Strip the space after the separator only if every line has one, as it may be indentation.
        let is_padded = !matches!(separator, "\t" | "→")
            && lines.iter().all(|code| code.starts_with(' ') || code.trim().is_empty());
        let unpadded =
            |code: &&'a str| code.strip_prefix(' ').filter(|_| is_padded).unwrap_or(code);
        let code = lines.iter().map(unpadded).collect();
        (lines.len() >= 2).then_some(Self { before, first, code, after })
    }

    /// True if `text` starts with a line number.
    pub fn starts(text: &str) -> bool {
        split(text).is_some()
    }
}

/// Splits a line into its number, its separator and the rest.
fn split(line: &str) -> Option<(usize, &'static str, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let separator = SEPARATORS.into_iter().find(|separator| rest.starts_with(separator))?;
    Some((digits.parse::<u32>().ok()? as usize, separator, &rest[separator.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_indentation_whatever_the_separator() {
        for text in [
            "  9\tif a:\n 10\t  b",
            "9→if a:\n10→  b",
            "9: if a:\n10:   b",
            "9:if a:\n10:  b",
            "9 | if a:\n10 |   b",
        ] {
            let found = Numbered::find(text).unwrap();
            assert_eq!((found.first, found.code.as_str()), (9, "if a:\n  b"), "{text}");
        }
    }

    #[test]
    fn leaves_out_what_the_tool_said_around_the_file() {
        let found = Numbered::find("File a:\n1\tx\n2\ty\n7\tz").unwrap();
        assert_eq!(
            found,
            Numbered { before: "File a:\n", first: 1, code: "x\ny\n".into(), after: "7\tz" }
        );
        assert_eq!(Numbered::find("12:30 lunch\n14:00 review"), None);
    }
}
