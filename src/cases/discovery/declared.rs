//! Finding cases by the layouts that `input`, `stdin` and the options for expected files declare.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bstr::ByteVec;

use super::found::Found;
use super::listing::{Interest, Listings};
use crate::cases::layout::pattern::Pattern;
use crate::config::{DeclaredLayout, NamePattern, Settings, SuiteIndex};
use crate::model::{Case, ExpectedFile, Stream};
use crate::support::error::Result;
use crate::support::project::Project;
use crate::support::{files, paths};

/// The declared layout of each suite that has one. `None` stands for the cases in no suite.
pub struct DeclaredLayouts<'a> {
    settings: &'a Settings,
    by_suite: HashMap<Option<SuiteIndex>, DeclaredLayout>,
}

/// What a case's files have in common.
struct CaseName {
    /// The absolute folder that the patterns start from.
    folder: PathBuf,
    /// The text that `*` stands for.
    star: Vec<u8>,
}

enum Part {
    Input,
    /// An expected file of the input at this path, or its file for stdin.
    CompanionOf(PathBuf),
    Neither,
}

impl<'a> DeclaredLayouts<'a> {
    pub fn of(settings: &'a Settings) -> Result<Self> {
        let mut by_suite = HashMap::new();
        for suite in (0..settings.rulebook.suites.len()).map(Some).chain([None]) {
            let layout = settings.rulebook.layout(suite)?;
            if layout.input.is_some() || layout.companions().next().is_some() {
                by_suite.insert(suite, layout);
            }
        }
        Ok(Self { settings, by_suite })
    }

    /// Moves the files that these layouts govern out of `listings`, which leaves the rest for the
    /// built-in ones.
    pub fn take_cases(&self, listings: &mut Listings, found: &mut Found) {
        if self.by_suite.is_empty() {
            return;
        }
        let root = self.settings.project.root();
        let mut inputs = BTreeSet::new();
        let mut orphans = Vec::new();
        for (path, interest) in listings.take(|path| self.governs(path)) {
            match (self.part_of(&path), interest) {
                (Part::Input, Interest::Nearby)
                    if self.case(&path).expectation.has_stdout_file() =>
                {
                    found.answered_nearby.push(path)
                }
                (_, Interest::Nearby) => {}
                (Part::Input, _) => drop(inputs.insert(path)),
                (Part::CompanionOf(input), _) if !root.join(&input).exists() => orphans.push(path),
                (Part::CompanionOf(input), Interest::Named) => drop(inputs.insert(input)),
                (Part::Neither, Interest::Named) => found.unrecognised.push(self.case(&path)),
                _ => {}
            }
        }
        found.cases.extend(inputs.iter().map(|input| self.case(input)));
        // A suite's `match` may cover its inputs and not their other files.
        let companions_of = |input: &PathBuf| {
            let of_layout = |layout: &DeclaredLayout| {
                Vec::from_iter(
                    layout.companions().map(|names| self.path_beside(input, layout, names)),
                )
            };
            self.layout_of(input).map(of_layout).unwrap_or_default()
        };
        let used: BTreeSet<PathBuf> = inputs.iter().flat_map(companions_of).collect();
        listings.take(|path| used.contains(path));
        for orphan in orphans.into_iter().filter(|path| !used.contains(path)) {
            found.add_orphan(orphan);
        }
    }

    /// Gives the case each file that its suite declares, besides the one for stdout.
    pub fn add_other_files(&self, case: &mut Case) {
        let Some(layout) = self.layout_of(&case.input) else { return };
        let [stderr, exit, folder] = [&layout.stderr, &layout.exit, &layout.files]
            .map(|names| Some(self.expected(&case.input, layout, names.as_ref()?)));
        case.expectation.streams.extend(stderr.map(|file| (Stream::Stderr, file)));
        (case.expectation.exit_file, case.expectation.folder) = (exit, folder);
        case.stdin =
            layout.stdin.as_ref().map(|names| self.path_beside(&case.input, layout, names));
    }

    /// Whether `path` is an input, or the answer that an input has or lacks.
    pub fn is_case_file(&self, path: &Path) -> bool {
        let root = self.settings.project.root();
        match self.part_of(path) {
            Part::Input => root.join(path).exists(),
            Part::CompanionOf(input) => root.join(input).exists(),
            Part::Neither => false,
        }
    }

    /// Whether the folder at this absolute path is one case's input or answer, and so holds no cases.
    pub fn is_folder_of_a_case(&self, folder: &Path) -> bool {
        let project = &self.settings.project;
        let fits = |(suite, layout): (&Option<SuiteIndex>, &DeclaredLayout)| {
            let Some(inputs) = &layout.input else { return false };
            let mut names =
                [inputs].into_iter().chain(&layout.files).filter(|names| names.is_of_folders());
            // A suite's `match` may cover only its inputs.
            names.any(|names| {
                CaseName::in_path(folder, names).is_some_and(|name| {
                    self.settings.suite_of(&name.path(inputs, project)) == *suite
                })
            })
        };
        self.by_suite.iter().any(fits)
    }

    fn layout_of(&self, path: &Path) -> Option<&DeclaredLayout> {
        if self.by_suite.is_empty() {
            return None;
        }
        self.by_suite.get(&self.settings.suite_of(path))
    }

    fn governs(&self, path: &Path) -> bool {
        self.layout_of(path).is_some_and(|layout| layout.input.is_some())
    }

