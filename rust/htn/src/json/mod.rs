//! Domains as JSON. `docs/planning-json.md` describes the format.

mod encoding;
mod read;
mod tree;
mod version;
pub(crate) mod write;

use crate::definition::Definition;
use crate::domain::Domain;
use crate::error::Error;

/// Reads a file's bytes, as UTF-8 or as UTF-16 with a byte-order mark. Names and types within
/// conditions and effects are not checked, so that unfinished work can be opened.
pub fn read(bytes: &[u8]) -> Result<Definition, Error> {
    read::definition(&tree::parse(&encoding::decode(bytes)?)?)
}

/// Reads and compiles a file's bytes. Any problem is given its line.
pub fn compile(bytes: &[u8]) -> Result<Domain, Error> {
    let tree = tree::parse(&encoding::decode(bytes)?)?;
    Domain::new(&read::definition(&tree)?).map_err(|error| {
        let line = tree.line_of(&error.pointer);
        error.on_line(line)
    })
}

/// Writes a definition as a person would, with whatever fits on one line.
pub fn write(definition: &Definition) -> String {
    write::definition(definition)
}
