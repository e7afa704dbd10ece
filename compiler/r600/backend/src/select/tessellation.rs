//! Tessellation: the three stages pass their data through LDS, as [`Patches`] lays it out, and the
//! control shader ends by handing the levels to the tessellator.

use core_pipeline::executable::r600::{Domain, Spacing, SystemValue, Tessellation};
use core_pipeline::{Slot, Stage};
use nir::{Indices, Intrinsic, TessDomain, TessSpacing};
use r600_isa::{Fetch, Gds};

use super::Selector;
use super::emit::{Selected, Vector, vector};
use super::lds::LdsAddress;
use super::links::{Patches, SLOT_BYTES};
use crate::ir::{End, Op, Spaces, Src};

const LEVELS: [Slot; 2] = [Slot::TessLevelOuter, Slot::TessLevelInner];

/// An input or output of a tessellation stage.
#[derive(Clone, Copy)]
pub struct PatchAccess {
    /// Of the control shader's input patch, rather than its output patch.
    pub is_input: bool,
    /// `None` for a per-patch slot.
    pub vertex: Option<nir::Src>,
    pub slot_offset: nir::Src,
}

/// Whether the levels must be collected in LDS, because some invocation may set them and another
/// not.
pub fn levels_need_lds(shader: &nir::Shader) -> bool {
    let function = shader.main();
    let mut nested = function.body.inner_regions().flat_map(|inner| function.intrinsics_in(inner));
    let sets_conditionally = nested.any(|(_, intrinsic, indices)| {
        intrinsic == Intrinsic::StoreOutput
            && indices.slot.is_some_and(|slot| LEVELS.contains(&slot))
    });
    sets_conditionally || LEVELS.iter().any(|slot| shader.info.outputs_read.contains_key(slot))
}

