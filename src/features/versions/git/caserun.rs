//! An earlier version of a built-in solver is an earlier version of caserun itself.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::repository::Repository;
use crate::program::{Builder, Built, CacheEntry, Executable, StepOutput};
use crate::support::IS_WINDOWS;
use crate::support::digest::digest;
use crate::support::error::{Result, fail};
use crate::support::files;

const PROGRAM: &str = if IS_WINDOWS { "caserun.exe" } else { "caserun" };

/// `tree` holds the files of the git tree with this id.
pub fn build_revision(
    solver: &str,
    id: &OsStr,
    tree: &Path,
    builder: &mut Builder,
) -> Result<Built> {
    require_caserun(tree)?;
    let project = &builder.resolver.settings.project;
    let compiler = builder.steps.run_once(&["rustc", "--version"], tree, solver)?.printed;
    let flags = std::env::var_os("RUSTFLAGS").unwrap_or_default();
    let key = digest([id.as_encoded_bytes(), &compiler, flags.as_encoded_bytes()]);
    let entry = CacheEntry::open(&key, project, builder.steps.cancel)?;
    let folder = if let Some((folder, ())) = entry.kept() {
        folder
    } else {
        (builder.steps.announce)("building caserun as it was");
        // Revisions share their dependencies. Cargo goes by file times, so the crate itself is cleaned.
        let shared = CacheEntry::open("cargo", project, builder.steps.cancel)?;
        let target = shared.lasting_folder();
        cargo(&["clean", "--package", "caserun"], tree, &target, builder)?;
        if let Some(log) = cargo(&["build"], tree, &target, builder)?.failure_log(tree) {
            return Ok(Built::Failed(log));
        }
        let folder = entry.new_folder()?;
        files::copy_tree(
            &target.join("release").join(PROGRAM),
            &folder.join(PROGRAM),
            builder.steps.cancel,
        )?;
        entry.keep(&folder, ())?;
        folder
    };
    let mut program = Executable::solving(solver, folder.join(PROGRAM));
    program.temporary_folders.extend(entry.temporary);
    Ok(program.into())
}

pub fn build_work_tree(solver: &str, builder: &mut Builder) -> Result<Built> {
    let top = Repository::around(builder.resolver.settings.project.root())?.top;
    require_caserun(&top)?;
    (builder.steps.announce)(&format!("building {solver} from the work tree"));
    let target = top.join("target");
    Ok(match cargo(&["build"], &top, &target, builder)?.failure_log(&top) {
        Some(log) => Built::Failed(log),
        None => Executable::solving(solver, target.join("release").join(PROGRAM)).into(),
    })
}

fn cargo(
    action: &[&str],
    folder: &Path,
    target: &Path,
    builder: &mut Builder,
) -> Result<StepOutput> {
    let words = ["cargo"].iter().chain(action).chain(&["--release", "--quiet", "--target-dir"]);
    let argv: Vec<OsString> = words.map(OsString::from).chain([target.into()]).collect();
    builder.steps.run_once(&argv, folder, "a built-in")
}

fn require_caserun(folder: &Path) -> Result<()> {
    let package_name = || {
        let manifest: toml::Table =
            std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
        manifest.get("package")?.get("name")?.as_str().map(String::from)
    };
    if package_name().as_deref() != Some("caserun") {
        fail!(
            "a built-in has git revisions only in caserun's own repository; elsewhere use --save and saved:NAME"
        );
    }
    Ok(())
}
