//! Where nothing reads a running program's figures: CPU time and memory are judged when it ends, and
//! all wall time counts as idle.

use std::time::Duration;

use rustix::process::Pid;

use crate::os::unix::{Activity, Sample};

pub fn activity_under(_warden: Pid) -> Activity {
    Activity::Unknown
}

pub fn cpu_under(_warden: Pid) -> Duration {
    Duration::ZERO
}

pub struct Family;

impl Family {
    pub fn of(_main: Pid) -> Self {
        Self
    }

    pub fn read(&mut self) -> Sample {
        Sample::default()
    }
}
