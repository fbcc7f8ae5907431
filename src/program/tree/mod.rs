//! Making a program of a tree of files, whatever shape it has.

pub mod building;
mod cargo_package;
mod copy;
mod declared;
mod lacks;
