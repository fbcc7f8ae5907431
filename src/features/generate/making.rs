//! Making one case's files, which are not yet put in place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::freshness::Freshness;
use super::generator::Printed;
use super::programs::Task;
use super::validators::{Subject, Validators, quoted};
use crate::features::packages::{Answerer, CaseSource, FileSource};
use crate::judge::last_words::last_words;
use crate::judge::{ProgramInput, Validity};
use crate::model::{Case, Location, Notice, NoticeKind};
use crate::program::{Document, Executor, Origin};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::{self, Shown};
use crate::support::text::Content;

#[derive(Clone)]
pub enum Product {
    Bytes(Content),
    /// To this absolute path.
    Link(PathBuf),
}

impl Product {
    pub fn of(source: &FileSource) -> Result<Self> {
        Ok(match source {
            FileSource::Text(text) => Self::Bytes(text.clone().into_bytes().into()),
            FileSource::CopyOf(original) => Self::Bytes(open(original)?),
            FileSource::LinkTo(target) => Self::Link(target.clone()),
        })
    }
}

/// By their absolute paths.
pub type Products = BTreeMap<PathBuf, Product>;

pub struct Maker<'a> {
    pub task: &'a Task<'a>,
    pub validators: &'a Validators,
    pub freshness: &'a Freshness<'a>,
    pub cancel: &'a Cancel,
}

impl Maker<'_> {
    /// The files that the step's source gives. `printed` is of its command, if it has one.
    pub fn source_files(&self, printed: Option<&Printed>) -> Result<Products> {
        let step = self.task.step;
        let input = self.freshness.input_of(step);
        let mut products = Products::new();
        match &step.source {
            CaseSource::Manual => {}
            CaseSource::Included(original) => {
                let Some(entry) = self.freshness.record.cases.get(original) else {
                    fail!("it includes {}, which was not made", original.shown());
                };
                for file in entry.files() {
                    let link = input.with_file_name(file.file_name().unwrap_or_default());
                    products.insert(link, Product::Link(file.clone()));
                }
            }
            CaseSource::Made { command, files } => {
                if let Some((command, printed)) = command.as_ref().zip(printed) {
                    let made = printed.files(&command.output, &input)?.into_iter();
                    products.extend(made.map(|(path, content)| (path, Product::Bytes(content))));
                }
                for (path, source) in files {
                    products.insert(path.clone(), Product::of(source)?);
                }
            }
        }
        Ok(products)
    }

    /// The files that the source gave earlier, and that are still right.
    pub fn kept_source_files(&self, input: &Path) -> Result<Products> {
        let product = |path: &PathBuf| match path.read_link() {
            Ok(target) => Ok(Product::Link(paths::resolve(paths::folder_of(path), target))),
            Err(_) => open(path).map(Product::Bytes),
        };
        let files = self
            .freshness
            .record
            .cases
            .get(input)
            .into_iter()
            .flat_map(|entry| &entry.source.files);
        let mut products =
            files.map(|path| Ok((path.clone(), product(path)?))).collect::<Result<Products>>()?;
        // A link that was stored as a copy must still follow its target.
        if let CaseSource::Made { files, .. } = &self.task.step.source {
            for (path, source) in
                files.iter().filter(|file| matches!(file.1, FileSource::LinkTo(_)))
            {
                products.insert(path.clone(), Product::of(source)?);
            }
        }
        Ok(products)
    }

    pub fn input(&self, source: &Products) -> Result<Document> {
        let step = self.task.step;
        let content = content_of(&self.freshness.input_of(step), source)?;
        Ok(Document { content, origin: Origin::StandIn(step.input().into()) })
    }

    pub fn validate(&self, input: &Document, executor: &mut Executor) -> Result<()> {
        let Task { step, validator, rules, .. } = self.task;
        if !step.is_validated {
            return Ok(());
        }
        let mut validity =
            self.validators.check(input, Subject::Input, &step.case, executor, self.cancel)?;
        if let (Validity::Valid, Some(validator)) = (&validity, validator) {
            validity = validator.check(input, &[], None, &rules.limits, executor, self.cancel)?;
        }
        match validity {
            Validity::Valid => Ok(()),
            Validity::Refused(complaint) => fail!("the input is invalid: {}", quoted(&complaint)),
            Validity::Broken(complaint) => fail!("the validator {}", quoted(&complaint)),
        }
    }

    /// The expected files that the source does not give.
    pub fn answer_files(
        &self,
        input: &Document,
        source: &Products,
        executor: &mut Executor,
    ) -> Result<Products> {
        let Task { step, rules, solution, .. } = self.task;
        let mut case: Case = step.case.case.clone();
        case.expectation.exit = rules.exit;
        let project = self.freshness.project();
        let streams = case.expectation.streams.iter();
        let mut wanted =
            Vec::from_iter(streams.map(|(stream, file)| (*stream, project.absolute(file.path()))));
        wanted.retain(|(_, path)| !source.contains_key(path));
        let judge = match (&step.answerer, solution) {
            _ if wanted.is_empty() => return Ok(Products::new()),
            (Answerer::NotNeeded, _) => return Ok(Products::new()),
            (Answerer::Empty, _) => {
                let empty = Product::Bytes(Content::default());
                return Ok(wanted.into_iter().map(|(_, path)| (path, empty.clone())).collect());
            }
            (_, Some(judge)) => judge,
            (Answerer::MainSolution, None) => fail!("there is no accepted solution to answer it"),
            (_, None) => fail!("it has no answer, and no solution to give one"),
        };
        let input = input.in_form(rules.input_form).context(|| "cannot read the input")?;
        let outcome = judge.find_answer(executor, ProgramInput::of(&case, &input), self.cancel)?;
        let Some(execution) = outcome.finished().filter(|_| outcome.verdict().is_pass()) else {
            let (name, words) = (&judge.engine.name, last_words(outcome.stderr()));
            fail!("the solution {name} got {}: {}{words}", outcome.verdict(), outcome.message());
        };
        let product = |stream| Product::Bytes(execution.stream(stream).clone());
        Ok(wanted.into_iter().map(|(stream, path)| (path, product(stream))).collect())
    }

    /// A fault for each of the step's patterns that its file lacks.
    pub fn unmatched_patterns(&self, products: &Products) -> Result<Vec<Notice>> {
        let mut faults = Vec::new();
        for (path, pattern) in &self.task.step.patterns {
            let content = content_of(path, products)?;
            if !pattern.is_match(&content.bytes().context(|| "cannot read a generated file")?) {
                let cause = format!("does not match `{pattern}`");
                faults.push(Location::file(path).notice(NoticeKind::BAD_DATA, cause));
            }
        }
        Ok(faults)
    }
}

/// What the file will hold once these products are in place.
pub fn content_of(path: &Path, products: &Products) -> Result<Content> {
    let target = match products.get(path) {
        Some(Product::Link(target)) => target,
        _ => path,
    };
    match products.get(target) {
        Some(Product::Bytes(content)) => Ok(content.clone()),
        _ => open(target),
    }
}

fn open(path: &Path) -> Result<Content> {
    Content::open(path).context(|| format!("cannot read {}", path.shown()))
}
