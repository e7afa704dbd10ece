//! A vertex shader for a fragment shader that comes alone.
//!
//! It draws one triangle over the whole picture. The fragment shader's inputs run from 0 to 1
//! across it, and flat ones are zero.

use std::rc::Rc;

use core_pipeline::{Api, Options, PipelineState, Slot};
use core_source::Source;
use nir::Shader;
use run_data::RunRequest;
use sim::Result;

use crate::subject::{Built, Subject};

/// It is compiled apart, so that the fragment shader's code is the same that the user sees, and
/// without the user's faults.
pub fn build(subject: &Subject, fragment: &Shader) -> Result<Rc<Built>> {
    stand_in_for(subject, fragment)?.build(&PipelineState::default())
}

/// The vertex shader, as far as its SPIR-V.
pub fn stand_in_for(subject: &Subject, fragment: &Shader) -> Result<Subject> {
    let request = RunRequest {
        sources: vec![Source::text("stand-in.vert", text_for(fragment))],
        options: Options {
            api: Some(Api::OpenGl),
            wave: subject.options.wave,
            ngg: subject.options.ngg,
            ..Options::default()
        },
        target: subject.target,
        interpret: subject.interpret,
        ..RunRequest::default()
    };
    Subject::new(&request)
}

fn text_for(fragment: &Shader) -> String {
    let mut declarations = String::new();
    let mut body = String::new();
    for (slot, is_flat) in sim_nir::fragment_inputs(fragment) {
        let name = match slot {
            Slot::Var(location) => {
                declarations += &format!("layout(location = {location}) out vec4 v{location};\n");
                format!("v{location}")
            }
            Slot::Color(index) if index % 2 == 0 => "gl_FrontColor".to_owned(),
            Slot::Color(_) => "gl_FrontSecondaryColor".to_owned(),
            Slot::TexCoord(index) => format!("gl_TexCoord[{index}]"),
            _ => continue,
        };
        let value = if is_flat { "vec4(0.0)" } else { "vec4(at, 0.5, 1.0)" };
        body += &format!("{name} = {value};\n");
    }
    // The three vertices are at (0, 0), (2, 0) and (0, 2), and the picture ends at (1, 1).
    format!(
        "#version 450 compatibility\n{declarations}void main() {{\n\
         vec2 at = vec2((gl_VertexID << 1) & 2, gl_VertexID & 2);\n\
         gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);\n{body}}}\n"
    )
}
