//! Short names for long contents.

use std::io;

use sha2::{Digest, Sha256};

use super::text::Content;

/// 24 hexadecimal digits, which also depend on where one part ends and the next begins.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hexadecimal(&hasher.finalize()[..12])
}

/// All 64 digits, as `sha256sum` prints them.
pub fn sha256_of(content: &Content) -> io::Result<String> {
    let mut hasher = Sha256::new();
    content.for_each_chunk(|chunk| {
        hasher.update(chunk);
        Ok(())
    })?;
    Ok(hexadecimal(&hasher.finalize()))
}

fn hexadecimal(bytes: &[u8]) -> String {
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    halves.filter_map(|half| char::from_digit(half.into(), 16)).collect()
}
