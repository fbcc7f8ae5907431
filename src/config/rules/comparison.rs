//! From the options about comparing to one [`Comparison`].

use super::judging::Judging;
use super::layers::Layers;
use crate::config::options::CaseOptions;
use crate::config::options::values::{CompareChoice, NonNegative};
use crate::model::{CompareMode, Comparison, Dialect, Letters, OutputForm, Tolerance};
use crate::support::error::{Error, Result, fail};

/// `usual` holds where no layer chooses.
pub(super) fn resolve(layers: &Layers, usual: Comparison) -> Result<Comparison> {
    let is_compared = Judging::resolve(layers).checker().is_none()
        && layers.top(|layer| layer.compare) == Some(CompareChoice::Icpc);
    let icpc_flags =
        layers.top(|layer| layer.checker_args.clone()).filter(|_| is_compared).unwrap_or_default();
    layers.0.iter().try_fold(usual, |below, layer| overlay(below, layer, &icpc_flags.0))
}

/// Where a layer and those below it cannot both hold, the layer wins.
fn overlay(
    mut comparison: Comparison,
    layer: &CaseOptions,
    icpc_flags: &[String],
) -> Result<Comparison> {
    let absolute = layer.abs_tolerance.or(layer.tolerance);
    let relative = layer.rel_tolerance.or(layer.tolerance);
    let is_tolerant = absolute.is_some() || relative.is_some();
    let ignores_case = layer.ignore_case == Some(true);
    if layer.compare.is_some() && comparison.dialect != Dialect::Own {
        comparison = Comparison::default();
    }
    comparison.form = match layer.compare {
        Some(CompareChoice::Json) => OutputForm::Json,
        Some(CompareChoice::Numbers) => OutputForm::Numbers,
        Some(CompareChoice::Pattern) => OutputForm::Pattern,
        Some(CompareChoice::Contains) => OutputForm::Contains,
        Some(CompareChoice::None) => OutputForm::Unjudged,
        Some(_) => OutputForm::Text,
        None => comparison.form,
    };
    match layer.compare {
        Some(CompareChoice::Exact) if is_tolerant || ignores_case => {
            fail!("compare exact cannot go with a tolerance or ignore-case; drop one of them")
        }
        Some(CompareChoice::Exact) => comparison = Comparison::EXACT,
        Some(CompareChoice::Pattern | CompareChoice::Contains) => {
            comparison = Comparison { form: comparison.form, ..Comparison::EXACT }
        }
        Some(CompareChoice::Lines) => {
            comparison = Comparison { mode: CompareMode::Lines, tolerance: None, ..comparison }
        }
        Some(CompareChoice::Tokens) => comparison.mode = CompareMode::Tokens,
        Some(CompareChoice::Icpc) => {
            comparison = icpc_comparison(icpc_flags).map_err(Error::Failed)?
        }
        Some(CompareChoice::Json | CompareChoice::Numbers | CompareChoice::None)
            if comparison.mode == CompareMode::Exact =>
        {
            comparison.mode = CompareMode::Lines
        }
        None if comparison.mode == CompareMode::Exact && ignores_case => {
            comparison.mode = CompareMode::Lines
        }
        Some(CompareChoice::Json | CompareChoice::Numbers | CompareChoice::None) | None => {}
    }
    if is_tolerant && matches!(comparison.form, OutputForm::Pattern | OutputForm::Contains) {
        fail!("compare pattern and compare contains cannot go with a tolerance; drop one of them");
    }
    if is_tolerant {
        comparison.mode = CompareMode::Tokens;
        comparison.tolerance = Some(tolerance(absolute, relative));
    }
    if let Some(ignore_case) = layer.ignore_case {
        comparison.letters = if ignore_case { Letters::AnyCase } else { Letters::AsWritten };
    }
    Ok(comparison)
}

/// The ICPC format's default validator, with these flags.
pub fn icpc_comparison(flags: &[String]) -> Result<Comparison, String> {
    let mut letters = Letters::AnyCase;
    let mut dialect = Dialect::Icpc;
    let mut absolute = None;
    let mut relative = None;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut margin = || match flags.next().map(|text| text.parse::<NonNegative>()) {
            Some(Ok(margin)) => Ok(Some(margin)),
            _ => Err(format!("{flag} must be followed by a number of 0 or more")),
        };
        match flag.as_str() {
            "case_sensitive" => letters = Letters::AsWritten,
            "space_change_sensitive" => dialect = Dialect::IcpcWithSpaces,
            "float_absolute_tolerance" => absolute = margin()?,
            "float_relative_tolerance" => relative = margin()?,
            "float_tolerance" => {
                absolute = margin()?;
                relative = absolute;
            }
            _ => return Err(format!("`{flag}` is not a flag of the ICPC default validator")),
        }
    }
    let tolerance = absolute.or(relative).map(|_| tolerance(absolute, relative));
    Ok(Comparison {
        form: OutputForm::Text,
        mode: CompareMode::Tokens,
        letters,
        tolerance,
        dialect,
    })
}

fn tolerance(absolute: Option<NonNegative>, relative: Option<NonNegative>) -> Tolerance {
    let or_zero = |bound: Option<NonNegative>| bound.map_or(0.0, |margin| margin.0);
    Tolerance { absolute: or_zero(absolute), relative: or_zero(relative) }
}
