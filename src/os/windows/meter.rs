//! From what the system says of a job to a program's figures, and to the bound that it has passed.

use std::time::Duration;

use windows_sys::Win32::System::JobObjects::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION as Accounts;
use windows_sys::Win32::System::ProcessStatus::PROCESS_MEMORY_COUNTERS as Memory;

use super::duration;
use crate::os::{Bounds, Overrun, Usage};
use crate::support::units::ByteSize;

#[derive(Default)]
pub struct Meter {
    cpu: Option<Duration>,
    /// Of the working sets. The job's own peak is of committed memory, which a program may never touch.
    peak_memory: ByteSize,
}

impl Meter {
    /// `processes` are those of the job that can be read now.
    pub fn read(&mut self, accounts: &Accounts, processes: &[Memory]) {
        // No program starts without a page fault, so a system that counts none keeps no accounts.
        let cpu = (accounts.TotalPageFaultCount > 0)
            .then(|| duration((accounts.TotalUserTime + accounts.TotalKernelTime) as u64));
        self.cpu = self.cpu.max(cpu);
        let together = processes.iter().map(|memory| memory.WorkingSetSize).sum();
        let most =
            processes.iter().map(|memory| memory.PeakWorkingSetSize).fold(together, usize::max);
        self.peak_memory = self.peak_memory.max(ByteSize(most as u64));
    }

    pub fn cpu(&self) -> Option<Duration> {
        self.cpu
    }

    pub fn overrun(&self, wall: Duration, bounds: &Bounds) -> Option<Overrun> {
        if self.peak_memory > bounds.memory {
            Some(Overrun::Memory)
        } else {
            (self.cpu.unwrap_or(wall) > bounds.cpu.duration()).then_some(Overrun::Cpu)
        }
    }

    /// `is_whole` says that each process was read at its end. Otherwise the samples show only that a bound was passed.
    pub fn usage(&self, wall: Duration, is_whole: bool, bounds: &Bounds) -> Usage {
        let peak = self.peak_memory;
        let is_known = is_whole || peak > bounds.memory;
        Usage {
            wall: wall.into(),
            cpu: self.cpu.map(Into::into),
            peak_memory: is_known.then_some(peak),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::units::Nanos;

    const SECOND: Duration = Duration::from_secs(1);
    const BOUNDS: Bounds = Bounds {
        cpu: Nanos::seconds(2),
        idle: Nanos::seconds(9),
        memory: ByteSize::mib(100),
        output: ByteSize::mib(1),
        stack: ByteSize::mib(1),
        tick: Nanos(1),
    };

    fn accounts(user_ms: i64, kernel_ms: i64) -> Accounts {
        Accounts {
            TotalUserTime: user_ms * 10_000,
            TotalKernelTime: kernel_ms * 10_000,
            TotalPageFaultCount: 500,
            ..Default::default()
        }
    }

    fn memory(now_mib: usize, peak_mib: usize) -> Memory {
        Memory {
            WorkingSetSize: now_mib << 20,
            PeakWorkingSetSize: peak_mib << 20,
            ..Default::default()
        }
    }

    #[test]
    fn user_and_kernel_time_count_and_waiting_does_not() {
        let mut meter = Meter::default();
        meter.read(&accounts(1000, 500), &[]);
        assert_eq!(meter.overrun(8 * SECOND, &BOUNDS), None);
        assert_eq!(meter.usage(SECOND, true, &BOUNDS).cpu, Some(Nanos(1_500_000_000)));
        meter.read(&accounts(1000, 1001), &[]);
        assert_eq!(meter.overrun(SECOND, &BOUNDS), Some(Overrun::Cpu));
    }

    #[test]
    fn memory_is_of_all_processes_at_once_or_of_one_at_its_peak() {
        let mut meter = Meter::default();
        meter.read(&accounts(0, 0), &[memory(10, 70), memory(20, 60)]);
        assert_eq!(meter.usage(SECOND, true, &BOUNDS).peak_memory, Some(ByteSize::mib(70)));
        meter.read(&accounts(0, 0), &[memory(0, 65), memory(0, 90)]);
        assert_eq!(meter.usage(SECOND, true, &BOUNDS).peak_memory, Some(ByteSize::mib(90)));
        meter.read(&accounts(0, 0), &[memory(60, 70), memory(60, 60)]);
        assert_eq!(meter.overrun(SECOND, &BOUNDS), Some(Overrun::Memory));
    }

    #[test]
    fn with_no_accounts_the_figures_are_absent_and_wall_time_is_judged() {
        let mut meter = Meter::default();
        meter.read(&Accounts::default(), &[memory(5, 5)]);
        let usage = meter.usage(SECOND, false, &BOUNDS);
        assert_eq!((usage.cpu, usage.peak_memory), (None, None));
        assert_eq!(meter.overrun(3 * SECOND, &BOUNDS), Some(Overrun::Cpu));
    }
}
