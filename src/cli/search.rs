//! What `stress` and `shrink` share: their options, and all that follows a disagreement.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::helpers::helper_by_name;
use super::session::Session;
use crate::config::options::{CaseOptions, JobOptions, SearchOptions};
use crate::config::{Cwd, EngineRef, Flags, Settings, Verbosity, rerun_command};
use crate::engine::{EngineCache, Origin};
use crate::model::summary::Status;
use crate::model::{Level, NoticeKind, Role, Stream};
use crate::report::failure;
use crate::report::progress::Progress;
use crate::run::{Job, JobList, RunPlan, WorkerPool};
use crate::suite::{OwnCases, Package, SelectedCases, new_case, package_above, source_of};
use crate::support::error::Result;
use crate::support::text::{Printable, head_lines, path_text, shell_path};
use crate::support::units::{counted, grouped};
use crate::support::{files, paths};
use crate::workflow::stress::shrink::{Shrunk, shrink};
use crate::workflow::stress::{Differential, Disagreement, keep};
use crate::workflow::validators::Validators;

pub const SHRINKING_TIME: Duration = Duration::from_secs(60);
const INPUT_LINES: usize = 20;
/// Stands for the name of an input that was generated or typed, and so has none.
const NAMELESS: &str = "stress";

#[derive(clap::Args)]
pub struct SearchFlags {
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
    /// Use the suite, the package and the engine that an input at this path would get
    #[arg(long, value_name = "INPUT", help_heading = "Run")]
    rules_of: Option<PathBuf>,
    /// Ignore any problem.yaml, problem.xml or info.toml
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    no_package: Option<bool>,
}

impl SearchFlags {
    pub fn into_flags(self, session: &Session) -> Flags {
        let mut flags = session.flags();
        flags.options.search = self.search;
        flags.options.case = self.case;
        flags.options.jobs = self.jobs;
        flags.options.select.no_package = self.no_package;
        flags.rules_of = self.rules_of;
        flags
    }
}

pub struct Search<'a> {
    pub differential: Differential,
    pub pool: WorkerPool,
    pub package: Option<Arc<Package>>,
    /// The input whose rules apply.
    input: PathBuf,
    /// Where failing cases are saved.
    folder: PathBuf,
    rerun_flags: String,
    settings: &'a Settings,
}

/// An input that has no path gets the rules of the current folder, or else of the reference's package.
/// With no reference that is the engine's package, or the folder of cases that is named for it.
pub fn place_of_inputs(settings: &Settings) -> PathBuf {
    let project = &settings.project;
    let engine = settings.rulebook.flags.engine.first();
    let reference = settings.search.reference.as_ref().or(engine);
    let reference = reference.map(EngineRef::path).filter(|path| path.exists());
    let of_package = reference.as_deref().and_then(package_above).map(PathBuf::from);
    let own_folder = || {
        OwnCases::of(&source_of(settings.rulebook.engines().first()?, settings)?, settings).folder
    };
    match of_package.or_else(own_folder) {
        Some(folder) if package_above(project.root()).is_none() => {
            project.relative(folder.join(NAMELESS))
        }
        _ => NAMELESS.into(),
    }
}

/// The job that `run` would make of an input at this path, which need not exist.
pub fn job_for(
    input: &Path,
    engines: &mut EngineCache,
    session: &Session,
) -> Result<(Job, Option<Arc<Package>>)> {
    let selected = SelectedCases::of_input(input, engines.settings(), &session.interrupt)?;
    let package = selected.groups[0].package.clone();
    let list = JobList::of(selected, engines)?;
    session.introduce_one_engine(&list, engines.settings())?;
    let mut plan = RunPlan::prepare(list, engines)?;
    // Its inputs are its own, so it does not matter what has become of the cases.
    plan.preamble.notices.retain(|notice| !notice.is_fault() || notice.bears_on_verdicts());
    if let Some(fault) = plan.preamble.notices.iter().find(|notice| notice.is_fault()) {
        return Err(fault.clone().into());
    }
    session.show_doubts(&plan.preamble.notices);
    Ok((plan.jobs.remove(0), package))
}

