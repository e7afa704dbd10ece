//! Text as people paste it: Shadertoy's tabs, WebGL 1, and glslc's stage pragma.

use core_pipeline::{Api, Stage};
use core_source::{FileId, SourceFile};
use shaderscope_glsl::{Options, Version, declared_stage, opengl_texts};

use crate::{check, compile, inputs, messages};

fn errors_in(tabs: &[&str]) -> String {
    let sources: Vec<_> = tabs.iter().map(|&text| (Stage::Fragment, text)).collect();
    messages(&compile(&sources).diagnostics)
}

/// The toy with all that is put around it.
fn wrapped(toy: &str) -> String {
    let (files, units) = inputs(&[(Stage::Fragment, toy)]);
    let options = Options::default();
    let output = shaderscope_glsl::compile(&files, &units, &options);
    assert_eq!(messages(&output.diagnostics), "", "{toy}");
    opengl_texts(&files, &units, &options, output.dialect, &Default::default()).remove(0).1.text
}

#[test]
fn the_common_tab_goes_first_in_either_order() {
    let common = "#define GAIN 2.0\nstruct Hit { float t; };\nHit trace(vec2 p) {
        return Hit(p.x * iTime); }";
    let pairs = [
        [common, "void mainImage(out vec4 c, vec2 p) { c = vec4(trace(p).t * GAIN); }"],
        [common, "const float LIFT = GAIN;\n#define mainImage(c, p) c += trace(p).t + LIFT"],
        ["#define Main void mainImage(out vec4 Q, vec2 U)", "Main { Q = U.xyxy; }"],
    ];
    for [common, image] in pairs {
        assert_eq!(errors_in(&[common, image]), "");
        assert_eq!(errors_in(&[image, common]), "");
    }
}

#[test]
fn two_passes_are_not_one_shader() {
    let pass = "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }";
    let errors = errors_in(&[pass, pass]);
    assert!(errors.contains("compile one at a time") && errors.lines().count() == 1, "{errors}");
}

#[test]
fn a_channel_has_the_type_that_its_uses_need() {
    let helpers = "vec4 both(float x, samplerCube a, sampler3D b) {
        return texture(a, vec3(x)) + texture(b, vec3(x)); }
        #define LOOK(channel) texture(channel, p.xyy)\n";
    let cases = [
        ("texture(iChannel0, p) + texture(iChannel1, p.xyy)", ["sampler2D", "samplerCube"]),
        ("both(1.0, iChannel1, iChannel0)", ["sampler3D", "samplerCube"]),
        (
            "texture(iChannel0, texelFetch(iChannel1, ivec3(1), 0).xyz)",
            ["samplerCube", "sampler3D"],
        ),
        (
            "LOOK(iChannel0) + LOOK(iChannel1) * float(textureSize(iChannel1, 0).z)",
            ["samplerCube", "sampler3D"],
        ),
        ("texture2D(iChannel0, p) + textureCube(iChannel1, p.xyy)", ["sampler2D", "samplerCube"]),
    ];
    for (value, types) in cases {
        let text =
            wrapped(&format!("{helpers}void mainImage(out vec4 c, vec2 p) {{ c = {value}; }}"));
        for (index, ty) in types.iter().enumerate() {
            assert!(text.contains(&format!("uniform {ty} iChannel{index};")), "{text}");
        }
    }
}

#[test]
fn a_mistake_beside_a_cube_channel_is_the_only_error() {
    let errors = errors_in(&[
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel2, p.xyy) * gian; }",
    ]);
    assert_eq!(errors, "`gian` is not declared; ");
}

#[test]
fn only_a_global_declaration_replaces_a_uniform() {
    let image = "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }";
    let declarations = [
        "struct Clock { float iTime; };",
        "float twice(float iTime) { return 2.0 * iTime; }",
        "void idle() { float a, iTime; }",
        "uniform float speed, iTime;",
        "const float iTime = 1.0;",
        "uniform Inputs { float iTime; };",
        "float start = max(0.0, iTime);",
    ];
    for declaration in declarations {
        assert_eq!(errors_in(&[&format!("{declaration}\n{image}")]), "", "{declaration}");
    }
}

#[test]
fn every_kind_of_tab_compiles_for_both_apis() {
    let tabs = [
        "vec4 look(sampler2D sampler) { return texture(sampler, iMouse.xy); }
         void mainImage(out vec4 c, vec2 p) { c = look(iChannel3) * iChannelTime[1]; }",
        "#define mainImage(c, p) p /= iResolution.xy; c.xy = p",
        "vec2 mainSound(int index, float time) { return vec2(index, time); }",
        "vec2 mainSound(in float time) { return vec2(sin(time)); }",
        "void mainCubemap(out vec4 c, vec2 p, vec3 origin, vec3 ray) { c = (origin + ray).xyzz; }",
    ];
    for tab in tabs {
        for api in [Api::OpenGl, Api::Vulkan] {
            let (files, units) = inputs(&[(Stage::Fragment, tab)]);
            let output = shaderscope_glsl::compile(
                &files,
                &units,
                &Options { api: Some(api), ..Options::default() },
            );
            assert_eq!(
                (messages(&output.diagnostics), output.modules.len()),
                (String::new(), 1),
                "{tab}"
            );
        }
    }
}

#[test]
fn text_without_a_version_is_webgl_when_it_has_to_be() {
    let plain_vertex = "attribute vec4 corner; void main() { gl_Position = corner; }";
    let guarded = "#ifdef GL_ES\nprecision mediump float;\n#endif\n";
    let cases = [
        (
            plain_vertex,
            "precision mediump float; void main() { gl_FragColor = vec4(1); }".into(),
            Version::WEBGL_1,
        ),
        (
            plain_vertex,
            "#version 100\nvoid main() { gl_FragColor = vec4(1); }".into(),
            Version::WEBGL_1,
        ),
        (
            plain_vertex,
            format!("{guarded}void main() {{ gl_FragColor = vec4(1); }}"),
            Version::WEBGL_1,
        ),
        (
            plain_vertex,
            format!("{guarded}void main() {{ gl_FragColor = gl_Color; }}"),
            Version::GLSL_110,
        ),
        (plain_vertex, "void main() { gl_FragColor = vec4(1); }".into(), Version::GLSL_110),
    ];
    for (vertex, fragment, version) in cases {
        let output = compile(&[(Stage::Vertex, vertex), (Stage::Fragment, &fragment)]);
        assert_eq!(
            (messages(&output.diagnostics), output.dialect.default_version),
            (String::new(), version)
        );
    }
    let mistake =
        check(Stage::Fragment, "precision mediump float; void main() { gl_FragColor = colour; }");
    assert_eq!(messages(&mistake), "`colour` is not declared; ");
}

#[test]
fn the_stage_pragma_obeys_the_preprocessor() {
    let stage = |text: &str, define: &str| {
        let options = Options { defines: vec![(define.into(), "1".into())], ..Options::default() };
        declared_stage(&[SourceFile::new("a.glsl", text)], FileId(0), &options)
            .map_err(|error| error.message)
    };
    let either =
        "#ifdef PATCH\n#pragma shader_stage(tesseval)\n#else\n#pragma shader_stage(vertex)\n#endif";
    assert_eq!(stage(either, "PATCH"), Ok(Some(Stage::TessEval)));
    assert_eq!(stage(either, "OTHER"), Ok(Some(Stage::Vertex)));
    assert_eq!(stage("// #pragma shader_stage(vertex)", "A"), Ok(None));
    assert!(
        stage("#pragma shader_stage(pixel)", "A").is_err_and(|message| message.contains("`pixel`"))
    );
}
