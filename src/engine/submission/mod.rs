//! Making a program of whatever a student handed in.

pub mod building;
mod copy;
mod declared;
