//! Archives, and the seam for what can open one.

use std::path::{Path, PathBuf};

use super::cancel::Cancel;
use super::error::{Result, fail};
use super::paths::extension;
use super::units::{ByteSize, grouped};

const ARCHIVES: [&str; 7] = ["zip", "tar", "gz", "tgz", "xz", "7z", "rar"];

/// How much may still be written. Several zips and folders can share one.
pub struct Allowance {
    most_bytes: ByteSize,
    most_entries: usize,
    bytes: u64,
    entries: usize,
}

impl Allowance {
    pub const fn new(most_bytes: ByteSize, most_entries: usize) -> Self {
        Self { most_bytes, most_entries, bytes: 0, entries: 0 }
    }

    /// Counts one file or folder of this size.
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += 1;
        if self.bytes > self.most_bytes.0 {
            fail!("it holds more than the limit of {}", self.most_bytes);
        }
        if self.entries > self.most_entries {
            fail!("it holds more than the limit of {} files", grouped(self.most_entries));
        }
        Ok(())
    }
}

/// The entries of a zip that were not written, by their paths in it.
#[derive(Default)]
pub struct LeftOut {
    /// A link may lead anywhere.
    pub links: Vec<PathBuf>,
    /// Each with what is wrong with it.
    pub damaged: Vec<(PathBuf, String)>,
}

pub fn is_archive(path: &Path) -> bool {
    ARCHIVES.iter().any(|kind| extension(path).eq_ignore_ascii_case(kind))
}

pub struct Unpacker {
    pub can_open: fn(&Path) -> bool,
    pub unpack: Unpack,
}

/// Writes the entries of an archive that are wanted into a folder. An error does not name the archive.
type Unpack = fn(&Path, &Path, fn(&Path) -> bool, &mut Allowance, &Cancel) -> Result<LeftOut>;

pub fn is_zip(path: &Path) -> bool {
    extension(path).eq_ignore_ascii_case("zip")
}
