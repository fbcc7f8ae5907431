//! Runs a function on every `.in`/`.out` pair in a folder, from `cargo test`.
//!
//! This is the discovery, the parallel run, the comparison and the diffs of the `caserun` command,
//! for a solver that is Rust code in your own process. Start at [`Suite`].
//!
//! ```
//! fn sum(input: &str) -> i64 {
//!     input.split_whitespace().map(|word| word.parse::<i64>().unwrap()).sum()
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # std::fs::write(folder.path().join("1.in"), "1 2").unwrap();
//! # std::fs::write(folder.path().join("1.out"), "3").unwrap();
//! # let cases = folder.path();
//! caserun::Suite::new(cases).engine("sum", sum).assert();
//! ```

// The core has much that only some feature uses.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

mod cases;
mod cli;
mod config;
mod features;
mod judge;
mod model;
mod os;
mod program;
mod report;
mod run;
mod session;
mod support;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::cases::SelectedCases;
use self::config::{ConfigFile, Flags, Rules, Settings, SuiteSteps, Verbosity};
use self::model::summary::{Status, Summary};
use self::program::{Budget, NoAnswer, ProgramCache, Resolver, Solver, Solvers};
use self::report::assessment::Assessment;
use self::report::style::Ink;
use self::report::terminal;
use self::run::{
    Blesser, Effect, FailureFiles, JobList, Order, RunPlan, Runner, Scope, Unobserved, WorkerPool,
};
use self::support::cancel::Cancel;
use self::support::error::{Context, fail};
use self::support::project::Project;

pub use cli::main;

const BLESS_VARIABLE: &str = "CASERUN_BLESS";
/// A solver may recurse as deeply as it could on a judge. Only the pages that it touches cost memory.
const WORKER_STACK_BYTES: usize = 256 << 20;

/// A folder of cases, and the functions that must solve them.
///
/// Suites in parallel tests do not disturb each other. A suite installs no signal handler, and
/// writes nothing unless it is blessed: with `CASERUN_BLESS=1` in the environment it first writes
/// the answers that are missing, and with `CASERUN_BLESS=all` it also replaces those that are wrong.
///
/// A function runs in this process, so one that never returns cannot be stopped, its memory is not
/// measured, and a stack overflow or a call to `exit` ends the whole test. One that returns after
/// its time limit gets TLE, and one that panics gets RE.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let cases = folder.path();
/// # for (engine, answer) in [("upper", "AB"), ("length", "2")] {
/// #     std::fs::create_dir(cases.join(engine)).unwrap();
/// #     std::fs::write(cases.join(engine).join("1.in"), "ab").unwrap();
/// #     std::fs::write(cases.join(engine).join("1.out"), answer).unwrap();
/// # }
/// // With the cases upper/1.in and length/1.in:
/// caserun::Suite::new(cases)
///     .engine("upper", |input: &str| input.to_uppercase())
///     .engine("length", |input: &str| input.len())
///     .assert();
/// ```
#[must_use = "a suite does nothing until `assert` or `run` is called"]
pub struct Suite {
    cases: PathBuf,
    config: Option<PathBuf>,
    solvers: Solvers,
}

impl Suite {
    /// The cases under this folder. Under `cargo test`, a relative path starts from the package's root.
    pub fn new(cases: impl AsRef<Path>) -> Self {
        Self { cases: cases.as_ref().into(), config: None, solvers: Solvers::new() }
    }

    /// Adds a function that turns an input into its output.
    ///
    /// A lone engine gets every case. With several, a case goes to the one that its suite in the
    /// config names, or else to the one that the nearest folder above it is named after.
    pub fn engine<Output: fmt::Display>(
        mut self,
        name: &str,
        solve: impl Fn(&str) -> Output + Send + Sync + 'static,
    ) -> Self {
        self.solvers
            .insert(name.into(), Arc::new(Function(move |input: &str| solve(input).to_string())));
        self
    }

    /// Applies a caserun config: its comparison, limits, layout, suites, filter and jobs.
    ///
    /// Without this call no config is read. One that names a checker, an interactor or a validator
    /// is an error, since only the command can supervise other programs.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let (cases, config) = (folder.path(), folder.path().join("caserun.toml"));
    /// # std::fs::write(cases.join("1.in"), "2").unwrap();
    /// # std::fs::write(cases.join("1.out"), "1.4142").unwrap();
    /// std::fs::write(&config, "tolerance = 1e-3").unwrap();
    /// let root = |input: &str| input.trim().parse::<f64>().unwrap().sqrt();
    /// caserun::Suite::new(cases).config(config).engine("root", root).assert();
    /// ```
    pub fn config(mut self, path: impl AsRef<Path>) -> Self {
        self.config = Some(path.as_ref().into());
        self
    }

    /// Runs every case, and prints each one's time if they all pass.
    ///
    /// # Panics
    ///
    /// With the report, unless there were cases and every one passed.
    #[track_caller]
    pub fn assert(&self) {
        match self.run() {
            Ok(report) if report.assessment().status() == Status::Passed => print!("{report}"),
            Ok(report) => panic!("not every case passed\n\n{report}"),
            Err(error) => panic!("{error}"),
        }
    }

    /// Runs every case. One that fails is part of the report, not an error.
    ///
    /// # Errors
    ///
    /// If there are no cases, a case has no engine, or the config cannot be used.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let cases = folder.path();
    /// # std::fs::write(cases.join("1.in"), "a").unwrap();
    /// # std::fs::write(cases.join("1.out"), "b").unwrap();
    /// let report = caserun::Suite::new(cases).engine("echo", |input: &str| input.to_owned()).run()?;
    /// assert_eq!((report.passed(), report.failed()), (0, 1));
    /// # Ok::<(), caserun::Error>(())
    /// ```
    pub fn run(&self) -> Result<Report, Error> {
        self.try_run().map(|summary| Report { summary }).map_err(Error)
    }

