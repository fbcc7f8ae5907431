//! The last lines of a dialogue.

use std::collections::VecDeque;

use crate::support::text::Printable;

const LINES_KEPT: usize = 10;
const BYTES_KEPT_A_LINE: usize = 160;
const CHARS_SHOWN_A_LINE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Executable,
    Interactor,
}

#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<(Speaker, Vec<u8>)>,
    /// Who is in the middle of the last line.
    speaking: Option<Speaker>,
}

impl Transcript {
    pub fn record(&mut self, speaker: Speaker, said: &[u8]) {
        for piece in said.split_inclusive(|&byte| byte == b'\n') {
            if self.speaking != Some(speaker) {
                if self.lines.len() == LINES_KEPT {
                    self.lines.pop_front();
                }
                self.lines.push_back((speaker, Vec::new()));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take(BYTES_KEPT_A_LINE - line.len()));
            }
            self.speaking = if piece.ends_with(b"\n") { None } else { Some(speaker) };
        }
    }

    pub fn lines(&self) -> Vec<Printable> {
        let show = |(speaker, line): &(Speaker, Vec<u8>)| {
            let label = match speaker {
                Speaker::Executable => "program:",
                Speaker::Interactor => "judge:",
            };
            let text = Printable::of(line.trim_ascii_end()).clipped(CHARS_SHOWN_A_LINE);
            format!("{label:8} {text}").into()
        };
        self.lines.iter().map(show).collect()
    }
}
