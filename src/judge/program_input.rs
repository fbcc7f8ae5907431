//! What a program is given in one case, and what it must print.

use crate::model::{Case, ExpectedExit, Marking, Stream};
use crate::os::FolderContents;
use crate::program::Document;

/// What a program is given in one case, and how it must end.
#[derive(Clone, Copy)]
pub struct ProgramInput<'a> {
    pub input: &'a Document,
    /// The input again, unless the case has a file for stdin.
    pub stdin: &'a Document,
    /// What the input holds, if it is a folder.
    pub files: Option<&'a FolderContents>,
    pub arguments: &'a [String],
    pub exit: ExpectedExit,
    /// What the case is worth, if that is declared.
    pub points: Option<f64>,
    pub marking: Marking,
}

impl<'a> ProgramInput<'a> {
    /// `input` is the case's own, or stands in for it.
    pub fn of(case: &'a Case, input: &'a Document) -> Self {
        Self {
            input,
            stdin: input,
            files: None,
            arguments: &case.arguments,
            exit: case.expectation.exit,
            points: case.points,
            marking: case.marking,
        }
    }
}

/// What a program must print in one case. A stream that is not here is not judged.
#[derive(Clone, Default)]
pub struct Answer(pub Vec<(Stream, Document)>);

impl Answer {
    pub fn of_stdout(text: impl Into<Document>) -> Self {
        Self(vec![(Stream::Stdout, text.into())])
    }

    pub fn stream(&self, stream: Stream) -> Option<&Document> {
        self.0.iter().find(|(known, _)| *known == stream).map(|(_, text)| text)
    }
}
