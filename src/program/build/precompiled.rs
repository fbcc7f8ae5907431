//! Precompiling `bits/stdc++.h`, which is most of the time that g++ spends on a contest solution.
//!
//! That takes longer than a plain build, so it is done only for many sources at once, or when one
//! is built for a second time, which shows that somebody is editing it. GCC checks a precompiled
//! header against each build's flags, and reads the real one if they differ. It is only ever a
//! help: a build that fails with it is made again without it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::bytes::Regex;

use super::steps::{Step, StepRunner};
use super::toolchain::{self, Toolchain};
use crate::os;
use crate::os::files::Stamp;
use crate::program::command::placeholders::fill;
use crate::program::source::named::{ProgramSource, SourceFile};
use crate::support::IS_WINDOWS;
use crate::support::digest::digest;
use crate::support::text::encoding;
use crate::support::{files, paths};

/// Each takes 100 to 200 MB.
const MOST_HEADERS: usize = 3;
const MOST_MARKS: usize = 1000;
const PRECOMPILED: &str = "bits/stdc++.h.gch";
/// GCC opens this in place of the precompiled one if the flags differ, or on a second `#include`.
const FORWARDER: &str = "bits/stdc++.h";
/// The stamps of the precompiled header, and of all that it was made from.
const STAMPS: &str = "stamps.json";
/// Nothing but comments may come first, since a macro or a pragma would change what the header means.
static STARTS_WITH_THE_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?s-u)\A(\s|//[^\n\\]*\n|/\*([^*]|\*+[^*/])*\*+/)*#\s*include\s*<bits/stdc\+\+\.h>";
    Regex::new(pattern).expect("the pattern is valid")
});
/// With any of these, something may come before the header, or take the place of the system's.
const INTRUSIVE_FLAGS: [&str; 3] = ["-i", "--include", "-nostdinc"];
/// Each is followed by a folder of the user's own headers.
const FOLDER_FLAGS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];
const OTHER_FLAGS_WITH_A_VALUE: [&str; 5] = ["-D", "-U", "-o", "-l", "-L"];
const SEARCH_VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// Whether the other builds of a run would use the header too.
#[derive(Clone, Copy, PartialEq)]
pub enum HeaderUse {
    Own,
    Shared,
}

pub fn could_use_precompiled_header(source: &ProgramSource) -> bool {
    let ProgramSource::File(file) = source else {
        return matches!(source, ProgramSource::Tree);
    };
    encoding::read(&file.path).is_ok_and(|text| HeaderBuild::of(file, &text).is_some())
}

/// A folder to add to the compiler's search path.
pub struct PrecompiledHeader {
    pub folder: PathBuf,
    /// The headers that it stands for.
    pub made_from: Vec<PathBuf>,
}

impl PrecompiledHeader {
    /// One for this source, if it is ready or worth making. `compiler` tells this compiler from any other.
    pub fn find(
        source: &SourceFile,
        text: &[u8],
        compiler: &str,
        header_use: HeaderUse,
        steps: &mut StepRunner,
    ) -> Option<Self> {
        let HeaderBuild { command, own_folders } = HeaderBuild::of(source, text)?;
        let cache = os::files::user_cache_folder()?.join("caserun");
        let key = digest([compiler, &command.join(" ")]);
        let folder = cache.join("headers").join(&key);
        let header = Self::kept_in(&folder).or_else(|| {
            let is_edited = is_seen_again(&source.path, &cache) && std::env::var_os("CI").is_none();
            if !is_edited && header_use == HeaderUse::Own {
                return None;
            }
            // A build that has waited here finds the header made.
            let _lock = files::lock(&cache.join("locks").join(&key), steps.cancel).ok()?;
            Self::kept_in(&folder).or_else(|| Self::make(command, &folder, steps))
        })?;
        if header.is_hidden_by(&own_folders, source, steps)? {
            return None;
        }
        let _ = fs::File::open(&folder).and_then(|opened| opened.set_modified(SystemTime::now()));
        keep_newest(&cache.join("headers"), MOST_HEADERS);
        Some(header)
    }

    /// Whether a plain build would read one of the user's headers in place of one that this stands for.
    fn is_hidden_by(
        &self,
        own_folders: &[PathBuf],
        source: &SourceFile,
        steps: &mut StepRunner,
    ) -> Option<bool> {
        if own_folders.is_empty() {
            return Some(false);
        }
        let query = Toolchain::Cc.search_path_query(&source.language.build[0])?;
        let answer = steps.run_once(&query, &source.setup.folder, FORWARDER).ok()?;
        let system = toolchain::search_path(&answer.printed);
        let mut names = self
            .made_from
            .iter()
            .flat_map(|file| system.iter().filter_map(|folder| file.strip_prefix(folder).ok()));
        Some(
            system.is_empty()
                || names.any(|name| own_folders.iter().any(|folder| folder.join(name).is_file())),
        )
    }

