//! Reads TOML values, and says where and why one is wrong.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text::{list, nearest, quote};

/// A mistake in a configuration file.
#[derive(Debug)]
pub struct Mistake {
    /// Bytes of the file.
    pub place: Range<usize>,
    pub message: String,
    pub help: String,
}

pub type Outcome<T> = Result<T, Mistake>;

/// A value, and the key that messages call it by.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    key_place: (usize, usize),
    value: &'a Spanned<DeValue<'a>>,
}

pub fn parse(text: &str) -> Outcome<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text).map_err(|error| Mistake {
        place: error.span().unwrap_or_default(),
        message: format!("this is not valid TOML: {}", error.message()),
        help: "text needs quotes; a pattern or a Windows path is easiest in 'single quotes'".into(),
    })?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key: "", key_place: (0, 0), value }
    }

    pub fn wrong(&self, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake { place: self.value.span(), message: message.into(), help: help.into() }
    }

    pub fn must_be(&self, what: &str, help: impl Into<String>) -> Mistake {
        self.wrong(format!("{} must be {what}", quote(self.key)), help)
    }

    /// For a key that is none of `known`. `noun` is what those are: "key", "rule".
    pub fn unknown(&self, noun: &str, known: &[&str]) -> Mistake {
        let help = match nearest(self.key, known.iter().copied()) {
            Some(near) => format!("did you mean {}?", quote(near)),
            None if noun == "rule" => "`turnlint explain` lists the rules".into(),
            None => format!("use {}", list(known.iter().map(|key| quote(key)), "or")),
        };
        let message = format!("unknown {noun} {}", quote(self.key));
        Mistake { place: self.key_place.0..self.key_place.1, message, help }
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// A table's fields, in the order of the file.
    pub fn fields(&self) -> Outcome<Vec<Field<'a>>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| {
            self.must_be("a table", format!("write `[{}]`, with its keys below", self.key))
        })?;
        let mut fields: Vec<_> = table
            .iter()
            .map(|(key, value)| Field {
                key: key.get_ref(),
                key_place: (key.span().start, key.span().end),
                value,
            })
            .collect();
        fields.sort_by_key(|field| field.key_place);
        Ok(fields)
    }

    /// The value of each of `keys`. The table may have no others.
    pub fn with_keys<const N: usize>(&self, keys: [&str; N]) -> Outcome<[Option<Field<'a>>; N]> {
        let mut found = [None; N];
        for field in self.fields()? {
            let index = keys.iter().position(|key| *key == field.key);
            found[index.ok_or_else(|| field.unknown("key", &keys))?] = Some(field);
        }
        Ok(found)
    }

    pub fn items(&self) -> Outcome<impl Iterator<Item = Field<'a>> + use<'a>> {
        let help = if self.is_table() {
            format!("write `[[{}]]`, in double brackets", self.key)
        } else {
            "put it in square brackets".into()
        };
        let items = self.value.get_ref().as_array().ok_or_else(|| self.must_be("a list", help))?;
        let list = *self;
        Ok(items.iter().map(move |value| Field { value, ..list }))
    }

    pub fn text(&self) -> Outcome<&'a str> {
        match self.value.get_ref().as_str() {
            Some("") => {
                Err(self.wrong(format!("{} has an empty text", quote(self.key)), "remove it"))
            }
            Some(text) => Ok(text),
            None => Err(self.must_be("text", "put it in quotes")),
        }
    }

    pub fn texts(&self) -> Outcome<Vec<String>> {
        self.items()?.map(|item| Ok(item.text()?.to_owned())).collect()
    }

    pub fn flag(&self) -> Outcome<bool> {
        let flag = self.value.get_ref().as_bool();
        flag.ok_or_else(|| self.must_be("true or false", "write it without quotes"))
    }

    pub fn whole_number(&self) -> Option<u64> {
        let number = self.value.get_ref().as_integer()?;
        u64::from_str_radix(number.as_str(), number.radix()).ok()
    }

    /// A number of bytes, or a text such as `"64 MiB"`.
    pub fn size(&self) -> Outcome<u64> {
        let size = self.whole_number().or_else(|| bytes(self.text().ok()?));
        size.filter(|&size| size > 0).ok_or_else(|| {
            self.must_be("a size", "write a number of bytes, or a text such as \"64 MiB\"")
        })
    }
}

fn bytes(size: &str) -> Option<u64> {
    let unit = size.trim_start_matches(|character: char| character.is_ascii_digit());
    let factor: u64 = match unit.trim_start() {
        "B" => 1,
        "kB" | "KB" => 1_000,
        "MB" => 1_000_000,
        "GB" => 1_000_000_000,
        "KiB" => 1 << 10,
        "MiB" => 1 << 20,
        "GiB" => 1 << 30,
        _ => return None,
    };
    factor.checked_mul(size[..size.len() - unit.len()].parse().ok()?)
}
