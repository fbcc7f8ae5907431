//! An entry of a recipe that stands for a case, or with `count` for several.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use regex::bytes::RegexBuilder;
use sha2::{Digest, Sha512};

use super::numbering::{Count, counts};
use super::reader::RecipeReader;
use crate::config::{ProgramRef, with_constants};
use crate::features::packages::icpc::data_folder::Folder;
use crate::features::packages::metadata::{self, LARGEST_FILE};
use crate::features::packages::recipe::command::{
    GeneratorCommand, GeneratorOutput, SEED, words_of,
};
use crate::features::packages::recipe::steps::{Answerer, CaseSource, FileSource, Step, sibling};
use crate::features::packages::yaml::{Keys, Parsed, Setting};
use crate::support::error::Result;
use crate::support::paths;

/// The endings of a case's files. An entry can spell out all but the pictures.
const ENDINGS: [&str; 13] = [
    "in", "ans", "out", "in.statement", "ans.statement", "in.download", "ans.download",
    "interaction", "yaml", "png", "jpg", "svg", "pdf",
];
const TEXT_ENDINGS: &[&str] = ENDINGS.split_at(9).0;
/// Older recipes have these texts too.
const OLD_ENDINGS: [&str; 2] = ["hint", "desc"];
const OTHER_CASE_KEYS: [&str; 4] = ["generate", "copy", "count", "match"];
/// What a generator calls its files, whatever the case is called.
const GENERATORS_STEM: &str = "testcase";
const MOST_RETRIES: u64 = 10_000;

/// A number after the colon changes the command, and so the seed.
static NUMBERED_SEED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed:[0-9]+\}").expect("the pattern is valid"));

/// What an entry hands down to those within it.
#[derive(Clone)]
pub struct Inherited {
    answerer: Answerer,
    salt: String,
    attempts: u64,
}

impl Default for Inherited {
    fn default() -> Self {
        Self { answerer: Answerer::MainSolution, salt: String::new(), attempts: 1 }
    }
}

pub fn is_a_case(keys: &Keys) -> bool {
    OTHER_CASE_KEYS.iter().chain(TEXT_ENDINGS).any(|key| keys.has(key))
}

pub fn counts_of(entry: &Setting) -> Parsed<Option<Vec<Count>>> {
    if entry.is_map() { entry.keys()?.value("count", counts) } else { Ok(None) }
}

pub fn has_valid_inputs(folder: &Folder) -> bool {
    !["invalid_input", "invalid_inputs"].iter().any(|top| folder.name.starts_with(top))
}

