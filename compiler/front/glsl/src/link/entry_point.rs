//! Describes a linked stage in the terms of the lowering, which knows nothing of GLSL's defaults.

use core_pipeline::Stage;
use hir::{
    EntryPoint, FunctionId, Key, Program, Storage, Value, Variable, VariableId, WorkgroupAxis,
};
use rspirv::spirv::{BuiltIn, ExecutionMode as Mode};

use crate::builtin::variables::has_reserved_name;
use crate::shader::Shader;

pub fn describe(program: &Program, shader: Shader, main: FunctionId) -> EntryPoint {
    let mut declared: Vec<VariableId> = shader.globals.clone();
    declared.retain(|&id| is_always_declared(&program[id]));
    let workgroup = [0, 1, 2].map(|axis| WorkgroupAxis {
        size: shader.input_layout.number(Key::LocalSize(axis)).unwrap_or(1),
        constant_id: shader.input_layout.number(Key::LocalSizeId(axis)),
    });
    let mut flags = given_modes(program, &shader);
    if declared.iter().any(|&id| program[id].qualifiers.layout.has(Key::XfbBuffer)) {
        flags.push(Mode::Xfb);
    }
    add_implied_modes(program, &shader, &mut flags);
    let mut modes: Vec<_> = flags.into_iter().map(|mode| (mode, Vec::new())).collect();
    let count_of = |key| Vec::from_iter(shader.output_layout.number(key));
    match shader.stage {
        Stage::TessControl => modes.push((Mode::OutputVertices, count_of(Key::Vertices))),
        Stage::Geometry => {
            let invocations = shader.input_layout.number(Key::Invocations).unwrap_or(1);
            modes.push((Mode::Invocations, vec![invocations]));
            modes.push((Mode::OutputVertices, count_of(Key::MaxVertices)));
        }
        Stage::Mesh => {
            modes.push((Mode::OutputVertices, count_of(Key::MaxVertices)));
            modes.push((Mode::OutputPrimitivesEXT, count_of(Key::MaxPrimitives)));
        }
        _ => {}
    }
    if shader.stage.has_workgroups() {
        modes.push((Mode::LocalSize, workgroup.map(|axis| axis.size).to_vec()));
    }
    let Shader { stage, language, span, initializers, .. } = shader;
    EntryPoint {
        stage,
        api: language.api,
        language: None,
        span,
        main,
        initializers,
        declared,
        modes,
        workgroup,
    }
}

/// The user's whole interface is declared, used or not, so that a test or a driver finds it by
/// name.
fn is_always_declared(variable: &Variable) -> bool {
    let layout = &variable.qualifiers.layout;
    if variable.storage == Storage::Global {
        return layout.has(Key::ConstantId);
    }
    let is_users = !has_reserved_name(variable) || layout.has(Key::XfbBuffer);
    // An unused input or output has no location if none was left for it.
    let has_room = !variable.storage.is_io() || variable.is_used || layout.has(Key::Location);
    is_users && has_room
}

/// The modes that the source names, in layouts and attributes.
fn given_modes(program: &Program, shader: &Shader) -> Vec<Mode> {
    let mut settings: Vec<_> = shader.input_layout.settings.iter().collect();
    // `gl_FragCoord` and `gl_FragDepth` carry modes of the whole stage.
    for builtin in shader.variables(program).filter(|variable| variable.builtin.is_some()) {
        settings.extend(&builtin.qualifiers.layout.settings);
    }
    let mut modes = Vec::new();
    for setting in settings {
        if let Value::Mode(mode) = setting.value {
            modes.push(mode);
        }
    }
    match shader.output_layout.mode(Key::Primitive) {
        // These three words are read as input modes wherever they stand.
        Some(Mode::InputPoints) => modes.push(Mode::OutputPoints),
        Some(Mode::InputLines) => modes.push(Mode::OutputLinesEXT),
        Some(Mode::Triangles) => modes.push(Mode::OutputTrianglesEXT),
        Some(mode) => modes.push(mode),
        None => {}
    }
    modes.extend(&shader.modes);
    modes
}

/// Adds what SPIR-V must be told, and GLSL takes for granted.
fn add_implied_modes(program: &Program, shader: &Shader, modes: &mut Vec<Mode>) {
    let layout = &shader.input_layout;
    match shader.stage {
        Stage::TessEval => {
            if !layout.has(Key::Spacing) {
                modes.push(Mode::SpacingEqual);
            }
            if !layout.has(Key::Winding) {
                modes.push(Mode::VertexOrderCcw);
            }
        }
        Stage::Fragment => {
            if !modes.contains(&Mode::OriginUpperLeft) {
                let is_vulkan = shader.language.is_vulkan();
                modes.push(if is_vulkan { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft });
            }
            if layout.has(Key::PostDepthCoverage) {
                modes.push(Mode::EarlyFragmentTests);
            }
            let uses =
                |builtin| shader.variables(program).any(|it| it.is_used && it.is_builtin(builtin));
            if uses(BuiltIn::FragDepth) {
                modes.push(Mode::DepthReplacing);
            }
            if uses(BuiltIn::FragStencilRefEXT) {
                modes.push(Mode::StencilRefReplacingEXT);
            }
        }
        _ => {}
    }
}
