//! What one thread does for the steps that it is given.

use std::collections::HashMap;
use std::path::PathBuf;

use super::account::{Change, Mode};
use super::generator::Printed;
use super::installing::install;
use super::making::{Maker, Products, content_of};
use super::programs::{Programs, Task};
use crate::engine::Executor;
use crate::model::Notice;
use crate::run::generated::{CaseEntry, CaseState, Freshness};
use crate::suite::{GeneratorCommand, GeneratorOutput};
use crate::support::cancel::Cancel;
use crate::support::digest::sha256_of;
use crate::support::error::{Error, Result, fail};

pub struct Worker<'a> {
    pub programs: &'a Programs<'a>,
    pub freshness: &'a Freshness<'a>,
    pub mode: Mode,
    pub cancel: &'a Cancel,
}

pub struct Made {
    pub change: Change,
    pub entry: CaseEntry,
    pub notices: Vec<Notice>,
}

/// Tasks whose inputs come from one run of a generator go together.
pub fn in_batches<'a>(tasks: &'a [Task<'a>]) -> Vec<Vec<&'a Task<'a>>> {
    let mut places = HashMap::new();
    let mut batches: Vec<Vec<&Task>> = Vec::new();
    for task in tasks {
        let place = match task.step.command() {
            Some(GeneratorCommand {
                name, arguments, output: GeneratorOutput::File(_), ..
            }) => *places.entry((name, arguments)).or_insert(batches.len()),
            _ => batches.len(),
        };
        batches.resize_with(batches.len().max(place + 1), Vec::new);
        batches[place].push(task);
    }
    batches
}

impl Worker<'_> {
    /// What came of each task, by its input. One that fails stops no other.
    pub fn run(
        &self,
        batch: &[&Task],
        executor: &mut Executor,
    ) -> Result<Vec<(PathBuf, Result<Made>)>> {
        let mut printed = None;
        let mut outcomes = Vec::new();
        for task in batch {
            match self.make(task, &mut printed, executor) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                outcome => outcomes.push((task.step.input().into(), outcome)),
            }
        }
        Ok(outcomes)
    }

    /// `printed` keeps the generator's run for the batch's later tasks.
    fn make(
        &self,
        task: &Task,
        printed: &mut Option<Result<Printed>>,
        executor: &mut Executor,
    ) -> Result<Made> {
        let Self { freshness, mode, cancel, .. } = *self;
        let maker = Maker { task, validators: &self.programs.validators, freshness, cancel };
        let path = freshness.input_of(task.step);
        let keeps_its_source =
            mode == Mode::Write && freshness.state(task.step) == CaseState::StaleAnswer;
        let mut products = if keeps_its_source {
            maker.kept_source_files(&path)?
        } else {
            self.source_files(&maker, printed, executor)?
        };
        let input = maker.input(&products)?;
        if mode == Mode::Check && task.generator.is_some() {
            self.require_repetition(&maker, &products, executor)?;
        }
        if !keeps_its_source {
            maker.validate(&input, executor)?;
        }
        let answers = maker.answer_files(&input, &products, executor)?;
        let (of_source, of_answer) =
            (Vec::from_iter(products.keys().cloned()), Vec::from_iter(answers.keys().cloned()));
        products.extend(answers);
        let notices = maker.unmatched_patterns(&products)?;
        let expected = task.step.case.case.expectation.files();
        let expected =
            Vec::from_iter(expected.map(|file| freshness.project().absolute(file.path())));
        let change = install(&path, &expected, &products, mode, freshness)?;
        if mode == Mode::Check
            && change != Change::Unchanged
            && freshness.state(task.step) == CaseState::Fresh
        {
            fail!(
                "it comes out differently: a program does not repeat itself, or reads a file that depends-on should name"
            );
        }
        let entry = freshness.entry(task.step, of_source, of_answer);
        freshness.record.note_case(&path, &entry)?;
        Ok(Made { change, entry, notices })
    }

    fn source_files(
        &self,
        maker: &Maker,
        printed: &mut Option<Result<Printed>>,
        executor: &mut Executor,
    ) -> Result<Products> {
        let Task { step, generator, .. } = maker.task;
        let Some((generator, command)) = generator.as_ref().zip(step.command()) else {
            return maker.source_files(None);
        };
        let printed = printed.get_or_insert_with(|| generator.run(command, executor, self.cancel));
        maker.source_files(Some(printed.as_ref().map_err(Error::clone)?))
    }

    /// An input that is the same as the one on disk has been repeated already.
    fn require_repetition(
        &self,
        maker: &Maker,
        first: &Products,
        executor: &mut Executor,
    ) -> Result<()> {
        let path = self.freshness.input_of(maker.task.step);
        let digest_in = |products| content_of(&path, products).map(|own| sha256_of(&own).ok());
        let digest = digest_in(first)?;
        if digest == self.freshness.digests.of(&path) {
            return Ok(());
        }
        let second = self.source_files(maker, &mut None, executor)?;
        if digest != digest_in(&second)? {
            fail!("the generator does not repeat itself: two runs gave different inputs");
        }
        Ok(())
    }
}
