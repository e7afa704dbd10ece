//! The `[require]` section and the shaders' sections.

use std::collections::BTreeSet;

use core_pipeline::{Slot, Stage};
use core_session::Session;
use core_source::Diagnostic;
use glsl::{OpenGlText, Version};
use nir::{BaseType, Interpolation, Mode, Shader, Type, Variable};
use sim::Result;

use crate::build;
use crate::run::subject::Subject;

const SUBGROUPS: &str = "GL_KHR_shader_subgroup";

pub fn sections(subject: &Subject, [width, height]: [u32; 2]) -> Result<String> {
    let mut texts = subject.front.opengl_texts(&subject.options);
    texts.sort_by_key(|(stage, _)| *stage);
    let newest = texts.iter().map(|(_, text)| text).max_by_key(|text| text.version.number);
    let newest = newest.ok_or_else(|| Diagnostic::error("there is no shader to export"))?;
    // A driver that lacks an extension then skips the test. All of the subgroup ones go by one name in the API.
    let in_api = |name: &String| {
        if name.starts_with(SUBGROUPS) { SUBGROUPS } else { name }.to_owned() + "\n"
    };
    let extensions: BTreeSet<String> =
        texts.iter().flat_map(|(_, text)| &text.extensions).map(in_api).collect();
    let mut sections = format!(
        "[require]\n{}\n{}SIZE {width} {height}\n\n",
        requirements(newest),
        String::from_iter(extensions)
    );
    subject.check_first_stage()?;
    if texts[0].0 == Stage::Fragment {
        let linked =
            build::link(&subject.front, &mut Session::new(subject.target, &subject.options))?;
        sections += &vertex_shader_for(&linked.shaders[0], newest)?;
    }
    for (stage, OpenGlText { text, .. }) in &texts {
        // A line that starts with `[` would start a section.
        sections += &format!(
            "[{} shader]\n{}\n\n",
            stage.long_name(),
            format!("\n{text}").replace("\n[", "\n [").trim()
        );
    }
    Ok(sections)
}

fn requirements(text: &OpenGlText) -> String {
    let Version { number, es } = text.version;
    let dotted = format!("{}.{:02}", number / 100, number % 100);
    match number {
        100 => "GL ES >= 2.0\nGLSL ES >= 1.00".to_owned(),
        _ if es => format!("GL ES >= {}\nGLSL ES >= {dotted}", &dotted[..3]),
        150.. if text.compatibility => format!("GL COMPAT >= 3.2\nGLSL >= {dotted}"),
        _ => format!("GLSL >= {dotted}"),
    }
}

/// As in the preview, the inputs run from 0 to 1 across the picture, and flat ones are zero.
fn vertex_shader_for(fragment: &Shader, text: &OpenGlText) -> Result<String> {
    let (version, directive) = (text.version, text.version.directive(text.compatibility));
    let (input, output) =
        if version.number >= 130 { ("in", "out") } else { ("attribute", "varying") };
    let has_locations = version.number >= if version.es { 310 } else { 410 };
    let (mut declarations, mut body) = (String::new(), String::new());
    for (_, var) in fragment.variables.with_mode(Mode::ShaderIn) {
        let is_flat = var.interpolation == Interpolation::Flat;
        let value =
            if is_flat { "vec4(0.0)" } else { "vec4(0.5 * piglit_vertex.xy + 0.5, 0.5, 1.0)" };
        match var.location {
            Some(Slot::Var(location)) => {
                let (ty, name) = (type_name(var)?, &var.name);
                let layout = if has_locations {
                    format!("layout(location = {location}) ")
                } else {
                    String::new()
                };
                declarations += &format!(
                    "{layout}{}{output} {ty} {name};\n",
                    if is_flat { "flat " } else { "" }
                );
                body += &format!("    {name} = {ty}({value});\n");
            }
            Some(Slot::Color(0)) => body += &format!("    gl_FrontColor = {value};\n"),
            Some(Slot::TexCoord(_)) => body += &format!("    gl_TexCoord[0] = {value};\n"),
            _ => {}
        }
    }
    if body.is_empty() {
        return Ok("[vertex shader passthrough]\n\n".to_owned());
    }
    Ok(format!(
        "[vertex shader]\n{directive}\n{input} vec4 piglit_vertex;\n{declarations}\
         void main() {{\n    gl_Position = piglit_vertex;\n{body}}}\n\n"
    ))
}

fn type_name(var: &Variable) -> Result<String> {
    match var.ty {
        Type::Vector(scalar, components)
            if scalar.bits == 32 && var.component == 0 && !var.name.contains('.') =>
        {
            let kind = match scalar.base {
                BaseType::Float => core_pipeline::ScalarKind::Float,
                BaseType::Int => core_pipeline::ScalarKind::Int,
                _ => core_pipeline::ScalarKind::Uint,
            };
            Ok(super::inputs::type_name(kind, 1, components))
        }
        _ => Err(Diagnostic::error(format!(
            "a .shader_test needs a vertex shader that writes `{}`",
            var.name
        ))),
    }
}
