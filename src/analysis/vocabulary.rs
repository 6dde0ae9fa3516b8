//! Which tools and texts mean what: our defaults, and what `turnlint.toml` adds to them.

/// Additions to the built-in tables.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub edit_tools: Vec<String>,
    pub test_tools: Vec<String>,
    pub closing_tools: Vec<String>,
    pub refusal_texts: Vec<String>,
    pub injected_texts: Vec<String>,
}

const CLOSING_TOOLS: &[&str] = &["finish", "submit", "final_answer", "attempt_completion"];

impl Vocabulary {
    /// Whether a call to this tool ends the run, and so needs no result.
    pub fn is_closing_tool(&self, name: &str) -> bool {
        CLOSING_TOOLS.contains(&name) || self.closing_tools.iter().any(|tool| tool == name)
    }
}
