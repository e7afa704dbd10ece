//! What a pass is called and what it works on.

use std::any::Any;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use core_listing::Listing;
use core_pipeline::Part;

/// The forms that a shader takes, in order. Each has a pane on the page.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum IrKind {
    Spirv,
    Nir,
    Aco,
    Clauses,
    Isa,
}

/// The one description of a pass that the page, the CLI and the docs all show. Make it with [`pass!`](crate::pass).
#[derive(Debug)]
pub struct PassInfo {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether the code is still right without it.
    pub optional: bool,
    /// The file that holds it.
    pub source: &'static str,
}

/// `pass!("lower_io", "Turns …")` or `pass!(optional "opt_cse", "Reuses …")`.
#[macro_export]
macro_rules! pass {
    (optional $name:literal, $about:literal $(,)?) => {
        $crate::PassInfo { name: $name, about: $about, optional: true, source: file!() }
    };
    ($name:literal, $about:literal $(,)?) => {
        $crate::PassInfo { name: $name, about: $about, optional: false, source: file!() }
    };
}

/// One run of a pass: `opt_dce` is its first, `opt_dce:2` its second.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassRef {
    pub name: String,
    #[serde(default = "first_run")]
    pub run: u32,
}

fn first_run() -> u32 {
    1
}

impl FromStr for PassRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, run) = text.split_once(':').unwrap_or((text, "1"));
        let run = run
            .parse()
            .ok()
            .filter(|&run| run > 0)
            .ok_or(format!("`{run}` is not a run number from 1 up"))?;
        Ok(Self { name: name.to_owned(), run })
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

/// A program in some intermediate form.
pub trait Ir: Any {
    fn kind(&self) -> IrKind;
    /// The stages that it holds. An extra program names itself first, then the stage that it serves.
    fn parts(&self) -> Vec<Part>;
    fn listing(&self) -> Listing;
    /// The first broken invariant, if any.
    fn validate(&self) -> Result<(), String>;
    fn instruction_count(&self) -> usize;
}
