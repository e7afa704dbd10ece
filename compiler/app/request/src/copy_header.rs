//! The first line of a copy, which says where in a compilation the text below it belongs.
//!
//! ```text
//! // copy form=aco of=frag after=scheduler chip=gfx1030 wave=64 interface=3fa2b1c0
//! ```

use std::fmt;
use std::str::FromStr;

use core_pipeline::{Part, Target};
use core_session::{IrKind, PassRef};
use core_source::{COPY_MARK, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyHeader {
    /// NIR, ACO IR or machine code.
    pub kind: IrKind,
    /// The program, as [`Dump::parts`](crate::Dump::parts) names it.
    pub parts: Vec<Part>,
    /// The tab of a Shadertoy project, without spaces.
    pub tab: Option<String>,
    /// Machine code has none, since only one pass makes it.
    pub after: Option<PassRef>,
    /// The chip and the wave size. NIR from before linking suits any.
    pub machine: Option<(Target, u8)>,
    /// A checksum of how the original was launched and what it was linked with.
    pub interface: Option<u32>,
}

impl CopyHeader {
    /// Whether it comes in only after the stages are linked, so that a tool which stops there would
    /// see the original.
    pub fn is_late(&self) -> bool {
        self.machine.is_some()
    }

    /// Such as `vert+geom`.
    pub fn program(&self) -> String {
        self.parts.iter().map(Part::to_string).collect::<Vec<_>>().join("+")
    }

    /// Such as `frag.s`, or `frag-2.s` if one of the sources has that name.
    pub fn file_name(&self, sources: &[Source]) -> String {
        let extension =
            if self.kind == IrKind::Isa { "s".to_owned() } else { self.kind.to_string() };
        let mut name = format!("{}.{extension}", self.program());
        let mut number = 1;
        while sources.iter().any(|source| source.name == name) {
            number += 1;
            name = format!("{}-{number}.{extension}", self.program());
        }
        name
    }

    /// The text of one field of a header, which need not be whole.
    pub fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
        line.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

impl fmt::Display for CopyHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{COPY_MARK}{} of={}", self.kind, self.program())?;
        if let Some(tab) = &self.tab {
            write!(f, " tab={tab}")?;
        }
        if let Some(after) = &self.after {
            write!(f, " after={after}")?;
        }
        if let Some((chip, wave)) = self.machine {
            write!(f, " chip={chip} wave={wave}")?;
        }
        if let Some(interface) = self.interface {
            write!(f, " interface={interface:08x}")?;
        }
        Ok(())
    }
}

const KEYS: [&str; 7] = ["form", "of", "tab", "after", "chip", "wave", "interface"];

impl FromStr for CopyHeader {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        // The first two words are `// copy`.
        for word in line.split_whitespace().skip(2) {
            if !word.split_once('=').is_some_and(|(key, _)| KEYS.contains(&key)) {
                return Err(format!("`{word}` is none of {}=", KEYS.join("=, ")));
            }
        }
        let field = |key| Self::field(line, key);
        let required = |key| field(key).ok_or_else(|| format!("it has no `{key}=`"));

        let kind = match required("form")?.parse() {
            Ok(kind @ (IrKind::Nir | IrKind::Aco | IrKind::Isa)) => kind,
            _ => return Err("the form must be nir, aco or isa".to_owned()),
        };
        let names = required("of")?.split('+');
        let parts = names.map(|name| Part::try_from(name.to_owned())).collect::<Result<_, _>>()?;
        let after = if kind == IrKind::Isa { None } else { Some(required("after")?.parse()?) };
        let mut machine = None;
        if kind != IrKind::Nir || field("chip").is_some() {
            let chip = required("chip")?.parse::<Target>().map_err(|error| error.to_string())?;
            machine = match required("wave")? {
                "32" => Some((chip, 32)),
                "64" => Some((chip, 64)),
                _ => return Err("a wave has 32 or 64 lanes".to_owned()),
            };
        }
        let interface = field("interface").map(|digits| u32::from_str_radix(digits, 16));
        let interface = interface.transpose().or(Err("the interface is 8 hexadecimal digits"))?;
        Ok(Self { kind, parts, tab: field("tab").map(str::to_owned), after, machine, interface })
    }
}
