//! Naming the flag that mends a build which lacks a header or a library.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::is_header;
use crate::support::text::Printable;

/// As GCC and Clang say it.
static ABSENT_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"fatal error: '?([^\s':]+)(?:: No such file|' file not found)")
        .expect("the pattern is valid")
});
static UNLINKED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"undefined reference to [`']([^']+)'").expect("the pattern is valid")
});

const OF_GCC_ALONE: &str = "hint: only GCC has bits/stdc++.h, and Apple's g++ is Clang; after `brew install gcc`, caserun uses GCC";

/// A line to put under the `log` of a build that failed.
pub fn hint_for(log: &[Printable]) -> Option<Printable> {
    let first =
        |pattern: &Regex| log.iter().find_map(|line| Some(pattern.captures(line)?[1].to_owned()));
    let header =
        first(&ABSENT_HEADER).filter(|name| is_header(name.as_ref())).map(|name| match &*name {
            "bits/stdc++.h" => OF_GCC_ALONE.into(),
            _ => format!("hint: if {name} lies in DIR, give --include DIR, or --build-flags=-IDIR"),
        });
    let library = || {
        let name = first(&UNLINKED_NAME).filter(|name| name != "main" && name != "WinMain")?;
        Some(format!(
            "hint: if a library defines {name}, give --build-flags=-lNAME, or --include DIR for its sources"
        ))
    };
    header.or_else(library).map(Printable::from)
}
