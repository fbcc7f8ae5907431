//! Reading a package's own files, within bounds.

use std::path::Path;

use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::text::{Content, encoding};
use crate::support::units::{ByteSize, Nanos};

pub const LARGEST_FILE: ByteSize = ByteSize::mib(4);
pub const DEEPEST: usize = 32;

pub fn text_of(path: &Path) -> Result<String> {
    let cannot_read = || format!("cannot read {}", path.shown());
    let raw = Content::open(path).context(cannot_read)?;
    if raw.len() > LARGEST_FILE.0 {
        fail!("{} is larger than the limit of {LARGEST_FILE}", path.shown());
    }
    let text = encoding::decode(&raw).context(cannot_read)?;
    Ok(String::from_utf8_lossy(&text.bytes().context(cannot_read)?).into_owned())
}

/// A link to nothing counts, so that it is an error and not a file left unread.
pub fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// A limit, a factor or a count.
#[derive(Clone, Copy)]
pub struct Positive(pub f64);

impl Positive {
    pub const SHAPE: &str = "a number above 0 and at most 1000000";

    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|&number| number > 0.0 && number <= 1e6).map(Self)
    }

    pub fn seconds(self) -> Nanos {
        Nanos(((self.0 * 1e9).round() as u64).max(1))
    }

    pub fn mib(self) -> ByteSize {
        ByteSize((self.0 * f64::from(1 << 20)) as u64)
    }
}
