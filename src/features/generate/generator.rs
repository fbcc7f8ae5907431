//! Running a generator, and gathering what it wrote.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Cwd, Invocation, Limits};
use crate::features::packages::{GeneratorCommand, GeneratorOutput, sibling};
use crate::judge::last_words::last_words;
use crate::model::Verdict;
use crate::program::{Call, Document, Execution, Executor, Program};
use crate::support::IS_WINDOWS;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::{Content, encoding};
use crate::support::units::Nanos;

/// BAPCtools' seeds wrap round here.
const SEEDS: u64 = 1 << 31;
const FOLDER: &str = "generator";

#[derive(Clone)]
pub struct Generator {
    pub program: Arc<Program>,
    pub time_limit: Nanos,
}

/// What one run of a generator left. It lasts until its executor runs the next one.
pub struct Printed {
    stdout: Content,
    folder: PathBuf,
}

impl Generator {
    pub fn run(
        &self,
        command: &GeneratorCommand,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Printed> {
        if let Some(format) = self.program.input_format() {
            let input = format.random_input(command.seed.unwrap_or(0)).map_err(Error::Failed)?;
            return Ok(Printed { stdout: input.into(), folder: executor.empty_folder(FOLDER)? });
        }
        let mut attempt = command.clone();
        loop {
            let folder = executor.empty_folder(FOLDER)?;
            let Execution { output, failure, record, .. } =
                self.call(&attempt, &folder, executor, cancel)?;
            let Some(failure) = failure else { return Ok(Printed { stdout: output, folder }) };
            if attempt.attempts <= 1 || failure.verdict == Verdict::TimeLimit {
                fail!("the generator failed: {}{}", failure.message, last_words(&record.stderr));
            }
            attempt.attempts -= 1;
            attempt.seed = attempt.seed.map(|seed| (seed + 1) % SEEDS);
        }
    }

    /// The input alone, without any other file that it writes.
    pub fn input(
        &self,
        command: &GeneratorCommand,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Vec<u8>> {
        let path = Path::new("case.in");
        let files = self.run(command, executor, cancel)?.files(&command.output, path)?;
        files[0].1.bytes().map(Vec::from).context(|| "cannot read a generated input")
    }

    fn call(
        &self,
        command: &GeneratorCommand,
        folder: &Path,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Execution> {
        let mut invocation = Invocation::PLAIN.clone();
        if command.output != GeneratorOutput::Stdout {
            invocation.cwd = Some(Cwd::Folder(folder.into()));
        }
        let mut limits = Limits::default();
        limits.time = self.time_limit;
        let no_input = Document::default();
        let arguments = command.words().into_iter().map(OsString::from).collect();
        let call = Call::helper(&self.program, &no_input, arguments, &limits);
        executor.call(&Call { invocation: &invocation, limits, ..call }, cancel)
    }
}

impl Printed {
    /// The files of the case that has this input, which comes first.
    pub fn files(&self, output: &GeneratorOutput, input: &Path) -> Result<Vec<(PathBuf, Content)>> {
        let open =
            |path: &Path| Content::open(path).context(|| "cannot read what the generator wrote");
        let mut files = Vec::new();
        match output {
            GeneratorOutput::Stdout => {}
            GeneratorOutput::File(names) => {
                let mut paths = names.iter().map(|name| self.folder.join(name));
                let Some(path) = paths.find(|path| path.is_file()) else {
                    fail!("the generator did not write the file `{}`", names[0]);
                };
                files.push((input.to_owned(), open(&path)?));
            }
            GeneratorOutput::StdoutOrFiles { stem, endings } => {
                for ending in *endings {
                    let path = self.folder.join(format!("{stem}.{ending}"));
                    if path.is_file() {
                        files.push((sibling(input, ending), open(&path)?));
                    }
                }
            }
        }
        if files.iter().all(|(path, _)| path != input) {
            if self.stdout.len() == 0 {
                fail!("the generator printed nothing");
            }
            files.insert(0, (input.into(), self.stdout.clone()));
        }
        // A case must come out the same on every system.
        for (_, content) in files.iter_mut().filter(|_| IS_WINDOWS) {
            if let Some(plain) =
                encoding::with_lf(content).context(|| "cannot read what the generator wrote")?
            {
                *content = plain;
            }
        }
        Ok(files)
    }
}