    fn try_run(&self) -> support::error::Result<Summary> {
        let settings = self.settings()?;
        let never = Cancel::default();
        let resolver = Resolver { settings: &settings, solvers: &self.solvers, cancel: &never };
        let mut cache = ProgramCache::new(resolver, Box::new(|_| {}));
        let mut plan = self.plan(&mut cache)?;
        let threads = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES);
        let pool = WorkerPool::with_threads(threads, &settings, plan.jobs.len())?;
        if let Some(scope) = scope_to_bless()? {
            Blesser::new(scope, Effect::Write, &plan, &cache)?.bless_all(&pool, &mut Unobserved)?;
            plan = self.plan(&mut cache)?;
        }
        let failure_files = FailureFiles::claim(&settings.project);
        let runner = Runner::new(&plan, &pool, &failure_files, &settings, &never);
        let mut summary = runner.run_all(Order::Natural, &mut Unobserved)?;
        for result in &mut summary.results {
            // The command knows nothing of these functions, so its advice would not work.
            result.rerun = None;
            result.message = result
                .message
                .take()
                .map(|message| message.replace("`caserun bless`", "CASERUN_BLESS=1").into());
        }
        Ok(summary)
    }

    fn settings(&self) -> support::error::Result<Settings> {
        let project = Project::without_state(
            &std::env::current_dir().context(|| "cannot find the current folder")?,
        );
        let mut file = match &self.config {
            Some(path) => ConfigFile::read(path, &project, cli::seams())?,
            None => ConfigFile::absent(&project)?,
        };
        // The same config may name programs for the command to run. Here the functions stand for them.
        file.catalog.engines.clear();
        let flags =
            Flags { paths: vec![self.cases.clone()], seams: cli::seams(), ..Flags::default() };
        Settings::resolve(project, &flags, file)
    }

    fn plan(&self, cache: &mut ProgramCache) -> support::error::Result<RunPlan> {
        let names: Vec<&str> = self.solvers.keys().map(String::as_str).collect();
        let selected = SelectedCases::find(cache.settings(), cache.resolver().cancel)?;
        let needs_a_program =
            |rules: &Rules| rules.judging.uses_a_program() || rules.validator.is_some();
        if selected.groups.iter().any(|group| needs_a_program(&group.rules)) {
            fail!(
                "the config names a checker, an interactor or a validator, which only the caserun command can run"
            );
        }
        let has_steps = |steps: &SuiteSteps| steps.setup.is_some() || steps.teardown.is_some();
        if selected.groups.iter().any(|group| {
            group.rules.has_stated_commands() || group.rules.invocation.suite.iter().any(has_steps)
        }) {
            fail!(
                "the config has inline commands, a setup or a teardown, which only the caserun command can run"
            );
        }
        let choose = |group: &cases::CaseGroup| match names[..] {
            [only] => vec![only.to_owned().into()],
            _ => group
                .rules
                .engines
                .iter()
                .filter(|named| names.contains(&&*named.text))
                .cloned()
                .collect(),
        };
        let list = JobList::with_engines(selected, choose, cache)?;
        if let Some((case, _)) =
            list.jobs.iter().find(|(_, index)| list.assignments[*index].engine.is_none())
        {
            fail!(
                "no engine for {}; add one with `engine`, or move it to a folder named after one of {names:?}",
                case.id()
            );
        }
        RunPlan::prepare(list, cache)
    }
}

fn scope_to_bless() -> support::error::Result<Option<Scope>> {
    match std::env::var(BLESS_VARIABLE).unwrap_or_default().as_str() {
        "" | "0" => Ok(None),
        "1" => Ok(Some(Scope::Missing)),
        "all" => Ok(Some(Scope::All)),
        other => fail!(
            "{BLESS_VARIABLE} is `{other}`; 1 writes missing answers, and `all` also replaces wrong ones"
        ),
    }
}

/// A user's function, as a solver.
struct Function<F>(F);

impl<F: Fn(&str) -> String + Send + Sync> Solver for Function<F> {
    fn solve(&self, input: Cow<[u8]>, _: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        let text = str::from_utf8(&input).map_err(|error| {
            let (line, column) = support::text::position_after(&input[..error.valid_up_to()]);
            NoAnswer::Refused {
                line,
                column,
                expected: "UTF-8 text".into(),
                found: "other bytes".into(),
            }
        })?;
        Ok(self.0(text).into_bytes())
    }
}

/// What came of running a [`Suite`]. It displays as the command's screen would, with each diff.
pub struct Report {
    summary: Summary,
}

impl Report {
    /// The number of cases that passed.
    pub fn passed(&self) -> usize {
        self.summary.totals.passed
    }

    /// The number of cases that did not pass, for any reason, other than known failures.
    pub fn failed(&self) -> usize {
        self.summary.totals.cases - self.passed() - self.summary.totals.known
    }

    fn assessment(&self) -> Assessment<'_> {
        Assessment::of(&self.summary, cli::seams(), Ink::Plain)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (summary, assessment) = (&self.summary, self.assessment());
        if terminal::lists_every_job(Verbosity::Normal, summary.results.len()) {
            writeln!(f, "{}", terminal::job_lines(summary, Ink::Plain))?;
        }
        f.write_str(&terminal::findings(&assessment, Verbosity::Normal, usize::MAX))?;
        assessment.warnings().try_for_each(|warning| writeln!(f, "warning: {}", warning.text()))?;
        f.write_str(&terminal::last_line(&assessment, None))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why a [`Suite`] could not be run. It displays as one sentence that names the cause.
#[derive(Debug)]
pub struct Error(support::error::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
