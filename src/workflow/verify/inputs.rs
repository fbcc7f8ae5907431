//! Whether every input is valid, every invalid sample is refused, and no two inputs are the same.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Verification;
use crate::config::{InputForm, Limits};
use crate::engine::{Call, Document, Engine, EngineCache, Executor, NamedSource, broken_limit};
use crate::model::summary::PackageReport;
use crate::os::Ending;
use crate::run::Observer;
use crate::suite::{PackageCase, ProbeKind, SelectedCases, Validator};
use crate::support::error::{Context, Result};
use crate::support::text::{Content, Printable, path_text, tail_lines};

const MESSAGE_LINES: usize = 3;

pub struct InputCheck<'a> {
    verification: &'a Verification<'a>,
    validators: Vec<Validator>,
    inputs: Vec<Input>,
}

struct Input {
    path: PathBuf,
    /// For each validator that reads it, its place in the list and its arguments.
    readers: Vec<(usize, Vec<String>)>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Case,
    ValidProbe,
    InvalidProbe,
}

impl<'a> InputCheck<'a> {
    /// A validator that the config names is moved here, to run once and not for each solution.
    pub fn take_from(selected: &mut SelectedCases, verification: &'a Verification) -> Self {
        let package = verification.package;
        let mut check = Self {
            verification,
            validators: package.iter().flat_map(|package| package.validators.clone()).collect(),
            inputs: Vec::new(),
        };
        let own_count = check.validators.len();
        let readers_of = |validators: &[Validator], case: &PackageCase| {
            let arguments = |validator: &Validator| {
                let declared = &case.validator_arguments;
                [
                    &declared.by_name.get(&validator.name).unwrap_or(&declared.for_all)[..],
                    &case.case.arguments,
                ]
                .concat()
            };
            Vec::from_iter(validators[..own_count].iter().map(arguments).enumerate())
        };
        let own_cases: BTreeMap<_, _> = package
            .iter()
            .flat_map(|package| &package.cases)
            .map(|own| (&own.case.input, own))
            .collect();
        for group in &mut selected.groups {
            let configured = group.rules.validator.take().map(|engine| {
                let known = check.validators.iter().position(|known| known.engine == engine);
                known.unwrap_or_else(|| {
                    check.validators.push(Validator {
                        name: String::new(),
                        engine,
                        acceptances: &[0, 42],
                        input_form: InputForm::Raw,
                    });
                    check.validators.len() - 1
                })
            });
            for case in &group.cases {
                let mut readers = own_cases
                    .get(&case.input)
                    .map(|own| readers_of(&check.validators, own))
                    .unwrap_or_default();
                readers.extend(configured.map(|index| (index, Vec::new())));
                check.inputs.push(Input { path: case.input.clone(), readers, role: Role::Case });
            }
        }
        for probe in package.iter().flat_map(|package| &package.probes) {
            let role = if probe.kind == ProbeKind::InvalidInput {
                Role::InvalidProbe
            } else {
                Role::ValidProbe
            };
            let readers = readers_of(&check.validators, &probe.case);
            check.inputs.push(Input { path: probe.case.case.input.clone(), readers, role });
        }
        check
    }

    /// One for each validator.
    pub fn programs(&self, engines: &mut EngineCache) -> Result<Vec<Arc<NamedSource>>> {
        self.validators
            .iter()
            .map(|validator| engines.resolve(&validator.engine, Path::new("")))
            .collect()
    }

