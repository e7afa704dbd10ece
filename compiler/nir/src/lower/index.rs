//! Drops the removed instructions from the arena, and puts the rest in program order.

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Instr, Node, Region, Shader, Src, Value};

pub static PASS: Pass =
    Pass { info: pass!("index_ssa_defs", "Numbers the values afresh, in program order."), run };

/// A smaller arena fits in a processor's cache, gaps and all. Its values keep their numbers, which suits a reader.
const LARGE_ARENA: usize = 8192;

/// Whether walks of the function would spend their time waiting for memory.
pub fn is_overdue(func: &Function) -> bool {
    func.instrs.len() >= LARGE_ARENA && 3 * func.body.instruction_count() < 2 * func.instrs.len()
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let Function { body, instrs, .. } = shader.main_mut();
    let room = instrs.len();
    let mut mover =
        Mover { numbers: vec![Value(0); room], old: instrs, new: Vec::with_capacity(room) };
    mover.region(body);
    *instrs = mover.new;
    Ok(true)
}

struct Mover<'a> {
    old: &'a mut [Instr],
    new: Vec<Instr>,
    numbers: Vec<Value>,
}

impl Mover<'_> {
    fn region(&mut self, region: &mut Region) {
        for node in &mut region.nodes {
            match node {
                Node::Instr(value) => self.value(value),
                Node::If(branch) => {
                    self.srcs(std::slice::from_mut(&mut branch.condition));
                    branch.sides_mut().into_iter().for_each(|side| self.region(side));
                    branch.phis.iter_mut().for_each(|phi| self.value(phi));
                }
                Node::Loop(repeat) => {
                    self.srcs(&mut repeat.initial);
                    repeat.header_phis.iter_mut().for_each(|phi| self.value(phi));
                    self.region(&mut repeat.body);
                    repeat.exit_phis.iter_mut().for_each(|phi| self.value(phi));
                }
            }
        }
        self.srcs(&mut region.exit.args);
    }

    fn value(&mut self, value: &mut Value) {
        let old = &mut self.old[value.index()];
        let mut instr = Instr { srcs: std::mem::take(&mut old.srcs), ..*old };
        self.srcs(&mut instr.srcs);
        let number = Value(self.new.len() as u32);
        self.numbers[value.index()] = number;
        *value = number;
        self.new.push(instr);
    }

    fn srcs(&self, srcs: &mut [Src]) {
        srcs.iter_mut().for_each(|src| src.value = self.numbers[src.value.index()]);
    }
}
