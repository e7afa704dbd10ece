//! Text in a dialect that is not compiled gets one message that names it, and plain GLSL never does.

use shaderscope::{Options, Source, to_spirv};

fn errors(name: &str, text: &str) -> Vec<String> {
    let diagnostics =
        to_spirv(&[Source::text(name, text)], &Options::default()).err().unwrap_or_default();
    diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn each_dialect_is_named_whatever_the_file_is_called() {
    let cases = [
        ("Mesa", "ACO shader stage: SW (FS), HW (PIXEL_SHADER)\nBB0\n"),
        ("RenderDoc", "SPIR-V 1.3 module, <id> bound of 9\nCapability(Shader);\n"),
        ("Markdown", "```glsl\nvoid main() {}\n```\n"),
        ("Bevy", "#import scene::lights\n@fragment\nfn shade() {}\n"),
        ("Godot", "// Water\nshader_type spatial;\nvoid fragment() { ALBEDO = vec3(1); }\n"),
        ("Godot", "#[fragment]\n#version 450\nvoid main() {}\n"),
        (
            "libretro",
            "#version 450\n#pragma stage vertex\nvoid main() {}\n#pragma stage fragment\nvoid main() {}\n",
        ),
        ("mpv", "//!HOOK LUMA\nvec4 hook() { return LUMA_texOff(1); }\n"),
        ("ISF", "/*{ \"INPUTS\": [] }*/\nvoid main() { gl_FragColor = isf_FragNormCoord.xyxy; }\n"),
        (
            "three.js",
            "void main() {\n  gl_FragColor = vec4(1);\n  #include <tonemapping_fragment>\n}\n",
        ),
        (
            "three.js",
            "void main() { gl_Position = projectionMatrix * modelViewMatrix * gl_Vertex; }\n",
        ),
        ("twigl", "o.rg=sin(FC.xy/r+t);"),
        ("twigl", "void main(){o=vec4(FC.xy/r,0,1);}"),
        ("Bevy", "@group(#{MATERIAL}) @binding(0) var<uniform> tint: vec4f;\n"),
        ("GameMaker", "void main() { gl_FragColor = texture2D(gm_BaseTexture, vec2(0)); }\n"),
        (
            "LÖVE",
            "extern number glow;\nvec4 effect(vec4 c, Image i, vec2 t, vec2 s) { return Texel(i, t); }\n",
        ),
        (
            "Processing",
            "#define PROCESSING_COLOR_SHADER\nout vec4 c;\nvoid main() { c = vec4(1); }\n",
        ),
        ("bgfx", "$input v_color0\nvoid main() { gl_FragColor = v_color0; }\n"),
        ("Unity", "Shader \"Flat\" {\nSubShader { Pass { float4 f() : SV_Target {} } } }\n"),
        ("ReShade", "#include \"ReShade.fxh\"\nfloat4 f() : SV_Target { return 1; }\n"),
        ("Metal", "#include <metal_stdlib>\nkernel void f() {}\n"),
        ("SkSL", "half4 main(float2 p) { return half4(1); }\n"),
    ];
    for (dialect, text) in cases {
        for name in ["pasted", "pasted.frag"] {
            let errors = errors(name, text);
            assert!(errors.len() == 1 && errors[0].contains(dialect), "{name}: {text}: {errors:?}");
        }
    }
}

#[test]
fn glsl_that_borrows_a_dialects_names_keeps_its_own_verdict() {
    let text = "#define PROCESSING_COLOR_SHADER
        /*\nshader_type spatial;\n*/ // SV_Target
        uniform sampler2D gm_BaseTexture; uniform mat4 projectionMatrix, modelViewMatrix; uniform vec2 RENDERSIZE, FC, r;
        void main() { vec4 o = projectionMatrix * modelViewMatrix * texture2D(gm_BaseTexture, FC / r / RENDERSIZE); SLIP }";
    assert_eq!(errors("a.frag", &text.replace("SLIP", "")), [""; 0]);
    assert_eq!(errors("a.frag", &text.replace("SLIP", "o = tint;")), ["`tint` is not declared"]);
    let forgetful = "#version 330\nout vec4 o; void main() { o = gl_FragCoord / r + t; }";
    assert_eq!(errors("a.frag", forgetful), ["`r` is not declared", "`t` is not declared"]);
}
