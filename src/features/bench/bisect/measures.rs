//! A commit is bad if it is nearer the bad end than the good one, by some measure.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::builds::{Builds, as_base};
use super::history::Commit;
use super::rounds::{self, LOOKS, Round};
use super::search::{Confirmation, Standing, Test};
use crate::features::bench::explain::explain;
use crate::features::bench::instructions::Counter;
use crate::features::bench::method::Side;
use crate::features::bench::options::BenchSettings;
use crate::features::bench::series::amount;
use crate::features::bench::sides::{Clock, Sides};
use crate::features::bench::timer::bench;
use crate::features::bench::timing::{Change, Finding, Measure};
use crate::features::bench::wording::{self, noun};
use crate::features::bench::{explanation, stats};
use crate::model::rise;
use crate::model::summary::{JobResult, Summary};
use crate::program::{Executor, Resolver};
use crate::report::style::Ink;
use crate::run::{Finished, Job, Observer, RunPlan, StderrWanted};
use crate::support::error::{Error, Result, fail};
use crate::support::mean::mean;
use crate::support::text::Printable;
use crate::support::units::counted;

const MOST_FOLLOWED: usize = 3;
/// For a comparison that seems to show a change and is not sure of it, unless `--budget` is given.
const SECOND_BUDGET: Duration = Duration::from_secs(30);
/// Against its parent, a commit needs no more than this share of the whole change. For a score,
/// whose usual threshold lets any loss count, it needs no less.
const LEAST_SHARE: f64 = 0.25;

