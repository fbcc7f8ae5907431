//! How notices are stored: as a list, and again in the fields that hold each level's messages.
//! Summaries of release 3 and earlier have only those fields.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{Notice, NoticeKind};
use crate::support::text::Printable;

pub fn texts(notices: &[Notice], is_wanted: impl Fn(&Notice) -> bool) -> Vec<Printable> {
    notices.iter().filter(|notice| is_wanted(notice)).map(Notice::text).collect()
}

pub fn notices_of(texts: Vec<Printable>, kind: NoticeKind) -> impl Iterator<Item = Notice> {
    texts.into_iter().map(move |text| kind.says(&*text))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    warnings: Vec<Printable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Notice>,
    notices: Option<Vec<Notice>>,
}

pub fn serialize<S: Serializer>(notices: &[Notice], serializer: S) -> Result<S::Ok, S::Error> {
    let stored = Stored {
        warnings: texts(notices, Notice::is_warning),
        faults: notices.iter().filter(|notice| notice.is_fault()).cloned().collect(),
        notices: Some(notices.into()),
    };
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Notice>, D::Error> {
    let Stored { warnings, faults, notices } = Stored::deserialize(from)?;
    Ok(notices.unwrap_or_else(|| notices_of(warnings, NoticeKind::OTHER).chain(faults).collect()))
}
