//! The flags that differ from one system's compilers to another's.

use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;

use super::toolchain::Toolchain;
use crate::config::Language;
use crate::support::units::ByteSize;

/// What a compiler says of a flag or a library that it lacks.
const REFUSALS: [&str; 8] = [
    "cannot specify", "cannot open input", "could not open", "unrecognized command",
    "invalid value", "cannot find", "not found", "cannot read spec",
];

/// A flag of the usual builds, which an old compiler or one for another system may lack.
pub struct Concession {
    pub flag: &'static str,
    /// It stands in the line that refuses the flag.
    sign: &'static str,
    pub lesser: &'static [&'static str],
}

const CONCESSIONS: [Concession; 8] = [
    Concession { flag: "-std=gnu++2b", sign: "gnu++2b", lesser: &["-std=gnu++20"] },
    Concession { flag: "-std=gnu++23", sign: "gnu++23", lesser: &["-std=gnu++20"] },
    Concession { flag: "-std=gnu++20", sign: "gnu++20", lesser: &["-std=gnu++17"] },
    Concession { flag: "-std=gnu++17", sign: "gnu++17", lesser: &["-std=gnu++14"] },
    Concession { flag: "-std=gnu17", sign: "gnu17", lesser: &["-std=gnu11"] },
    Concession { flag: "-lm", sign: "m.lib", lesser: &[] },
    Concession { flag: "-pthread", sign: "-lpthread", lesser: &[] },
    Concession {
        flag: "-fsanitize=address,undefined",
        sign: "san",
        lesser: &["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"],
    },
];

/// Changes a command that has failed for one of its flags, and says how. `printed` is what the compiler said.
pub fn concede(command: &mut Vec<OsString>, printed: &[u8]) -> Option<&'static Concession> {
    let is_refused = |concession: &Concession| {
        // Clang says of an absent header too that it was not found.
        let mut lines = printed.lines().filter(|line| !line.contains_str("fatal error: '"));
        lines.any(|line| {
            line.contains_str(concession.sign)
                && REFUSALS.iter().any(|sign| line.contains_str(sign))
        })
    };
    let with_place = |concession: &'static Concession| {
        Some((concession, command.iter().position(|word| word == concession.flag)?))
    };
    let (concession, at) = CONCESSIONS.iter().filter(|one| is_refused(one)).find_map(with_place)?;
    command.splice(at..=at, concession.lesser.iter().map(OsString::from));
    Some(concession)
}

/// What a build on Windows needs besides. `version` is what its compiler said of itself, and `text` is the source.
pub fn for_windows(
    language: &Language,
    version: &[u8],
    text: &[u8],
    ByteSize(stack): ByteSize,
) -> Vec<String> {
    let command = &language.build;
    let is_for_msvc = version.contains_str("msvc");
    let for_the_stack =
        if is_for_msvc { format!("/STACK:{stack}") } else { format!("--stack,{stack}") };
    let is_called =
        |name: &str| Path::new(&command[0]).file_stem().is_some_and(|stem| stem == name);
    let is_rust =
        is_called("rustc") || is_called("cargo") && command.iter().any(|word| word == "--");
    let is_cc = Toolchain::of(&command[0]) == Toolchain::Cc;
    let sets_its_stack = command
        .iter()
        .any(|word| ["--stack", "/STACK", "-Cs"].iter().any(|own| word.contains(own)));
    let mut flags = if sets_its_stack {
        Vec::new()
    } else if is_cc {
        vec![format!("-Wl,{for_the_stack}")]
    } else if is_rust {
        vec![format!("-Clink-arg={}{for_the_stack}", if is_for_msvc { "" } else { "-Wl," })]
    } else if is_called("fpc") {
        vec![format!("-Cs{stack}")]
    } else {
        Vec::new()
    };
    if is_cc && !is_for_msvc && !language.has_configured_build() {
        // Git and other tools put DLLs of the same names on `PATH`, in other versions.
        flags.push("-static".into());
    }
    if is_cc && text.contains_str("testlib.h") {
        // Otherwise a validator would want CRLF.
        flags.push("-DFOR_LINUX".into());
    }
    flags
}
