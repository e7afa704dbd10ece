//! Sends each instruction of a block to the file that translates it.

use nir::{Indices, Intrinsic, Shape};
use rspirv::spirv::Op;

use super::Translator;
use super::ray_query::effect_of;
use super::value::{Pointer, Val};
use crate::Result;
use crate::module::Inst;

const LAST_STREAM: u32 = 3;

impl Translator<'_, '_> {
    pub(super) fn instruction(&mut self, inst: &Inst) -> Result<()> {
        if self.variable_pointer_instruction(inst)? {
            return Ok(());
        }
        match inst.op {
            Op::CompositeConstructReplicateEXT => {
                let args = self.replicated(inst)?;
                self.instruction(&Inst { op: Op::CompositeConstruct, args: &args, ..*inst })
            }
            Op::Nop | Op::Line | Op::NoLine | Op::AssumeTrueKHR => Ok(()),
            // These are translated where they are used.
            Op::Undef | Op::ImageTexelPointer => Ok(()),
            Op::FunctionCall => self.call(inst),
            Op::SetMeshOutputsEXT => self.set_mesh_outputs(inst),
            Op::Store | Op::CopyMemory => self.store_instruction(inst),
            Op::ImageWrite => self.image_write(inst),
            Op::CooperativeMatrixStoreKHR => self.store_matrix(inst),
            Op::AtomicStore => self.atomic(inst).map(|_old_value| ()),
            Op::ControlBarrier | Op::MemoryBarrier => self.barrier_instruction(inst),
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
                self.interlock(inst.op == Op::BeginInvocationInterlockEXT);
                Ok(())
            }
            Op::DemoteToHelperInvocation => self.effect(Intrinsic::Demote, inst),
            Op::EmitVertex | Op::EmitStreamVertex => self.effect(Intrinsic::EmitVertex, inst),
            Op::EndPrimitive | Op::EndStreamPrimitive => self.effect(Intrinsic::EndPrimitive, inst),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended_instruction(inst),
            op if let Some(intrinsic) = effect_of(op) => self.ray_query_effect(intrinsic, inst),
            _ => {
                let value = self.result_of(inst)?;
                self.define(inst, value)
            }
        }
    }

    fn result_of(&mut self, inst: &Inst) -> Result<Val> {
        match inst.op {
            Op::Variable => self.declare_local(inst),
            Op::Load => self.load_instruction(inst),
            Op::Phi => {
                let variable = self.phi_variable(inst)?;
                self.load(&variable)
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst),
            Op::PtrAccessChain => self.address_chain(inst),
            Op::ArrayLength => Ok(Val::Vector(self.array_length(inst)?)),
            _ => self.computation(inst),
        }
    }

    /// Asks each group of instructions in turn.
    fn computation(&mut self, inst: &Inst) -> Result<Val> {
        let groups = [
            Self::cooperative,
            Self::composite,
            Self::alu,
            Self::matrix,
            Self::image,
            Self::atomic,
            Self::subgroup,
            Self::hardware,
            Self::ray_query,
            Self::integer_dot,
        ];
        for group in groups {
            if let Some(value) = group(self, inst)? {
                return Ok(value);
            }
        }
        Err(inst.unsupported())
    }

    fn extended_instruction(&mut self, inst: &Inst) -> Result<()> {
        let set = self.module.instruction_set(inst.arg(0))?;
        if set == "GLSL.std.450" {
            let value = self.glsl_std(inst)?;
            self.define(inst, value)
        } else if let Some(op) = features::AmdInstruction::find(&set, inst.arg(1)) {
            let value = self.amd(op, inst)?;
            self.define(inst, value)
        } else if set.starts_with("NonSemantic.") || set.ends_with("DebugInfo.100") {
            Ok(())
        } else {
            Err(inst.error(format!("the instruction set {set} is not supported")))
        }
    }

    fn declare_local(&mut self, inst: &Inst) -> Result<Val> {
        let name = self.module.name((inst.result, None));
        let ty = self.ty(self.pointee(inst.ty)?)?;
        let pointer = Pointer::to_variable(self.local(name, ty));
        if let Some(&initializer) = inst.args.get(1) {
            let value = self.data(initializer)?;
            self.store(&pointer, &value)?;
        }
        Ok(Val::Pointer(pointer))
    }

    /// An intrinsic with no operand but perhaps a geometry stream.
    fn effect(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<()> {
        let stream = inst.args.first().map_or(Ok(0), |&id| self.integer(id))?;
        if stream > LAST_STREAM {
            let message =
                format!("there is no geometry stream {stream}; the last is {LAST_STREAM}");
            return Err(inst.error(message));
        }
        let indices = Indices { stream: stream as u8, ..Indices::default() };
        self.b.intrinsic(intrinsic, &[], indices, Shape::NONE);
        Ok(())
    }
}
