//! A commit is bad if it is nearer the bad end than the good one, by some measure.

use std::collections::HashMap;

use super::builds::Builds;
use super::comparison::{MOST_FOLLOWED, compare, mean_loss, most_changed, why_no_change, worse_by};
use super::history::Commit;
use super::rounds::{self, LOOKS, Round};
use super::search::{Confirmation, Standing, Test};
use crate::features::bench::explain::explain;
use crate::features::bench::instructions::Counter;
use crate::features::bench::method::Side;
use crate::features::bench::options::BenchSettings;
use crate::features::bench::series::amount;
use crate::features::bench::sides::{Clock, Sides};
use crate::features::bench::timing::Measure;
use crate::features::bench::wording::{self, noun};
use crate::features::bench::{explanation, stats};
use crate::model::summary::JobResult;
use crate::program::Executor;
use crate::report::style::Ink;
use crate::run::{Finished, Job, Observer, RunPlan, StderrWanted};
use crate::support::error::{Error, Result, fail};
use crate::support::mean::mean;
use crate::support::text::Printable;
use crate::support::units::counted;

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
        if self.measure == Measure::Score {
            self.judge_by_score(commit, observer)
        } else {
            self.judge_by_rounds(commit, observer)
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
