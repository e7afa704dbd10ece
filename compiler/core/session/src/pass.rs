//! How a pass describes itself, and how a user names one of its runs.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The one description of a pass that the page, the command line and the docs all show. Make it
/// with [`pass!`](crate::pass).
#[derive(Debug)]
pub struct PassInfo {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether the code is still right without it.
    pub optional: bool,
    /// The file that holds it.
    pub source: &'static str,
    pub role: Option<PassRole>,
    /// What must be true of the code that it gets. A user can move an optional pass to wherever
    /// that holds, and cannot move one that names nothing.
    pub needs: Properties,
    /// What is true of the code once it has run.
    pub makes: Properties,
    /// What may be true no longer.
    pub ends: Properties,
}

/// Something that is true of the code between some passes. Each IR has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// Completes "the pass needs the code to be".
    pub adjective: &'static str,
}

type Properties = &'static [Property];

impl Property {
    pub const fn new(adjective: &'static str) -> Self {
        Self { adjective }
    }
}

/// A job that one pass of each back end has, so that a tool can find that pass without its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PassRole {
    /// Orders the instructions before registers are allocated, and so decides how many are needed.
    Scheduler,
    /// Leaves the back end's own IR final: only the assembler runs after it.
    LastBeforeAssembler,
    /// Turns the back end's own IR into machine code.
    Assembler,
}

impl PassInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, about: &'static str, source: &'static str) -> Self {
        Self { name, about, optional: false, source, role: None, needs: &[], makes: &[], ends: &[] }
    }

    pub const fn needs(self, needs: Properties) -> Self {
        Self { needs, ..self }
    }

    pub const fn makes(self, makes: Properties) -> Self {
        Self { makes, ..self }
    }

    pub const fn ends(self, ends: Properties) -> Self {
        Self { ends, ..self }
    }

    pub const fn with_role(self, role: PassRole) -> Self {
        Self { role: Some(role), ..self }
    }
}

/// `pass!("lower_io", "Turns …")` or `pass!(optional "opt_cse", "Reuses …")`.
#[macro_export]
macro_rules! pass {
    (optional $name:literal, $about:literal $(,)?) => {
        $crate::PassInfo { optional: true, ..$crate::PassInfo::new($name, $about, file!()) }
    };
    ($name:literal, $about:literal $(,)?) => {
        $crate::PassInfo::new($name, $about, file!())
    };
}

/// One run of a pass on a program: `opt_dce` is its first, `opt_dce:2` its second.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassRef {
    pub name: String,
    /// Counted from 1.
    #[serde(default = "first_run")]
    pub run: u32,
}

fn first_run() -> u32 {
    1
}

impl FromStr for PassRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, number) = text.split_once(':').unwrap_or((text, "1"));
        match number.parse() {
            Ok(run @ 1..) => Ok(Self { name: name.to_owned(), run }),
            _ => Err(format!("`{number}` is not a run number from 1 up")),
        }
    }
}

impl fmt::Display for PassRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.run == 1 {
            f.write_str(&self.name)
        } else {
            write!(f, "{}:{}", self.name, self.run)
        }
    }
}
