//! A package's validators of inputs or of answers, built and ready to be asked.

use std::path::Path;
use std::sync::Arc;

use crate::config::Limits;
use crate::features::packages::{Package, PackageCase, Validator};
use crate::judge::{Complaint, InputValidator, Validity};
use crate::model::{Notice, NoticeKind};
use crate::program::{Document, Executor, Origin, ProgramCache, UnusableCause};
use crate::run::Reuse;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::{Content, tail_lines};

const MESSAGE_LINES: usize = 3;

#[derive(Clone, Default)]
pub struct Validators {
    /// All but those in languages that cannot be run here.
    pub usable: Vec<BuiltValidator>,
    /// A fault for each of the others.
    pub skipped: Vec<Notice>,
}

#[derive(Clone)]
pub struct BuiltValidator {
    /// Absent outside a package.
    declared: Option<Validator>,
    built: InputValidator,
    limits: Limits,
    reuse: Option<Arc<Reuse>>,
}

/// Which of a case's files a text is, or stands in for.
#[derive(Clone, Copy)]
pub enum Subject {
    Input,
    Answer,
}

impl Validators {
    pub fn build(
        declared: &[Validator],
        package: &Package,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        let mut validators = Self::default();
        let mut limits = Limits::default();
        limits.helpers = package.helper_limits;
        for declared in declared.iter().cloned() {
            let engine = cache.program(&declared.program, Path::new(""))?;
            if let Some(why) = engine.unusable().filter(|why| why.cause != UnusableCause::NotFound)
            {
                let cause = format!("{} was skipped: {}", engine.name, why.message);
                validators.skipped.push(NoticeKind::MISSING_TOOL.says(cause));
            } else {
                let Validator { acceptances, input_form, .. } = declared;
                let built = InputValidator { program: engine, acceptances, input_form };
                validators.usable.push(BuiltValidator {
                    declared: Some(declared),
                    built,
                    limits,
                    reuse: None,
                });
            }
        }
        Ok(validators)
    }

    /// The one that a config names, which is given no arguments.
    pub fn of_config(built: InputValidator) -> Self {
        Self {
            usable: vec![BuiltValidator {
                declared: None,
                built,
                limits: Limits::default(),
                reuse: None,
            }],
            skipped: Vec::new(),
        }
    }

    pub fn reusing(mut self, reuse: Option<&Arc<Reuse>>) -> Self {
        self.usable.iter_mut().for_each(|validator| validator.reuse = reuse.cloned());
        self
    }

    pub fn has_skipped_any(&self) -> bool {
        !self.skipped.is_empty()
    }

    /// What the first validator that does not accept the text says.
    pub fn check(
        &self,
        text: &Document,
        subject: Subject,
        case: &PackageCase,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Validity> {
        for validator in &self.usable {
            match validator.check(text, subject, case, executor, cancel)? {
                Validity::Valid => {}
                other => return Ok(other),
            }
        }
        Ok(Validity::Valid)
    }
}

impl BuiltValidator {
    pub fn name(&self) -> &str {
        &self.built.program.name
    }

    pub fn can_run(&self) -> bool {
        self.built.program.can_run()
    }

    /// For a small text, which does not need all that the package has been promised.
    pub fn with_usual_limits(&self) -> Self {
        let mut limits = self.limits;
        limits.helpers.time = Limits::default().time;
        Self { limits, ..self.clone() }
    }

    pub fn check(
        &self,
        text: &Document,
        subject: Subject,
        case: &PackageCase,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let arguments =
            match (self.declared.as_ref().filter(|declared| declared.takes_arguments), subject) {
                (None, _) => Vec::new(),
                (Some(declared), Subject::Input) => {
                    [case.input_validator_arguments.of(declared), &case.case.arguments].concat()
                }
                (Some(declared), Subject::Answer) => {
                    let input = executor.project().absolute(&case.case.input).shown();
                    [&[input], case.answer_validator_arguments.of(declared)].concat()
                }
            };
        let files = case.setup.working_files.as_deref();
        Reuse::check(
            self.reuse.as_deref(),
            |reuse| {
                let key = reuse.key("validity").engine(&self.built.program).text(text);
                key.value(&(&arguments, self.limits)).files(&arguments).working_files(files)
            },
            executor,
            |executor| self.built.check(text, &arguments, files, &self.limits, executor, cancel),
            Validity::verdict,
        )
    }
}

/// A file of a case, byte for byte.
pub fn open(path: &Path, project: &Project) -> Result<Document> {
    let content = Content::open(&project.absolute(path))
        .context(|| format!("cannot read {}", path.shown()))?;
    Ok(Document { content, origin: Origin::File(path.into()) })
}

/// On one line, with the validator's last words.
pub fn quoted(Complaint { validator, ending, printed }: &Complaint) -> String {
    let last_words = tail_lines(&printed.end, MESSAGE_LINES);
    let said = String::from_iter(last_words.iter().map(|line| format!(" / {}", line.trim())));
    format!("{validator} {ending}{said}")
}
