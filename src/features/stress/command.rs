//! `caserun stress`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::differential::Differential;
use super::helpers::helper_by_name;
use super::options::{SearchSettings, StressOptions};
use super::search::{SHRINKING_TIME, Search, SearchFlags};
use super::seeds::{Generator, Searched, search};
use crate::config::{ProgramRef, Settings};
use crate::features::generate::{self, ReferenceOptions};
use crate::features::packages::{NewInput, Recipe, Step};
use crate::model::summary::Status;
use crate::model::{NoticeKind, Role};
use crate::os;
use crate::program::{Origin, Program, ProgramCache};
use crate::report::progress::Progress;
use crate::report::style::{BAD, GOOD};
use crate::run::Observer;
use crate::session::stand_in::place_of_inputs;
use crate::session::state::Session;
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::text::{Printable, path_text, shell_word};
use crate::support::units::{Nanos, counted};

const USUAL_RUNS: u64 = 1000;
/// Below this, which input was the slowest is mostly chance.
const NOTICEABLE_TIME: Nanos = Nanos(50_000_000);

/// Find a small input on which a solution is wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun stress a.cpp          with a_gen.* and a_brute.* beside it
  caserun stress -e dust.cpp --reference dust
  caserun stress -e mine.cpp    in a package, with its recipe and its main solution
  caserun stress -e sol.cpp --reference brute.py --gen gen.py --duration 2m")]
pub struct Args {
    /// The solution to test, as -e would name it
    #[arg(conflicts_with = "engine")]
    source: Option<PathBuf>,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = args.search.into_flags(session);

    let source = args
        .source
        .map(|path| ProgramRef::of_path(&session.project.absolute(path), &session.project));
    flags.options.case.engine.extend(source);
    let settings = session.start(&flags)?;
    let (console, options) = (&session.console, SearchSettings::of(&settings));
    let mut cache = session.programs(&settings);
    let prepared = Search::prepare(
        &place_of_inputs(options.reference.as_ref(), &settings),
        Origin::Generated,
        &mut cache,
        session,
    )?;
    let recipe = prepared.package.iter().flat_map(|package| &package.recipe).flatten().next();
    let configured = Recipe::configured(&settings)?;
    let provided = match options.generator {
        Some(_) => None,
        None => {
            provided_generator(&prepared.differential, recipe.or(configured.as_ref()), &mut cache)?
        }
    };
    let program;
    let generator = match provided {
        Some(generator) => generator,
        None => {
            program = named_generator(recipe, &mut cache, session)?;
            program
                .input_format()
                .map_or_else(|| Generator::Program(program.clone()), Generator::InProcess)
        }
    };
    let (runs, cancel) = match options.duration {
        Some(duration) => (options.runs, session.interrupt.child_for(duration)),
        None => (options.runs.or(Some(USUAL_RUNS)), session.interrupt.clone()),
    };
    let first = options.first_seed;
    let seeds = first..=runs.map_or(u64::MAX, |runs| first.saturating_add(runs - 1));
    let mut progress = Progress::new(console);
    progress.begin("stressing", runs);
    let searched =
        search(&prepared.differential, &generator, seeds, &prepared.pool, &cancel, &mut progress)?;
    drop(progress);
    let is_interrupted = session.interrupt.is_set();
    match searched {
        Searched::Found(seed, found) => {
            console.print(&format!(
                "{} with seed {seed}\n",
                console.ink().paint(BAD, found.outcome.verdict())
            ));
            let patience = options.shrinks.then_some(SHRINKING_TIME);
            let (status, path) =
                prepared.conclude(&found, &format!("seed-{seed}"), patience, session)?;
            console.print(&format!("reproduce: {}\n", reproduction(seed, &settings)));
            if let Some(command) = prepared.command_to_add(&path).filter(|_| recipe.is_none()) {
                console.print(&format!("keep it:   {command}\n"));
            }
            if let Some(recipe) = recipe {
                let input = NewInput { command: generator.words_in(recipe, seed), path: &path };
                let file = settings.project.relative(&recipe.file);
                console
                    .print(&format!("to keep it, add to {}:\n", Printable::of(path_text(&file))));
                for line in (recipe.entry_for)(&input).lines() {
                    console.print(&format!("    {}\n", Printable::of(line)));
                }
            }
            Ok(status)
        }
        Searched::Nothing { passed: 0, .. } if !is_interrupted => {
            fail!("not one run finished within --duration")
        }
        Searched::Nothing { passed, has_input_varied, slowest } => {
            let fault = (passed > 1 && !has_input_varied).then(|| {
NoticeKind::NOTHING_COMPARED.says("every input was the same; the generator must use its seed, which is its last argument")
});
            console.tell(&fault);
            let verdict = console.ink().paint(GOOD, "no disagreement");
            console.print(&format!("{verdict} in {}, from seed {first}\n", counted(passed, "run")));
            if slowest.time >= NOTICEABLE_TIME {
                let path = settings.project.writable_state_path("slowest.in")?;
                os::files::replace(&path, &|out| out.write_all(&slowest.input))?;
                let place = Printable::of(path_text(&settings.project.relative(path)));
                console.print(&format!(
                    "the slowest took {}, with seed {}: {place}\n",
                    slowest.time, slowest.seed
                ));
            }
            Ok(if is_interrupted { Status::Interrupted } else { Status::after(&fault, false) })
        }
    }
}

