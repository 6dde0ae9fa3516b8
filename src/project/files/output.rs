//! Where a command's result is being written.

use std::borrow::Cow;

use super::Staged;
use crate::project::Result;

pub enum Output {
    /// The caller's own stream, such as standard output.
    Stream(fn(&mut dyn Iterator<Item = Cow<'_, [u8]>>) -> Result<()>),
    File(Box<Staged>),
}

impl Output {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Stream(write) => write(&mut std::iter::once(bytes.into())),
            Self::File(file) => file.write(bytes),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream(_) => Ok(()),
            Self::File(file) => file.finish(),
        }
    }
}
