//! Plain data: what is to be run, and what came of it.

mod case;
mod comparison;
pub mod marks;
mod mismatch;
mod notice;
mod notice_kind;
mod role;
pub mod summary;
pub mod value;
mod verdict;

pub use case::{Case, Expectation, ExpectedExit, ExpectedFile, JobId, StatedCommand, Stream};
pub use comparison::{CompareMode, Comparison, Dialect, Letters, OutputForm, Tolerance};
pub use marks::{Marking, Marks};
pub use mismatch::{DiffSize, FileDifference, Mismatch, Row, RowKind, Span};
pub use notice::{Location, Notice};
pub use notice_kind::{Level, NoticeKind};
pub use role::Role;
pub use value::{Direction, rise};
pub use verdict::{Ruling, Verdict};
