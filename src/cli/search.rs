//! What `stress` and `shrink` share: their options, and all that follows a disagreement.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::session::ONE_ENGINE_ONLY;
use super::session::Session;
use crate::config::options::{CaseOptions, JobOptions, SearchOptions};
use crate::config::{EngineRef, Flags, Settings, rerun_command};
use crate::engine::EngineCache;
use crate::judge::CaseJudge;
use crate::model::JobId;
use crate::model::summary::Status;
use crate::report::failure;
use crate::report::progress::Progress;
use crate::run::{WorkerPool, no_engine_for};
use crate::support::error::{Result, fail};
use crate::support::files;
use crate::support::text::{Printable, head_lines, path_text};
use crate::support::units::{counted, grouped};
use crate::workflow::stress::shrink::{Shrunk, shrink};
use crate::workflow::stress::{Differential, Disagreement, keep};

pub const SHRINKING_TIME: Duration = Duration::from_secs(60);
const INPUT_LINES: usize = 20;
/// Stands for the path of a generated input, which has none.
const GENERATED: &str = "stress";

#[derive(clap::Args)]
pub struct SearchFlags {
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
}

impl SearchFlags {
    pub fn into_flags(self, session: &Session) -> Flags {
        let mut flags = session.flags();
        flags.options.search = self.search;
        flags.options.case = self.case;
        flags.options.jobs = self.jobs;
        flags
    }
}

pub struct Search {
    pub differential: Differential,
    pub pool: WorkerPool,
    /// Where failing cases are saved.
    folder: PathBuf,
    rerun_flags: String,
}

/// The judge that an input at this path would get, if it were a case.
pub fn judge_for(input: Option<&Path>, engines: &mut EngineCache) -> Result<CaseJudge> {
    let settings = engines.settings();
    let suite = input.and_then(|input| settings.rulebook.suite_of(input, &settings.project));
    let rules = Arc::new(settings.rulebook.rules(suite, None)?);
    let named = match &rules.engines[..] {
        [only] => only,
        [] => return Err(no_engine_for(input.unwrap_or(GENERATED.as_ref()))),
        _ => fail!("{ONE_ENGINE_ONLY}"),
    };
    CaseJudge::new(engines.engine(named, folder_of(input))?, &rules, folder_of(input), engines)
}

fn folder_of(input: Option<&Path>) -> &Path {
    input.and_then(Path::parent).unwrap_or(Path::new(""))
}

impl Search {
    /// `input` is the file being shrunk, whose suite's rules apply.
    pub fn prepare(input: Option<&Path>, engines: &mut EngineCache) -> Result<Self> {
        let settings = engines.settings();
        let judge = judge_for(input, engines)?;
        let Some(reference) = &settings.search.reference else {
            fail!("name the engine that is right with --reference, such as --reference brute.py");
        };
        let reference = judge.rules.invocation.engine(reference.clone());
        let reference = engines.rival_of(&judge.engine, &reference, folder_of(input))?;
        let folder = match &settings.search.save_to {
            Some(folder) => folder.clone(),
            None => settings.project.relative(settings.project.writable_state_path("found")?),
        };
        let saved_input = folder.join("case.in");
        files::check_writable(&saved_input)?;
        Ok(Self {
            rerun_flags: rerun_flags(input, &saved_input, &judge, settings),
            differential: Differential::new(judge, reference)?,
            pool: WorkerPool::new(settings, usize::MAX)?,
            folder,
        })
    }

    /// Saves the disagreement, shrinks it, saves that, and shows it.
    pub fn conclude(
        &self,
        original: &Disagreement,
        stem: &str,
        patience: Duration,
        session: &Session,
    ) -> Result<Status> {
        let console = &session.console;
        let ink = console.ink();
        let original_path = keep(original, &self.folder, stem)?;
        let cancel = session.interrupt.child_for(patience);
        if !self.differential.repeats(&mut self.pool.executor(), original, &cancel).unwrap_or(true)
        {
            console.warn("the failure does not always repeat on this input; look for randomness, or memory that is read before it is set");
        }
        let shrunk =
            shrink(&self.differential, original, &self.pool, &cancel, &mut Progress::new(console))?;
        let (smallest, path) = match &shrunk.smallest {
            Some(smallest) => (smallest, keep(smallest, &self.folder, &format!("{stem}-shrunk"))?),
            None => (original, original_path.clone()),
        };
        let input = failure::titled("input", &head_lines(&smallest.input, INPUT_LINES), ink);
        console.print(&format!("{}\n\n{input}\n", describe_shrinking(original, &shrunk)));
        let job = JobId { engine: &self.differential.judge.engine.name, case: &path_text(&path) };
        let result = smallest.outcome.clone().into_result(job);
        console.print(&format!(
            "{}{}\n",
            failure::headline(&result, ink),
            failure::detail(&result, ink)
        ));
        console.print(&format!("original:  {}\n", Printable::of(path_text(&original_path))));
        console.print(&format!("rerun:     {}\n", rerun_command(&path, &self.rerun_flags)));
        if shrunk.smallest.is_some() && !shrunk.is_known_valid {
            console
                .note("with no --validator, the shrunk input may break the problem's constraints");
        }
        Ok(if session.interrupt.is_set() { Status::Interrupted } else { Status::Failed })
    }
}

/// The saved input lies elsewhere than the original, so it may get another suite or `auto` source.
fn rerun_flags(
    input: Option<&Path>,
    saved_input: &Path,
    judge: &CaseJudge,
    settings: &Settings,
) -> String {
    let suite_of = |path: &Path| settings.rulebook.suite_of(path, &settings.project);
    let mut rerun = settings.rerun.clone();
    if judge.rules.engines.iter().any(EngineRef::is_auto)
        || suite_of(saved_input) != input.and_then(suite_of)
    {
        rerun.rules_of = Some(input.unwrap_or(GENERATED.as_ref()).into());
    }
    rerun.text()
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