pub struct Measures<'a, 'b> {
    /// It holds only the cases that are followed, and any that they build on.
    plan: RunPlan,
    builds: &'a mut Builds<'b>,
    ends: [&'a Commit; 2],
    measure: Measure,
    /// The ids of the cases that are followed.
    followed: Vec<String>,
    /// The mean log ratio of the bad end to the good one on those.
    whole: f64,
    options: BenchSettings,
    executor: Executor,
    counter: Option<Counter>,
    explains: bool,
    /// For a measure that does not vary, each commit's figure.
    known: HashMap<Commit, f64>,
}

/// What `bench` finds of two commits.
fn compare(
    commits: [&Commit; 2],
    plan: &RunPlan,
    options: &BenchSettings,
    builds: &mut Builds,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let sides = builds.sides(commits, &plan.jobs, observer)?;
    let Resolver { settings, cancel, .. } = builds.cache.resolver();
    let mut run = |options: &BenchSettings| {
        let summary =
            bench(plan, &sides, Some(&as_base(commits[0])), options, settings, cancel, observer);
        cancel.check().and(summary)
    };
    let mut summary = run(options)?;
    if options.budget.is_none() && worse_by(&summary).is_none() && has_a_suspect(&summary) {
        summary = run(&BenchSettings { budget: Some(SECOND_BUDGET), ..options.clone() })?;
    }
    Ok(summary)
}

/// The mean log ratio over these cases, which is above 0 for a change for the worse.
fn mean_loss(summary: &Summary, measure: Measure, ids: &[String]) -> f64 {
    let ids = HashSet::<&String>::from_iter(ids);
    let losses = summary
        .results
        .iter()
        .filter(|result| ids.contains(&result.id))
        .filter_map(|result| loss_of(result, measure));
    mean(&Vec::from_iter(losses)).unwrap_or(0.0)
}

/// The measure by which a slowdown is confirmed, if one is.
fn worse_by(summary: &Summary) -> Option<Measure> {
    let of_cases = summary.results.iter().filter(|result| result.change() == Some(Change::Slower));
    let of_suite = summary
        .bench()
        .filter(|totals| totals.change == Some(Change::Slower))
        .map(|totals| totals.measure);
    of_cases.max_by(|a, b| a.compare_changes(b)).map(JobResult::deciding_measure).or(of_suite)
}

fn has_a_suspect(summary: &Summary) -> bool {
    let is_suspect = |finding: Finding| {
        finding.is_open() && finding.ratio > 1.0 && finding.is_beyond_threshold(finding.ratio)
    };
    summary
        .results
        .iter()
        .any(|result| result.finding(result.deciding_measure()).is_some_and(is_suspect))
}

fn loss_of(result: &JobResult, measure: Measure) -> Option<f64> {
    match measure {
        Measure::Score => result
            .values()
            .zip(result.objective)
            .map(|((base, new), direction)| -direction.sign() * rise(base, new)),
        _ => result.finding(measure).map(|finding| finding.ratio.ln()),
    }
}

/// The places of the few cases that changed most. A score has no noise but the luck of each case,
/// so the worst cases would show luck, and all are followed.
fn most_changed(results: &[JobResult], measure: Measure) -> Vec<usize> {
    let mut losses = Vec::from_iter(
        results
            .iter()
            .enumerate()
            .filter_map(|(place, result)| Some((place, loss_of(result, measure)?))),
    );
    if measure != Measure::Score {
        let is_slower = |place: usize| {
            results[place].finding(measure).is_some_and(|finding| finding.change == Change::Slower)
        };
        losses.sort_by(|a, b| is_slower(b.0).cmp(&is_slower(a.0)).then(b.1.total_cmp(&a.1)));
        let largest = losses.first().map_or(0.0, |(_, loss)| *loss);
        losses.retain(|(_, loss)| *loss >= largest / 2.0);
        losses.truncate(MOST_FOLLOWED);
    }
    losses.into_iter().map(|(place, _)| place).collect()
}

fn why_no_change(
    summary: &Summary,
    options: &BenchSettings,
    [good, bad]: [&Commit; 2],
) -> Result<String> {
    let failure = summary.results.iter().find(|result| result.is_new_failure());
    let failure = failure.map(|result| {
        format!(
            "; it gets {} on {}, and bisect with no --measure finds since when",
            result.verdict,
            result.name()
        )
    });
    let Some((change, measure)) =
        summary.bench().and_then(|totals| Some((totals.change?, totals.measure)))
    else {
        fail!("no case passes at both {good} and {bad}, so they cannot be compared");
    };
    let advice = if change == Change::Inconclusive && measure != Measure::Score {
        "; a larger --budget may settle it"
    } else {
        ""
    };
    let losses = summary
        .results
        .iter()
        .filter_map(|result| Some((result.name(), loss_of(result, measure)?)));
    let worst = losses.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(case, loss)| {
        format!(", and its worst case, {case}, changed by {:+.1}%", stats::percent_of_log(loss))
    });
    let threshold = if measure == Measure::Score {
        options.score_threshold_percent
    } else {
        options.threshold_percent
    };
    Ok(format!(
        "{bad} is not confirmed to be worse than {good} by the threshold of {threshold}%; its verdict is `{}`{}{advice}{}",
        wording::verdict(change, measure),
        worst.unwrap_or_default(),
        failure.unwrap_or_default()
    ))
}

