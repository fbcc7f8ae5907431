//! Why the tool could not do its job. A failing case is data, never an error.

use std::fmt::{self, Display};
use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub enum Error {
    Failed(String),
    NoCases(String),
    /// The system would not start the engine under test. Among several, that fails only its own cases.
    NotStarted(String),
    /// The machine has run out of something, or lacks a tool. No program and no case is to blame.
    Machine(String),
    /// The work was called off, by a signal or because its result is no longer wanted.
    Cancelled,
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Failed(message)
            | Self::NoCases(message)
            | Self::NotStarted(message)
            | Self::Machine(message) => f.write_str(message),
            Self::Cancelled => f.write_str("interrupted"),
        }
    }
}

/// Returns early with a formatted [`Error::Failed`].
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::support::error::Error::Failed(format!($($message)*)))
    };
}
pub(crate) use fail;

/// Says what was being done when an operating-system call failed.
pub trait Context<T> {
    fn context<D: Display>(self, doing: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for Result<T, E> {
    fn context<D: Display>(self, doing: impl FnOnce() -> D) -> Result<T> {
        self.map_err(Into::into).map_err(|error| {
            let message = format!("{}: {}", doing(), cause(&error));
            if is_out_of_resources(&error) {
                Error::Machine(message)
            } else {
                Error::Failed(message)
            }
        })
    }
}

/// Whether it is the machine that has run out of something, and not a file or a program that is at fault.
pub fn is_out_of_resources(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    // Having too many files open has no kind of its own yet.
    const TOO_MANY_OPEN_FILES: &[i32] = if super::IS_WINDOWS { &[4] } else { &[23, 24] };
    matches!(error.kind(), StorageFull | QuotaExceeded | OutOfMemory | WouldBlock)
        || error.raw_os_error().is_some_and(|number| TOO_MANY_OPEN_FILES.contains(&number))
}

/// The system's wording, without the error number.
pub fn cause(error: &io::Error) -> String {
    if super::IS_WINDOWS && error.kind() == io::ErrorKind::InvalidFilename {
        return "nothing matches it, or Windows allows no such name".into();
    }
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_owned()
}

/// The valid name that `word` is most likely a slip for.
pub fn near_miss<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase().replace('_', "-");
    let slips = (word.len() / 4).clamp(1, 3);
    let distance = |name: &str| strsim::damerau_levenshtein(&word, &name.replace('_', "-"));
    let scored = names.into_iter().map(|name| (distance(name), name));
    scored.min().filter(|&(distance, _)| distance <= slips).map(|(_, name)| name)
}
