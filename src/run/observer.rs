//! Telling the user how the work goes.

use crate::model::summary::JobResult;

/// Hears of progress on the thread that started the work. Workers never print.
pub trait Observer {
    fn note(&mut self, _text: &str) {}
    /// Starts a stretch of work that has `steps` steps, if that is known.
    fn begin(&mut self, _label: &str, _steps: Option<u64>) {}
    fn advance(&mut self, _steps: u64) {}
    /// Ends the stretch, so that something else may be printed.
    fn end(&mut self) {}
    /// A job has its verdict. `index` is its place in the plan.
    fn finished(&mut self, _index: usize, _result: &JobResult) {}
}

/// An observer that shows nothing.
pub struct Unobserved;

impl Observer for Unobserved {}
