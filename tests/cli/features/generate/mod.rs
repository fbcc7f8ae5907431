//! `generate`

mod configured;
mod recipes;
