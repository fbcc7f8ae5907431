//! Bringing one recipe's cases up to date.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::account::{Account, Change, Mode};
use super::freshness::Freshness;
use super::installing::{install, remove_drafts_in};
use super::making::{Product, Products};
use super::programs::Programs;
use super::record::Record;
use super::targets::Recipes;
use super::unnamed::remove_unnamed_files;
use super::worker::{Made, Worker, in_batches};
use crate::config::Verbosity;
use crate::features::packages::{CaseSource, Package, Step};
use crate::judge::CaseJudge;
use crate::model::{Notice, NoticeKind};
use crate::os::files::Stamp;
use crate::program::{ProgramCache, Standing};
use crate::run::{FileDigests, Observer, WorkerPool};
use crate::support::error::{Error, Result};
use crate::support::files::make_folder;
use crate::support::paths::{self, Shown, folder_of};
use crate::support::units::counted;

/// Of cases that are each made from the one before. The rest stay stale.
const LONGEST_CHAIN: usize = 8;

pub fn generate(
    recipes: Recipes,
    mode: Mode,
    cache: &mut ProgramCache,
    observer: &mut dyn Observer,
) -> Result<Account> {
    let resolver = cache.resolver();
    let project = &resolver.settings.project;
    let mut account = Account { notices: recipes.notices, ..Account::default() };
    let digests = FileDigests::load(project)?;
    let mut targets = Vec::new();
    for package in &recipes.packages {
        match package.as_ref().map(|package| (&package.recipe, package)) {
            Ok((Some(Ok(recipe)), package)) => targets.push((recipe, Some(&**package), &[][..])),
            Ok((Some(Err(why)), package)) => {
                let fault = NoticeKind::NOT_GENERATED.says(why.to_string());
                account.first_faults.insert(package.root.clone(), fault.clone());
                account.notices.push(fault);
            }
            Err(why) => account.add_fault(why),
            Ok((None, _)) => {}
        }
    }
    if let Some(recipe) = &recipes.configured {
        targets.push((recipe, None, &recipes.configured_places));
        if recipe.main_solution.is_none() {
            account.notices.push(
                NoticeKind::HOUSEKEEPING.says("no answers are made, since there is no `reference`"),
            );
        }
    }
    for (recipe, package, places) in targets {
        let record = match mode {
            Mode::Write => Record::open(recipe, resolver.cancel)?,
            Mode::Check => Record::read(recipe),
        };
        let freshness = Freshness::new(recipe, record, &digests, resolver)?;
        let earlier = account.notices.len();
        let mut generation = Generation { package, mode, freshness, account: &mut account };
        generation.run(places, cache, observer)?;
        let fault = account.notices[earlier..].iter().find(|notice| notice.is_fault()).cloned();
        account.first_faults.extend(fault.map(|first| (recipe.root.clone(), first)));
    }
    digests.save();
    account.notices.dedup();
    for notice in account.notices.iter_mut().chain(account.first_faults.values_mut()) {
        *notice = notice.clone().relative_to(project);
    }
    Ok(account)
}

struct Generation<'a> {
    package: Option<&'a Package>,
    mode: Mode,
    freshness: Freshness<'a>,
    account: &'a mut Account,
}

