//! `same` must find subtle edits, pass harmless ones, and never call two shaders the same for lack
//! of evidence.

use shaderscope::run::{Comparer, Dispatch, Divergence, Likeness, SameRequest, Variant};
use shaderscope::{Api, Fault, Options, Source, Target};

const FRAGMENT: &str = "#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Scene { mat3 turn; vec4 tint; int mode; float cut; } scene;
layout(binding = 1) uniform sampler2D albedo;
void main() {
    vec3 turned = scene.turn * normal;
    float sum = (turned.x + turned.y) + turned.z;
    vec4 texel = texture(albedo, uv);
    if (uv.x < scene.cut) texel *= 0.75;
    if (scene.mode == 4711) sum = -sum;
    if (texel.a < -0.5) discard;
    colour = texel * sum + scene.tint;
}";

const COMPUTE: &str = "#version 450
layout(local_size_x = 64) in;
struct Body { vec3 place; int age; };
layout(std430, binding = 0) buffer Bodies { Body bodies[]; };
layout(push_constant) uniform Step { uint count; float time; };
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= count) return;
    bodies[index].place.y -= time * bodies[index].place.x;
    bodies[index].age /= 4;
}";

const VERTEX: &str = "#version 450
layout(location = 0) in vec4 place;
layout(location = 0) out vec2 uv;
layout(binding = 0) uniform Camera { mat4 view; };
void main() { gl_Position = view * place; uv = place.xy; }";

const CONTROL: &str = "#version 450
layout(vertices = 4) out;
layout(location = 0) in vec2 given[];
layout(location = 0) out vec2 made[];
layout(location = 1) patch out float bulge;
void main() {
    made[gl_InvocationID] = given[3 - gl_InvocationID];
    bulge = given[2].x;
    for (int edge = 0; edge < 4; edge++) gl_TessLevelOuter[edge] = 2.0;
}";

const EVALUATION: &str = "#version 450
layout(quads) in;
layout(location = 0) in vec2 made[];
layout(location = 1) patch in float bulge;
void main() { gl_Position = vec4(mix(made[0], made[3], gl_TessCoord.x), bulge, 1.0); }";

const GEOMETRY: &str = "#version 450
layout(lines) in;
layout(points, max_vertices = 2) out;
layout(location = 0) in float weight[];
layout(location = 0) out float shade;
void main() {
    for (int end = 0; end < 2; end++) {
        gl_Position = gl_in[end].gl_Position;
        shade = weight[1 - end];
        if (weight[end] > 0.25) EmitVertex();
    }
}";

fn variant(name: &str, text: &str) -> Variant {
    Variant { sources: vec![Source::text(name, text)], ..Variant::default() }
}

fn judge_request(request: &SameRequest) -> Likeness {
    let mut comparer = Comparer::new(request).unwrap();
    loop {
        if let Some(sameness) = comparer.advance() {
            return sameness.verdict;
        }
    }
}

fn judge(variants: [Variant; 2]) -> Likeness {
    judge_request(&SameRequest { variants, ..SameRequest::default() })
}

/// The text, and the text with each of these replaced.
fn edited(name: &str, text: &str, edits: &[(&str, &str)]) -> [Variant; 2] {
    let mut new = text.to_owned();
    for (from, to) in edits {
        assert!(new.contains(from), "{from}");
        new = new.replace(from, to);
    }
    [variant(name, text), variant(name, &new)]
}

