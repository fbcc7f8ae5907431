//! From a recipe to something that runs.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::cache::{Slot, digest};
use super::program::{Program, Workdir, fill, locate};
use super::recipe::Setup;
use super::{Body, Caller, Recipe, java, sources};
use crate::builtin;
use crate::cancel::Cancel;
use crate::config::Language;
use crate::error::{Context, Result, fail, near_miss};
use crate::files::{self, Stamp};
use crate::process::Ending;
use crate::text::{Printable, encoding, head_lines};

const LOG_LINES: usize = 30;

/// A step's output if it failed.
type Failure = Option<Vec<Printable>>;

pub struct Builder<'a> {
    caller: Caller,
    pub cancel: Cancel,
    pub announce: &'a dyn Fn(&str),
    /// Engines may share a build step, and sources a compiler.
    done: HashMap<(Vec<OsString>, PathBuf), (Ending, Vec<u8>)>,
}

impl<'a> Builder<'a> {
    pub fn new(announce: &'a dyn Fn(&str)) -> Self {
        Self { caller: Caller::alone(), cancel: Cancel::default(), announce, done: HashMap::new() }
    }

    pub fn build(&mut self, name: &str, recipe: &Recipe) -> Result<Body> {
        if let Recipe::Source { setup, .. } | Recipe::Command { setup, .. } = recipe
            && !setup.build.is_empty()
        {
            (self.announce)(&format!("building {name}"));
            if let Some(log) = self.step(&setup.build, &setup.folder, name)? {
                return Ok(Body::Unbuilt(log));
            }
        }
        match recipe {
            Recipe::Builtin(builtin) => Ok(Body::Builtin(*builtin)),
            Recipe::Source { path, language, setup } => {
                self.source(name, path, language, &setup.folder)
            }
            Recipe::Command { words, setup } => command(words, setup).map(Body::Program),
        }
    }

    pub fn step(
        &mut self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        name: &str,
    ) -> Result<Failure> {
        let (ending, output) = self.output_of(words, folder, name)?;
        let mut log = head_lines(&without_folder(&output, folder), LOG_LINES);
        if log.is_empty() || !matches!(ending, Ending::Exited(_)) {
            log.push(format!("the build {ending}").into());
        }
        Ok((ending != Ending::Exited(0)).then_some(log))
    }

    fn output_of(
        &mut self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        name: &str,
    ) -> Result<(Ending, Vec<u8>)> {
        let key = (
            tool(words.iter().map(|word| word.as_ref().to_owned()).collect(), folder, name)?,
            folder.to_owned(),
        );
        if let Some(known) = self.done.get(&key) {
            return Ok(known.clone());
        }
        let outcome = self.caller.build(key.0.clone(), folder, &self.cancel)?;
        self.done.insert(key, outcome.clone());
        Ok(outcome)
    }

    fn source(
        &mut self,
        name: &str,
        path: &Path,
        language: &Language,
        folder: &Path,
    ) -> Result<Body> {
        let text = encoding::read(path)
            .context(|| format!("cannot read the source file {}", path.display()))?;
        let (source, classes) =
            (files::absolute(path), java::classes(&String::from_utf8_lossy(&text)));
        let mut values = vec![
            ("{source}", source.clone()),
            ("{source_dir}", files::folder_of(&source).into()),
            ("{class}", classes.main.into()),
        ];
        let needs_source =
            language.build.is_empty() || language.run.iter().any(|word| word.contains("{source"));
        let (mut roots, mut home) = (Vec::from_iter(needs_source.then(|| source.clone())), None);
        if !language.build.is_empty() {
            let key = self.cache_key(name, &source, language, folder)?;
            let slot = Slot::open(&key, &self.cancel)?;
            let renamed = slot.folder.join(classes.file_stem + ".java");
            values.extend([
                ("{dir}", slot.folder.clone()),
                ("{exe}", slot.folder.join("program")),
                ("{class_source}", renamed.clone()),
            ]);
            if !slot.is_sealed() {
                (self.announce)(&format!("building {name}"));
                slot.empty()?;
                if language.build.iter().any(|word| word.contains("{class_source}")) {
                    files::create(&renamed, |out| out.write_all(&text))?;
                }
                let words: Vec<_> = language.build.iter().map(|word| fill(word, &values)).collect();
                if let Some(log) = self.step(&words, folder, name)? {
                    let (copy, original) = (
                        files::relative(&renamed).display().to_string(),
                        path.display().to_string(),
                    );
                    return Ok(Body::Unbuilt(
                        log.iter().map(|line| line.replace(&copy, &original).into()).collect(),
                    ));
                }
                // A source saved during the build may or may not be in the result.
                if self.cache_key(name, &source, language, folder)? == key {
                    slot.seal()?;
                }
            }
            roots.push(slot.folder);
            home = slot.temporary;
        }
        let argv =
            tool(language.run.iter().map(|word| fill(word, &values)).collect(), folder, name)?;
        Ok(Body::Program(Program { argv, workdir: Workdir::Scratch, roots, home }))
    }

