//! `listen` and `add`

mod listen;
mod own_cases;
