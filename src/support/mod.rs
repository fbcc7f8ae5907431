//! Plumbing that knows nothing of cases or engines.

pub mod archive;
pub mod cancel;
pub mod digest;
pub mod error;
pub mod extras;
pub mod files;
pub mod globs;
pub mod mean;
pub mod name;
pub mod paths;
pub mod project;
pub mod reduce;
pub mod seams;
pub mod search;
pub mod text;
pub mod units;

/// A panic in another thread is reported where it happens, and does not spread through a lock.
pub fn locked<T>(shared: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// For how paths, commands and lines are spelled. All that needs the system itself is in `os`.
pub const IS_WINDOWS: bool = cfg!(windows);
