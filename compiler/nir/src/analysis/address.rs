//! Describes what a load or store touches, so that accesses can be compared.

use core_pipeline::Slot;

use crate::{Access, AluOp, BindingRef, Function, Indices, Instr, Intrinsic, Src};

/// Memory that only accesses of the same space can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Nothing writes it.
    ReadOnly,
    /// Storage buffers, global memory and texel buffers, which may be views of one another.
    Buffer,
    Shared,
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

/// A load or store of whole dwords.
#[derive(Clone, Copy)]
pub struct Address {
    pub stem: Stem,
    /// The constant term of the offset source.
    pub addend: i64,
    /// The first dword's distance from the stem, in bytes.
    pub start: i64,
    pub dwords: u8,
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
        LoadScratch | StoreScratch => (Space::Scratch, LoadScratch),
        LoadOutput | StoreOutput => (Space::Output, LoadOutput),
        LoadPerVertexOutput | StorePerVertexOutput => (Space::Output, LoadPerVertexOutput),
        _ => return None,
    })
}

impl Address {
    pub fn of(func: &Function, instr: &Instr) -> Option<Address> {
        let (intrinsic, &indices) = instr.intrinsic()?;
        let (space, load) = space_of(intrinsic)?;
        let (stored, srcs) = if intrinsic == load {
            (None, &instr.srcs[..])
        } else {
            (Some(instr.srcs[0]), &instr.srcs[1..])
        };
        let shape = stored.map_or(instr.shape, |value| func.shape(value));
        let is_masked = stored.is_some()
            && indices.slot.is_some()
            && u32::from(indices.write_mask) + 1 != 1 << shape.components;
        if shape.bits != 32
            || is_masked
            || indices.access.intersects(Access::VOLATILE | Access::COHERENT)
        {
            return None;
        }
        let (&offset, selector) = srcs.split_last()?;
        let operand =
            |src: &Src| func.constant(*src).map_or(Operand::Value(*src), Operand::Constant);
        let (root, addend) = if indices.slot.is_some() {
            (Some(offset).filter(|src| func.constant(*src) != Some(0)), 0)
        } else {
            split(func, offset)
        };
        let space =
            if indices.access.contains(Access::CAN_REORDER) { Space::ReadOnly } else { space };
        let (binding, slot, access) = (indices.binding_ref(), indices.slot, indices.access);
        let stem = Stem {
            load,
            space,
            binding,
            slot,
            access,
            selector: selector.first().map(operand),
            root,
        };
        let start = addend + i64::from(indices.base) + 4 * i64::from(indices.component);
        (start % 4 == 0).then_some(Address {
            stem,
            addend,
            start,
            dwords: shape.components,
            stored,
            indices,
        })
    }

    /// Where each dword starts.
    pub fn dword_offsets(&self) -> impl Iterator<Item = i64> + use<> {
        (self.start..).step_by(4).take(self.dwords.into())
    }
}

fn split(func: &Function, offset: Src) -> (Option<Src>, i64) {
    let (instr, signed) = (&func[offset.value], |src: Src| {
        func.constant(src).map(|value| crate::eval::to_signed(value, func.bits(src)))
    });
    let is_small = |addend: &i64| addend.unsigned_abs() < 1 << 30;
    if let Some(constant) = signed(offset)
        .filter(|constant| is_small(constant) && *constant >= 0 && instr.shape.bits == 32)
    {
        return (None, constant);
    }
    let is_sum = instr.alu() == Some(AluOp::Iadd) && instr.shape.components == 1;
    let term = |position: usize| {
        Some((Some(instr.srcs[1 - position]), signed(instr.srcs[position]).filter(is_small)?))
    };
    (0..2).filter(|_| is_sum).find_map(term).unwrap_or((Some(offset), 0))
}

impl Stem {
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
            Space::Shared | Space::Scratch => false,
        };
        self.space == other.space && !are_apart
    }
}

/// Whether an instruction that has no [`Address`] may touch writable memory, or orders accesses to it.
pub fn is_fence(instr: &Instr) -> bool {
    use Intrinsic::*;
    let Some((intrinsic, _)) = instr.intrinsic() else { return false };
    !instr.can_eliminate()
        || (!instr.can_reorder()
            && (space_of(intrinsic).is_some() || matches!(intrinsic, ImageLoad | ImageSparseLoad)))
}
