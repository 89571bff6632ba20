//! Turns the bytes that editors save into text.

use crate::error::Error;
use crate::limits::MAX_BYTES;

pub(super) fn decode(bytes: &[u8]) -> Result<String, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(format!(
            "it has more than {MAX_BYTES} bytes. Split it into domains that go in slots."
        )));
    }
    // JSON starts with an ASCII character, so a zero beside it tells UTF-16 that has no mark.
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count()
        }),
    };
    let text =
        text.map_err(|line| Error::new("the text is not UTF-8. Save it as UTF-8.").on_line(line))?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Fails with the number of the line that is not UTF-16.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let mut text = String::new();
    for letter in char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)) {
        let letter = letter.ok().filter(|letter| *letter != '\0');
        text.push(letter.ok_or_else(|| 1 + text.matches('\n').count())?);
    }
    Ok(text)
}
