//! Asking Cargo what a package's programs are, and having it build one.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::steps::{StepOutput, StepRunner};
use crate::config::Language;
use crate::os::files::user_folder;
use crate::program::command::executable::locate;
use crate::program::source::named::SourceFile;
use crate::support::error::Result;
use crate::support::files::entries_of;
use crate::support::paths::real_path;

pub const MANIFEST: &str = "Cargo.toml";
pub const QUERY: [&str; 7] =
    ["cargo", "metadata", "--quiet", "--offline", "--no-deps", "--format-version", "1"];
/// In Cargo's home. They change with every build, and say nothing of a program.
const BOOKKEEPING: [&str; 5] = [
    "registry", ".global-cache", ".global-cache-journal", ".package-cache", ".package-cache-mutate",
];

#[derive(Deserialize)]
pub struct Workspace {
    #[serde(rename = "packages")]
    members: Vec<Package>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: String,
    default_run: Option<String>,
    edition: String,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    req: String,
    /// Absent for one that the program itself uses.
    kind: Option<String>,
    /// Absent for one that is found by its path.
    source: Option<String>,
    /// Absent for the public one.
    registry: Option<String>,
    optional: bool,
    features: Vec<String>,
    uses_default_features: bool,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Binary<'a> {
    member: &'a Package,
    target: &'a Target,
}

impl Workspace {
    /// From what [`QUERY`] printed. Absent if Cargo could not read the manifest.
    pub fn of(answer: &StepOutput) -> Option<Self> {
        let mut lines = answer.printed.split(|&byte| byte == b'\n');
        lines.find_map(|line| serde_json::from_slice(line).ok())
    }

    pub fn binaries(&self) -> Vec<Binary<'_>> {
        let all = self.members.iter().flat_map(|package| {
            package.targets.iter().map(move |target| Binary { member: package, target })
        });
        all.filter(|binary| binary.target.kind == ["bin"]).collect()
    }
}

impl Binary<'_> {
    pub fn name(&self) -> &str {
        &self.target.name
    }

    /// Whether it is the program of its package, where that has tools too.
    pub fn is_the_main_one(&self) -> bool {
        match &self.member.default_run {
            Some(name) => name == self.name(),
            None => self.target.src_path.ends_with("src/main.rs"),
        }
    }

    pub fn source(&self) -> &Path {
        &self.target.src_path
    }

    /// That of a package which has only this one's crates from the public registry. Absent if there are none.
    pub fn manifest_of_its_crates(&self) -> Option<String> {
        let is_public = |one: &&Dependency| {
            one.source.as_ref().is_some_and(|source| source.starts_with("registry+"))
                && one.registry.is_none()
        };
        let crates = self
            .member
            .dependencies
            .iter()
            .filter(is_public)
            .filter(|one| one.kind.is_none() && !one.optional);
        let entry = |Dependency { name, req, features, uses_default_features, .. }: &Dependency| {
            (
                name.clone(),
                json!({ "version": req, "features": features, "default-features": uses_default_features }),
            )
        };
        let crates = serde_json::Map::from_iter(crates.map(entry));
        let own = json!({ "name": "warming", "version": "0.0.0", "edition": self.member.edition });
        let manifest = json!({ "package": own, "workspace": {}, "dependencies": crates });
        toml::to_string(&manifest).ok().filter(|_| !crates.is_empty())
    }

    /// The program goes to `{exe}`. It gets the flags that `language` would give a lone source.
    pub fn build_command(&self, language: &Language) -> Vec<String> {
        let profile = profile_for(language);
        let manifest = &self.member.manifest_path;
        let own = [
            "cargo",
            "rustc",
            "--quiet",
            "--profile",
            profile,
            "--manifest-path",
            manifest,
            "--bin",
            self.name(),
            "--",
            "--emit=link={exe}",
        ];
        let judge_flag =
            language.build.windows(2).find(|words| words[0] == "--cfg").unwrap_or_default();
        let added_flags = language.build.iter().skip_while(|word| *word != "{source}").skip(1);
        own.map(String::from)
            .into_iter()
            .chain(judge_flag.iter().chain(added_flags).cloned())
            .collect()
    }
}

pub fn profile_for(language: &Language) -> &'static str {
    if language.has_unused_debug_build() { "release" } else { "dev" }
}

/// The same source with Cargo's command in place of `rustc`'s, if it starts a program of a package.
pub fn in_its_package(
    source: &SourceFile,
    steps: &mut StepRunner,
    engine: &str,
) -> Result<Option<SourceFile>> {
    let SourceFile { path, language, setup, .. } = source;
    if !language.is_usually_built("rust")
        || steps.sandbox.is_some()
        || locate(QUERY[0].as_ref(), &setup.folder).is_none()
    {
        return Ok(None);
    }
    let Some(root) = path.ancestors().find(|folder| folder.join(MANIFEST).is_file()) else {
        return Ok(None);
    };
    let Some(workspace) = Workspace::of(&steps.run_once(&QUERY, root, engine)?) else {
        return Ok(None);
    };
    let binaries = workspace.binaries();
    let Some(binary) =
        binaries.iter().find(|binary| real_path(&binary.target.src_path) == real_path(path))
    else {
        return Ok(None);
    };
    steps.caches.push(workspace.target_directory.clone());
    steps.caches.extend(home().iter().flat_map(|home| BOOKKEEPING.map(|name| home.join(name))));
    let mut source = source.clone();
    source.language.build = binary.build_command(language);
    // Cargo finds its settings from where it runs.
    source.setup.folder = root.into();
    Ok(Some(source))
}

pub fn home() -> Option<PathBuf> {
    user_folder("CARGO_HOME", ".cargo")
}

/// What has been downloaded from the public registry. Any other may hold private code.
pub fn public_crates(registry: &Path) -> Vec<PathBuf> {
    let all = ["index", "cache", "src"]
        .into_iter()
        .flat_map(|part| Vec::from_iter(entries_of(&registry.join(part))));
    all.filter(|entry| entry.file_name().to_string_lossy().starts_with("index.crates."))
        .map(|entry| entry.path())
        .collect()
}
