//! Writes a pipeline as a `.shader_test` that piglit's own runner accepts.

use base::pipeline::{BufferRole, DescriptorKind, ImageDim, ScalarKind, Topology};
use base::report::InputInfo;
use base::run::{RunRequest, Uniform};
use base::{Api, Diagnostic, Language, Pipeline, Source, Stage};
use sim::Result;
use sim::gl::Runner;
use sim::scene::Scene;

use super::subject::Subject;

/// In tenths of the window.
const PROBED: [[u32; 2]; 3] = [[5, 5], [2, 7], [7, 3]];
const STORAGE_BYTES: u32 = 4096;

/// A `.shader_test` is given back as it is. GLSL for OpenGL gets a test that sets the preview's uniforms, binds
/// textures, draws a rectangle, and probes for the colours that the interpreter gives.
pub fn export_shader_test(request: &RunRequest) -> Result<String> {
    let subject = Subject::new(&RunRequest { interpret: true, ..request.clone() })?;
    let (front, state) = (&subject.front, &request.options.state);
    if let Some(input) = front.inputs.iter().find(|input| input.language == Language::ShaderTest) {
        return Ok(front.files[input.file.index()].text.clone());
    }
    let is_plain = |input: &InputInfo| {
        input.language == Language::Glsl && !front.files[input.file.index()].text.contains("mainImage")
    };
    if front.api != Api::OpenGl || !front.inputs.iter().all(is_plain) {
        let help = "piglit knows no Vulkan, #include or Shadertoy; share a link or the SPIR-V instead";
        return Err(Diagnostic::error("only plain GLSL for OpenGL can be exported as a .shader_test").with_help(help));
    }
    let is_compute = front.stages[0].stage == Stage::Compute;
    let program = subject.program(state)?;
    let mut lines = sections(&subject)?;
    lines.push("[test]".to_owned());
    lines.extend(bind_resources(&program.pipeline));
    let action = action(&program.pipeline, is_compute, request.inputs.workgroups);
    lines.extend(Scene::new(program, is_compute, request.inputs.clone())?.uniforms().iter().filter_map(set_uniform));
    let text = format!("{}\n{action}\n", lines.join("\n"));
    Ok(if is_compute { text } else { format!("{text}{}", probes(&text)?) })
}

fn sections(subject: &Subject) -> Result<Vec<String>> {
    let front = &subject.front;
    let version =
        front.files.iter().flat_map(|file| file.text.lines()).find_map(|line| line.trim().strip_prefix("#version"));
    let mut words = version.unwrap_or("110").split_whitespace();
    let number: u32 = words.next().and_then(|number| number.parse().ok()).unwrap_or(110);
    let dotted = format!("{}.{:02}", number / 100, number % 100);
    let mut lines = vec!["[require]".to_owned()];
    lines.push(match words.next() {
        _ if number == 100 => "GL ES >= 2.0\nGLSL ES >= 1.00".to_owned(),
        Some("es") => format!("GL ES >= {}\nGLSL ES >= {dotted}", &dotted[..3]),
        Some("compatibility") => format!("GL COMPAT >= 3.2\nGLSL >= {dotted}"),
        _ => format!("GLSL >= {dotted}"),
    });
    if front.stages[0].stage == Stage::Fragment {
        if !sim_nir::fragment_inputs(&subject.build(&subject.options.state)?.lowered.shaders[0]).is_empty() {
            return Err(Diagnostic::error("a .shader_test needs a vertex shader that writes this shader's inputs"));
        }
        lines.push("\n[vertex shader passthrough]".to_owned());
    }
    for input in &front.inputs {
        let text = front.files[input.file.index()].text.trim_end();
        lines.extend(input.stages.iter().map(|stage| format!("\n[{} shader]\n{text}\n", stage.long_name())));
    }
    Ok(lines)
}

fn bind_resources(pipeline: &Pipeline) -> Vec<String> {
    let (mut lines, mut unit) = (Vec::new(), 0);
    for binding in &pipeline.layout.bindings {
        for element in &binding.elements {
            let (name, point) = (&element.name, element.gl_binding);
            let is_plain_2d =
                element.image.is_some_and(|image| image.dim == ImageDim::D2 && !image.arrayed && !image.shadow);
            match (binding.kind, binding.role) {
                (_, BufferRole::AtomicCounters) => {
                    lines.push(format!("atomic counter buffer {point} {}", STORAGE_BYTES / 4))
                }
                (DescriptorKind::StorageBuffer, _) => lines.push(format!("ssbo {point} {STORAGE_BYTES}")),
                (kind, _) if is_plain_2d => {
                    lines.push(format!("texture rgbw {unit} (64, 64) GL_RGBA8\nuniform int {name} {unit}"));
                    lines.extend(
                        (kind == DescriptorKind::StorageImage).then(|| format!("image texture {unit} GL_RGBA8")),
                    );
                    unit += 1;
                }
                _ => {}
            }
        }
    }
    lines
}

fn set_uniform(Uniform { name, kind, columns, rows, values }: &Uniform) -> Option<String> {
    let (scalar, prefix) = match kind {
        ScalarKind::Float => ("float", ""),
        ScalarKind::Int | ScalarKind::Bool => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
    };
    let ty = match (columns, rows) {
        (1, 1) => scalar.to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ => format!("mat{columns}x{rows}"),
    };
    let number = |&value: &f64| if *kind == ScalarKind::Float { (value as f32).to_string() } else { value.to_string() };
    let values: Vec<_> = values.iter().map(number).collect();
    (!name.starts_with("gl_")).then(|| format!("uniform {ty} {name} {}", values.join(" ")))
}

fn action(pipeline: &Pipeline, is_compute: bool, [x, y, z]: [u32; 3]) -> String {
    let patch = if pipeline.state.topology == Some(Topology::Patches) { " patch" } else { "" };
    if is_compute { format!("compute {x} {y} {z}") } else { format!("clear\ndraw rect{patch} -1 -1 2 2") }
}

/// Runs the test so far with no fault on.
fn probes(text: &str) -> Result<String> {
    let sources = vec![Source::text("exported.shader_test", text)];
    let subject = Subject::new(&RunRequest { sources, interpret: true, ..RunRequest::default() })?;
    let mut runner =
        Runner::new(subject.front.test.clone().unwrap_or_default(), Box::new(|state| subject.program(state)));
    runner.run()?;
    let framebuffer = runner.framebuffer();
    let probe = |tenths: [u32; 2]| {
        let [x, y] = [0, 1].map(|axis| framebuffer.size[axis] * tenths[axis] / 10);
        let [red, green, blue, _] =
            framebuffer.colors[0].row(&runner.context.resources, y)[x as usize].map(f32::from_bits);
        format!("probe rgb {x} {y} {red:.3} {green:.3} {blue:.3}\n")
    };
    Ok(PROBED.map(probe).concat())
}
