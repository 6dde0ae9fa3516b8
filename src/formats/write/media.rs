//! Tells whether an attachment is embedded, on the web or local, and records its losses.

use crate::formats::Losses;
use crate::input::json::Member;
use crate::model::{Loss, Media, MediaKind, Part};

pub const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub enum Place<'a> {
    Embedded {
        media_type: &'a str,
        base64: &'a str,
    },
    Web,
    /// A path or an upload id, usable only where it was recorded.
    Local,
}

/// The media type that an embedded image's first bytes show, if it is one of [`IMAGE_TYPES`].
pub fn image_type(base64: &str) -> Option<&'static str> {
    const STARTS: [&str; 4] = ["iVBORw0K", "/9j/", "R0lGOD", "UklGR"];
    STARTS.iter().position(|start| base64.starts_with(start)).map(|at| IMAGE_TYPES[at])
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

/// Returns the file name that providers require for an embedded file, making one up if needed.
pub fn file_name(media: &Media, losses: &mut Losses) -> String {
    let holders = media.raw.values().chain([&media.raw]);
    let given =
        holders.filter_map(|holder| holder.get_any(&["filename", "title"])?.as_str()).next();
    given.map(str::to_owned).unwrap_or_else(|| {
        losses.add(Loss::FileName);
        "attachment".into()
    })
}

/// Records a loss for each attachment option, such as an image's `detail`.
pub fn drop_options(part: &Part, losses: &mut Losses) {
    const CARRIED: [&str; 9] = [
        "type",
        "format",
        "filename",
        "title",
        "media_type",
        "mediaType",
        "mimeType",
        "mime_type",
        "mime",
    ];
    let Part::Media(media) = part else { return };
    let fields = media.raw.members().iter().flat_map(|member| match member.value.is_object() {
        true if member.key != "cache_control" => member.value.members(),
        _ => std::slice::from_ref(member),
    });
    for Member { key, value } in fields {
        let says_nothing = |text: &str| text == "auto" || media.source.ends_with(text);
        let is_carried =
            CARRIED.contains(&key.as_str()) || value.as_str().is_some_and(says_nothing);
        if !is_carried && !value.is_null() {
            losses.add_named(Loss::MediaField, key);
        }
    }
}

/// Records a loss for a part that the target cannot hold in this position.
pub fn drop(part: &Part, losses: &mut Losses) {
    match part {
        Part::Media(Media { kind: MediaKind::Image, .. }) => {
            losses.add_named(Loss::Media, "an image")
        }
        Part::Media(Media { kind: MediaKind::Audio, .. }) => losses.add_named(Loss::Media, "audio"),
        Part::Media(_) => losses.add_named(Loss::Media, "a file"),
        Part::Reasoning(_) => losses.add(Loss::Reasoning),
        _ => losses.add(Loss::UnknownPart),
    }
}
