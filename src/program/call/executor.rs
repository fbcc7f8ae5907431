//! Running an engine once: its folder, its files and its process.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::document::{Document, Origin};
use super::execution::{Call, Execution, solve};
use super::launch::{self, RunPaths};
use super::leavings::{
    check_room, commands_left, ended_early, files_left_in, mark_as_brought, output_file,
};
use super::mirror::Mirror;
use super::prepare::{self, FolderBefore, Preparation, Prepared};
use crate::config::{Cwd, IoFiles, Limits};
use crate::model::{Ruling, Verdict};
use crate::os::{
    self, Dialogue, Ending, FolderContents, Launch, Overrun, Participant, RunRecord, Stderr,
    Supervisor, Usage,
};
use crate::program::built::Built;
use crate::program::command::executable::{Executable, Workdir};
use crate::program::command::placeholders;
use crate::program::command::script::COMMANDS_LEFT_VARIABLE;
use crate::program::reads::observation::Observation;
use crate::program::solver::Solver;
use crate::support::IS_WINDOWS;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::{files, paths};

const BUILD_OUTPUT_KEPT: u64 = 1 << 20;
const MIRROR: &str = "cases";

/// One thread's means of running engines.
pub struct Executor {
    project: Project,
    workers_per_core: u32,
    /// Each is started when first needed. The second is for interactors.
    supervisors: Vec<Supervisor>,
    /// It lies in the first one's scratch folder.
    mirror: Mirror,
    /// Present while its programs are being observed.
    pub(super) observation: Option<Observation>,
}

/// What came of running a program against an interactor.
pub enum Conversation {
    /// With the program's own failure, if it had one.
    Held(Box<Dialogue>, Option<Ruling>),
    /// `--prepare` left no program to talk to.
    PreparationFailed(Box<Execution>),
}

