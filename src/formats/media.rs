//! Where the bytes of an image, a sound or a file are, which decides what can carry it.

use super::Losses;
use crate::model::{Media, MediaKind, Part};

pub const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub enum Place<'a> {
    Embedded {
        media_type: &'a str,
        base64: &'a str,
    },
    Web,
    /// A path, or the id of an upload: of use only where it was recorded.
    Local,
}

pub fn place(media: &Media) -> Place<'_> {
    let embedded = media.source.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    match embedded {
        Some((media_type, base64)) => Place::Embedded { media_type, base64 },
        None if ["https://", "http://"].iter().any(|start| media.source.starts_with(start)) => {
            Place::Web
        }
        None => Place::Local,
    }
}

/// The providers want a name for a file that is embedded.
pub fn file_name(media: &Media, losses: &mut Losses) -> String {
    let holders = media.raw.members().iter().map(|member| &member.value).chain([&media.raw]);
    let given =
        holders.filter_map(|holder| holder.get_any(&["filename", "title"])?.as_str()).next();
    given.map(str::to_owned).unwrap_or_else(|| {
        losses.changed("a file without a name is now named `attachment`");
        "attachment".into()
    })
}

/// Lists a part that the target cannot hold where it stands.
pub fn drop(part: &Part, losses: &mut Losses) {
    let what = match part {
        Part::Media(media) => match media.kind {
            MediaKind::Image => "an image",
            MediaKind::Audio => "audio",
            MediaKind::File => "a file",
        },
        Part::Reasoning(_) => return losses.dropped("reasoning"),
        _ => return losses.dropped("a part of an unknown kind"),
    };
    losses.dropped(format_args!("{what} that this format cannot hold there, or in that form"));
}
