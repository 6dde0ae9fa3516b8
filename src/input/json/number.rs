//! A number that keeps its digits.

use std::sync::Arc;

use smol_str::ToSmolStr;

use super::Str;

/// A JSON number as it was written; also `NaN` and `Infinity`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number(Digits);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Digits {
    /// Any number that this type prints exactly as it was written.
    Whole(u64),
    Other(Arc<Str>),
}

impl Number {
    pub fn new(digits: &str) -> Self {
        let is_plain = digits == "0" || matches!(digits.as_bytes(), [b'1'..=b'9', ..]);
        let whole = digits.parse().ok().filter(|_| is_plain);
        Self(whole.map_or_else(|| Digits::Other(Arc::new(digits.into())), Digits::Whole))
    }

    pub fn digits(&self) -> Str {
        match &self.0 {
            Digits::Whole(whole) => whole.to_smolstr(),
            Digits::Other(digits) => Str::clone(digits),
        }
    }

    /// The number, if it is written as an integer that fits.
    pub fn exact<T: TryFrom<u64> + std::str::FromStr>(&self) -> Option<T> {
        match &self.0 {
            Digits::Whole(whole) => T::try_from(*whole).ok(),
            Digits::Other(digits) => digits.parse().ok(),
        }
    }
}

impl From<u64> for Number {
    fn from(whole: u64) -> Self {
        Self(Digits::Whole(whole))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Value, parse};
    use super::Number;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn keeps_its_digits_and_is_refused_where_serde_refuses_it(
            digits in "-?([0-9]{0,3}|[0-9]{18,21})(\\.[0-9]{0,2})?([eE][+-]?[0-9]?)?",
        ) {
            let parsed = parse(&digits).ok().map(|node| node.value);
            prop_assert_eq!(parsed.is_some(), digits.parse::<serde_json::Value>().is_ok());
            if let Some(Value::Number(number)) = parsed {
                prop_assert_eq!(number.digits(), &digits);
                prop_assert_eq!(number, Number::new(&digits));
            }
        }
    }
}
