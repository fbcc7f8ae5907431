//! Reading values out of `problem.xml`, with errors that say where.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use crate::features::packages::metadata::DEEPEST;
use crate::model::Location;
use crate::support::error::{Error, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::LineStarts;

pub const LARGEST_NUMBER: f64 = 1e12;

pub struct Reader<'a> {
    pub root: &'a Path,
    /// That of `problem.xml`.
    pub path: PathBuf,
    pub lines: LineStarts,
    pub project: &'a Project,
}

pub fn parse<'x>(text: &'x str, path: &Path) -> Result<Document<'x>> {
    check_nesting(text, path)?;
    Document::parse(text).map_err(|error| {
        let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
        Error::Failed(format!("{}:{}: {cause}", path.shown(), error.pos()))
    })
}

/// The parser that builds the tree recurses, so a flat pass goes first.
fn check_nesting(text: &str, path: &Path) -> Result<()> {
    use quick_xml::events::Event;
    let mut events = quick_xml::Reader::from_str(text);
    let mut depth = 0;
    loop {
        match events.read_event() {
            Ok(Event::Start(_)) if depth == DEEPEST => {
                fail!("{} is nested more than {DEEPEST} deep", path.shown())
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

pub fn children<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

/// The elements called `item` in those called `list`.
pub fn listed<'a, 'x>(
    node: Node<'a, 'x>,
    list: &'static str,
    item: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    children(node, list).flat_map(move |list| children(list, item))
}

impl Reader<'_> {
    pub fn place(&self, node: Node) -> Location {
        Location::Setting(self.path.clone(), Some(self.lines.line(node.range().start)))
    }

    pub fn error(&self, node: Node, why: impl Display) -> Error {
        Error::Failed(format!(
            "{}:{}: {why}",
            self.path.shown(),
            node.document().text_pos_at(node.range().start)
        ))
    }

    pub fn child<'a, 'x>(&self, node: Node<'a, 'x>, name: &'static str) -> Result<Node<'a, 'x>> {
        children(node, name).next().ok_or_else(|| {
            self.error(node, format!("<{}> has no <{name}>", node.tag_name().name()))
        })
    }

    pub fn number(
        &self,
        node: Node,
        text: &str,
        allowed: std::ops::RangeInclusive<f64>,
    ) -> Result<f64> {
        let number = text.trim().parse().ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| {
            self.error(
                node,
                format!("`{text}` is not a number from {} to {}", allowed.start(), allowed.end()),
            )
        })
    }

    pub fn number_in(
        &self,
        parent: Node,
        name: &'static str,
        allowed: std::ops::RangeInclusive<f64>,
    ) -> Result<f64> {
        let node = self.child(parent, name)?;
        self.number(node, node.text().unwrap_or_default(), allowed)
    }

    pub fn points_of(&self, node: Node) -> Result<Option<f64>> {
        node.attribute("points")
            .map(|text| self.number(node, text, 0.0..=LARGEST_NUMBER))
            .transpose()
    }
}
