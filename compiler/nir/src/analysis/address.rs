//! Describes what a load or store touches, so that accesses can be compared.
//!
//! An [`Address`] is a [`Stem`] plus a constant. For `data[i + 1]`, the stem is the buffer and the
//! offset `4 * i`, and the constant is 4. Accesses with one stem can be told apart exactly. Of two
//! stems, [`Stem::may_overlap`] can only say whether they may meet.

use core_pipeline::Slot;

use crate::{Access, AluOp, BindingRef, Function, Indices, Instr, Intrinsic, Src, eval};

/// A larger constant stays part of the root, which keeps sums of constants far from wrapping round.
const MAX_ADDEND: u64 = 1 << 30;

/// Memory that only accesses of the same space can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Nothing writes it.
    ReadOnly,
    /// Storage buffers, global memory and texel buffers, which may be views of one another.
    Buffer,
    Shared,
    Payload,
    Scratch,
    Output,
}

/// Everything about an address but a constant. Accesses with one stem are a known distance apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stem {
    /// The intrinsic that loads from here.
    pub load: Intrinsic,
    pub space: Space,
    pub binding: BindingRef,
    pub slot: Option<Slot>,
    pub access: Access,
    /// The descriptor's element, the vertex or the barycentrics.
    pub selector: Option<Operand>,
    /// The offset or address without its constant term; `None` if that is all there is.
    pub root: Option<Src>,
}

/// Equal constants are one operand, wherever they are defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Constant(u64),
    Value(Src),
}

/// A load or store of whole dwords, or of one small scalar.
#[derive(Clone, Copy)]
pub struct Address {
    pub stem: Stem,
    /// The constant term of the offset source.
    pub addend: i64,
    /// The first dword's distance from the stem, in bytes.
    pub start: i64,
    /// Or 1, for a small scalar.
    pub dwords: u8,
    /// The size of each component: 8, 16 or 32.
    pub bits: u8,
    /// The value that a store writes; `None` for a load.
    pub stored: Option<Src>,
    pub indices: Indices,
}

/// The space that an intrinsic reads or writes, and the plain load from there.
fn space_of(intrinsic: Intrinsic) -> Option<(Space, Intrinsic)> {
    use Intrinsic::*;
    Some(match intrinsic {
        LoadUbo | LoadPushConstant | LoadConstant => (Space::ReadOnly, intrinsic),
        LoadInput | LoadInterpolatedInput | LoadPerVertexInput => (Space::ReadOnly, intrinsic),
        LoadSsbo | StoreSsbo => (Space::Buffer, LoadSsbo),
        LoadGlobal | StoreGlobal => (Space::Buffer, LoadGlobal),
        LoadShared | StoreShared => (Space::Shared, LoadShared),
        LoadTaskPayload | StoreTaskPayload => (Space::Payload, LoadTaskPayload),
        LoadScratch | StoreScratch => (Space::Scratch, LoadScratch),
        LoadOutput | StoreOutput => (Space::Output, LoadOutput),
        LoadPerVertexOutput | StorePerVertexOutput => (Space::Output, LoadPerVertexOutput),
        LoadPerPrimitiveOutput | StorePerPrimitiveOutput => (Space::Output, LoadPerPrimitiveOutput),
        _ => return None,
    })
}

impl Address {
    /// Like [`Address::of_any_size`], for accesses of whole dwords alone.
    pub fn of(func: &Function, instr: &Instr) -> Option<Address> {
        Address::of_any_size(func, instr).filter(|address| !address.is_small())
    }