impl RecipeReader<'_> {
    pub(super) fn inherited(&self, keys: &mut Keys, above: &Inherited) -> Parsed<Inherited> {
        let mut inherited = above.clone();
        if keys.has("solution") {
            inherited.answerer = match keys.take("solution") {
                Some(setting) => Answerer::Solution(self.solution(&setting)?.into()),
                None => Answerer::Source,
            };
        }
        inherited.salt = keys.value("random_salt", Setting::text)?.unwrap_or(inherited.salt);
        if let Some(retries) = keys.take("retries") {
            let number =
                retries.text()?.parse().ok().filter(|count| (1..=MOST_RETRIES).contains(count));
            inherited.attempts = number
                .ok_or_else(|| retries.must_be(format!("a number from 1 to {MOST_RETRIES}")))?;
        }
        Ok(inherited)
    }

    fn solution(&self, setting: &Setting) -> Parsed<ProgramRef> {
        let path = setting.text()?.strip_prefix('/').map(|path| paths::resolve(self.root, path));
        let path =
            path.ok_or_else(|| setting.must_be("a path such as /submissions/accepted/a.py"))?;
        Ok(ProgramRef::of_path(&path, self.project))
    }

    /// Returns their inputs. A case that cannot be made still takes up its number.
    pub(super) fn read_cases(
        &mut self,
        entry: &Setting,
        is_numbered: bool,
        folder: &Folder,
        inherited: &Inherited,
    ) -> Result<Vec<PathBuf>> {
        let counts =
            counts_of(entry)?.map_or(vec![None], |all| all.into_iter().map(Some).collect());
        let mut inputs = Vec::new();
        for count in counts {
            let key = entry.key();
            let name = if is_numbered { self.case_numbers.next_name(key) } else { key.into() };
            let suffix = count.as_ref().map_or("", |count| &count.suffix);
            let input =
                self.root.join("data").join(&folder.name).join(format!("{name}{suffix}.in"));
            match self.step(entry, &input, count.map(|count| count.value), folder, inherited) {
                Ok(None) => {}
                Ok(Some(step)) => {
                    self.add(step)?;
                    inputs.push(input);
                }
                Err(notice) => self.recipe.unsupported.push(notice),
            }
        }
        Ok(inputs)
    }

    /// There is none for a sample that is only shown to solvers, whose files are fixed ones.
    fn step(
        &mut self,
        entry: &Setting,
        input: &Path,
        count: Option<i64>,
        folder: &Folder,
        inherited: &Inherited,
    ) -> Parsed<Option<Step>> {
        let mut keys = if entry.is_map() { entry.keys()? } else { Keys::default() };
        let inherited = self.inherited(&mut keys, inherited)?;
        let (generate, copy) = match entry.text() {
            Ok(text) if text.ends_with(".in") => (None, Some(entry.clone())),
            Ok(_) => (Some(entry.clone()), None),
            Err(_) => (keys.take("generate"), keys.take("copy")),
        };
        let command =
            generate.map(|setting| self.command(&setting, count, &inherited)).transpose()?;
        let mut files =
            copy.map(|setting| self.copies(&setting, input)).transpose()?.unwrap_or_default();
        for setting in TEXT_ENDINGS.iter().chain(&OLD_ENDINGS).filter_map(|key| keys.take(key)) {
            files.push((sibling(input, setting.key()), self.spelled_out(&setting, input)?));
        }
        let patterns =
            keys.take("match").map(|setting| self.patterns(&setting, input)).transpose()?;
        keys.take("count");
        if let Some(unknown) = keys.unknown(&["type"]).into_iter().next() {
            return Err(unknown);
        }
        let has = |ending| files.iter().any(|(path, _)| *path == sibling(input, ending));
        if command.is_none() && !has("in") {
            if !has("in.download") {
                let cause = "this case needs `generate`, `in`, or a `copy` with an input";
                return Err(entry.place().unused(cause));
            }
            self.recipe.fixed_files.extend(files);
            return Ok(None);
        }
        let case =
            self.plan_settings(&files).and_then(|()| self.data.case(input, &folder.settings));
        let case = case.map_err(|why| entry.place().unused(why.to_string()))?;
        let is_run = ["sample", "secret", "fuzz"].iter().any(|top| folder.name.starts_with(top));
        let answerer = match inherited.answerer {
            _ if !is_run => Answerer::NotNeeded,
            _ if self.problem.is_interactive || self.problem.is_multi_pass => Answerer::Empty,
            answerer => answerer,
        };
        Ok(Some(Step {
            answerer,
            is_validated: has_valid_inputs(folder),
            patterns: patterns.unwrap_or_default(),
            ..Step::new(
                entry.place(),
                case,
                CaseSource::Made { command: command.map(Box::new), files },
            )
        }))
    }

    /// A case's own settings bear on how its input is validated.
    fn plan_settings(&mut self, files: &[(PathBuf, FileSource)]) -> Result<()> {
        for (path, source) in files.iter().filter(|(path, _)| paths::extension(path) == "yaml") {
            match source {
                FileSource::Text(text) => self.data.plan(path.clone(), text.clone()),
                FileSource::CopyOf(original) => {
                    self.data.plan(path.clone(), metadata::text_of(original)?)
                }
                FileSource::LinkTo(_) => {}
            }
        }
        Ok(())
    }

    fn command(
        &self,
        setting: &Setting,
        count: Option<i64>,
        inherited: &Inherited,
    ) -> Parsed<GeneratorCommand> {
        let text = with_constants(
            setting.text()?.as_bytes(),
            &self.problem.recipe_constants,
            LARGEST_FILE.0,
        );
        let text =
            text.ok_or_else(|| setting.complaint("is too long with its constants filled in"))?;
        let mut text = String::from_utf8_lossy(&text).into_owned();
        if let Some(count) = count {
            text = text.replace("{count}", &count.to_string());
        } else if text.contains("{count}") {
            return Err(setting
                .place()
                .unused("this command has {count}, but its case has no `count`"));
        }
        let plain = NUMBERED_SEED.replace_all(&text, SEED).replace("{name}", GENERATORS_STEM);
        let words = words_of(&plain).map_err(|why| setting.place().unused(why))?;
        let (name, arguments) = words.split_first().ok_or_else(|| setting.must_be("a command"))?;
        Ok(GeneratorCommand {
            seed: Some(seed_of(&text, count, &inherited.salt)),
            attempts: inherited.attempts,
            output: GeneratorOutput::StdoutOrFiles { stem: GENERATORS_STEM, endings: &ENDINGS },
            ..GeneratorCommand::new(name, self.generator(name, setting)?, arguments.into())
        })
    }

    fn copies(&self, setting: &Setting, input: &Path) -> Parsed<Vec<(PathBuf, FileSource)>> {
        let text = setting.text()?;
        let name = format!("{}.in", text.strip_suffix(".in").unwrap_or(&text));
        let original = self.in_generators(&name, setting)?;
        let present = ENDINGS.iter().filter(|ending| sibling(&original, ending).is_file());
        let copy =
            |ending| (sibling(input, ending), FileSource::CopyOf(sibling(&original, ending)));
        let copies = Vec::from_iter(present.map(|ending| copy(ending)));
        if copies.is_empty() {
            return Err(setting.place().unused(format!("generators/{name} does not exist")));
        }
        Ok(copies)
    }

    fn spelled_out(&self, setting: &Setting, input: &Path) -> Parsed<FileSource> {
        if !setting.is_map() {
            let text = setting.text()?;
            let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            return Ok(FileSource::Text(text + end));
        }
        if setting.key() == "yaml" {
            return Ok(FileSource::Text(setting.as_a_file(&sibling(input, "yaml"))));
        }
        // Only the files that solvers are shown, such as `in.download`, may be links.
        let may_link = setting.key().contains('.');
        let target = setting.keys()?.value("link", Setting::text)?;
        let target =
            target.filter(|end| may_link && TEXT_ENDINGS.contains(&&**end) && end != setting.key());
        let target =
            target.ok_or_else(|| setting.must_be("a text, or a link such as {link: in}"))?;
        Ok(FileSource::LinkTo(sibling(input, &target)))
    }

    /// A pattern that cannot be used does not keep its case from being made.
    fn patterns(
        &mut self,
        setting: &Setting,
        input: &Path,
    ) -> Parsed<Vec<(PathBuf, regex::bytes::Regex)>> {
        let mut lists = vec![("in", setting.clone())];
        if setting.is_map() {
            let mut keys = setting.keys()?;
            lists = ["in", "ans"].iter().filter_map(|&end| Some((end, keys.take(end)?))).collect();
            self.recipe.unsupported.extend(keys.unknown(&[]));
        }
        let mut patterns = Vec::new();
        for (ending, list) in lists {
            for text in list.texts()? {
                // The patterns are Python's, whose `\Z` is the very end of the text.
                let mut builder = RegexBuilder::new(&text.replace(r"\Z", r"\z"));
                match builder.multi_line(true).dot_matches_new_line(true).build() {
                    Ok(pattern) => patterns.push((sibling(input, ending), pattern)),
                    Err(error) => {
                        let message = error.to_string();
                        let why = message.rsplit("error: ").next().unwrap_or_default();
                        let cause = format!("the pattern `{text}` cannot be used: {why}");
                        self.recipe.unsupported.push(list.place().unused(cause));
                    }
                }
            }
        }
        Ok(patterns)
    }
}

/// The last 31 bits of a hash, as BAPCtools takes it.
fn seed_of(command: &str, count: Option<i64>, salt: &str) -> u64 {
    let count =
        count.filter(|&count| count != 1).map(|count| format!(":{}", i128::from(count) - 1));
    let hash = Sha512::digest(format!("{salt}{}{}", count.unwrap_or_default(), command.trim()));
    hash.iter().fold(0, |seed, &byte| (seed << 8 | u64::from(byte)) % (1 << 31))
}
