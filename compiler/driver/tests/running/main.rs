//! Running things through the driver: tests, previews, the debugger, bisection, reduction and export.

mod debugger;
mod dual_issue;
mod export;
mod feedback;
mod float_controls;
mod limits;
mod matrices;
mod mesh;
mod preview;
mod profile;
mod rounding;
mod sharing;
mod spirv_only;
mod triage;
mod verdicts;
mod vulkan_glsl;
#[cfg(feature = "wgsl")]
mod wgsl;
#[cfg(all(feature = "hlsl", feature = "wgsl"))]
mod wide_numbers;

use shaderscope::run::*;
use shaderscope::{Content, Fault, IrKind, Options, Part, Request, Source, Stage, Target};

const GRADIENT: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(push_constant) uniform Frame { float time; float gain; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv * gain, time, 1.0); }";

fn request(name: &str, text: &str) -> RunRequest {
    let inputs = Inputs { size: [32, 32], ..Inputs::default() };
    RunRequest { sources: vec![Source::text(name, text)], inputs, ..RunRequest::default() }
}

fn faulty(request: RunRequest, fault: Fault, target: Target) -> RunRequest {
    RunRequest {
        options: Options {
            faults: vec![fault],
            epilogs: fault == Fault::TcsEpilogAfterEndif,
            ..Options::default()
        },
        target,
        ..request
    }
}

fn fragment_test(body: &str, commands: &str) -> RunRequest {
    let text = format!(
        "[require]\nGLSL >= 1.30\nSIZE 16 16\n[vertex shader passthrough]\n[fragment shader]\n\
         uniform int n;\nvoid main() {{ {body} }}\n[test]\n{commands}\n"
    );
    RunRequest { interpret: true, ..request("a.shader_test", &text) }
}

fn finished(previewer: &mut Previewer) -> Preview {
    std::iter::repeat_with(|| previewer.advance()).find(|preview| preview.progress == 1.0).unwrap()
}

fn failure(request: &RunRequest) -> String {
    let Outcome::Fail(why) = run_test(request) else { panic!("the test did not fail") };
    why
}
