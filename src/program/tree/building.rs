//! Building a tree in its private copy: by the steps that are given, or else as its files suggest.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::cargo_package::{self, Outcome};
use super::copy::{PrivateCopy, lend_data};
use super::declared::called;
use super::lacks;
use crate::config::{CommandLine, Language, Obstacle, ProgramRef, SourceTree, TreeSteps};
use crate::os;
use crate::program::build::builder::Builder;
use crate::program::build::cargo;
use crate::program::build::steps::find_tool;
use crate::program::built::{Built, Program};
use crate::program::command::dependencies::{CodeFiles, Dependencies};
use crate::program::command::executable::{Workdir, locate};
use crate::program::command::setup::Setup;
use crate::program::command::shell;
use crate::program::source::entry_point::{self, Choice, is_preferred, some_of};
use crate::program::source::named::{NamedSource, ProgramSource, SourceFile, UnusableCause};
use crate::program::source::resolver::Resolver;
use crate::program::source::{folder, java};
use crate::support::error::{Error, Result, fail};
use crate::support::files::copy_tree;
use crate::support::paths::{self, Shown, folder_of};
use crate::support::search::{files_under, is_hidden};
use crate::support::text::{Printable, path_text, shell_word};

/// A command that has one of these is shell code.
const SHELL_SIGNS: [char; 7] = ['&', '|', ';', '<', '>', '*', '$'];

const LIBRARY_FOLDERS: [&str; 4] = ["lib", "spec", "test", "tests"];
/// Scripts of these names serve the program's author, and do not start it.
const HELPER_SCRIPTS: [&str; 6] = ["build", "configure", "console", "install", "setup", "test"];

/// What builds call, besides the compilers and interpreters of the languages.
const OTHER_TOOLS: [&str; 10] =
    ["make", "cmake", "gcc", "clang", "clang++", "c++", "python", "cargo", "mvn", "gradle"];
/// How a shell or `make` says that there is no such command.
static ABSENT_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r": ([\w+.-]+): (?:[Cc]ommand not found|not found|No such file)")
        .expect("the pattern is valid")
});

/// An error that is the tree's own makes it an engine that cannot be used.
pub fn build(tree: &SourceTree, named: &NamedSource, builder: &mut Builder) -> Result<Program> {
    builder.enclose(&named.reference)?;
    let Resolver { settings, cancel, .. } = builder.resolver;
    let copy = match &tree.obstacle {
        Some(Obstacle::Doubtful(why) | Obstacle::Damaged(why)) => Err(Error::Failed(why.clone())),
        None => os::files::scratch_folder()
            .and_then(|home| PrivateCopy::of(tree, home, settings, cancel)),
    };
    let mut account = Vec::new();
    let mut remarks = Vec::new();
    let outcome = copy.and_then(|copy| {
        remarks.clone_from(&copy.remarks);
        let mut build =
            TreeBuild { named, steps: &tree.steps, copy: &copy, builder, account: &mut account };
        let (source, built) = build.run()?;
        let known = copy.originals.into_iter().collect();
        Ok((source, built, Dependencies { known, ..Dependencies::default() }))
    });
    let unusable = |cause: UnusableCause, why: &str| {
        let why = cause.because(builder.resolver.settings.project.shorten(why));
        (ProgramSource::Unusable(why.clone()), Built::Unusable(why), Dependencies::default())
    };
    let (source, built, dependencies) = match (outcome, &tree.obstacle) {
        (Ok(parts), _) => parts,
        (_, Some(Obstacle::Doubtful(why))) => unusable(UnusableCause::Doubtful, why),
        (Err(Error::Failed(why)), _) => unusable(UnusableCause::Malformed, &why),
        (Err(Error::Machine(why)), _) => unusable(UnusableCause::Machine, &why),
        (Err(error), _) => return Err(error),
    };
    let how = match &built {
        Built::Unusable(why) => why.message.clone(),
        _ => account.join(", then "),
    };
    let how = Printable::of([vec![how], remarks].concat().join("; "));
    let engine = Program::new(named.clone(), built, dependencies);

    Ok(builder.enclosed(Program { source, account: Some(how), ..engine }))
}

struct TreeBuild<'a, 'b> {
    named: &'a NamedSource,
    steps: &'a TreeSteps,
    copy: &'a PrivateCopy,
    builder: &'a mut Builder<'b>,
    /// What has been done, in the words that its row will have.
    account: &'a mut Vec<String>,
}

type Made = (ProgramSource, Built);

