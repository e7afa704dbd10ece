//! Drops the removed instructions from the arena, and puts the rest in program order. A value's
//! number is its place in the arena, so this numbers the values afresh.
//!
//! ```example index_ssa_defs
//! %13 = @load_interpolated_input
//! %16 = @load_interpolated_input
//! %4 = fmul %13, %16
//! =>
//! %2 = @load_interpolated_input
//! %5 = @load_interpolated_input
//! %6 = fmul %2, %5
//! ```

use core_session::pass;
use cranelift_entity::PrimaryMap;

use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Instr, Node, Region, Shader, Src, Value, ValueMap};

pub static PASS: Pass =
    Pass::new(pass!("index_ssa_defs", "Numbers the values afresh, in program order."), run);

/// A smaller arena fits in a processor's cache, gaps and all. Its values keep their numbers, which
/// suits a reader.
const LARGE_ARENA: usize = 8192;

/// Whether a third of a large arena is gaps, so that walks would spend their time waiting for
/// memory.
pub fn is_overdue(func: &Function) -> bool {
    func.instrs.len() >= LARGE_ARENA && 3 * func.body.instruction_count() < 2 * func.instrs.len()
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let Function { body, instrs, .. } = shader.main_mut();
    let mut new_values = ValueMap::with_default(Value(0));
    new_values.resize(instrs.len());
    let new = PrimaryMap::with_capacity(instrs.len());
    let mut mover = Mover { old: instrs, new, new_values };
    mover.region(body);
    *instrs = mover.new.into();
    Ok(true)
}

/// Moves instructions from the old arena to the new.
struct Mover<'a> {
    old: &'a mut [Instr],
    new: PrimaryMap<Value, Instr>,
    /// What each instruction that has moved is called now.
    new_values: ValueMap<Value>,
}

impl Mover<'_> {
    fn region(&mut self, region: &mut Region) {
        for node in &mut region.nodes {
            match node {
                Node::Instr(value) => self.instr(value),
                Node::If(branch) => {
                    self.srcs(std::slice::from_mut(&mut branch.condition));
                    self.region(&mut branch.then);
                    self.region(&mut branch.otherwise);
                    self.phis(&mut branch.phis);
                }
                Node::Loop(repeat) => {
                    self.srcs(&mut repeat.initial);
                    self.phis(&mut repeat.header_phis);
                    self.region(&mut repeat.body);
                    self.phis(&mut repeat.exit_phis);
                }
            }
        }
        self.srcs(&mut region.exit.args);
    }

    fn phis(&mut self, phis: &mut [Value]) {
        for phi in phis {
            self.instr(phi);
        }
    }

    fn instr(&mut self, value: &mut Value) {
        let old = &mut self.old[value.index()];
        let mut instr = Instr { srcs: std::mem::take(&mut old.srcs), ..*old };
        self.srcs(&mut instr.srcs);
        let new_value = self.new.push(instr);
        self.new_values[*value] = new_value;
        *value = new_value;
    }

    fn srcs(&self, srcs: &mut [Src]) {
        for src in srcs {
            src.value = self.new_values[src.value];
        }
    }
}
