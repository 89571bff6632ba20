//! Reads and writes a domain's file.

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use skitter_htn::limits::MAX_BYTES;
use skitter_htn::{Definition, json};

/// What the name of a domain's file ends with, after a dot.
pub const EXTENSION: &str = "htn.json";

/// Whether a path has that extension, in any case.
pub fn is_domain_file(path: &GString) -> bool {
    path.to_string().to_lowercase().strip_suffix(EXTENSION).is_some_and(|it| it.ends_with('.'))
}

/// A file's bytes. It reads only enough of an oversized file for it to be refused.
pub fn read(path: &GString) -> Result<Vec<u8>, String> {
    let file = FileAccess::open(path, ModeFlags::READ);
    let mut file = file.ok_or("the file cannot be opened. Check its path.")?;
    let length = file.get_length().min(MAX_BYTES as u64 + 1);
    Ok(file.get_buffer(length as i64).to_vec())
}

/// Replaces a file's text.
pub fn write(path: &GString, text: &str) -> Result<(), String> {
    let is_written =
        FileAccess::open(path, ModeFlags::WRITE).is_some_and(|mut file| file.store_string(text));
    if !is_written {
        return Err(
            "the file cannot be written. Check that its folder exists and is writable.".into()
        );
    }
    Ok(())
}

/// The problem in a domain's own file, which has a line number, unless it has been edited since.
pub fn problem_in(path: &GString, definition: Option<&Definition>) -> Option<String> {
    if !is_domain_file(path) {
        return None;
    }
    let bytes = read(path).ok()?;
    if json::read(&bytes).ok().as_ref() != definition {
        return None;
    }
    json::compile(&bytes).err().map(|error| error.to_string())
}
