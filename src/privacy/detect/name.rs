//! Which names are given to secrets.

use super::is_among;

pub const LONGEST_NAME: usize = 64;

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Password,
    Key,
    /// A name that ids and hashes also go by.
    Vague,
}

/// `API_KEY_PROD` and `API_KEY2` count as `API_KEY` does.
pub fn role(name: &str) -> Option<Role> {
    const QUALIFIERS: &str = "value val data str string plain raw base b v prod production live \
        staging stage dev test old new primary secondary backup";
    if is_plural(name) {
        // Plain `tokens` are a model's.
        return role_by_ending(&name[..name.len() - 1]).filter(|role| *role != Role::Vague);
    }
    role_by_ending(name).or_else(|| {
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let last = Some(last_word(stem)).filter(|word| is_among(word, QUALIFIERS));
        let stem = stem.trim_end_matches(['_', '-']);
        let stem = stem.strip_suffix(last.unwrap_or("")).unwrap_or(stem);
        role_by_ending(stem.trim_end_matches(['_', '-']))
    })
}

pub fn is_plural(name: &str) -> bool {
    let ends_with = |ending: &str| {
        let start = name.len().checked_sub(ending.len());
        start.is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    ["keys", "tokens", "secrets", "passwords"].into_iter().any(ends_with)
}

fn role_by_ending(name: &str) -> Option<Role> {
    const KEYS: &str = "api secret access private auth signing encryption master license licence \
        account client app application session subscription service admin consumer shared deploy";
    const TOKENS: &str = "api access auth refresh bearer bot secret session private personal oauth";
    const HARMLESS: &str = "public pub publishable site cache primary foreign sort partition row \
        idempotency page next prev continuation cursor sync pagination cancel cancellation resume \
        client csrf xsrf gpg host storage object s3 lock change pad eos bos unk mask";
    let before = |ending: &str| {
        let (rest, last) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        last.eq_ignore_ascii_case(ending).then_some(rest)
    };
    let is_variable = || name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_own_word = |rest: &str| {
        !rest.ends_with(char::is_alphabetic)
            || rest.ends_with(char::is_lowercase)
                && name[rest.len()..].starts_with(char::is_uppercase)
    };
    if ["password", "passwd", "passphrase"].into_iter().any(|word| before(word).is_some()) {
        Some(Role::Password)
    } else if let Some(rest) = before("pass").or_else(|| before("pwd")) {
        (is_own_word(rest) && name != "PWD" && name != "PASS").then_some(Role::Password)
    } else if ["secret", "secret_key_base", "authorization"]
        .into_iter()
        .any(|word| before(word).is_some())
    {
        Some(Role::Key)
    } else if let Some(rest) = before("key") {
        let word = last_word(rest);
        let is_key = is_among(word, KEYS) || is_variable() && !is_among(word, HARMLESS);
        is_key.then_some(Role::Key)
    } else if let Some(rest) = before("token") {
        let word = last_word(rest);
        let is_key = is_among(word, TOKENS) || is_variable();
        // .NET names an assembly by its `PublicKeyToken`.
        let is_public = word.eq_ignore_ascii_case("key")
            && is_among(
                last_word(rest.trim_end_matches(['_', '-']).trim_end_matches(word)),
                "public",
            )
            || word.eq_ignore_ascii_case("publickey");
        (!is_among(word, HARMLESS) && !is_public).then_some(if is_key {
            Role::Key
        } else {
            Role::Vague
        })
    } else {
        let rest = ["auth", "credential", "credentials"].into_iter().find_map(before)?;
        is_own_word(rest).then_some(Role::Vague)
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