impl TreeBuild<'_, '_> {
    fn run(&mut self) -> Result<Made> {
        let TreeSteps { build, run, main } = self.steps.clone();
        let top = &self.copy.top;
        let is_configured = build.is_some();
        // A lone word is the tree's own program, even if the system has one of that name.
        let run =
            run.map(words_of).map(|words| if words.len() == 1 { as_own(words) } else { words });
        let is_ready = main.is_some()
            || run
                .iter()
                .flat_map(|words| words.first())
                .any(|first| locate(first.as_ref(), top).is_some());
        if let Some(step) =
            build.map(words_of).or_else(|| folder::own_build_step(top).filter(|_| !is_ready))
        {
            self.lay_included_files()?;
            match self.run_step(&step)? {
                Some(log) if is_configured || self.has_something_to_compile()? => {
                    if self.builder.steps.sandbox.is_some() && lacks::tried_to_download(&log) {
                        return Err(Error::Machine(lacks::OF_THE_NETWORK.into()));
                    }
                    return Ok((self.named.source.clone(), Built::Failed(log)));
                }
                // A Makefile among scripts is there to run them, or to install what they need.
                Some(_) => *self.account = vec![format!("{} failed", as_typed(&step))],
                None => {}
            }
        }
        let command = match run {
            _ if main.is_some() => None,
            Some(words) if top.join(&words[0]).is_file() => Some(as_own(words)),
            Some(words) => Some(words),
            None => match folder::script(top, "run") {
                None => self.new_program()?.or(self.launcher()?),
                script => script,
            },
        };
        match command {
            Some(words) => {
                self.account.push(as_typed(&words));
                self.command(words)
            }
            None if top.join(cargo::MANIFEST).is_file() => self.cargo_package(main.as_deref()),
            None => self.sources(main.as_deref()),
        }
    }

    fn cargo_package(&mut self, main: Option<&Path>) -> Result<Made> {
        let Resolver { settings, cancel, .. } = self.builder.resolver;
        let includes = self.named.reference.hints.includes_for("rust");
        let is_a_source = |file: &PathBuf| paths::extension(file) == "rs";
        let has_a_grader = includes
            .iter()
            .flat_map(|include| files_under(&include.path, cancel))
            .flatten()
            .any(|file| is_a_source(&file));
        let language = settings
            .catalog
            .language_named("rust")
            .filter(|language| language.is_usually_built("rust") && !has_a_grader);
        let Some(mut language) = language.cloned() else { return self.sources(main) };
        language.change_build(&self.named.reference.build);
        self.lay_included_files()?;
        match cargo_package::build(
            &self.copy.top, main, &language, &mut self.builder.steps, &self.named.name,
        )? {
            Outcome::NoProgram => self.sources(main),
            Outcome::Built(name) => {
                self.account.push(format!("cargo: {name}"));
                self.command(vec![cargo_package::PROGRAM.into()])
            }
            Outcome::Failed(log) => {
                self.account.push("cargo".into());
                Ok((self.named.source.clone(), Built::Failed(log)))
            }
            // It may well not use that crate.
            Outcome::LacksACrate(lack) => match self.sources(main) {
                Ok(made @ (_, Built::Executable(_))) => Ok(made),
                Err(Error::Cancelled) => Err(Error::Cancelled),
                _ => Err(Error::Machine(lack)),
            },
        }
    }

    fn has_something_to_compile(&self) -> Result<bool> {
        let catalog = &self.builder.resolver.settings.catalog;
        let names = self.file_names()?;
        let languages = Vec::from_iter(names.iter().filter_map(|name| catalog.language_of(name)));
        Ok(languages.iter().all(|language| language.is_last_resort)
            || languages.iter().any(|language| !language.build.is_empty()))
    }

    /// Returns the log if the step fails.
    fn run_step(&mut self, words: &[String]) -> Result<Option<Vec<Printable>>> {
        let top = &self.copy.top;
        self.account.push(as_typed(words));
        self.require(&words[0])?;
        let step = self.builder.steps.run_in_copy(words, top, &self.named.name)?;
        let log = step.failure_log(top);
        let mut lines = log.iter().flatten();
        let absent = lines.find_map(|line| Some(ABSENT_COMMAND.captures(line)?[1].to_owned()));
        if let Some(tool) = absent.filter(|tool| self.is_an_installed_tool(tool)) {
            self.require(&tool)?;
        }
        Ok(log)
    }

    /// Fails unless there is such a program. That a tool is not installed is no fault of the tree's.
    fn require(&self, program: &str) -> Result<()> {
        match find_tool(program.as_ref(), &self.copy.top, &self.named.name) {
            Ok(_) => Ok(()),
            Err(why) if self.is_an_installed_tool(program) => Err(Error::Machine(why.message)),
            Err(_) => fail!("there is no {program} to run"),
        }
    }

