//! The `[require]` section and the shaders' sections.

use std::collections::BTreeSet;

use core_pipeline::{ScalarKind, Slot, Stage};
use core_session::Session;
use core_source::Diagnostic;
use glsl::{OpenGlText, Version};
use inputs::Front;
use nir::{BaseType, Interpolation, Mode, Shader, Type, Variable};
use run_data::RunRequest;
use sim::Result;

use crate::type_names::type_name;

/// GLSL has several extensions whose names start so, and the API has this one for them all.
const SUBGROUPS: &str = "GL_KHR_shader_subgroup";

pub fn sections(front: &Front, request: &RunRequest) -> Result<String> {
    let mut texts = front.opengl_texts(&request.options);
    texts.sort_by_key(|(stage, _)| *stage);
    let Some((_, newest)) = texts.iter().max_by_key(|(_, text)| text.version.number) else {
        return Err(Diagnostic::error("there is no shader to export"));
    };
    runner::check_first_stage(front)?;

    let mut sections = format!("[require]\n{}\n", required_version(newest));
    // A driver that lacks an extension then skips the test.
    for extension in required_extensions(&texts) {
        sections += &format!("{extension}\n");
    }
    let [width, height] = request.inputs.size;
    sections += &format!("SIZE {width} {height}\n\n");

    if let [(Stage::Fragment, _), ..] = texts[..] {
        // Linking gives OpenGL's own inputs, such as `gl_Color`, their slots.
        let linked = compile::link(front, &mut Session::new(request.target, &request.options))?;
        sections += &vertex_shader_for(&linked.shaders[0], newest)?;
    }
    for (stage, OpenGlText { text, .. }) in &texts {
        // A line that starts with `[` would start a section.
        let text = text.replace("\n[", "\n [");
        sections += &format!("[{} shader]\n{}\n\n", stage.long_name(), text.trim());
    }
    Ok(sections)
}

fn required_version(text: &OpenGlText) -> String {
    let Version { number, es } = text.version;
    let major = number / 100;
    let minor = number % 100;
    let glsl = format!("{major}.{minor:02}");
    match number {
        100 => "GL ES >= 2.0\nGLSL ES >= 1.00".to_owned(),
        // From then on the API's version is the language's.
        _ if es => format!("GL ES >= {major}.{}\nGLSL ES >= {glsl}", minor / 10),
        // Profiles came with GLSL 1.50 and OpenGL 3.2.
        150.. if text.compatibility => format!("GL COMPAT >= 3.2\nGLSL >= {glsl}"),
        _ => format!("GLSL >= {glsl}"),
    }
}

fn required_extensions(texts: &[(Stage, OpenGlText)]) -> BTreeSet<&str> {
    let names = texts.iter().flat_map(|(_, text)| &text.extensions);
    names.map(|name| if name.starts_with(SUBGROUPS) { SUBGROUPS } else { name }).collect()
}

/// As in the preview, the inputs run from 0 to 1 across the picture, and flat ones are zero.
fn vertex_shader_for(fragment: &Shader, text: &OpenGlText) -> Result<String> {
    let Version { number, es } = text.version;
    let (input, output) = if number >= 130 { ("in", "out") } else { ("attribute", "varying") };
    let has_locations = number >= if es { 310 } else { 410 };

    let mut declarations = String::new();
    let mut body = String::new();
    for (_, var) in fragment.variables.with_mode(Mode::ShaderIn) {
        let is_flat = var.interpolation == Interpolation::Flat;
        let value =
            if is_flat { "vec4(0.0)" } else { "vec4(0.5 * piglit_vertex.xy + 0.5, 0.5, 1.0)" };
        match var.location {
            Some(Slot::Var(location)) => {
                let ty = varying_type(var)?;
                if has_locations {
                    declarations += &format!("layout(location = {location}) ");
                }
                if is_flat {
                    declarations += "flat ";
                }
                declarations += &format!("{output} {ty} {};\n", var.name);
                body += &format!("    {} = {ty}({value});\n", var.name);
            }
            Some(Slot::Color(0)) => body += &format!("    gl_FrontColor = {value};\n"),
            Some(Slot::TexCoord(_)) => body += &format!("    gl_TexCoord[0] = {value};\n"),
            _ => {}
        }
    }
    if body.is_empty() {
        return Ok("[vertex shader passthrough]\n\n".to_owned());
    }
    let directive = text.version.directive(text.compatibility);
    Ok(format!(
        "[vertex shader]\n{directive}\n{input} vec4 piglit_vertex;\n{declarations}\
         void main() {{\n    gl_Position = piglit_vertex;\n{body}}}\n\n"
    ))
}

/// Only a plain scalar or vector can be made from a `vec4`: no array, matrix or block member.
fn varying_type(var: &Variable) -> Result<String> {
    if let Type::Vector(scalar, components) = var.ty
        && scalar.bits == 32
        && var.component == 0
        && !var.name.contains('.')
    {
        let kind = match scalar.base {
            BaseType::Float => ScalarKind::Float,
            BaseType::Int => ScalarKind::Int,
            _ => ScalarKind::Uint,
        };
        return Ok(type_name(kind, false, 1, components));
    }
    let message = format!("a .shader_test needs a vertex shader that writes `{}`", var.name);
    Err(Diagnostic::error(message))
}
