//! Takes a stage's inputs and outputs apart into vectors, each with its slot.

use std::collections::BTreeSet;

use core_pipeline::Slot;
use nir::{BaseType, Deref, Mode, Op, ScalarType, Shader, Type, VarId, Variable};

/// Thirty-two bits of an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub slot: Slot,
    pub component: u8,
}

/// A scalar or a vector in an input or output variable.
#[derive(Clone)]
pub struct Port {
    pub var: VarId,
    /// The fields, elements and columns that lead to it, without the index of a vertex.
    pub path: Vec<u32>,
    pub start: Location,
    pub scalar: ScalarType,
    pub components: u8,
}

impl Port {
    pub fn ty(&self) -> Type {
        Type::Vector(self.scalar, self.components)
    }

    /// The locations that it would cover if it began at `start`.
    pub fn locations_from(&self, start: Location) -> impl Iterator<Item = Location> + use<> {
        let words = self.components * self.scalar.bits.div_ceil(32);
        (0..words).map(move |word| advanced(start, word.into()))
    }

    pub fn locations(&self) -> impl Iterator<Item = Location> + use<> {
        self.locations_from(self.start)
    }

    /// The type of what each location holds. A half of a 64-bit number is only bits.
    pub fn word_type(&self) -> ScalarType {
        if self.scalar.bits == 64 || self.scalar.base == BaseType::Bool {
            ScalarType::UINT
        } else {
            self.scalar
        }
    }
}

fn advanced(start: Location, words: u32) -> Location {
    let component = u32::from(start.component) + words;
    Location { slot: start.slot.offset(component / 4), component: (component % 4) as u8 }
}

/// The ports of the inputs or outputs that the code mentions. One that is only declared is no part
/// of what the shader computes.
pub fn used_ports(shader: &Shader, mode: Mode) -> Vec<Port> {
    let mut mentioned = BTreeSet::new();
    shader.main().for_each_instr(|_, instr| {
        if let Op::Deref(Deref::Var(var)) = instr.op {
            mentioned.insert(var);
        }
    });
    // NIR text may come with its inputs and outputs lowered, and its variables only for show.
    let is_used = |id: &VarId| shader.info.io_lowered || mentioned.contains(id);
    let variables = shader.variables.with_mode(mode).filter(|(id, _)| is_used(id));
    variables.flat_map(|(id, var)| ports_of(id, var)).collect()
}

pub fn ports_of(id: VarId, var: &Variable) -> Vec<Port> {
    let mut walk = Walk { id, is_compact: var.compact, path: Vec::new(), ports: Vec::new() };
    if let Some(slot) = var.location {
        walk.add(var.io_type(), Location { slot, component: var.component });
    }
    walk.ports
}

struct Walk {
    id: VarId,
    /// Elements take a component each, and not a slot.
    is_compact: bool,
    path: Vec<u32>,
    ports: Vec<Port>,
}

impl Walk {
    fn add(&mut self, ty: &Type, start: Location) {
        if let Type::Vector(scalar, components) = *ty {
            let path = self.path.clone();
            self.ports.push(Port { var: self.id, path, start, scalar, components });
            return;
        }
        for index in 0..ty.length() {
            let Some(child) = ty.child(index) else { continue };
            let words =
                if self.is_compact { index } else { 4 * ty.child_offset(index, Type::slot_count) };
            self.path.push(index);
            self.add(&child, advanced(start, words));
            self.path.pop();
        }
    }
}
