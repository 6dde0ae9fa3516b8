//! Makes the redacted copy of one file, whole or part by part, and writes it.

use std::path::Path;

use super::is_json;
use crate::cli::console::{Output, write_all};
use crate::cli::{Console, Failure};
use crate::input::json::Str;
use crate::input::{Compression, Document, Encoding, Joiner};
use crate::lint::Cache;
use crate::privacy::redact::add_count;
use crate::project::files::{self, Found, Staged, Stamp, has_markdown_name, name_of};
use crate::project::runner::OutputFolder;
use crate::project::{Input, Parts, PrivateTexts, Warning};
use crate::recording::{EditError, Recording, Redacted};

/// Where a redacted copy goes.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// The file of `-o`, or else standard output.
    Output(&'a Console, Option<&'a Path>),
    Folder(&'a OutputFolder),
    InPlace(&'a Stamp),
}

/// What redacting a file, or one of its parts, came to.
#[derive(Default)]
pub struct Summary {
    pub counts: Vec<(Str, usize)>,
    pub is_changed: bool,
    pub is_lossy: bool,
    pub is_damaged: bool,
    pub has_private_replacement: bool,
    pub warning: Option<Warning>,
}

impl Summary {
    /// Redacts a recording, and returns the copy, which is itself if it has nothing private.
    fn of(
        found: &Found,
        recording: Recording,
        is_in_place: bool,
    ) -> Result<(Self, Document), Failure> {
        let (is_lossy, is_damaged) =
            (!recording.document.is_lossless(), !recording.document.damage.is_empty());
        if is_in_place && is_lossy {
            return Err(refused(found, EditError::Lossy));
        }
        let Redacted { recording: copy, counts } =
            recording.redact().map_err(|cause| refused(found, cause))?;
        let (is_changed, has_private_replacement) =
            (copy.is_some(), copy.iter().any(Recording::has_private_replacement));
        let summary = Self {
            counts,
            is_changed,
            is_lossy,
            is_damaged,
            has_private_replacement,
            warning: None,
        };
        Ok((summary, copy.unwrap_or(recording).document))
    }

    fn add(&mut self, part: Self) {
        part.counts
            .into_iter()
            .for_each(|(reason, places)| add_count(&mut self.counts, reason, places));
        self.is_changed |= part.is_changed;
        self.is_lossy |= part.is_lossy;
        self.is_damaged |= part.is_damaged;
        self.has_private_replacement |= part.has_private_replacement;
    }
}

pub fn redact_whole(
    found: &Found,
    recording: Recording,
    destination: Destination<'_>,
) -> Result<Summary, Failure> {
    let is_in_place = matches!(destination, Destination::InPlace(_));
    let (mut summary, copy) = Summary::of(found, expect_json(found, recording)?, is_in_place)?;
    let bytes = || copy.to_bytes(copy.source.compression);
    match destination {
        Destination::Output(console, file) => output(&copy, file, console)?,
        Destination::Folder(outputs) => outputs.write(&outputs.relative(&found.path), &bytes()?)?,
        Destination::InPlace(stamp) if summary.is_changed => {
            summary.warning = files::rewrite(&found.path, &bytes()?, stamp)?
        }
        Destination::InPlace(_) => {}
    }
    Ok(summary)
}

/// Reads a large data set twice: for what any row gives away, and then to take that out of all.
pub fn redact_parts(
    found: &Found,
    mut parts: Parts,
    destination: Destination<'_>,
) -> Result<Summary, Failure> {
    let (mut private, mut has_headers) = (PrivateTexts::default(), false);
    let learn = |part: Recording| (PrivateTexts::of(&part), !part.scan().headers.is_empty());
    parts.again()?.each(learn, |(texts, headers), _| {
        has_headers |= headers;
        private.add(texts);
    })?;
    parts.settings.privacy = parts.settings.privacy.informed_by(private.hits());
    let (path, is_in_place) = (&found.path, matches!(destination, Destination::InPlace(_)));
    let (mut output, compression) = match destination {
        Destination::Output(console, file) => {
            (Some(console.open(file)?), file.and_then(compression_of))
        }
        Destination::Folder(outputs) => (
            Some(Output::File(outputs.create(&outputs.relative(path))?.into())),
            parts.compression(),
        ),
        _ if private.hits().next().is_none() && !has_headers => (None, None),
        _ => (Some(Output::File(Staged::rewriting(path)?.into())), parts.compression()),
    };
    let (mut joiner, mut summary) =
        (Joiner::new(parts.rows, parts.encoding(), compression)?, Summary::default());
    let make = |part| {
        let (summary, Document { source, .. }) = Summary::of(found, part, is_in_place)?;
        Ok((summary, source.bytes(source.whole()).into_owned()))
    };
    let mut write = |bytes: Vec<u8>| output.as_mut().map_or(Ok(()), |it| it.write(&bytes));
    parts.try_each(make, |made: Result<_, Failure>, _| {
        let (own, text) = made?;
        summary.add(own);
        write(joiner.push(text)?)
    })?;
    write(joiner.finish()?)?;
    match (output, destination) {
        (Some(Output::File(file)), Destination::InPlace(stamp)) => {
            summary.warning = file.replace(stamp)?
        }
        (output, _) => output.map_or(Ok(()), Output::finish)?,
    }
    Ok(summary)
}

/// Writes a document to `path`, or else to standard output.
fn output(document: &Document, path: Option<&Path>, console: &Console) -> Result<(), Failure> {
    let source = &document.source;
    if path.is_none() && source.encoding == Encoding::Utf8 {
        // Printed in pieces, so that resent messages, which are stored once, are not copied.
        return write_all(std::io::stdout().lock(), source.pieces(source.whole()));
    }
    console.output(path, document.to_bytes(path.and_then(compression_of))?)
}

/// Fails unless the file holds JSON, or a conversation that could be salvaged.
fn expect_json(found: &Found, recording: Recording) -> Result<Recording, Failure> {
    match is_json(&recording.document) && !has_markdown_name(&found.path) {
        true => Ok(recording),
        false => Ok(Input::new(&found.path, recording, None)?.recording),
    }
}

fn refused(found: &Found, cause: EditError) -> Failure {
    format!("cannot redact {}: {cause}", name_of(&found.path)).into()
}

fn compression_of(path: &Path) -> Option<Compression> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" => Some(Compression::Gzip),
        "zst" => Some(Compression::Zstd),
        "eval" => Some(Compression::Zip),
        _ => None,
    }
}