    pub fn run(
        &self,
        engines: &mut EngineCache,
        report: &mut PackageReport,
        warnings: &mut Vec<Printable>,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let mut usable = Vec::new();
        for program in self.programs(engines)? {
            let engine = engines.build(&program)?;
            match (engine.unusable().map(|why| &why.message), engine.build_log()) {
                (Some(why), _) => {
                    warnings.push(format!("{} was skipped: {why}", engine.name).into())
                }
                (None, Some(log)) => {
                    let cause = log
                        .iter()
                        .find(|line| line.contains("error"))
                        .or(log.first())
                        .cloned()
                        .unwrap_or_default();
                    report.faults.push(
                        format!("the validator {} failed to build: {cause}", engine.name).into(),
                    );
                }
                (None, None) => {}
            }
            usable.push(Some(engine).filter(|engine| engine.can_run()));
        }
        if usable.is_empty() && self.verification.package.is_some() {
            warnings.push(format!("{} has no input validator", report.path).into());
        }
        let refusals = self.refusals(&usable, observer)?;
        for (input, refusal) in self.inputs.iter().zip(refusals) {
            let was_read = |(index, _): &(usize, _)| usable[*index].is_some();
            let path = input.path.display();
            match (input.role, refusal) {
                (Role::InvalidProbe, None) if input.readers.iter().all(was_read) => {
                    report.faults.push(
                        format!("{path} is filed as invalid, but no validator refuses it").into(),
                    )
                }
                (Role::InvalidProbe, None) => warnings
                    .push(format!("{path} is refused by no validator that could be run").into()),
                (Role::Case | Role::ValidProbe, Some(why)) => {
                    report.faults.push(format!("{path} is invalid: {why}").into())
                }
                (Role::Case, None) if input.readers.iter().any(was_read) => {
                    report.valid_inputs += 1
                }
                _ => {}
            }
        }
        report.duplicates = self.duplicates();
        Ok(())
    }

    /// For each input, why the first validator to refuse it did so.
    fn refusals(
        &self,
        usable: &[Option<Arc<Engine>>],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Option<String>>> {
        let check = |executor: &mut Executor, index: usize| {
            let input = &self.inputs[index];
            for (place, arguments) in &input.readers {
                let Some(engine) = &usable[*place] else { continue };
                if let Some(why) = self.refusal(
                    &self.validators[*place],
                    engine,
                    arguments,
                    &input.path,
                    executor,
                )? {
                    return Ok((index, Some(why)));
                }
            }
            Ok((index, None))
        };
        let mut refusals = vec![None; self.inputs.len()];
        let Verification { pool, interrupt, .. } = self.verification;
        observer.begin("validating", Some(self.inputs.len() as u64));
        pool.try_each(self.inputs.len(), &interrupt.child(), check, |(index, refusal)| {
            observer.advance(1);
            refusals[index] = refusal;
        })?;
        interrupt.check().map(|()| refusals)
    }

    fn refusal(
        &self,
        validator: &Validator,
        engine: &Engine,
        arguments: &[String],
        path: &Path,
        executor: &mut Executor,
    ) -> Result<Option<String>> {
        let cannot_read = || format!("cannot read {}", path.display());
        let raw = Content::open(&executor.project().absolute(path)).context(cannot_read)?;
        let input = Document::from(validator.input_form.of(&raw).context(cannot_read)?);
        let call = Call::helper(
            engine,
            &input,
            arguments.iter().map(OsString::from).collect(),
            &Limits::default(),
        );
        let execution = executor.call(&call, self.verification.interrupt)?;
        let record = &execution.record;
        let how = match (broken_limit(record, execution.output.len(), &call.limits), &record.ending)
        {
            (Some(limit), _) => limit.message,
            (None, Ending::Exited(code)) if validator.acceptances.contains(code) => {
                return Ok(None);
            }
            (None, ending) => ending.to_string(),
        };
        let said = String::from_iter(
            tail_lines(&record.stderr.end, MESSAGE_LINES)
                .iter()
                .map(|line| format!(" / {}", line.trim())),
        );
        Ok(Some(format!("{} {how}{said}", engine.name)))
    }

    /// A link to another case is meant, so it is no duplicate.
    fn duplicates(&self) -> Vec<Vec<String>> {
        let mut files = HashSet::new();
        let mut by_content: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for input in self.inputs.iter().filter(|input| input.role == Role::Case) {
            let path = self.verification.settings.project.absolute(&input.path);
            if let Some(key) = content_key(&path).filter(|_| files.insert(path.canonicalize().ok()))
            {
                by_content.entry(key).or_default().push(path_text(&input.path));
            }
        }
        let mut sets = Vec::from_iter(by_content.into_values().filter(|ids| ids.len() > 1));
        sets.sort();
        sets
    }
}

fn content_key(path: &Path) -> Option<(u64, u64)> {
    let content = Content::open(path).ok()?;
    let mut hasher = DefaultHasher::new();
    let add = |chunk: &[u8]| {
        hasher.write(chunk);
        Ok(())
    };
    content.for_each_chunk(add).ok()?;
    Some((content.len(), hasher.finish()))
}
