//! Undoing what editors and shells do to text: marks, UTF-16 and line-end styles.

use std::io;
use std::path::Path;

use memchr::memchr;

use super::{Content, Spool};

const SNIFFED: u64 = 4096;
const CTRL_Z: u8 = 0x1A;

/// The same text as UTF-8 with no mark at either end, and with LF or CRLF ending its lines.
/// Bytes that are no known encoding come back as they are.
pub fn decode(content: &Content) -> io::Result<Content> {
    Ok(decode_if_needed(content)?.unwrap_or_else(|| content.clone()))
}

/// A whole file, through [`decode`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    decode(&Content::open(path)?)?.bytes().map(Vec::from)
}

/// Plain UTF-8 with LF line ends, or `None` when `content` is that already, or is not text.
pub fn normalise(content: &Content) -> io::Result<Option<Content>> {
    let decoded = decode_if_needed(content)?;
    let text = decoded.as_ref().unwrap_or(content);
    let has_returns = contains(text, b'\r')?;
    if !has_returns && decoded.is_none() || contains(text, 0)? {
        return Ok(None);
    }
    if has_returns { drop_returns(text).map(Some) } else { Ok(decoded) }
}

fn decode_if_needed(content: &Content) -> io::Result<Option<Content>> {
    let start = content.read(0..SNIFFED)?;
    let mut decoded = match &*start {
        [0xEF, 0xBB, 0xBF, ..] => Some(content.skip(3)),
        [0xFF, 0xFE, ..] => from_utf16(&content.skip(2), u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] => from_utf16(&content.skip(2), u16::from_be_bytes)?,
        _ if is_unmarked_utf16(&start, u16::from_le_bytes) => {
            from_utf16(content, u16::from_le_bytes)?
        }
        _ if is_unmarked_utf16(&start, u16::from_be_bytes) => {
            from_utf16(content, u16::from_be_bytes)?
        }
        _ => None,
    };
    let text = decoded.as_ref().unwrap_or(content);
    let last = text.len().saturating_sub(1);
    if *text.read(last..last + 1)? == [CTRL_Z] {
        decoded = Some(text.slice(0..last));
    }
    let text = decoded.as_ref().unwrap_or(content);
    // A lone CR ends a line only in a text that has no other line end.
    if !contains(text, b'\n')? && contains(text, b'\r')? {
        decoded = Some(returns_to_newlines(text)?);
    }
    Ok(decoded)
}

fn contains(content: &Content, byte: u8) -> io::Result<bool> {
    let mut cursor = content.cursor();
    while let chunk @ [_, ..] = cursor.peek()? {
        if memchr(byte, chunk).is_some() {
            return Ok(true);
        }
        let len = chunk.len();
        cursor.advance(len);
    }
    Ok(false)
}

/// Without a mark, only whole lines of ASCII are evidence enough.
fn is_unmarked_utf16(start: &[u8], unit: fn([u8; 2]) -> u16) -> bool {
    let mut units = start.as_chunks().0.iter().map(|&pair| unit(pair));
    units.clone().all(|unit| matches!(unit, 9 | 10 | 13 | 32..127)) && units.any(|unit| unit == 10)
}

fn from_utf16(content: &Content, unit: fn([u8; 2]) -> u16) -> io::Result<Option<Content>> {
    if !content.len().is_multiple_of(2) {
        return Ok(None);
    }
    let mut spool = Spool::default();
    let mut offset = 0;
    while offset < content.len() {
        let chunk = content.read(offset..offset + (64 << 10))?;
        let mut units: Vec<u16> = chunk.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        if let [_, .., 0xD800..0xDC00] = units[..] {
            // The other half of this character is in the next chunk.
            units.pop();
        }
        let Ok(text) = String::from_utf16(&units) else { return Ok(None) };
        spool.push(text.as_bytes())?;
        offset += 2 * units.len() as u64;
    }
    spool.finish().map(Some)
}

fn returns_to_newlines(content: &Content) -> io::Result<Content> {
    let mut spool = Spool::default();
    content.for_each_chunk(|chunk| {
        spool.push(&Vec::from_iter(chunk.iter().map(|&b| if b == b'\r' { b'\n' } else { b })))
    })?;
    spool.finish()
}

/// Drops the CRs that stand at the end of a line.
fn drop_returns(content: &Content) -> io::Result<Content> {
    let mut spool = Spool::default();
    let mut held_returns = 0;
    content.for_each_chunk(|chunk| {
        let mut kept = Vec::with_capacity(chunk.len());
        for &byte in chunk {
            if byte == b'\r' {
                held_returns += 1;
                continue;
            }
            if byte != b'\n' {
                kept.resize(kept.len() + held_returns, b'\r');
            }
            held_returns = 0;
            kept.push(byte);
        }
        spool.push(&kept)
    })?;
    spool.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalised(bytes: &[u8]) -> Option<Vec<u8>> {
        normalise(&bytes.to_vec().into()).unwrap().map(|text| text.bytes().unwrap().into_owned())
    }

    #[test]
    fn every_way_of_saving_text_becomes_plain_utf8() {
        let forms: [&[u8]; 7] = [
            b"1\r\n2\r\n",
            b"1\r2\r",
            b"\xEF\xBB\xBF1\n2\n",
            b"1\n2\n\x1A",
            b"\xFF\xFE1\0\r\0\n\x002\0\n\0",
            b"\xFE\xFF\x001\0\n\x002\0\n",
            b"1\0\n\x002\0\n\0",
        ];
        for form in forms {
            assert_eq!(normalised(form).as_deref(), Some(&b"1\n2\n"[..]), "{form:?}");
        }
    }

    #[test]
    fn plain_and_binary_data_are_left_alone() {
        for form in [&b"1\n2\n"[..], b"", b"\x01\0\r\n\x02", b"\xFF\xFE\x01", b"5\0"] {
            assert_eq!(normalised(form), None, "{form:?}");
        }
    }

    #[test]
    fn a_character_split_between_chunks_survives() {
        let text = format!("a{}\n", "🦀".repeat(700_000));
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(normalised(&bytes) == Some(text.into_bytes()));
    }
}
