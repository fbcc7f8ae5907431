//! Unpacking a zip or a tar file that a stranger made.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::support::archive::{Allowance, ArchiveKind, LeftOut};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::folder_of;
use crate::support::paths::{self, Shown};

/// What may come between two entries of a tar file. A long name is there, and is read whole.
const HEADER_BYTES: u64 = 1 << 20;

/// A stream that ends early, once it has given as much as is `left`.
struct Rationed<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&mut self.stream).take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - count as u64);
        Ok(count)
    }
}

/// Writes the entries that are wanted under `folder`, which holds no link. If they are too many or too
/// large, or one would lie outside, it stops there. An error does not name the archive.
pub fn unpack(
    archive: &Path,
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    allowance: &mut Allowance,
    cancel: &Cancel,
) -> Result<LeftOut> {
    let file = BufReader::new(File::open(archive).context(|| "it cannot be opened")?);
    match ArchiveKind::of(archive) {
        Some(ArchiveKind::Tar) => unpack_tar(file, folder, is_wanted, allowance, cancel),
        Some(ArchiveKind::GzippedTar) => {
            unpack_tar(MultiGzDecoder::new(file), folder, is_wanted, allowance, cancel)
        }
        Some(ArchiveKind::Zip) | None => unpack_zip(file, folder, is_wanted, allowance, cancel),
    }
}

/// A tar file has no index, so nothing after a damaged entry can be found.
fn unpack_tar(
    stream: impl Read,
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    allowance: &mut Allowance,
    cancel: &Cancel,
) -> Result<LeftOut> {
    let unreadable = || "it is damaged";
    let left = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { stream, left: &left });
    let mut left_out = LeftOut::default();
    let mut end_of_last = 0;
    for entry in archive.entries().context(unreadable)? {
        cancel.check()?;
        let mut entry = entry.context(unreadable)?;
        let kind = entry.header().entry_type();
        let path = inner_path(&String::from_utf8_lossy(&entry.path_bytes()))?;
        left.set(entry.size().saturating_add(HEADER_BYTES));
        allowance.pass_over(entry.raw_file_position().saturating_sub(end_of_last))?;
        end_of_last = entry
            .raw_file_position()
            .saturating_add(entry.header().entry_size().context(unreadable)?);
        if !is_wanted(&path) {
            allowance.pass_over(entry.size())?;
            continue;
        }
        allowance.spend(entry.size())?;
        let target = folder.join(&path);
        let doing = || format!("cannot unpack {}", path.shown());
        if kind.is_dir() {
            fs::create_dir_all(target).context(doing)?;
        } else if kind.is_file() || kind.is_gnu_sparse() {
            fs::create_dir_all(folder_of(&target)).context(doing)?;
            let written = File::create(target).and_then(|mut file| io::copy(&mut entry, &mut file));
            if written.context(doing)? < entry.size() {
                fail!("it ends in the middle of {}", path.shown());
            }
        } else if kind.is_symlink() || kind.is_hard_link() {
            left_out.links.push(path);
        }
    }
    Ok(left_out)
}

fn unpack_zip(
    file: BufReader<File>,
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    allowance: &mut Allowance,
    cancel: &Cancel,
) -> Result<LeftOut> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let mut left_out = LeftOut::default();
    let mut wanted = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        // Some zips from Windows have its own separator.
        let name = entry.name().map_err(damaged)?.replace('\\', "/");
        let path = inner_path(&name)?;
        if !is_wanted(&path) {
            continue;
        }
        allowance.spend(entry.size())?;
        if entry.is_symlink() {
            left_out.links.push(path);
        } else {
            wanted.push((index, path, name.ends_with('/')));
        }
    }
    for (index, path, is_folder) in wanted {
        cancel.check()?;
        let target = folder.join(&path);
        let doing = || format!("cannot unpack {}", path.shown());
        let mut write = || {
            fs::create_dir_all(if is_folder { &target } else { folder_of(&target) })
                .context(doing)?;
            if is_folder {
                return Ok(());
            }
            let entry = archive.by_index(index).map_err(damaged)?;
            let declared = entry.size();
            // It was counted at the size that it claims, so no more is taken than that.
            let mut within = entry.take(declared.saturating_add(1));
            let written =
                File::create(&target).and_then(|mut file| io::copy(&mut within, &mut file));
            if written.context(doing)? > declared {
                fail!("{} is larger than the zip says", path.shown());
            }
            Ok(())
        };
        match write() {
            Err(Error::Failed(why)) => left_out.damaged.push((path, why)),
            outcome => outcome?,
        }
    }
    Ok(left_out)
}

fn damaged(error: ZipError) -> Error {
    Error::Failed(error.to_string())
}

/// macOS stores a letter apart from its accent, and a program's own text does not.
fn inner_path(name: &str) -> Result<PathBuf> {
    let name = String::from_iter(name.nfc());
    let parts = Path::new(&name).components().filter(|part| *part != Component::CurDir);
    if !parts.clone().all(|part| matches!(part, Component::Normal(_))) {
        fail!("its entry {name} leads out of its folder");
    }
    Ok(paths::path_under("".as_ref(), name.as_ref()))
}
