//! Finding a Java file's classes, since `1000.java` says nothing about them.

use std::path::{Path, PathBuf};

use crate::os;
use crate::support::error::{Context, Result};
use crate::support::paths::{self, Shown};

const LINKED_ROOT: &str = "sources";

const RESOURCE_FOLDERS: [&str; 2] = ["src/main/resources", "resources"];

pub struct JavaSource {
    /// Empty for the unnamed package.
    package: String,
    /// The class that the file must be named after.
    public_class: String,
    /// The class that holds `main`.
    main_class: String,
    pub has_main: bool,
    pub has_public_class: bool,
}

impl JavaSource {
    /// What `javac` needs the file to be called.
    pub fn file_name(&self) -> String {
        format!("{}.java", self.public_class)
    }

    /// With its package.
    pub fn main_class(&self) -> String {
        let dot = if self.package.is_empty() { "" } else { "." };
        format!("{}{dot}{}", self.package, self.main_class)
    }

    /// The folder from which `javac` finds the other classes of the package of `source`. Where the
    /// folders are not named after the package, that is a new one in `scratch`, with a link.
    pub fn source_root(&self, source: &Path, scratch: &Path) -> Result<PathBuf> {
        let folder = paths::folder_of(source);
        let package: PathBuf = self.package.split('.').collect();
        let above = folder.ancestors().nth(package.iter().count());
        if let Some(root) = above.filter(|_| folder.ends_with(&package)) {
            return Ok(root.into());
        }
        let link = self.link_in(scratch);
        std::fs::create_dir_all(paths::folder_of(&link))
            .and_then(|()| os::files::link_to(folder, &link))
            .context(|| format!("cannot make {}", link.shown()))?;
        Ok(scratch.join(LINKED_ROOT))
    }

    /// Where [`Self::source_root`] puts its link, which on Windows may be a copy.
    pub fn link_in(&self, scratch: &Path) -> PathBuf {
        scratch.join(LINKED_ROOT).join(PathBuf::from_iter(self.package.split('.')))
    }

    pub fn parse(source: &str) -> Self {
        let code = without_comments_and_strings(source).replace('{', " { ").replace('}', " } ");
        let words: Vec<&str> = code
            .split(|c: char| !c.is_alphanumeric() && !"_$.{}".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let mut package = String::new();
        let mut public = None;
        let mut main = None;
        // How many braces are open, and the top-level class that they are in.
        let mut depth = 0;
        let mut current = "Main";
        let mut is_public = false;
        for pair in words.windows(2) {
            match (pair[0], pair[1], depth) {
                ("{", ..) => depth += 1,
                ("}", ..) => depth -= 1,
                ("package", name, 0) => package = name.to_owned(),
                ("public", _, 0) => is_public = true,
                ("class" | "interface" | "enum" | "record", name, 0) => {
                    current = name;
                    public = public.or(std::mem::take(&mut is_public).then_some(name));
                }
                // A compact source has no class round its `main`, and takes the name of its file.
                ("void", "main", 0) => main = Some("Main"),
                ("void", "main", 1)
                    if main.is_none() || current == "Main" || public == Some(current) =>
                {
                    main = Some(current)
                }
                _ => {}
            }
        }
        let has_main = main.is_some();
        let main = main.or(public).unwrap_or("Main");
        Self {
            package,
            public_class: public.unwrap_or(main).into(),
            main_class: main.into(),
            has_main,
            has_public_class: public.is_some(),
        }
    }
}

pub fn without_comments_and_strings(mut source: &str) -> String {
    let mut code = String::new();
    let brackets = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    while let Some(first) = source.chars().next() {
        let Some((open, close)) = brackets.into_iter().find(|pair| source.starts_with(pair.0))
        else {
            code.push(first);
            source = &source[first.len_utf8()..];
            continue;
        };
        let mut rest = source[open.len()..].chars();
        while !rest.as_str().is_empty() && !rest.as_str().starts_with(close) {
            if rest.next() == Some('\\') && open == close {
                rest.next();
            }
        }
        source = rest.as_str().get(close.len()..).unwrap_or_default();
        code.push(' ');
    }
    code
}

/// The jars and the folders of resources among the `names` under `top`.
pub fn class_path(top: &Path, names: &[PathBuf]) -> Vec<PathBuf> {
    let folders =
        RESOURCE_FOLDERS.map(PathBuf::from).into_iter().filter(|folder| top.join(folder).is_dir());
    // After a colon, the rest of a name would be taken for another path.
    let is_a_jar =
        |name: &&PathBuf| paths::extension(name) == "jar" && !name.to_string_lossy().contains(':');
    folders.chain(names.iter().filter(is_a_jar).cloned()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn nested_classes_comments_and_strings_do_not_mislead() {
        let source = r#"package a.b; // public class Old {
            class Pair { char c = '{'; String s = "\" class X {"; }
            public final class Solver { static class Reader {} public static void main(String[] a) {} }"#;
        let parsed = super::JavaSource::parse(source);
        assert_eq!([parsed.file_name(), parsed.main_class()], ["Solver.java", "a.b.Solver"]);
    }
}
