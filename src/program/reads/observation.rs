//! From the system's reports on the programs of one piece of work to what that work read.

use std::collections::HashMap;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::list::Reads;
use super::variables::Variables;
use crate::os::files::Stamp;
use crate::os::{Access, Accesses, Ending, Found, Gap, Hindrance, Launch, RunRecord, Way};
use crate::support::error::Result;
use crate::support::paths::{folder_of, real_path};
use bstr::ByteSlice;

/// They differ in what they may write outside their scratch folders, and still be left out next time.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Nothing.
    Job,
    /// What it does not read, such as a log.
    Step,
    /// Anything, except a file that it has read already. What it wrote and then read counts as it was left.
    Build,
}

pub struct Observation {
    work: Work,
    began: Stamp,
    /// Scratch folders, and others whose content is accounted for in some other way.
    fleeting: Vec<PathBuf>,
    /// The fleeting folder that has the user's folders in it, under their whole paths.
    pub mirror: Option<PathBuf>,
    reports: Vec<Report>,
    /// Whether a program was stopped, or never started.
    pub was_cut_short: bool,
    pub hindrance: Hindrance,
}

struct Report {
    name: String,
    /// Whether its user has said what it reads, which then closes any gap.
    is_declared: bool,
    accesses: Accesses,
}

/// What became of a path that a program tried to write.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    /// It was made and removed again, or could not be made.
    Passing,
    Lasting,
}

impl Observation {
    pub fn begin(work: Work) -> Result<Self> {
        Ok(Self {
            work,
            began: Stamp::now()?,
            fleeting: Vec::new(),
            mirror: None,
            reports: Vec::new(),
            was_cut_short: false,
            hindrance: Hindrance::None,
        })
    }

    pub fn ask_for_a_report(
        &mut self,
        launch: &mut Launch,
        fleeting: impl IntoIterator<Item = PathBuf>,
    ) {
        for folder in fleeting {
            if !self.fleeting.contains(&folder) {
                let real = Some(real_path(&folder)).filter(|real| *real != folder);
                self.fleeting.extend(real.into_iter().chain([folder]));
            }
        }
        launch.observed_in = Some(self.fleeting.iter().map(Into::into).collect());
    }

    pub fn take_report(&mut self, record: &mut RunRecord, name: &str, is_declared: bool) {
        let none = || Accesses { gap: Some(Gap::NoReport), ..Accesses::default() };
        self.was_cut_short |= record.accesses.is_some()
            && matches!(record.ending, Ending::Stopped(_) | Ending::NotStarted(_));
        let accesses = record.accesses.take().unwrap_or_else(none);
        self.hindrance = self.hindrance.max(accesses.hindrance);
        if record.stderr.end.contains_str("Interrupted system call") {
            self.hindrance = self.hindrance.max(Hindrance::Interruptible);
        }
        self.reports.push(Report { name: name.into(), is_declared, accesses });
    }

    /// Whether any program really ran under observation.
    pub fn has_a_report(&self) -> bool {
        self.reports.iter().any(|report| report.accesses.gap != Some(Gap::NoReport))
    }

    /// The last program to have run.
    pub fn name(&self) -> &str {
        self.reports.last().map_or("", |report| &report.name)
    }

    /// It must be asked before the scratch folders are used again.
    pub fn reads(&self) -> Reads {
        let mut reads = Reads::default();
        let writes = self.writes();
        for Report { name, is_declared, accesses } in &self.reports {
            reads.variables = Variables::All;
            let mut gaps = Vec::from_iter(accesses.gap.clone());
            for access in &accesses.list {
                let write = writes.get(&*access.path).copied();
                reads.accesses.extend(self.counted(access, &writes));
                if write == Some(Write::Passing) && !writes.contains_key(folder_of(&access.path)) {
                    reads.accesses.push(Access::now(folder_of(&access.path).into(), Way::Tested));
                }
                let is_allowed = self.work == Work::Build
                    || self.work == Work::Step && access.way == Way::Written;
                if write == Some(Write::Lasting) && !is_allowed {
                    gaps.push(Gap::Wrote(access.path.clone()));
                }
                let has_changed = match write {
                    None => !self.is_fleeting(&access.path) && !self.is_settled(access),
                    Some(Write::Lasting) if self.work == Work::Build => {
                        access.way == Way::Read && access.stamp().is_some() && !access.is_current()
                    }
                    Some(_) => false,
                };
                if has_changed {
                    reads.leave_gap(name, Gap::Changed(access.path.clone()));
                }
            }
            gaps.into_iter().filter(|_| !is_declared).for_each(|gap| reads.leave_gap(name, gap));
        }
        reads
    }

    /// Whether a second run would find what this one has left, or has told another process.
    pub fn has_left_a_mark(&self) -> bool {
        let has_talked = self.reports.iter().any(|report| report.accesses.gap == Some(Gap::Talked));
        has_talked || self.writes().values().any(|&write| write == Write::Lasting)
    }

    /// Whether the last program changed something that it had looked at, as one with a cache does.
    pub fn has_changed_its_own_start(&self) -> bool {
        let (writes, mut looked_at) = (self.writes(), HashSet::new());
        let mut accesses = self.reports.last().into_iter().flat_map(|report| &report.accesses.list);
        accesses.any(|Access { path, way, .. }| {
            let is_new = looked_at.insert(path);
            *way == Way::Written && !is_new && writes.get(&**path) == Some(&Write::Lasting)
        })
    }

    /// What stands for an access in the list.
    fn counted(&self, access: &Access, writes: &HashMap<&Path, Write>) -> Option<Access> {
        let Access { path, way, .. } = access;
        if self.is_fleeting(path) {
            let original = Path::new("/").join(path.strip_prefix(self.mirror.as_ref()?).ok()?);
            return (*way != Way::Written).then(|| Access::now(original, *way));
        }
        match (writes.get(&**path), way, self.work) {
            // It may have failed for want of a right.
            (None, Way::Written, _) => Some(Access::now(path.clone(), Way::Tested)),
            (None, ..) => Some(access.clone()),
            // It counts that the name is free, and elsewhere that its folder is there.
            (Some(Write::Passing), ..) => (!writes.contains_key(folder_of(path)))
                .then(|| Access::now(path.clone(), Way::Tested)),
            (Some(Write::Lasting), Way::Written, _) => Some(access.clone()),
            (Some(Write::Lasting), _, Work::Build) => Some(Access::now(path.clone(), *way)),
            (Some(Write::Lasting), ..) => None,
        }
    }

    /// Without the attempts that left an existing file or folder as it was.
    fn writes(&self) -> HashMap<&Path, Write> {
        let all = self.reports.iter().flat_map(|report| &report.accesses.list);
        let mut writes = HashMap::new();
        for access in
            all.filter(|access| access.way == Way::Written && !self.is_fleeting(&access.path))
        {
            let write = match (self.is_settled(access), &access.glance.found) {
                (false, _) => Write::Lasting,
                (true, Found::Nothing) => Write::Passing,
                (true, _) => continue,
            };
            writes.entry(&*access.path).or_insert(write);
        }
        writes
    }

    /// A file that was written since the work began could be written again and keep its stamp.
    fn is_settled(&self, access: &Access) -> bool {
        access.stamp().is_none_or(|stamp| stamp.is_older_than(&self.began)) && access.is_current()
    }

    fn is_fleeting(&self, path: &Path) -> bool {
        self.fleeting.iter().any(|folder| path.starts_with(folder))
    }
}
