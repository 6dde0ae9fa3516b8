//! Converts a large data set part by part.

use std::path::Path;

use foldhash::HashSet;

use crate::formats::{Conversion, Converted, Format, Losses};
use crate::input::json::write;
use crate::input::{Encoding, Joiner, Rows};
use crate::lint::Cache;
use crate::privacy::{Masked, Masker};
use crate::project::files::{Output, name_of};
use crate::project::{Cause, Damage, Parts, Result, Warning, cannot};
use crate::recording::{DescribedLoss, Recording};

/// What a data set is converted to.
pub struct Target<'a> {
    pub to: &'static Format,
    pub normalizes: bool,
    pub meta: &'a [(String, String)],
}

impl Target<'_> {
    /// How the rows will be written. Only a copy of an array stays one.
    pub fn rows(&self, parts: &Parts) -> Rows {
        let is_copy = !self.normalizes && self.to.name == parts.format.name;
        if is_copy { parts.rows } else { Rows::Lines }
    }
}

/// Writes the converted parts of the file at `path` to `output`. Returns the losses, what could not
/// be read, and the warning about its secrets.
pub fn convert(
    target: &Target<'_>,
    path: &Path,
    parts: Parts,
    output: &mut Output,
) -> Result<(Vec<DescribedLoss>, Damage, Option<Warning>)> {
    if target.to.is_one_run {
        return Err(Cause::ManyConversations.prevents("convert", path));
    }
    let (name, read, written) = (name_of(path), parts.rows, target.rows(&parts));
    let make = |part: Recording| {
        let converted = part.transcript.is_understood().then(|| one(target, &part, read, written));
        (converted, Damage::of(&name, &part), part.scan().secret_texts())
    };
    let (mut losses, mut damage, mut secrets) =
        (Losses::default(), Damage::default(), HashSet::default());
    let mut joiner = Joiner::new(written, Encoding::Utf8, None).map_err(cannot("convert", path))?;
    parts.try_each(make, |(converted, own_damage, own_secrets), offset| -> Result<()> {
        if let Some(converted) = converted {
            let converted = converted.map_err(|it| Cause::Convert(it).prevents("convert", path))?;
            output.write(&joiner.push(converted.text.into()).map_err(cannot("convert", path))?)?;
            losses.add_part(converted.losses);
        }
        damage.add(own_damage, offset);
        secrets.extend(own_secrets);
        Ok(())
    })?;
    output.write(&joiner.finish().map_err(cannot("convert", path))?)?;
    output.write(if written == Rows::Array { b"\n" } else { b"" })?;
    let secrets = Warning::of_secret_count(&name, secrets.len());
    Ok((DescribedLoss::all(&losses, &Masker::default()), damage, secrets))
}

/// Converts one part, to a text that can be joined with the others. Its losses are masked.
fn one(
    target: &Target<'_>,
    part: &Recording,
    read: Rows,
    written: Rows,
) -> Result<Converted, Masked> {
    let conversion = Conversion {
        to: target.to,
        conversations: part.conversations(None).iter().collect(),
        request: None,
        is_cut: read != written,
        normalizes: target.normalizes,
        meta: target.meta,
    };
    let Converted { mut text, losses, is_copy } = part.convert(&conversion)?;
    if conversion.conversations.len() == 1 && !is_copy {
        text = write::on_one_line(text.trim_end()) + "\n";
    }
    if written == Rows::Array {
        text = if is_copy {
            text.trim_end().into()
        } else {
            format!("[{}]", text.trim_end().replace('\n', ",\n"))
        };
    }
    Ok(Converted {
        text,
        losses: losses.renamed(|name| part.masker().text(name).as_str().into()),
        is_copy,
    })
}
