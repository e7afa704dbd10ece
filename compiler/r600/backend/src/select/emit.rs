//! Appends instructions and blocks to a program, and makes the preloaded registers on demand.

use std::collections::BTreeMap;

use core_listing::{InstrId, Trace};
use core_pipeline::Part;
use core_pipeline::executable::r600::{Config, HardwareStage, SystemValue};
use core_source::Diagnostic;
use r600_isa::{AluOp, CfOp, Chan, Chip, Flow};
use rustc_hash::FxHashMap;

use super::lds::LdsAddress;
use crate::ir::{Block, End, Instr, Op, Phase, Program, Reg, Registers, Spaces, Src};

pub type Selected<T = ()> = Result<T, Diagnostic>;

/// Up to four components; the rest are `Src::UNUSED`.
pub type Vector = [Src; 4];

pub fn vector(components: impl IntoIterator<Item = Src>) -> Vector {
    let mut components = components.into_iter();
    std::array::from_fn(|_| components.next().unwrap_or_default())
}

/// Whether a mask of components has number `component`.
pub fn has_component(mask: u8, component: usize) -> bool {
    mask >> component & 1 != 0
}

/// What `make` gives for each component in `mask`, from x up.
pub fn per_component<T>(mask: u8, mut make: impl FnMut(usize) -> T) -> [Option<T>; 4] {
    std::array::from_fn(|component| has_component(mask, component).then(|| make(component)))
}

/// A vector that has only the components in `mask`.
pub fn masked_vector(mask: u8, make: impl FnMut(usize) -> Src) -> Vector {
    per_component(mask, make).map(Option::unwrap_or_default)
}

pub struct Emitter {
    pub program: Program,
    pub trace: Trace,
    /// What the instructions now being made come from.
    pub origin: InstrId,
    pub preloads: BTreeMap<SystemValue, Reg>,
    /// What each index register was last set to in this block.
    pub indices: [Option<Src>; 2],
    /// The address of the last LDS operation and its place in `current`, if it writes a single
    /// word.
    pub lone_lds_write: Option<(LdsAddress, usize)>,
    /// The RAT ids below this one are the colour targets'.
    pub first_rat: u32,
    /// The block being filled.
    pub current: Vec<Instr>,
    /// The results computed in this block, since addresses repeat.
    computed: FxHashMap<(AluOp, Vector), Src>,
}

impl Emitter {
    /// Block 0 stays empty for the inputs, which are known only at the end.
    pub fn new(
        chip: &'static Chip,
        stage: HardwareStage,
        parts: Vec<Part>,
        trace: Trace,
    ) -> Emitter {
        let program = Program {
            chip,
            parts,
            phase: Phase::Selected,
            blocks: vec![Block::default()],
            regs: Registers::default(),
            config: Config { stage, ..Config::default() },
            spills: 0,
            gpr_limit: Chip::FIRST_CLAUSE_TEMP,
            decisions: Vec::new(),
        };
        Emitter {
            program,
            trace,
            origin: InstrId::default(),
            preloads: BTreeMap::new(),
            indices: [None; 2],
            lone_lds_write: None,
            first_rat: 0,
            current: Vec::new(),
            computed: FxHashMap::default(),
        }
    }

