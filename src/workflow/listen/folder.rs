//! Saving a problem as a folder of samples. Nothing that is already there is ever changed.

use std::fs;
use std::path::{Path, PathBuf};

use super::problem::{Problem, ProblemSettings};
use crate::suite::samples;
use crate::support::error::{Context, Error, Result};
use crate::support::files::{self, Creation};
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
            .context(|| format!("cannot read the template {}", path.display()))?;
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
    let is_its_own = |folder: &Path| {
        samples::heading_at(folder, project).is_ok_and(|found| {
            found.url == settings.heading.url
                && (found.name == problem.name || !found.url.is_empty())
        })
    };
    let is_free = |folder: &Path| folder.symlink_metadata().is_err();
    let mut choices =
        [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    let folder = choices
        .find(|choice| is_free(&project.absolute(choice)) || is_its_own(&project.absolute(choice)));
    let folder = PathBuf::from(folder.unwrap_or_default());
    let is_new = is_free(&project.absolute(&folder));
    if is_new {
        write(problem, &settings, &project.absolute(&folder))?;
    }
    if folder != Path::new(&name) {
        let folder = folder.display();
        settings
            .warnings
            .push(format!("`{name}` is taken, so call the source {folder}.cpp or the like"));
    }
    let new_source = template.map(|own| own.copy_for(&folder, project)).transpose()?.flatten();
    Ok(Saved { folder, is_new, settings, new_source })
}

/// The folder gets its name only when it is whole, so that `--watch` never runs a part of it.
fn write(problem: &Problem, settings: &ProblemSettings, folder: &Path) -> Result<()> {
    let text = toml::to_string(settings).map_err(|error| Error::Failed(error.to_string()))?;
    let attempt = || {
        let draft = tempfile::Builder::new()
            .prefix(".caserun-")
            .tempdir_in(folder.parent().unwrap_or(folder))?;
        let inner = draft.path().join("problem");
        fs::create_dir(&inner)?;
        fs::write(inner.join(samples::FILE_NAME), text)?;
        for (sample, number) in problem.tests.iter().zip(1..) {
            fs::write(inner.join(format!("{number}.in")), &sample.input)?;
            fs::write(inner.join(format!("{number}.out")), &sample.output)?;
        }
        fs::rename(inner, folder)
    };
    attempt().context(|| format!("cannot write {}", folder.display()))
}