    /// Covers the source and what it includes, the command, and the compiler.
    fn cache_key(
        &mut self,
        name: &str,
        source: &Path,
        language: &Language,
        folder: &Path,
    ) -> Result<String> {
        let compiler = tool(vec![language.build[0].clone().into()], folder, name)?;
        let compiler = Path::new(&compiler[0]);
        let mut parts = vec![
            format!("{:?} {compiler:?} {:?}", language.build, Stamp::of(compiler)).into_bytes(),
        ];
        if !language.version.is_empty() {
            parts.push(self.output_of(&language.version, folder, name)?.1);
        }
        let search = sources::include_folders(&language.build, folder);
        let extras = sources::named_by(&language.build[1..], folder)
            .into_iter()
            .filter(|path| path.is_file());
        for file in [source.to_owned()]
            .into_iter()
            .chain(extras)
            .flat_map(|start| sources::reachable(&start, &search))
        {
            parts.push(file.file_name().unwrap_or_default().as_encoded_bytes().into());
            parts.push(std::fs::read(&file).unwrap_or_default());
        }
        Ok(digest(parts))
    }
}

/// Compilers repeat the absolute paths that they are given, which makes their messages hard to read.
fn without_folder(output: &[u8], folder: &Path) -> Vec<u8> {
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    let prefix = files::absolute(folder).join("");
    if prefix == Path::new("/") {
        output.into()
    } else {
        fill(OsStr::from_bytes(output), &[(prefix, "")]).into_vec()
    }
}

/// The command with its first word, a compiler or an interpreter, found.
fn tool(mut argv: Vec<OsString>, folder: &Path, engine: &str) -> Result<Vec<OsString>> {
    let Some(path) = locate(&argv[0], folder) else {
        fail!(
            "{engine} needs `{}`, which was not found; install it, or name another in the config",
            argv[0].display()
        );
    };
    argv[0] = path.into();
    Ok(argv)
}

fn command(words: &[String], Setup { folder, .. }: &Setup) -> Result<Program> {
    let Some(first) = words.first().filter(|word| !word.is_empty()) else {
        fail!("an engine's command is empty")
    };
    let Some(executable) = locate(first.as_ref(), folder) else {
        if folder.join(first).is_file() {
            fail!(
                "`{first}` is neither executable nor in a known language; run chmod +x on it, or add it under [languages]"
            );
        }
        let meant = near_miss(
            first,
            builtin::ALL.map(|simulation| simulation.name()).into_iter().chain(["auto"]),
        );
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        fail!("program `{first}` was not found, and no engine has that name{advice}");
    };
    let mut roots = sources::named_by(&words[1..], folder);
    let is_local =
        executable.canonicalize().is_ok_and(|real| real.starts_with(files::absolute(folder)));
    // An installed program that is handed a file or a name is only the interpreter of that.
    let stands_alone = roots.is_empty()
        && (first.contains('/') || words[1..].iter().all(|word| word.starts_with(['-', '{'])));
    if is_local || stands_alone {
        roots.push(executable.clone());
    }
    let argv =
        [executable.into()].into_iter().chain(words[1..].iter().map(OsString::from)).collect();
    Ok(Program {
        argv,
        workdir: Workdir::Current { paths_from: files::relative(folder) },
        roots,
        home: None,
    })
}
