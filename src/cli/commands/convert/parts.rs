//! Converts a large data set part by part.

use foldhash::HashSet;

use super::{Args, Written};
use crate::cli::Failure;
use crate::cli::console::Output;
use crate::cli::folders::Done;
use crate::formats::{Conversion, Converted, Format, Losses};
use crate::input::json::write;
use crate::input::{Encoding, Joiner, Rows};
use crate::lint::Cache;
use crate::privacy::Masker;
use crate::project::{Damage, Parts, Warning};
use crate::recording::{DescribedLoss, Recording};

/// How the rows will be written. Only a copy of an array stays one.
pub fn rows(args: &Args, parts: &Parts) -> Rows {
    let is_copy = !args.normalize && args.to.is_none_or(|to| to.name == parts.format.name);
    if is_copy { parts.rows } else { Rows::Lines }
}

/// Writes the converted parts to `output`, and returns what is to be said of them.
pub fn convert(
    args: &Args,
    name: &str,
    parts: Parts,
    output: &mut Output,
) -> Result<Done<Written>, Failure> {
    let (to, read, written) =
        (args.target(name, Some(parts.format))?, parts.rows, rows(args, &parts));
    if to.name == "course" {
        let cause = "it holds many conversations, and a course recording one: add --conversation N";
        return Err(format!("cannot convert {name}: {cause}").into());
    }
    let make = |part: Recording| {
        let converted =
            part.transcript.is_understood().then(|| one(args, &part, to, read, written));
        (converted, Damage::of(name, &part), part.scan().secret_texts())
    };
    let (mut losses, mut damage) = (Losses::default(), Damage::default());
    let (mut joiner, mut secrets) =
        (Joiner::new(written, Encoding::Utf8, None)?, HashSet::default());
    parts.try_each(
        make,
        |(converted, own_damage, own_secrets), offset| -> Result<(), Failure> {
            if let Some(converted) = converted {
                let converted =
                    converted.map_err(|cause| format!("cannot convert {name}: {cause}"))?;
                output.write(&joiner.push(converted.text.into())?)?;
                losses.add_part(converted.losses);
            }
            damage.add(own_damage, offset);
            secrets.extend(own_secrets);
            Ok(())
        },
    )?;
    output.write(&joiner.finish()?)?;
    output.write(if written == Rows::Array { b"\n" } else { b"" })?;
    let secrets = Warning::of_secret_count(name, secrets.len());
    Ok(args.outcome(name, DescribedLoss::all(&losses, &Masker::default()), damage, secrets))
}

/// Converts one part, to a text that can be joined with the others. Its losses are masked.
fn one(
    args: &Args,
    part: &Recording,
    to: &'static Format,
    read: Rows,
    written: Rows,
) -> Result<Converted, Failure> {
    let conversion = Conversion {
        to,
        conversations: part.conversations(None).iter().collect(),
        request: None,
        is_cut: read != written,
        normalizes: args.normalize,
        meta: &args.meta,
    };
    let Converted { mut text, losses, is_copy } =
        part.convert(&conversion).map_err(|it| it.to_string())?;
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
