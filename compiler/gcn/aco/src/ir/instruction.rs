//! Instructions, and the questions that passes ask about them.

use core_listing::InstrId;
use gcn_isa::immediate::message;
use gcn_isa::{Action, Class, Extension, Fields, Flags, Format, Opcode, Reg, Valu};
use smallvec::SmallVec;

use super::{Definition, Operand, Pseudo, Temp, Value};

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
    /// Kinds of writable memory. Accesses to different kinds never touch the same bytes, except buffers and images.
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
        /// An access that is neither dropped nor moved past another, or a branch that stays however little it skips.
        const VOLATILE = 1 << 4;
        /// The last two operands are the exec masks to run it with and to go on with.
        const SWITCHES_EXEC = 1 << 5;
        /// Its constant is an offset into the constant data, which the assembler makes relative to the code.
        const RELOCATED = 1 << 6;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub id: InstrId,
    pub op: Op,
    pub definitions: SmallVec<[Definition; 2]>,
    /// Room for a fourth would make every instruction too large to move without a call to `memcpy`.
    pub operands: SmallVec<[Operand; 3]>,
    pub fields: Fields,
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

    pub fn has(&self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }

    pub fn is(&self, op: impl Into<Op>) -> bool {
        self.op == op.into()
    }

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

    /// Runs on the vector ALU; interpolation counts.
    pub fn is_valu(&self) -> bool {
        self.format().is_some_and(|format| format.is_valu() || format == Format::Vintrp)
    }

    pub fn is_salu(&self) -> bool {
        self.class() == Some(Class::Salu)
    }

    pub fn is_vmem(&self) -> bool {
        self.class() == Some(Class::Vmem)
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Pseudo(Pseudo::Phi | Pseudo::BooleanPhi | Pseudo::LinearPhi))
    }

    /// The vector ALU modifiers; all are off in any other instruction.
    pub fn valu(&self) -> Valu {
        if let Fields::Valu(valu) = self.fields { valu } else { Valu::default() }
    }

    pub fn set_valu(&mut self, valu: Valu) {
        self.fields = if valu == Valu::default() { Fields::None } else { Fields::Valu(valu) };
    }

    pub fn is_dpp(&self) -> bool {
        matches!(self.valu().extension, Extension::Dpp16(_) | Extension::Dpp8 { .. })
    }

    /// The first temporary that it defines.
    pub fn result(&self) -> Option<Temp> {
        self.definitions.first()?.temp()
    }

    pub fn results(&self) -> impl Iterator<Item = Temp> {
        self.definitions.iter().filter_map(|definition| definition.temp())
    }

    pub fn sources(&self) -> impl Iterator<Item = Temp> {
        self.operands.iter().filter_map(|operand| operand.temp())
    }

    /// The operands without the masks of [`Attributes::SWITCHES_EXEC`].
    pub fn own_operands(&self) -> &[Operand] {
        &self.operands[..self.operands.len() - 2 * usize::from(self.has(Attributes::SWITCHES_EXEC))]
    }

    pub fn writes_memory(&self) -> bool {
        matches!(self.action(), Action::Store(_) | Action::Atomic(_))
    }

    pub fn writes(&self, reg: Reg) -> bool {
        self.definitions.iter().any(|definition| definition.range().contains(&reg.0.into()))
    }

    pub fn reads(&self, reg: Reg) -> bool {
        self.operands.iter().any(|operand| operand.range().contains(&reg.0.into()))
    }

    pub fn writes_exec(&self) -> bool {
        self.definitions
            .iter()
            .any(|definition| matches!(definition.reg, Some(Reg::EXEC | Reg::EXEC_HI)))
    }

    /// Whether what it does depends on which lanes are active.
    pub fn depends_on_exec(&self) -> bool {
        let names_exec = || {
            self.operands
                .iter()
                .any(|operand| matches!(operand.reg, Some(Reg::EXEC | Reg::EXEC_HI)))
        };
        match self.op {
            Op::Machine(Opcode::v_readlane_b32 | Opcode::v_writelane_b32) => names_exec(),
            // A geometry message counts the active lanes, and the code after a long jump is unknown.
            Op::Machine(Opcode::s_sendmsg) => {
                matches!(self.fields, Fields::Imm(imm) if imm & 0xf == message::GS)
            }
            Op::Machine(Opcode::s_setpc_b64) => true,
            Op::Machine(opcode) => {
                let format = opcode.info().format;
                !(format.is_salu() || format == Format::Smem)
                    || opcode.has(Flags::WRITES_EXEC)
                    || names_exec()
            }
            Op::Pseudo(
                Pseudo::Discard | Pseudo::Demote | Pseudo::IsHelper | Pseudo::JumpToEpilog,
            ) => true,
            Op::Pseudo(Pseudo::Reduce(_)) => true,
            Op::Pseudo(_) => {
                self.definitions.iter().any(|definition| definition.class().is_vgpr())
                    || names_exec()
            }
        }
    }

    /// Whether a lane's result depends on other lanes, so that it means something else under another exec mask.
    pub fn crosses_lanes(&self) -> bool {
        use Opcode::*;
        match self.op {
            Op::Machine(ds_swizzle_b32 | ds_bpermute_b32 | ds_permute_b32 | v_writelane_b32) => {
                true
            }
            Op::Machine(v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32) => true,
            Op::Pseudo(Pseudo::Reduce(_) | Pseudo::Bpermute | Pseudo::IsHelper) => true,
            _ => {
                self.has_flag(Flags::SCALAR_RESULT)
                    || self.is_dpp()
                    || self.has(Attributes::NEEDS_WQM)
            }
        }
    }

    /// Whether it names a register that holds no temporary, other than by reading exec.
    pub fn uses_reserved_registers(&self) -> bool {
        let reserved = |operand: &Operand| {
            matches!(operand.value, Value::Register(_)) && operand.reg != Some(Reg::EXEC)
        };
        self.operands.iter().any(reserved)
            || self.definitions.iter().any(|definition| definition.temp().is_none())
    }

    /// Whether it must stay even if nothing reads its results.
    pub fn has_side_effects(&self) -> bool {
        self.definitions.is_empty()
            || self.definitions.iter().any(|definition| definition.temp().is_none())
            || self.writes_memory()
            || self.has(Attributes::VOLATILE)
            || matches!(self.op, Op::Pseudo(Pseudo::Start | Pseudo::InitScratch))
    }

    /// The operand that must share the first definition's registers, because the encoding names them only once.
    pub fn tied_operand(&self) -> Option<usize> {
        let info = self.opcode()?.info();
        let index = match info.format {
            _ if self.definitions.is_empty() => return None,
            _ if info.flags.contains(Flags::TIED) => info.srcs.len() - 1,
            Format::Mimg => 2,
            Format::Mubuf | Format::Mtbuf => 3,
            _ if info.flags.contains(Flags::MERGES) => info.srcs.len(),
            _ => return None,
        };
        self.own_operands().get(index)?.is_vgpr().then_some(index)
    }

    /// Whether results may be written while operands are still needed, so that they must not share registers.
    pub fn clobbers_early(&self) -> bool {
        match self.op {
            Op::Pseudo(
                Pseudo::Reduce(_) | Pseudo::Bpermute | Pseudo::Interpolate | Pseudo::InitScratch,
            ) => true,
            Op::Machine(opcode) => matches!(opcode, Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32),
            Op::Pseudo(_) => false,
        }
    }

    /// Whether it sets SCC to whether its 32-bit result is not zero.
    pub fn tests_its_result(&self) -> bool {
        use Opcode::*;
        matches!(
            self.opcode(),
            Some(
                s_and_b32
                    | s_or_b32
                    | s_xor_b32
                    | s_andn2_b32
                    | s_not_b32
                    | s_lshl_b32
                    | s_lshr_b32
                    | s_bfe_u32
            )
        )
    }

    /// The block that a machine branch goes to.
    pub fn target(&self) -> Option<super::BlockId> {
        if let Value::Label(block) = self.operands.first()?.value { Some(block) } else { None }
    }
}
