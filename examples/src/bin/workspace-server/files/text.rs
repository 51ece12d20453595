//! Text is UTF-8, or UTF-16 after a byte order mark. Nothing is guessed, and nothing is replaced.

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{MAX_BYTES, Problem};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text of a file, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.ok_or(Problem::TooLarge)?);
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    check_no_nul(&text)?;
    match outcome {
        DecoderResult::InputEmpty => Ok(text),
        _ => Err(Problem::Encoding(
            last_line(&text),
            decoder.encoding().name(),
        )),
    }
}

/// `text` with the encoding and the byte order mark of `old`, which a model never saw.
pub(super) fn encode_like(text: &str, old: &[u8]) -> Result<Vec<u8>, Problem> {
    check_no_nul(text)?;
    let bytes = match Encoding::for_bom(old) {
        None => text.as_bytes().to_vec(),
        Some((encoding, _)) => {
            let bare = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
            let marked = format!("{BYTE_ORDER_MARK}{bare}");
            let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
            match encoding {
                _ if encoding == UTF_16LE => utf16(u16::to_le_bytes),
                _ if encoding == UTF_16BE => utf16(u16::to_be_bytes),
                _ => marked.into_bytes(),
            }
        }
    };
    if bytes.len() > MAX_BYTES {
        return Err(Problem::TooLarge);
    }
    Ok(bytes)
}

fn check_no_nul(text: &str) -> Result<(), Problem> {
    match text.split_once('\0') {
        Some((before, _)) => Err(Problem::Binary(last_line(before))),
        None => Ok(()),
    }
}

fn last_line(text: &str) -> usize {
    text.split('\n').count()
}
