//! The instructions and execution modes of task and mesh shaders.
//!
//! `OpEmitMeshTasksEXT` ends its invocation, even in a function that was called. NIR can only
//! return from one function at a time, so a flag tells each caller to return too.

use core_pipeline::Stage;
use nir::{Intrinsic, Jump, Mode, Primitive, ScalarType, Shape, Type, VarId, Variable};
use rspirv::spirv::{ExecutionMode, Op};

use super::Translator;
use crate::Result;
use crate::module::Inst;

impl Translator<'_, '_> {
    /// Says whether it was one of the modes that give a meshlet's shape.
    pub(super) fn apply_mesh_mode(&mut self, mode: ExecutionMode, inst: &Inst) -> bool {
        if self.shader.stage() != Stage::Mesh {
            return false;
        }
        let mesh = &mut self.shader.info.mesh;
        match mode {
            ExecutionMode::OutputVertices => mesh.max_vertices = inst.arg(2),
            ExecutionMode::OutputPrimitivesEXT => mesh.max_primitives = inst.arg(2),
            ExecutionMode::OutputPoints => mesh.primitive = Some(Primitive::Points),
            ExecutionMode::OutputLinesEXT => mesh.primitive = Some(Primitive::Lines),
            ExecutionMode::OutputTrianglesEXT => mesh.primitive = Some(Primitive::Triangles),
            _ => return false,
        }
        true
    }

    pub(super) fn set_mesh_outputs(&mut self, inst: &Inst) -> Result<()> {
        let counts = [self.word(inst.arg(0))?, self.word(inst.arg(1))?];
        self.b.simple(Intrinsic::SetVertexAndPrimitiveCount, &counts, Shape::NONE);
        Ok(())
    }

    /// All but the return. The last operand names the payload, of which a shader has only one.
    pub(super) fn emit_mesh_tasks(&mut self, inst: &Inst) -> Result<()> {
        let extents = [self.word(inst.arg(0))?, self.word(inst.arg(1))?, self.word(inst.arg(2))?];
        let size = self.b.vec(&extents);
        self.b.simple(Intrinsic::LaunchMeshWorkgroups, &[size], Shape::NONE);
        if let Some(flag) = self.has_launched {
            let yes = self.b.boolean(true);
            self.b.store_var(flag, yes);
        }
        Ok(())
    }

    /// Declares the flag, if a function other than the entry point launches workgroups.
    pub(super) fn declare_launch_flag(&mut self) -> Option<VarId> {
        let mut function = None;
        let mut is_needed = false;
        for inst in &self.module.insts {
            if inst.op == Op::Function {
                function = Some(inst.result);
            }
            is_needed |=
                inst.op == Op::EmitMeshTasksEXT && function != Some(self.entry_point.function());
        }
        (is_needed && self.shader.stage() == Stage::Task).then(|| {
            let flag = Variable::new("launched", Mode::ShaderTemp, Type::scalar(ScalarType::BOOL));
            self.shader.variables.add(Variable { initializer: Some(vec![0]), ..flag })
        })
    }

    /// What follows a call.
    pub(super) fn return_if_launched(&mut self) {
        if let Some(flag) = self.has_launched {
            let has_launched = self.b.load_var(flag, Shape::BOOL);
            self.b.jump_if(has_launched, Jump::Return, &[]);
        }
    }
}
