//! The resources that solutions are built with, such as a grader and its header.

use roxmltree::Node;

use super::xml::{Reader, children, listed};
use crate::config::{Audience, Constants, Include, is_header};
use crate::model::{Location, Notice};
use crate::support::paths;

/// How Polygon's names for the compilers of a language start, and what caserun calls that language.
const LANGUAGES: [(&str, &str); 12] = [
    ("cpp", "cpp"),
    ("c.", "c"),
    ("java", "java"),
    ("kotlin", "kotlin"),
    ("python.2", "python2"),
    ("python.pypy2", "python2"),
    ("python", "python"),
    ("pas", "pascal"),
    ("rust", "rust"),
    ("go", "go"),
    ("js", "javascript"),
    ("csharp", "csharp"),
];
impl Reader<'_> {
    pub fn includes(&self, problem: Node, notices: &mut Vec<Notice>) -> Vec<Include> {
        let mut includes = Vec::new();
        for file in children(problem, "files").flat_map(|files| listed(files, "resources", "file"))
        {
            let path = paths::resolve(self.root, file.attribute("path").unwrap_or_default());
            for asset in listed(file, "assets", "asset") {
                match asset.attribute("name").unwrap_or_default() {
                    "solution" if !path.is_file() => {
                        notices.push(Location::Judging(path.clone()).absent("does not exist"))
                    }
                    "solution" => {
                        includes.extend(self.audiences(file, notices).into_iter().map(|audience| {
                            Include {
                                path: path.clone(),
                                audience,
                                constants: Constants::default(),
                            }
                        }))
                    }
                    _ if is_header(&path) => {}
                    other => {
                        let cause = format!("the {other} is built without this resource");
                        notices.push(self.place(asset).unobeyed(cause));
                    }
                }
            }
        }
        includes
    }

    /// `for-types` has patterns such as `cpp.*`, with semicolons between them.
    fn audiences(&self, file: Node, notices: &mut Vec<Notice>) -> Vec<Audience> {
        let mut audiences = Vec::new();
        for pattern in file.attribute("for-types").unwrap_or("*").split([';', ',']).map(str::trim) {
            match LANGUAGES.iter().find(|(start, _)| pattern.starts_with(start)) {
                Some((_, name)) => audiences.push(Audience::Language((*name).into())),
                None if pattern == "*" => audiences.push(Audience::All),
                None if pattern.is_empty() => {}
                None => {
                    let cause =
                        format!("no language is known for `{pattern}`, so none gets this resource");
                    notices.push(self.place(file).unverified(cause));
                }
            }
        }
        audiences
    }
}
