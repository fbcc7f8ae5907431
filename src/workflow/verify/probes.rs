//! Whether the checker accepts the package's valid outputs, and rejects its invalid ones.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::Verification;
use crate::engine::{Budget, Engine, EngineCache, NoAnswer, Solver};
use crate::judge::CaseJudge;
use crate::model::Verdict;
use crate::model::summary::PackageReport;
use crate::suite::{ProbeKind, rules_in_package};
use crate::support::error::{Context, Result};
use crate::support::text::Printable;

/// Prints the same bytes, whatever its input.
struct FixedOutput(Vec<u8>);

impl Solver for FixedOutput {
    fn solve(&self, _: Cow<[u8]>, _: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        Ok(self.0.clone())
    }
}

pub fn check_outputs(
    verification: &Verification,
    engines: &mut EngineCache,
    report: &mut PackageReport,
) -> Result<()> {
    let Verification { settings, pool, interrupt, package: Some(package) } = verification else {
        return Ok(());
    };
    for probe in package.probes.iter().filter(|probe| probe.kind != ProbeKind::InvalidInput) {
        let case = &probe.case.case;
        let path = case.input.with_extension("out");
        if package.options.interactor.is_some() {
            report.faults.push(
                format!("{} cannot be judged, since the problem is interactive", path.display())
                    .into(),
            );
            continue;
        }
        let output = std::fs::read(settings.project.absolute(&path))
            .context(|| format!("cannot read {}", path.display()))?;
        let engine = Arc::new(Engine::in_process("output", Arc::new(FixedOutput(output))));
        let rules = Arc::new(rules_in_package(package, &probe.case.setup, None, settings)?);
        let judge = CaseJudge::new(engine, &rules, Path::new(""), engines)?;
        let ruling = judge.judge_case(&mut pool.executor(), case, interrupt)?.ruling;
        let (filed_as, right) = if probe.kind == ProbeKind::ValidOutput {
            ("valid", Verdict::Accepted)
        } else {
            ("invalid", Verdict::WrongAnswer)
        };
        if ruling.verdict != right {
            let fault = format!(
                "{} is filed as {filed_as}, but gets {} {}",
                path.display(),
                ruling.verdict,
                ruling.message
            );
            report.faults.push(Printable::of(fault.trim_end()));
        }
    }
    Ok(())
}
