//! Supplies the tessellation control shader that a pipeline lacks.
//!
//! OpenGL allows an evaluation shader without a control shader, but the hardware runs both. The one
//! made here hands each vertex of the patch on unchanged, and sets the default tessellation levels.
//!
//! ```example create_passthrough_tcs
//! ...  // there is only a vertex and an evaluation shader
//! =>
//! shader: MESA_SHADER_TESS_CTRL
//! %0 = @load_invocation_id  // each invocation copies one vertex
//! %1 = deref_var &height  // the input
//! %2 = deref_array &(*%1)[%0]
//! %3 = deref_var &height#1  // the output
//! %4 = deref_array &(*%3)[%0]
//! %5 = @load_deref (%2)
//! @store_deref (%4, %5)
//! ```

use core_pipeline::{Pipeline, Slot, Stage};
use core_session::{Session, pass};
use core_source::Diagnostic;

use super::has_opengl_resources;
use crate::edit::copy_vectors;
use crate::pass::PipelinePass;
use crate::{
    Access, Builder, Function, Intrinsic, Mode, ScalarType, Shader, Shape, Type, Variable,
    Variables,
};

pub static PASS: PipelinePass = PipelinePass {
    info: pass!(
        "create_passthrough_tcs",
        "Makes the tessellation control shader that a pipeline lacks: it copies the patch and \
         sets default levels."
    ),
    run,
};

/// An array of tessellation levels.
struct Levels {
    name: &'static str,
    slot: Slot,
    count: u8,
    /// The variable that holds their defaults.
    default_name: &'static str,
}

const LEVELS: [Levels; 2] = [
    Levels {
        name: "gl_TessLevelOuter",
        slot: Slot::TessLevelOuter,
        count: 4,
        default_name: "gl_DefaultTessLevelOuter",
    },
    Levels {
        name: "gl_TessLevelInner",
        slot: Slot::TessLevelInner,
        count: 2,
        default_name: "gl_DefaultTessLevelInner",
    },
];

fn run(
    shaders: &mut Vec<Shader>,
    pipeline: &mut Pipeline,
    session: &mut Session,
) -> Result<(), Diagnostic> {
    let [vertex, evaluation, ..] = &shaders[..] else { return Ok(()) };
    if vertex.stage() != Stage::Vertex || evaluation.stage() != Stage::TessEval {
        return Ok(());
    }
    session.begin(&PASS.info);
    // Without loose uniforms nothing can set the defaults, so the levels stay 1.
    let defaults_mode =
        if has_opengl_resources(shaders, pipeline.api) { Mode::Uniform } else { Mode::ShaderTemp };
    let vertices = pipeline.state.patch_control_points.unwrap_or(1);
    let mut control = control_shader(evaluation, vertices, defaults_mode);
    session.finish_partly(&PASS.info, &mut control, true)?;
    shaders.insert(1, control);
    Ok(())
}

fn control_shader(evaluation: &Shader, vertices: u8, defaults_mode: Mode) -> Shader {
    let mut shader = Shader::new(Stage::TessControl, evaluation.trace.clone());
    shader.info.name = "passthrough".to_owned();
    shader.info.tess.vertices_out = vertices.into();
    let mut b = Builder::new(Function::new("main", Vec::new()), shader.trace.clone());
    b.set_origin(shader.trace.abi("passthrough tessellation control shader"));

    let vertex = b.simple(Intrinsic::LoadInvocationId, &[], Shape::WORD);
    for (_, input) in evaluation.variables.with_mode(Mode::ShaderIn) {
        if !input.per_vertex {
            continue;
        }
        let [from, to] = [Mode::ShaderIn, Mode::ShaderOut].map(|mode| {
            let var = shader.variables.add(Variable { mode, ..input.clone() });
            let root = b.deref_var(var);
            b.deref_array(root, vertex)
        });
        copy_vectors(&mut b, input.io_type(), from, to);
    }
    for levels in &LEVELS {
        store_default_levels(&mut b, &mut shader.variables, levels, defaults_mode);
    }
    shader.add_function(b.finish());
    shader
}

fn store_default_levels(b: &mut Builder, variables: &mut Variables, levels: &Levels, mode: Mode) {
    let vector = Type::Vector(ScalarType::FLOAT, levels.count);
    let mut defaults = Variable::new(levels.default_name, mode, vector);
    defaults.initializer = Some(vec![1f32.to_bits().into(); levels.count.into()]);
    let defaults = b.load_var(variables.add(defaults), Shape::new(levels.count, 32));

    let array = Type::array(Type::scalar(ScalarType::FLOAT), levels.count.into(), None);
    let output = variables.add(Variable {
        location: Some(levels.slot),
        patch: true,
        compact: true,
        ..Variable::new(levels.name, Mode::ShaderOut, array.clone())
    });
    let root = b.deref_var(output);
    for (index, level) in (0..).zip(defaults.scalars()) {
        let element = b.deref_child(root, &array, index);
        b.store_deref(element, level, Access::empty());
    }
}
