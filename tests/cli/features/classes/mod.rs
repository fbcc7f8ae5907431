//! Grading a class.

pub mod class;
mod class_shapes;
mod downloads;
mod feedback;
pub mod leaks;
mod marks;
