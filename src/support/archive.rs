//! Archives, and the seam for what can open one.

use std::path::{Path, PathBuf};

use super::cancel::Cancel;
use super::error::{Result, fail};
use super::paths::extension;
use super::units::{ByteSize, grouped};

const ARCHIVES: [&str; 7] = ["zip", "tar", "gz", "tgz", "xz", "7z", "rar"];

/// What a build has left is often far larger than its sources.
const PASSED_OVER_FACTOR: u64 = 16;

/// How much may still be written. Several archives and folders can share one.
pub struct Allowance {
    most_bytes: ByteSize,
    most_entries: usize,
    bytes: u64,
    entries: usize,
    passed_over: u64,
}

impl Allowance {
    pub const fn new(most_bytes: ByteSize, most_entries: usize) -> Self {
        Self { most_bytes, most_entries, bytes: 0, entries: 0, passed_over: 0 }
    }

    /// Counts bytes that are not wanted, and yet must be read to get past them.
    pub fn pass_over(&mut self, bytes: u64) -> Result<()> {
        self.passed_over = self.passed_over.saturating_add(bytes);
        let most = ByteSize(self.most_bytes.0 * PASSED_OVER_FACTOR);
        if self.passed_over > most.0 {
            fail!("it holds more than the limit of {most} in files that are left out");
        }
        Ok(())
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

/// The entries of an archive that were not written, by their paths in it.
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

pub enum ArchiveKind {
    Zip,
    Tar,
    GzippedTar,
}

impl ArchiveKind {
    /// By its name. Absent for one that cannot be opened.
    pub fn of(path: &Path) -> Option<Self> {
        match &*extension(path).to_ascii_lowercase() {
            "zip" => Some(Self::Zip),
            "tar" => Some(Self::Tar),
            "tgz" => Some(Self::GzippedTar),
            "gz" => extension(&path.with_extension(""))
                .eq_ignore_ascii_case("tar")
                .then_some(Self::GzippedTar),
            _ => None,
        }
    }
}

pub fn can_unpack(path: &Path) -> bool {
    ArchiveKind::of(path).is_some()
}

/// `hw` for `hw.tar.gz`, as for `hw.zip` or `hw.py`.
pub fn without_ending(path: &Path) -> PathBuf {
    let shorter = path.with_extension("");
    if extension(&shorter).eq_ignore_ascii_case("tar") {
        shorter.with_extension("")
    } else {
        shorter
    }
}
