//! Saving a problem as a folder of samples. Nothing that is already there is ever changed.

use std::fs;
use std::path::{Path, PathBuf};

use super::problem::{Problem, ProblemSettings};
use super::samples::{self, Heading};
use crate::support::error::{Context, Error, Result};
use crate::support::files::{self, Creation};
use crate::support::paths::Shown;
use crate::support::project::Project;

/// What each problem's source starts as.
pub struct Template {
    path: PathBuf,
    text: Vec<u8>,
}

/// Its paths start from the project's root.
pub struct Saved {
    pub folder: PathBuf,
    /// False if the problem had been received before.
    pub is_new: bool,
    pub settings: ProblemSettings,
    /// The copy of the template, unless there was a source of that name already.
    pub new_source: Option<PathBuf>,
}

impl Template {
    pub fn read(path: &Path, project: &Project) -> Result<Self> {
        let text = fs::read(project.absolute(path))
            .context(|| format!("cannot read the template {}", path.shown()))?;
        Ok(Self { path: path.into(), text })
    }

    fn copy_for(&self, folder: &Path, project: &Project) -> Result<Option<PathBuf>> {
        let source = folder.with_extension(self.path.extension().unwrap_or_default());
        let creation = files::create(&project.absolute(&source), &|out| out.write_all(&self.text))?;
        Ok((creation == Creation::Created).then_some(source))
    }
}

/// `place` is the problem's among those of its batch, from 0.
pub fn save(
    problem: &Problem,
    place: usize,
    template: Option<&Template>,
    project: &Project,
) -> Result<Saved> {
    let mut settings = problem.settings();
    let name = problem.folder_name(place);
    let folder = earlier_folder(&name, &settings.heading, project)
        .unwrap_or_else(|| free_folder(&name, project));
    let files = files_of(problem, &settings)?;
    let path = project.absolute(&folder);
    let is_new = !path.exists();
    if is_new {
        write(&files, &path)?;
    } else if files
        .iter()
        .any(|(name, text)| !fs::read(path.join(name)).is_ok_and(|bytes| bytes == text.as_bytes()))
    {
        settings.warnings.push(
            "it differs from what was sent now; to get that, remove the folder and send it again"
                .into(),
        );
    }
    if is_new && folder != Path::new(&name) {
        let folder = folder.shown();
        settings
            .warnings
            .push(format!("`{name}` is taken, so call the source {folder}.cpp or the like"));
    }
    let new_source =
        template.map(|template| template.copy_for(&folder, project)).transpose()?.flatten();
    Ok(Saved { folder, is_new, settings, new_source })
}

/// A problem has one name when it comes with its contest, and may have another when it comes alone.
/// Some judges give a whole contest one address, so that alone tells nothing.
fn earlier_folder(name: &str, heading: &Heading, project: &Project) -> Option<PathBuf> {
    let is_the_same = |folder: &PathBuf| {
        samples::heading_at(folder, project).is_ok_and(|found| {
            found.url == heading.url
                && (found.name == heading.name || folder.ends_with(name) && !found.url.is_empty())
        })
    };
    let folders = files::entries_of(project.root()).map(|entry| entry.path());
    let found = folders.filter(|folder| samples::is_at(folder)).filter(is_the_same).min()?;
    Some(project.relative(found))
}

fn free_folder(name: &str, project: &Project) -> PathBuf {
    let mut choices =
        [name.into()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    let is_free = |choice: &String| project.absolute(choice).symlink_metadata().is_err();
    choices.find(is_free).unwrap_or_default().into()
}

/// Each file's name and text.
fn files_of(problem: &Problem, settings: &ProblemSettings) -> Result<Vec<(String, String)>> {
    let text = toml::to_string(settings).map_err(|error| Error::Failed(error.to_string()))?;
    let mut files = vec![(samples::FILE_NAME.into(), text)];
    for (sample, number) in problem.tests.iter().zip(1..) {
        files.push((format!("{number}.in"), sample.input.clone()));
        files.push((format!("{number}.out"), sample.output.clone()));
    }
    Ok(files)
}

/// The folder gets its name only when it is whole, so that `--watch` never runs a part of it.
fn write(files: &[(String, String)], folder: &Path) -> Result<()> {
    let attempt = || {
        let draft = tempfile::Builder::new()
            .prefix(".caserun-")
            .tempdir_in(folder.parent().unwrap_or(folder))?;
        let inner = draft.path().join("problem");
        fs::create_dir(&inner)?;
        for (name, text) in files {
            fs::write(inner.join(name), text)?;
        }
        files::rename(&inner, folder)
    };
    attempt().context(|| format!("cannot write {}", folder.shown()))
}
