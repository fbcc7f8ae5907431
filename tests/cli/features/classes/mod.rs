//! Grading a class.

pub mod class;
mod class_shapes;
mod feedback;
pub mod leaks;
mod marks;
