//! The mean of some numbers.

pub fn mean(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    // Dividing first keeps the sum finite, but rounds a sum that could have been exact.
    let mean = values.iter().sum::<f64>() / count;
    let mean =
        if mean.is_finite() { mean } else { values.iter().map(|number| number / count).sum() };
    (!values.is_empty()).then_some(mean)
}
