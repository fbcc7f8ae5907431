//! Finding a solution's generator and its brute force by their names: `a_gen.py` and `a_brute.cpp`
//! beside `a.cpp`. This is the last resort, so that a stray file changes no command that works.

use crate::cases::source_of;
use crate::config::{ProgramRef, Settings};
use crate::model::Role;
use crate::program::Resolver;
use crate::support::error::{Error, Result, fail};
use crate::support::files::entries_of;
use crate::support::paths::{Shown, folder_of};

/// If there is none, the error says how to name one.
pub fn helper_by_name(role: Role, settings: &Settings) -> Result<ProgramRef> {
    let (suffix, flag, request) = match role {
        Role::Generator => (
            "_gen",
            "--gen",
            "name a generator with --gen: a program that takes a seed as its last argument and prints an input",
        ),
        _ => (
            "_brute",
            "--reference",
            "name the engine that is right with --reference, such as --reference brute.py",
        ),
    };
    let engine = settings.rulebook.engines().first();
    let Some(source) = engine.and_then(|engine| source_of(engine, settings)) else {
        fail!("{request}");
    };
    let mut name = source.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    let stem = source.with_file_name(name);
    let mut found = Vec::from_iter(entries_of(folder_of(&stem)).map(|entry| entry.path()));
    found.retain(|path| {
        path.with_extension("") == stem && settings.catalog.language_of(path).is_some()
    });
    found.sort();
    match &found[..] {
        [] => fail!("{request}; or call it {}.py or the like", stem.shown()),
        [only] => Ok(ProgramRef::of_path(only, &settings.project)),
        [first, second, ..] => fail!(
            "{} and {} could each be the {role}; name one with {flag}",
            first.shown(),
            second.shown()
        ),
    }
}

/// What to say of a solution that has no reference, and is named for a problem that a built-in solves.
pub fn offer_of_a_built_in(Resolver { settings, solvers, .. }: Resolver) -> Option<Error> {
    let source = source_of(settings.rulebook.engines().first()?, settings)?;
    let name = source.file_stem()?.to_str()?;
    let numbers = Vec::from_iter(
        name.split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok()),
    );
    solvers.iter().find_map(|(name, solver)| {
        let number = Some(solver.input_format()?.problem_number()).filter(|number| numbers.contains(number))?;
        Some(Error::Failed(format!("name the engine that is right with --reference; for Baekjoon {number}, give --reference {name}, which also makes the inputs")))
    })
}
