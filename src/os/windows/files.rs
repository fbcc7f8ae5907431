//! Files, where their identities, links and disks matter.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
    FILE_WRITE_ATTRIBUTES, FileBasicInfo, GetDiskFreeSpaceExW, GetFileInformationByHandle,
    GetFileInformationByHandleEx, GetShortPathNameW,
};

pub use super::owner::is_own;
use super::{checked, wide};
use crate::os::FileFacts;
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::{Result, fail};
use crate::support::files::copy_tree;
use crate::support::paths::{Shown, extension, folder_of, real_path, with_slashes};
use crate::support::text::Content;

/// File times move in steps this long at most.
pub const FILE_CLOCK_STEP: Duration = Duration::from_millis(20);

pub const TEMP_VARIABLE: &str = "TMP";
pub const STDIN_DEVICE: &str = "CONIN$";
pub const TERMINAL_DEVICE: &str = "CONIN$";
pub const NULL_DEVICE: &str = "NUL";

const PROGRAM_EXTENSIONS: [&str; 4] = ["exe", "com", "bat", "cmd"];
const LONGEST_FIRST_LINE: u64 = 256;
/// It leaves room, within the 260 letters that old tools can take, for what they add.
const LONGEST_PLAIN_PATH: usize = 200;
const UNITS_IN_A_SECOND: i64 = 10_000_000;

pub fn facts(path: &Path, _found: &Metadata) -> Option<FileFacts> {
    // The flag lets a folder be opened too.
    let file = File::options()
        .access_mode(FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path);
    facts_of_open(&file.ok()?).ok()
}

pub fn facts_of_open(file: &impl AsRawHandle) -> io::Result<FileFacts> {
    let handle: RawHandle = file.as_raw_handle();
    let (mut about, mut times) =
        (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
    // SAFETY: each call writes only within its own structure.
    unsafe {
        checked(GetFileInformationByHandle(handle, &raw mut about))?;
        checked(GetFileInformationByHandleEx(
            handle,
            FileBasicInfo,
            (&raw mut times).cast(),
            size_of_val(&times) as u32,
        ))?;
    }
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    // FAT keeps no time of change.
    let changed = if times.ChangeTime > 0 { times.ChangeTime } else { times.LastWriteTime };
    Ok(FileFacts {
        device: about.dwVolumeSerialNumber.into(),
        inode: joined(about.nFileIndexHigh, about.nFileIndexLow),
        size: joined(about.nFileSizeHigh, about.nFileSizeLow),
        changed: (changed / UNITS_IN_A_SECOND, changed % UNITS_IN_A_SECOND * 100),
    })
}

/// A new file takes its rights from its folder.
pub fn give_to_owner(_file: &File, _of: &Metadata) {}

/// The variable often spells it by short names.
pub fn temp_folder() -> PathBuf {
    real_path(&std::env::temp_dir())
}

/// The temporary folder is the user's own already.
pub fn keep_private(_builder: &mut tempfile::Builder) {}

/// No mode keeps a folder from being emptied here.
pub fn unlock(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub fn open_to_set_times(path: &Path) -> io::Result<File> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)
}

/// A folder itself cannot be locked, so a file stands for it. Those of scratch folders go with them.
pub fn open_to_lock(folder: &Path) -> io::Result<File> {
    let (folder, temp) = (real_path(folder), temp_folder());
    let is_scratch = |above: &&Path| {
        above.parent() == Some(&temp)
            && above
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"caserun-"))
    };
    let home = folder.ancestors().skip(1).find(is_scratch).unwrap_or(&temp);
    File::create(
        home.join(format!("caserun-{}.lock", digest([folder.as_os_str().as_encoded_bytes()]))),
    )
}

/// The same path by the short names of its parts, where a tool that knows only the system's code page
/// and 260 letters could not take it. A disk may have no short names, and the path then stays as it is.
pub fn for_old_tools(path: &Path) -> PathBuf {
    let is_long = path.as_os_str().len() > LONGEST_PLAIN_PATH;
    let (mut whole, mut plain) = (PathBuf::new(), PathBuf::new());
    for part in path.components() {
        whole.push(part);
        let short = (is_long || !part.as_os_str().is_ascii()).then(|| short_name(&whole)).flatten();
        plain.push(short.as_deref().unwrap_or(part.as_os_str()));
    }
    with_slashes(plain)
}