    /// Whether the machine should have it, since a language or a given step calls it by its name.
    fn is_an_installed_tool(&self, program: &str) -> bool {
        let languages = &self.builder.resolver.settings.catalog.languages;
        let commands = self.steps.build.iter().chain(&self.steps.run);
        let mut words =
            commands.flat_map(|command| &command.words).flat_map(|word| word.split(SHELL_SIGNS));
        if !paths::has_separator(program) && words.any(|word| word == program) {
            return true;
        }
        let mut tools = languages
            .iter()
            .flat_map(|language| [language.build.first(), language.run.first()])
            .flatten();
        OTHER_TOOLS.contains(&program) || tools.any(|tool| tool == program)
    }

    /// A build from sources does this by itself, and then looks for the grader that starts them.
    fn lay_included_files(&self) -> Result<()> {
        for include in self.named.reference.hints.includes_for("") {
            copy_tree(&include.path, &self.copy.top, self.builder.resolver.cancel)?;
        }
        Ok(())
    }

    /// The command for what the build step compiled. The copy had no compiled file before.
    fn new_program(&self) -> Result<Option<Vec<String>>> {
        let is_program = |name: &PathBuf| {
            let path = self.copy.top.join(name);
            let is_library = matches!(paths::extension(name), "so" | "o" | "class");
            os::files::is_compiled(&path) && os::files::is_executable(&path) && !is_library
        };
        let mut programs = self.file_names()?;
        programs.retain(|name| is_program(name) && !name.iter().any(|part| part == "CMakeFiles"));
        let is_no_test: fn(&Path) -> bool =
            |name| !name.to_string_lossy().to_lowercase().contains("test");
        for is_likelier in [is_no_test, is_preferred] {
            if programs.iter().any(|name| is_likelier(name)) {
                programs.retain(|name| is_likelier(name));
            }
        }
        if programs.len() > 1 {
            let names = some_of(programs.iter().map(PathBuf::as_path));
            fail!("its build makes several programs: {names}");
        }
        Ok(programs.first().map(|name| vec![format!("./{}", path_text(name))]))
    }

    /// The command for its one script with no extension, where all its other code is a library for that.
    fn launcher(&self) -> Result<Option<Vec<String>>> {
        let catalog = &self.builder.resolver.settings.catalog;
        let (sources, mut others): (Vec<_>, Vec<_>) =
            self.file_names()?.into_iter().partition(|name| catalog.language_of(name).is_some());
        others.retain(|name| {
            name.extension().is_none()
                && (sources.is_empty() || name.starts_with("bin") || name.starts_with("exe"))
                && !HELPER_SCRIPTS.iter().any(|helper| name.ends_with(helper))
                && os::files::is_script(&self.copy.top.join(name))
        });
        let is_all_library = sources
            .iter()
            .all(|name| LIBRARY_FOLDERS.iter().any(|folder| name.starts_with(folder)));
        Ok(match &others[..] {
            [only] if is_all_library => Some(vec![format!("./{}", path_text(only))]),
            _ => None,
        })
    }

    fn command(&mut self, words: Vec<String>) -> Result<Made> {
        let top = &self.copy.top;
        let has_prepare_step = self.named.reference.has_prepare_step;
        let first = words.first().cloned().unwrap_or_default();
        if !has_prepare_step {
            self.require(&first)?;
        }
        let names_a_file =
            |word: &String| Path::new(word).file_name().is_some() && top.join(word).is_file();
        let is_found_by_its_folder =
            shell::is_shell_command(&words) || !words.iter().any(names_a_file);
        let source = ProgramSource::Command {
            words,
            setup: Setup { has_prepare_step, ..Setup::in_folder(top) },
        };
        let (mut built, _) = self.builder.build_source(&self.named.name, &source)?;
        if let Built::Executable(program) = &mut built {
            // Its words name the files of a fresh copy, where each case runs.
            program.workdir = Workdir::Scratch;
            program.is_found_by_its_folder = is_found_by_its_folder;
            program.working_files = Some(top.clone());
            program.own_paths = vec![top.clone()];
            program.copy = Some(top.clone());
            program.loads = Dependencies::default();
            program.temporary_folders.push(self.copy.home.clone());
        }
        Ok((source, built))
    }

