//! Reads content parts, as chat and the camelCase formats write them.

use crate::formats::read::fields::{self, data_url, media, text};
use crate::input::json::{Member, Node, Str};
use crate::model::{MediaKind, Part, Text};

pub fn read_part(part: &Node) -> Part {
    let known = match part.str("type").unwrap_or_default() {
        "refusal" => text(part, "refusal").map(Part::Refusal),
        "reasoning" | "thinking" => reasoning(part).map(Part::Reasoning),
        "image_url" => part.get_any(&["image_url", "imageUrl"]).and_then(|image| {
            media(part, MediaKind::Image, image.get("url").unwrap_or(image).as_string().cloned())
        }),
        "input_audio" => part.get("input_audio").and_then(|audio| {
            let media_type = format!("audio/{}", audio.str("format")?);
            media(part, MediaKind::Audio, Some(data_url(&media_type, audio.str("data")?)))
        }),
        "file" if part.get("file").is_some() => part.get("file").and_then(|file| {
            let source = file.get_any(&["file_data", "file_id", "filename"])?;
            media(part, MediaKind::File, source.as_string().cloned())
        }),
        "image" | "audio" | "video" | "document" | "file" | "binary" | "media" | "image-data"
        | "image-url" | "file-data" | "file-url" => typed_media(part),
        "text" => part.get_any(&["text", "content"]).and_then(Text::of).map(Part::Text),
        _ => text(part, "text").map(Part::Text),
    };
    fields::part_or_opaque(part, known)
}

/// The fields of a text or reasoning part other than its text, such as `cache_control`.
pub(super) fn text_extras(part: &Node) -> impl Iterator<Item = Member> {
    let is_text = matches!(part.str("type"), Some("text" | "reasoning" | "thinking"));
    fields::extras(part, &["type", "text", "content", "thinking", "reasoning", "state"])
        .filter(move |_| is_text)
}

/// Reads a reasoning part. In Mistral's, the text is a list of text parts.
fn reasoning(part: &Node) -> Option<Text> {
    let value = part.get_any(&["text", "thinking", "reasoning", "content"])?;
    Text::of(value).or_else(|| {
        let pieces: String = value.items().iter().filter_map(|piece| piece.str("text")).collect();
        value.is_array().then(|| Text { text: pieces.into(), span: value.span })
    })
}

/// Reads a part that has a media type, and a URL or base64 data.
fn typed_media(part: &Node) -> Option<Part> {
    let holder = part.get("source").unwrap_or(part);
    let media_type = holder
        .get_any(&["mediaType", "mimeType", "media_type", "mime_type", "mime"])
        .and_then(Node::as_str);
    let given = holder.get_any(&["url", "image", "data", "value", "base64"])?;
    let given = given.get_any(&["data", "url"]).unwrap_or(given).as_string()?;
    let source: Str = match media_type {
        Some(media_type) if !given.contains(':') => data_url(media_type, given),
        _ => given.clone(),
    };
    media(part, MediaKind::of(media_type.or(part.str("type")).unwrap_or_default()), Some(source))
}
