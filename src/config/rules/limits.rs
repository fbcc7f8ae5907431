//! What a program may use.

use super::layers::Layers;
use super::layout::Style;
use crate::os::{self, Bounds};
use crate::support::units::{ByteSize, Nanos};
use serde::Serialize;

/// The JVM refuses a larger thread stack, and Node miscounts one.
const LARGEST_VM_STACK: ByteSize = ByteSize::mib(1024);
/// What the JVM keeps resident besides its heap.
const JVM_OVERHEAD_MIB: u64 = 48;
/// A larger first heap gains little, and a small machine may refuse to reserve it.
const LARGEST_FIRST_HEAP_MIB: u64 = 1536;

const TICK: Nanos = Nanos(10_000_000);
const PREPARING_TIME: Nanos = Nanos::seconds(60);
const DEBUG_SLACK: u64 = 5;
const SIMULATION_SLACK: u64 = 100;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Limits {
    pub time: Nanos,
    pub memory: ByteSize,
    pub output: ByteSize,
    stack: Stack,
    /// The CPU time at which a program is stopped, where that is not the usual one.
    pub stop_at: Option<Nanos>,
    pub helpers: HelperLimits,
}

#[derive(Debug, Clone, Copy, Serialize)]
enum Stack {
    AsOnAJudge,
    /// The limit that caserun itself was started with.
    Inherited,
    Given(ByteSize),
}

/// The least that a bundle has been promised for its checker and its validators.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct HelperLimits {
    pub time: Nanos,
    pub memory: ByteSize,
    pub output: ByteSize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Nanos::seconds(10),
            memory: ByteSize::mib(2048),
            output: ByteSize::mib(256),
            stack: Stack::AsOnAJudge,
            stop_at: None,
            helpers: HelperLimits::default(),
        }
    }
}

impl Limits {
    pub(super) fn resolve(layers: &Layers, helpers: HelperLimits, style: Style) -> Self {
        let usual = Limits::default();
        let usual_stack = if style == Style::Golden { Stack::Inherited } else { Stack::AsOnAJudge };
        Limits {
            time: layers.top(|layer| layer.time_limit).unwrap_or(usual.time),
            memory: layers.top(|layer| layer.memory_limit).unwrap_or(usual.memory),
            output: layers.top(|layer| layer.output_limit).unwrap_or(usual.output),
            stack: layers.top(|layer| layer.stack_limit).map_or(usual_stack, Stack::Given),
            stop_at: None,
            helpers,
        }
    }

    /// The stack that a program really gets.
    pub fn stack(&self) -> ByteSize {
        match self.stack {
            Stack::Given(wanted) => os::usable_stack(wanted),
            Stack::Inherited => os::inherited_stack(),
            Stack::AsOnAJudge => os::usual_stack(self.default_stack()),
        }
    }

    /// Never unlimited, which would shrink glibc's thread stacks to 2 MiB.
    pub fn default_stack(&self) -> ByteSize {
        self.memory.clamp(ByteSize::mib(1), ByteSize::mib(1024))
    }

    pub fn bounds(&self) -> Bounds {
        // Late enough that a near miss shows its real time.
        let cpu = self.stop_at.unwrap_or(Nanos(self.time.0 / 2 * 3));
        Bounds {
            cpu,
            idle: Nanos(self.time.min(cpu).0 * 2 + Nanos::seconds(1).0),
            memory: self.memory,
            output: self.output,
            stack: self.stack(),
            tick: TICK,
        }
    }

    /// The figures that a language's `run` command may ask for.
    pub fn placeholders(&self) -> [(&'static str, u64); 4] {
        let stack = self.stack();
        // A runtime that checks its own depth must stop before the real stack ends.
        let vm_stack = stack.min(LARGEST_VM_STACK).0 / 16 * 15;
        let room_mib = (os::usable_heap(self.memory).0 >> 20).saturating_sub(JVM_OVERHEAD_MIB);
        // The last quarter is left for the stack, and for the collector's own tables.
        let heap_mib = (room_mib * 3 / 4).clamp(8, LARGEST_FIRST_HEAP_MIB);
        [
            ("{stack_kib}", stack.0 >> 10),
            ("{vm_stack_kib}", vm_stack >> 10),
            ("{heap_mib}", heap_mib),
            ("{young_heap_mib}", heap_mib / 3),
        ]
    }

    /// For checkers, generators and the like: a tight limit on the engine must not starve them.
    pub fn for_helper(&self) -> Self {
        let usual = Self::default();
        Self {
            time: self.time.max(usual.time).max(self.helpers.time),
            memory: self.memory.max(usual.memory).max(self.helpers.memory),
            output: self.output.max(usual.output).max(self.helpers.output),
            ..usual
        }
    }

    /// Sanitizers slow a program down, and keep memory of their own.
    pub fn for_debugging(self) -> Self {
        Self {
            time: Nanos(self.time.0.saturating_mul(DEBUG_SLACK)),
            memory: ByteSize(self.memory.0.saturating_mul(DEBUG_SLACK)),
            ..self
        }
    }

    /// For a program that is known to keep these limits, and now runs in a simulator.
    pub fn for_simulation(self) -> Self {
        let roomy = self.for_helper();
        Self {
            time: Nanos(roomy.time.min(Nanos::seconds(3600)).0 * SIMULATION_SLACK),
            memory: ByteSize(roomy.memory.0.saturating_mul(2)),
            stack: Stack::Given(self.stack()),
            stop_at: None,
            ..self
        }
    }

    /// Like a build, `--prepare` may take much memory. Unlike one it runs for every case, so it must
    /// not hang for long.
    pub fn for_preparing(&self) -> Self {
        let Self { time, output, .. } = self.for_helper();
        Self { time: time.max(PREPARING_TIME), output, ..Self::for_build() }
    }

    /// A stranger's build may never end, or may include `/dev/zero`.
    pub fn for_confined_build() -> Self {
        let output = Self::default().output;
        let time = Nanos::seconds(120);
        Self { time, stop_at: Some(time), memory: ByteSize::mib(4096), output, ..Self::for_build() }
    }

    pub fn for_build() -> Self {
        let plenty = ByteSize::mib(1 << 20);
        Self {
            time: Nanos::seconds(1800),
            memory: plenty,
            output: plenty,
            stack: Stack::Given(ByteSize::mib(64)),
            ..Self::default()
        }
    }
}
