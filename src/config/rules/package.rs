//! The layer of rules that a problem package brings.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::limits::HelperLimits;
use crate::config::build_hints::{BuildHints, Include};
use crate::config::options::CaseOptions;

/// How a package has solutions built.
#[derive(Debug, Default)]
pub struct PackageBuilds {
    /// For its own solutions, by the absolute path of each.
    pub hints: HashMap<PathBuf, BuildHints>,
    /// For anybody's.
    pub includes: Vec<Include>,
}

/// What a problem package says of one case. Flags and the config beat it.
#[derive(Clone)]
pub struct PackageRules {
    pub options: CaseOptions,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
    pub builds: Arc<PackageBuilds>,
    pub helper_limits: HelperLimits,
}
