//! Bytes that are handed to a program, with what is known of where they came from.

use std::io;
use std::path::{Path, PathBuf};

use crate::config::InputForm;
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
    /// The bytes take the place of this file's, as a shrunk input does.
    StandIn(PathBuf),
    /// The input is this folder, and so has no bytes of its own.
    Folder(PathBuf),
    #[default]
    Generated,
}

impl Document {
    /// The same text as programs are to see it.
    pub fn in_form(&self, form: InputForm) -> io::Result<Self> {
        let content = form.of(&self.content)?;
        let origin = match &self.origin {
            Origin::File(path) if !content.is_same(&self.content) => {
                Origin::Normalised(path.clone())
            }
            origin => origin.clone(),
        };
        Ok(Self { content, origin })
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path)
            | Origin::Normalised(path)
            | Origin::StandIn(path)
            | Origin::Folder(path) => Some(path),
            Origin::Generated => None,
        }
    }
}

impl<T: Into<Content>> From<T> for Document {
    fn from(content: T) -> Self {
        Self { content: content.into(), origin: Origin::Generated }
    }
}
