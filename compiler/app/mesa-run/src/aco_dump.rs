//! Reads from ACO's IR which registers a wave starts with, and which of them the shader uses.
//!
//! They are the results of its first instruction:
//!
//! ```text
//! s2: %87:s[0-1],  s1: %88:s[2],  s1: %89:s[3],  v2: %90:v[0-1] = p_startpgm
//! ```

use std::collections::BTreeSet;

use core_pipeline::executable::gcn::RegisterFile;

/// No stage starts with more registers of either file.
const MAX_REGISTERS: u16 = 64;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub register: u16,
    pub dwords: u8,
    pub is_used: bool,
}

pub struct AcoDump {
    pub scalars: Vec<Parameter>,
    pub vectors: Vec<Parameter>,
    /// The program sets up its own scratch address, as only some chips have to.
    pub initialises_scratch: bool,
}

/// The numbers of the temporaries that a text names.
fn temporaries(text: &str) -> impl Iterator<Item = &str> {
    let is_end = |letter: char| !letter.is_ascii_digit();
    text.split('%').skip(1).filter_map(move |rest| rest.split(is_end).next())
}

fn parameter(definition: &str, used: &BTreeSet<&str>) -> Option<(RegisterFile, Parameter)> {
    let (front, range) = definition.trim().strip_suffix(']')?.rsplit_once('[')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let register: u16 = first.parse().ok()?;
    let last: u16 = last.parse().ok().filter(|&last| last < MAX_REGISTERS)?;
    let dwords = last.checked_sub(register)? as u8 + 1;
    let file = if front.ends_with('v') { RegisterFile::Vector } else { RegisterFile::Scalar };
    let is_used = used.contains(temporaries(front).next()?);
    Some((file, Parameter { register, dwords, is_used }))
}

impl AcoDump {
    /// `None` unless the text has the first instruction of a program.
    pub fn read(text: &str) -> Option<Self> {
        let (before, after) = text.split_once(" = p_startpgm")?;
        let used = temporaries(after).collect();
        let mut dump = Self {
            scalars: Vec::new(),
            vectors: Vec::new(),
            initialises_scratch: after.contains("p_init_scratch"),
        };
        // GFX12's trap registers are left out: they are always the same.
        for definition in before.lines().next_back()?.split(',') {
            match parameter(definition, &used) {
                Some((RegisterFile::Scalar, parameter)) => dump.scalars.push(parameter),
                Some((RegisterFile::Vector, parameter)) => dump.vectors.push(parameter),
                None => {}
            }
        }
        let count = dump.scalars.len().max(dump.vectors.len());
        (!dump.scalars.is_empty() && count <= MAX_REGISTERS.into()).then_some(dump)
    }

    pub fn sgpr_count(&self) -> u16 {
        self.scalars.iter().map(|it| it.register + u16::from(it.dwords)).max().unwrap_or(0)
    }

    pub fn used_sgprs(&self) -> impl Iterator<Item = u16> {
        let used = self.scalars.iter().filter(|it| it.is_used);
        used.flat_map(|it| it.register..it.register + u16::from(it.dwords))
    }
}
