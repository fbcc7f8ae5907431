//! Making a YAML file of one key's value.

use std::path::Path;

use super::tree::{self, Style, Value};
use crate::features::packages::metadata;

impl Value {
    /// One key to a line, unless the file at this absolute path already says the same. Its text is then kept.
    pub fn as_a_file(&self, path: &Path) -> String {
        let afresh = self.spelled();
        let says_the_same =
            |text: &String| tree::parse(text, path).is_ok_and(|value| value.spelled() == afresh);
        metadata::text_of(path).ok().filter(says_the_same).unwrap_or(afresh)
    }

    fn spelled(&self) -> String {
        match self {
            Self::Map(entries) if !entries.is_empty() => {
                entries.iter().map(|entry| pair(entry) + "\n").collect()
            }
            other => on_one_line(other) + "\n",
        }
    }
}

fn pair(entry: &tree::Entry) -> String {
    format!("{}: {}", scalar(&entry.key), on_one_line(&entry.value))
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Nothing => "null".into(),
        Value::Text(text, Style::Bare) => scalar(text),
        Value::Text(text, Style::Quoted) => quoted(text),
        Value::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(on_one_line)).join(", "))
        }
        Value::Map(entries) => {
            format!("{{{}}}", Vec::from_iter(entries.iter().map(pair)).join(", "))
        }
    }
}

fn scalar(text: &str) -> String {
    let is_a_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_plain = is_a_word && !text.eq_ignore_ascii_case("null") || text.parse::<f64>().is_ok();
    if is_plain { text.into() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_keeps_its_quotes_or_its_lack_of_them() {
        let value = tree::parse(r#"args: ["007", '1e-2', "no", 1.10, no]"#, Path::new("a.yaml"));
        assert_eq!(value.unwrap().spelled(), "args: [\"007\", \"1e-2\", \"no\", 1.10, no]\n");
    }
}
