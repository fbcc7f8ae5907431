//! Building an engine as it was at a git revision, away from the work tree and its index.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::build::Builder;
use super::cache::{Slot, digest};
use super::dependencies::Dependencies;
use super::isolation::Today;
use super::program::{Program, Workdir};
use super::recipe::{Setup, Source};
use super::{Body, Engine, Recipe};
use crate::builtin::Builtin;
use crate::config::Config;
use crate::error::{Context, Result, fail};
use crate::files;

#[derive(Clone)]
pub struct Revision {
    /// The id of its file tree.
    id: OsString,
    work_tree: PathBuf,
    home: Arc<TempDir>,
}

impl Revision {
    pub fn export(name: &str) -> Result<Self> {
        let work_tree = work_tree()?;
        let Ok(id) = git(git_command().args([
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{tree}}"),
        ])) else {
            fail!("git knows no revision `{name}`; a shallow clone may need to fetch it");
        };
        let revision = Self { id, work_tree, home: Arc::new(files::scratch_folder()?) };
        let mut prefix = OsString::from("--prefix=");
        prefix.push(revision.tree().join(""));
        for arguments in [
            &[OsStr::new("read-tree"), &revision.id][..],
            &["checkout-index".as_ref(), "--all".as_ref(), &prefix],
        ] {
            let index = revision.home.path().join("index");
            git(git_command()
                .current_dir(&revision.work_tree)
                .env("GIT_INDEX_FILE", index)
                .args(arguments))?;
        }
        Ok(revision)
    }

    fn tree(&self) -> PathBuf {
        self.home.path().join("tree")
    }

    /// Where a path of the work tree is in this revision.
    fn place_of(&self, path: &Path) -> Result<PathBuf> {
        match files::absolute(path).strip_prefix(&self.work_tree) {
            Ok(inside) => Ok(self.tree().join(inside)),
            Err(_) => fail!("{} is outside the repository", path.display()),
        }
    }

    pub fn build(&self, today: &Engine, config: &Config, builder: &mut Builder) -> Result<Body> {
        if let Recipe::Builtin(builtin) = today.recipe {
            return self.build_caserun(builtin, builder);
        }
        let recipe = self.recipe(today, config)?;
        let old = builder.build(&format!("{} as it was", today.name), &recipe, config)?;
        Today::at(&self.work_tree).check_inputs(&old.dependencies.known)?;
        let Body::Program(mut program) = old.body else { return Ok(old.body) };
        if let Recipe::Command { setup, .. } = &recipe {
            let is_old = |root: &PathBuf| {
                root.canonicalize().is_ok_and(|real| {
                    self.tree().canonicalize().is_ok_and(|tree| real.starts_with(tree))
                })
            };
            if let Some(root) =
                program.roots.iter().find(|root| !is_old(root) && root.starts_with(&self.work_tree))
            {
                fail!(
                    "its command names {}, which is today's; use a relative path",
                    root.display()
                );
            }
            if !program.roots.iter().any(is_old) {
                fail!(
                    "its command names no file that the revision holds or builds; give -e a source file, or a `build` step under [engines]"
                );
            }
            program.workdir = Workdir::Copy(setup.folder.clone());
        }
        Today::at(&self.work_tree).check_program(&program)?;
        program.homes.push(self.home.clone());
        Ok(Body::Program(program))
    }

    /// By the revision's own config, if it has one, since a changed compiler flag is a change too.
    fn recipe(&self, today: &Engine, config: &Config) -> Result<Recipe> {
        let old_path = config
            .path
            .as_ref()
            .and_then(|path| self.place_of(path).ok())
            .filter(|path| path.exists());
        let old_config = old_path.map(|path| Config::load(Some(&path))).transpose()?;
        let moved = |setup: &Setup| -> Result<Setup> {
            let folder = self.place_of(&setup.folder)?;
            let depends_on = setup.depends_on.clone().starting_from(&folder);
            Ok(Setup { folder, build: setup.build.clone(), depends_on })
        };
        let recipe = match (
            old_config.as_ref().and_then(|old| Some((old.engines.get(&today.name)?, old))),
            &today.recipe,
        ) {
            (Some((definition, old)), _) => Recipe::defined(definition, old)?,
            (None, Recipe::Source(source)) => {
                let old_language =
                    old_config.as_ref().and_then(|old| old.language_of(&source.path));
                let language = old_language.unwrap_or(&source.language).clone();
                let path = self.place_of(&source.path)?;
                if !path.exists() {
                    fail!("{} is not in that revision", source.path.display());
                }
                let (arguments, setup) = (source.arguments.clone(), moved(&source.setup)?);
                Recipe::Source(Box::new(Source { path, arguments, language, setup }))
            }
            (None, Recipe::Command { words, setup }) => {
                let is_lost = |word: &&String| {
                    setup.folder.join(word).is_file()
                        && self.place_of(&setup.folder.join(word)).is_ok_and(|old| !old.exists())
                };
                if let Some(word) = words.iter().find(is_lost).filter(|_| setup.build.is_empty()) {
                    fail!(
                        "{word} is not in that revision; give -e the source file, or a `build` step under [engines]"
                    );
                }
                Recipe::Command { words: words.clone(), setup: moved(setup)? }
            }
            (None, builtin) => builtin.clone(),
        };
        self.isolated(recipe, config)
    }

    fn isolated(&self, mut recipe: Recipe, config: &Config) -> Result<Recipe> {
        let today = Today::at(&self.work_tree);
        let setup = match &mut recipe {
            Recipe::Builtin(_) => return Ok(recipe),
            Recipe::Command { setup, .. } => setup,
            Recipe::Source(source) => {
                today.check_build(&source.language.build)?;
                &mut source.setup
            }
        };
        std::fs::create_dir_all(&setup.folder)
            .context(|| format!("cannot make {}", setup.folder.display()))?;
        if setup.build.is_empty() {
            return Ok(recipe);
        }
        today.check_build(&setup.build)?;
        today.check_possible_inputs(&Dependencies::of_own_step(setup, config).list().files)?;
        // A shared target folder would put the old build in place of today's, and a hook's
        // variables would lead a `git` in the step to today's repository.
        for name in ["CARGO_TARGET_DIR", "GIT_DIR", "GIT_INDEX_FILE"] {
            if std::env::var_os(name).is_some() {
                setup.build.splice(..0, ["env", "-u", name].map(String::from));
            }
        }
        Ok(recipe)
    }

    fn build_caserun(&self, builtin: Builtin, builder: &mut Builder) -> Result<Body> {
        require_caserun(&self.tree())?;
        let compiler = Command::new("rustc")
            .arg("--version")
            .output()
            .map(|output| output.stdout)
            .unwrap_or_default();
        let flags = std::env::var_os("RUSTFLAGS").unwrap_or_default();
        let slot = Slot::open(
            &digest([self.id.as_encoded_bytes(), &compiler, flags.as_encoded_bytes()]),
            &builder.cancel,
        )?;
        let folder = match slot.kept::<()>() {
            Some((folder, ())) => folder,
            None => {
                (builder.announce)("building caserun as it was");
                // Revisions share their dependencies. Cargo goes by file times, so the crate itself is cleaned.
                let shared = Slot::open("cargo", &builder.cancel)?;
                let (target, tree) = (shared.lasting_folder(), self.tree());
                builder.run_once(
                    &cargo(&["clean", "--package", "caserun"], &target),
                    &tree,
                    "a built-in",
                )?;
                let output = builder.run_once(&cargo(&["build"], &target), &tree, "a built-in")?;
                if let Some(log) = output.failure_log(&tree) {
                    return Ok(Body::Unbuilt(log));
                }
                let folder = slot.new_folder()?;
                files::copy_tree(&target.join("release/caserun"), &folder.join("caserun"))?;
                slot.keep(&folder, ())?;
                folder
            }
        };
        let mut program = Program::solving(builtin, folder.join("caserun"));
        program.homes.extend(slot.temporary);
        Ok(Body::Program(program))
    }
}

