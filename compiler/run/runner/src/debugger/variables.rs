//! The variables in scope at a moment of the source's run, with their values as text.

use itertools::Itertools;
use nir::{BaseType, ScalarType};
use run_data::{Variable, Write};
use sim_nir::{Row, ScopeKind};

use super::fates::Fate;
use super::source::{SourceRun, registers_of};

/// More would make each step slow. Those of the innermost calls come first.
const MAX_VARIABLES: usize = 500;
/// The scope of the entry point's body.
const ENTRY_SCOPE: usize = 1;
const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];
/// Stands for a component or a lane that has no value.
const NO_VALUE: &str = "–";

/// The bits of a scalar as a number. A `bool` is 0 or 1.
pub fn number(bits: u64, scalar: ScalarType) -> f64 {
    match scalar.base {
        BaseType::Float => nir::eval::to_double(bits, scalar.bits),
        BaseType::Int => signed(bits, scalar) as f64,
        BaseType::Uint | BaseType::Bool => bits as f64,
    }
}

fn signed(bits: u64, scalar: ScalarType) -> i64 {
    let unused = 64 - scalar.bits;
    (bits << unused).cast_signed() >> unused
}

/// A float gets as many digits as tell it from its neighbours.
pub fn text(bits: u64, scalar: ScalarType) -> String {
    match scalar.base {
        BaseType::Float if scalar.bits == 64 => format!("{:?}", f64::from_bits(bits)),
        BaseType::Float => format!("{:?}", nir::eval::to_float(bits, scalar.bits)),
        BaseType::Int => signed(bits, scalar).to_string(),
        BaseType::Uint => bits.to_string(),
        BaseType::Bool => (bits != 0).to_string(),
    }
}

/// Such as `float`, `int64` or `bool×2`, which is the spelling of no one language.
fn type_name(row: &Row) -> String {
    let mut name = <&str>::from(row.scalar.base).to_owned();
    if !matches!(row.scalar.bits, 1 | 32) {
        name += &row.scalar.bits.to_string();
    }
    if row.words.len() > 1 {
        name += &format!("×{}", row.words.len());
    }
    name
}

/// The private memory of a wave at one moment.
struct Memory<'a>(Vec<Option<&'a Write>>);

impl Memory<'_> {
    fn get(&self, register: u32, lane: usize) -> Option<u32> {
        let write = (*self.0.get(register as usize)?)?;
        (write.poison >> lane & 1 == 0).then(|| write.values[lane])
    }

    fn scalar(&self, word: u32, scalar: ScalarType, lane: usize) -> Option<u64> {
        let contents = |word| self.get(registers_of(word)[0], lane).map(u64::from);
        let high = if scalar.bits == 64 { contents(word + 1)? } else { 0 };
        Some(contents(word)? | high << 32)
    }

    fn value(&self, row: &Row, lane: usize) -> Option<String> {
        let component = |&word| Some(text(self.scalar(word, row.scalar, lane)?, row.scalar));
        let components: Vec<Option<String>> = row.words.iter().map(component).collect();
        if components.iter().all(Option::is_none) {
            return None;
        }
        let listed = components.iter().map(|it| it.as_deref().unwrap_or(NO_VALUE)).join(", ");
        Some(if components.len() == 1 { listed } else { format!("({listed})") })
    }
}

impl SourceRun {
    /// `lane` is one of the machine's wave.
    pub fn variables(&mut self, visits: u32, lane: usize) -> Vec<Variable> {
        let scope = self.site_at(visits).map_or(ENTRY_SCOPE, |site| self.outline.sites[site].scope);
        let Self { tape, outline, fates, lanes, .. } = self;
        let memory = Memory(tape.at(visits).registers_at(visits));

        // Within one call, the outer scopes come first, as they do in the source.
        let scopes: Vec<_> = outline.enclosing(scope).map(|scope| &outline.scopes[scope]).collect();
        let calls = scopes.split_inclusive(|scope| matches!(scope.kind, ScopeKind::Function(_)));
        let rows = calls.flat_map(|call| call.iter().rev()).flat_map(|scope| &scope.rows);
        let variable = |row: &Row| {
            let mut values: Vec<_> = lanes.iter().map(|&it| memory.value(row, it?)).collect();
            let fate_of = |&word: &u32| {
                let lane = lanes[lane]?;
                memory.scalar(word, row.scalar, lane)?;
                fates.get(&memory.get(registers_of(word)[1], lane)?).copied()
            };
            Variable {
                declaration: row.declaration,
                path: row.path.clone(),
                type_name: type_name(row),
                components: row.words.len() as u8,
                fate: describe_fates(&row.words.iter().map(fate_of).collect_vec()),
                lanes: runs_of_lanes(&values),
                value: values.swap_remove(lane),
            }
        };
        rows.take(MAX_VARIABLES).map(variable).collect()
    }
}

/// Takes the fate of each component, and names the components unless all have the same.
fn describe_fates(fates: &[Option<Fate>]) -> Option<String> {
    if let Ok(fate) = fates.iter().all_equal_value() {
        return fate.map(|fate| fate.to_string());
    }
    let describe = |fate: &Fate| {
        let components = fates.iter().positions(|other| *other == Some(*fate));
        format!("{} {fate}", components.map(|index| COMPONENT_NAMES[index]).join(""))
    };
    Some(fates.iter().flatten().unique().map(describe).join("; "))
}

fn runs_of_lanes(values: &[Option<String>]) -> Vec<(String, String)> {
    let mut runs = Vec::new();
    let mut first = 0;
    for run in values.chunk_by(PartialEq::eq) {
        let last = first + run.len() - 1;
        let lanes = if last == first { first.to_string() } else { format!("{first}–{last}") };
        runs.push((lanes, run[0].as_deref().unwrap_or(NO_VALUE).to_owned()));
        first = last + 1;
    }
    runs
}