/// In lower case, since GCC takes `.C` for C++.
fn short_name(path: &Path) -> Option<OsString> {
    let (name, mut short) = (wide(path), vec![0; 1 << 15]);
    // SAFETY: the name is live, and the call is told how much room there is.
    let len = unsafe { GetShortPathNameW(name.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    let short = PathBuf::from(OsString::from_wide(short.get(..len as usize)?));
    Some(short.file_name()?.to_ascii_lowercase())
}

pub fn usual_cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

pub fn usual_config_folder() -> Option<PathBuf> {
    std::env::var_os("APPDATA").map(PathBuf::from)
}

pub fn collect_from_pipe<T>(
    path: &Path,
    _during: impl FnOnce() -> Result<T>,
) -> Result<(T, Content)> {
    fail!("cannot make the pipe {} on Windows", path.shown())
}

/// No mode says so here, so a script counts by its `#!` line.
pub fn is_executable(path: &Path) -> bool {
    let is_a_program =
        PROGRAM_EXTENSIONS.iter().any(|known| extension(path).eq_ignore_ascii_case(known));
    path.is_file() && (is_a_program || shebang_of(path).is_some())
}

/// The bare name of a script's interpreter, with the flags that its first line gives that.
pub fn shebang_of(path: &Path) -> Option<(String, Vec<String>)> {
    let mut line = String::new();
    BufReader::new(File::open(path).ok()?.take(LONGEST_FIRST_LINE)).read_line(&mut line).ok()?;
    let mut words = line
        .strip_prefix("#!")?
        .split_whitespace()
        .skip_while(|word| word.ends_with("/env") || *word == "-S");
    // Rust's `#![…]` is no such line.
    let interpreter = words.next().filter(|word| !word.starts_with('['))?.rsplit('/').next()?;
    Some((interpreter.into(), words.map(String::from).collect()))
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether this process's own stdout or stderr has been sent to `path`.
pub fn is_own_output(path: &Path) -> bool {
    let id = |facts: FileFacts| (facts.device, facts.inode);
    let file = path.metadata().ok().and_then(|found| facts(path, &found)).map(id);
    [facts_of_open(&io::stdout()), facts_of_open(&io::stderr())]
        .into_iter()
        .flatten()
        .any(|stream| Some(id(stream)) == file)
}

pub fn is_disk_full(folder: &Path) -> bool {
    free_bytes(folder) == Some(0)
}

/// A tool that has found the disk full often removes its files before it ends, which frees a little.
pub fn is_disk_nearly_full(folder: &Path) -> bool {
    const LITTLE_ROOM: u64 = 16 << 20;
    free_bytes(folder).is_some_and(|free| free < LITTLE_ROOM)
}

fn free_bytes(folder: &Path) -> Option<u64> {
    // A share's name must end in a separator.
    let (name, mut free) =
        (Vec::from_iter(folder.join("").as_os_str().encode_wide().chain([0])), 0);
    // SAFETY: the name is live, and it writes only the one figure.
    checked(unsafe {
        GetDiskFreeSpaceExW(
            name.as_ptr(),
            &raw mut free,
            std::ptr::null_mut(),
            std::ptr::null_mut(),
        )
    })
    .ok()?;
    Some(free)
}

/// A program names its DLLs without their paths.
pub fn loaded_libraries(_binary: &Path) -> String {
    String::new()
}

/// Most users may not make links, and get a copy.
pub fn link_to(target: &Path, link: &Path) -> io::Result<()> {
    let (original, spelled) = (folder_of(link).join(target), PathBuf::from_iter(target));
    if link.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let _ =
        if original.is_dir() { symlink_dir(spelled, link) } else { symlink_file(spelled, link) };
    if link.is_symlink() {
        return Ok(());
    }
    copy_tree(&original, link, &Cancel::default())
        .map_err(|error| io::Error::other(error.to_string()))
}

/// As Unix would say who may do what with it.
pub fn mode_of(found: &Metadata) -> u32 {
    if found.is_file() && found.permissions().readonly() { 0o555 } else { 0o755 }
}

/// Pipes have no place among the files here.
pub fn is_channel(_found: &Metadata) -> bool {
    false
}

/// Whether it belongs to the system, for a user whose own files are at `root`.
pub fn is_installed(path: &Path, root: &Path) -> bool {
    let mut tops = ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)"]
        .into_iter()
        .filter_map(std::env::var_os);
    !path.starts_with(root) && tops.any(|top| path.starts_with(top))
}
