//! `caserun verify`

use std::path::{Path, PathBuf};

use super::outputs::Outputs;
use super::session::Session;
use crate::config::options::{CaseOptions, JobOptions, ReportOptions, StrictOptions};
use crate::config::{Flags, Settings};
use crate::model::summary::{PackageReport, Status, Summary};
use crate::report::progress::Progress;
use crate::run::WorkerPool;
use crate::suite::Package;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::search::is_skipped_folder;
use crate::support::text::{Printable, path_text};
use crate::workflow::verify::{self, Verification};

/// How far under a PATH packages are looked for.
const DEEPEST_PACKAGE: usize = 3;

/// Check a problem package: its inputs, its filed solutions and its time limit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun verify                       the package here, or the config's [[solution]] tables
  caserun verify contest --html v.html every package in a folder

It exits 1 unless every input is valid and every solution behaves as it is filed.")]
pub struct Args {
    /// Packages, or folders of packages [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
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
    let mut flags = Flags { paths: args.paths, ..session.flags() };
    // A config may be named in place of a folder.
    if let Some(at) =
        flags.paths.iter().position(|path| path.extension().is_some_and(|end| end == "toml"))
    {
        flags.config = Some(flags.paths.remove(at));
    }
    flags.options.case = args.case;
    flags.options.jobs = args.jobs;
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    let mut settings = session.start(&flags)?;
    // A verdict on a solution needs all its cases.
    settings.selection.filter.clear();
    settings.fail_fast = false;
    let roots = find_packages(&flags.paths, &settings)?;
    // A report that cannot be written is better found now than after the run.
    Outputs::prepare(&settings, &[], &session.console)?;
    let pool = WorkerPool::new(&settings, usize::MAX)?;
    let mut parts = Vec::new();
    if roots.is_empty() {
        parts.push(verify_one(None, &settings, &pool, session)?);
    }
    for root in roots.iter().take_while(|_| !session.interrupt.is_set()) {
        settings.selection.named_paths = vec![root.clone()];
        settings.selection.reads_packages = true;
        parts.push(match Package::read(root, &settings.project) {
            Ok(package) => verify_one(Some(&package), &settings, &pool, session)?,
            Err(error) if roots.len() == 1 => return Err(error),
            Err(error) => unreadable(root, &error, &settings),
        });
    }
    let mut summary = Summary { strict: settings.strict, ..verify::join(parts) };
    summary.interrupted |= session.interrupt.is_set();
    Outputs::prepare(&settings, &[], &session.console)?.record_and_publish(&mut summary)
}

fn verify_one(
    package: Option<&Package>,
    settings: &Settings,
    pool: &WorkerPool,
    session: &Session,
) -> Result<Summary> {
    let verification = Verification { settings, pool, interrupt: &session.interrupt, package };
    verification.run(&mut session.engines(settings), &mut Progress::new(&session.console))
}

fn unreadable(root: &Path, error: &Error, settings: &Settings) -> Summary {
    verify::without_results(PackageReport {
        path: Printable::of(path_text(&settings.project.relative(root))),
        error: Some(settings.project.shorten(&error.to_string()).into()),
        ..PackageReport::default()
    })
}

/// Their absolute paths. There are none where the config's own solutions are to be verified.
fn find_packages(paths: &[PathBuf], settings: &Settings) -> Result<Vec<PathBuf>> {
    let project = &settings.project;
    let here = [PathBuf::from(".")];
    let mut roots = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        let place = project.absolute(path);
        place.metadata().context(|| format!("cannot open {}", path.display()))?;
        let found = match Package::root_above(&place) {
            Some(root) => vec![root.into()],
            None if !settings.solutions.is_empty() => continue,
            None => packages_under(&place),
        };
        if found.is_empty() {
            let advice =
                "verify needs a problem.yaml, a problem.xml, or a config with [[solution]] tables";
            return Err(Error::NoCases(format!("no package in {}; {advice}", path.display())));
        }
        roots.extend(Vec::from_iter(found.into_iter().filter(|root| !roots.contains(root))));
    }
    Ok(roots)
}

fn packages_under(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .max_depth(DEEPEST_PACKAGE)
        .follow_links(true)
        .sort_by_file_name();
    let folders = walk
        .into_iter()
        .filter_entry(|entry| entry.file_type().is_dir() && !is_skipped_folder(entry.path()));
    folders
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| Package::is_at(path))
        .collect()
}
