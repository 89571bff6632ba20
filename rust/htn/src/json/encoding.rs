//! Turns the bytes that editors save into text.

use crate::error::Error;
use crate::limits::MAX_BYTES;

/// The text is UTF-8, unless a byte-order mark says that it is UTF-16.
pub(super) fn decode(bytes: &[u8]) -> Result<String, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(format!(
            "it has more than {MAX_BYTES} bytes. Split it into domains that go in slots."
        )));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_wrong = |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
    match text.lines().position(|line| line.contains(is_wrong)) {
        Some(line) => Err(Error::new("the text is not UTF-8. Save it as UTF-8.").on_line(line + 1)),
        None => Ok(text),
    }
}
