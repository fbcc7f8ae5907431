//! Precompiling `bits/stdc++.h`, which is most of the time that g++ spends on a contest solution.
//!
//! That takes longer than a plain build, so it is done only once a source is built for a second
//! time, which shows that somebody is editing it. GCC checks a precompiled header against each
//! build's flags, and reads the real one if they differ.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use regex::bytes::Regex;

use super::compile::Compilation;
use super::{Builder, Step};
use crate::os;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::files;

/// Each takes 100 to 200 MB.
const MOST_HEADERS: usize = 3;
const MOST_MARKS: usize = 1000;
const HEADER: &str = "bits/stdc++.h.gch";
/// Nothing but comments may come first, since a macro or a pragma would change what the header means.
const STARTS_WITH_THE_HEADER: &str =
    r"(?s-u)\A(\s|//[^\n\\]*\n|/\*([^*]|\*+[^*/])*\*+/)*#\s*include\s*<bits/stdc\+\+\.h>";
/// With any of these, the header may be one of the user's own.
const SEARCH_FLAGS: [&str; 4] = ["-I", "-i", "--include", "-nostdinc"];
const SEARCH_VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// A folder to add to the compiler's search path, if one is ready or worth making. `compiler`
/// tells this compiler from any other.
pub fn folder_for(
    compilation: &Compilation,
    compiler: &str,
    builder: &mut Builder,
) -> Result<Option<PathBuf>> {
    let Some(command) = header_command(compilation) else { return Ok(None) };
    let Some(cache) = os::files::user_cache_folder().map(|folder| folder.join("caserun")) else {
        return Ok(None);
    };
    let folder = cache.join("headers").join(digest([compiler, &command.join(" ")]));
    if !folder.join(HEADER).exists() {
        let mark = cache.join("seen").join(digest([compilation
            .source
            .path
            .as_os_str()
            .as_encoded_bytes()]));
        if !mark.exists() {
            let _ = files::create(&mark, &|_| Ok(()));
            keep_newest(&cache.join("seen"), MOST_MARKS);
            return Ok(None);
        }
        if std::env::var_os("CI").is_some() || !precompile(command, &folder, compilation, builder)?
        {
            return Ok(None);
        }
    }
    let _ = fs::File::open(&folder).and_then(|opened| opened.set_modified(SystemTime::now()));
    keep_newest(&cache.join("headers"), MOST_HEADERS);
    Ok(Some(folder))
}

/// The build's compiler and flags, if the header can stand in for the real one.
fn header_command(compilation: &Compilation) -> Option<Vec<String>> {
    let build = &compilation.source.language.build;
    let is_gcc = build[0].rsplit('/').next().is_some_and(|name| name.starts_with("g++"));
    let has_own_search =
        build.iter().any(|word| SEARCH_FLAGS.iter().any(|flag| word.starts_with(flag)))
            || SEARCH_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
    if !is_gcc
        || has_own_search
        || !compilation.source.others.is_empty()
        || !Regex::new(STARTS_WITH_THE_HEADER).ok()?.is_match(compilation.text)
    {
        return None;
    }
    let is_for_compiling = |word: &&String| {
        word.starts_with('-')
            && !word.contains('{')
            && !["-o", "-l", "-L", "-Wl"].iter().any(|flag| word.starts_with(flag))
    };
    Some(build[..1].iter().chain(build[1..].iter().filter(is_for_compiling)).cloned().collect())
}

/// Says whether the header is now there. The build goes on without it if it cannot be made.
fn precompile(
    command: Vec<String>,
    folder: &Path,
    compilation: &Compilation,
    builder: &mut Builder,
) -> Result<bool> {
    let stub = folder.join("stub.h");
    let made = files::create(&stub, &|out| out.write_all(b"#include <bits/stdc++.h>\n"))
        .and(files::make_folder(&folder.join("bits")));
    let Some(draft) = made.ok().and_then(|()| files::draft_for(&folder.join(HEADER)).ok()) else {
        return Ok(false);
    };
    (builder.announce)("precompiling bits/stdc++.h, once, to make later builds quicker");
    let mut argv = Vec::from_iter(command.into_iter().map(OsString::from));
    argv.extend(["-x".into(), "c++-header".into(), stub.into(), "-o".into(), draft.path().into()]);
    let output = builder.run(Step { argv, folder, env: Vec::new(), engine: compilation.name })?;
    Ok(output.is_success() && draft.persist(folder.join(HEADER)).is_ok())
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
