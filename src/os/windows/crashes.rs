//! Telling a crash from an exit code. The values are those of `ntstatus.h`.

use crate::os::{Ending, Signal};

const NAMED: [(u32, &str); 12] = [
    (0x4000_0015, "an abort"),
    (0x8000_0003, "a breakpoint"),
    (0xC000_0005, "an access violation"),
    (0xC000_0017, "a lack of memory"),
    (0xC000_001D, "an illegal instruction, such as a failed check of a debug build"),
    (0xC000_0094, "an integer division by zero"),
    (0xC000_0095, "an integer overflow"),
    (0xC000_0135, "a missing DLL"),
    (0xC000_0139, "a DLL of the wrong version"),
    (0xC000_0374, "a corrupted heap"),
    (0xC000_0409, "an abort: a failed assertion, an uncaught exception or an overrun buffer"),
    (0xE06D_7363, "an uncaught C++ exception"),
];
const STACK_OVERFLOW: u32 = 0xC000_00FD;
/// Every error of the system's own starts with this byte. A program's `-1` does not.
const ERROR_MARK: u32 = 0xC0;

pub fn ending_of(code: i32) -> Ending {
    let status = code as u32;
    match NAMED.iter().find(|(known, _)| *known == status) {
        Some((_, name)) => Ending::Killed(Signal::Other(format!("{name} ({status:#X})"))),
        None if status == STACK_OVERFLOW => Ending::Killed(Signal::StackOverflow),
        None if status >> 24 == ERROR_MARK => {
            Ending::Killed(Signal::Other(format!("the error {status:#X}")))
        }
        None => Ending::Exited(code),
    }
}
