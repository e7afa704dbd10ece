//! Predicts which values will be in VGPRs, which a loop's phis must know before its body is
//! selected.
//!
//! A divergent value always is. A uniform one is too if only the vector unit can compute it, as
//! with any float before RDNA 3.5, or if it comes from such a value. A wrong guess about a uniform
//! value costs a copy and nothing more.
//!
//! Where the scalar unit has floats, a uniform result of the vector unit is *read back* into an
//! SGPR if more uniform arithmetic follows, which so stays off the vector unit. On every chip that
//! goes for a float that has been converted to an integer, and for a load, as it does in ACO.

use aco::Program;
use gcn_isa::Chip;
use nir::{Access, AluOp, Exit, Function, Instr, Intrinsic, Node, Op, Region, Src, Value};

use crate::emit::row;

/// Each round carries what is known round one more back edge.
const ROUNDS: usize = 2;

/// By value.
pub struct Placement {
    pub in_vgprs: Vec<bool>,
    pub is_read_back: Vec<bool>,
}

impl Placement {
    pub fn of(function: &Function, program: &Program) -> Self {
        let chip = program.chip;
        let is_read_back = find_read_backs(function, program);
        let in_vgprs = vec![false; function.instrs.len()];
        let mut prediction = Prediction { function, chip, is_read_back: &is_read_back, in_vgprs };
        if function.body.has_control_flow() {
            for _ in 0..ROUNDS {
                prediction.region(&function.body);
            }
        }
        Self { in_vgprs: prediction.in_vgprs, is_read_back }
    }
}

/// Whether the result of an operation on scalars is in an SGPR too.
fn has_scalar_form(function: &Function, instr: &Instr, chip: &Chip) -> bool {
    use AluOp::*;
    let Some(op) = instr.alu() else { return true };
    match op {
        _ if op.works_on_doubles(function.bits(instr.srcs[0])) => false,
        Ubfe | Ibfe => true,
        _ if super::products::is_product(op) => false,
        Fneg | Fabs | Fsat | Fsign | Ffma | F2f32 => chip.has_scalar_floats,
        // GFX8 lacks the scalar forms, and pays a copy.
        ImulHigh | UmulHigh => true,
        _ => row(op).is_none_or(|row| row.dword.scalar(chip).is_some()),
    }
}

fn find_read_backs(function: &Function, program: &Program) -> Vec<bool> {
    let chip = program.chip;
    // RDNA reads LDS for each half of a wave64 in turn, and another wave may write in between.
    // Reading one lane back keeps the result as uniform as it is taken to be.
    let halves_may_disagree =
        chip.has_simd32 && program.wave.lanes() == 64 && program.has_several_waves();
    let mut is_read_back = vec![false; function.instrs.len()];
    let uniform_alu = |instr: &Instr| instr.alu().filter(|_| !instr.divergent);
    function.for_each_instr(|value, instr| {
        is_read_back[value.index()] |=
            halves_may_disagree && instr.is(Intrinsic::LoadShared) && !instr.divergent;
        let is_arithmetic = |op: AluOp| op != AluOp::Mov && !op.is_vec();
        if !uniform_alu(instr)
            .is_some_and(|op| is_arithmetic(op) && has_scalar_form(function, instr, chip))
        {
            return;
        }
        for src in &instr.srcs {
            let producer = &function[src.value];
            let is_worth_it = match uniform_alu(producer) {
                Some(AluOp::F2i32 | AluOp::F2u32) => true,
                Some(_) => chip.has_scalar_floats && !has_scalar_form(function, producer, chip),
                None => is_uniform_load(producer),
            };
            is_read_back[src.value.index()] |= is_worth_it && producer.shape.bits != 64;
        }
    });
    is_read_back
}

/// Whether it gives all lanes one and the same number, perhaps through the vector unit.
fn is_uniform_load(instr: &Instr) -> bool {
    let is_load = instr.is(Intrinsic::LoadSsbo) || instr.is(Intrinsic::LoadShared);
    is_load && !instr.divergent && instr.shape.components == 1
}

struct Prediction<'a> {
    function: &'a Function,
    chip: &'a Chip,
    is_read_back: &'a [bool],
    in_vgprs: Vec<bool>,
}

impl Prediction<'_> {
    fn region(&mut self, region: &Region) {
        for node in &region.nodes {
            match node {
                Node::Instr(value) => {
                    self.in_vgprs[value.index()] =
                        self.needs_vgpr(&self.function[*value]) && !self.is_read_back[value.index()]
                }
                Node::If(branch) => {
                    for side in branch.sides() {
                        self.region(side);
                        if side.falls_through() {
                            self.join(&branch.phis, &side.exit.args);
                        }
                    }
                }
                Node::Loop(nir_loop) => {
                    self.join(&nir_loop.header_phis, &nir_loop.initial);
                    self.region(&nir_loop.body);
                    nir_loop.for_each_back_edge(&mut |exit: &Exit| {
                        self.join(&nir_loop.header_phis, &exit.args)
                    });
                    nir_loop.for_each_break(&mut |exit: &Exit| {
                        self.join(&nir_loop.exit_phis, &exit.args)
                    });
                }
            }
        }
    }

    /// A phi is in a VGPR if any path brings it one.
    fn join(&mut self, phis: &[Value], incoming: &[Src]) {
        for (phi, src) in phis.iter().zip(incoming) {
            self.in_vgprs[phi.index()] |=
                self.function[*phi].divergent || self.in_vgprs[src.value.index()];
        }
    }

    fn needs_vgpr(&self, instr: &Instr) -> bool {
        if instr.divergent {
            return true;
        }
        match &instr.op {
            Op::Tex(_) => true,
            Op::Alu(op) => {
                // A select's condition does not decide where it is made.
                let conditions = usize::from(*op == AluOp::Bcsel && instr.shape.bits == 32);
                let has_vector_source =
                    instr.srcs[conditions..].iter().any(|src| self.in_vgprs[src.value.index()]);
                has_vector_source || !has_scalar_form(self.function, instr, self.chip)
            }
            // The scalar cache is used only for memory that nothing writes.
            Op::Intrinsic(Intrinsic::LoadSsbo | Intrinsic::LoadGlobal, indices) => {
                !indices.access.contains(Access::CAN_REORDER)
            }
            Op::Intrinsic(
                Intrinsic::LoadShared | Intrinsic::LoadTaskPayload | Intrinsic::ImageLoad,
                _,
            ) => true,
            _ => false,
        }
    }
}
