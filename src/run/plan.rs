//! Jobs that are ready to run, with all their programs built.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::exposure;
use super::job::Job;
use super::job_list::{Assignment, JobList};
use super::suite::{EarlierCases, SuiteRun};
use crate::cases::KnownFailures;
use crate::config::Settings;
use crate::judge::{CaseJudge, OnChange, Originals, PreparedCase};
use crate::model::summary::{FailedBuild, JobResult, Summary};
use crate::model::{Location, Notice, Verdict};
use crate::os::FolderContents;
use crate::program::{Program, ProgramCache, ProgramId, ProgramSource, Resolver};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::{Shown, place_in_checkout};
use crate::support::project::Project;
use crate::support::search::files_under;
use crate::support::text::{Printable, path_text};

pub struct RunPlan {
    /// The jobs of one case are next to each other.
    pub jobs: Vec<Job>,
    /// All that the summary will say that is known before the jobs run.
    pub preamble: Summary,
    /// The files that describe its cases, such as a bundle's settings. Each is absolute, or starts
    /// from the project's root.
    describing_files: Vec<PathBuf>,
    pub known_failures: Option<KnownFailures>,
    /// Absent if no program is to run.
    pub originals: Option<Arc<Originals>>,
    /// Whether every failure keeps its diff, however many there are.
    pub keeps_every_detail: bool,
    /// The source files of the engines that are compared with each other, even those with no job in this shard.
    pub rival_sources: BTreeSet<PathBuf>,
}

/// Every program is built, and no job has run.
pub struct AfterPlanning(pub fn(&mut RunPlan, &mut ProgramCache) -> Result<()>);

/// Every job has its result. The flag is set by Ctrl-C.
pub struct AfterRunning(pub fn(&mut Summary, &RunPlan, &Settings, &Cancel));

impl RunPlan {
    /// Builds what the jobs need, and nothing else.
    pub fn prepare(list: JobList, cache: &mut ProgramCache) -> Result<Self> {
        let settings = cache.settings();
        let project = &settings.project;

        let mut judges = BTreeMap::new();
        for (case, index) in &list.jobs {
            if !judges.contains_key(index) {
                let judge = judge_for(&list.assignments[*index], &case.input, cache)?;
                list.check_usable(
                    judge.engine.unusable().filter(|_| judge.engine.reference.tree.is_none()),
                )?;

                judges.insert(*index, Arc::new(judge));
            }
        }

        let cancel = cache.resolver().cancel;
        let (stale_faults, rival_sources) = (list.stale_faults(), list.rival_sources());
        let (cases, originals) = cases_of(&list, &judges, settings, cancel)?;
        let mut plan = Self {
            jobs: jobs_of(&list, cases, &judges, settings)?,
            originals,
            preamble: Summary {
                strict: settings.strict,
                notices: list.notices,
                partial: list.is_partial,
                excluded: list.excluded,
                left_out: list.left_out,
                folder: Some(path_text(&place_in_checkout(project.root()))),
                rerun_flags: settings.rerun.text().into(),
                kind: list.kind,
                shard: list.shard,
                extras: list.extras,
                ..Summary::of(Vec::new())
            },
            describing_files: list.describing_files,
            known_failures: list.known_failures,
            keeps_every_detail: false,
            rival_sources,
        };
        plan.note_programs(judges.values().flat_map(|judge| judge.programs()), cache.resolver());
        plan.preamble.notices.extend(stale_faults);
        plan.preamble.notices.extend(exposure::fault(&plan.jobs, project));
        settings.seams.all::<AfterPlanning>().try_for_each(|stage| stage.0(&mut plan, cache))?;
        Ok(plan)
    }