impl<'a, 'b> Measures<'a, 'b> {
    /// The error says why the ends do not differ.
    pub fn between(
        ends: [&'a Commit; 2],
        mut plan: RunPlan,
        explains: bool,
        builds: &'a mut Builds<'b>,
        observer: &mut dyn Observer,
    ) -> Result<Result<Self, String>> {
        let settings = builds.cache.settings();
        let options = BenchSettings::of(settings);
        for Job { judge, .. } in &plan.jobs {
            Clock::for_engines([&judge.engine].into_iter())
                .check_gates(&options.gates, &judge.engine)?;
        }
        let flag = if explains { "--explain" } else { "--measure instructions" };
        let counter = (explains || options.gates.contains(&Measure::Instructions))
            .then(|| Counter::find(flag))
            .transpose()?;
        let compared = compare(ends, &plan, &options, builds, observer)?;
        let Some(measure) = worse_by(&compared) else {
            return why_no_change(&compared, &options, ends).map(Err);
        };
        let places = most_changed(&compared.results, measure);
        let followed =
            Vec::from_iter(places.iter().map(|&place| compared.results[place].id.clone()));
        let whole = mean_loss(&compared, measure, &followed);
        observer.end();
        observer.note(&format!(
            "by {}, {} is {:.1}% worse than {} on {}",
            noun(measure),
            ends[1],
            stats::percent_of_log(whole),
            ends[0],
            in_words(&followed)
        ));
        plan.jobs = plan
            .with_earlier_cases(&places)
            .into_iter()
            .map(|place| plan.jobs[place].clone())
            .collect();
        let executor = Executor::new(&settings.project, 1);
        Ok(Ok(Self {
            plan,
            builds,
            ends,
            measure,
            followed,
            whole,
            options,
            executor,
            counter,
            explains,
            known: HashMap::new(),
        }))
    }

    /// The mean logarithm of what one run of each followed case takes. The error says which case failed.
    fn figure(
        &mut self,
        commit: &Commit,
        observer: &mut dyn Observer,
    ) -> Result<Result<f64, String>> {
        if let Some(&known) = self.known.get(commit) {
            return Ok(Ok(known));
        }
        let cancel = self.builds.cache.resolver().cancel;
        let mut logs = Vec::new();
        for job in self.builds.required_at(commit, &self.plan.jobs, observer)? {
            let sides = Sides::of(job, None);
            let job = sides.timed_job(Side::Candidate).passing_once();
            let mut finished = Finished::of(
                &job,
                &job,
                job.run(&mut self.executor, cancel)?,
                StderrWanted::OfFailures,
            );
            let Some(usage) = sides.usage(&mut finished)? else {
                return Ok(Err(format!(
                    "it gets {} on {}",
                    finished.result.verdict,
                    finished.result.name()
                )));
            };
            let amount =
                match self.counter.as_ref().filter(|_| self.measure == Measure::Instructions) {
                    _ if !self.followed.contains(&finished.result.id) => None,
                    Some(counter) => Some(
                        counter
                            .count(sides.job(Side::Candidate), &mut self.executor, cancel)?
                            .total,
                    ),
                    None => amount(usage, self.measure),
                };
            logs.extend(amount.map(|amount| stats::log_ratio(amount, 1)));
        }
        let figure = mean(&logs).unwrap_or(0.0);
        if self.measure == Measure::Instructions {
            self.known.insert(commit.clone(), figure);
        }
        Ok(Ok(figure))
    }

    /// `turn` says which of the three goes first.
    fn round(
        &mut self,
        commit: &Commit,
        turn: usize,
        observer: &mut dyn Observer,
    ) -> Result<Result<Round, String>> {
        let commits = [self.ends[0], commit, self.ends[1]];
        let mut figures = [0.0; 3];
        for side in (turn..turn + 3).map(|side| side % 3) {
            match self.figure(commits[side], observer)? {
                Ok(figure) => figures[side] = figure,
                Err(why) if commits[side] == commit => return Ok(Err(why)),
                Err(why) => fail!("{} passed before, but now {why}", commits[side]),
            }
        }
        Ok(Ok(Round { commit: figures[1] - figures[0], bad: figures[2] - figures[0] }))
    }

    fn judge_by_rounds(
        &mut self,
        commit: &Commit,
        observer: &mut dyn Observer,
    ) -> Result<Standing> {
        let mut rounds = Vec::new();
        for look in LOOKS {
            observer.begin(&format!("measuring {commit}"), Some((look - rounds.len()) as u64));
            while rounds.len() < look {
                match self.round(commit, rounds.len(), observer)? {
                    Ok(round) => rounds.push(round),
                    Err(why) => return Ok(Standing::Skipped(why)),
                }
                observer.advance(1);
            }
            if let Some(standing) = rounds::standing(&rounds) {
                return Ok(standing);
            }
        }
        Ok(Standing::Skipped(format!("it is inconclusive after {} rounds", rounds.len())))
    }

    /// Empty without `--explain`.
    fn explanation(
        &mut self,
        commits: [&Commit; 2],
        results: &[JobResult],
        observer: &mut dyn Observer,
    ) -> Result<Vec<String>> {
        let Some(counter) = self.counter.as_ref().filter(|_| self.explains) else {
            return Ok(Vec::new());
        };
        let jobs = self
            .plan
            .jobs
            .iter()
            .map(|job| self.builds.with_line_numbers(job))
            .collect::<Result<Vec<_>>>()?;
        let sides = self.builds.sides(commits, &jobs, observer)?;
        observer.begin("counting instructions", Some(1));
        Ok(explanation::lines(
            &explain(results, &sides, counter, &mut self.builds.cache)?,
            Ink::Plain,
        ))
    }

    fn judge_by_score(&mut self, commit: &Commit, observer: &mut dyn Observer) -> Result<Standing> {
        let options = BenchSettings { gates: vec![Measure::Score], ..self.options.clone() };
        let compared =
            compare([self.ends[0], commit], &self.plan, &options, self.builds, observer)?;
        Ok(match compared.results.iter().find(|result| !result.verdict.is_pass()) {
            Some(result) => {
                Standing::Skipped(format!("it gets {} on {}", result.verdict, result.name()))
            }
            None if mean_loss(&compared, Measure::Score, &self.followed) > self.whole / 2.0 => {
                Standing::Bad
            }
            None => Standing::Good,
        })
    }
}

fn in_words(ids: &[String]) -> String {
    match ids.len() {
        ..=MOST_FOLLOWED => Printable::of(ids.join(", ")).to_string(),
        count => counted(count, "case"),
    }
}

impl Test for Measures<'_, '_> {
    fn judge(&mut self, commit: &Commit, observer: &mut dyn Observer) -> Result<Standing> {
        if let Err(failure) = self.builds.at(commit, &self.plan.jobs, observer)? {
            return Ok(Standing::Skipped(failure.why));
        }
        let judged = if self.measure == Measure::Score {
            self.judge_by_score(commit, observer)
        } else {
            self.judge_by_rounds(commit, observer)
        };
        match judged {
            Err(Error::NotStarted(why)) => Ok(Standing::Skipped(why)),
            judged => judged,
        }
    }