impl<'a> Search<'a> {
    /// `origin` is what the programs take each input for.
    pub fn prepare(
        input: &Path,
        origin: Origin,
        engines: &mut EngineCache<'a>,
        session: &Session,
    ) -> Result<Self> {
        let settings = engines.settings();
        let (job, package) = job_for(input, engines, session)?;
        let of_package = package.iter().flat_map(|own| own.right_solutions()).flatten();
        let mut references = settings.search.reference.iter().chain(
            of_package.filter(|own| Some(own.path()) != job.judge.engine.source.main_file()),
        );
        let reference = match references.next() {
            Some(reference) => reference.clone(),
            None => helper_by_name(Role::Reference, settings)?,
        };
        if job.objective().is_some() {
            session.console.warn(NoticeKind::IdleSetting, "values are not compared here, so only a failure is a disagreement; `bench --measure score` compares them");
        }
        if settings.search.reference.is_none() {
            session.console.note(&format!("the reference is {}", reference.text));
        }
        let near = settings.ruling_path(input).parent().unwrap_or(Path::new(""));
        let reference = job.judge.rules.invocation.engine(reference);
        let reference = engines.rival_of(&job.judge.engine, &reference, near)?;
        let folder = match &settings.search.save_to {
            Some(folder) => folder.clone(),
            None => settings.project.relative(settings.project.writable_state_path("found")?),
        };
        files::check_writable(&folder.join("case.in"))?;
        let saved = new_case(&folder, "case", input, settings)?;
        let streams = saved.expectation.streams.iter().map(|(stream, _)| *stream).collect();
        let mut differential =
            Differential::new(&job, reference, streams, origin.clone(), &settings.project)?;
        if let Some(package) = &package
            && let Some(case) = package.case_like(settings.ruling_path(input))
        {
            let validators = Validators::build(&package.input_validators, package, engines)?;
            // An input that is not valid can show a false disagreement, but cannot hide a true one.
            let skipped =
                validators.skipped.iter().map(|fault| fault.clone().at_level(Level::Warning));
            session.console.tell(&Vec::from_iter(skipped));
            differential.package_validators = Some((validators, case.clone()));
        }
        Ok(Self {
            rerun_flags: rerun_flags(&job, package.is_some(), &saved.input, &origin, settings),
            differential,
            package,
            pool: WorkerPool::new(settings, usize::MAX)?,
            input: input.into(),
            folder,
            settings,
        })
    }

    fn keep(&self, disagreement: &Disagreement, stem: &str) -> Result<PathBuf> {
        let name_case = |stem: &str| new_case(&self.folder, stem, &self.input, self.settings);
        keep(disagreement, stem, &self.differential.judge.rules, name_case)
    }

    /// The command that makes a saved input one of the solution's own cases, where that is all it needs.
    pub fn command_to_add(&self, saved: &Path) -> Option<String> {
        let source = source_of(&self.differential.judge.engine.reference, self.settings)?;
        let stem = saved.file_stem()?.to_string_lossy();
        let case = new_case(&self.folder, &stem, &self.input, self.settings).ok()?;
        let [(Stream::Stdout, answer)] = &case.expectation.streams[..] else { return None };
        let [source, input, answer] =
            [&*self.settings.project.relative(source), saved, answer.path()].map(shell_path);
        (case.input == saved).then(|| format!("caserun add {source} --in {input} --out {answer}"))
    }