    /// Records what is doubtful or broken in programs that the jobs use, once for each.
    pub fn note_programs<'a>(
        &mut self,
        programs: impl Iterator<Item = &'a Arc<Program>>,
        Resolver { settings, cancel, .. }: Resolver,
    ) {
        let mut seen = HashSet::new();
        let programs = Vec::from_iter(programs.filter(|program| seen.insert(&program.id)));
        for program in &programs {
            self.preamble.notices.extend(doubts_about(program, &settings.project, cancel));
        }
        self.note_failed_builds(programs);
    }

    /// One that cannot be used counts too, unless that is no fault of its own.
    pub fn note_failed_builds<'a>(&mut self, engines: impl IntoIterator<Item = &'a Arc<Program>>) {
        let builds = &mut self.preamble.failed_builds;
        let mut known: HashSet<FailedBuild> = builds.iter().cloned().collect();
        for engine in engines {
            let unusable =
                engine.unusable().filter(|why| why.cause.verdict() == Verdict::BuildFailed);
            let why_unusable = unusable.map(|why| vec![Printable::of(&why.message)]);
            let log = engine.build_log().map(Vec::from).or(why_unusable);
            let build = log.map(|log| FailedBuild { engine: Printable::of(&engine.name), log });
            builds.extend(build.filter(|build| known.insert(build.clone())));
        }
    }

    /// `results` has one for each job. This ends the run.
    pub fn summary(
        &self,
        mut results: Vec<JobResult>,
        began: Instant,
        settings: &Settings,
        interrupt: &Cancel,
    ) -> Summary {
        self.void_changed_cases(&mut results);

        let Summary { totals, results, .. } = Summary::of(results);
        let wall_ns = began.elapsed().into();
        let interrupted = interrupt.is_set();
        let mut summary =
            Summary { totals, results, wall_ns, interrupted, ..self.preamble.clone() }
                .with_solutions();
        summary.notices.extend(self.wrong_entries(&summary.results));
        summary.sort_faults();
        settings
            .seams
            .all::<AfterRunning>()
            .for_each(|stage| stage.0(&mut summary, self, settings, interrupt));
        summary
    }

    /// A fault for each known failure that did not fail as it is listed.
    fn wrong_entries(&self, results: &[JobResult]) -> Vec<Notice> {
        let Some(known) = &self.known_failures else { return Vec::new() };
        let fault = |(job, result): (&Job, &JobResult)| {
            let was_judged = !job.judge.engine.is_broken()
                && !matches!(result.verdict, Verdict::Skipped | Verdict::JudgeError);
            if job.known_verdict.is_none()
                || result.known
                || !was_judged
                || known.is_a_chance_pass(result)
            {
                return None;
            }
            let who = if self.preamble.kind.is_table() { &*result.engine } else { "it" };
            let but = match result.verdict {
                Verdict::Accepted => format!("{who} passes"),
                other => format!("{who} gets {other}"),
            };
            known.fault(&result.id, &but)
        };
        self.jobs.iter().zip(results).filter_map(fault).collect()
    }

    /// A file may have changed after its own case was over.
    fn void_changed_cases(&self, results: &mut [JobResult]) {
        let mut results = results.iter_mut();
        for jobs in self.jobs_by_case() {
            let change = jobs[0].case.check_files();
            for (job, result) in jobs.iter().zip(&mut results) {
                if let Some(ruling) = &change
                    && !matches!(result.verdict, Verdict::JudgeError | Verdict::Skipped)
                {
                    *result = job.result(&ruling.clone().into());
                }
            }
        }
    }

    /// The names of the engines under test.
    pub fn engine_names(&self) -> BTreeSet<&str> {
        self.jobs.iter().map(|job| &*job.judge.engine.name).collect()
    }

    pub fn jobs_by_case(&self) -> impl Iterator<Item = &[Job]> {
        self.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.case, &b.case))
    }

    /// Every file that the run reads, so that none is overwritten. Here and below, each path is
    /// absolute or starts from the project's root.
    pub fn files_read(&self, cache: &ProgramCache) -> impl Iterator<Item = PathBuf> {
        self.files_of_cases().chain(cache.files_read())
    }

    pub fn files_of_cases(&self) -> impl Iterator<Item = PathBuf> {
        let expected = self.jobs_by_case().flat_map(|jobs| jobs[0].case.expectation.files());
        expected.map(|file| file.path().to_owned()).chain(self.files_besides_answers())
    }

    pub fn files_besides_answers(&self) -> impl Iterator<Item = PathBuf> {
        let of_cases = self.jobs_by_case().flat_map(|jobs| {
            let Job { case, judge, .. } = &jobs[0];
            judge.files_named_by_arguments(case).chain(case.given_files().map(PathBuf::from))
        });
        of_cases.chain(self.describing_files.iter().cloned())
    }
}

/// `input` is one of the assignment's cases, for the message.
fn judge_for(assignment: &Assignment, input: &Path, cache: &mut ProgramCache) -> Result<CaseJudge> {
    let Some(named) = &assignment.engine else {
        let advice = "name one with -e, such as -e sol.cpp, or set `engine` in caserun.toml";
        fail!("no engine for {}; {advice}", input.shown());
    };
    CaseJudge::new(cache.build(named)?, &assignment.rules, &assignment.folder, cache)
}

