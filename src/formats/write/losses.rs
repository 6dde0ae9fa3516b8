//! What a conversion could not carry, or had to change.

#[derive(Debug, Default)]
pub struct Losses {
    /// Each kind once, in the order first met, with how often it was.
    kinds: Vec<(String, usize)>,
}

impl Losses {
    /// Field names come from the recording, so there could be any number of kinds.
    const KINDS_LISTED: usize = 50;

    pub fn dropped(&mut self, what: impl std::fmt::Display) {
        self.add(format!("left out: {what}"));
    }

    pub fn changed(&mut self, what: impl std::fmt::Display) {
        self.add(format!("changed: {what}"));
    }

    fn add(&mut self, mut kind: String) {
        if self.kinds.len() >= Self::KINDS_LISTED && !self.kinds.iter().any(|(k, _)| *k == kind) {
            kind = "left out or changed: other things".into();
        }
        match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, times)) => *times += 1,
            None => self.kinds.push((kind, 1)),
        }
    }

    /// Adds the losses of writing the same messages again, without counting them twice.
    pub fn merge(&mut self, other: Self) {
        for (kind, times) in other.kinds {
            let known = self.kinds.iter().find(|(known, _)| *known == kind).map_or(0, |it| it.1);
            (known..times).for_each(|_| self.add(kind.clone()));
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        let line = |(kind, times)| if times > 1 { format!("{kind} ({times} times)") } else { kind };
        self.kinds.into_iter().map(line).collect()
    }
}
