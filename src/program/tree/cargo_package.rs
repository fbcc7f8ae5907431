//! Building a tree that is a Cargo package, from the crates that this machine has already.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::lacks;
use crate::config::Language;
use crate::os;
use crate::os::files::Stamp;
use crate::program::build::cache_entry::CacheEntry;
use crate::program::build::cargo::{self, QUERY, Workspace};
use crate::program::build::steps::{Step, StepOutput, StepRunner};
use crate::program::build::warm_cache;
use crate::program::command::executable::locate;
use crate::program::command::placeholders::fill;
use crate::program::source::entry_point::some_of;
use crate::support::digest::digest;
use crate::support::error::{Context, Result, fail};
use crate::support::files;
use crate::support::text::Printable;

pub enum Outcome {
    /// Cargo is not installed, or knows of none.
    NoProgram,
    /// With its name. It lies at [`PROGRAM`].
    Built(String),
    Failed(Vec<Printable>),
    /// With what to say of it.
    LacksACrate(String),
}

/// No file of such a name is copied from what was handed in.
pub const PROGRAM: &str = "./program.exe";

/// `main` is the name of the source that must start the program, if the config gives one.
pub fn build(
    top: &Path,
    main: Option<&Path>,
    language: &Language,
    steps: &mut StepRunner,
    engine: &str,
) -> Result<Outcome> {
    if locate(QUERY[0].as_ref(), top).is_none() {
        return Ok(Outcome::NoProgram);
    }
    let cargo = OfflineCargo::new(steps, engine)?;
    let target = os::files::scratch_folder()?;
    let target = target.path();
    let Some(workspace) = Workspace::of(&cargo.run(&QUERY, top, target, steps)?) else {
        return Ok(Outcome::NoProgram);
    };
    let mut binaries = workspace.binaries();
    binaries.retain(|binary| main.is_none_or(|main| binary.source().ends_with(main)));
    if binaries.iter().any(|binary| binary.is_the_main_one()) {
        binaries.retain(|binary| binary.is_the_main_one());
    }
    let binary = match &binaries[..] {
        [] => return Ok(Outcome::NoProgram),
        [only] => only,
        several => fail!(
            "its package has several programs: {}",
            some_of(several.iter().map(|binary| Path::new(binary.name())))
        ),
    };
    if let Some(manifest) = binary.manifest_of_its_crates() {
        cargo.lend_compiled_crates(&manifest, cargo::profile_for(language), target, steps)?;
    }
    let values = [("{exe}", top.join(PROGRAM))];
    let command =
        Vec::from_iter(binary.build_command(language).iter().map(|word| fill(word, &values)));
    let output = cargo.run(&command, top, target, steps)?;
    if !output.is_success()
        && output.printed.contains_str("offline")
        && !output.printed.contains_str("could not compile")
    {
        return Ok(Outcome::LacksACrate(lacks::of_a_crate(&output.printed)));
    }
    Ok(output
        .failure_log(top)
        .map_or_else(|| Outcome::Built(binary.name().into()), Outcome::Failed))
}

/// In the sandbox it has a home of its own, since the user's has keys. A build can only read that home.
struct OfflineCargo<'a> {
    home: PathBuf,
    /// The folders of the public registry's crates.
    downloads: Vec<PathBuf>,
    engine: &'a str,
    /// Keeps the home in being, in a read-only checkout.
    _temporary: Option<Arc<TempDir>>,
}

impl<'a> OfflineCargo<'a> {
    /// Every build has the same home, since Cargo compiles a crate again if its path has changed.
    fn new(steps: &StepRunner, engine: &'a str) -> Result<Self> {
        if steps.sandbox.is_none() {
            return Ok(Self {
                home: cargo::home().unwrap_or_default(),
                downloads: Vec::new(),
                engine,
                _temporary: None,
            });
        }
        let registry =
            cargo::home().map(|own| own.join("registry")).filter(|folder| folder.is_dir());
        let key = digest(registry.iter().map(|folder| folder.as_os_str().as_encoded_bytes()));
        let entry = CacheEntry::open(&key, steps.project(), steps.cancel)?;
        let home = entry.lasting_folder();
        files::make_folder(&home)?;
        let link = home.join("registry");
        if let Some(registry) = registry.as_ref().filter(|_| !link.exists()) {
            os::files::link_to(registry, &link).context(|| "cannot lend the downloaded crates")?;
        }
        let downloads = registry.as_deref().map(cargo::public_crates).unwrap_or_default();
        Ok(Self { home, downloads, engine, _temporary: entry.temporary })
    }

    fn run(
        &self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        target: &Path,
        steps: &mut StepRunner,
    ) -> Result<StepOutput> {
        let env = vec![
            ("CARGO_HOME".into(), self.home.clone().into()),
            ("CARGO_TARGET_DIR".into(), target.into()),
            ("CARGO_NET_OFFLINE".into(), "true".into()),
        ];
        let argv = words.iter().map(OsString::from).collect();
        let readable = [&self.downloads[..], std::slice::from_ref(&self.home)].concat();
        steps.run_on(Step { argv, folder, env, engine: self.engine }, readable, &[folder, target])
    }

    /// Cargo compiles again whichever of them does not suit the student's package.
    fn lend_compiled_crates(
        &self,
        manifest: &str,
        profile: &str,
        target: &Path,
        steps: &mut StepRunner,
    ) -> Result<()> {
        let version =
            steps.run_once(&["rustc", "--version"], &std::env::temp_dir(), self.engine)?.printed;
        // A crate that was absent the last time may have been downloaded since.
        let downloads = Vec::from_iter(self.downloads.iter().map(|folder| Stamp::of(folder)));
        let downloads = serde_json::to_vec(&downloads).unwrap_or_default();
        warm_cache::lend(
            &[manifest.as_bytes(), profile.as_bytes(), &version, &downloads],
            target,
            steps,
            |cache, steps| {
                let sources = os::files::scratch_folder()?;
                for (name, text) in [(cargo::MANIFEST, manifest), ("src/lib.rs", "")] {
                    files::create(&sources.path().join(name), &|out| {
                        out.write_all(text.as_bytes())
                    })?;
                }
                self.run(
                    &["cargo", "build", "--quiet", "--profile", profile],
                    sources.path(),
                    cache,
                    steps,
                )
                .map(drop)
            },
        )
    }
}