    /// `None` for any other instruction, and for an access that must stay exactly as it is.
    pub fn of_any_size(func: &Function, instr: &Instr) -> Option<Address> {
        let (intrinsic, &indices) = instr.intrinsic()?;
        let (mut space, load) = space_of(intrinsic)?;
        if indices.access.intersects(Access::VOLATILE | Access::COHERENT) {
            return None;
        }
        if indices.access.contains(Access::CAN_REORDER) {
            space = Space::ReadOnly;
        }

        // A store has its value first, and then the sources that the load has.
        let mut srcs = &instr.srcs[..];
        let stored = if intrinsic == load { None } else { srcs.split_off_first().copied() };
        let shape = stored.map_or(instr.shape, |value| func.shape(value));
        let is_io = indices.slot.is_some();
        let is_masked =
            stored.is_some() && is_io && u32::from(indices.write_mask) + 1 != 1 << shape.components;
        if !matches!(shape.bits, 8 | 16 | 32) || is_masked {
            return None;
        }

        let (&offset, selector) = srcs.split_last()?;
        let (root, addend) = if !is_io {
            split_offset(func, offset)
        } else if func.constant(offset) == Some(0) {
            (None, 0)
        } else {
            // This offset counts slots, so no part of it can be added to bytes.
            (Some(offset), 0)
        };
        let start = addend + i64::from(indices.base) + 4 * i64::from(indices.component);
        if start % i64::from(shape.bits / 8) != 0 {
            return None;
        }
        let operand =
            |src: &Src| func.constant(*src).map_or(Operand::Value(*src), Operand::Constant);
        let stem = Stem {
            load,
            space,
            binding: indices.binding_ref(),
            slot: indices.slot,
            access: indices.access,
            selector: selector.first().map(operand),
            root,
        };
        Some(Address {
            stem,
            addend,
            start,
            dwords: shape.components,
            bits: shape.bits,
            stored,
            indices,
        })
    }

    pub fn is_small(&self) -> bool {
        self.bits < 32
    }

    pub fn is_store(&self) -> bool {
        self.stored.is_some()
    }

    /// Where each dword starts.
    pub fn dword_offsets(&self) -> impl Iterator<Item = i64> + use<> {
        (self.start..).step_by(4).take(self.dwords.into())
    }
}

/// An offset as a root, if it has one, plus a constant.
fn split_offset(func: &Function, offset: Src) -> (Option<Src>, i64) {
    let small_constant = |src: Src| {
        let constant = eval::to_signed(func.constant(src)?, func.bits(src));
        (constant.unsigned_abs() < MAX_ADDEND).then_some(constant)
    };
    let instr = &func[offset.value];
    if let Some(constant) = small_constant(offset)
        && constant >= 0
        && instr.shape.bits == 32
    {
        return (None, constant);
    }
    if instr.alu() == Some(AluOp::Iadd) && instr.shape.components == 1 {
        if let Some(addend) = small_constant(instr.srcs[0]) {
            return (Some(instr.srcs[1]), addend);
        }
        if let Some(addend) = small_constant(instr.srcs[1]) {
            return (Some(instr.srcs[0]), addend);
        }
    }
    (Some(offset), 0)
}

impl Stem {
    /// Whether the address is known only when the shader runs.
    pub fn is_dynamic(&self) -> bool {
        self.root.is_some() || matches!(self.selector, Some(Operand::Value(_)))
    }

    /// Whether two different stems may reach the same bytes.
    pub fn may_overlap(&self, other: &Stem) -> bool {
        let are_apart = match self.space {
            Space::ReadOnly => true,
            Space::Buffer => {
                let are_two_buffers = self.load == Intrinsic::LoadSsbo
                    && other.load == self.load
                    && self.binding != other.binding;
                are_two_buffers && (self.access | other.access).contains(Access::RESTRICT)
            }
            Space::Output => self.slot != other.slot && self.root.is_none() && other.root.is_none(),
            Space::Shared | Space::Payload | Space::Scratch => false,
        };
        self.space == other.space && !are_apart
    }
}

/// Whether an instruction that has no [`Address`] may touch writable memory, or orders accesses to
/// it.
pub fn is_fence(instr: &Instr) -> bool {
    use Intrinsic::*;
    let Some((intrinsic, _)) = instr.intrinsic() else { return false };
    let has_side_effect = !instr.can_eliminate();
    let reads_memory =
        space_of(intrinsic).is_some() || matches!(intrinsic, ImageLoad | ImageSparseLoad);
    has_side_effect || (reads_memory && !instr.can_reorder())
}