    pub fn chip(&self) -> &'static Chip {
        self.program.chip
    }

    /// What follows is the ABI's doing, not a source line's.
    pub fn because(&mut self, reason: &'static str) {
        self.origin = self.trace.abi(reason);
    }

    pub fn new_id(&self) -> InstrId {
        self.trace.derive(self.origin)
    }

    /// Refuses something that the chip cannot do.
    pub fn lacks<T>(&self, what: impl std::fmt::Display) -> Selected<T> {
        let message = format!("{} does not support {what}", self.chip().name);
        Err(Diagnostic::chip_limit(message).at(self.trace.span(self.origin)))
    }

    /// For NIR that the earlier passes should not have let through.
    pub fn internal_error(&self, message: &str) -> Diagnostic {
        self.trace.error(self.origin, message)
    }

    pub fn reg(&mut self) -> Reg {
        self.program.regs.add(None)
    }

    pub fn push(&mut self, instr: Instr) -> &mut Instr {
        let index = self.current.len();
        self.current.push(instr);
        &mut self.current[index]
    }

    pub fn emit(&mut self, op: Op, dsts: &[Option<Reg>], srcs: &[Src]) -> &mut Instr {
        self.push(Instr::new(self.new_id(), op, dsts, srcs))
    }

    /// Emits an instruction that has one result.
    pub fn compute(&mut self, op: Op, srcs: &[Src]) -> Src {
        let dst = self.reg();
        self.emit(op, &[Some(dst)], srcs);
        dst.into()
    }

    /// The sources must be constants, or registers that are written only once.
    pub fn alu(&mut self, op: AluOp, srcs: &[Src]) -> Src {
        let key = (op, vector(srcs.iter().copied()));
        if let Some(&known) = self.computed.get(&key) {
            return known;
        }
        let result = self.compute(Op::Alu(op), srcs);
        self.computed.insert(key, result);
        result
    }

    /// A copy of a register that may be written again, or of a value that needs modifiers.
    pub fn copy(&mut self, src: Src) -> Src {
        self.compute(Op::Alu(AluOp::Mov), &[src])
    }

    pub fn assign(&mut self, variable: Reg, src: Src) {
        self.push(Instr::mov(self.new_id(), variable, src));
    }

    pub fn add_constant(&mut self, value: Src, constant: u32) -> Src {
        match value.constant() {
            Some(bits) => Src::int(bits.wrapping_add(constant)),
            None if constant == 0 => value,
            None => self.alu(AluOp::AddInt, &[value, Src::int(constant)]),
        }
    }

    /// `index * stride + base`, for small numbers.
    pub fn multiply_add(&mut self, index: Src, stride: u32, base: Src) -> Src {
        match index.constant() {
            Some(index) => self.add_constant(base, index.wrapping_mul(stride)),
            None => self.alu(AluOp::MuladdUint24, &[index, Src::int(stride), base]),
        }
    }

    pub fn select(&mut self, condition: Src, if_true: Src, if_false: Src) -> Src {
        self.alu(AluOp::CndeInt, &[condition, if_false, if_true])
    }

    /// Registers in one GPR for those of a fetch's components that `mask` has.
    pub fn fetch_results(&mut self, mask: u8) -> [Option<Reg>; 4] {
        let dsts = per_component(mask, |_| self.reg());
        self.program.regs.tie(dsts.into_iter().flatten());
        dsts
    }

    /// Registers in the channels that `mask` has, for instructions whose slots each give one
    /// component.
    pub fn channel_results(&mut self, mask: u8) -> [Option<Reg>; 4] {
        per_component(mask, |component| self.program.regs.add(Some(Chan::ALL[component])))
    }

    /// A control-flow instruction that keeps its place among the accesses to `orders`.
    pub fn flow(&mut self, op: CfOp, stream: u8, orders: Spaces) {
        let flow = Flow { op, count: stream, ..Flow::default() };
        self.emit(Op::Flow(flow), &[], &[]).writes = orders;
    }

    pub fn system_value(&mut self, value: SystemValue) -> Src {
        (*self.preloads.entry(value).or_insert_with(|| self.program.regs.add(None))).into()
    }

    pub fn end_block(&mut self, end: End) {
        let id = self.program.blocks.len() as u32;
        let instrs = std::mem::take(&mut self.current);
        let end_id = self.new_id();
        self.program.blocks.push(Block { id, instrs, end, end_id, ..Block::default() });
        // The next block may run in lanes that skipped this one.
        self.computed = FxHashMap::default();
        self.indices = [None; 2];
        self.lone_lds_write = None;
    }

    /// Starts a loop, for the lanes that are no helpers or for all.
    pub fn begin_loop(&mut self, skips_helpers: bool) {
        let before = self.program.blocks.len();
        self.end_block(End::Loop);
        self.program.blocks[before].skips_helpers = skips_helpers;
    }

    /// Starts the side of an `if` for the lanes where `value` is zero, or is not.
    pub fn begin_if(&mut self, value: Src, is_zero: bool) {
        let op = if is_zero { AluOp::PredSeteInt } else { AluOp::PredSetneInt };
        self.emit(Op::Alu(op), &[], &[value, Src::ZERO]);
        self.end_block(End::If);
    }
}

/// The results as sources.
pub fn results(dsts: [Option<Reg>; 4]) -> Vector {
    dsts.map(|dst| dst.map_or(Src::UNUSED, Src::from))
}
