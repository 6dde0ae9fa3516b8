//! Detects credentials with a recognisable shape: providers' API tokens, JWTs and webhook URLs.

use std::ops::Range;

use super::entropy::{is_placeholder, is_random, may_be_random};
use super::{Detection, is_base64, is_word, run_end, run_start};

/// Every token contains a run of at least this many word characters, which is rare in other text.
pub const MIN_WORD_LEN: usize = 19;
/// A longer word is searched only at its start: it is encoded data, where prefixes occur by chance.
const MAX_SEARCHED_LEN: usize = 300;
const MAX_LEN: usize = 2000;

#[derive(Clone, Copy)]
enum Body {
    Alphanumeric,
    Capitals,
    Hex,
    /// Letters, digits, `_` and `-`.
    Word,
    /// Like `Word`, plus `.`.
    Dotted,
    Base64,
}

impl Body {
    fn contains(self, byte: u8) -> bool {
        match self {
            Self::Alphanumeric => byte.is_ascii_alphanumeric(),
            Self::Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Self::Hex => byte.is_ascii_hexdigit(),
            Self::Word => is_word(byte),
            Self::Dotted => is_word(byte) || byte == b'.',
            Self::Base64 => is_base64(byte),
        }
    }
}

use Body::{Alphanumeric, Base64, Capitals, Dotted, Hex, Word};

/// A token format: its name, its prefixes, and its body's alphabet and minimum and maximum length.
type Provider = (&'static str, &'static [&'static str], Body, usize, usize);

/// Known token formats; the first match wins. Lengths are lenient, to catch truncated tokens.
#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    ("Anthropic key", &["sk-ant-"], Word, 20, MAX_LEN),
    ("OpenRouter key", &["sk-or-v1-"], Word, 20, MAX_LEN),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], Word, 16, MAX_LEN),
    ("API key", &["sk-"], Word, 16, MAX_LEN),
    ("Google API key", &["AIza"], Word, 30, 40),
    ("Google client secret", &["GOCSPX-"], Word, 20, 40),
    ("Google access token", &["ya29."], Dotted, 20, MAX_LEN),
    ("Google refresh token", &["1//0"], Word, 40, MAX_LEN),
    ("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], Capitals, 16, 16),
    ("AWS Bedrock key", &["ABSK", "bedrock-api-key-"], Base64, 100, MAX_LEN),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 20, 255),
    ("GitHub token", &["github_pat_"], Word, 22, 255),
    ("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glft-", "glagent-"], Dotted, 20, 400),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xoxo-", "xapp-"], Word, 18, 400),
    ("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_"], Alphanumeric, 16, 255),
    ("Stripe webhook secret", &["whsec_"], Base64, 24, 255),
    ("Hugging Face token", &["hf_", "api_org_"], Alphanumeric, 30, 64),
    ("npm token", &["npm_"], Alphanumeric, 30, 64),
    ("PyPI token", &["pypi-"], Word, 40, MAX_LEN),
    ("RubyGems key", &["rubygems_"], Hex, 48, 48),
    ("Docker token", &["dckr_pat_", "dckr_oat_"], Word, 24, 64),
    ("Groq key", &["gsk_"], Alphanumeric, 40, 64),
    ("xAI key", &["xai-"], Alphanumeric, 40, 128),
    ("Perplexity key", &["pplx-"], Alphanumeric, 40, 64),
    ("Replicate token", &["r8_"], Alphanumeric, 35, 40),
    ("NVIDIA key", &["nvapi-"], Word, 40, 128),
    ("LangSmith key", &["lsv2_pt_", "lsv2_sk_"], Word, 32, 64),
    ("Pinecone key", &["pcsk_"], Word, 40, 128),
    ("Tavily key", &["tvly-"], Word, 24, 80),
    ("SendGrid key", &["SG."], Dotted, 60, 80),
    ("Twilio key", &["SK"], Hex, 32, 32),
    ("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], Hex, 32, 32),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64, 64),
    ("Databricks token", &["dapi"], Hex, 32, 32),
    ("Supabase key", &["sbp_", "sb_secret_"], Word, 30, 64),
    ("Netlify token", &["nfp_"], Alphanumeric, 36, 40),
    ("Linear key", &["lin_api_"], Alphanumeric, 40, 40),
    ("Notion token", &["ntn_"], Alphanumeric, 40, 50),
    ("Atlassian token", &["ATATT3"], Word, 100, 400),
    ("Postman key", &["PMAK-"], Word, 50, 64),
    ("Grafana token", &["glsa_"], Word, 32, 64),
    ("Sentry token", &["sntrys_", "sntryu_"], Base64, 60, MAX_LEN),
    ("Vault token", &["hvs.", "hvb."], Word, 24, 400),
    ("Doppler token", &["dp.pt.", "dp.st."], Dotted, 40, 100),
    ("Tailscale key", &["tskey-"], Word, 30, 128),
    ("age key", &["AGE-SECRET-KEY-1"], Capitals, 58, 58),
];

const WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = is_word(byte);
        byte += 1;
    }
    table
};

/// The first two bytes of every prefix: bit `b` of entry `a` is set if a prefix starts with `ab`.
const PREFIX_PAIRS: [u128; 128] = {
    let mut table = [0; 128];
    let mut row = 0;
    while row < PROVIDERS.len() {
        let mut column = 0;
        while column < PROVIDERS[row].1.len() {
            let prefix = PROVIDERS[row].1[column].as_bytes();
            table[prefix[0] as usize] |= 1 << prefix[1];
            column += 1;
        }
        row += 1;
    }
    table[b'e' as usize] |= 1 << b'y';
    table
};

