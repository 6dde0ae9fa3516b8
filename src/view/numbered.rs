//! Finds the code in a file that a tool printed with line numbers.

/// A file whose lines the tool numbered, between whatever the tool said around it.
pub struct Numbered<'a> {
    pub before: &'a str,
    pub first: usize,
    pub code: String,
    pub after: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        let heading = text.split_inclusive('\n').take(3).take_while(|l| Self::line(l).is_none());
        let (before, mut after) = text.split_at(heading.map(str::len).sum());
        let (first, _) = Self::line(after)?;
        let (mut code, mut next) = (String::new(), first);
        for line in after.split_inclusive('\n') {
            let Some((_, content)) = Self::line(line).filter(|(n, _)| *n == next) else { break };
            code.push_str(content);
            after = &after[line.len()..];
            next += 1;
        }
        (next - first >= 2).then_some(Self { before, first, code, after })
    }

    fn line(line: &str) -> Option<(usize, &str)> {
        let line = line.trim_start_matches(' ');
        let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
        let content =
            ["\t", "→", " | ", "| ", "|", ": ", ":"].iter().find_map(|m| rest.strip_prefix(m));
        Some((digits.parse::<u32>().ok()? as usize, content?))
    }
}
