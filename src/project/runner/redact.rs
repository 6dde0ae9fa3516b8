//! Makes the redacted copy of one file, whole or part by part, and writes it.

use std::path::Path;

use super::OutputFolder;
use crate::input::json::Str;
use crate::input::{Compression, Document, Encoding, Joiner};
use crate::lint::Cache;
use crate::privacy::redact::add_count;
use crate::project::files::{self, Found, Output, Staged, Stamp, has_markdown_name};
use crate::project::{Cause, Input, Opened, Parts, PrivateTexts, Result, Warning, cannot};
use crate::recording::{EditError, Recording, Redacted};

/// Where a redacted copy goes.
pub enum Destination<'a> {
    /// An output, with the path whose extension chooses its compression.
    Output(Output, Option<&'a Path>),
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
    fn of(found: &Found, recording: Recording, is_in_place: bool) -> Result<(Self, Document)> {
        let (is_lossy, is_damaged) =
            (!recording.document.is_lossless(), !recording.document.damage.is_empty());
        let refused = |cause| Cause::Edit(cause).prevents("redact", &found.path);
        if is_in_place && is_lossy {
            return Err(refused(EditError::Lossy));
        }
        let Redacted { recording: copy, counts } = recording.redact().map_err(refused)?;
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

pub fn copy(found: &Found, opened: Opened, destination: Destination<'_>) -> Result<Summary> {
    match opened {
        Opened::Whole(recording) => copy_whole(found, *recording, destination),
        Opened::Parts(parts) => copy_parts(found, *parts, destination),
    }
}

fn copy_whole(
    found: &Found,
    recording: Recording,
    destination: Destination<'_>,
) -> Result<Summary> {
    let is_in_place = matches!(destination, Destination::InPlace(_));
    let (mut summary, copy) = Summary::of(found, expect_json(found, recording)?, is_in_place)?;
    let source = &copy.source;
    let compressed = |by| copy.to_bytes(by).map_err(cannot("redact", &found.path));
    let bytes = || compressed(source.compression);
    match destination {
        // Printed in pieces, so that resent messages, which are stored once, are not copied.
        Destination::Output(Output::Stream(print), None) if source.encoding == Encoding::Utf8 => {
            print(&mut source.pieces(source.whole()))?
        }
        Destination::Output(mut output, file) => {
            output.write(&compressed(file.and_then(compression_of))?)?;
            output.finish()?
        }
        Destination::Folder(outputs) => outputs.write(&outputs.relative(&found.path), &bytes()?)?,
        Destination::InPlace(stamp) if summary.is_changed => {
            summary.warning = files::rewrite(&found.path, &bytes()?, stamp)?
        }
        Destination::InPlace(_) => {}
    }
    Ok(summary)
}

/// Reads a large data set twice: for what any row gives away, and then to take that out of all.
fn copy_parts(found: &Found, mut parts: Parts, destination: Destination<'_>) -> Result<Summary> {
    let (mut private, mut has_headers) = (PrivateTexts::default(), false);
    let learn = |part: Recording| (PrivateTexts::of(&part), !part.scan().headers.is_empty());
    parts.again()?.each(learn, |(texts, headers), _| {
        has_headers |= headers;
        private.add(texts);
    })?;
    parts.settings.privacy = parts.settings.privacy.informed_by(private.hits());
    let path = &found.path;
    let stamp = if let Destination::InPlace(stamp) = destination { Some(stamp) } else { None };
    let (mut output, compression) = match destination {
        Destination::Output(output, file) => (Some(output), file.and_then(compression_of)),
        Destination::Folder(outputs) => (
            Some(Output::File(outputs.create(&outputs.relative(path))?.into())),
            parts.compression(),
        ),
        _ if private.hits().next().is_none() && !has_headers => (None, None),
        _ => (Some(Output::File(Staged::rewriting(path)?.into())), parts.compression()),
    };
    let joiner = Joiner::new(parts.rows, parts.encoding(), compression);
    let (mut joiner, mut summary) = (joiner.map_err(cannot("redact", path))?, Summary::default());
    let make = |part| {
        let (summary, Document { source, .. }) = Summary::of(found, part, stamp.is_some())?;
        Ok((summary, source.bytes(source.whole()).into_owned()))
    };
    let mut write = |bytes: std::io::Result<Vec<u8>>| {
        let bytes = bytes.map_err(cannot("redact", path))?;
        output.as_mut().map_or(Ok(()), |it| it.write(&bytes))
    };
    parts.try_each(make, |made: Result<_>, _| {
        let (own, text) = made?;
        summary.add(own);
        write(joiner.push(text))
    })?;
    write(joiner.finish())?;
    match (output, stamp) {
        (Some(Output::File(file)), Some(stamp)) => summary.warning = file.replace(stamp)?,
        (output, _) => output.map_or(Ok(()), Output::finish)?,
    }
    Ok(summary)
}

/// Fails unless the file holds JSON, or a conversation that could be salvaged.
fn expect_json(found: &Found, recording: Recording) -> Result<Recording> {
    match is_json(&recording.document) && !has_markdown_name(&found.path) {
        true => Ok(recording),
        false => Ok(Input::new(&found.path, recording, None)?.recording),
    }
}

pub fn is_json(document: &Document) -> bool {
    let is_whole = document.damage.is_empty();
    !document.is_zip()
        && document.values.iter().any(|it| is_whole || it.is_object() || it.is_array())
}

fn compression_of(path: &Path) -> Option<Compression> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" => Some(Compression::Gzip),
        "zst" => Some(Compression::Zstd),
        "eval" => Some(Compression::Zip),
        _ => None,
    }
}
