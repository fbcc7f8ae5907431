//! The environment as something that is read. No system says which variables a program looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;

use serde::{Deserialize, Serialize};

use crate::support::IS_WINDOWS;
use crate::support::digest::digest;

/// These differ from one shell, folder or terminal to the next.
const PASSING: [&str; 11] = [
    "_", "PWD", "OLDPWD", "SHLVL", "TMUX", "TMUX_PANE", "TERM_SESSION_ID", "ITERM_SESSION_ID",
    "WT_SESSION", "WINDOWID", "XDG_SESSION_ID",
];
const PASSING_FAMILIES: [&str; 2] = ["SSH_", "VSCODE_"];

#[derive(Clone, Serialize, Deserialize)]
pub enum Variables {
    /// Those whose names start with one of these.
    StartingWith(BTreeSet<String>),
    All,
}

impl Default for Variables {
    fn default() -> Self {
        Self::StartingWith(BTreeSet::new())
    }
}

impl Variables {
    pub fn add(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::StartingWith(prefixes), Self::StartingWith(more)) => prefixes.extend(more),
            _ => *self = Self::All,
        }
    }

    /// Of their names and their values in this process.
    pub fn digest(&self) -> String {
        let counts = |name: &str| match self {
            Self::StartingWith(starts) => starts.iter().any(|start| name.starts_with(start)),
            Self::All => {
                !PASSING.contains(&name)
                    && !PASSING_FAMILIES.iter().any(|start| name.starts_with(start))
            }
        };
        let counted = std::env::vars_os().filter(|(name, _)| counts(&as_compared(name)));
        let parts = BTreeMap::from_iter(counted).into_iter().flat_map(<[_; 2]>::from);
        digest(parts.map(|part| part.into_encoded_bytes()))
    }
}

/// Windows has `Path`, and ignores the case.
fn as_compared(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    if IS_WINDOWS { name.to_uppercase() } else { name.into() }
}
