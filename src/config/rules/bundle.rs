//! The layer of rules that a bundle brings.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::limits::HelperLimits;
use crate::config::build_hints::{BuildHints, Include};
use crate::config::options::CaseOptions;
use crate::config::options::values::MissingAnswerPolicy;
use crate::config::options::words::Words;

/// How a bundle has solutions built.
#[derive(Debug, Default)]
pub struct BundleBuilds {
    /// For its own solutions, by the absolute path of each.
    pub hints: HashMap<PathBuf, BuildHints>,
    /// For anybody's.
    pub includes: Vec<Include>,
}

/// What a bundle says of one case. Flags and the config beat it.
#[derive(Clone)]
pub struct BundleRules {
    pub options: CaseOptions,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
    pub builds: Arc<BundleBuilds>,
    pub helper_limits: HelperLimits,
}

/// What a bundle may set differently for each case.
#[derive(Clone, Default, PartialEq)]
pub struct CaseSetup {
    pub checker_args: Vec<String>,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
}

impl BundleRules {
    /// `options` hold for every case of the bundle.
    pub fn new(
        options: &CaseOptions,
        setup: &CaseSetup,
        builds: &Arc<BundleBuilds>,
        helper_limits: HelperLimits,
    ) -> Self {
        let of_every_case = options.checker_args.clone().filter(|_| setup.checker_args.is_empty());
        let options = CaseOptions {
            checker_args: of_every_case.or(Some(Words(setup.checker_args.clone()))),
            // A checker that is handed an empty file for an answer may accept anything.
            answers: Some(MissingAnswerPolicy::Required),
            ..options.clone()
        };
        Self {
            options,
            working_files: setup.working_files.clone(),
            builds: builds.clone(),
            helper_limits,
        }
    }
}
