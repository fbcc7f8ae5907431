//! Reading what valgrind's callgrind tool writes: one dump after another, of any number of processes.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::text::Content;

/// A child starts with a copy of its parent's counts, and a new program with none. So the counts are
/// dumped, which also sets them to zero, on entering any of these functions.
pub const FORKS: [&str; 8] = [
    "fork", "__fork", "__libc_fork", "_Fork", "vfork", "__vfork", "posix_spawn@*", "posix_spawnp@*",
];
pub const EXECS: [&str; 4] = ["execve", "__execve", "execveat", "fexecve"];

const LONGEST_LINE: u64 = 1 << 20;
const UNNAMED: &str = "(functions with no name)";

/// What a compiler adds to the name of a specialised copy of a function.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"( \[clone [^\]]*\]|\.(constprop|isra|part|llvm)\.\d+|\.cold)+$")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct Profile {
    /// The instructions of all processes.
    pub total: u64,
    pub functions: HashMap<String, FunctionCounts>,
    processes: HashSet<String>,
    forks_seen: usize,
    execs_seen: usize,
    /// The forks that must each have made a process, and the processes that left their last counts.
    children: usize,
    endings: usize,
}

#[derive(Default)]
pub struct FunctionCounts {
    /// Without those of the functions that it calls.
    pub exclusive: u64,
    /// The same, by source file and line.
    pub lines: HashMap<(String, u64), u64>,
}

/// What the next line of costs belongs to.
#[derive(Default)]
struct Position {
    function: String,
    /// For inlined code, the file that it came from.
    file: String,
    /// After `calls=`, one line has the cost of the whole call.
    is_a_call: bool,
}

impl Profile {
    pub fn read(dumps: &Content) -> io::Result<Self> {
        let mut profile = Self::default();
        let mut position = Position::default();
        for line in dumps.lines(LONGEST_LINE) {
            let line = line?;
            profile.add(String::from_utf8_lossy(&line).trim_end(), &mut position);
        }
        Ok(profile)
    }

    /// Whether every fork and exec was seen coming. `programs` is how many were started in all.
    pub fn is_true(&self, programs: usize) -> bool {
        self.forks_seen + 1 >= self.processes.len() && self.execs_seen + 1 >= programs
    }

    /// A process that is killed, or that outlives the program, leaves no counts.
    pub fn has_every_process(&self) -> bool {
        self.endings > self.children
    }

    /// Processes that end together write their dumps into each other. The totals survive that, since
    /// each stands at the very start of its dump, but the functions' counts do not.
    pub fn has_every_function(&self) -> bool {
        let sum = self
            .functions
            .values()
            .fold(0, |sum: u64, counts| sum.saturating_add(counts.exclusive));
        // Callgrind's own sums differ by a few instructions after a fork.
        sum.abs_diff(self.total) <= self.total / 1000
    }

    fn add(&mut self, line: &str, position: &mut Position) {
        if let Some(total) = line.strip_prefix("summary: ") {
            self.total = self.total.saturating_add(total.parse().unwrap_or(0));
        } else if let Some(process) = line.strip_prefix("pid: ") {
            self.processes.insert(process.into());
        } else if let Some(function) = line.strip_prefix("desc: Trigger: --dump-before=") {
            let seen =
                if EXECS.contains(&function) { &mut self.execs_seen } else { &mut self.forks_seen };
            *seen += 1;
            // `fork` calls `_Fork`, and makes only one process.
            self.children += usize::from(!EXECS.contains(&function) && function != "_Fork");
        } else if line == "desc: Trigger: Program termination" {
            self.endings += 1;
        } else if line.starts_with(|first: char| first.is_ascii_digit()) {
            self.add_cost(line, position);
        } else if let Some((key, name)) = line.split_once('=') {
            position.follow(key, name);
        }
    }

    fn add_cost(&mut self, line: &str, position: &mut Position) {
        let mut numbers = line.split(' ').map(|number| number.parse().unwrap_or(0));
        let (source_line, cost) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
        if !std::mem::take(&mut position.is_a_call) {
            let counts = self.functions.entry(position.function.clone()).or_default();
            counts.exclusive = counts.exclusive.saturating_add(cost);
            let of_line = counts.lines.entry((position.file.clone(), source_line)).or_default();
            *of_line = of_line.saturating_add(cost);
        }
    }
}

impl Position {
    fn follow(&mut self, key: &str, name: &str) {
        match key {
            "fl" | "fi" | "fe" => self.file = name.into(),
            "fn" if name.starts_with("0x") => self.function = UNNAMED.into(),
            "fn" => self.function = COPY_SUFFIX.replace(name, "").into(),
            "calls" => self.is_a_call = true,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DUMP: &str = "pid: 7\ndesc: Trigger: Program termination\nsummary: 35\n\nfl=a.c\nfn=main
3 5\ncfn=f.isra.0\ncalls=1 9\n4 30\nfn=f.isra.0\n9 10\nfi=b.h\n2 20\n\ntotals: 35\n";

    fn read(text: &str) -> Profile {
        Profile::read(&Vec::from(text).into()).unwrap()
    }

    #[test]
    fn a_function_has_its_own_and_its_inlined_code_but_not_its_calls() {
        let profile = read(DUMP);
        assert_eq!(
            (profile.functions["main"].exclusive, profile.functions["f"].exclusive),
            (5, 30)
        );
        assert_eq!(profile.functions["f"].lines[&("b.h".into(), 2)], 20);
        assert!(
            profile.has_every_function()
                && !read(&DUMP.replace("9 10", "9 1")).has_every_function()
        );
    }

    #[test]
    fn a_process_or_a_program_that_came_unannounced_makes_the_count_untrue() {
        let child = DUMP.replace("pid: 7", "pid: 8");
        let parent = DUMP.replace("Program termination", "--dump-before=fork");
        assert!(read(DUMP).is_true(1) && !read(DUMP).is_true(2));
        assert!(
            read(&(parent + &child)).is_true(1) && !read(&(DUMP.to_owned() + &child)).is_true(1)
        );
    }
}
