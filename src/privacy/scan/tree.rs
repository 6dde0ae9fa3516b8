//! Scans JSON strings with their context, such as the key, which can mark a value as a secret.

use crate::input::json::{Member, Node, Str};
use crate::privacy::detect::{is_secret_name, private_key};
use crate::privacy::{Evidence, Hit, Kind, Policy};

/// The context of a string in the JSON tree. The items of an array share one.
#[derive(Default)]
pub struct Place<'a> {
    name: Option<&'a str>,
    /// `Some` inside a private key stored as one line per item; `true` once a base64 line was seen.
    open_key: Option<bool>,
    /// The previous item, if it is an option such as `--password`.
    option: Option<Box<str>>,
}

/// True if [`place_of`] does more for `key` than to name the value by it.
pub fn is_wrapper(key: &str) -> bool {
    matches!(key, "stringValue" | "string_value") || key.eq_ignore_ascii_case("value")
}

/// The context of a member's value, which is normally named by its key. A `value` member takes the
/// name beside it, as in `{"name": "API_KEY", "value": "…"}`, or else the name of its object (in
/// `outer`), as in `{"password": {"value": "…"}}`. OTLP's wrappers keep the name around them.
#[inline]
pub fn place_of<'a>(member: &'a Member, object: &'a Node, outer: &Place<'a>) -> Place<'a> {
    const FEW: usize = 8;
    if matches!(member.key.as_str(), "stringValue" | "string_value") && outer.name.is_some() {
        return Place { name: outer.name, ..Place::default() };
    }
    let is_pair = member.key.eq_ignore_ascii_case("value") && object.members().len() <= FEW;
    let label = is_pair.then(|| object.get_any(&["name", "key", "Name", "Key"])?.as_str());
    let label = label.and_then(|label| label.or(member.value.as_str().and(outer.name)));
    Place::named(label.unwrap_or(&member.key))
}

impl<'a> Place<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name: Some(name), ..Self::default() }
    }

    pub fn name(&self) -> Option<&'a str> {
        self.name
    }

    /// True if `text` has the same hits here as anywhere, and changes nothing for the next item.
    #[inline]
    pub fn is_irrelevant_to(&self, text: &str) -> bool {
        self.open_key.is_none()
            && self.option.is_none()
            && !is_option(text)
            && !private_key::ends_with_opening(text)
            && !self.name.is_some_and(|name| is_secret_name(name, text))
    }

    pub fn scan(&mut self, text: &str, policy: &Policy) -> Vec<Hit> {
        if let Some(continues) = self.open_key.take()
            && let Some(range) = private_key::listed_line(text, continues)
        {
            self.open_key = Some(true);
            let (kind, reason) = (Kind::Secret, Str::new_static(private_key::REASON));
            let text = text[range.clone()].into();
            let evidence = Evidence::Context;
            return vec![Hit { kind, range, reason, text, continues, evidence }];
        }
        if private_key::ends_with_opening(text) {
            self.open_key = Some(false);
        }
        let option = std::mem::replace(&mut self.option, is_option(text).then(|| text.into()));
        let option = option.as_deref().filter(|_| self.option.is_none());
        crate::privacy::scan_value(option.or(self.name), text, policy)
    }
}

#[inline]
fn is_option(text: &str) -> bool {
    text.starts_with("--") && text.len() <= 40 && !text.contains(['=', ' '])
}
