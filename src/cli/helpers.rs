//! Finding a solution's generator and its brute force by their names: `a_gen.py` and `a_brute.cpp`
//! beside `a.cpp`.

use std::path::PathBuf;

use super::session::Session;
use crate::config::{EngineRef, Flags, Settings};
use crate::model::Role;
use crate::suite::source_of;
use crate::support::error::{Result, fail};
use crate::support::files::entries_of;
use crate::support::paths::folder_of;

/// Starts the session, with those of the helpers that nothing else names added to the flags.
pub fn start_with_helpers(
    flags: &mut Flags,
    roles: &[Role],
    session: &mut Session,
) -> Result<Settings> {
    let settings = Settings::load(session.project.clone(), flags)?;
    let mut notes = Vec::new();
    for &role in roles {
        let (known, option) = match role {
            Role::Generator => (&settings.search.generator, &mut flags.options.stress.generator),
            _ => (&settings.search.reference, &mut flags.options.search.reference),
        };
        if known.is_none() {
            *option = find(role, &settings)?;
            notes.extend(option.iter().map(|found| format!("the {role} is {}", found.text)));
        }
    }
    let settings = session.start(flags)?;
    notes.iter().for_each(|note| session.console.note(note));
    Ok(settings)
}

/// For a message that asks for a helper: `, or call it a_gen.py`.
pub fn or_by_its_name(role: Role, settings: &Settings) -> String {
    let advice =
        |stem| format!(", or call it {}.py or the like", settings.project.relative(stem).display());
    stem_of(role, settings).map(advice).unwrap_or_default()
}

/// The helper's absolute path, without an extension.
fn stem_of(role: Role, settings: &Settings) -> Option<PathBuf> {
    let source = source_of(settings.rulebook.engines().first()?, settings)?;
    let mut name = source.file_stem()?.to_owned();
    name.push(if role == Role::Generator { "_gen" } else { "_brute" });
    Some(source.with_file_name(name))
}

fn find(role: Role, settings: &Settings) -> Result<Option<EngineRef>> {
    let Some(stem) = stem_of(role, settings) else { return Ok(None) };
    let mut found = Vec::from_iter(entries_of(folder_of(&stem)).map(|entry| entry.path()));
    found.retain(|path| {
        path.with_extension("") == stem && settings.catalog.language_of(path).is_some()
    });
    found.sort();
    if let [first, second, ..] = &found[..] {
        let flag = if role == Role::Generator { "--gen" } else { "--reference" };
        fail!(
            "{} and {} could each be the {role}; name one with {flag}",
            first.display(),
            second.display()
        );
    }
    Ok(found.first().map(|path| EngineRef::of_path(path, &settings.project)))
}
