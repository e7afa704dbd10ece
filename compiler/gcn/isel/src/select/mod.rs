//! Turns the body of one NIR shader into instructions.
//!
//! What is the same in every stage is here. Inputs, outputs and system values go to the stage's
//! [`StageAbi`].

mod alu;
mod atomics;
mod buffers;
mod control;
mod doubles;
mod float_mode;
mod hardware;
mod image_queries;
mod images;
mod integer_gathers;
mod intrinsics;
mod narrow;
mod packed;
mod payload;
mod placement;
mod pointers;
mod products;
mod rays;
mod scalar_floats;
mod subgroups;
mod textures;
mod waterfall;

use aco::Operand;
use core_listing::InstrId;
use core_source::Diagnostic;
use nir::{Function, Indices, Instr, Intrinsic, Op, Shader, Src, Value};
use rustc_hash::FxHashMap;

use crate::abi::{Outputs, Resources};
use crate::emit::{Dwords, Emitter, UNDEFINED, or_zero};

/// The dwords that an instruction results in, or why it cannot be compiled.
pub type Selected<T = Dwords> = Result<T, Diagnostic>;

/// One intrinsic instruction.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub intrinsic: Intrinsic,
    pub indices: &'a Indices,
    pub instr: &'a Instr,
    /// The components of its result that something reads.
    pub read: u16,
}

impl Call<'_> {
    /// The source that NIR's table calls `name`.
    pub fn find(&self, name: &str) -> Option<Src> {
        self.intrinsic.src_position(name).map(|position| self.instr.srcs[position])
    }

    pub fn src(&self, name: &str) -> Src {
        self.find(name).unwrap_or_else(|| unreachable!("{} has no {name}", self.intrinsic.name()))
    }
}

/// How one API stage meets the hardware stage that it runs in.
pub trait StageAbi {
    /// Selects an input, an output or a system value; `None` if the stage has no such thing.
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords>;

    /// Straight-line code ends here, or a barrier follows: finish what was put off, and forget what
    /// was loaded.
    fn end_of_block(&mut self, _: &mut Emitter) {}

    /// Whether the instruction changes [`Selector::carried`].
    fn changes_carried(&self, _: &Instr) -> bool {
        false
    }
}

/// The walk over one shader, which knows what each of NIR's values has become.
pub struct Selector<'a> {
    pub e: &'a mut Emitter,
    pub shader: &'a Shader,
    pub function: &'a Function,
    resources: &'a Resources<'a>,
    /// What `store_output` has written so far.
    pub outputs: Outputs,
    /// Variables of the ABI, such as a geometry shader's vertex count, which get phis as NIR's own
    /// values have.
    pub carried: Vec<Operand>,
    /// The dwords of all values, one value after another.
    dwords: Vec<Operand>,
    /// For each value, where its dwords begin.
    starts: Vec<u32>,
    /// For each value, a bit for each component that something reads.
    read: Vec<u16>,
    placement: placement::Placement,
    /// How many of the shader's own branches and loops are open.
    depth: u32,
    loops: Vec<control::OpenLoop<'a>>,
    /// Addresses, by their low dword, that are a scalar base plus a 32-bit offset.
    based_addresses: FxHashMap<Operand, pointers::BaseAndOffset>,
    /// For each 16-bit value that was shifted down from a high half, the dword that it came from.
    high_halves: FxHashMap<Operand, Operand>,
    /// Where this shader's constant data begins in the program's, which may hold two shaders'.
    constant_data_offset: u32,
}

impl<'a> Selector<'a> {
    pub fn new(e: &'a mut Emitter, shader: &'a Shader, resources: &'a Resources<'a>) -> Self {
        let function = shader.main();
        let constant_data_offset = e.program.constant_data.len() as u32;
        e.program.constant_data.extend(&shader.constant_data);
        let padded = e.program.constant_data.len().next_multiple_of(4);
        e.program.constant_data.resize(padded, 0);
        let config = e.config();
        config.scratch_bytes =
            config.scratch_bytes.max(shader.info.scratch_size.next_multiple_of(4));
        let placement = placement::Placement::of(function, &e.program);
        Self {
            e,
            shader,
            function,
            resources,
            outputs: Outputs::default(),
            carried: Vec::new(),
            dwords: Vec::with_capacity(function.instrs.len()),
            starts: vec![0; function.instrs.len()],
            read: function.components_read(),
            placement,
            depth: 0,
            loops: Vec::new(),
            based_addresses: FxHashMap::default(),
            high_halves: FxHashMap::default(),
            constant_data_offset,
        }
    }

