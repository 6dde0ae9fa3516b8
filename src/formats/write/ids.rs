//! Gives calls and results ids that the target accepts, changing as few as possible.

use foldhash::{HashMap, HashSet};

use super::plan::Rules;
use crate::formats::Losses;
use crate::input::json::Str;
use crate::model::pairing::{Pair, Pairing};
use crate::model::{Flag, Loss};

pub struct Ids<'r> {
    pub rules: &'r Rules,
    /// Every original and generated id, and whether it has been used.
    known: HashMap<Str, bool>,
    /// The ids of calls without a result. Reusing one would pair it with a later call's result.
    open: HashSet<Str>,
    /// For each id, the position of its last answered call, and the order of that result.
    answered: HashMap<Str, (usize, usize)>,
    made: usize,
}

impl<'r> Ids<'r> {
    pub fn new(pairing: &Pairing<'_>, rules: &'r Rules) -> Self {
        let calls = pairing.pairs.iter().map(|pair| &pair.call.item.id);
        let strays = pairing.strays.iter().map(|stray| &stray.result.item.call_id);
        let known = calls.chain(strays).flatten().map(|id| (id.clone(), false)).collect();
        Self { rules, known, open: HashSet::default(), answered: HashMap::default(), made: 0 }
    }

    /// Returns the id to write for a call. Calls that share an id are paired in order, so a call
    /// that would get another's result is given a new id.
    pub fn of_call(&mut self, pair: &Pair<'_>, losses: &mut Losses) -> Str {
        let (call, own) = (pair.call, pair.call.item.id.as_ref());
        let result = pair.result.filter(|result| result.item.flag != Some(Flag::Running));
        let would_cross = own.zip(result).is_some_and(|(id, result)| {
            self.open.contains(id)
                || self.answered.get(id).is_some_and(|&(position, order)| {
                    let follows =
                        order < call.order || position == call.position && order < result.order;
                    !follows || result.order < call.order
                })
        });
        let id = self.take(own, would_cross, losses);
        if let Some(result) = result {
            let order = if pair.result_came_first() { usize::MAX } else { result.order };
            self.answered.insert(id.clone(), (call.position, order));
        } else {
            self.open.insert(id.clone());
        }
        id
    }

    /// Returns an id for an orphan result that does not pair it with any call.
    pub fn of_orphan(&mut self, own: Option<&Str>, losses: &mut Losses) -> Str {
        self.take(own, own.is_some_and(|id| self.open.contains(id)), losses)
    }

    fn take(&mut self, own: Option<&Str>, must_change: bool, losses: &mut Losses) -> Str {
        /// Room for the number that makes an id unique.
        const SUFFIX: usize = 12;
        let Rules { id_length, id_character, unique_ids, .. } = *self.rules;
        losses.add(match own {
            None => Loss::IdAdded,
            Some(id) if id.len() > id_length || !id.chars().all(id_character) => Loss::InvalidId,
            Some(id) => match self.known.insert(id.clone(), true) {
                Some(true) if unique_ids || must_change => Loss::ReusedId,
                _ => return id.clone(),
            },
        });
        let allowed = |c: char| if c.is_ascii() && id_character(c) { c } else { '_' };
        let stem: String =
            own.map_or("call", Str::as_str).chars().map(allowed).take(id_length - SUFFIX).collect();
        loop {
            self.made += 1;
            let id = Str::from(format!("{stem}_{}", self.made));
            if !self.known.contains_key(&id) {
                self.known.insert(id.clone(), true);
                return id;
            }
        }
    }
}
