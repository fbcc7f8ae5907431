//! An entry of a recipe that stands for a folder of cases.

use std::collections::HashSet;
use std::path::PathBuf;

use super::case_entry::{self, Inherited};
use super::numbering::Numbers;
use super::reader::RecipeReader;
use crate::features::packages::icpc::data::FILE_NAMES;
use crate::features::packages::icpc::data_folder::Folder;
use crate::features::packages::icpc::group_file::GroupFile;
use crate::features::packages::recipe::steps::{Answerer, CaseSource, FileSource, Step};
use crate::features::packages::yaml::{Keys, Parsed, Setting};
use crate::support::error::Result;

/// The folders that `data` may hold, in the order in which their cases are numbered.
const TOP_FOLDERS: [&str; 12] = [
    "sample", "secret", "invalid_output", "invalid_outputs", "invalid_answer", "invalid_answers",
    "invalid_input", "invalid_inputs", "valid_output", "valid_outputs", "testing_tool_test",
    "fuzz",
];

/// What a folder's `data` holds.
#[derive(Default)]
struct Entries {
    all: Vec<Setting>,
    are_numbered: bool,
}

impl RecipeReader<'_> {
    pub(super) fn read_top_folder(&mut self, mut keys: Keys) -> Result<()> {
        let inherited = self.inherited(&mut keys, &Inherited::default())?;
        let folder = self.folder(PathBuf::new(), &mut keys, &GroupFile::default())?;
        let mut data = keys.within("data")?;
        let all = Vec::from_iter(TOP_FOLDERS.iter().filter_map(|name| data.take(name)));
        self.recipe.unsupported.extend(data.unknown(&[]).into_iter().chain(keys.unknown(&[])));
        let entries = Entries { all, are_numbered: false };
        self.case_numbers = Numbers::up_to(entries.numbered_cases()?);
        self.read_entries(entries, &folder, &inherited).map(drop)
    }

    /// Returns the inputs of all its cases.
    fn read_folder(
        &mut self,
        entry: &Setting,
        name: PathBuf,
        parent: &Folder,
        inherited: &Inherited,
    ) -> Result<Vec<PathBuf>> {
        let mut keys = entry.keys()?;
        let inherited = self.inherited(&mut keys, inherited)?;
        let folder = self.folder(name, &mut keys, &parent.settings)?;
        // These are looked up first, since a folder cannot include its own cases.
        let include = keys.take("include");
        let included = include.as_ref().map(|setting| self.included_inputs(setting)).transpose()?;
        let entries = Entries::of(keys.take("data"))?;
        // Older recipes say what kind of entry each is, which its keys show too.
        self.recipe.unsupported.extend(keys.unknown(&["type"]));
        let mut inputs = self.read_entries(entries, &folder, &inherited)?;
        if let Some((include, originals)) = include.zip(included) {
            for original in &originals {
                let name = folder.name.join(original.file_name().unwrap_or_default());
                let case = self.data.case(&self.root.join("data").join(name), &folder.settings)?;
                let step = Step::new(include.place(), case, CaseSource::Included(original.clone()));
                let is_validated = case_entry::has_valid_inputs(&folder);
                self.add(Step { answerer: Answerer::NotNeeded, is_validated, ..step })?;
            }
            inputs.extend(originals);
        }
        Ok(inputs)
    }

    /// Notes the folder's file of settings, and gives the settings that then hold there.
    fn folder(&mut self, name: PathBuf, keys: &mut Keys, above: &GroupFile) -> Result<Folder> {
        for setting in FILE_NAMES.iter().filter_map(|file_name| keys.take(file_name)) {
            if !setting.keys()?.rest().is_empty() {
                let path = self.root.join("data").join(&name).join(setting.key());
                let text = setting.as_a_file(&path);
                self.data.plan(path.clone(), text.clone());
                self.recipe.fixed_files.push((path, FileSource::Text(text)));
            }
        }
        self.data.settings_of(name, above)
    }

    fn read_entries(
        &mut self,
        entries: Entries,
        folder: &Folder,
        inherited: &Inherited,
    ) -> Result<Vec<PathBuf>> {
        let Entries { all, are_numbered } = entries;
        let mut folder_numbers =
            Numbers::up_to(all.iter().filter(|setting| is_folder(setting)).count());
        let mut inputs = Vec::new();
        for entry in all {
            let key = entry.key();
            check_name(&entry, are_numbered)?;
            let made = if is_folder(&entry) {
                let name = if are_numbered { folder_numbers.next_name(key) } else { key.into() };
                vec![self.read_folder(&entry, folder.name.join(name), folder, inherited)?]
            } else {
                let made = self.read_cases(&entry, are_numbered, folder, inherited)?;
                made.into_iter().map(|input| vec![input]).collect()
            };
            inputs.extend(made.iter().flatten().cloned());
            self.inputs_by_key.entry(key.into()).or_default().extend(made);
        }
        Ok(inputs)
    }

    fn included_inputs(&mut self, include: &Setting) -> Result<Vec<PathBuf>> {
        let mut inputs = Vec::new();
        for key in include.texts()? {
            let fault = match self.inputs_by_key.get(&key).map(Vec::as_slice) {
                Some([only]) => {
                    inputs.extend(only.iter().cloned());
                    continue;
                }
                Some([_, _, ..]) => "the key of several cases or folders",
                _ => "the key of no earlier case or folder",
            };
            self.recipe
                .unsupported
                .push(include.complaint(format!("names `{key}`, which is {fault}")));
        }
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.clone()));
        Ok(inputs)
    }
}

impl Entries {
    /// Those of a list keep their order, and those of a map go by their keys.
    fn of(data: Option<Setting>) -> Parsed<Self> {
        let Some(data) = data else { return Ok(Self::default()) };
        if !data.is_list() {
            let mut all = data.keys()?.rest();
            all.sort_by(|a, b| a.key().cmp(b.key()));
            return Ok(Self { all, are_numbered: false });
        }
        let mut all = Vec::new();
        for item in data.maps()?.into_iter().map(Keys::rest) {
            if let Some(second) = item.get(1) {
                return Err(
                    second.complaint("must be indented further, or start an item of its own")
                );
            }
            all.extend(item);
        }
        Ok(Self { all, are_numbered: true })
    }

    /// Here and in the folders below.
    fn numbered_cases(&self) -> Parsed<usize> {
        let mut total = 0;
        for entry in &self.all {
            if is_folder(entry) {
                total += Self::of(entry.keys()?.take("data"))?.numbered_cases()?;
            } else if self.are_numbered {
                total += case_entry::counts_of(entry)?.map_or(1, |counts| counts.len());
            }
        }
        Ok(total)
    }
}

fn is_folder(entry: &Setting) -> bool {
    entry.is_map() && entry.keys().is_ok_and(|keys| !case_entry::is_a_case(&keys))
}

/// The key becomes a file's name, or follows its number in one.
fn check_name(entry: &Setting, is_numbered: bool) -> Parsed<()> {
    let key = entry.key();
    let has_plain_letters =
        key.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter));
    let can_lead = !key.is_empty() && !key.starts_with(['.', '-']) && key != "test_group";
    if has_plain_letters && (is_numbered || can_lead) {
        return Ok(());
    }
    Err(entry.complaint("cannot be the name of a case or a folder"))
}
