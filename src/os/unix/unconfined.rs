//! Where there is no Landlock, or no filter has been written for the processor, nothing is confined or observed.

use std::io;
use std::path::{Path, PathBuf};

use super::poll::Source;
use crate::os::{Accesses, Launch, Overrun};

pub fn check_confinement() -> Result<(), String> {
    Err("it needs Linux on x86-64 or AArch64".into())
}

pub fn system_paths() -> Vec<PathBuf> {
    Vec::new()
}

pub struct Confiner;

/// No value of this type can be made.
pub enum Confined {}

impl Confiner {
    pub fn new(_scratch: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn prepare(&mut self, launch: &Launch) -> io::Result<Option<Confined>> {
        launch.confinement.as_ref().map_or(Ok(None), |_| Err(io::ErrorKind::Unsupported.into()))
    }
}

impl Confined {
    pub fn enter(&self) -> io::Result<()> {
        match *self {}
    }

    pub fn request_source(&self) -> Source<'_> {
        match *self {}
    }

    pub fn waits_before_exec(&self) -> bool {
        match *self {}
    }

    pub fn answer_request(&mut self) -> Option<Overrun> {
        match *self {}
    }

    pub fn finish(self) -> Option<Accesses> {
        match self {}
    }

    pub fn check(&mut self) -> Option<Overrun> {
        match *self {}
    }
}
