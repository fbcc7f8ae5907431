//! What `stress` and `shrink` share: their options, and all that follows a disagreement.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::differential::{Differential, Disagreement};
use super::helpers::{helper_by_name, offer_of_a_built_in};
use super::keep::keep;
use super::options::SearchSettings;
use super::shrinker::{Shrunk, shrink};
use crate::cases::{bundle_above, new_case, source_of};
use crate::config::options::{CaseOptions, JobOptions};
use crate::config::{Cwd, Flags, ProgramRef, Settings, Verbosity, rerun_command};
use crate::features::generate::Validators;
use crate::features::packages::Package;
use crate::features::versions::Rivals;
use crate::model::summary::Status;
use crate::model::{Level, NoticeKind, Role, Stream};
use crate::program::{Origin, ProgramCache};
use crate::report::failure;
use crate::report::progress::Progress;
use crate::run::{Job, WorkerPool};
use crate::session::stand_in::job_for;
use crate::session::state::Session;
use crate::support::error::Result;
use crate::support::text::{Printable, head_lines, path_text, shell_path};
use crate::support::units::{counted, grouped};
use crate::support::{files, paths};

pub const SHRINKING_TIME: Duration = Duration::from_secs(60);
const INPUT_LINES: usize = 20;

#[derive(clap::Args)]
pub struct SearchFlags {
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

impl<'a> Search<'a> {
    /// `origin` is what the programs take each input for.
    pub fn prepare(
        input: &Path,
        origin: Origin,
        cache: &mut ProgramCache<'a>,
        session: &Session,
    ) -> Result<Self> {
        let settings = cache.settings();
        let (job, bundle) = job_for(input, cache, session)?;
        let package = bundle.as_deref().and_then(Package::of).cloned();
        let of_package = package.iter().flat_map(|package| package.right_solutions()).flatten();
        let options = SearchSettings::of(settings);
        let mut references = options.reference.iter().chain(
            of_package.filter(|named| Some(named.path()) != job.judge.engine.source.main_file()),
        );
        let reference = match references.next() {
            Some(reference) => reference.clone(),
            None => helper_by_name(Role::Reference, settings)
                .map_err(|error| offer_of_a_built_in(cache.resolver()).unwrap_or(error))?,
        };
        if job.objective().is_some() {
            session.console.warn(NoticeKind::IDLE_SETTING, "values are not compared here, so only a failure is a disagreement; `bench --measure score` compares them");
        }
        if options.reference.is_none() {
            session.console.note(&format!("the reference is {}", reference.text));
        }
        let near = settings.ruling_path(input).parent().unwrap_or(Path::new(""));
        let reference = job.judge.rules.invocation.engine(reference);
        let reference = Rivals::default().of(&job, &reference, near, cache)?;
        let folder = match &options.save_to {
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
            let validators = Validators::build(&package.input_validators, package, cache)?;
            // An input that is not valid can show a false disagreement, but cannot hide a true one.
            let skipped =
                validators.skipped.iter().map(|fault| fault.clone().at_level(Level::Warning));
            session.console.tell(&Vec::from_iter(skipped));
            differential.package_validators = Some((validators, case.clone()));
        }
        Ok(Self {
            rerun_flags: rerun_flags(&job, bundle.is_some(), &saved.input, &origin, settings),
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
        let show_input = |disagreement: &Disagreement| {
            console.print(&format!(
                "{}\n",
                failure::titled("input", &head_lines(&disagreement.input, INPUT_LINES), ink)
            ));
        };
        // Shrinking may take a minute, and the input as it is may be all that the user needs.
        console.print("\n");
        show_input(original);
        let cancel = session.interrupt.child_for(patience.unwrap_or(SHRINKING_TIME));
        if !self.differential.repeats(&mut self.pool.executor(), original, &cancel).unwrap_or(true)
        {
            console.warn(NoticeKind::HOUSEKEEPING, "the failure does not always repeat on this input; look for randomness, or memory that is read before it is set");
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
    is_in_a_bundle: bool,
    saved_input: &Path,
    origin: &Origin,
    settings: &Settings,
) -> String {
    let Settings { project, rulebook, .. } = settings;
    let rules = &job.judge.rules;
    let ruling_path = settings.ruling_path(&job.case.input);
    let mut rerun = settings.rerun.clone();
    if rules.engines.iter().all(ProgramRef::is_auto)
        || rulebook.suite_of(saved_input, project) != rulebook.suite_of(ruling_path, project)
        || is_in_a_bundle
        || bundle_above(&project.absolute(saved_input), settings.seams).is_some()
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
