//! A package's programs.

use roxmltree::Node;

use super::xml::Reader;
use crate::config::{BuildHints, InputForm, ProgramRef, installed_pypy};
use crate::features::packages::package_case::Validator;
use crate::support::error::Result;

impl Reader<'_> {
    /// Its `source`, and not its copy at the root, which cannot find `testlib.h`.
    pub fn program(&self, node: Node) -> Result<ProgramRef> {
        let source = self.child(node, "source")?;
        let path =
            source.attribute("path").ok_or_else(|| self.error(source, "<source> has no path"))?;
        let language = source.attribute("type").unwrap_or_default();
        let year = ["11", "14", "17", "20", "23"]
            .into_iter()
            .find(|year| language.contains(&format!("++{year}")));
        let python = match language {
            "python.2" | "python.pypy2" => Some("python2"),
            _ if language.contains("pypy3") => installed_pypy(),
            _ => None,
        };
        let hints = BuildHints { cpp_standard: year, python, ..BuildHints::default() };
        Ok(ProgramRef { hints, ..ProgramRef::of_path(&self.root.join(path), self.project) })
    }

    /// Tests are made on Windows, and testlib anywhere else refuses their line ends.
    pub fn validator(&self, node: Node) -> Result<Validator> {
        Ok(Validator {
            names: Vec::new(),
            program: self.program(node)?,
            acceptances: &[0],
            input_form: InputForm::Normalised,
            takes_arguments: true,
        })
    }
}
