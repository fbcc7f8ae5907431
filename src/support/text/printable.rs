//! Text that cannot act on a terminal, break a line or invalidate XML.

use crate::support::IS_WINDOWS;
use crate::support::paths::{slashed, with_slashes};
use std::fmt::{self, Write};
use std::ops::Deref;
use std::path::Path;

use serde::{Deserialize, Serialize};

const LINE_CHARS: usize = 200;

/// One line in which every control character and stray byte is spelled out. There is no other way
/// to make one, so that holds for those read from a summary too.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Printable(String);

impl Printable {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut text = String::new();
        for chunk in bytes.as_ref().utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    ' '..='~' => text.push(character),
                    '\t' | '\n' | '\r' => text.extend(character.escape_default()),
                    '\0'..='\x7f' => push_byte(&mut text, character as u8),
                    _ if is_unseen(character) => text.extend(character.escape_unicode()),
                    _ => text.push(character),
                }
            }
            chunk.invalid().iter().for_each(|&byte| push_byte(&mut text, byte));
        }
        Self(text)
    }

    /// At most `limit` characters, then an ellipsis.
    pub fn clipped(mut self, limit: usize) -> Self {
        if let Some((end, _)) = self.0.char_indices().nth(limit) {
            self.0.replace_range(end.., "…");
        }
        self
    }
}

fn push_byte(text: &mut String, byte: u8) {
    let _ = write!(text, "\\x{byte:02x}");
}

/// Controls, odd spaces, characters without width and those that reorder text.
fn is_unseen(character: char) -> bool {
    matches!(
        character,
        '\u{80}'..='\u{a0}'
            | '\u{ad}'
            | '\u{61c}'
            | '\u{2000}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}'
            | '\u{205f}'..='\u{206f}'
            | '\u{3000}'
            | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{fffe}'..='\u{ffff}'
            | '\u{e0000}'..='\u{e007f}'
    )
}

impl From<String> for Printable {
    fn from(text: String) -> Self {
        Self::of(text)
    }
}

impl Deref for Printable {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Printable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A path as a string, with any byte that is not UTF-8 as `\xNN` so that no two paths share one.
pub fn path_text(path: &Path) -> String {
    if let Some(text) = path.to_str() {
        return slashed(text).into();
    }
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|&byte| push_byte(&mut text, byte));
    }
    text
}

/// A word that a shell reads back as it is, in a form that is safe to print.
pub fn shell_word(word: impl AsRef<[u8]>) -> String {
    if IS_WINDOWS {
        powershell_word(&String::from_utf8_lossy(word.as_ref()))
    } else {
        posix_word(word.as_ref())
    }
}

fn powershell_word(text: &str) -> String {
    // PowerShell takes the curly kinds for quotes too.
    let is_a_quote = |c: char| matches!(c, '\'' | '\u{2018}'..='\u{201B}');
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:+=".contains(c);
    if *Printable::of(text) != *text || text.contains("##[") {
        let escaped = |c: char| {
            if is_plain(c) || c == ' ' {
                c.into()
            } else {
                format!("$([char]::ConvertFromUtf32({}))", c as u32)
            }
        };
        format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
    } else if !text.is_empty() && !text.starts_with('-') && text.chars().all(is_plain) {
        text.into()
    } else {
        let doubled =
            text.chars().flat_map(|c| std::iter::repeat_n(c, if is_a_quote(c) { 2 } else { 1 }));
        format!("'{}'", String::from_iter(doubled))
    }
}

fn posix_word(bytes: &[u8]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:,+=@%".contains(c);
    // A CI log would rewrite `##[`, since that starts a command there.
    let is_safe = |text: &&str| *Printable::of(text) == **text && !text.contains("##[");
    match str::from_utf8(bytes).ok().filter(is_safe) {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', "'\\''")),
        None => {
            // Bash and zsh read escapes in this kind of quote.
            let mut escaped = String::new();
            for &byte in bytes {
                if byte.is_ascii() && (is_plain(byte.into()) || byte == b' ') {
                    escaped.push(byte.into());
                } else {
                    push_byte(&mut escaped, byte);
                }
            }
            format!("$'{escaped}'")
        }
    }
}

/// A path as an argument, which no program will take for a flag.
pub fn shell_path(path: &Path) -> String {
    let path = with_slashes(path.into());
    let bytes = path.as_os_str().as_encoded_bytes();
    let lead: &[u8] = if bytes.starts_with(b"-") { b"./" } else { b"" };
    shell_word([lead, bytes].concat())
}

/// The first `count` lines, then a line that says so if there are more.
pub fn head_lines(bytes: &[u8], count: usize) -> Vec<Printable> {
    let all = split_lines(bytes);
    let mut lines: Vec<_> = all.iter().take(count).map(|line| shown_line(line)).collect();
    if all.len() > count {
        lines.push(
            format!("… and {} more", crate::support::units::counted(all.len() - count, "line"))
                .into(),
        );
    }
    lines
}

pub fn tail_lines(bytes: &[u8], count: usize) -> Vec<Printable> {
    let all = split_lines(bytes);
    all[all.len().saturating_sub(count)..].iter().map(|line| shown_line(line)).collect()
}

/// Every line, however long.
pub fn whole_lines(bytes: &[u8]) -> Vec<Printable> {
    split_lines(bytes).into_iter().map(without_tabs).collect()
}

fn split_lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.trim_ascii_end().split_inclusive(|&byte| byte == b'\n').collect()
}

fn shown_line(line: &[u8]) -> Printable {
    let start = &line[..line.len().min(4 * LINE_CHARS + 4)];
    without_tabs(start).clipped(LINE_CHARS)
}

fn without_tabs(line: &[u8]) -> Printable {
    let pieces: Vec<&[u8]> = line.trim_ascii_end().split(|&byte| byte == b'\t').collect();
    Printable::of(pieces.join(&b"    "[..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_stray_bytes_are_spelled_out_and_letters_are_not() {
        assert_eq!(&*Printable::of(b"\x1b[2J\0\xff\n"), r"\x1b[2J\x00\xff\n");
        assert_eq!(&*Printable::of("카드\u{202e}\u{9b}"), r"카드\u{202e}\u{9b}");
    }

    #[test]
    fn words_are_quoted_only_as_far_as_a_shell_needs() {
        let quoted =
            ["카드/1.in", "it's $(x)", "a\n'b", r"caf\xe9"].map(|word| posix_word(word.as_bytes()));
        assert_eq!(quoted, ["카드/1.in", r"'it'\''s $(x)'", r"$'a\x0a\x27b'", r"'caf\xe9'"]);
        assert_eq!(posix_word(b"caf\xe9"), r"$'caf\xe9'");
    }

    #[test]
    fn a_word_stays_text_in_powershell() {
        let quoted = ["카드/1.in", "it's $(x)", "a\u{2019}b", "a,b", "@a", "-x", "a\n$b"]
            .map(powershell_word);
        let escaped = r#""a$([char]::ConvertFromUtf32(10))$([char]::ConvertFromUtf32(36))b""#;
        assert_eq!(
            quoted,
            ["카드/1.in", "'it''s $(x)'", "'a\u{2019}\u{2019}b'", "'a,b'", "'@a'", "'-x'", escaped]
        );
    }

    #[test]
    fn text_read_from_json_is_made_safe_too() {
        let text: Printable = serde_json::from_str(r#""\u001b[31m""#).unwrap();
        assert_eq!(&*text, r"\x1b[31m");
    }
}
