//! The git commands that exporting a revision takes.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteVec;

use crate::support::error::{Context, Error, Result, fail};

pub struct Repository {
    /// The top of its work tree.
    pub top: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        Ok(Self { top: output_of(git_in(folder).args(["rev-parse", "--show-toplevel"]))?.into() })
    }

    /// The id of the `tree` or the `commit` that a revision stands for.
    pub fn id_of(&self, kind: &str, revision: &str) -> Result<OsString> {
        let object = format!("{revision}^{{{kind}}}");
        match output_of(
            git_in(&self.top).args(["rev-parse", "--verify", "--end-of-options", &object]),
        ) {
            Err(Error::Failed(_)) => {
                fail!("git knows no revision `{revision}`; a shallow clone may need to fetch it")
            }
            found => found,
        }
    }

    /// What this git command prints.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        Ok(output_of(git_in(&self.top).args(arguments))?.to_string_lossy().into())
    }

    /// Writes a tree's files into `folder`. `index` is a scratch file, used in place of the real index.
    pub fn export(&self, tree_id: &OsStr, folder: &Path, index: &Path) -> Result<()> {
        let mut prefix = OsString::from("--prefix=");
        prefix.push(folder);
        prefix.push("/");
        let git = || {
            let mut git = git_in(&self.top);
            git.env("GIT_INDEX_FILE", index);
            git
        };
        output_of(git().arg("read-tree").arg(tree_id))?;
        output_of(git().args(["checkout-index", "--all"]).arg(prefix)).map(drop)
    }
}

/// A hook sets variables that tie git to the folder where the hook began, and to a temporary index.
/// The codes of a git that Ctrl-C ended on Windows, which has no signals.
const INTERRUPTED: [i32; 2] = [130, 0xC000_013A_u32.cast_signed()];

/// Without `GIT_WORK_TREE`, git can find the same repository unaided.
fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).env_remove("GIT_INDEX_FILE");
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        git.env_remove("GIT_DIR");
    }
    git
}

fn output_of(git: &mut Command) -> Result<OsString> {
    let output = git.output().context(|| "cannot run git")?;
    // Ctrl-C reaches git too.
    if output.status.code().is_none_or(|code| INTERRUPTED.contains(&code)) {
        return Err(Error::Cancelled);
    }
    if !output.status.success() {
        fail!("git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout.trim_ascii_end().to_vec().into_os_string_lossy())
}
