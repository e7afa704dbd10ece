//! Instructions: their parts, and how they are put together. `properties.rs` tells what they do.

use core_listing::InstrId;
use gcn_isa::{Action, Class, Fields, Flags, Flat, Format, Opcode, Valu};
use smallvec::SmallVec;

use super::{BlockId, Definition, Operand, Pseudo, Temp, Value};

/// What an instruction does: an operation of the chip, or one that a later pass replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Machine(Opcode),
    Pseudo(Pseudo),
}

impl Op {
    pub fn name(self) -> &'static str {
        match self {
            Self::Machine(opcode) => opcode.name(),
            Self::Pseudo(pseudo) => pseudo.name(),
        }
    }
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Self {
        Self::Machine(opcode)
    }
}

impl From<Pseudo> for Op {
    fn from(pseudo: Pseudo) -> Self {
        Self::Pseudo(pseudo)
    }
}

bitflags::bitflags! {
    /// Kinds of writable memory. Accesses to different kinds never touch the same bytes, except
    /// buffers and images.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Storage: u8 {
        const BUFFER = 1;
        const IMAGE = 1 << 1;
        /// LDS.
        const SHARED = 1 << 2;
        /// The rings through which stages pass their outputs.
        const VMEM_OUTPUT = 1 << 3;
        const SCRATCH = 1 << 4;
        const SPILL = 1 << 5;
    }
}

bitflags::bitflags! {
    /// What the compiler must know about an instruction, but the machine code does not say.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        /// The result must be rounded exactly as written.
        const PRECISE = 1;
        /// An unsigned addition that never wraps around.
        const NUW = 1 << 1;
        /// Reads the other lanes of its quad, so helper lanes must have run until here.
        const NEEDS_WQM = 1 << 2;
        /// Helper lanes must not run it.
        const DISABLE_WQM = 1 << 3;
        /// An access that is neither dropped nor moved past another, or a branch that stays however
        /// little it skips.
        const VOLATILE = 1 << 4;
        /// The last two operands are the exec masks to run it with and to go on with.
        const SWITCHES_EXEC = 1 << 5;
        /// Its constant is an offset into the constant data, which the assembler makes relative to
        /// the code.
        const RELOCATED = 1 << 6;
        /// It issues together with the next instruction, as the two halves of VOPD.
        const PAIRED = 1 << 7;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Leads back to the source line and the passes that made it.
    pub id: InstrId,
    pub op: Op,
    pub definitions: SmallVec<[Definition; 2]>,
    /// Room for a fourth would make every instruction too large to move without a call to `memcpy`.
    pub operands: SmallVec<[Operand; 3]>,
    /// Offsets, modifiers and whatever else the encoding holds.
    pub fields: Fields,
    /// The writable memory that it accesses.
    pub storage: Storage,
    pub attributes: Attributes,
}

impl Instruction {
    /// An instruction without results or id. The builder adds both.
    pub fn new(op: impl Into<Op>, operands: &[Operand]) -> Self {
        Self {
            id: InstrId::default(),
            op: op.into(),
            definitions: SmallVec::new(),
            operands: SmallVec::from_slice(operands),
            fields: Fields::None,
            storage: Storage::empty(),
            attributes: Attributes::empty(),
        }
    }

    pub fn copy(to: impl Into<Definition>, from: impl Into<Operand>) -> Self {
        Self::new(Pseudo::Copy, &[from.into()]).defining(to)
    }

    /// An instruction that has nothing but a 16-bit constant.
    pub fn immediate(opcode: Opcode, imm: u16) -> Self {
        Self::new(opcode, &[]).with_fields(Fields::Imm(imm))
    }

    pub fn defining(mut self, definition: impl Into<Definition>) -> Self {
        self.definitions.push(definition.into());
        self
    }

    pub fn defining_all(mut self, definitions: impl IntoIterator<Item: Into<Definition>>) -> Self {
        self.definitions.extend(definitions.into_iter().map(Into::into));
        self
    }

    pub fn with_id(mut self, id: InstrId) -> Self {
        self.id = id;
        self
    }

    pub fn with_fields(mut self, fields: Fields) -> Self {
        self.fields = fields;
        self
    }

    pub fn with_storage(mut self, storage: Storage) -> Self {
        self.storage = storage;
        self
    }

    pub fn with(mut self, attributes: Attributes) -> Self {
        self.attributes |= attributes;
        self
    }

    /// Whether it has any of `attributes`.
    pub fn has(&self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }

    pub fn is(&self, op: impl Into<Op>) -> bool {
        self.op == op.into()
    }

    /// None for a pseudo-instruction.
    pub fn opcode(&self) -> Option<Opcode> {
        if let Op::Machine(opcode) = self.op { Some(opcode) } else { None }
    }

    pub fn format(&self) -> Option<Format> {
        self.opcode().map(|opcode| opcode.info().format)
    }

    pub fn class(&self) -> Option<Class> {
        self.opcode().map(Opcode::class)
    }

    pub fn action(&self) -> Action {
        self.opcode().map_or(Action::Other, |opcode| opcode.info().action)
    }

    pub fn has_flag(&self, flags: Flags) -> bool {
        self.opcode().is_some_and(|opcode| opcode.has(flags))
    }

    /// The vector ALU modifiers; all are off in any other instruction.
    pub fn valu(&self) -> Valu {
        if let Fields::Valu(valu) = self.fields { valu } else { Valu::default() }
    }

    pub fn set_valu(&mut self, valu: Valu) {
        self.fields = if valu == Valu::default() { Fields::None } else { Fields::Valu(valu) };
    }

    /// The fields of a flat, global or scratch access.
    pub fn flat(&self) -> Flat {
        if let Fields::Flat(flat) = self.fields { flat } else { Flat::default() }
    }

    /// The first temporary that it defines.
    pub fn result(&self) -> Option<Temp> {
        self.definitions.first()?.temp()
    }

    /// The temporaries that it defines.
    pub fn results(&self) -> impl Iterator<Item = Temp> {
        self.definitions.iter().filter_map(|definition| definition.temp())
    }

    /// The temporaries that it reads, once for each operand.
    pub fn sources(&self) -> impl Iterator<Item = Temp> {
        self.operands.iter().filter_map(|operand| operand.temp())
    }

    /// Those of its sources that nothing reads afterwards, as liveness analysis has marked them.
    pub fn killed_sources(&self) -> impl Iterator<Item = Temp> {
        self.operands.iter().filter(|operand| operand.kill).filter_map(|operand| operand.temp())
    }

    /// The operands without the two masks of [`Attributes::SWITCHES_EXEC`].
    pub fn own_operands(&self) -> &[Operand] {
        let masks = if self.has(Attributes::SWITCHES_EXEC) { 2 } else { 0 };
        &self.operands[..self.operands.len() - masks]
    }

    /// The block that a machine branch goes to.
    pub fn target(&self) -> Option<BlockId> {
        if let Value::Label(block) = self.operands.first()?.value { Some(block) } else { None }
    }
}
