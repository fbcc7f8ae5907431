//! Telling a build that failed for what this machine lacks, which must cost no marks.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::Language;
use crate::support::paths;
use crate::support::text::Printable;

static ABSENT_CRATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:package named|failed to download|the requirement|dependency) `([\w-]+)")
        .expect("the pattern is valid")
});
static ERROR_IN_A_SOURCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":\d+: error\b").expect("the pattern is valid"));
/// What Go, Cargo, Maven, Gradle, pip and curl say where there is no network.
const SIGNS_OF_A_DOWNLOAD: [&str; 8] = [
    ": dial udp",
    ": dial tcp",
    "disabled by GOPROXY",
    "not resolve host",
    "n't resolve host",
    "Could not transfer artifact",
    "java.net.UnknownHostException: ",
    "failure in name resolution",
];

pub const OF_THE_NETWORK: &str = "the sandbox refused its build a download; put what it needs in its folder, or build it with --no-sandbox";

/// `printed` is what Cargo said.
pub fn of_a_crate(printed: &[u8]) -> String {
    let text = String::from_utf8_lossy(printed);
    let what = ABSENT_CRATE
        .captures(&text)
        .map_or("a crate".into(), |found| format!("the crate {}", &found[1]));
    format!(
        "it needs {what}, which has not been downloaded; run `cargo fetch` on a package that has it"
    )
}

pub fn tried_to_download(log: &[Printable]) -> bool {
    log.iter().any(|line| SIGNS_OF_A_DOWNLOAD.iter().any(|sign| line.contains(sign)))
        && !log.iter().any(|line| ERROR_IN_A_SOURCE.is_match(line))
}

/// `names` are the program's files, and `log` is what its compiler said.
pub fn shown_by(log: &[Printable], language: &Language, names: &[PathBuf]) -> Option<&'static str> {
    if language.is_usually_built("go") && tried_to_download(log) {
        Some(
            "it needs a Go module that has not been downloaded; run `go mod download` in its folder",
        )
    } else if language.is_usually_built("csharp")
        && names.iter().any(|name| paths::extension(name) == "csproj")
    {
        Some(
            "mcs cannot build it, and its project may need a later C#; give [submission] a `build` that calls dotnet",
        )
    } else {
        None
    }
}
