//! Which local files a program is made of.
//!
//! This reads no grammar: it follows every name, on a line that could import, that is a file
//! nearby. Finding too much costs a rebuild or a copy; finding too little would run stale code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::Config;
use crate::discover::is_skipped_folder;
use crate::files::{self, extension, folder_of};
use crate::text::Content;

/// `start` and all that it imports, directly or not.
pub fn reachable(start: &Path, include_folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = vec![files::absolute(start)];
    let mut next = 0;
    while let Some(file) = found.get(next).cloned() {
        next += 1;
        let own =
            [folder_of(&file), &file.with_extension(""), folder_of(&found[0])].map(Path::to_owned);
        let folders: BTreeSet<_> =
            own.iter().chain(include_folders).filter(|folder| folder.is_dir()).collect();
        for name in imported_names(&file) {
            let candidates =
                folders.iter().flat_map(|folder| spellings(folder, &name, extension(&file)));
            for path in candidates.filter(|path| path.is_file()).map(|path| files::absolute(&path))
            {
                if !found.contains(&path) {
                    found.push(path);
                }
            }
        }
    }
    found
}

/// A file's text, unless it is binary or far too large to be source code.
pub fn text_of(file: &Path) -> Option<String> {
    let content = Content::open(file).ok().filter(|content| content.len() < 8 << 20)?;
    let bytes = content.bytes().ok().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn imported_names(file: &Path) -> BTreeSet<String> {
    let text = text_of(file).unwrap_or_default();
    let signs: &[&str] = match extension(file) {
        "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "inc" => &["#"],
        "rs" => &["mod ", "include", "path"],
        "js" | "mjs" | "cjs" => &["require", "import", "from"],
        "go" => &["import", "embed"],
        "in" | "out" | "ans" | "txt" | "json" => &[],
        _ => &[""],
    };
    let mut names = BTreeSet::new();
    for line in text.lines().filter(|line| signs.iter().any(|sign| line.contains(sign))) {
        let is_python_code = extension(file) == "py" && !line.contains("import");
        let words = line
            .split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c))
            .filter(|_| !is_python_code);
        let quoted = ['"', '\''].into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2));
        // `$DIR/sol.py` and `Helper.run` each name a file by one of their ends.
        let forms = words
            .chain(quoted)
            .flat_map(|name| [Some(name), name.rsplit('/').next(), name.split('.').next()]);
        let is_local = |name: &&str| {
            (1..200).contains(&name.len()) && (!name.starts_with('/') || signs == ["#"])
        };
        names.extend(forms.flatten().filter(is_local).map(String::from));
    }
    names
}

fn spellings(folder: &Path, name: &str, extension: &str) -> Vec<PathBuf> {
    let module = folder.join(name.trim_start_matches('.').replace('.', "/"));
    let mut paths = vec![folder.join(name)];
    match extension {
        "py" => {
            // `from package import name` may mean any of the package's files.
            paths.push(module.with_extension("py"));
            let is_package = module != folder && module.is_dir();
            paths.extend(
                is_package
                    .then(|| project_files(&module))
                    .into_iter()
                    .flatten()
                    .filter(|path| files::extension(path) == "py"),
            );
        }
        "rs" => paths.extend([module.with_extension("rs"), module.join("mod.rs")]),
        "js" | "mjs" | "cjs" => paths
            .extend([".js", ".json", "/index.js"].map(|end| folder.join(format!("{name}{end}")))),
        "" | "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "go" | "kt" => {}
        _ => paths.push(module.with_extension(extension)),
    }
    paths
}

pub const INCLUDE_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

/// The folders of a compiler's `-I` flags, also those in an `@FILE`, and of its environment.
pub fn include_folders(build: &[String], folder: &Path) -> Vec<PathBuf> {
    let filed =
        |word: &String| shell_words::split(&text_of(&folder.join(word.strip_prefix('@')?))?).ok();
    let build: Vec<_> =
        build.iter().flat_map(|word| filed(word).unwrap_or_else(|| vec![word.clone()])).collect();
    let variables = INCLUDE_VARIABLES.into_iter().filter_map(std::env::var_os);
    let inherited = variables
        .flat_map(|paths| Vec::from_iter(std::env::split_paths(&paths)))
        .map(|path| folder.join(path));
    let value = |(at, word): (usize, &String)| {
        let rest = ["-I", "-iquote", "-isystem"].iter().find_map(|flag| word.strip_prefix(flag))?;
        Some(folder.join(if rest.is_empty() { build.get(at + 1)? } else { rest }))
    };
    build.iter().enumerate().filter_map(value).chain(inherited).collect()
}

/// The existing files and folders that a command's words name, also as `--flag=PATH` or `A:B`.
pub fn named_by(words: &[String], folder: &Path) -> Vec<PathBuf> {
    let pieces = words
        .iter()
        .flat_map(|word| word.trim_start_matches('@').split(['=', ':']))
        .filter(|piece| !piece.is_empty());
    let paths = pieces.map(|piece| files::absolute(&folder.join(piece)));
    paths.filter(|path| path.is_file() || path.is_dir()).collect()
}

/// Everything under `folder` that an unknown build step might read.
pub fn all_in(folder: &Path, config: &Config) -> Vec<PathBuf> {
    project_files(folder).filter(|path| is_code(path, config)).collect()
}

pub fn is_code(path: &Path, config: &Config) -> bool {
    let is_recipe = path.ends_with("Makefile") || path.ends_with("CMakeLists.txt");
    is_recipe
        || config.language_of(path).is_some()
        || ["h", "hh", "hpp", "toml", "sh"].contains(&extension(path))
}

/// The files at or under `root`, outside the folders that discovery skips.
pub fn project_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries =
        walk.filter_entry(|entry| entry.depth() == 0 || !is_skipped_folder(entry.file_name()));
    entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}
