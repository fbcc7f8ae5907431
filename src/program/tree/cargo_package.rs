//! Building a tree that is a Cargo package, from the crates that this machine has already.

use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;

use crate::config::Language;
use crate::os;
use crate::program::build::cargo::{self, QUERY, Workspace};
use crate::program::build::steps::{Step, StepRunner};
use crate::program::command::executable::locate;
use crate::program::command::placeholders::fill;
use crate::program::source::entry_point::some_of;
use crate::support::error::{Context, Result, fail};
use crate::support::text::Printable;

pub enum Outcome {
    /// Cargo is not installed, or knows of none.
    NoProgram,
    /// With its name. It lies at [`PROGRAM`].
    Built(String),
    Failed(Vec<Printable>),
    LacksACrate,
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
    // The user's own home of Cargo has keys, and a build must not change what the next one gets.
    let home = os::files::scratch_folder()?;
    let home = home.path();
    let registry = cargo::home().map(|own| own.join("registry")).filter(|folder| folder.is_dir());
    if let Some(registry) = &registry {
        os::files::link_to(registry, &home.join("registry"))
            .context(|| "cannot lend the downloaded crates")?;
    }
    let mut run = |argv: Vec<OsString>| {
        let env = vec![
            ("CARGO_HOME".into(), home.into()),
            ("CARGO_TARGET_DIR".into(), home.join("target").into()),
            ("CARGO_NET_OFFLINE".into(), "true".into()),
        ];
        let crates = registry.as_deref().map(cargo::public_crates).unwrap_or_default();
        steps.run_on(Step { argv, folder: top, env, engine }, crates, &[top, home])
    };
    let Some(workspace) = Workspace::of(&run(QUERY.map(OsString::from).into())?) else {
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
    let values = [("{exe}", top.join(PROGRAM))];
    let output =
        run(binary.build_command(language).iter().map(|word| fill(word, &values)).collect())?;
    if !output.is_success()
        && output.printed.contains_str("offline")
        && !output.printed.contains_str("could not compile")
    {
        return Ok(Outcome::LacksACrate);
    }
    Ok(output
        .failure_log(top)
        .map_or_else(|| Outcome::Built(binary.name().into()), Outcome::Failed))
}
