//! Points and values.

mod many;
mod scores;
mod values;
