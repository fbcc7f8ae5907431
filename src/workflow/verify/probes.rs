//! Whether the checker accepts the package's valid outputs, and rejects its invalid ones.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::engine::{Budget, Engine, EngineCache, NoAnswer, Resolver, Solver};
use crate::judge::{CaseJudge, PreparedCase};
use crate::model::Verdict;
use crate::run::WorkerPool;
use crate::suite::{Package, Probe, ProbeKind, rules_for};
use crate::support::error::{Context, Result};
use crate::support::text::Printable;

/// Prints the same bytes, whatever its input.
struct FixedOutput(Vec<u8>);

impl Solver for FixedOutput {
    fn solve(&self, _: Cow<[u8]>, _: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        Ok(self.0.clone())
    }
}

/// Returns the faults.
pub fn check_outputs(
    package: &Package,
    pool: &WorkerPool,
    engines: &mut EngineCache,
) -> Result<Vec<Printable>> {
    let Resolver { settings, cancel, .. } = engines.resolver();
    let mut faults = Vec::new();
    for probe @ Probe { kind, case: own } in &package.probes {
        let Some(path) = probe.output() else { continue };
        if package.options.interactor.is_some() {
            faults.push(
                format!("{} cannot be judged, since the problem is interactive", path.display())
                    .into(),
            );
            continue;
        }
        let output = std::fs::read(settings.project.absolute(&path))
            .context(|| format!("cannot read {}", path.display()))?;
        let engine = Arc::new(Engine::in_process("output", Arc::new(FixedOutput(output))));
        let rules = rules_for(&own.case.input, Some((package, &own.setup)), true, settings)?;
        let judge = CaseJudge::new(engine, &Arc::new(rules), Path::new(""), engines)?;
        let case = PreparedCase::unguarded(Arc::new(own.case.clone()));
        let outcome = judge.judge_case(&mut pool.executor(), &case, None, cancel)?;
        let (filed_as, right) = if *kind == ProbeKind::ValidOutput {
            ("valid", Verdict::Accepted)
        } else {
            ("invalid", Verdict::WrongAnswer)
        };
        let verdict = if outcome.judgement.ruling.marks.is_accepted {
            Verdict::Accepted
        } else {
            outcome.verdict()
        };
        if verdict != right {
            let got = format!("{} {}", outcome.verdict(), outcome.message());
            faults.push(
                format!("{} is filed as {filed_as}, but gets {}", path.display(), got.trim_end())
                    .into(),
            );
        }
    }
    Ok(faults)
}
