//! Telling a build that failed for what this machine lacks, which must cost no marks.

use std::path::PathBuf;

use crate::config::Language;
use crate::support::paths;
use crate::support::text::Printable;

pub const OF_A_CRATE: &str =
    "it needs a crate that has not been downloaded; run `cargo fetch` on a package that has it";

/// `names` are the program's files, and `log` is what its compiler said.
pub fn shown_by(log: &[Printable], language: &Language, names: &[PathBuf]) -> Option<&'static str> {
    if language.is_usually_built("go")
        && log.iter().any(|line| line.contains("dial udp") || line.contains("dial tcp"))
    {
        Some("it needs a Go module that cannot be downloaded; run `go mod vendor` in its folder")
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
