//! Writing down the paths in an observed program's calls.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use super::calls::{Meaning, meaning_of};
use super::listener::{Reply, Request};
use crate::os::accesses::{Access, Accesses, Found, Gap, Hindrance, Way, is_in_a_runtime_cache};
use crate::support::paths::folder_of;

/// Of all the paths together. A warden must stay small.
const MOST_BYTES: usize = 8 << 20;
/// These take about a tenth of a second.
const HARMLESS_CALLS: usize = 10_000;
/// The kernel's own limits.
const MOST_LINKS: usize = 40;
const MOST_INTERPRETERS: usize = 5;
const LONGEST_FIRST_LINE: u64 = 256;
const SETS_AN_ID: u32 = 0o6000;
const WRITING_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

pub struct Log {
    /// The folders that will have changed or gone before the list is looked at.
    fleeting: Vec<PathBuf>,
    noted: HashSet<(OsString, Way)>,
    /// The links among these may not last either.
    written: HashSet<PathBuf>,
    bytes: usize,
    calls: usize,
    pub accesses: Accesses,
}

impl Log {
    pub fn new(fleeting: &[OsString]) -> Self {
        Self {
            fleeting: fleeting.iter().map(PathBuf::from).collect(),
            noted: HashSet::new(),
            written: HashSet::new(),
            bytes: 0,
            calls: 0,
            accesses: Accesses::default(),
        }
    }

    pub fn note(&mut self, request: &Request) -> Reply {
        self.calls += 1;
        if self.calls > HARMLESS_CALLS {
            self.hinder(Hindrance::Slowed);
        }
        let meaning = request.call().map_or(Some(Meaning::Escapes), meaning_of);
        if let Some(Err(error)) = meaning.map(|meaning| self.follow(request, meaning)) {
            // With these, the call fails too, or its process has gone.
            if !matches!(error.raw_os_error(), Some(libc::EFAULT | libc::ENOENT | libc::ESRCH)) {
                self.leave_gap(Gap::Untraceable);
            }
        }
        match meaning {
            Some(Meaning::MakesARing) => Reply::Return(libc::ENOSYS),
            _ => Reply::GoOn,
        }
    }