pub fn build_work_tree(builtin: Builtin, builder: &mut Builder) -> Result<Body> {
    let root = work_tree()?;
    require_caserun(&root)?;
    (builder.announce)(&format!("building {builtin} from the work tree"));
    let target = root.join("target");
    Ok(
        match builder.run_once(&cargo(&["build"], &target), &root, "a built-in")?.failure_log(&root)
        {
            Some(log) => Body::Unbuilt(log),
            None => Body::Program(Program::solving(builtin, target.join("release/caserun"))),
        },
    )
}

fn cargo(action: &[&str], target: &Path) -> Vec<OsString> {
    let words = ["cargo"].iter().chain(action).chain(&["--release", "--quiet", "--target-dir"]);
    words.map(OsString::from).chain([target.into()]).collect()
}

fn require_caserun(root: &Path) -> Result<()> {
    let manifest = std::fs::read_to_string(root.join("Cargo.toml"))
        .ok()
        .and_then(|text| text.parse::<toml::Table>().ok());
    if manifest.is_none_or(|manifest| {
        manifest.get("package").and_then(|package| package.get("name")?.as_str()) != Some("caserun")
    }) {
        fail!(
            "a built-in has git revisions only in caserun's own repository; elsewhere use --save and saved:NAME"
        );
    }
    Ok(())
}

fn work_tree() -> Result<PathBuf> {
    git(git_command().args(["rev-parse", "--show-toplevel"])).map(PathBuf::from)
}

/// A hook sets variables that tie git to the folder where the hook began, and to a temporary index.
/// Without `GIT_WORK_TREE`, git can find the same repository unaided.
fn hook_variables() -> Vec<&'static str> {
    let is_deliberate = std::env::var_os("GIT_WORK_TREE").is_some();
    let names =
        if is_deliberate { &["GIT_INDEX_FILE"][..] } else { &["GIT_INDEX_FILE", "GIT_DIR"] };
    names.iter().copied().filter(|name| std::env::var_os(name).is_some()).collect()
}

fn git_command() -> Command {
    let mut command = Command::new("git");
    for name in hook_variables() {
        command.env_remove(name);
    }
    command
}

fn git(command: &mut Command) -> Result<OsString> {
    let output = command.output().context(|| "cannot run git")?;
    if !output.status.success() {
        fail!("git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(OsString::from_vec(output.stdout.trim_ascii_end().into()))
}
