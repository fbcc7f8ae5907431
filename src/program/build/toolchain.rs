//! Asking a compiler which files it read.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf, is_separator};

use bstr::ByteSlice;

use crate::program::reads::variables::Variables;
use crate::support::paths;

/// Variables that change what a compiler finds or makes.
pub const BUILD_VARIABLES: [&str; 12] = [
    "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "CLASSPATH",
    "JDK_JAVAC_OPTIONS", "GOFLAGS", "GOPATH", "GOWORK", "GOEXPERIMENT", "CGO_CFLAGS",
    "CGO_LDFLAGS",
];

/// The starts of the names of the others that the known toolchains read.
const OTHER_VARIABLES: [&str; 13] = [
    "PATH", "LD_", "GCC_", "COMPILER_PATH", "SDKROOT", "SOURCE_DATE_EPOCH", "RUST", "GO", "CGO_",
    "CC", "JAVA_", "_JAVA_", "JDK_",
];
/// Older linkers refuse this.
pub const LINKER_FLAG: &str = "--dependency-file";
const GCC_HEADERS: &str = "gcc-headers.d";
const CLANG_HEADERS: &str = "clang-headers.txt";
const LINKER_INPUTS: &str = "linker.d";
const RUSTC_INPUTS: &str = "rustc.d";

/// Prints each file of each package that is not the standard library's, a line each.
const GO_FILES: &str = "{{if not .Standard}}{{$d := .Dir}}\
    {{range .GoFiles}}{{$d}}/{{.}}\n{{end}}{{range .IgnoredGoFiles}}{{$d}}/{{.}}\n{{end}}\
    {{range .CgoFiles}}{{$d}}/{{.}}\n{{end}}{{range .CFiles}}{{$d}}/{{.}}\n{{end}}\
    {{range .HFiles}}{{$d}}/{{.}}\n{{end}}{{range .SFiles}}{{$d}}/{{.}}\n{{end}}\
    {{range .EmbedFiles}}{{$d}}/{{.}}\n{{end}}{{with .Module}}{{.GoMod}}\n{{end}}{{end}}";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Toolchain {
    /// GCC or Clang.
    Cc,
    Rustc,
    Javac,
    Go,
    /// Any other program, such as a wrapper script, which may read anything.
    Other,
}

/// What a toolchain said about one build. Paths are as it spelled them.
#[derive(Default)]
pub struct FilesRead {
    pub files: BTreeSet<PathBuf>,
    /// The environment variables that were compiled in.
    pub variables: Vec<String>,
    /// Whether these are all that it read.
    pub is_complete: bool,
}

/// Whether this compiler takes only the main file, and follows its imports.
pub fn finds_other_sources(program: &str) -> bool {
    Toolchain::of(program) == Toolchain::Rustc
        || program.ends_with("fpc")
        || program.ends_with("ghc")
}

impl Toolchain {
    /// Known by the program's name, which may carry a target and a version: `x86_64-linux-gnu-g++-12`.
    pub fn of(program: &str) -> Self {
        let name = program.rsplit(is_separator).next().unwrap_or_default().trim_end_matches(".exe");
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        match name.rsplit('-').next().unwrap_or_default() {
            "cc" | "c++" | "gcc" | "g++" | "clang" | "clang++" => Self::Cc,
            "rustc" => Self::Rustc,
            "javac" => Self::Javac,
            "go" => Self::Go,
            _ => Self::Other,
        }
    }

    /// The flags that make it write down what it reads, in the folder `notes` or in its output.
    pub fn flags(self, notes: &Path) -> Vec<OsString> {
        let with_path = |flag: &str, name| {
            let mut word = OsString::from(flag);
            word.push(notes.join(name));
            word
        };
        match self {
            // Apple's linker lacks it, and so do many on Windows.
            Self::Cc if std::env::consts::OS != "linux" => Vec::new(),
            Self::Cc => {
                vec!["-Xlinker".into(), with_path(&format!("{LINKER_FLAG}="), LINKER_INPUTS)]
            }
            Self::Rustc => vec![with_path("--emit=link,dep-info=", RUSTC_INPUTS)],
            Self::Javac => vec!["-verbose".into(), "-J-Duser.language=en".into()],
            Self::Go | Self::Other => Vec::new(),
        }
    }

