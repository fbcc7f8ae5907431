//! `stress`, `shrink` and `trace`

mod searching;
