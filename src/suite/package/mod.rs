//! Problem packages, which bring their own cases, limits, checker and filed solutions.

pub mod contents;
pub mod formats;
mod heading;
mod icpc;
mod metadata;
mod polygon;
mod yaml;
