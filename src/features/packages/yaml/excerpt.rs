//! Making a YAML file of one key's value.

use std::path::Path;

use super::tree::{self, Entry, Value};

impl Entry {
    /// Its value, spelled as it is in `lines`, which are those of its file. Where that would not stand
    /// alone, as with an alias, it is spelled afresh.
    pub fn as_a_file(&self, lines: &[&str]) -> String {
        let afresh = on_one_line(&self.value);
        let means_the_same = |text: &String| {
            tree::parse(text, Path::new("")).is_ok_and(|value| on_one_line(&value) == afresh)
        };
        self.spelling(lines).filter(means_the_same).unwrap_or(afresh + "\n")
    }

    fn spelling(&self, lines: &[&str]) -> Option<String> {
        let (own, later) = lines.get(self.line.checked_sub(1)?..)?.split_first()?;
        let column = own.find(&self.key)?;
        let beside = own[column..].split_once(':')?.1.trim();
        if !beside.is_empty() && !beside.starts_with('#') {
            return Some(format!("{beside}\n"));
        }
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let is_content = |line: &str| !matches!(line.trim().chars().next(), None | Some('#'));
        let block = later.iter().take_while(|line| !is_content(line) || indent(line) > column);
        let mut block = Vec::from_iter(block.copied());
        let margin = block.iter().filter(|line| is_content(line)).map(|line| indent(line)).min()?;
        // BAPCtools drops what follows a last list in brackets, and leaves a comment in its column.
        let last = block.iter().rposition(|line| is_content(line))?;
        if block[last].trim_end().ends_with([']', '}']) {
            block.truncate(last + 1);
        }
        let moved = |line: &str| match is_content(line) {
            true => line[margin..].replacen(" #", &format!("{:margin$} #", ""), 1),
            false => line.to_owned(),
        };
        Some(block.into_iter().map(|line| format!("{}\n", moved(line).trim_end())).collect())
    }
}

fn on_one_line(value: &Value) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match value {
        Value::Nothing => "null".into(),
        Value::Text(text) if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
            text.clone()
        }
        Value::Text(text) => quoted(text),
        Value::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(on_one_line)).join(", "))
        }
        Value::Map(entries) => {
            let pairs = entries.iter().map(|own| (quoted(&own.key), on_one_line(&own.value)));
            let pairs = Vec::from_iter(pairs.map(|(key, value)| format!("{key}: {value}")));
            format!("{{{}}}", pairs.join(", "))
        }
    }
}
