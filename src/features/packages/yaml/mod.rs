//! Reading a YAML file key by key. A reader takes the keys that it understands, and reports the rest.

mod tree;
mod writing;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use self::tree::{Entry, Value};
use super::metadata::{self, LARGEST_FILE, Positive};
use crate::config::{Constants, with_constants};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::error::{Result, fail, near_miss};
use crate::support::paths::Shown;

pub const TRUTHS: [(&str, bool); 4] =
    [("true", true), ("false", false), ("yes", true), ("no", false)];

/// A value, or what is wrong with it. That is an error with `?`, and otherwise serves as a warning.
pub type Parsed<T> = Result<T, Notice>;

/// The keys of a map that have not been taken yet.
#[derive(Default)]
pub struct Keys {
    left: Vec<Setting>,
    /// The keys that the reader has looked for, of which one that is left may be a misspelling.
    asked_for: Vec<String>,
}

/// A key with its value.
#[derive(Clone)]
pub struct Setting {
    file: Rc<Path>,
    entry: Entry,
}

impl Keys {
    /// An absent or empty file has none. A key that is given twice becomes a notice.
    pub fn read(path: &Path, constants: &Constants, notices: &mut Vec<Notice>) -> Result<Self> {
        if !metadata::is_there(path) {
            return Ok(Self::default());
        }
        Self::parse(&metadata::text_of(path)?, path, constants, notices)
    }

    /// Like [`Self::read`], for the text that the file holds or is to hold.
    pub fn parse(
        text: &str,
        path: &Path,
        constants: &Constants,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let Some(text) = with_constants(text.as_bytes(), constants, LARGEST_FILE.0) else {
            fail!("{} is larger than {LARGEST_FILE} with its constants filled in", path.shown());
        };
        let top = tree::parse(&String::from_utf8_lossy(&text), path)?;
        note_repeated_keys(&top, path, notices);
        match top {
            Value::Nothing => Ok(Self::default()),
            Value::Map(entries) => Ok(Self::of(&entries, &path.into())),
            _ => fail!("{}:1: this must hold lines of the form `key: value`", path.shown()),
        }
    }

    /// Of two entries with one key, the later holds.
    fn of(entries: &[Entry], file: &Rc<Path>) -> Self {
        let mut seen = HashSet::new();
        let latest = entries.iter().rev().filter(|entry| seen.insert(&entry.key));
        let setting = |entry: &Entry| Setting { file: file.clone(), entry: entry.clone() };
        let mut settings = Vec::from_iter(latest.map(setting));
        settings.reverse();
        Self { left: settings, asked_for: Vec::new() }
    }

    /// Whether the key is there, even with no value.
    pub fn has(&self, key: &str) -> bool {
        self.left.iter().any(|setting| setting.key() == key)
    }

    /// A key with no value is as good as absent.
    pub fn take(&mut self, key: &str) -> Option<Setting> {
        self.asked_for.push(key.into());
        let place = self.left.iter().position(|setting| setting.key() == key)?;
        Some(self.left.remove(place)).filter(|setting| !matches!(setting.value(), Value::Nothing))
    }

    /// For a key that has had another name. If both are given, the old one stays behind.
    pub fn take_either(&mut self, key: &str, old_name: &str) -> Option<Setting> {
        self.take(key).or_else(|| self.take(old_name))
    }

    /// Takes a key, and reads its value as `shape` does.
    pub fn value<T>(&mut self, key: &str, shape: fn(&Setting) -> Parsed<T>) -> Parsed<Option<T>> {
        self.take(key).as_ref().map(shape).transpose()
    }

    /// The keys of the map under this key, or none if it is absent.
    pub fn within(&mut self, key: &str) -> Parsed<Self> {
        self.value(key, Setting::keys).map(Option::unwrap_or_default)
    }

    pub fn rest(self) -> Vec<Setting> {
        self.left
    }

    /// One for each key that is left, but for those known to have no bearing on a verdict.
    pub fn unknown(self, harmless: &[&str]) -> Vec<Notice> {
        let unknown = self.left.iter().filter(|setting| !harmless.contains(&setting.key()));
        let notice = |setting: &Setting| {
            let key = setting.key();
            let meant = near_miss(key, self.asked_for.iter().map(String::as_str));
            let meant = meant.filter(|&meant| meant != key);
            let cause = format!("the key `{key}` is not understood");
            match meant {
                Some(meant) => setting
                    .place()
                    .notice(NoticeKind::MISSPELT, format!("{cause}; did you mean `{meant}`?")),
                None => setting.place().unused(cause),
            }
        };
        unknown.map(notice).collect()
    }
}

impl Setting {
    pub fn key(&self) -> &str {
        &self.entry.key
    }

    fn value(&self) -> &Value {
        &self.entry.value
    }

    pub fn is_in(&self, file: &Path) -> bool {
        *self.file == *file
    }

