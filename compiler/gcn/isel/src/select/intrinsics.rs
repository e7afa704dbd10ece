//! Sends each intrinsic to the code that selects it, and selects barriers, discards and
//! derivatives.

use aco::{Attributes, Barrier, Instruction, Opcode, Operand, Pseudo, Scope, Storage};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::Arg;
use nir::Intrinsic::*;
use nir::{Indices, MemoryModes};

use super::{Call, Selected, Selector, StageAbi, one};
use crate::emit::{Dwords, QuadLanes};

const STORAGE_OF_MODES: [(MemoryModes, Storage); 6] = [
    (MemoryModes::TASK_PAYLOAD, Storage::BUFFER),
    (MemoryModes::SSBO, Storage::BUFFER),
    (MemoryModes::GLOBAL, Storage::BUFFER),
    (MemoryModes::IMAGE, Storage::IMAGE),
    (MemoryModes::SHARED, Storage::SHARED),
    // The outputs that a control shader reads back are in LDS.
    (MemoryModes::SHADER_OUT, Storage::SHARED),
];

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, call: Call, abi: &mut dyn StageAbi) -> Selected {
        let uses_shading_rate =
            call.intrinsic == LoadFragShadingRate || call.indices.slot == Some(Slot::ShadingRate);
        if uses_shading_rate && !self.e.chip().has_variable_rate_shading {
            return Err(self.chip_lacks(call.instr.id, "variable-rate shading"));
        }
        if call.intrinsic == LoadFullyCovered && !self.e.chip().has_inner_coverage {
            return Err(self.chip_lacks(call.instr.id, "test for fully covered fragments"));
        }
        if call.intrinsic == LoadFullyCovered && self.shader.info.reads(LoadSampleMaskIn) {
            let what = "a shader that reads both its sample mask and whether it is fully covered";
            return Err(self.unsupported(call.instr.id, what));
        }
        if let Some(result) = abi.intrinsic(self, call) {
            return Ok(result);
        }
        Ok(match call.intrinsic {
            LoadUbo | LoadSsbo | StoreSsbo | SsboAtomic | SsboAtomicSwap | GetSsboSize => {
                self.buffer_access(call)?
            }
            LoadAccelerationStructure => self.load_acceleration_structure(call)?,
            BvhIntersectRay => self.ray_test(call),
            LoadPushConstant => self.load_push_constant(call),
            LoadConstant => self.load_constant(call),
            LoadShared | StoreShared | SharedAtomic | SharedAtomicSwap => {
                self.shared_access(call)?
            }
            LoadTaskPayload | StoreTaskPayload | TaskPayloadAtomic | TaskPayloadAtomicSwap => {
                self.payload_access(call)?
            }
            LoadScratch | StoreScratch => self.scratch_access(call),
            LoadGlobal | StoreGlobal | GlobalAtomic | GlobalAtomicSwap => {
                self.global_access(call)?
            }
            ImageLoad | ImageSparseLoad | ImageStore | ImageAtomic | ImageAtomicSwap
            | ImageSize | ImageSamples => self.image_access(call)?,
            ImageFragmentMask | ImageFragmentLoad if !self.e.chip().has_fmask => {
                return Err(self.chip_lacks(call.instr.id, "fragment masks"));
            }
            ImageFragmentMask | ImageFragmentLoad => self.image_access(call)?,
            CubeFace
            | ShaderClock
            | DeviceClock
            | BeginInvocationInterlock
            | EndInvocationInterlock => self.hardware_feature(call)?,
            // Outputs wait in registers, without phis, for the shader's end or its next vertex.
            StoreOutput if self.depth > 0 && !self.shader.stage().emits_vertices() => {
                let what = "a store_output inside a branch or a loop";
                return Err(self.unsupported(call.instr.id, what));
            }
            StoreOutput => {
                self.outputs.store(call.indices, &self.operands_or_undefined(call.src("value")));
                Dwords::new()
            }
            CmatMuladdAmd => self.matrix_product(call)?,
            LoadViewIndex => one(self.e.arg(Arg::ViewIndex)),
            nir::Intrinsic::Barrier => {
                abi.end_of_block(self.e);
                self.barrier(call.indices)
            }
            Demote | DemoteIf | Terminate | TerminateIf => self.discard(call),
            IsHelperInvocation => {
                let helpers = self.e.is_helper();
                one(self.e.note_mask(helpers))
            }
            // A quad's lanes are 0 and 1 in its upper row, and 2 and 3 below. A coarse derivative
            // is the same for all four, and a fine one is taken in each lane's own row or column.
            Ddx | DdxCoarse => self.derivative(call, [[0; 4], [1; 4]]),
            Ddy | DdyCoarse => self.derivative(call, [[0; 4], [2; 4]]),
            DdxFine => self.derivative(call, [[0, 0, 2, 2], [1, 1, 3, 3]]),
            DdyFine => self.derivative(call, [[0, 1, 0, 1], [2, 3, 2, 3]]),
            _ => {
                let Some(result) = self.subgroup_operation(call) else {
                    let stage = self.shader.stage().long_name();
                    let what = format!("{} in a {stage} shader", call.intrinsic.name());
                    return Err(self.unsupported(call.instr.id, &what));
                };
                if self.shader.info.fragment.require_full_quads || call.intrinsic == QuadVoteAny {
                    self.keep_helpers();
                }
                result
            }
        })
    }

    /// Makes helper lanes run at least up to here, with a barrier that orders nothing.
    fn keep_helpers(&mut self) {
        let mark = Instruction::new(Pseudo::Barrier(Barrier::default()), &[]);
        self.e.emit(mark.with(Attributes::NEEDS_WQM));
    }

    fn barrier(&mut self, indices: &Indices) -> Dwords {
        // The waves of a workgroup that has only one need not wait for each other.
        let invocations = self.shader.info.workgroup_size.map(|size| size.iter().product::<u32>());
        let stage = self.shader.stage();
        let has_other_waves = if stage.has_workgroups() {
            invocations.is_none_or(|count| count > self.e.wave_size())
        } else {
            stage.shares_outputs()
        };
        let scope = |scope| match scope {
            nir::Scope::None | nir::Scope::Invocation => Scope::Invocation,
            nir::Scope::Workgroup if has_other_waves => Scope::Workgroup,
            nir::Scope::Subgroup | nir::Scope::Workgroup => Scope::Subgroup,
            nir::Scope::QueueFamily | nir::Scope::Device => Scope::Device,
        };
        let ordered = STORAGE_OF_MODES.iter().filter(|(mode, _)| indices.modes.contains(*mode));
        let storage = ordered.map(|(_, storage)| *storage).collect();
        self.e.barrier(Barrier {
            storage,
            scope: scope(indices.memory_scope),
            exec_scope: scope(indices.execution_scope),
        });
        Dwords::new()
    }

    fn discard(&mut self, call: Call) -> Dwords {
        let condition = call.find("condition").map_or(Operand::c32(1), |src| self.operand(src));
        let mask = self.e.mask_of(condition);
        if matches!(call.intrinsic, Demote | DemoteIf) {
            self.e.demote_if(mask);
        } else {
            self.e.discard_if(mask);
        }
        Dwords::new()
    }

    /// The value in the second of `lanes` less that in the first.
    fn derivative(&mut self, call: Call, lanes: [QuadLanes; 2]) -> Dwords {
        let subtract =
            if call.instr.shape.bits == 16 { Opcode::v_sub_f16 } else { Opcode::v_sub_f32 };
        let value = self.operand(call.src("value"));
        one(self.e.quad_difference(subtract, value, lanes))
    }
}
