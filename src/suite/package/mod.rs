//! Problem packages, which bring their own cases, limits, checker and filed solutions.

mod icpc;
mod metadata;
mod polygon;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::solutions::DeclaredSolution;
use crate::config::options::CaseOptions;
use crate::config::{EngineRef, InputForm, LanguageVariant};
use crate::model::Case;
use crate::model::summary::{PackageReport, ScoreGroup};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths;
use crate::support::project::Project;
use crate::support::search::files_under;
use crate::support::text::{Printable, path_text};
use crate::support::units::Nanos;

pub struct Package {
    /// An absolute path.
    pub root: PathBuf,
    format: Format,
    /// The file and the version that it was read by, such as `problem.yaml (legacy)`.
    origin: String,
    /// What holds for every case.
    pub options: CaseOptions,
    /// In the package's order.
    pub cases: Vec<PackageCase>,
    pub score_groups: Vec<ScoreGroup>,
    pub validators: Vec<Validator>,
    /// Cases that test the validators and the checker.
    pub probes: Vec<Probe>,
    pub margins: Margins,
    pub warnings: Vec<String>,
}

enum Format {
    Icpc { is_legacy: bool },
    Polygon { solutions: Vec<DeclaredSolution> },
}

#[derive(Clone)]
pub struct PackageCase {
    pub case: Case,
    pub setup: CaseSetup,
    pub validator_arguments: ValidatorArguments,
}

/// What a package may set differently for each case.
#[derive(Clone, Default, PartialEq)]
pub struct CaseSetup {
    pub checker_args: Vec<String>,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct ValidatorArguments {
    pub for_all: Vec<String>,
    pub by_name: HashMap<String, Vec<String>>,
}

/// A program that says whether an input is valid.
#[derive(Clone)]
pub struct Validator {
    pub name: String,
    pub engine: EngineRef,
    /// The exit codes by which it accepts.
    pub acceptances: &'static [i32],
    pub input_form: InputForm,
}

pub struct Probe {
    pub kind: ProbeKind,
    pub case: PackageCase,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProbeKind {
    InvalidInput,
    /// The `.out` file beside the input is the output to judge.
    InvalidOutput,
    ValidOutput,
}

/// How far a time limit must lie from the solutions on each side of it.
#[derive(Clone, Copy)]
pub struct Margins {
    /// The limit is at least this many times the slowest accepted solution.
    pub below: f64,
    /// A slow solution takes at least this many times the limit.
    pub above: f64,
    /// A limit that is derived is a multiple of this.
    pub resolution: Nanos,
}

impl Default for Margins {
    fn default() -> Self {
        Self { below: 2.0, above: 1.5, resolution: Nanos::seconds(1) }
    }
}

impl Package {
    pub fn is_at(folder: &Path) -> bool {
        icpc::is_at(folder) || polygon::is_at(folder)
    }

    /// The root of the package that is at this absolute path, or above it.
    pub fn root_above(path: &Path) -> Option<&Path> {
        path.ancestors().find(|folder| Self::is_at(folder))
    }

    pub fn read(root: &Path, project: &Project) -> Result<Self> {
        if icpc::is_at(root) { icpc::read(root, project) } else { polygon::read(root, project) }
    }

    pub fn solutions(&self, project: &Project) -> Result<Vec<DeclaredSolution>> {
        match &self.format {
            Format::Icpc { is_legacy } => icpc::solutions(&self.root, *is_legacy, project),
            Format::Polygon { solutions } => Ok(solutions.clone()),
        }
    }

    /// The files that its limits and flags come from.
    pub fn settings_files(&self) -> impl Iterator<Item = PathBuf> {
        let at_root =
            ["problem.yaml", "problem.xml", ".timelimit"].map(|name| self.root.join(name));
        let in_data = files_under(&self.root.join("data"), &Cancel::default()).unwrap_or_default();
        at_root
            .into_iter()
            .chain(in_data.into_iter().filter(|path| paths::extension(path) == "yaml"))
    }

    /// The path from which the package's own rules name its cases.
    pub fn data_folder(&self) -> PathBuf {
        match self.format {
            Format::Icpc { .. } => self.root.join("data"),
            Format::Polygon { .. } => self.root.clone(),
        }
    }

    /// In the ICPC format, an output that earns part of the marks has been accepted.
    pub fn accepts_partial_marks(&self) -> bool {
        matches!(self.format, Format::Icpc { .. })
    }

    /// `named` as the judge would build it, if it is one of the package's own solutions.
    pub fn as_on_the_judge(&self, named: EngineRef) -> EngineRef {
        let path = paths::resolve(&named.folder, &named.text);
        let variant: Option<LanguageVariant> = match &self.format {
            Format::Icpc { .. } => icpc::python_of(&path, &self.root),
            Format::Polygon { solutions } => {
                let mut own = solutions.iter().map(|declared| &declared.engine);
                own.find(|own| paths::resolve(&own.folder, &own.text) == path)
                    .and_then(|own| own.variant.clone())
            }
        };
        EngineRef { variant, ..named }
    }

    pub fn report(&self, project: &Project) -> PackageReport {
        PackageReport {
            path: Printable::of(path_text(&project.relative(&self.root))),
            description: Printable::of(self.description()),
            time_limit_ns: self.options.time_limit,
            ..PackageReport::default()
        }
    }

    /// What was taken from it, in one line.
    fn description(&self) -> String {
        let options = &self.options;
        let file_name =
            |named: &EngineRef| named.text.rsplit('/').next().unwrap_or_default().to_owned();
        let flags =
            self.cases.first().map(|first| first.setup.checker_args.join(" ")).unwrap_or_default();
        let judges = [("interactor", &options.interactor), ("checker", &options.checker)];
        let mut parts = vec![
            self.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            self.origin.clone(),
        ];
        parts.extend(
            judges
                .iter()
                .filter_map(|(role, named)| Some(format!("{role} {}", file_name(named.as_ref()?)))),
        );
        parts.extend(
            options.compare.map(|_| format!("default comparison {flags}").trim_end().to_owned()),
        );
        parts.extend(
            options
                .max_passes
                .filter(|passes| passes.get() > 1)
                .map(|passes| format!("{passes} passes")),
        );
        parts.extend(
            options.io_files.as_ref().map(|names| format!("{} and {}", names.input, names.output)),
        );
        parts.extend(options.time_limit.map(|limit| limit.to_string()));
        parts.extend(options.memory_limit.map(|limit| limit.to_string()));
        if !self.score_groups.is_empty() {
            parts.push("scored".into());
        }
        parts.join(" · ")
    }
}