    fn sources(&mut self, declared: Option<&Path>) -> Result<Made> {
        let settings = self.builder.resolver.settings;
        let (top, catalog) = (&self.copy.top, &settings.catalog);
        let names = self.file_names()?;
        let is_declared = declared.is_some();
        let declared = declared.map(|main| called(main, self.copy, &names, catalog)).transpose()?;
        let Choice { main, others, language, header_folders, rivals, .. } =
            entry_point::find(top, &names, &declared.unwrap_or_default(), false, catalog)?;
        let class_path = java::class_path(top, &names);
        let compiled = others.iter().filter(|_| !language.build.is_empty());
        let used = Vec::from_iter(
            [&main].into_iter().chain(compiled).map(|path| paths::path_between(top, path)),
        );
        let mut how = format!("{}: {}", language.name, some_of(used.iter().map(PathBuf::as_path)));
        if !rivals.is_empty() {
            how += &format!(", chosen over {}", some_of(rivals.iter().map(PathBuf::as_path)));
        }
        self.account.push(how);
        lend_data(folder_of(&main), top, &CodeFiles::of(catalog))?;
        // With a grader, it is not known yet which file starts the whole.
        if language.build.is_empty() && self.named.reference.hints.includes.is_empty() {
            return self.script(&used[0], &language.as_asked_by(&main));
        }
        let mut reference = ProgramRef::clone(&self.named.reference);
        reference.hints.is_built_from_a_copy = true;
        reference.hints.runs_among_its_files = true;
        reference.hints.header_folders = header_folders;
        reference.hints.java_libraries = class_path;
        let file = SourceFile {
            others,
            folder: Some(top.clone()),
            // Its copy's folder has a new name each time.
            program_name: main.file_stem().unwrap_or_default().into(),
            ..SourceFile::new(main, language, Setup::in_folder(&catalog.folder))
        };
        let mut build = |file: SourceFile| -> Result<Made> {
            let source = ProgramSource::from(file).adapted_to(&reference);
            let (built, _) = self.builder.build_source(&self.named.name, &source)?;
            Ok((source, built))
        };
        let (source, mut built) = build(file.clone())?;
        // The course asked for this file, and the others may be scraps that were left beside it.
        if matches!(built, Built::Failed(_))
            && is_declared
            && used.len() > 1
            && let alone @ (_, Built::Executable(_)) =
                build(SourceFile { others: Vec::new(), ..file })?
        {
            self.account.push(format!("{} alone", used[0].shown()));
            return Ok(alone);
        }
        if let Built::Failed(log) = &mut built {
            if let Some(lack) = lacks::shown_by(log, language, &names) {
                return Err(Error::Machine(lack.into()));
            }
            let place = settings.project.relative(top);
            *log = log.iter().map(|line| paths::without_folder(line, &place).into()).collect();
        }
        Ok((source, built))
    }

    /// It runs from each case's own copy, where it may write beside itself.
    fn script(&mut self, name: &Path, language: &Language) -> Result<Made> {
        let folder = self.copy.top.join(name.parent().unwrap_or(name));
        let is_in_a_package = entry_point::is_in_a_package(&self.copy.top, name);
        let script = if is_in_a_package {
            vec!["-m".into(), path_text(&name.with_extension("")).replace('/', ".")]
        } else {
            vec![path_text(&Path::new(".").join(name))]
        };
        let fill = |word: &String| match &**word {
            "{source}" => script.clone(),
            _ => vec![
                word.replace("{source_dir}", &path_text(folder_of(name)))
                    .replace("{source}", &path_text(name)),
            ],
        };
        let (source, mut built) = self.command(language.run.iter().flat_map(fill).collect())?;
        if let (Built::Executable(program), true) = (&mut built, is_in_a_package) {
            // Its author may have run it as a plain script, which finds its neighbours by their bare names.
            program.search_first = Some(("PYTHONPATH", folder));
        }
        Ok((source, built))
    }

    /// From the top of the copy.
    fn file_names(&self) -> Result<Vec<PathBuf>> {
        let files = files_under(&self.copy.top, self.builder.resolver.cancel)?;
        let visible = files.iter().filter(|file| !file.file_name().is_some_and(is_hidden));
        Ok(visible.map(|file| paths::path_between(&self.copy.top, file)).collect())
    }
}

fn words_of(CommandLine { words, text }: CommandLine) -> Vec<String> {
    match text {
        Some(code) if code.contains(SHELL_SIGNS) => shell::command(&code),
        _ if words.is_empty() => shell::command(""),
        _ => words,
    }
}

/// The command with its first word as a path from the tree, and not as a name on `PATH`.
fn as_own(mut words: Vec<String>) -> Vec<String> {
    if !paths::has_separator(&words[0]) {
        words[0].insert_str(0, "./");
    }
    words
}

fn as_typed(words: &[String]) -> String {
    match words.get(shell::CODE_POSITION).filter(|_| shell::is_shell_command(words)) {
        Some(code) => code.clone(),
        None => Vec::from_iter(words.iter().map(shell_word)).join(" "),
    }
}
