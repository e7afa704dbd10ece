//! Reads the nodes of an acceleration structure, whose layout is in [`core_pipeline::bvh`].

use core_pipeline::bvh::{self, boxes, triangle};

use crate::{Access, AluOp, BaseType, Builder, Indices, Intrinsic, Shape, Src, VEC4_BYTES};

const VEC3: Shape = Shape::new(3, 32);

/// Dwords at `offset` from an address. Nothing writes a structure while shaders walk it.
pub fn load(b: &mut Builder, address: Src, offset: u32, shape: Shape) -> Src {
    load_aligned(b, address, offset, shape, VEC4_BYTES)
}

fn load_aligned(b: &mut Builder, address: Src, offset: u32, shape: Shape, align_mul: u32) -> Src {
    let indices = Indices {
        base: offset,
        access: Access::NON_WRITEABLE | Access::CAN_REORDER,
        align_mul,
        align_offset: offset % align_mul,
        ..Indices::default()
    };
    b.intrinsic(Intrinsic::LoadGlobal, &[address], indices, shape)
}

/// The pointer to the node that has this id in a tree.
pub fn pointer(b: &mut Builder, tree: Src, id: Src) -> Src {
    let id = b.resize(id, BaseType::Uint, 64);
    b.iadd(tree, id)
}

/// Where the node starts that a pointer names.
pub fn address(b: &mut Builder, pointer: Src) -> Src {
    let without_kind = b.alu_imm(AluOp::Iand, pointer, !i64::from(bvh::KIND_MASK));
    root_address(b, without_kind)
}

/// The same for a tree's pointer, which has no kind.
fn root_address(b: &mut Builder, tree: Src) -> Src {
    let low_bits = b.alu_imm(AluOp::Ishl, tree, bvh::POINTER_SHIFT.into());
    // The driver keeps memory in the upper half of the address space, where these bits are all set.
    b.alu_imm(AluOp::Ior, low_bits, !bvh::ADDRESS_MASK as i64)
}

/// The id of a node's parent, which for the root is [`bvh::NO_NODE`].
pub fn parent(b: &mut Builder, tree: Src, id: Src) -> Src {
    let ids_per_entry = bvh::NODE_ALIGNMENT >> bvh::POINTER_SHIFT;
    let entry = b.alu_imm(AluOp::Ushr, id, ids_per_entry.ilog2().into());
    let distance = b.alu_imm(AluOp::Imul, entry, bvh::PARENT_BYTES.into());
    let distance = b.alu_imm(AluOp::Iadd, distance, bvh::PARENT_BYTES.into());
    let distance = b.resize(distance, BaseType::Uint, 64);
    let root = root_address(b, tree);
    let address = b.isub(root, distance);
    load_aligned(b, address, 0, Shape::WORD, bvh::PARENT_BYTES)
}

pub fn vertex(b: &mut Builder, triangle: Src, index: u8) -> Src {
    load(b, triangle, u32::from(index) * triangle::VERTEX_STRIDE, VEC3)
}

/// The least and the greatest corner of the box around a child.
pub fn bounds(b: &mut Builder, node: Src, child: u8) -> [Src; 2] {
    let least = boxes::BOUNDS + u32::from(child) * boxes::BOUNDS_STRIDE;
    [least, least + VEC3.bytes()].map(|offset| load(b, node, offset, VEC3))
}

/// One of an instance's two matrices, by its rows. Its last column is the translation.
pub struct Transform([Src; 3]);

impl Transform {
    pub fn load(b: &mut Builder, instance: Src, offset: u32) -> Transform {
        let row = |index: u32| load(b, instance, offset + index * VEC4_BYTES, Shape::new(4, 32));
        Transform([0, 1, 2].map(row))
    }

    pub fn column(&self, b: &mut Builder, index: u8) -> Src {
        b.vec(&self.0.map(|row| row.channel(index)))
    }

    pub fn of_point(&self, b: &mut Builder, point: Src) -> Src {
        let translation = self.column(b, 3);
        self.add_columns(b, translation, point, 0)
    }

    pub fn of_direction(&self, b: &mut Builder, direction: Src) -> Src {
        let first = self.column(b, 0);
        let first = b.fmul(first, direction.channel(0));
        self.add_columns(b, first, direction, 1)
    }

    /// Adds each column from `first` on, weighted by that component of the vector.
    fn add_columns(&self, b: &mut Builder, mut sum: Src, vector: Src, first: u8) -> Src {
        for index in first..3 {
            let column = self.column(b, index);
            sum = b.multiply_add(column, vector.channel(index), sum);
        }
        sum
    }
}