impl<'a> Generation<'a> {
    /// With `places`, only the cases under them are made.
    fn run(
        &mut self,
        places: &[PathBuf],
        cache: &mut ProgramCache,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let recipe = self.freshness.recipe;

        // The files of an entry that was not understood would seem to be no longer named.
        if recipe.unsupported.is_empty() && places.is_empty() {
            remove_unnamed_files(&self.freshness, self.mode, self.account)?;
        }
        recipe.unsupported.iter().for_each(|what| self.account.add_fault(what));
        let changed = self.write_fixed_files();
        if let Some(header) = changed.iter().find(|path| paths::extension(path) == "h") {
            if self.mode == Mode::Check {
                let why = format!("programs are built from {}", header.shown());
                self.account.add_fault(format!("no case was checked, since {why}"));
                return Ok(());
            }
            self.freshness.look_at_programs()?;
        }
        let is_wanted = |step: &&Step| {
            let is_under = |place: &PathBuf| self.freshness.input_of(step).starts_with(place);
            places.is_empty() || places.iter().any(is_under)
        };
        let is_included = |step: &&Step| matches!(step.source, CaseSource::Included(_));
        let (included, originals): (Vec<_>, Vec<_>) =
            recipe.steps.iter().filter(is_wanted).partition(is_included);
        self.make(&originals, cache, observer)?;
        self.make_readers_again(&originals, cache, observer)?;
        self.make(&included, cache, observer)?;
        self.compare_with_listed_digests();
        if self.package.is_none() {
            self.look_for_ignored_seeds(&originals);
        }
        if let Ok(copies) = self.freshness.record.copies.get_mut()
            && let Some(first) = copies.iter().min()
        {
            let kept = format!(
                "kept a copy of {} that caserun had not written, first {}",
                counted(copies.len(), "file"),
                first.shown()
            );
            self.account.notices.push(Notice::note(kept));
        }
        self.freshness.record.tidy(recipe, |path| self.freshness.state_of(path))
    }

