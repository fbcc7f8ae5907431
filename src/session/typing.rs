//! Reading text that the user types, pastes or pipes in.

use std::io::{self, IsTerminal, Read};

use crate::report::console::Console;
use crate::support::IS_WINDOWS;
use crate::support::error::{Context, Result, fail};

/// A terminal drops the rest of a line that is this long.
const LONGEST_TYPED_LINE: usize = 4095;

pub fn is_at_a_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Reads to the end of stdin. A terminal has a new end at each Ctrl-D, so it can be asked again.
pub fn read(what: &str, console: &Console) -> Result<Vec<u8>> {
    if is_at_a_terminal() {
        let keys = if IS_WINDOWS { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        console.prompt(&format!("Type or paste {what}, then press {keys} on an empty line:"));
    }
    let mut text = Vec::new();
    io::stdin().read_to_end(&mut text).context(|| "cannot read stdin")?;
    if is_at_a_terminal() {
        if text.split(|&byte| byte == b'\n').any(|line| line.len() >= LONGEST_TYPED_LINE) {
            fail!("the terminal may have cut a long line short; give such text in a file");
        }
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
    }
    Ok(text)
}
