//! `caserun verify`

use std::path::PathBuf;

use super::contest::Contest;
use super::targets::Targets;
use crate::config::options::{CaseOptions, JobOptions, ReportOptions, ReuseOptions, StrictOptions};
use crate::config::{Settings, Shard};
use crate::features::generate::{Account, Mode, Recipes, generate, screen};
use crate::features::packages::Recipe;
use crate::model::summary::Status;
use crate::report::assessment::Assessment;
use crate::report::progress::Progress;
use crate::session::outputs::{Outputs, show_results};
use crate::session::state::Session;
use crate::support::error::{Result, fail};

/// Check a problem package: inputs, solutions and time limit
#[derive(clap::Args)]
#[command(mut_arg("engine", |flag| flag.hide(true)))]
#[command(after_help = "Examples:
  caserun verify                       the package here, or the config's [[solution]] tables
  caserun verify contest --html v.html every package in a folder
  caserun verify submissions/accepted  only those solutions

It exits 1 unless every input is valid and every solution behaves as it is filed.")]
pub struct Args {
    /// Packages, folders of packages, or solutions in a package [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// First make the cases from their recipes, as `caserun generate` does
    #[arg(long, help_heading = "Run")]
    generate: bool,
    #[command(flatten)]
    case: CaseOptions,
    /// Only cases whose path, or a whole part of it, matches; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = "Select")]
    filter: Vec<String>,
    /// Only every Nth solution, starting with the Kth; `caserun report` merges the shards
    #[arg(long, value_name = "K/N", help_heading = "Select")]
    shard: Option<Shard>,
    /// Make the shards take equal time, by the timings in this summary
    #[arg(long, value_name = "SUMMARY.json", requires = "shard", help_heading = "Select")]
    balance: Option<PathBuf>,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    reuse: ReuseOptions,
    #[command(flatten)]
    strict: StrictOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    if !args.case.engine.is_empty() {
        fail!(
            "verify runs the solutions that are filed; to judge your own, use `caserun PATH -e ENGINE`"
        );
    }
    let mut flags = session.flags_at(args.paths);
    // A config may be named in place of a folder.
    if let Some(at) =
        flags.paths.iter().position(|path| path.extension().is_some_and(|end| end == "toml"))
    {
        flags.config = Some(flags.paths.remove(at));
    }
    session.open_paths(&mut flags)?;
    flags.options.case = args.case;
    flags.options.jobs = args.jobs;
    flags.options.reuse = args.reuse;
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    let settings = session.start(&flags)?;
    let mut targets = Targets::at(&flags.paths, &settings, &session.interrupt)?;
    if args.generate {
        let account = generate_for(&targets, &settings, session)?;
        targets = Targets::at(&flags.paths, &settings, &session.interrupt)?;
        targets.note_generation(account, &settings);
    }
    flags.config_near = Some(flags.paths.clone());
    match &targets.config {
        Some(config) => flags.paths = config.case_paths.clone(),
        // The rerun commands must read the packages too, whatever the config says.
        None => flags.options.select.no_package = Some(false),
    }
    let mut settings = Settings::load(settings.project, &flags)?;
    // What a config selects for `run` must not weaken a verification unseen.
    settings.selection.filter = args.filter;
    settings.selection.shard = args.shard;
    settings.selection.balance = args.balance;
    settings.selection.known_failures = None;
    settings.fail_fast = false;
    let console = &session.console;
    // A report that cannot be written is better found now than after the run.
    Outputs::prepare(&settings, targets.files_read(), console)?;
    let (mut summary, files_read) = Contest::of(targets, &settings, &session.interrupt)?.verify(
        &mut session.programs(&settings),
        &mut Progress::new(console),
        &|part| {
            show_results(&Assessment::of(part, settings.seams, console.ink()), &settings, console)
        },
    )?;
    Outputs::prepare(&settings, files_read, console)?
        .with_results_shown()
        .record_and_publish(&mut summary)
}

fn generate_for(targets: &Targets, settings: &Settings, session: &Session) -> Result<Account> {
    let packages = targets.packages.iter().flat_map(|target| &target.package);
    let recipes = Recipes {
        packages: packages.cloned().map(Ok).collect(),
        configured: Recipe::configured(settings)?.filter(|_| targets.config.is_some()),
        ..Recipes::default()
    };
    let mut cache = session.programs(settings);
    let account = generate(recipes, Mode::Write, &mut cache, &mut Progress::new(&session.console))?;
    screen::show(&account, Mode::Write, &session.console);
    Ok(account)
}
