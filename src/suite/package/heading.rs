//! The one line that says how a package's cases are judged.

use super::contents::Package;
use super::samples;
use crate::config::{EngineRef, Rules, icpc_comparison};
use crate::model::Role;
use crate::model::summary::PackageReport;
use crate::support::project::Project;
use crate::support::text::{Printable, path_text};

impl Package {
    /// `rules` are those that its cases get, in which flags and the config have had their say.
    pub fn report(&self, rules: Option<&Rules>, project: &Project) -> PackageReport {
        let name = self.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut parts = vec![name, self.origin.clone()];
        if let Some(rules) = rules {
            let is_worth_saying = rules.judging.uses_a_program() || !samples::is_at(&self.root);
            parts.extend(judging(rules).into_iter().filter(|_| is_worth_saying));
            let passes =
                self.options.max_passes.map(|_| rules.max_passes).filter(|&count| count > 1);
            parts.extend(passes.map(|count| format!("{count} passes")));
            let io_files = rules.invocation.io_files.as_ref();
            parts.extend(io_files.map(|names| format!("{} and {}", names.input, names.output)));
            parts.extend(self.options.time_limit.map(|_| rules.limits.time.to_string()));
            parts.push(rules.limits.memory.to_string());
        }
        if !self.score_groups.is_empty() {
            parts.push("scored".into());
        }
        PackageReport {
            path: Printable::of(path_text(&project.relative(&self.root))),
            description: Printable::of(parts.join(" · ")),
            time_limit_ns: self.options.time_limit,
            ..PackageReport::default()
        }
    }
}

fn judging(rules: &Rules) -> Vec<String> {
    if !rules.judging.uses_a_program() {
        let is_default = icpc_comparison(&rules.checker_args) == Ok(rules.comparison);
        let default = format!("default comparison {}", rules.checker_args.join(" "));
        return vec![if is_default { default.trim_end() } else { "caserun's comparison" }.into()];
    }
    let judges =
        [(Role::Interactor, rules.judging.interactor()), (Role::Checker, rules.judging.checker())];
    let by_file_name = |(role, named): (Role, Option<&EngineRef>)| {
        Some(format!("{role} {}", named?.text.rsplit('/').next()?))
    };
    judges.into_iter().filter_map(by_file_name).collect()
}