impl Executor {
    pub fn new(project: &Project, workers_per_core: u32) -> Self {
        Self {
            project: project.clone(),
            workers_per_core,
            supervisors: Vec::new(),
            mirror: Mirror::default(),
            observation: None,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Ends its wardens, with whatever they are running. The next call starts new ones.
    pub fn reset(&mut self) {
        self.supervisors.clear();
        self.mirror = Mirror::default();
    }

    pub fn call(&mut self, call: &Call, cancel: &Cancel) -> Result<Execution> {
        match &call.program.built {
            Built::InProcess(solver) => self.solve(&**solver, call, cancel),
            Built::Executable(program) => self.run(program, call, cancel),
            Built::Failed(_) | Built::Unusable(_) => {
                fail!("{} cannot be run", call.program.name)
            }
        }
    }

    /// Runs a program on the user's own terminal, with no limits, since it waits for a person.
    pub fn hand_over_terminal(&mut self, call: &Call, cancel: &Cancel) -> Result<ExitStatus> {
        let name = &call.program.name;
        let Some(program) = call.program.executable().filter(|_| call.program.sandbox.is_none())
        else {
            fail!("{name} cannot have the terminal, since it is built in or confined");
        };
        let paths = self.paths(program, call, os::files::STDIN_DEVICE.as_ref(), "work", cancel)?;
        os::command_for(&launch::launch(program, call, &paths, &[]))
            .and_then(|mut command| command.status())
            .context(|| format!("cannot start {name}"))
    }

    fn solve(&mut self, solver: &dyn Solver, call: &Call, cancel: &Cancel) -> Result<Execution> {
        if call.invocation.prepare.is_none() {
            return solve(solver, call, cancel);
        }
        // It is prepared for as it would be in `bench`, which runs it as a program.
        let program = Executable::in_scratch(Vec::new(), Vec::new());
        let paths = self.paths(&program, call, "".as_ref(), "work", cancel)?;
        match self.prepare(&program, call, &paths, cancel)? {
            Preparation::Done(_prepared) => solve(solver, call, cancel),
            Preparation::Failed(execution) => Ok(*execution),
        }
    }

    fn run(&mut self, program: &Executable, call: &Call, cancel: &Cancel) -> Result<Execution> {
        let input = self.input_path(program, call)?;
        let paths = self.paths(program, call, &input, "work", cancel)?;
        let folder = &paths.folder;
        let io_files = launch::io_files(call);
        if let Some(names) = &io_files {
            // A program's own files may hold what it read and wrote when its author ran it.
            for name in [&names.input, &names.output] {
                let _ = os::files::remove_tree(&folder.join(name));
            }
            write_scratch(&folder.join(&names.input), &call.stdin.content)?;
        }
        let prepared = match self.prepare(program, call, &paths, cancel)? {
            Preparation::Done(prepared) => prepared,
            Preparation::Failed(execution) => return Ok(*execution),
        };
        let mut launch = launch::launch(program, call, &paths, &prepared.made);
        // Few programs use `/tmp`, and one that turns out to is begun again.
        let untried = call.program.sandbox.as_ref().filter(|sandbox| !sandbox.needs_temp_folders());
        if let Some(confinement) = &mut launch.confinement {
            confinement.may_lack_temp_folders = untried.is_some();
        }
        let launch = self.asking_for_a_report(launch, || program.fleeting_folders())?;
        let (mut record, stdout) =
            self.capture(launch, &call.stdin.content, call.stderr, cancel)?;
        if let Some(sandbox) = untried
            && record.ending == Ending::Stopped(Overrun::TempFolder)
        {
            sandbox.grant_temp_folders();
            drop(prepared);
            return self.run(program, call, cancel);
        }
        self.take_report(&mut record, call, cancel);
        if let Some(execution) = prepare::if_not_made(call, &record) {
            return Ok(execution);
        }
        let (output, no_output) =
            match io_files.as_ref().filter(|names| names.output != IoFiles::STDOUT) {
                Some(names) => output_file(folder, names, stdout)?,
                None => (stdout, None),
            };
        let commands_left = commands_left(&paths.commands_left);
        let mut failure = if commands_left.is_some() {
            Some(ended_early(&record, output.len(), call))
        } else {
            call.failure(&record, output.len()).or(no_output)
        };
        let mut files = FolderContents::default();
        if call.invocation.has_its_folder_judged && failure.is_none() {
            match files_left_in(folder, cancel)? {
                Ok(left) => files = left,
                Err(ruling) => failure = Some(ruling),
            }
        }
        let has_crashed =
            failure.as_ref().is_some_and(|ruling| ruling.verdict == Verdict::RuntimeError);
        if call.program.reference.tree.is_some() && (has_crashed || output.len() == 0) {
            check_room(folder)?;
        }
        let is_bare_scratch = folder.starts_with(self.supervisor(0)?.scratch())
            && io_files.is_none()
            && !call.invocation.works_on_a_folder()
            && call.invocation.prepare.is_none()
            && program.working_files.is_none()
            && call.invocation.working_files.is_none();
        let left = (output.len() == 0 && is_bare_scratch)
            .then(|| files::entries_of(folder).next())
            .flatten();
        let left_file = left.map(|entry| entry.file_name().to_string_lossy().into());
        Ok(Execution { left_file, files, commands_left, ..Execution::new(record, output, failure) })
    }

    /// Runs a program against an interactor, whose verdict is a pass if it exits with `acceptance`.
    pub fn converse(
        &mut self,
        program_call: &Call,
        interactor_call: &Call,
        acceptance: i32,
        cancel: &Cancel,
    ) -> Result<Conversation> {
        let (Some(program), Some(interactor)) =
            (program_call.program.executable(), interactor_call.program.executable())
        else {
            fail!("a built-in cannot take part in an interactive case");
        };
        let input = self.input_path(interactor, interactor_call)?;
        let paths =
            self.paths(program, program_call, os::files::STDIN_DEVICE.as_ref(), "work", cancel)?;
        let prepared = match self.prepare(program, program_call, &paths, cancel)? {
            Preparation::Done(prepared) => prepared,
            Preparation::Failed(execution) => {
                return Ok(Conversation::PreparationFailed(execution));
            }
        };
        let fleeting = || [program.fleeting_folders(), interactor.fleeting_folders()].concat();
        let program = launch::launch(program, program_call, &paths, &prepared.made);
        let program = self.asking_for_a_report(program, fleeting)?;
        let paths = self.paths(interactor, interactor_call, &input, "interactor", cancel)?;
        let interactor = launch::launch(interactor, interactor_call, &paths, &[]);
        let interactor = self.asking_for_a_report(interactor, Vec::new)?;
        self.supervisor(1)?;
        let program = Participant {
            launch: program,
            is_clean_ending: &|ending| program_call.crash(ending).is_none(),
        };
        let interactor = Participant {
            launch: interactor,
            is_clean_ending: &|ending| *ending == Ending::Exited(acceptance),
        };
        let mut dialogue = os::converse(
            (&self.supervisors[0], program),
            (&self.supervisors[1], interactor),
            cancel,
        )?;
        self.take_report(&mut dialogue.interactor, interactor_call, cancel);
        self.take_report(&mut dialogue.program, program_call, cancel);
        check_resources(&dialogue.program.ending)?;
        if let Some(execution) = prepare::if_not_made(program_call, &dialogue.program) {
            return Ok(Conversation::PreparationFailed(execution.into()));
        }
        let failure = program_call.failure(&dialogue.program, 0);
        Ok(Conversation::Held(dialogue.into(), failure))
    }

    /// Runs `--prepare`, if it is given. `paths` are those of the program's run.
    fn prepare(
        &mut self,
        program: &Executable,
        call: &Call,
        paths: &RunPaths,
        cancel: &Cancel,
    ) -> Result<Preparation> {
        let Some(code) = &call.invocation.prepare else {
            return Ok(Preparation::Done(Prepared::default()));
        };
        let lock = os::files::lock_folder(&paths.folder, cancel)?;
        let before =
            FolderBefore::of(&paths.folder, launch::local_files(program, call, paths), lock)?;
        let mut paths = paths.clone();
        if placeholders::is_used_in(&code.text, placeholders::INPUT) && call.files.is_none() {
            paths.input = self.input_file(program, call, "input-to-prepare")?;
        }
        let launch = self.asking_for_a_report(launch::preparation(code, call, &paths), || {
            program.fleeting_folders()
        })?;
        let (mut record, output) =
            self.capture(launch, &Content::default(), Stderr::WithStdout, cancel)?;
        self.take_report(&mut record, call, cancel);
        if record.ending != Ending::Exited(0) {
            check_room(&paths.folder)?;
        }
        Ok(before.after(&code.text, record, output, call))
    }

    /// What it costs, this once, to start a program that does nothing.
    pub fn start_up(&mut self, cancel: &Cancel) -> Result<Usage> {
        let launch = Launch::new(
            os::idle_command(),
            &self.empty_folder("work")?,
            Vec::new(),
            Limits::default().bounds(),
        );
        Ok(self.capture(launch, &Content::default(), Stderr::Sampled, cancel)?.0.usage)
    }

    /// Runs a compiler or the like, for the engine `name`. Returns how it ended, and the start of both its
    /// streams. What it does in the `fleeting` folders is not among its reads.
    pub fn run_tool(
        &mut self,
        launch: Launch,
        name: &str,
        fleeting: Vec<PathBuf>,
        cancel: &Cancel,
    ) -> Result<(Ending, Vec<u8>)> {
        let launch = self.asking_for_a_report(launch, || fleeting)?;
        let (mut record, output) =
            self.capture(launch, &Content::default(), Stderr::WithStdout, cancel)?;
        self.observation
            .iter_mut()
            .for_each(|observation| observation.take_report(&mut record, name, false));
        let printed =
            output.read(0..BUILD_OUTPUT_KEPT).context(|| "cannot read a build's output")?;
        Ok((record.ending, printed.into()))
    }

    /// An absolute path at which a program can read `document`, under the name that its file has.
    /// `role` keeps the copies of different documents apart.
    pub fn file_for(&mut self, document: &Document, role: &str) -> Result<PathBuf> {
        if let Origin::File(path) | Origin::Folder(path) = &document.origin {
            return Ok(self.project.absolute(path));
        }
        let name = document.path().and_then(Path::file_name).unwrap_or(role.as_ref());
        let path = self.empty_folder(role)?.join(name);
        write_scratch(&path, &document.content)?;
        Ok(path)
    }

    /// The value of `{input}`, which for most programs is never needed.
    fn input_path(&mut self, program: &Executable, call: &Call) -> Result<PathBuf> {
        let is_used = program
            .words(call.invocation)
            .iter()
            .any(|word| placeholders::is_used_in(&word.to_string_lossy(), placeholders::INPUT));
        if is_used { self.input_file(program, call, "input") } else { Ok(PathBuf::new()) }
    }

    fn input_file(&mut self, program: &Executable, call: &Call, role: &str) -> Result<PathBuf> {
        match &call.input.origin {
            Origin::File(path) => self.stored_file(path, program, call),
            _ => self.file_for(call.input, role),
        }
    }

    /// The absolute path at which the program finds a case's file. One in a scratch folder gets a copy,
    /// unless it cannot write there anyway, or has asked for the way to the real folder.
    fn stored_file(&mut self, path: &Path, program: &Executable, call: &Call) -> Result<PathBuf> {
        let file = self.project.absolute(path);
        // Its neighbours would be links, which most users of Windows may not make.
        let gets_a_copy = !IS_WINDOWS
            && program.runs_in_scratch(call.invocation)
            && call.program.sandbox.is_none()
            && !call.program.uses(placeholders::CASE_DIR, call.invocation);
        if !gets_a_copy {
            return Ok(file);
        }
        let home = self.supervisor(0)?.scratch().join(MIRROR);
        self.mirror
            .copy(&file, &home, &self.project)
            .context(|| format!("cannot copy {}", path.shown()))
    }

    /// A scratch folder that is this executor's alone.
    pub fn empty_folder(&mut self, name: &str) -> Result<PathBuf> {
        let folder = paths::with_slashes(self.supervisor(0)?.scratch().join(name));
        os::files::make_empty(&folder)?;
        Ok(folder)
    }

    fn supervisor(&mut self, index: usize) -> Result<&Supervisor> {
        while self.supervisors.len() <= index {
            self.supervisors.push(Supervisor::start(self.workers_per_core)?);
        }
        Ok(&self.supervisors[index])
    }

    /// Makes the folder where the program is to run, if that is a scratch folder.
    fn paths(
        &mut self,
        program: &Executable,
        call: &Call,
        input: &Path,
        scratch_name: &str,
        cancel: &Cancel,
    ) -> Result<RunPaths> {
        let uses = |placeholder| call.program.uses(placeholder, call.invocation);
        let needs_the_case = uses(placeholders::CASE_PATH)
            || uses(placeholders::CASE_DIR)
            || call.invocation.cwd == Some(Cwd::Case);
        let case = match &call.case_input.origin {
            _ if !needs_the_case => PathBuf::new(),
            Origin::Folder(path) => self.project.absolute(path),
            Origin::File(path) | Origin::Normalised(path) => {
                self.stored_file(path, program, call)?
            }
            Origin::StandIn(_) | Origin::Generated => {
                self.file_for(call.case_input, &format!("{scratch_name}-case"))?
            }
        };
        let (folder, scratch) = match self.lasting_folder(program, call, &case)? {
            Some(folder) if call.program.sandbox.is_some() => {
                (folder, self.empty_folder(scratch_name)?)
            }
            Some(folder) => (folder, PathBuf::new()),
            None => {
                let folder = self.empty_folder(scratch_name)?;

                for files in program.working_files.iter().chain(&call.invocation.working_files) {
                    files::copy_tree(files, &folder, cancel).map_err(|error| match error {
                        // What one tree's build left must not end the run for the others.
                        Error::Failed(why) if call.program.reference.tree.is_some() => {
                            Error::NotStarted(why)
                        }
                        error => error,
                    })?;
                }
                if call.invocation.has_its_folder_judged {
                    mark_as_brought(&folder, cancel)?;
                }
                call.files.iter().try_for_each(|files| files.write_to(&folder))?;
                (folder.clone(), folder)
            }
        };
        // A stand-in lies in a scratch folder, but the files beside its case do not.
        let stored = call.case_input.path().map(|path| self.project.absolute(path));
        let case_folder = paths::folder_of(stored.as_ref().unwrap_or(&case)).to_owned();
        let (input, case) = if call.files.is_some() {
            (folder.clone(), folder.clone())
        } else {
            (input.into(), case)
        };
        let mut folder_if = |is_used: bool, name: &str| {
            is_used.then(|| self.empty_folder(&format!("{scratch_name}-{name}"))).transpose()
        };
        let empty_folder = folder_if(uses(placeholders::SCRATCH), "scratch")?.unwrap_or_default();
        let commands_left = folder_if(program.uses(COMMANDS_LEFT_VARIABLE), "script")?
            .map(|folder| folder.join("left"))
            .unwrap_or_default();
        Ok(RunPaths { folder, scratch, input, case, case_folder, empty_folder, commands_left })
    }

    /// Where the program runs, unless that is a scratch folder.
    fn lasting_folder(
        &self,
        program: &Executable,
        call: &Call,
        case: &Path,
    ) -> Result<Option<PathBuf>> {
        let invocation = call.invocation;
        let is_shell_code = invocation.through_shell && program.is_shell_command();
        Ok(match (&invocation.cwd, &program.workdir) {
            (Some(Cwd::Case | Cwd::Folder(_)), Workdir::Copy(_)) if is_shell_code => {
                fail!(
                    "with --cwd, shell code would run today's files and not those of {}",
                    call.program.name
                )
            }
            _ if program.runs_in_scratch(invocation) => None,
            (Some(Cwd::Scratch), _) | (None, Workdir::Scratch) => None,
            (Some(Cwd::Case), _) => {
                let stored = call.case_input.path().unwrap_or(case);
                Some(self.project.absolute(paths::folder_of(stored)))
            }
            (Some(Cwd::Folder(folder)), _) if folder.is_dir() => Some(folder.clone()),
            (Some(Cwd::Folder(folder)), _) => fail!("cwd {} is not a folder", folder.shown()),
            (None, Workdir::Copy(folder)) => Some(folder.clone()),
            // The paths in shell code cannot be told from its other words, and so cannot be moved.
            (None, Workdir::Project { paths_from, .. }) if is_shell_code => {
                Some(paths_from.clone())
            }
            (None, Workdir::Project { folder, .. }) => Some(folder.clone()),
        })
    }

    /// The same launch, if nothing is being observed.
    fn asking_for_a_report(
        &mut self,
        mut launch: Launch,
        fleeting: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<Launch> {
        self.supervisor(0)?;
        if let Some(observation) = &mut self.observation {
            let scratch = self.supervisors[0].scratch();
            observation.mirror = Some(paths::real_path(scratch).join(MIRROR));
            observation
                .ask_for_a_report(&mut launch, fleeting().into_iter().chain([scratch.into()]));
        }
        Ok(launch)
    }

    fn take_report(&mut self, record: &mut RunRecord, call: &Call, cancel: &Cancel) {
        if let Some(observation) = &mut self.observation {
            observation.take_report(
                record,
                &call.program.name,
                call.program.dependencies.is_declared(cancel),
            );
        }
    }

    fn capture(
        &mut self,
        launch: Launch,
        stdin: &Content,
        stderr: Stderr,
        cancel: &Cancel,
    ) -> Result<(RunRecord, Content)> {
        let (record, output) = self.supervisor(0)?.run(launch, stdin, stderr, cancel)?;
        if record.ending == Ending::Cancelled {
            return Err(Error::Cancelled);
        }
        check_resources(&record.ending)?;
        Ok((record, output))
    }
}

fn check_resources(ending: &Ending) -> Result<()> {
    let Ending::OutOfResources(why) = ending else { return Ok(()) };
    Err(Error::Machine(format!("this machine cannot start a program: {why}")))
}

fn write_scratch(path: &Path, content: &Content) -> Result<()> {
    File::create(path)
        .and_then(|mut file| content.write_to(&mut file))
        .context(|| format!("cannot write {}", path.shown()))
}