    /// Selects the whole shader.
    pub fn run(&mut self, abi: &mut dyn StageAbi) -> Selected<()> {
        self.set_float_mode()?;
        self.region(&self.function.body, abi)
    }

    fn instruction(&mut self, value: Value, abi: &mut dyn StageAbi) -> Selected<()> {
        let instr = &self.function[value];
        let read = self.read[value.index()];
        self.e.set_origin(instr.id);
        let mut result = match &instr.op {
            Op::Const(bits) => constant(&bits[..instr.shape.components.into()], instr.shape.bits),
            Op::Undef => Dwords::new(),
            Op::Alu(op) => {
                self.e.precise = instr.exact;
                let result = self.alu(*op, instr);
                self.e.precise = false;
                result?
            }
            Op::Intrinsic(intrinsic, indices) => {
                self.intrinsic(Call { intrinsic: *intrinsic, indices, instr, read }, abi)?
            }
            Op::Tex(tex) => self.texture(tex, instr, read)?,
            Op::Phi | Op::Deref(_) | Op::Call(_) => {
                return Err(self.unsupported(instr.id, "a call or a pointer"));
            }
        };
        if self.placement.is_read_back[value.index()] {
            for dword in result.iter_mut().filter(|dword| !dword.is_undefined()) {
                *dword = self.e.as_uniform(*dword);
            }
        }
        self.define(value, &result);
        Ok(())
    }

    /// Records a value's dwords. Those left out at the end are undefined.
    fn define(&mut self, value: Value, dwords: &[Operand]) {
        let shape = self.function[value].shape;
        let start = self.dwords.len();
        self.starts[value.index()] = start as u32;
        self.dwords.extend(dwords);
        let count = usize::from(shape.components) * dwords_in(shape.bits);
        self.dwords.resize(start + count, UNDEFINED);
    }

    /// The dwords of a source, some of which may be undefined.
    pub fn operands_or_undefined(&self, src: Src) -> Dwords {
        let start = self.starts[src.value.index()] as usize;
        let size = dwords_in(self.function.bits(src));
        let of_channel =
            |&channel: &u8| &self.dwords[start + usize::from(channel) * size..][..size];
        src.channels().iter().flat_map(of_channel).copied().collect()
    }

    /// The dwords of a source, with zero for those that are undefined.
    pub fn operands(&self, src: Src) -> Dwords {
        self.operands_or_undefined(src).into_iter().map(or_zero).collect()
    }

    /// The first dword of a source.
    pub fn operand(&self, src: Src) -> Operand {
        let channel = usize::from(src.swizzle[0]) * dwords_in(self.function.bits(src));
        or_zero(self.dwords[self.starts[src.value.index()] as usize + channel])
    }

    fn unsupported(&self, id: InstrId, what: &str) -> Diagnostic {
        self.shader.trace.error(id, format!("the GCN/RDNA back end cannot compile {what}"))
    }

    fn chip_lacks(&self, id: InstrId, what: &str) -> Diagnostic {
        Diagnostic::chip_limit(format!("{} has no {what}", self.e.chip().name))
            .at(self.shader.trace.span(id))
    }
}

/// The registers that one component takes. Narrow ones have a whole register, whose upper bits mean
/// nothing.
fn dwords_in(bits: u8) -> usize {
    if bits == 64 { 2 } else { 1 }
}

fn constant(components: &[u64], bits: u8) -> Dwords {
    let dwords =
        |&value: &u64| [value as u32, (value >> 32) as u32].into_iter().take(dwords_in(bits));
    components.iter().flat_map(dwords).map(Operand::c32).collect()
}

/// A result of one dword.
pub fn one(value: impl Into<Operand>) -> Dwords {
    Dwords::from_slice(&[value.into()])
}