    /// Those that it may have read, given the ones that it said were compiled in.
    pub fn variables(self, compiled_in: Vec<String>) -> Variables {
        let usual = BUILD_VARIABLES.into_iter().chain(OTHER_VARIABLES).map(String::from);
        match self {
            Self::Other => Variables::All,
            _ => Variables::StartingWith(usual.chain(compiled_in).collect()),
        }
    }

    /// Whether it asks for the size of every file in a folder that it lists, though it opens each one that
    /// it uses.
    pub fn measures_what_it_lists(self) -> bool {
        matches!(self, Self::Javac | Self::Go)
    }

    /// For a toolchain that answers apart from the build: the arguments that ask it.
    pub fn query(self, source: &Path) -> Option<Vec<OsString>> {
        let words = ["list", "-deps", "-f", GO_FILES].map(OsString::from);
        (self == Self::Go).then(|| words.into_iter().chain([source.into()]).collect())
    }

    /// For GCC and Clang: the command that prints the folders in which they look for headers.
    pub fn search_path_query(self, compiler: &str) -> Option<[&str; 5]> {
        let language = if compiler.contains("++") { "-xc++" } else { "-xc" };
        (self == Self::Cc).then_some([compiler, language, "-E", "-v", "-"])
    }

    /// `printed` is the output of the query, or else of the build.
    pub fn files_read(self, notes: &Path, printed: &[u8]) -> FilesRead {
        let note = |name| std::fs::read(notes.join(name)).ok();
        let mut said = FilesRead::default();
        let (gcc, clang) = (note(GCC_HEADERS), note(CLANG_HEADERS));
        said.files.extend(gcc.iter().flat_map(|rules| make_prerequisites(rules)));
        said.files.extend(clang.iter().flat_map(|listed| lines(listed).map(path_of)));
        match self {
            Self::Cc => {
                said.files.extend(note(LINKER_INPUTS).iter().flat_map(|rules| make_targets(rules)));
                said.is_complete = gcc.is_some() || clang.is_some();
            }
            Self::Rustc => {
                let rules = note(RUSTC_INPUTS).unwrap_or_default();
                said.files.extend(make_targets(&rules));
                said.variables.extend(lines(&rules).filter_map(rustc_variable));
                said.is_complete = !rules.is_empty();
            }
            Self::Javac => {
                said.files.extend(lines(printed).filter_map(javac_loaded));
                said.is_complete = lines(printed).any(|line| line.starts_with(b"[total "));
            }
            Self::Go => {
                said.files.extend(lines(printed).map(path_of).filter(|path| path.is_absolute()));
                said.is_complete = !said.files.is_empty();
            }
            Self::Other => {}
        }
        said
    }

    /// The build's output without what [`Self::flags`] added to it.
    pub fn messages(self, printed: &[u8]) -> Vec<u8> {
        let is_progress =
            |line: &[u8]| line.starts_with(b"[") && line.trim_ascii_end().ends_with(b"]");
        let all = printed.split_inclusive(|&byte| byte == b'\n');
        all.filter(|line| self != Self::Javac || !is_progress(line)).flatten().copied().collect()
    }
}

/// The variables that make GCC and Clang list headers. They also work through wrappers and `make`.
pub fn listening_variables(notes: &Path) -> Vec<(OsString, OsString)> {
    let mut variables = vec![
        ("CC_PRINT_HEADERS".into(), "1".into()),
        ("CC_PRINT_HEADERS_FILE".into(), notes.join(CLANG_HEADERS).into()),
    ];
    // GCC takes what follows a space in this value for something else.
    if !notes.as_os_str().as_encoded_bytes().contains(&b' ') {
        variables.push(("SUNPRO_DEPENDENCIES".into(), notes.join(GCC_HEADERS).into()));
    }
    variables
}

