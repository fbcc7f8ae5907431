//! `bench`

mod bisect;
mod comparing;
mod compiled_cases;
mod explain;
