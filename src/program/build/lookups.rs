//! Where a build looked, for a system that does not report that.
//!
//! A toolchain does not say where it looked in vain. Yet a new file there may hide one that was
//! used, join a Go package, or answer `__has_include`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::os::Way;
use crate::support::paths;
use crate::support::text::Content;

/// A header in `__has_include`, or in a macro that may be given to it.
const TESTED_HEADER: &str =
    r#"(?-u)(?:__has_include\w*\s*\(|#\s*define\s+\w+)\s*[<"]([^>"\n]+)[>"]"#;
const QUOTED_HEADER: &str = r#"(?-u)#\s*include\s*"([^"\n]+)""#;
const SOURCE_BYTES_SEARCHED: u64 = 16 << 20;

/// The places where a build looks for files by name.
pub struct SearchPlaces<'a> {
    pub source: &'a Path,
    pub folders: Vec<PathBuf>,
}

/// What is known of a build's lookups once it has run.
#[derive(Default)]
pub struct Lookups {
    /// Where the compiler looks without being told to.
    pub system_folders: Vec<PathBuf>,
    /// The headers that a source asks for or about, as it spells them or by their full paths.
    pub tested_headers: BTreeSet<PathBuf>,
}

impl Lookups {
    pub fn add_tested_headers(&mut self, inputs: &BTreeSet<PathBuf>) {
        let is_system =
            |path: &Path| self.system_folders.iter().any(|folder| path.starts_with(folder));
        let read = |path: &PathBuf| {
            Content::open(path)
                .and_then(|file| file.read(0..SOURCE_BYTES_SEARCHED).map(Vec::from))
                .ok()
        };
        let own_files = inputs.iter().filter(|path| !is_system(path));
        let texts = Vec::from_iter(own_files.filter_map(|path| Some((path, read(path)?))));
        let has_tests = texts.iter().any(|(_, text)| text.contains_str("__has_include"));
        let patterns = [QUOTED_HEADER].into_iter().chain(has_tests.then_some(TESTED_HEADER));
        for pattern in patterns.map(|pattern| Regex::new(pattern).expect("the pattern is valid")) {
            for (path, text) in &texts {
                for found in pattern.captures_iter(text) {
                    // A header in quotes is first looked for beside the file that names it.
                    let header = found[1].to_path_lossy().into_owned();
                    let beside = paths::folder_of(path).join(&header);
                    // GCC prefers a precompiled one there, and does not report it.
                    self.tested_headers.extend([
                        beside.with_added_extension("gch"),
                        beside,
                        header,
                    ]);
                }
            }
        }
    }

    /// Where a build which read these `inputs` may have looked.
    pub fn places(&self, inputs: &BTreeSet<PathBuf>, places: &SearchPlaces) -> Vec<(PathBuf, Way)> {
        let imported = Vec::from_iter(inputs.iter().filter(|input| *input != places.source));
        let is_local =
            |input: &&PathBuf| places.folders.iter().any(|folder| input.starts_with(folder));
        let mut own_folders: BTreeSet<&Path> =
            places.folders.iter().map(PathBuf::as_path).collect();
        own_folders.extend(inputs.iter().filter(is_local).map(|input| paths::folder_of(input)));

        let mut ways = ways_to(&imported);
        ways.insert(Path::new(""));
        let searched =
            own_folders.into_iter().chain(self.system_folders.iter().map(PathBuf::as_path));
        let (mut folders, mut tested) = (BTreeSet::new(), BTreeSet::new());
        for folder in searched {
            folders.extend(ways.iter().map(|way| folder.join(way)));
            tested.extend(self.tested_headers.iter().map(|header| folder.join(header)));
        }
        let listed = folders.into_iter().map(|folder| (folder, Way::Listed));
        listed.chain(tested.into_iter().map(|header| (header, Way::Tested))).collect()
    }
}

/// The folders that an import of one of these files may have spelled before its name: for
/// `/a/b/k.h` those are none, `b` and `a/b`.
fn ways_to<'a>(files: &[&'a PathBuf]) -> HashSet<&'a Path> {
    let folders: HashSet<&Path> = files.iter().map(|file| paths::folder_of(file)).collect();
    let ways = |folder: &'a Path| {
        folder.ancestors().filter_map(move |above| folder.strip_prefix(above).ok())
    };
    folders.into_iter().flat_map(ways).collect()
}
