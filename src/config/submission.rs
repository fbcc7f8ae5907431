//! What one student handed in.

use std::path::PathBuf;

use crate::model::summary::Student;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Submission {
    pub student: Student,
    pub uploads: Vec<Upload>,
    /// What the student's row should say of files that were passed over.
    pub remarks: Vec<String>,
    /// Why it is not to be built at all.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// It may be the work of two students, or of another.
    NotOneStudents(String),
    /// A part of it could not be taken out of the download.
    Damaged(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Upload {
    /// A file or a folder. It is absolute.
    pub path: PathBuf,
    /// The name that the student gave it. It is empty for a folder that holds the submission itself.
    pub name: PathBuf,
}
