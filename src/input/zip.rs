//! Reads a zip archive of JSON files as one text, and writes that text back as an archive.
//!
//! In the text, each member is a record `{"NAME": CONTENT}`, so a finding's pointer names it.

use std::io::{self, Cursor, Read, Write};
use std::sync::Arc;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

use super::json::write;
use super::{Compression, Document};

pub const MAGIC: &[u8] = b"PK\x03\x04";

struct Member {
    name: String,
    method: CompressionMethod,
    range: std::ops::Range<usize>,
    checksum: u32,
}

fn members(bytes: &[u8]) -> Result<Vec<Member>, rawzip::Error> {
    let archive = ZipArchive::from_slice(bytes)?;
    let (mut entries, mut members) = (archive.entries(), Vec::new());
    while let Some(entry) = entries.next_entry()? {
        let (start, end) = archive.get_entry(entry.wayfinder())?.compressed_data_range();
        members.extend((!entry.is_dir()).then(|| Member {
            name: String::from_utf8_lossy(entry.file_path().as_ref()).into_owned(),
            method: entry.compression_method(),
            range: start as usize..end as usize,
            checksum: entry.crc32(),
        }));
    }
    Ok(members)
}

/// True for a whole archive whose members are all named as JSON.
pub fn holds_json(bytes: &[u8]) -> bool {
    members(bytes)
        .is_ok_and(|all| !all.is_empty() && all.iter().all(|it| it.name.ends_with(".json")))
}

/// Reads the text of an archive, decompressing one member at a time.
pub struct Text {
    bytes: Arc<[u8]>,
    members: std::vec::IntoIter<Member>,
    /// What is due before the content.
    lead: Cursor<Vec<u8>>,
    /// The content being read, and the checksum that it must have.
    content: Option<(CrcReader<Box<dyn Read + Send>>, u32)>,
}

impl Text {
    pub fn new(bytes: Arc<[u8]>) -> Self {
        let members = members(&bytes).unwrap_or_default().into_iter();
        Self { bytes, members, lead: Cursor::default(), content: None }
    }

    fn open(&mut self, member: Member) -> io::Result<()> {
        let data: Arc<[u8]> = self.bytes[member.range].into();
        let content: Box<dyn Read + Send> = match member.method {
            CompressionMethod::STORE => Box::new(Cursor::new(data)),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(Cursor::new(data))),
            CompressionMethod::ZSTD => Compression::Zstd.decompress(data),
            other => {
                return Err(io::Error::other(format!(
                    "method {} is not supported",
                    other.as_u16()
                )));
            }
        };
        self.lead = Cursor::new(format!("{{{}:", write::quoted(&member.name)).into());
        self.content = Some((CrcReader::new(content), member.checksum));
        Ok(())
    }
}

impl Read for Text {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = match (self.lead.read(out)?, &mut self.content) {
                (0, Some((content, _))) => content.read(out)?,
                (length, _) => length,
            };
            if length > 0 || out.is_empty() {
                return Ok(length);
            }
            match self.content.take() {
                Some((content, checksum)) if content.crc().sum() != checksum => {
                    return Err(io::Error::other("the checksum does not match"));
                }
                Some(_) => self.lead = Cursor::new(b"}\n".into()),
                None => match self.members.next() {
                    Some(member) => self.open(member)?,
                    None => return Ok(0),
                },
            }
        }
    }
}

pub fn not_members() -> io::Error {
    io::Error::other("only an undamaged `.eval` log can be written as one")
}

/// Writes a document that was read from an archive as one.
pub fn archive(document: &Document) -> io::Result<Vec<u8>> {
    if !document.damage.is_empty() {
        return Err(not_members());
    }
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for record in &document.values {
        let [member] = record.members() else { return Err(not_members()) };
        if !member.key.ends_with(".json") {
            return Err(not_members());
        }
        let file =
            archive.new_file(member.key.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().map_err(io::Error::other)?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Default::default()));
        writer.write_all(&document.source.bytes(member.value.span))?;
        let (encoder, descriptor) = writer.finish().map_err(io::Error::other)?;
        encoder.finish()?;
        entry.finish(descriptor).map_err(io::Error::other)?;
    }
    archive.finish().map_err(io::Error::other)
}
