//! What every stored state is wrapped in: four letters, a version byte, the content in postcard's
//! encoding, and a CRC-32 of all that, little-endian.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("the data is not {0}")]
    Foreign(&'static str),
    #[error("the data has format {0}, and this release reads up to {1}")]
    Newer(u8, u8),
    #[error("the data is cut short or damaged")]
    Damaged,
}

pub(crate) struct Envelope {
    pub magic: &'static [u8; 4],
    /// Changes, with a migration, whenever any type in the content does.
    pub version: u8,
    /// What the content is, for messages.
    pub name: &'static str,
}

impl Envelope {
    pub fn seal(&self, content: &impl Serialize) -> Vec<u8> {
        let header = [self.magic.as_slice(), &[self.version]].concat();
        let mut bytes =
            postcard::to_extend(content, header).expect("a Vec takes any amount of plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The version that `bytes` were written with, and their content.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u8, &'a [u8]), FormatError> {
        match bytes.strip_prefix(self.magic).ok_or(FormatError::Foreign(self.name))? {
            [version, ..] if *version > self.version => {
                Err(FormatError::Newer(*version, self.version))
            }
            [version @ 1..=u8::MAX, content @ .., a, b, c, d]
                if crc32fast::hash(&bytes[..bytes.len() - 4])
                    == u32::from_le_bytes([*a, *b, *c, *d]) =>
            {
                Ok((*version, content))
            }
            _ => Err(FormatError::Damaged),
        }
    }
}