#[track_caller]
fn divergence(variants: [Variant; 2]) -> Divergence {
    match judge(variants) {
        Likeness::Differs(divergence) => *divergence,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn doubt(variants: [Variant; 2]) -> String {
    match judge(variants) {
        Likeness::CannotTell(reason) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn subtle_edits_are_found_in_every_stage() {
    let edits = [
        ("a.frag", FRAGMENT, "scene.turn * normal", "normal * scene.turn"),
        ("a.frag", FRAGMENT, "uv.x < scene.cut", "uv.x <= scene.cut"),
        ("a.frag", FRAGMENT, "albedo, uv", "albedo, uv.yx"),
        ("a.frag", FRAGMENT, "texture(albedo, uv)", "textureLod(albedo, uv, 0.0)"),
        ("a.frag", FRAGMENT, "0.75", "0.7501"),
        ("a.frag", FRAGMENT, "sum = -sum", "sum = 1.0 - sum"),
        ("a.frag", FRAGMENT, "< -0.5) discard", "<= -0.5) discard"),
        ("a.frag", FRAGMENT, "in vec2 uv", "flat in vec2 uv"),
        ("a.frag", FRAGMENT, "binding = 1", "binding = 2"),
        ("a.comp", COMPUTE, "index >= count", "index > count"),
        ("a.comp", COMPUTE, "/= 4", ">>= 2"),
        ("a.vert", VERTEX, "place.xy", "place.xz"),
        ("a.tesc", CONTROL, "given[3 - gl", "given[gl"),
        ("a.tesc", CONTROL, "given[2].x", "given[1].x"),
        ("a.tese", EVALUATION, "made[3]", "made[2]"),
        ("a.tese", EVALUATION, "bulge, 1.0", "-bulge, 1.0"),
        ("a.geom", GEOMETRY, "> 0.25", ">= 0.25"),
        ("a.geom", GEOMETRY, "1 - end", "end"),
    ];
    for (name, text, from, to) in edits {
        let verdict = judge(edited(name, text, &[(from, to)]));
        assert!(matches!(verdict, Likeness::Differs(_)), "{to}: {verdict:?}");
    }
}

#[test]
fn harmless_edits_pass() {
    let rounding = [
        ("(turned.x + turned.y) + turned.z", "turned.x + (turned.z + turned.y)"),
        ("texel * sum + scene.tint", "fma(texel, vec4(sum), scene.tint)"),
        ("albedo, uv", "albedo, uv * 3.0 / 3.0"),
    ];
    let other_types = [
        ("mat3 turn; vec4 tint;", "layout(row_major) mat3 turn; vec2 low; vec2 high;"),
        ("scene.turn * normal", "normal * scene.turn"),
        ("scene.tint", "vec4(scene.low, scene.high)"),
        ("void main", "layout(binding = 7) buffer Unused { int nothing[]; };\nvoid main"),
        ("colour", "result"),
    ];
    let sampler_apart = [
        ("sampler2D albedo;", "texture2D albedo; layout(binding = 2) uniform sampler how;"),
        ("texture(albedo", "texture(sampler2D(albedo, how)"),
    ];
    for edits in [&rounding[..], &other_types, &sampler_apart] {
        assert_eq!(judge(edited("a.frag", FRAGMENT, edits)), Likeness::Same, "{edits:?}");
    }
}

#[test]
fn opengl_uniforms_are_matched_by_name_and_then_in_order() {
    let text = "#version 330\nuniform float a; uniform float b;\n\
                out vec4 colour; void main() { colour = vec4(a - b); }";
    let reordered = [("float a; uniform float b", "float b; uniform float a")];
    let renamed = [("float a", "float c"), ("a - b", "c - b")];
    assert_eq!(judge(edited("a.frag", text, &reordered)), Likeness::Same);
    assert_eq!(judge(edited("a.frag", text, &renamed)), Likeness::Same);
    divergence(edited("a.frag", text, &[("a - b", "b - a")]));
    divergence(edited("a.frag", &text.replace("a - b", "a"), &[("(a)", "(b)")]));
}

#[test]
fn an_output_that_only_one_writes_is_a_difference() {
    let [with, without] = edited("a.vert", VERTEX, &[("uv = place.xy;", "")]);
    for variants in [[with.clone(), without.clone()], [without, with]] {
        assert!(divergence(variants).what.starts_with("the output at location 0 (`uv`)"));
    }
}

#[test]
fn a_difference_names_its_element_its_invocation_and_its_lines() {
    let found = divergence(edited("a.comp", COMPUTE, &[("-= time", "+= time")]));
    assert_eq!(found.what, "`Bodies` (set 0, binding 0), `bodies[0].place[1]` at byte 4");
    assert_eq!(found.invocation.unwrap(), "invocation 0 of workgroup (0, 0, 0)");
    assert_eq!(found.lines.map(|lines| lines[0].line), [9, 9]);
}

#[test]
fn it_cannot_tell_without_evidence() {
    let fragment = |body: &str| {
        format!(
            "#version 450\nlayout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;\n\
             void main() {{\n{body}\n}}"
        )
    };
    let constant = fragment("colour = vec4(1.0);");
    assert!(doubt(edited("a.frag", &constant, &[])).contains("depends on the data"));
    let empty = "#version 450\nlayout(local_size_x = 8) in; void main() {}";
    assert!(doubt(edited("a.comp", empty, &[])).contains("wrote no"));
    let hidden = fragment("colour = uv.xyxy;\nif (uv.x * uv.x < -1.0) colour.x = uv.y;");
    assert!(doubt(edited("a.frag", &hidden, &[("= uv.y;", "= -uv.y;")])).contains("a.frag:5"));
    let stars = fragment("colour = uv.xyxy + step(0.99, fract(sin(uv.x * 91.7) * 43758.5));");
    let verdict = judge(edited("a.frag", &stars, &[("91.7", "91.8")]));
    assert_ne!(verdict, Likeness::Same);
    let unset = fragment("vec3 unset; colour = vec4(unset * uv.x, 1.0);");
    assert!(doubt(edited("a.frag", &unset, &[])).contains("always undefined"));
}

#[test]
fn machine_code_is_compared_where_options_differ() {
    let stages = [
        ("a.frag", FRAGMENT),
        ("a.comp", COMPUTE),
        ("a.vert", VERTEX),
        ("a.tesc", CONTROL),
        ("a.tese", EVALUATION),
        ("a.geom", GEOMETRY),
    ];
    for (name, text) in stages {
        let other = Variant { target: Target::Cayman, ..variant(name, text) };
        assert_eq!(judge([variant(name, text), other]), Likeness::Same, "{name}");
    }
    let options = Options { faults: vec![Fault::WrongAlgebraicRule], ..Options::default() };
    let faulty = Variant { options, ..variant("a.comp", COMPUTE) };
    assert!(divergence([variant("a.comp", COMPUTE), faulty]).what.contains(".age`"));
}

#[test]
fn workgroups_of_another_size_agree_when_given_the_same_invocations() {
    let variants = edited("a.comp", COMPUTE, &[("= 64", "= 32")]);
    divergence(variants.clone());
    let dispatch = Some(Dispatch::Invocations([256, 1, 1]));
    let request = SameRequest { variants, dispatch, ..SameRequest::default() };
    assert_eq!(judge_request(&request), Likeness::Same);
}

#[test]
fn shadertoys_names_and_its_aspect_ratio_mean_something() {
    let toy = "void mainImage(out vec4 colour, vec2 pixel) {
        colour = texture(iChannel0, pixel / iResolution.xy) * sin(iTime);
    }";
    for edit in [("iChannel0", "iChannel1"), ("iTime", "iTimeDelta"), (".xy", ".yy")] {
        for api in [None, Some(Api::Vulkan)] {
            let mut variants = edited("a.glsl", toy, &[edit]);
            for variant in &mut variants {
                variant.options.api = api;
            }
            divergence(variants);
        }
    }
    assert_eq!(judge(edited("a.glsl", toy, &[("iTime", "iGlobalTime")])), Likeness::Same);
}

const MIRROR: &str = "#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer In { float given[]; };
layout(binding = 1) buffer Out { float made[]; };
shared float tile[32];
void main() {
    tile[gl_LocalInvocationIndex] = given[gl_GlobalInvocationID.x];
    barrier();
    made[gl_GlobalInvocationID.x] = tile[31u - gl_LocalInvocationIndex];
}";

#[test]
fn a_race_that_only_one_has_is_not_the_same() {
    let [safe, racy] = edited("a.comp", MIRROR, &[("barrier();", "")]);
    let reason = doubt([safe.clone(), racy.clone()]);
    assert!(reason.contains("second") && reason.contains("a.comp:7 and a.comp:9"), "{reason}");
    assert!(doubt([racy.clone(), safe]).contains("first"));
    assert_eq!(judge([racy.clone(), racy]), Likeness::Same);
    let padded = edited("a.comp", MIRROR, &[("tile[32]", "tile[33]")]);
    assert_eq!(judge(padded), Likeness::Same);
}

#[test]
fn the_length_of_another_array_is_a_difference() {
    let text = MIRROR.replace("= tile[", "= given.length() + tile[");
    divergence(edited("a.comp", &text, &[("given.length", "made.length")]));
}
