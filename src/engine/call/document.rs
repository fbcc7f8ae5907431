//! Bytes that are handed to a program, with what is known of where they came from.

use std::path::{Path, PathBuf};

use crate::support::text::Content;

#[derive(Clone, Default)]
pub struct Document {
    pub content: Content,
    pub origin: Origin,
}

/// Its paths start from the project's root.
#[derive(Clone, Default, PartialEq)]
pub enum Origin {
    /// This file holds exactly these bytes.
    File(PathBuf),
    /// This file holds the same text, saved in another way.
    Normalised(PathBuf),
    #[default]
    Generated,
}

impl Document {
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) | Origin::Normalised(path) => Some(path),
            Origin::Generated => None,
        }
    }
}

impl<T: Into<Content>> From<T> for Document {
    fn from(content: T) -> Self {
        Self { content: content.into(), origin: Origin::Generated }
    }
}