    fn confirm(
        &mut self,
        commit: &Commit,
        parent: &Commit,
        observer: &mut dyn Observer,
    ) -> Result<Option<Confirmation>> {
        let least = stats::percent_of_log(LEAST_SHARE * self.whole);
        let options = BenchSettings {
            threshold_percent: least.min(self.options.threshold_percent),
            score_threshold_percent: least.min(self.options.score_threshold_percent),
            gates: vec![self.measure],
            budget: self.options.budget,
        };
        let compared = compare([parent, commit], &self.plan, &options, self.builds, observer)?;
        if worse_by(&compared).is_none() {
            return Ok(None);
        }
        let loss = mean_loss(&compared, self.measure, &self.followed);
        let share = loss / self.whole;
        if self.measure == Measure::Score && share < LEAST_SHARE {
            return Ok(None);
        }
        let results = &compared.results;
        let mut lines = Vec::from_iter(results.iter().filter_map(|result| {
            Some(format!("{} {}", result.name(), wording::slowdown(result)?))
        }));
        lines.push(format!(
            "it makes {} {:.1}% worse on {}, which is about {:.0}% of the whole change",
            noun(self.measure),
            stats::percent_of_log(loss),
            in_words(&self.followed),
            100.0 * share
        ));
        match self.explanation([parent, commit], results, observer) {
            Ok(found) => lines.extend(found),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => lines.push(format!("--explain gave nothing: {error}")),
        }
        Ok(Some(Confirmation { share, lines }))
    }
}