    /// Saves the disagreement and shows it. With some `patience` it then shrinks it, and saves and shows
    /// that. Also returns the smallest input's path.
    pub fn conclude(
        &self,
        original: &Disagreement,
        stem: &str,
        patience: Option<Duration>,
        session: &Session,
    ) -> Result<(Status, PathBuf)> {
        let console = &session.console;
        let ink = console.ink();
        let original_path = self.keep(original, stem)?;
        let show_input = |own: &Disagreement| {
            console.print(&format!(
                "{}\n",
                failure::titled("input", &head_lines(&own.input, INPUT_LINES), ink)
            ));
        };
        // Shrinking may take a minute, and the input as it is may be all that the user needs.
        console.print("\n");
        show_input(original);
        let cancel = session.interrupt.child_for(patience.unwrap_or(SHRINKING_TIME));
        if !self.differential.repeats(&mut self.pool.executor(), original, &cancel).unwrap_or(true)
        {
            console.warn(NoticeKind::Housekeeping, "the failure does not always repeat on this input; look for randomness, or memory that is read before it is set");
        }
        let shrink = |_| {
            shrink(&self.differential, original, &self.pool, &cancel, &mut Progress::new(console))
        };
        let shrunk = patience.map(shrink).transpose()?;
        shrunk.iter().for_each(|shrunk| {
            console.print(&format!("{}\n\n", describe_shrinking(original, shrunk)))
        });
        let (smallest, path) = match shrunk.as_ref().and_then(|shrunk| shrunk.smallest.as_ref()) {
            Some(smallest) => {
                show_input(smallest);
                (smallest, self.keep(smallest, &format!("{stem}-shrunk"))?)
            }
            None => (original, original_path.clone()),
        };
        let mut result = self.differential.judge.result(&path_text(&path), &smallest.outcome);
        if console.verbosity() == Verbosity::Verbose && result.stderr_mismatch.is_none() {
            result.stderr = self.differential.judge.whole_stderr(&smallest.outcome);
        }
        console.print(&format!(
            "{}{}\n",
            failure::headline(&result, ink),
            failure::detail(&result, ink)
        ));
        console.print(&format!("original:  {}\n", Printable::of(path_text(&original_path))));
        console.print(&format!("rerun:     {}\n", rerun_command(&path, &self.rerun_flags)));
        if shrunk.is_some_and(|shrunk| shrunk.smallest.is_some() && !shrunk.is_known_valid) {
            console
                .note("with no --validator, the shrunk input may break the problem's constraints");
        }
        Ok((if session.interrupt.is_set() { Status::Interrupted } else { Status::Failed }, path))
    }
}

/// The saved input lies elsewhere than the original, so by itself it may get other rules.
fn rerun_flags(
    job: &Job,
    is_in_package: bool,
    saved_input: &Path,
    origin: &Origin,
    settings: &Settings,
) -> String {
    let Settings { project, rulebook, .. } = settings;
    let rules = &job.judge.rules;
    let ruling_path = settings.ruling_path(&job.case.input);
    let mut rerun = settings.rerun.clone();
    if rules.engines.iter().all(EngineRef::is_auto)
        || rulebook.suite_of(saved_input, project) != rulebook.suite_of(ruling_path, project)
        || is_in_package
        || package_above(&project.absolute(saved_input)).is_some()
    {
        rerun.rules_of = Some(ruling_path.into());
    }
    if let (Some(Cwd::Case), Origin::StandIn(path)) = (&rules.invocation.cwd, origin) {
        rerun.options.cwd = Some(Cwd::Folder(Path::new(".").join(paths::folder_of(path))));
    }
    rerun.with_values(&rerun.text())
}

fn describe_shrinking(original: &Disagreement, shrunk: &Shrunk) -> String {
    let before = counted(original.input.len(), "byte");
    let progress = match shrunk.smallest.as_ref().map(|smallest| smallest.input.len()) {
        None => format!("nothing smaller than these {before} fails in the same way"),
        Some(len) if len == original.input.len() => format!("simplified, at the same {before}"),
        Some(len) => format!("shrunk from {before} to {}", grouped(len)),
    };
    if shrunk.is_finished { progress } else { progress + " (stopped early: the best so far)" }
}
