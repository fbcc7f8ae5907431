//! How a package's notices are stored: as a list, and again in the fields that hold each level's messages.
//! Summaries of release 3 and earlier have only those fields.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::summary::stored_notices::{notices_of, texts};
use crate::model::{Level, Notice, NoticeKind};
use crate::support::text::Printable;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    faults: Vec<Printable>,
    notes: Vec<Printable>,
    error: Option<Printable>,
    notices: Option<Vec<Notice>>,
}

pub fn serialize<S: Serializer>(notices: &[Notice], serializer: S) -> Result<S::Ok, S::Error> {
    let is_error = |notice: &Notice| notice.kind == NoticeKind::ERROR;
    let stored = Stored {
        faults: texts(notices, |notice| notice.is_fault() && !is_error(notice)),
        notes: texts(notices, |notice| notice.level == Level::Note),
        error: texts(notices, is_error).into_iter().next(),
        notices: Some(notices.into()),
    };
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Notice>, D::Error> {
    let Stored { faults, notes, error, notices } = Stored::deserialize(from)?;
    let from_texts = notices_of(Vec::from_iter(error), NoticeKind::ERROR)
        .chain(notices_of(faults, NoticeKind::BAD_DATA))
        .chain(notices_of(notes, NoticeKind::CHOICE));
    Ok(notices.unwrap_or_else(|| from_texts.collect()))
}