impl<'a> Selector<'a> {
    pub(super) fn patches(&self) -> Selected<&'a Patches> {
        self.links
            .patches
            .as_ref()
            .ok_or_else(|| self.out.internal_error("a patch is used outside tessellation"))
    }

    /// The end of the vertex shader.
    pub(super) fn write_patch_inputs(&mut self) -> Selected {
        self.out.because("outputs go to the tessellation control shader through LDS");
        let patches = self.patches()?;
        let vertex = self.out.system_value(SystemValue::RelativeVertexId);
        for (&slot, &data) in &self.outputs {
            let Some(offset) = patches.input.offset(slot) else { continue };
            for (half, words) in (0..).zip(data.chunks(2)) {
                let start = Src::int(patches.inputs_start() + offset + 8 * half);
                let varying = self.out.multiply_add(vertex, patches.input.bytes(), start);
                self.out
                    .write_lds(LdsAddress { varying, constant: 0 }, vector(words.iter().copied()));
            }
        }
        Ok(())
    }

    /// Where the lane's patch starts, within the inputs or the outputs.
    fn patch_start(&mut self, stride: u32) -> Src {
        let patch = self.out.system_value(SystemValue::RelativePatchId);
        self.out.multiply_add(patch, stride, Src::ZERO)
    }

    /// Adds `index * stride`, to the constant part if it can.
    fn add_index(&mut self, address: &mut LdsAddress, index: nir::Src, stride: u32) {
        let index = self.src(index);
        if let Some(index) = index.constant() {
            address.constant = address.constant.wrapping_add(index.wrapping_mul(stride));
        } else {
            address.varying = self.out.multiply_add(index, stride, address.varying);
        }
    }

    fn patch_address(&mut self, access: PatchAccess, slot: Slot) -> Selected<LdsAddress> {
        let patches = self.patches()?;
        let (item, stride, start) = match access {
            PatchAccess { is_input: true, .. } => {
                (&patches.input, patches.input_stride(), patches.inputs_start())
            }
            PatchAccess { vertex: Some(_), .. } => (&patches.output, patches.output_stride(), 0),
            _ => (&patches.per_patch, patches.output_stride(), patches.per_patch_offset()),
        };
        let mut address = LdsAddress {
            varying: self.patch_start(stride),
            constant: start + item.offset(slot).unwrap_or(0),
        };
        if let Some(vertex) = access.vertex {
            self.add_index(&mut address, vertex, item.bytes());
        }
        self.add_index(&mut address, access.slot_offset, SLOT_BYTES);
        Ok(address)
    }

    /// The components in `mask` of a slot.
    pub(super) fn load_from_patch(
        &mut self,
        access: PatchAccess,
        indices: &Indices,
        mut mask: u8,
        is_own: bool,
    ) -> Selected<Vector> {
        let slot = self.slot(indices)?;
        if !is_own {
            // A variable index may pick any slot of the range. What the stage before writes in none
            // is zero.
            let mut provided = 0;
            for offset in 0..indices.range.max(1) {
                provided |= self.links.provided(self.shader.stage(), slot.offset(offset));
            }
            mask &= provided;
        }
        let address = self.patch_address(access, slot)?;
        Ok(self.out.read_lds(address, mask).map(Src::or_zero))
    }

    pub(super) fn store_to_patch(
        &mut self,
        access: PatchAccess,
        indices: &Indices,
        value: nir::Src,
    ) -> Selected {
        let slot = self.slot(indices)?;
        let data = self.stored(value, indices);
        if LEVELS.contains(&slot) && !self.levels_in_lds {
            self.hold_output(slot, data);
            // They go to LDS as well only if the evaluation shader may read them.
            if let Some(next) = self.links.shader(Stage::TessEval)
                && !next.info.inputs_read.contains_key(&slot)
            {
                return Ok(());
            }
        }
        let address = self.patch_address(access, slot)?;
        self.out.write_lds(address, data);
        Ok(())
    }

    fn describe_tessellation(&mut self, patches: &Patches) -> Domain {
        let info = self.shader.info.tess;
        let domain = match info.domain {
            Some(TessDomain::Quads) => Domain::Quads,
            Some(TessDomain::Isolines) => Domain::Isolines,
            Some(TessDomain::Triangles) | None => Domain::Triangles,
        };
        let spacing = match info.spacing {
            Some(TessSpacing::FractionalEven) => Spacing::FractionalEven,
            Some(TessSpacing::FractionalOdd) => Spacing::FractionalOdd,
            Some(TessSpacing::Equal) | None => Spacing::Equal,
        };
        self.out.program.config.tessellation = Some(Tessellation {
            domain,
            spacing,
            counter_clockwise: info.ccw.unwrap_or(true),
            point_mode: info.point_mode,
            vertices_out: patches.vertices_out,
            patches_per_group: patches.per_group,
        });
        domain
    }

    /// The end of the control shader.
    pub(super) fn write_tess_factors(&mut self) -> Selected {
        self.out.because("the tessellation levels go to the tessellator");
        let patches = self.patches()?;
        // The components of the outer and the inner levels, in the order in which the tessellator
        // takes them.
        let order: [&[usize]; 2] = match self.describe_tessellation(patches) {
            Domain::Triangles => [&[0, 1, 2], &[0]],
            Domain::Quads => [&[0, 1, 2, 3], &[0, 1]],
            Domain::Isolines => [&[1, 0], &[]],
        };
        if !self.levels_in_lds {
            self.send_levels(order);
            return Ok(());
        }
        // The first invocation of each patch reads them back for the tessellator.
        let invocation = self.out.system_value(SystemValue::InvocationId);
        self.out.begin_if(invocation, true);
        for (slot, components) in LEVELS.into_iter().zip(order) {
            let written = self.shader.info.outputs_written.get(&slot).copied().unwrap_or(0);
            let wanted = (1 << components.len()) - 1;
            let address = LdsAddress {
                varying: self.patch_start(patches.output_stride()),
                constant: patches.per_patch_offset() + patches.per_patch.offset(slot).unwrap_or(0),
            };
            let levels = self.out.read_lds(address, written & wanted);
            self.outputs.insert(slot, levels);
        }
        self.send_levels(order);
        self.out.end_block(End::Merge);
        Ok(())
    }

    /// Writes the patch's levels to the tessellator's buffer, a word each.
    fn send_levels(&mut self, order: [&[usize]; 2]) {
        let mut levels = Vec::new();
        for (slot, components) in LEVELS.into_iter().zip(order) {
            let written = self.outputs.get(&slot).copied().unwrap_or_default();
            levels.extend(components.iter().map(|&component| written[component].or_zero()));
        }
        let patch = self.out.system_value(SystemValue::RelativePatchId);
        let base = self.out.system_value(SystemValue::TessFactorBase);
        let start = self.out.multiply_add(patch, 4 * levels.len() as u32, base);
        for (level, offset) in levels.into_iter().zip((0..).step_by(4)) {
            let operand = [self.out.add_constant(start, offset), level, Src::ZERO];
            let write = Fetch::Gds(Gds { tess_factor: true, ..Gds::default() });
            self.out.emit(Op::Fetch(write), &[], &operand).writes = Spaces::OUTPUT;
        }
    }
}