/// A generator that the recipe knows is built as it says there.
fn as_in_recipe(named: &ProgramRef, recipe: Option<&Recipe>) -> ProgramRef {
    let source =
        named.text.split_whitespace().next().map(|word| paths::resolve(&named.folder, word));
    let mut commands = recipe.iter().flat_map(|recipe| &recipe.steps).filter_map(Step::command);
    let known = commands.find(|command| Some(command.program.path()) == source);
    let hints = known.map(|command| command.program.hints.clone()).unwrap_or_default();
    ProgramRef { hints, ..named.clone() }
}

/// The one that an option names, or else the one that is named for the solution.
fn named_generator(
    recipe: Option<&Recipe>,
    cache: &mut ProgramCache,
    session: &Session,
) -> Result<Arc<Program>> {
    let settings = cache.settings();
    let named = match SearchSettings::of(settings).generator {
        Some(named) => named,
        None => {
            let found = helper_by_name(Role::Generator, settings)?;
            session.console.note(&format!("the generator is {}", found.text));
            found
        }
    };
    let engine = cache.program(&as_in_recipe(&named, recipe), Path::new(""))?;
    engine.require_built(Role::Generator)?;
    Ok(engine)
}

/// That of a built-in which takes part, or else the recipe's.
fn provided_generator<'a>(
    differential: &'a Differential,
    recipe: Option<&'a Recipe>,
    cache: &mut ProgramCache,
) -> Result<Option<Generator<'a>>> {
    if let Some(format) = differential.input_format() {
        return Ok(Some(Generator::InProcess(format)));
    }
    let Some(recipe) = recipe.filter(|recipe| !recipe.random_commands.is_empty()) else {
        return Ok(None);
    };
    let mut commands = Vec::new();
    for command in &recipe.random_commands {
        let engine = cache.program(&command.program, Path::new(""))?;
        engine.require_built(Role::Generator)?;
        commands.push((
            command,
            generate::Generator { program: engine, time_limit: recipe.generator_time },
        ));
    }
    Ok(Some(Generator::Recipe(commands)))
}

fn reproduction(seed: u64, settings: &Settings) -> String {
    let mut command =
        format!("caserun stress{}", settings.rerun.with_values(&settings.rerun.rule_flags()));
    let reference =
        settings.options::<ReferenceOptions>().typed.and_then(|typed| typed.reference.as_ref());
    let generator =
        settings.options::<StressOptions>().typed.and_then(|typed| typed.generator.as_ref());
    for (name, engine) in [("reference", reference), ("gen", generator)] {
        if let Some(engine) = engine {
            command += &format!(" --{name} {}", shell_word(&engine.text));
        }
    }
    command + &format!(" --seed {seed} --runs 1")
}
