//! Recognises the variable and key names that secrets are stored under.

use super::is_in;

pub const MAX_NAME_LEN: usize = 64;

/// The kind of secret that a name suggests.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Password,
    Key,
    /// A name such as `token` or `auth`, which is also used for ids and hashes.
    Ambiguous,
    /// A name such as `childSessionKey`, which agents also give to the id of a session.
    Session,
}

/// The kind of secret that `name` suggests. Suffixes are ignored: `API_KEY_PROD`, `API_KEY2`.
pub fn hint_of(name: &str) -> Option<Hint> {
    const QUALIFIERS: &str = "value val data str string plain raw base b v prod production live \
        staging stage dev test old new primary secondary backup";
    if is_plural(name) {
        // A bare `tokens` usually means a language model's tokens.
        return hint_by_suffix(&name[..name.len() - 1]).filter(|hint| *hint != Hint::Ambiguous);
    }
    hint_by_suffix(name).or_else(|| {
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let last = Some(last_word(stem)).filter(|word| is_in(word, QUALIFIERS));
        let stem = stem.trim_end_matches(['_', '-']);
        let stem = stem.strip_suffix(last.unwrap_or("")).unwrap_or(stem);
        hint_by_suffix(stem.trim_end_matches(['_', '-']))
    })
}

pub fn is_plural(name: &str) -> bool {
    ["keys", "tokens", "secrets", "passwords"].iter().any(|end| strip_suffix(name, end).is_some())
}

/// Like `str::strip_suffix`, but ignores ASCII case.
fn strip_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, last) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    last.eq_ignore_ascii_case(suffix).then_some(rest)
}

fn hint_by_suffix(name: &str) -> Option<Hint> {
    const KEYS: &str = "api secret access private auth signing encryption master license licence \
        account client app application session subscription service admin consumer shared deploy";
    const TOKENS: &str = "api access auth refresh bearer bot secret session private personal oauth";
    const HARMLESS: &str = "public pub publishable site cache primary foreign sort partition row \
        idempotency page next prev continuation cursor sync pagination cancel cancellation resume \
        client csrf xsrf gpg host storage object s3 lock change pad eos bos unk mask";
    let before = |suffix: &str| strip_suffix(name, suffix);
    let is_variable = || name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_own_word = |rest: &str| {
        !rest.ends_with(char::is_alphabetic)
            || rest.ends_with(char::is_lowercase)
                && name[rest.len()..].starts_with(char::is_uppercase)
    };
    if ["password", "passwd", "passphrase"].into_iter().any(|word| before(word).is_some()) {
        Some(Hint::Password)
    } else if let Some(rest) = before("pass").or_else(|| before("pwd")) {
        (is_own_word(rest) && name != "PWD" && name != "PASS").then_some(Hint::Password)
    } else if ["secret", "secret_key_base", "authorization"]
        .into_iter()
        .any(|word| before(word).is_some())
    {
        Some(Hint::Key)
    } else if let Some(rest) = before("key") {
        let word = last_word(rest);
        if word.eq_ignore_ascii_case("session") && !is_variable() {
            return Some(Hint::Session);
        }
        let is_key = is_in(word, KEYS) || is_variable() && !is_in(word, HARMLESS);
        is_key.then_some(Hint::Key)
    } else if let Some(rest) = before("token") {
        let word = last_word(rest);
        let is_key = is_in(word, TOKENS) || is_variable();
        // In .NET, `PublicKeyToken` identifies an assembly and is not secret.
        let is_public = word.eq_ignore_ascii_case("key")
            && is_in(last_word(rest.trim_end_matches(['_', '-']).trim_end_matches(word)), "public")
            || word.eq_ignore_ascii_case("publickey");
        (!is_in(word, HARMLESS) && !is_public).then_some(if is_key {
            Hint::Key
        } else {
            Hint::Ambiguous
        })
    } else {
        let rest = ["auth", "credential", "credentials"].into_iter().find_map(before)?;
        is_own_word(rest).then_some(Hint::Ambiguous)
    }
}

/// The last word of `snake_case`, `kebab-case` or `camelCase`.
fn last_word(name: &str) -> &str {
    let name = name.trim_end_matches(['_', '-', '.', ' ']);
    let bytes = name.as_bytes();
    let starts_word = |&at: &usize| {
        !bytes[at - 1].is_ascii_alphanumeric()
            || bytes[at - 1].is_ascii_lowercase() && bytes[at].is_ascii_uppercase()
    };
    &name[(1..=name.len())
        .rev()
        .find(|at| *at < name.len() && starts_word(at) && name.is_char_boundary(*at))
        .unwrap_or(0)..]
}
