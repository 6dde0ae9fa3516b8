//! Detects the secret path of a webhook's URL, which lets anyone post to it.

use std::ops::Range;

use super::entropy::is_placeholder;
use super::token::is_long_and_random;
use super::{Detection, is_word, run_end};

/// What stands before the secret path. Each ends in one of [`CUES`].
const ADDRESSES: [&str; 10] = [
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discord.com/api/v9/webhooks/",
    "discord.com/api/v10/webhooks/",
    "discordapp.com/api/webhooks/",
    ".office.com/webhook/",
    ".office365.com/webhook/",
    ".office.com/webhookb2/",
    "api.netlify.com/build_hooks/",
    "/open-apis/bot/v2/hook/",
];
pub const CUES: &[&str] = &["hooks.slack.com/", "hooks/", "hook/", "hookb2/"];

pub fn at(text: &str, cue: Range<usize>) -> Option<Detection> {
    const JUDGED_LEN: usize = 400;
    let address = ADDRESSES.iter().find(|address| text[..cue.end].ends_with(**address))?;
    let path_end = |limit| run_end(text, cue.end, limit, |b| is_word(b) || b"/@+".contains(&b));
    let mut segments = text[cue.end..path_end(JUDGED_LEN)].split('/');
    segments.any(|it| is_long_and_random(it) && !is_placeholder(it)).then(|| {
        let path = cue.end..path_end(usize::MAX);
        Detection::secret(path, "webhook secret").context_from(cue.end - address.len())
    })
}