    fn kept_in(folder: &Path) -> Option<Self> {
        let stamps: BTreeMap<PathBuf, Stamp> =
            serde_json::from_slice(&fs::read(folder.join(STAMPS)).ok()?).ok()?;
        if !stamps.iter().all(|(path, stamp)| Stamp::of(path).as_ref() == Some(stamp)) {
            return None;
        }
        let made_from = stamps.into_keys().filter(|path| !path.starts_with(folder)).collect();
        Some(Self { folder: folder.into(), made_from })
    }

    fn make(command: Vec<String>, folder: &Path, steps: &mut StepRunner) -> Option<Self> {
        let write = |name, text: &[u8]| {
            os::files::replace(&folder.join(name), &|out| out.write_all(text)).ok()
        };
        write("stub.h", b"#include <bits/stdc++.h>\n")?;
        write(FORWARDER, b"#pragma GCC system_header\n#include_next <bits/stdc++.h>\n")?;
        let draft = files::draft_for(&folder.join(PRECOMPILED)).ok()?;
        let notes = os::files::scratch_folder().ok()?;
        (steps.announce)("precompiling bits/stdc++.h, once, to make later builds quicker");
        let mut argv = Vec::from_iter(command.into_iter().map(OsString::from));
        argv.extend(["-x", "c++-header", "stub.h", "-o"].map(OsString::from));
        argv.push(draft.path().into());
        let env = toolchain::listening_variables(notes.path());
        let output = steps.run(Step { argv, folder, env, engine: FORWARDER }).ok()?;
        let read = Toolchain::Cc.files_read(notes.path(), &[]);
        if !output.is_success() || !read.is_complete {
            return None;
        }
        draft.persist(folder.join(PRECOMPILED)).ok()?;
        let paths = read.files.into_iter().chain([PRECOMPILED, FORWARDER].map(PathBuf::from));
        let stamped =
            |path: PathBuf| Some((paths::resolve(folder, &path), Stamp::of(&folder.join(path))?));
        let stamps: BTreeMap<_, _> = paths.map(stamped).collect::<Option<_>>()?;
        write(STAMPS, &serde_json::to_vec(&stamps).ok()?)?;
        Self::kept_in(folder)
    }
}

/// Whether this source has been built before. From now on it has.
fn is_seen_again(source: &Path, cache: &Path) -> bool {
    let mark = cache.join("seen").join(digest([source.as_os_str().as_encoded_bytes()]));
    let is_seen = mark.exists();
    if !is_seen {
        let _ = files::create(&mark, &|_| Ok(()));
        keep_newest(&cache.join("seen"), MOST_MARKS);
    }
    is_seen
}

/// How the header is made for one source's build.
struct HeaderBuild {
    /// The build's compiler and flags, without its folders, so that all projects share one header.
    command: Vec<String>,
    own_folders: Vec<PathBuf>,
}

impl HeaderBuild {
    /// Absent unless the header can stand in for the real one.
    fn of(source: &SourceFile, text: &[u8]) -> Option<Self> {
        let (compiler, words) = source.language.build.split_first()?;
        let mut build = Self { command: vec![compiler.clone()], own_folders: Vec::new() };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let takes_the_next =
                FOLDER_FLAGS.iter().chain(&OTHER_FLAGS_WITH_A_VALUE).any(|flag| word == flag);
            let word =
                if takes_the_next { format!("{word}{}", words.next()?) } else { word.clone() };
            let starts_with_any = |flags: &[&str]| flags.iter().any(|flag| word.starts_with(flag));
            if let Some(folder) = FOLDER_FLAGS.iter().find_map(|flag| word.strip_prefix(flag)) {
                let folder = fill(folder, &[("{source_dir}", paths::folder_of(&source.path))]);
                build.own_folders.push(source.setup.folder.join(folder));
            } else if word.contains('{') || starts_with_any(&["-o", "-l", "-L", "-Wl"]) {
                continue;
            } else if !word.starts_with('-') || starts_with_any(&INTRUSIVE_FLAGS) {
                // A word of its own may be a flag's value or another source, and nothing here can tell which.
                return None;
            } else {
                build.command.push(word);
            }
        }
        // MinGW's compilers crash on a precompiled header of this size.
        let is_usable = !IS_WINDOWS
            && compiler.rsplit('/').next().is_some_and(|name| name.starts_with("g++"))
            && SEARCH_VARIABLES.iter().all(|name| std::env::var_os(name).is_none())
            && build.own_folders.iter().all(|folder| !folder.join(FORWARDER).exists())
            && source.others.is_empty()
            && STARTS_WITH_THE_HEADER.is_match(text);
        is_usable.then_some(build)
    }
}

fn keep_newest(folder: &Path, most: usize) {
    let mut entries = Vec::from_iter(files::entries_of(folder));
    entries.sort_by_cached_key(|entry| {
        std::cmp::Reverse(entry.metadata().and_then(|found| found.modified()).ok())
    });
    for old in entries.iter().skip(most) {
        let _ = fs::remove_file(old.path()).or_else(|_| fs::remove_dir_all(old.path()));
    }
}