pub fn find(text: &str, found: &mut Vec<Detection>) {
    let mut from = 0;
    while let Some(word) = next_long_word(text.as_bytes(), from) {
        let hit = in_word(text, from, word.clone());
        from = hit.as_ref().map_or(word.end, |hit| hit.range.end);
        found.extend(hit);
    }
}

/// Finds the next word of at least `MIN_WORD_LEN` bytes. Scanning backwards skips most of the text.
fn next_long_word(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    let ends_word = |byte: &u8| !WORD_BYTES[usize::from(*byte)];
    while let Some(gap) = bytes.get(start..start + MIN_WORD_LEN)?.iter().rposition(ends_word) {
        start += gap + 1;
    }
    let rest = &bytes[start + MIN_WORD_LEN..];
    Some(start..start + MIN_WORD_LEN + rest.iter().position(ends_word).unwrap_or(rest.len()))
}

/// The first token that overlaps `word` and starts at `from` or later.
fn in_word(text: &str, from: usize, word: Range<usize>) -> Option<Detection> {
    const MAX_LEAD_LEN: usize = "dp.st.production.".len();
    let bytes = text.as_bytes();
    // Some prefixes contain a dot or a slash, so they start before the word does.
    let lead = run_start(text, word.start, MAX_LEAD_LEN, |b| is_word(b) || b == b'.' || b == b'/');
    let last = if word.len() > MAX_SEARCHED_LEN { word.start + 3 } else { word.end - MIN_WORD_LEN };
    (lead.max(from)..=last)
        .filter(|&at| {
            PREFIX_PAIRS[usize::from(bytes[at] & 0x7f)] >> (bytes[at + 1] & 0x7f) & 1 == 1
        })
        .find_map(|at| provider_token(text, at).or_else(|| jwt(text, at)))
        .or_else(|| telegram(text, word.clone()))
        .or_else(|| super::http::labelled(text, word))
}

fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn provider_token(text: &str, start: usize) -> Option<Detection> {
    PROVIDERS.iter().find_map(|&(name, prefixes, body, shortest, longest)| {
        let prefix = prefixes.iter().find(|prefix| text[start..].starts_with(**prefix))?;
        // `sk-` also occurs in `task-` and `risk-`, but no ordinary word ends in `ghp_`.
        let is_unmistakable = prefix.len() >= 4 && prefix.ends_with('_') || prefix.len() >= 6;
        if !is_unmistakable && !starts_word(text, start) {
            return None;
        }
        let from = start + prefix.len();
        let end = run_end(text, from, longest, |byte| body.contains(byte));
        let value = text[from..end].trim_end_matches('.');
        let continues = text[end..].starts_with(|next: char| next.is_ascii_alphanumeric());
        let is_generated = match body {
            Capitals | Hex => true,
            _ if *prefix != "sk-" && may_be_random(value) => true,
            _ => is_random(value) || value.split(['-', '_', '.']).any(is_long_and_random),
        };
        (value.len() >= shortest && !continues && is_generated && !is_placeholder(value))
            .then(|| Detection::secret(start..from + value.len(), name))
    })
}

fn is_long_and_random(part: &str) -> bool {
    part.len() >= 16 && is_random(part)
}

/// Detects a JSON web token: dot-separated base64 parts, three if signed and five if encrypted.
fn jwt(text: &str, start: usize) -> Option<Detection> {
    if !text[start..].starts_with("eyJ") || !starts_word(text, start) {
        return None;
    }
    let header = run_end(text, start, MAX_LEN, is_word);
    if !text[header..].starts_with('.') || header - start < 10 {
        return None;
    }
    let (mut end, mut parts) = (header, 1);
    let most = if text[header..].starts_with(".ey") { 3 } else { 5 };
    while parts < most && text[end..].starts_with('.') {
        end = run_end(text, end + 1, usize::MAX, is_word);
        parts += 1;
    }
    let token = text[start..end].trim_end_matches('.');
    let is_whole = parts >= 3 || most == 3;
    (is_whole && token.len() >= header - start + 16)
        .then(|| Detection::secret(start..start + token.len(), "JSON web token"))
}

/// Detects a Telegram bot token: the bot's numeric id, a colon and 35 characters.
fn telegram(text: &str, word: Range<usize>) -> Option<Detection> {
    let colon = text[..word.start].strip_suffix(':')?.len();
    let start = run_start(text, colon, 12, |byte| byte.is_ascii_digit());
    let value = &text[word.clone()];
    (colon - start >= 8 && value.len() == 35 && value.starts_with("AA") && !is_placeholder(value))
        .then(|| Detection::secret(start..word.end, "Telegram bot token"))
}

/// Detects the secret path of a Slack or Discord webhook URL, which lets anyone post to it.
pub fn webhook(text: &str, cue: Range<usize>) -> Option<Detection> {
    let end = run_end(text, cue.end, 200, |byte| is_word(byte) || byte == b'/');
    let (_, last) = text[cue.end..end].rsplit_once('/')?;
    let is_known = text[cue.clone()].contains("slack")
        || ["discord.com", "discordapp.com"].iter().any(|host| text[..cue.start].ends_with(host));
    (is_known && is_long_and_random(last) && !is_placeholder(last))
        .then(|| Detection::secret(cue.end..end, "webhook secret").context_from(cue.start))
}
