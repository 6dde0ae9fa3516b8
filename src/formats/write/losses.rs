//! Counts what a conversion left out or changed.

use crate::input::json::Str;
use crate::model::Loss;
use crate::text::quote;

/// Each loss with the name of what it affected, in order of first occurrence, and its count.
#[derive(Debug, Default)]
pub struct Losses(Vec<((Loss, Str), usize)>);

impl Losses {
    /// Names come from the recording, so without a limit the list could be any length.
    const MAX_LISTED: usize = 50;

    pub fn add(&mut self, loss: Loss) {
        self.add_named(loss, "");
    }

    pub fn add_if(&mut self, is_lost: bool, loss: Loss) {
        if is_lost {
            self.add(loss);
        }
    }

    /// Records that a required field has no value, and returns the placeholder to write.
    pub fn unknown_meta(&mut self, key: &str) -> Str {
        self.add_named(Loss::UnknownMeta, key);
        "unknown".into()
    }

    /// Counts a loss whose [template](Loss::template) takes a name.
    pub fn add_named(&mut self, loss: Loss, name: &str) {
        *self.count_of((loss, name.into())) += 1;
    }

    /// Adds the losses of writing the same messages again, without counting them twice.
    pub fn merge(&mut self, other: Self) {
        for (key, times) in other.0 {
            let count = self.count_of(key);
            *count = times.max(*count);
        }
    }

    /// Adds the losses of another part of the same file.
    pub fn add_part(&mut self, other: Self) {
        for (key, times) in other.0 {
            let is_of_file = matches!(key.0, Loss::UnusedMeta | Loss::CopiedMeta | Loss::Header);
            let count = self.count_of(key);
            *count = if is_of_file { times } else { *count + times };
        }
    }

    /// The same losses, with each name passed through `new`.
    pub fn renamed(self, new: impl Fn(&str) -> Str) -> Self {
        Self(self.0.into_iter().map(|((loss, name), times)| ((loss, new(&name)), times)).collect())
    }

    /// Lists what was kept although an API refuses it, given the losses of a conversion that
    /// `repaired` everything.
    pub fn add_unrepaired(&mut self, repaired: &Self) {
        for ((loss, _), times) in &repaired.0 {
            if let Some(what) =
                loss.repairs().filter(|_| self.0.iter().all(|(own, _)| own.0 != *loss))
            {
                *self.count_of((Loss::Refused, what.into())) += times;
            }
        }
    }

    fn count_of(&mut self, key: (Loss, Str)) -> &mut usize {
        let find = |key: &_| self.0.iter().position(|(known, _)| known == key);
        let is_listed = self.0.len() < Self::MAX_LISTED || find(&key).is_some();
        let key = if is_listed { key } else { (Loss::Other, Str::default()) };
        let index = find(&key).unwrap_or_else(|| {
            self.0.push((key, 0));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    /// Each loss with its count and its line. The caller must mask the quoted names.
    pub fn lines(&self) -> impl Iterator<Item = (Loss, usize, String)> {
        self.0.iter().map(|((loss, name), times)| {
            let line = match loss.template() {
                quoting if quoting.contains("`{}`") => quoting.replace("`{}`", &quote(name)),
                plain => plain.replace("{}", name),
            };
            (*loss, *times, if *times > 1 { format!("{line} ({times} times)") } else { line })
        })
    }
}
