//! `bench`

mod comparing;
mod explain;
