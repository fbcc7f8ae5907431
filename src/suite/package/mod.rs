//! Problem packages, which bring their own cases, limits, checker and filed solutions.

pub mod contents;
pub mod formats;
mod heading;
pub mod icpc;
pub mod library_checker;
mod metadata;
pub mod package_case;
mod polygon;
pub mod samples;
mod yaml;
