//! The words in braces that a command may hold.

use std::ffi::{OsStr, OsString};

use bstr::ByteVec;

pub const INPUT: &str = "{input}";
pub const CASE_PATH: &str = "{case.path}";
pub const CASE_STEM: &str = "{case.stem}";
pub const CASE_DIR: &str = "{case.dir}";
pub const CASE_ARGUMENTS: &str = "{case.args}";
pub const SCRATCH: &str = "{scratch}";
pub const SCRATCH_VARIABLE: &str = "CASERUN_SCRATCH";
/// Names the folder that the paths in shell code would start from, were it not run elsewhere.
pub const ROOT_VARIABLE: &str = "CASERUN_ROOT";

/// A case's placeholders, each with the variable that has the same value in a command that names it.
pub const VARIABLES: [(&str, &str); 6] = [
    (SCRATCH, SCRATCH_VARIABLE),
    (INPUT, "CASERUN_INPUT"),
    (CASE_PATH, "CASERUN_CASE_PATH"),
    (CASE_STEM, "CASERUN_CASE_STEM"),
    (CASE_DIR, "CASERUN_CASE_DIR"),
    (CASE_ARGUMENTS, "CASERUN_CASE_ARGS"),
];

pub fn variable_of(placeholder: &str) -> Option<&'static str> {
    VARIABLES.iter().find(|(text, _)| *text == placeholder).map(|(_, variable)| *variable)
}

/// Whether the text has the placeholder, or its variable.
pub fn is_used_in(text: &str, placeholder: &str) -> bool {
    text.contains(placeholder) || variable_of(placeholder).is_some_and(|name| text.contains(name))
}

/// Replaces each placeholder in one sweep, so that a value is never taken for another placeholder.
pub fn fill(
    word: impl AsRef<OsStr>,
    values: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
) -> OsString {
    let mut rest = word.as_ref().as_encoded_bytes();
    let mut filled = Vec::new();
    while let Some(&byte) = rest.first() {
        match values.iter().find(|(name, _)| rest.starts_with(name.as_ref().as_encoded_bytes())) {
            Some((name, value)) => {
                filled.extend(value.as_ref().as_encoded_bytes());
                rest = &rest[name.as_ref().len()..];
            }
            None => {
                filled.push(byte);
                rest = &rest[1..];
            }
        }
    }
    filled.into_os_string_lossy()
}
