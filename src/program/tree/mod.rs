//! Making a program of a tree of files, whatever shape it has.

pub mod building;
mod copy;
mod declared;