    fn follow(&mut self, request: &Request, meaning: Meaning) -> io::Result<()> {
        match meaning {
            Meaning::Uses(uses) => {
                for &(place, way) in uses {
                    request.path_at(place)?.into_iter().for_each(|path| self.add(&path, way));
                }
            }
            Meaning::Opens(place) => {
                self.open(request.path_at(place)?, request.argument(place.next()) as i32)
            }
            Meaning::OpensByStructure(place) => {
                let [flags] = numbers_at(request, 2)?;
                self.open(request.path_at(place)?, flags as i32)
            }
            Meaning::Executes(place) => self.execute(request.path_at(place)?, request)?,
            Meaning::Lists => {
                self.add(&request.link_to(request.argument(0) as i32).read_link()?, Way::Listed)
            }
            Meaning::Connects => self.connect(request)?,
            Meaning::MakesASocket => {
                let kind = request.argument(1) as i32 & !(libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK);
                if kind != libc::SOCK_STREAM {
                    self.leave_gap(Gap::Talked);
                }
            }
            Meaning::Talks => self.leave_gap(Gap::Talked),
            Meaning::Escapes => self.leave_gap(Gap::Untraceable),
            Meaning::MakesARing | Meaning::Filters => self.hinder(Hindrance::Refused),
            Meaning::HandlesASignal => {
                let [handler, flags] = numbers_at(request, 1)?;
                if handler > libc::SIG_IGN as u64 && flags as i32 & libc::SA_RESTART == 0 {
                    self.hinder(Hindrance::Interruptible);
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, path: Option<PathBuf>, flags: i32) {
        let Some(path) = path else { return };
        let starts_empty =
            flags & (libc::O_TRUNC | libc::O_EXCL) != 0 && flags & WRITING_FLAGS != 0;
        if flags & libc::O_ACCMODE != libc::O_WRONLY && !starts_empty {
            self.add(&path, Way::Read);
        }
        if flags & WRITING_FLAGS != 0 {
            self.add(&path, Way::Written);
        }
    }

    /// The kernel opens a script's interpreter by itself.
    fn execute(&mut self, mut next: Option<PathBuf>, request: &Request) -> io::Result<()> {
        for _ in 0..MOST_INTERPRETERS {
            let Some(path) = next else { break };
            self.add(&path, Way::Read);
            // A file that the kernel makes up claims to be empty, and reading it may block.
            let Some(file) =
                path.metadata().ok().filter(|found| found.is_file() && found.len() > 0)
            else {
                break;
            };
            if crate::os::files::mode_of(&file) & SETS_AN_ID != 0 {
                self.hinder(Hindrance::Refused);
            }
            next = interpreter_of(&path)
                .map(|path| request.path_from(libc::AT_FDCWD, path))
                .transpose()?;
        }
        Ok(())
    }

    /// The C library tries the sockets of services that most systems lack.
    fn connect(&mut self, request: &Request) -> io::Result<()> {
        let mut address = [0; size_of::<libc::sockaddr_un>()];
        let len = address.len().min(request.argument(2) as usize);
        request.read(request.argument(1), &mut address[..len])?;
        let (family, rest) = address.split_at(size_of::<libc::sa_family_t>());
        let name = rest.split(|&byte| byte == 0).next().unwrap_or_default();
        let path = request.path_from(libc::AT_FDCWD, OsStr::from_bytes(name).into())?;
        let is_local = *family == (libc::AF_UNIX as libc::sa_family_t).to_ne_bytes();
        if is_local && !name.is_empty() && !path.exists() {
            self.add(&path, Way::Tested);
        } else {
            self.leave_gap(Gap::Talked);
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, way: Way) {
        let Some(path) = self.lasting_spelling(path).filter(|path| !is_in_a_runtime_cache(path))
        else {
            return;
        };
        if self.bytes > MOST_BYTES || path.to_str().is_none() {
            return self.leave_gap(Gap::Untraceable);
        }
        if !self.noted.insert((path.clone().into(), way)) {
            return;
        }
        self.bytes += path.as_os_str().len();
        if way == Way::Written {
            self.written.insert(path.clone());
        }
        let access = Access::now(path, way);
        let is_its_own = self.is_fleeting(&access.path);
        match access.glance.found {
            Found::Device => {}
            Found::Channel if matches!(way, Way::Read | Way::Written) && !is_its_own => {
                self.leave_gap(Gap::Talked)
            }
            _ => self.accesses.list.push(access),
        }
    }

    fn is_fleeting(&self, path: &Path) -> bool {
        self.fleeting.iter().any(|folder| path.starts_with(folder))
    }

    fn may_not_last(&self, path: &Path) -> bool {
        self.is_fleeting(path) || self.written.contains(path)
    }

    /// The same place by a way that leads through no link or `..` that may not last. There is none
    /// for what the kernel makes up as it is read.
    fn lasting_spelling(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        'links: for _ in 0..MOST_LINKS {
            let mut place = PathBuf::new();
            let mut parts = path.components();
            while let Some(part) = parts.next() {
                if part == Component::ParentDir
                    && self.may_not_last(&place)
                    && place.is_dir()
                    && !place.is_symlink()
                {
                    place.pop();
                    continue;
                }
                place.push(part);
                let is_the_processes_folder = place.starts_with("/proc")
                    && (place.ends_with("cwd") || place.ends_with("root"));
                if (is_the_processes_folder || self.may_not_last(&place))
                    && let Ok(target) = place.read_link()
                {
                    path = folder_of(&place).join(target).join(parts.as_path());
                    continue 'links;
                }
            }
            let is_made_up = ["/proc", "/sys", "/dev"].iter().any(|top| place.starts_with(top));
            return (!is_made_up || place.starts_with("/dev/shm")).then_some(place);
        }
        None
    }

    fn leave_gap(&mut self, gap: Gap) {
        self.accesses.gap.get_or_insert(gap);
    }

    fn hinder(&mut self, hindrance: Hindrance) {
        self.accesses.hindrance = self.accesses.hindrance.max(hindrance);
    }
}

/// The start of the structure that this argument points to.
fn numbers_at<const N: usize>(request: &Request, place: usize) -> io::Result<[u64; N]> {
    let mut numbers = [[0; size_of::<u64>()]; N];
    request.read(request.argument(place), numbers.as_flattened_mut())?;
    Ok(numbers.map(u64::from_ne_bytes))
}

fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let mut start = Vec::new();
    std::fs::File::open(script).ok()?.take(LONGEST_FIRST_LINE).read_to_end(&mut start).ok()?;
    let mut words = start.strip_prefix(b"#!")?.split(|byte| b" \t\n".contains(byte));
    words.find(|word| !word.is_empty()).map(|word| OsStr::from_bytes(word).into())
}