    fn part_of(&self, path: &Path) -> Part {
        let Some(layout @ DeclaredLayout { input: Some(input), .. }) = self.layout_of(path) else {
            return Part::Neither;
        };
        let project = &self.settings.project;
        let path = project.absolute(path);
        let is_folder = (layout.has_folders_as_inputs() || layout.files.is_some()) && path.is_dir();
        let name_by = |pattern: &NamePattern| {
            CaseName::in_path(&path, pattern).filter(|_| pattern.is_of_folders() == is_folder)
        };
        let answers = layout.companions().filter_map(name_by);
        let as_answer = answers.min_by_key(|name| name.star.len());
        let as_input = name_by(input).filter(|_| paths::extension(&path) != "args");
        // `a.out.txt` fits both `*.txt` and `*.out.txt`. The pattern that spells out more of it wins.
        match (as_input, as_answer) {
            (Some(input), Some(answer)) if input.star.len() < answer.star.len() => Part::Input,
            (_, Some(answer)) => Part::CompanionOf(answer.path(input, project)),
            (Some(_), None) => Part::Input,
            (None, None) => Part::Neither,
        }
    }

    fn case(&self, input: &Path) -> Case {
        let expected =
            |layout: &DeclaredLayout| Some(self.expected(input, layout, layout.stdout.as_ref()?));
        let stdout = self.layout_of(input).and_then(expected).map(|file| (Stream::Stdout, file));
        Case::with_streams(input.into(), Vec::from_iter(stdout))
    }

    fn expected(
        &self,
        input: &Path,
        layout: &DeclaredLayout,
        pattern: &NamePattern,
    ) -> ExpectedFile {
        ExpectedFile::at(self.path_beside(input, layout, pattern), self.settings.project.root())
    }

    /// The file of this input's case that the pattern stands for.
    fn path_beside(&self, input: &Path, layout: &DeclaredLayout, pattern: &NamePattern) -> PathBuf {
        let project = &self.settings.project;
        let input = project.absolute(input);
        let declared = layout.input.as_ref().and_then(|inputs| CaseName::in_path(&input, inputs));
        let name = declared.unwrap_or_else(|| CaseName::by_stem(&input, pattern));
        name.path(pattern, project)
    }
}

/// The files that a case called `stem` would have in `folder`, if it were laid out like the case
/// of the input `like`.
pub fn new_case(folder: &Path, stem: &str, like: &Path, settings: &Settings) -> Result<Case> {
    Ok(CaseNamer::new(folder, like, settings)?.case(stem))
}

/// Names new cases in one folder.
pub struct CaseNamer<'a> {
    folder: PathBuf,
    input: NamePattern,
    layout: DeclaredLayout,
    project: &'a Project,
}

impl<'a> CaseNamer<'a> {
    /// The names follow the layout of an input at the path `like`.
    pub fn new(folder: &Path, like: &Path, settings: &'a Settings) -> Result<Self> {
        let project = &settings.project;
        let folder = project.absolute(folder);
        let mut layout = settings.rulebook.layout(settings.suite_of(like))?;
        // Beside `.ans` files, as in a bundle, an `.out` file may not be taken for an answer.
        let has_ans_files =
            files::entries_of(&folder).any(|entry| paths::extension(&entry.path()) == "ans");
        let usual_answer = if has_ans_files { "ans" } else { "out" };
        let input = layout.input.take().unwrap_or_else(|| {
            layout.stdout = Some(NamePattern(format!("*.{usual_answer}")));
            NamePattern("*.in".into())
        });
        Ok(Self { folder, input, layout, project })
    }

    pub fn case(&self, stem: &str) -> Case {
        let Self { layout, project, .. } = self;
        let name = CaseName { folder: self.folder.clone(), star: stem.into() };
        let expected = |(stream, pattern): (Stream, &Option<NamePattern>)| {
            Some((stream, ExpectedFile::at(name.path(pattern.as_ref()?, project), project.root())))
        };
        let patterns = [(Stream::Stdout, &layout.stdout), (Stream::Stderr, &layout.stderr)];
        let streams = patterns.into_iter().filter_map(expected).collect();
        let stdin = layout.stdin.as_ref().map(|pattern| name.path(pattern, project));
        Case { stdin, ..Case::with_streams(name.path(&self.input, project), streams) }
    }
}

impl CaseName {
    /// Fits the pattern to the shortest end of `path` that it can.
    fn in_path(path: &Path, pattern: &NamePattern) -> Option<Self> {
        let pattern = Pattern::around(pattern.halves());
        path.ancestors().skip(1).find_map(|folder| {
            let end = paths::with_slashes(path.strip_prefix(folder).ok()?.into());
            let star = pattern.matches(end.as_os_str().as_encoded_bytes()).first()?.wildcards[0];
            Some(Self { folder: folder.into(), star: star.into() })
        })
    }

    /// For an input that fits no declared pattern.
    fn by_stem(input: &Path, answer: &NamePattern) -> Self {
        let named = if answer.is_star_a_folder() {
            paths::folder_of(input).into()
        } else {
            input.with_extension("")
        };
        let star = named.file_name().unwrap_or_default().as_encoded_bytes().into();
        Self { folder: paths::folder_of(&named).into(), star }
    }

    fn path(&self, pattern: &NamePattern, project: &Project) -> PathBuf {
        let end = Pattern::around(pattern.halves()).fill([&self.star, b""], b"");
        project.relative(self.folder.join(end.into_os_string_lossy()))
    }
}
