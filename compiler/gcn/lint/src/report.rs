//! What a check found, and what it could not check.

use std::fmt;

use gcn_isa::hazard::Conflict;

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of their addresses.
    pub findings: Vec<Finding>,
    /// How many instructions were checked.
    pub checked: usize,
    /// How many more there are, apart from padding, that no path was followed to.
    pub unreached: usize,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// In bytes.
    pub address: u32,
    /// As assembly.
    pub instruction: String,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug)]
pub enum Problem {
    Conflict(Conflict),
    /// The halves of a VOPD instruction cannot run together.
    IllegalPair(gcn_isa::dual::Obstacle),
    Undecoded,
    /// A branch to where no instruction of this code starts.
    LostBranch,
    RunsOffTheEnd,
    /// Following every path would take too long, so the check stopped here.
    TooManyPaths,
    /// A jump to other code, such as an epilog. It is no fault of this code, which ends there.
    Leaves,
    /// The wave ends in an exception. That breaks no rule of waiting, but is seldom meant.
    Traps,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Clean,
    /// No rule is broken in what could be checked, but that is not everything.
    Incomplete,
    Broken,
}

impl Problem {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Conflict(_) | Self::IllegalPair(_) => Verdict::Broken,
            Self::Undecoded | Self::LostBranch | Self::RunsOffTheEnd | Self::TooManyPaths => {
                Verdict::Incomplete
            }
            Self::Leaves | Self::Traps => Verdict::Clean,
        }
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        let verdicts = self.findings.iter().map(|finding| finding.problem.verdict());
        verdicts.max().unwrap_or(Verdict::Clean)
    }

    /// The verdict in a sentence.
    pub fn summary(&self) -> String {
        let count = |verdict| {
            self.findings.iter().filter(|finding| finding.problem.verdict() == verdict).count()
        };
        let checked = counted(self.checked, "instruction", "instructions");
        let mut summary = match self.verdict() {
            Verdict::Clean => format!("no hazard or missing wait in {checked}"),
            Verdict::Incomplete => {
                format!("cannot tell: no rule is broken in the {checked} that could be checked")
            }
            Verdict::Broken => {
                let faults = count(Verdict::Broken);
                let faults = counted(faults, "hazard or missing wait", "hazards or missing waits");
                let is_complete = count(Verdict::Incomplete) == 0;
                let caveat = if is_complete { "" } else { ", and not everything could be checked" };
                format!("{faults} in {checked}{caveat}")
            }
        };
        if self.unreached > 0 {
            summary += &format!("; {} more not reached, so not checked", self.unreached);
        }
        summary
    }
}

fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Conflict(conflict) => return write!(f, "{conflict} [{}]", conflict.rule.name),
            Self::IllegalPair(obstacle) => return write!(f, "the halves are no pair: {obstacle}"),
            Self::Undecoded => "not checked: this is no known instruction of the chip",
            Self::LostBranch => {
                "not checked: no instruction of this code starts where the branch goes"
            }
            Self::RunsOffTheEnd => "not checked: the code stops here without s_endpgm",
            Self::TooManyPaths => "not checked: the paths from here on are too many to follow",
            Self::Leaves => "the code that this jumps to is not here, and is not checked",
            Self::Traps => {
                "the wave stops here with an exception; this word of zeros may be no code at all"
            }
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}: `{}`: {}", self.address, self.instruction, self.problem)
    }
}
