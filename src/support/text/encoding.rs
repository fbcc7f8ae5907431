//! Undoing what editors and shells do to text: marks, UTF-16 and line-end styles.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Content, Spool};

const CTRL_Z: u8 = 0x1A;

/// The same text as UTF-8 with no mark at either end, and with LF or CRLF ending its lines.
pub fn decode(content: &Content) -> io::Result<Content> {
    let mut text = to_utf8(content)?;
    let last = text.len().saturating_sub(1);
    if *text.read(last..last + 1)? == [CTRL_Z] {
        text = text.slice(0..last);
    }
    // A lone CR ends a line only in a text that has no other line end.
    if !text.contains(b"\n")? && text.contains(b"\r")? {
        text = returns_to_newlines(&text)?;
    }
    Ok(text)
}

/// A whole file, through [`decode`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    decode(&Content::open(path)?)?.bytes().map(Vec::from)
}

/// Plain UTF-8 with LF line ends, or `None` when `content` is that already, or is not text.
pub fn normalise(content: &Content) -> io::Result<Option<Content>> {
    let text = decode(content)?;
    let has_returns = text.contains(b"\r")?;
    if !has_returns && text.is_same(content) || !is_text(content)? {
        return Ok(None);
    }
    Ok(Some(if has_returns { drop_returns(&text)? } else { text }))
}

/// The same text with LF in place of CRLF, or `None` if it has no CRLF or is data.
pub fn with_lf(content: &Content) -> io::Result<Option<Content>> {
    if !content.contains(b"\r\n")? {
        return Ok(None);
    }
    // Text in a code page is folded too, so this goes by bytes.
    let mut is_data = false;
    content.for_each_chunk(|chunk| {
        is_data |= chunk.iter().any(|&byte| is_only_in_data(byte.into()));
        Ok(())
    })?;
    (!is_data).then(|| drop_returns(content)).transpose()
}

fn is_only_in_data(letter: char) -> bool {
    letter < ' ' && !"\t\n\x0b\x0c\r\x1a\x1b".contains(letter)
}

pub fn has_a_mark(content: &Content) -> bool {
    content.read(0..3).is_ok_and(|start| Encoding::for_bom(&start).is_some())
}

/// Whether it is UTF-8, or UTF-16 with its mark, and has no control character that only data would have.
fn is_text(content: &Content) -> io::Result<bool> {
    let mut decoder = UTF_8.new_decoder();
    let mut is_text = true;
    let mut read = |bytes: &[u8], is_last| {
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (_, _, is_malformed) = decoder.decode_to_string(bytes, &mut text, is_last);
        is_text &= !is_malformed && !text.contains(is_only_in_data);
        Ok(())
    };
    content.for_each_chunk(|chunk| read(chunk, false))?;
    read(&[], true)?;
    Ok(is_text)
}

/// Only a byte-order mark says that bytes are in another encoding. Without one they are not copied.
fn to_utf8(content: &Content) -> io::Result<Content> {
    if !has_a_mark(content) {
        return Ok(content.clone());
    }
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content.cursor());
    let mut text = Spool::default();
    io::copy(&mut decoder, &mut text)?;
    text.finish()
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
        let forms: [&[u8]; 6] = [
            b"1\r\n2\r\n",
            b"1\r2\r",
            b"\xEF\xBB\xBF1\n2\n",
            b"1\n2\n\x1A",
            b"\xFF\xFE1\0\r\0\n\x002\0\n\0",
            b"\xFE\xFF\x001\0\n\x002\0\n",
        ];
        for form in forms {
            assert_eq!(normalised(form).as_deref(), Some(&b"1\n2\n"[..]), "{form:?}");
        }
    }

    #[test]
    fn plain_and_binary_data_are_left_alone() {
        for form in [&b"1\n2\n"[..], b"", b"\x01\0\r\n\x02", b"\xFF\xFE\x01", b"4\x002\0\n\0"] {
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