    /// Returns those that were not right already.
    fn write_fixed_files(&mut self) -> Vec<&'a PathBuf> {
        let mut changed = Vec::new();
        for (path, source) in &self.freshness.recipe.fixed_files {
            let products =
                Product::of(source).map(|product| Products::from([(path.clone(), product)]));
            let change = products
                .and_then(|products| install(path, &[], &products, self.mode, &self.freshness));
            let change = change.unwrap_or_else(|why| {
                self.account.add_fault(why);
                Change::Failed
            });
            if change != Change::Unchanged {
                changed.push(path);
                self.account.changes.push((self.freshness.project().relative(path), change));
            }
        }
        changed
    }

    /// A generator may read another case's files, which have only now been written.
    fn make_readers_again(
        &mut self,
        steps: &[&'a Step],
        cache: &mut ProgramCache,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let has_written =
            self.account.changes.iter().any(|(_, change)| *change != Change::Unchanged);
        if !has_written || self.mode == Mode::Check {
            return Ok(());
        }
        for _ in 0..LONGEST_CHAIN {
            self.freshness.reads.forget_standings();
            let is_stale = |step: &&Step| self.freshness.state(step).whole() == Standing::Changed;
            let stale = Vec::from_iter(steps.iter().copied().filter(is_stale));
            if stale.is_empty() {
                break;
            }
            self.freshness.record.catch_up(self.freshness.recipe);
            let count = self.account.changes.len();
            self.make(&stale, cache, observer)?;
            let later = HashMap::<_, _>::from_iter(self.account.changes.split_off(count));
            for (input, change) in &mut self.account.changes {
                let counts =
                    |later: &&Change| *change == Change::Unchanged || **later == Change::Failed;
                *change = *later.get(input).filter(counts).unwrap_or(change);
            }
        }
        Ok(())
    }

    fn make(
        &mut self,
        steps: &[&'a Step],
        cache: &mut ProgramCache,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let is_due = |step: &&Step| {
            self.mode == Mode::Check || self.freshness.state(step).whole() != Standing::Same
        };
        let (due, fresh): (Vec<&Step>, Vec<&Step>) = steps.iter().copied().partition(is_due);
        self.account
            .changes
            .extend(fresh.iter().map(|step| (step.input().into(), Change::Unchanged)));
        if due.is_empty() {
            return Ok(());
        }
        if self.mode == Mode::Write {
            let inputs = Vec::from_iter(due.iter().map(|step| self.freshness.input_of(step)));
            let folders: HashSet<&Path> = inputs.iter().map(|input| folder_of(input)).collect();
            for folder in folders {
                remove_drafts_in(folder);
                // Made later, it would change a folder that a program has listed. A failure shows then.
                let _ = make_folder(folder);
            }
        }
        let pool = WorkerPool::new(cache.settings(), usize::MAX)?;
        let began = Stamp::after_a_pause()?;
        let programs =
            Programs::build(&due, self.freshness.recipe, self.package, cache, &pool, observer)?;
        for (named, engine) in programs.engines(self.freshness.recipe) {
            self.freshness.learn(named, engine, &began)?;
        }
        programs.faults.iter().for_each(|why| self.account.add_fault(why));
        self.account.notices.extend(programs.validators.skipped.iter().cloned());
        let batches = in_batches(&programs.tasks);
        let mut solutions = programs.tasks.iter().flat_map(|task| &task.solution);
        let shares_a_folder = solutions.any(CaseJudge::shares_its_folder);
        let pool = WorkerPool::to_write_answers(cache.settings(), batches.len(), shares_a_folder)?;
        let interrupt = cache.resolver().cancel;
        let cancel = interrupt.child();
        let worker = Worker {
            programs: &programs,
            freshness: &self.freshness,
            mode: self.mode,
            cancel: &cancel,
        };
        let mut outcomes = HashMap::new();
        let mut gaps = BTreeSet::new();
        observer.begin("generating", Some(programs.tasks.len() as u64));
        pool.try_each(
            batches.len(),
            &cancel,
            |executor, turn| worker.run(&batches[turn], executor),
            |done| {
                observer.advance(done.len() as u64);
                outcomes.extend(done);
            },
        )?;
        observer.end();
        interrupt.check()?;
        for step in due {
            let change = match outcomes.remove(step.input()) {
                Some(Ok(Made { change, entry, notices, gap })) => {
                    gaps.extend(gap);
                    self.account.notices.extend(notices);
                    self.freshness.record.cases.insert(self.freshness.input_of(step), entry);
                    change
                }
                Some(Err(why)) => {
                    self.account.notices.push(fault(step, &why));
                    Change::Failed
                }
                None => Change::Failed,
            };
            if change == Change::Failed {
                // Its old files are then not included anywhere.
                self.freshness.record.cases.remove(&self.freshness.input_of(step));
            }
            self.account.changes.push((step.input().into(), change));
        }
        if cache.settings().screen.verbosity == Verbosity::Verbose {
            let note = |why| {
                Notice::note(
                    self.freshness
                        .project()
                        .shorten(&format!("{why}, so its cases will be made again")),
                )
            };
            self.account.notices.extend(gaps.into_iter().map(note));
        }
        Ok(())
    }

    /// The steps of one table follow each other, and differ only in their seeds.
    fn look_for_ignored_seeds(&mut self, steps: &[&Step]) {
        for table in steps.chunk_by(|a, b| a.place == b.place).filter(|table| table.len() > 1) {
            let mut digests =
                table.iter().map(|step| self.freshness.digests.of(&self.freshness.input_of(step)));
            if digests
                .next()
                .flatten()
                .is_some_and(|first| digests.all(|other| other.as_ref() == Some(&first)))
            {
                let cause =
                    "every seed gives the same input; the generator must use its last argument";
                self.account
                    .notices
                    .push(table[0].place.clone().notice(NoticeKind::IDLE_SETTING, cause));
            }
        }
    }

    fn compare_with_listed_digests(&mut self) {
        let Some(listed) = &self.freshness.recipe.listed_digests else { return };
        let paths = self.freshness.recipe.steps.iter().flat_map(|step| step.case.case.paths());
        let paths = paths.map(|path| self.freshness.project().absolute(path));
        let differs = |path: &PathBuf| {
            self.freshness
                .digests
                .of(path)
                .is_some_and(|digest| listed.by_path.get(path) != Some(&digest))
        };
        let differing = Vec::from_iter(paths.filter(differs));
        if let Some(first) = differing.first() {
            let (file, count) = (listed.file.shown(), counted(differing.len(), "file"));
            let cause = format!("{file} does not match {count}, first {}", first.shown());
            self.account.notices.push(NoticeKind::BAD_DATA.says(cause));
        }
    }
}

fn fault(step: &Step, why: &Error) -> Notice {
    let command = step.command().map(|command| format!(", from `{command}`")).unwrap_or_default();
    let cause = format!("{}{command}: {why}", step.input().shown());
    step.place.clone().notice(NoticeKind::NOT_GENERATED, cause)
}
