//! Where a case's value is read, and which way is better.

use serde::Serialize;

use super::layers::Layers;
use crate::config::options::values::ValuePattern;
use crate::model::Direction;
use crate::support::error::{Result, fail};

#[derive(Debug, Clone, Serialize)]
pub struct Objective {
    pub direction: Direction,
    pub pattern: ValuePattern,
    pub allows_zero: bool,
}

impl Objective {
    pub(super) fn resolve(layers: &Layers) -> Result<Option<Self>> {
        let given =
            layers.0.iter().rfind(|layer| layer.maximize.is_some() || layer.minimize.is_some());
        let (direction, pattern) = match given.map(|layer| (&layer.maximize, &layer.minimize)) {
            Some((Some(_), Some(_))) => fail!("maximize cannot go with minimize; drop one of them"),
            Some((Some(pattern), None)) => (Direction::Maximize, pattern.clone()),
            Some((None, Some(pattern))) => (Direction::Minimize, pattern.clone()),
            Some((None, None)) | None => return Ok(None),
        };
        let allows_zero = layers.top(|layer| layer.allow_zero) == Some(true);
        Ok(Some(Self { direction, pattern, allows_zero }))
    }
}
