//! How the engine under test is started: its shell, its environment, its folder and its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::bundle::{BundleBuilds, BundleRules};
use super::layers::Layers;
use super::layout::{DeclaredLayout, Style};
use crate::config::build_hints::{Audience, Include};
use crate::config::constants::Constants;
use crate::config::options::environment::{Cwd, PrepareCode, Variable};
use crate::config::options::program_ref::{BuildOptions, ProgramRef, SandboxOptions};
use crate::config::options::values::IoFiles;
use crate::config::suite::SuiteSteps;
use crate::support::IS_WINDOWS;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::units::ByteSize;

#[derive(Debug, Clone, Serialize)]
pub struct Invocation {
    pub through_shell: bool,
    pub build: BuildOptions,
    /// Of two with one name, the later holds.
    pub env: Vec<Variable>,
    pub cwd: Option<Cwd>,
    pub prepare: Option<PrepareCode>,
    pub io_files: Option<IoFiles>,
    /// The words of `--args`.
    pub arguments: Vec<String>,
    /// Whether the folder where it runs starts as a copy of its case.
    pub starts_from_a_copy: bool,
    /// Whether that folder is judged once it has run.
    pub has_its_folder_judged: bool,
    pub suite: Option<SuiteSteps>,
    /// Whether a case's arguments follow the command, as in a bundle.
    pub appends_arguments: bool,
    /// A folder whose files are copied to where the program runs.
    pub working_files: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxOptions>,
    /// The folder that `--include` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub include: Option<PathBuf>,
    /// They depend on what is installed, which may differ between shards.
    #[serde(skip)]
    pub builds: Option<Arc<BundleBuilds>>,
    /// Present where a program's stack is set as it is linked.
    #[serde(skip)]
    pub linked_stack: Option<ByteSize>,
}

/// These make a crash print where it happened, and little else. The user's own `env` beats them.
const DEBUG_VARIABLES: [(&str, &str); 3] = [
    ("ASAN_OPTIONS", "handle_abort=1:print_legend=0:detect_leaks=0"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
    ("RUST_BACKTRACE", "1"),
];

impl Invocation {
    /// That of checkers, generators and the like.
    pub const PLAIN: &Self = &Self {
        through_shell: false,
        build: BuildOptions::PLAIN,
        env: Vec::new(),
        cwd: None,
        prepare: None,
        io_files: None,
        arguments: Vec::new(),
        starts_from_a_copy: false,
        has_its_folder_judged: false,
        suite: None,
        appends_arguments: false,
        working_files: None,
        sandbox: None,
        include: None,
        builds: None,
        linked_stack: None,
    };

    /// That of a helper which runs among a case's own files.
    pub fn with_files(working_files: Option<&Path>) -> Self {
        Self { working_files: working_files.map(PathBuf::from), ..Self::PLAIN.clone() }
    }

    /// Whether the files where it runs are its input, or its output.
    pub fn works_on_a_folder(&self) -> bool {
        self.starts_from_a_copy || self.has_its_folder_judged
    }

    /// What tells its suite from the others, if that is serial.
    pub fn serial_suite(&self) -> Option<usize> {
        self.suite.as_ref().filter(|suite| suite.is_serial).map(|suite| suite.line)
    }

    pub(super) fn resolve(
        layers: &Layers,
        bundle: Option<&BundleRules>,
        layout: &DeclaredLayout,
        stack: ByteSize,
    ) -> Result<Self> {
        let is_debug = layers.top(|layer| layer.debug) == Some(true);
        let for_debugging = DEBUG_VARIABLES.iter().filter(|_| is_debug).map(|&(name, value)| {
            Variable { name: name.into(), value: value.into(), is_inherited: false }
        });
        let invocation = Self {
            build: BuildOptions {
                is_debug,
                is_for_no_judge: layout.style() == Style::Golden,
                flags: layers.top(|layer| layer.build_flags.clone()).unwrap_or_default().0,
            },
            through_shell: layers.top(|layer| layer.shell) == Some(true),
            env: for_debugging.chain(layers.all(|layer| &layer.env)).collect(),
            cwd: layers.top(|layer| layer.cwd.clone()),
            prepare: layers.top(|layer| layer.prepare.clone()).filter(|code| !code.text.is_empty()),
            io_files: layers.top(|layer| layer.io_files.clone()),
            arguments: layers.top(|layer| layer.args.clone()).unwrap_or_default().0,
            starts_from_a_copy: layout.has_folders_as_inputs(),
            has_its_folder_judged: layout.files.is_some(),
            suite: None,
            appends_arguments: bundle.is_some(),
            working_files: bundle.and_then(|bundle| bundle.working_files.clone()),
            sandbox: (layers.top(|layer| layer.sandbox) == Some(true))
                .then(|| SandboxOptions { allow_read: layers.all(|layer| &layer.allow_read) }),
            include: layers.top(|layer| layer.include.clone()),
            builds: bundle.map(|bundle| bundle.builds.clone()),
            linked_stack: IS_WINDOWS.then_some(stack),
        };
        let has_another_cwd = !matches!(invocation.cwd, None | Some(Cwd::Scratch));
        if invocation.io_files.is_some() && has_another_cwd {
            fail!("io-files needs a scratch folder, so it cannot go with another cwd");
        }
        if invocation.works_on_a_folder() && has_another_cwd {
            fail!(
                "expected-files, or an input that is a folder, needs a scratch folder, so it cannot go with another cwd"
            );
        }
        if let Some(folder) = invocation.include.as_ref().filter(|folder| !folder.is_dir()) {
            fail!("--include {} is not a folder", folder.shown());
        }
        let mut allowed = invocation.sandbox.iter().flat_map(|sandbox| &sandbox.allow_read);
        if let Some(path) = allowed.find(|path| !path.exists()) {
            fail!("--allow-read {} does not exist", path.shown());
        }
        Ok(invocation)
    }

    /// `named` as the engine under test, or as one that it is compared with.
    pub fn engine(&self, named: ProgramRef) -> ProgramRef {
        let builds = self.builds.as_deref();
        let declared = builds
            .and_then(|builds| named.path().ancestors().find_map(|path| builds.hints.get(path)));
        let mut hints = declared.cloned().unwrap_or_default();
        hints.includes.extend(builds.iter().flat_map(|builds| builds.includes.clone()));
        hints.includes.extend(self.include.clone().map(|path| Include {
            path,
            audience: Audience::All,
            constants: Constants::default(),
        }));
        hints.stack = self.linked_stack;
        hints.is_built_from_a_copy |= self.sandbox.is_some();
        ProgramRef {
            sandbox: self.sandbox.clone(),
            through_shell: self.through_shell,
            has_prepare_step: self.prepare.is_some()
                || self.suite.as_ref().is_some_and(|suite| suite.setup.is_some()),
            build: self.build.clone(),
            hints,
            ..named
        }
    }
}
