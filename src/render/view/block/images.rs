//! Finds the images that a tool returned as base64 inside its text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Block;
use crate::model::MediaKind;
use crate::text::strings::{Strings, t};

/// How the base64 of each kind of image starts.
const SIGNATURES: [(&str, &str); 4] =
    [("iVBORw0KGgo", "png"), ("/9j/", "jpeg"), ("R0lGOD", "gif"), ("UklGR", "webp")];

/// Replaces each image of at least `min_bytes` of base64 by its name, such as `[Image 1]`, and
/// returns the images as blocks.
pub fn extract<'a>(
    text: &'a str,
    min_bytes: usize,
    strings: &Strings,
) -> (Cow<'a, str>, Vec<Block>) {
    // JSON may write a slash as `\/`.
    static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:data:image\\?/[a-z]+;base64,)?((?:[A-Za-z0-9+/]|\\/){24,}=*)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut images = Vec::new();
    let starts = SIGNATURES.map(|(start, _)| start.trim_end_matches('/'));
    if !starts.iter().any(|start| text.contains(start)) {
        return (text.into(), images);
    }
    let replace = |found: &Captures<'_>| {
        let data = found[1].replace('\\', "");
        let kind = SIGNATURES.iter().find(|(start, _)| data.starts_with(start));
        // Sound and video files start as WebP does, and name their own format after 8 bytes.
        let kind = kind.filter(|(_, kind)| *kind != "webp" || &data[12..16] == "RUJQ");
        let Some((_, kind)) = kind.filter(|_| data.len() >= min_bytes) else {
            return found[0].to_owned();
        };
        let source = format!("data:image/{kind};base64,{data}");
        images.push(super::media_block(MediaKind::Image, &source, strings));
        t!(strings, "image-below", number = images.len())
    };
    (IMAGE.replace_all(text, replace), images)
}