/// The folders in the answer to [`Toolchain::search_path_query`], with those that do not exist yet.
pub fn search_path(printed: &[u8]) -> Vec<PathBuf> {
    let folder = |line: &[u8]| match line.strip_suffix(b"\"") {
        Some(absent) => Some(path_of(absent.rsplit_once_str("\"")?.1)),
        None => Some(path_of(line.strip_prefix(b" ")?)).filter(|path| path.is_dir()),
    };
    let folders = lines(printed).filter_map(folder).filter(|path| path.is_absolute());
    folders.map(|path| paths::tidy(&path)).collect()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines().filter(|line| !line.is_empty())
}

fn path_of(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().into_owned()
}

/// The words of a makefile's rules, with the escapes undone.
fn make_words(rules: &[u8]) -> Vec<Vec<u8>> {
    let mut words = vec![Vec::new()];
    let mut rest = rules;
    while !rest.is_empty() {
        let (byte, used) = match *rest {
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b'\r', b'\n', ..] => (None, 3),
            [b'\\', escaped @ (b' ' | b'#' | b':'), ..] => (Some(escaped), 2),
            [b'$', b'$', ..] => (Some(b'$'), 2),
            [b' ' | b'\r' | b'\n', ..] => (None, 1),
            _ => (Some(rest[0]), 1),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = &rest[used..];
    }
    words.retain(|word| !word.is_empty());
    words
}

fn make_prerequisites(rules: &[u8]) -> Vec<PathBuf> {
    let words = make_words(rules).into_iter().filter(|word| !word.ends_with(b":"));
    words.map(|word| path_of(&word)).collect()
}

/// Linkers and rustc add an empty rule for each input, on a line of its own. That is the only place
/// where a name with a space can be read, since GNU ld escapes nothing.
fn make_targets(rules: &[u8]) -> Vec<PathBuf> {
    let targets = lines(rules).filter_map(|line| line.strip_suffix(b":"));
    targets.map(|target| path_of(&make_words(target).join(&b' '))).collect()
}

/// `# env-dep:NAME=value`
fn rustc_variable(line: &[u8]) -> Option<String> {
    let setting = str::from_utf8(line).ok()?.strip_prefix("# env-dep:")?;
    setting.split('=').next().map(String::from)
}

/// `[loading lib/A.java]`, or `[loading lib.jar(/A.class)]`. The runtime's own are under `/modules`.
fn javac_loaded(line: &[u8]) -> Option<PathBuf> {
    let loaded = str::from_utf8(line).ok()?.strip_prefix("[loading ")?.strip_suffix(']')?;
    let file =
        loaded.rsplit_once(".jar(").map_or(loaded.to_owned(), |(jar, _)| format!("{jar}.jar"));
    let is_own = !file.starts_with("/modules/");
    (is_own && ["java", "class", "jar"].contains(&paths::extension(file.as_ref())))
        .then(|| file.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_toolchain_is_known_through_its_target_and_version() {
        let names = ["/usr/bin/x86_64-linux-gnu-g++-12", "clang-17", "go", "./mycc", "kotlinc"];
        let expected =
            [Toolchain::Cc, Toolchain::Cc, Toolchain::Go, Toolchain::Other, Toolchain::Other];
        assert_eq!(names.map(Toolchain::of), expected);
    }

    #[test]
    fn odd_names_survive_each_kind_of_rule() {
        let compiler = b"a.o: /usr/k.h \\\n my\\ k\\#$$.h\n";
        assert_eq!(make_prerequisites(compiler), ["/usr/k.h", "my k#$.h"].map(PathBuf::from));
        let linker = b"a.out: \\\n  my lib.a \\\n  b.o\n\nmy lib.a:\n\nb\\ c.o:\n";
        assert_eq!(make_targets(linker), ["my lib.a", "b c.o"].map(PathBuf::from));
    }

    #[test]
    fn javac_names_sources_and_jars_but_not_its_runtime() {
        let said = [
            "[loading ./lib/A.java]",
            "[loading a b.jar(/p/B.class)]",
            "[loading /modules/java.base/java/lang/Object.class]",
        ];
        let expected = [Some("./lib/A.java".into()), Some("a b.jar".into()), None];
        assert_eq!(said.map(|line| javac_loaded(line.as_bytes())), expected);
    }
}
