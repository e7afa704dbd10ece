//! The tessellation control shader that the driver supplies when a pipeline has none.

use core_pipeline::{Slot, Stage};
use core_session::{PassInfo, pass};

use crate::edit::for_each_vector;
use crate::{
    Access, Builder, Function, Intrinsic, Mode, ScalarType, Shader, Shape, Type, Variable,
};

pub static INFO: PassInfo = pass!(
    "create_passthrough_tcs",
    "Makes the tessellation control shader that a pipeline lacks: it copies the patch and sets default levels."
);

/// Each level's output, and the loose uniform that holds its default.
const LEVELS: [(&str, Slot, &str, u8); 2] = [
    ("gl_TessLevelOuter", Slot::TessLevelOuter, "gl_DefaultTessLevelOuter", 4),
    ("gl_TessLevelInner", Slot::TessLevelInner, "gl_DefaultTessLevelInner", 2),
];

/// Without loose uniforms the levels are all 1.
pub fn control_shader(evaluation: &Shader, vertices: u8, has_loose_uniforms: bool) -> Shader {
    let mut shader = Shader::new(Stage::TessControl, evaluation.trace.clone());
    shader.info.name = "passthrough".to_owned();
    shader.info.tess.vertices_out = vertices.into();
    let mut b = Builder::new(Function::new("main", Vec::new()), shader.trace.clone());
    b.set_origin(shader.trace.abi("passthrough tessellation control shader"));

    let vertex = b.simple(Intrinsic::LoadInvocationId, &[], Shape::WORD);
    for (_, input) in
        evaluation.variables.with_mode(Mode::ShaderIn).filter(|(_, var)| var.per_vertex)
    {
        let ends = [Mode::ShaderIn, Mode::ShaderOut].map(|mode| {
            let root = b.deref_var(shader.variables.add(Variable { mode, ..input.clone() }));
            b.deref_array(root, vertex)
        });
        for_each_vector(&mut b, input.io_type(), ends, &mut |b, [from, to], shape| {
            let value = b.load_deref(from, shape, Access::empty());
            b.store_deref(to, value, Access::empty());
        });
    }
    for (name, slot, default_name, count) in LEVELS {
        let mode = if has_loose_uniforms { Mode::Uniform } else { Mode::ShaderTemp };
        let initializer = Some(vec![1f32.to_bits().into(); count.into()]);
        let default = Variable {
            initializer,
            ..Variable::new(default_name, mode, Type::Vector(ScalarType::FLOAT, count))
        };
        let levels = b.load_var(shader.variables.add(default), Shape::new(count, 32));
        let ty = Type::array(Type::scalar(ScalarType::FLOAT), count.into(), None);
        let output = Variable {
            location: Some(slot),
            patch: true,
            compact: true,
            ..Variable::new(name, Mode::ShaderOut, ty.clone())
        };
        let root = b.deref_var(shader.variables.add(output));
        for (index, level) in (0..).zip(levels.scalars()) {
            let deref = b.deref_child(root, &ty, index);
            b.store_deref(deref, level, Access::empty());
        }
    }
    shader.add_function(b.finish());
    shader
}
