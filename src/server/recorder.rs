//! Writes exchanges to a recording as they end, with no key in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Warn;
use super::http::lock;
use crate::formats::ConvertError;
use crate::formats::wire::{APIS, Api, exchange_line, new_header, updated_header};
use crate::input::json::{Node, write};
use crate::model::Role;
use crate::privacy::marker;
use crate::project::files::Journal;
use crate::project::{self, Error};

const KEY_REASON: &str = "API key";
/// A shorter key is a stand-in such as `not-needed`, which ordinary text may hold too.
const SHORTEST_KEY: usize = 12;
const UNKNOWN: &str = "unknown";

pub struct Recorder {
    path: PathBuf,
    may_replace: bool,
    /// The header's fields. They override those that are taken from the first exchange.
    meta: Vec<(String, String)>,
    warn: Warn,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The file at `path`, until the first exchange comes.
    reserved: Option<Journal>,
    files: Vec<File>,
    keys: BTreeSet<String>,
}

/// The recording of one API's exchanges.
struct File {
    api: &'static Api,
    header: Node,
    /// `None` after a failure. Later exchanges would hide the gap, so none is written.
    journal: Option<Journal>,
    recorded: Recorded,
}

/// A request's body. It is costly to write out, so that is done while the model works.
pub struct Sent {
    pub node: Node,
    text: String,
}

impl Sent {
    pub fn of(node: Node) -> Self {
        Self { text: write::compact(&node), node }
    }
}

#[derive(Clone)]
pub struct Recorded {
    pub path: PathBuf,
    pub exchanges: usize,
    /// How many exchanges could not be written.
    pub lost: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum RecorderError {
    #[error("cannot record: {0}")]
    Meta(#[from] ConvertError),
    #[error(transparent)]
    File(#[from] project::Error),
}

impl Recorder {
    /// Reserves `path`. A file that is there is replaced only when the first exchange ends.
    pub fn open(
        path: &Path,
        may_replace: bool,
        meta: Vec<(String, String)>,
        warn: Warn,
    ) -> Result<Self, RecorderError> {
        let mut recorder =
            Self { path: path.into(), may_replace, meta, warn, state: Mutex::default() };
        recorder.header(APIS[0], &Node::default())?;
        let reserved = Some(Journal::open(path, may_replace)?);
        recorder.state = Mutex::new(State { reserved, ..State::default() });
        Ok(recorder)
    }

    /// Keeps `keys` out of the recording. An agent can come upon its own key, in a `.env` file say.
    pub fn hide<'a>(&self, keys: impl Iterator<Item = &'a str>) {
        lock(&self.state).keys.extend(keys.map(str::to_owned));
    }

    pub fn add(&self, api: &'static Api, request: &Sent, response: &Node, is_streamed: bool) {
        let State { reserved, files, keys } = &mut *lock(&self.state);
        let index = files.iter().position(|file| file.api.is(api)).unwrap_or_else(|| {
            files.push(self.start(api, &request.node, reserved.take()));
            files.len() - 1
        });
        let file = &mut files[index];
        match file.append(request, response, is_streamed, keys) {
            Some(Ok(())) => file.recorded.exchanges += 1,
            failure => {
                (file.journal, file.recorded.lost) = (None, file.recorded.lost + 1);
                failure.and_then(Result::err).into_iter().for_each(|it| (self.warn)(it.into()));
            }
        }
    }

    /// Stops recording, and removes a file that was made and is still empty.
    pub fn finish(&self) -> Vec<Recorded> {
        let mut state = lock(&self.state);
        state.reserved = None;
        state.files.iter_mut().for_each(|file| file.journal = None);
        state.files.iter().map(|file| file.recorded.clone()).collect()
    }

    /// Starts an API's file. A header names one API, so any after the first gets a file of its own.
    fn start(&self, api: &'static Api, request: &Node, reserved: Option<Journal>) -> File {
        let path = match reserved {
            Some(_) => self.path.clone(),
            None => self.path.with_extension(format!("{}.jsonl", api.name)),
        };
        let journal = reserved.map_or_else(|| Journal::open(&path, self.may_replace), Ok);
        let journal = journal.map_err(|error| (self.warn)(error.into())).ok();
        // `open` has shown that the header can be made.
        let header = self.header(api, request).unwrap_or_default();
        File { api, header, journal, recorded: Recorded { path, exchanges: 0, lost: 0 } }
    }

    fn header(&self, api: &Api, request: &Node) -> Result<Node, ConvertError> {
        let sent = api.read_request(request);
        let prompt = sent.messages().find(|message| message.role == Role::User);
        let model = request.str("model").map(|model| format!("model {model}"));
        let known = [
            ("agent", UNKNOWN.into()),
            ("agent_version", UNKNOWN.into()),
            ("agent_license", UNKNOWN.into()),
            ("configuration", model.unwrap_or(UNKNOWN.into())),
            ("recorded_on", jiff::Timestamp::now().strftime("%F").to_string()),
            ("task", prompt.map(|prompt| prompt.text().into_owned()).unwrap_or_default()),
        ];
        let known = known.into_iter().map(|(key, value)| (key.to_owned(), value));
        new_header(api, &known.chain(self.meta.iter().cloned()).collect::<Vec<_>>())
    }
}

impl File {
    /// Writes an exchange, and the header if that is new or changes. `None` after a failure.
    fn append(
        &mut self,
        request: &Sent,
        response: &Node,
        is_streamed: bool,
        keys: &BTreeSet<String>,
    ) -> Option<Result<(), Error>> {
        let journal = self.journal.as_mut()?;
        let line = exchange_line(self.recorded.exchanges + 1, &request.text, response);
        // In reverse, a key comes before any that is the start of it.
        let keys = || keys.iter().rev().map(String::as_str);
        let line = without_keys(keys(), line);
        let redaction = line.contains(&marker(KEY_REASON)).then_some(KEY_REASON);
        let header = updated_header(self.header.clone(), is_streamed, redaction);
        let is_new = self.recorded.exchanges == 0 || header != self.header;
        self.header = header;
        let header = is_new.then(|| without_keys(keys(), write::compact(&self.header)));
        Some(journal.append(header.as_deref(), line))
    }
}

/// Replaces each of `keys` in `text` with a marker.
pub fn without_keys<'a>(keys: impl Iterator<Item = &'a str>, text: String) -> String {
    keys.filter(|key| key.len() >= SHORTEST_KEY).fold(text, |text, key| match text.contains(key) {
        true => text.replace(key, &marker(KEY_REASON)),
        false => text,
    })
}