    pub fn place(&self) -> Location {
        Location::Setting(self.file.to_path_buf(), Some(self.entry.line))
    }

    /// `rest` goes on as a sentence about the key, such as `has no effect`.
    pub fn complaint(&self, rest: impl Display) -> Notice {
        self.place().unused(format!("`{}` {rest}", self.key()))
    }

    /// `shape` is what the value should have been, such as `a number`.
    pub fn must_be(&self, shape: impl Display) -> Notice {
        let found = match self.value() {
            Value::Nothing => "empty".into(),
            Value::Text(text, _) => format!("`{text}`"),
            Value::List(items) => match texts(items) {
                Some(texts) => format!("`[{}]`", texts.join(", ")),
                None => "a list of lists or maps".into(),
            },
            Value::Map(_) => "a map".into(),
        };
        let cause = format!("`{}` must be {shape}, but is {found}", self.key());
        self.place().notice(NoticeKind::BAD_VALUE, cause)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value(), Value::Map(_))
    }

    /// Its value as the file at this absolute path.
    pub fn as_a_file(&self, path: &Path) -> String {
        self.value().as_a_file(path)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value(), Value::List(_))
    }

    /// The keys of each map in a list.
    pub fn maps(&self) -> Parsed<Vec<Keys>> {
        let Value::List(items) = self.value() else { return Err(self.must_be("a list of maps")) };
        let keys = |item: &Value| match item {
            Value::Map(entries) => Ok(Keys::of(entries, &self.file)),
            _ => Err(self.must_be("a list of maps")),
        };
        items.iter().map(keys).collect()
    }

    /// A list of texts, or one text.
    pub fn texts(&self) -> Parsed<Vec<String>> {
        if self.is_list() { self.words() } else { self.text().map(|text| vec![text]) }
    }

    pub fn keys(&self) -> Parsed<Keys> {
        match self.value() {
            Value::Nothing => Ok(Keys::default()),
            Value::Map(entries) => Ok(Keys::of(entries, &self.file)),
            _ => Err(self.must_be("a map of keys and values")),
        }
    }

    pub fn text(&self) -> Parsed<String> {
        match self.value() {
            Value::Text(text, _) => Ok(text.clone()),
            _ => Err(self.must_be("a text or a number")),
        }
    }

    /// The same, but a bare number with a point or an exponent is spelled as Python would print it.
    pub fn text_as_in_python(&self) -> Parsed<String> {
        let text = self.text()?;
        let is_bare = matches!(self.value(), Value::Text(_, tree::Style::Bare));
        let Some(number) =
            text.parse::<f64>().ok().filter(|_| is_bare && text.contains(['.', 'e', 'E']))
        else {
            return Ok(text);
        };
        let shortest = format!("{number:?}");
        let parts = shortest
            .split_once('e')
            .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
        Ok(parts.map_or(shortest.clone(), |(digits, power)| format!("{digits}e{power:+03}")))
    }

    /// A list, or a text that is split at its spaces.
    pub fn words(&self) -> Parsed<Vec<String>> {
        let words = match self.value() {
            Value::Nothing => Some(Vec::new()),
            Value::Text(text, _) => Some(text.split_whitespace().map(String::from).collect()),
            Value::List(items) => texts(items),
            Value::Map(_) => None,
        };
        words.ok_or_else(|| self.must_be("some words, or a list of them"))
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        let number = |word: &String| word.parse().ok().filter(|number: &f64| !number.is_nan());
        self.words().ok()?.iter().map(number).collect()
    }

    pub fn positive(&self) -> Parsed<Positive> {
        let number = self.text().ok().and_then(|text| Positive::parse(&text));
        number.ok_or_else(|| self.must_be(Positive::SHAPE))
    }

    /// What the table has for its word.
    pub fn one_of<T: Copy>(&self, table: &[(&str, T)]) -> Parsed<T> {
        let text = self.text().ok();
        let row = table.iter().find(|(word, _)| Some(*word) == text.as_deref());
        row.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let words = Vec::from_iter(table.iter().map(|(word, _)| *word));
            self.must_be(format!("one of {}", words.join(", ")))
        })
    }
}

fn texts(items: &[Value]) -> Option<Vec<String>> {
    let text = |item: &Value| match item {
        Value::Text(text, _) => Some(text.clone()),
        _ => None,
    };
    items.iter().map(text).collect()
}

fn note_repeated_keys(value: &Value, path: &Path, notices: &mut Vec<Notice>) {
    let Value::Map(entries) = value else { return };
    let mut lines = HashMap::new();
    for Entry { key, line, value } in entries {
        if let Some(earlier) = lines.insert(key, line) {
            let cause = format!("`{key}` is given again on line {line}, and the later one holds");
            notices.push(Location::Setting(path.into(), Some(*earlier)).unused(cause));
        }
        note_repeated_keys(value, path, notices);
    }
}
