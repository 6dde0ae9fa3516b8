//! Reads a large data set in parts, in parallel and in bounded memory.

use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;

use super::files::{self, Found};
use super::{Error, Result, cannot, start_threads};
use crate::config::Settings;
use crate::formats::{self, Format};
use crate::input::json::Str;
use crate::input::{Compression, Encoding, Offset, ReadError, Rows, Window};
use crate::lint::Cache;
use crate::privacy::{Hit, Kind};
use crate::recording::Recording;

/// The size of a part. It is fixed, so that a report does not depend on the machine.
const PART: usize = 1 << 20;

pub enum Opened<T = Recording> {
    Whole(Box<T>),
    Parts(Box<Parts>),
}

/// A data set that has been opened, and not yet read.
pub struct Parts {
    path: PathBuf,
    window: Window<'static>,
    pub settings: Settings,
    pub rows: Rows,
    /// The format of its first rows.
    pub format: &'static Format,
}

impl Found {
    /// Opens a large data set as parts, and reads any other file whole.
    pub fn open(&self, settings: Settings) -> Result<Opened> {
        if !self.subagents.is_empty() {
            return Ok(Opened::Whole(self.read(settings)?.into()));
        }
        let (path, (reader, size)) = (self.path.clone(), files::open(&self.path)?);
        let open = || -> Result<_, ReadError> {
            let mut window = Window::open(reader, size, settings.read.limits)?;
            Ok(match data_set(&mut window, &settings)? {
                Some((rows, format, settings)) => {
                    Opened::Parts(Parts { path, window, settings, rows, format }.into())
                }
                None => Opened::Whole(Recording::from_window(window, settings)?.into()),
            })
        };
        open().map_err(cannot("read", &self.path))
    }

    /// Like [`Self::open`], for a job that reads the parts twice, which a pipe does not allow.
    pub fn open_rereadable(&self, settings: Settings) -> Result<Opened> {
        match self.path.is_file() && files::descriptor_of(&self.path).is_none() {
            true => self.open(settings),
            false => Ok(Opened::Whole(self.read(settings)?.into())),
        }
    }
}

impl Parts {
    pub fn encoding(&self) -> Encoding {
        self.window.encoding()
    }

    pub fn compression(&self) -> Option<Compression> {
        self.window.compression()
    }

    /// Opens the file again.
    pub fn again(&self) -> Result<Self> {
        let (reader, size) = files::open(&self.path)?;
        let window = Window::open(reader, size, self.settings.read.limits);
        let window = window.map_err(cannot("read", &self.path))?;
        Ok(Self { path: self.path.clone(), window, settings: self.settings.clone(), ..*self })
    }

    /// Calls `make` with each part as a recording, in parallel, and `take` with what it made, in
    /// order. Returns the offset of the file's end.
    pub fn each<T: Send>(
        self,
        make: impl Fn(Recording) -> T + Sync,
        mut take: impl FnMut(T, Offset),
    ) -> Result<Offset> {
        self.try_each(make, |made, offset| {
            take(made, offset);
            Ok(())
        })
    }

    /// Like [`Self::each`], but stops at the first error of `take`.
    pub fn try_each<T: Send, E: From<Error>>(
        self,
        make: impl Fn(Recording) -> T + Sync,
        mut take: impl FnMut(T, Offset) -> Result<(), E>,
    ) -> Result<Offset, E> {
        let Self { path, mut window, settings, rows, .. } = self;
        start_threads(0);
        let mut has_failed = false;
        let mut next_batch = || -> Vec<_> {
            let next = || {
                let part = (!has_failed).then(|| window.take_rows(rows, PART).transpose())??;
                has_failed = part.is_err();
                Some(part)
            };
            std::iter::from_fn(next).take(4 * rayon::current_num_threads()).collect()
        };
        let read = |part: Result<Window<'_>, ReadError>| {
            let part = Recording::from_window(part?, settings.clone())?;
            Ok((part.length(rows), make(part)))
        };
        let (mut batch, mut offset) = (next_batch(), Offset::default());
        while !batch.is_empty() {
            let made: Vec<Result<_, ReadError>>;
            (batch, made) =
                rayon::join(&mut next_batch, || batch.into_par_iter().map(read).collect());
            for made in made {
                let moved = |error: ReadError| error.after_lines(offset.lines);
                let (length, made) = made.map_err(moved).map_err(cannot("read", &path))?;
                take(made, offset)?;
                offset = offset.plus(length);
            }
        }
        Ok(offset)
    }
}

/// The distinct private texts of many parts. One part may give away what another has unmarked.
#[derive(Default)]
pub struct PrivateTexts(HashMap<(Kind, Str), Hit>);

impl PrivateTexts {
    pub fn of(part: &Recording) -> Self {
        let hits = part.scan().matches.iter().map(|it| &it.hit).filter(|it| it.kind.is_private());
        Self(hits.map(|hit| ((hit.kind, hit.text.clone()), hit.clone())).collect())
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit> + Clone {
        self.0.values()
    }
}

/// If the file is large and each of its first rows is a whole conversation: how its rows are stored,
/// their format, and the settings for reading a part.
fn data_set(
    window: &mut Window<'_>,
    settings: &Settings,
) -> Result<Option<(Rows, &'static Format, Settings)>, ReadError> {
    const ROWS_TRIED: usize = 8;
    if formats::read::resent_under(window.bytes()).is_some() {
        return Ok(None);
    }
    window.fill(2 * PART)?;
    let try_as = |rows: Rows| {
        let end = rows.separators(window.bytes()).take(ROWS_TRIED).last()?;
        let mut head = window.bytes()[..=end].to_vec();
        rows.close(&mut head);
        let Recording { document, transcript, mut settings, .. } =
            Recording::read(&head[..], None, settings.clone()).ok()?;
        let records = match (rows, &document.values[..]) {
            (Rows::Array, [array]) => array.items(),
            (Rows::Lines, all) if !all.iter().any(|it| document.source.has_line_break(it.span)) => {
                all
            }
            _ => return None,
        };
        let splits = document.damage.is_empty()
            && formats::has_conversation_per_record(&transcript, records);
        settings.read.format = settings.read.format.or(formats::settled(&transcript));
        Some((rows, Format::of(&transcript).filter(|_| splits)?, settings))
    };
    let is_array = window.bytes().trim_ascii_start().starts_with(b"[");
    Ok(match window.ended() || window.compression() == Some(Compression::Zip) {
        true => None,
        false => try_as(Rows::Lines).or_else(|| is_array.then(|| try_as(Rows::Array))?),
    })
}
