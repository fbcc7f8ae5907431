//! The layer of rules that a problem package brings.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::limits::HelperLimits;
use crate::config::options::CaseOptions;
use crate::config::options::engine_ref::LanguageVariant;

/// How a package's own solutions are built and run, by the absolute path of a source or its folder.
pub type Variants = Arc<HashMap<PathBuf, LanguageVariant>>;

/// What a problem package says of one case. Flags and the config beat it.
#[derive(Clone)]
pub struct PackageRules {
    pub options: CaseOptions,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
    pub variants: Variants,
    pub helper_limits: HelperLimits,
}
