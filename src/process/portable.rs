//! Where there is no `/proc`: CPU time and memory are judged when the program ends, only the wall
//! deadline stops it, and a descendant that leaves the process group is out of reach.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

use super::Reading;
use crate::units::ByteSize;

pub const PEAK_MEMORY_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn become_warden(_name: &str) {}

pub fn die_with_parent() {}

pub fn keep_freed_memory() {}

pub fn children() -> Vec<Pid> {
    Vec::new()
}

#[derive(Default)]
pub struct Family {}

impl Family {
    pub fn start(&mut self, _main: Pid) {}

    pub fn read(&mut self) -> Reading {
        Reading { cpu: Duration::ZERO, memory: ByteSize(0) }
    }
}