/// One for each case that has a job. `judges` has one for each assignment that has a job.
fn cases_of(
    list: &JobList,
    judges: &BTreeMap<usize, Arc<CaseJudge>>,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<(Vec<PreparedCase>, Option<Arc<Originals>>)> {
    let project = &settings.project;
    let firsts = list.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).map(|jobs| jobs[0].clone());
    let mut used = judges.values().flat_map(|judge| judge.programs());
    let starts_programs = used.any(|engine| engine.executable().is_some())
        || judges.values().any(|judge| judge.rules.invocation.prepare.is_some());
    if !starts_programs {
        return Ok((firsts.map(|(case, _)| PreparedCase::unguarded(case)).collect(), None));
    }
    let mut cases = Vec::new();
    for (case, assignment) in firsts {
        let rules = &judges[&assignment].rules;
        let folder = rules.invocation.working_files.as_ref();
        let files = folder.map(|folder| files_under(folder, cancel)).transpose()?;
        let mut files = Vec::from_iter(files.iter().flatten().map(|path| project.relative(path)));
        let files_in = |folder: &Path| {
            let paths = FolderContents::paths_under(&project.absolute(folder), cancel).into_iter();
            Vec::from_iter(
                paths
                    .filter(|path| path.is_file() && !path.is_symlink())
                    .map(|path| project.relative(path)),
            )
        };
        if rules.invocation.starts_from_a_copy {
            files.extend(files_in(&case.input));
        }
        let expected =
            case.expectation.folder.iter().flat_map(|folder| files_in(folder.path())).collect();
        cases.push(PreparedCase::new(case, files, rules.answers).also_guarding(expected));
    }
    // Whoever watches is editing, and a program in a scratch folder is unlikely to find the files.
    let is_surely_an_edit =
        settings.watches && !judges.values().any(|judge| judge.shares_its_folder());
    let mut programs = judges.values().flat_map(|judge| judge.programs());
    let are_all_confined = programs.all(|engine| engine.sandbox.is_some());
    let on_change =
        if is_surely_an_edit || are_all_confined { OnChange::Leave } else { OnChange::PutBack };
    let files = cases.iter().flat_map(PreparedCase::guarded_files);
    let originals = Some(Arc::new(Originals::of(files, on_change, project)));
    Ok((cases.into_iter().map(|case| case.guarded_by(originals.clone())).collect(), originals))
}

fn jobs_of(
    list: &JobList,
    cases: Vec<PreparedCase>,
    judges: &BTreeMap<usize, Arc<CaseJudge>>,
    settings: &Settings,
) -> Result<Vec<Job>> {
    let mut suites = HashMap::new();
    for invocation in judges.values().map(|judge| &judge.rules.invocation) {
        if let Some(steps) =
            invocation.suite.as_ref().filter(|steps| !suites.contains_key(&steps.line))
        {
            suites.insert(steps.line, Arc::new(SuiteRun::new(steps, invocation, settings)?));
        }
    }
    let shared_flags: Arc<str> = settings.rerun.text().into();
    let mut own_flags: HashMap<&ProgramId, Arc<str>> = HashMap::new();
    let mut earlier = EarlierCases::default();
    let mut jobs = Vec::with_capacity(list.jobs.len());
    let cases = cases.into_iter().map(Arc::new);
    for (of_one_case, case) in list.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).zip(cases) {
        let (first, assignment) = &of_one_case[0];
        let earlier_cases = judges[assignment]
            .rules
            .invocation
            .serial_suite()
            .map(|suite| earlier.before(&first.input, suite));
        for judge in of_one_case.iter().map(|(_, index)| &judges[index]) {
            let with_engine = || settings.rerun.with_engine(judge.engine.spelling()).text().into();
            let rerun_flags = if list.kind.is_table() {
                own_flags.entry(&judge.engine.id).or_insert_with(with_engine)
            } else {
                &shared_flags
            };
            jobs.push(Job {
                case: case.clone(),
                judge: judge.clone(),
                rerun_flags: earlier_cases
                    .as_ref()
                    .map_or(rerun_flags.clone(), |paths| format!("{paths}{rerun_flags}").into()),
                known_verdict: list.known_verdict(&case),
                goes_last: false,
                suite: judge
                    .rules
                    .invocation
                    .suite
                    .as_ref()
                    .map(|steps| suites[&steps.line].clone()),
            });
        }
    }
    Ok(jobs)
}

/// Reasons why an engine may not be the program that the user thinks it is.
fn doubts_about(engine: &Program, project: &Project, cancel: &Cancel) -> Vec<Notice> {
    let Program { name, source, dependencies, .. } = engine;
    let listed = dependencies.list_certain(cancel);
    let unmatched = listed.unmatched.iter().filter(|_| engine.can_run());
    let mut doubts = Vec::from_iter(unmatched.map(|pattern| {
        Location::Run.unused(format!("depends-on `{pattern}` of {name} matches no file"))
    }));
    let is_source = matches!(source, ProgramSource::File(_) | ProgramSource::Unusable(_))
        || engine.reference.tree.is_some();
    let for_any_language = engine.reference.hints.includes_for("");
    if let Some(include) = for_any_language.first().filter(|_| !is_source) {
        let included = project.relative(&include.path);
        doubts.push(Location::Run.unused(format!(
            "{name} is not built from a source, so it runs without {}",
            included.shown()
        )));
    }

    doubts
}
