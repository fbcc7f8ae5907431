//! Landlock's part of the sandbox: which files may be opened, and which processes signalled.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::os::Confinement;
use crate::support::files::entries_of;

/// Before this version, which came with Linux 6.2, any file could be truncated.
const OLDEST_VERSION: ABI = ABI::V3;

const SYSTEM_PATHS: [&str; 18] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/snap",
    "/var/lib/ghc",
    "/var/lib/gems",
    "/proc",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm/transparent_hugepage",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/etc/ssl/openssl.cnf",
];
/// `/etc` holds keys and passwords too, so only the entries that start with one of these are read.
const SETTINGS_OF_TOOLS: [&str; 14] = [
    "ld.so.cache", "ld-musl", "localtime", "timezone", "locale.alias", "nsswitch.conf", "passwd",
    "os-release", "crypto-policies", "java", "fpc", "python3", "perl", "mono",
];

/// What programs and compilers need to read, wherever they are installed.
pub fn system_paths() -> Vec<PathBuf> {
    let settings = entries_of(Path::new("/etc")).filter(|entry| {
        SETTINGS_OF_TOOLS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    });
    SYSTEM_PATHS.into_iter().map(PathBuf::from).chain(settings.map(|entry| entry.path())).collect()
}

pub struct Landlock {
    scopes_signals: bool,
    /// The paths that the last program had as installed.
    installed: Vec<OsString>,
    /// They are kept open, since opening them again would be most of a ruleset's cost.
    opened: Vec<(PathFd, BitFlags<AccessFs>)>,
}

impl Landlock {
    pub fn of_this_kernel() -> Result<Self, String> {
        let needs = "it needs Linux 6.2 or later, with Landlock turned on";
        handling_files().map_err(|_| needs)?;
        let scoped = handling_files().and_then(|ruleset| ruleset.scope(Scope::Signal));
        Ok(Self { scopes_signals: scoped.is_ok(), installed: Vec::new(), opened: Vec::new() })
    }

    pub fn scopes_signals(&self) -> bool {
        self.scopes_signals
    }

    /// A path that does not exist is passed over. `writable` includes any temporary folders.
    pub fn ruleset(
        &mut self,
        confinement: &Confinement,
        writable: &[PathBuf],
    ) -> io::Result<OwnedFd> {
        let Confinement { installed, readable, .. } = confinement;
        if self.installed != *installed {
            self.installed.clone_from(installed);
            self.opened = installed.iter().filter_map(|path| open_to_read(path.as_ref())).collect();
        }
        let rules = self.opened.iter().map(|(file, rights)| PathBeneath::new(file, *rights));
        let make = || {
            let mut ruleset = handling_files()?;
            if self.scopes_signals {
                ruleset = ruleset.scope(Scope::Signal)?;
            }
            ruleset
                .create()?
                .add_rules(rules.map(Ok::<_, RulesetError>))?
                .add_rules(path_beneath_rules(readable, AccessFs::from_read(OLDEST_VERSION)))?
                .add_rules(path_beneath_rules(writable, scratch_rights()))?
                .add_rules(path_beneath_rules(["/dev/null"], scratch_rights()))
        };
        let ruleset: Option<OwnedFd> = make().map_err(io::Error::other)?.into();
        ruleset.ok_or(io::ErrorKind::Unsupported.into())
    }
}

fn open_to_read(path: &Path) -> Option<(PathFd, BitFlags<AccessFs>)> {
    let mut rights = AccessFs::from_read(OLDEST_VERSION);
    if !path.is_dir() {
        rights &= AccessFs::from_file(OLDEST_VERSION);
    }
    Some((PathFd::new(path).ok()?, rights))
}

/// It fails on a kernel that would enforce only a part of it.
fn handling_files() -> Result<Ruleset, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST_VERSION))
}

/// Only plain files and folders can be made. caserun itself reads a scratch folder afterwards, where
/// a link could lead it to an answer, and a pipe could make it wait for ever.
fn scratch_rights() -> BitFlags<AccessFs> {
    let special = AccessFs::MakeSym
        | AccessFs::MakeFifo
        | AccessFs::MakeSock
        | AccessFs::MakeChar
        | AccessFs::MakeBlock;
    AccessFs::from_all(OLDEST_VERSION) & !special
}
