//! The dialects that people paste in, the signs of each, and what to do about it.

use super::Failure;

pub struct Dialect {
    /// Fits into "this is ...".
    pub name: &'static str,
    pub shows_in: fn(&Failure) -> bool,
    pub advice: &'static str,
}

/// The first row that fits is taken, so those that build on HLSL come before it.
pub const DIALECTS: &[Dialect] = &[
    Dialect {
        name: "a log of Mesa's",
        shows_in: |file| {
            file.has_line(&[
                "NIR shader before",
                "source_blake3:",
                "source_sha1:",
                "ACO shader stage:",
                "disasm:",
                "*** SHADER STATS",
                "Shader Disassembly",
            ])
        },
        advice: "read it with `shaderscope log`, or open it on the page",
    },
    Dialect {
        name: "RenderDoc's listing of SPIR-V",
        shows_in: |file| file.has_line(&["SPIR-V 1.", "Capability(Shader)", "EntryPoint("]),
        advice: "in RenderDoc, save the shader as a .spv file and open that",
    },
    Dialect {
        name: "Markdown",
        shows_in: |file| file.has_line(&["```"]),
        advice: "keep only the code between the ``` lines",
    },
    Dialect {
        name: "HTML or JavaScript",
        shows_in: |file| {
            file.has_line(&[
                "<script",
                "<!DOCTYPE",
                "<!doctype",
                "<html",
                "export default",
                "export const",
            ])
        },
        advice: "put the text of each shader in a file of its own, such as a.vert and a.frag",
    },
    Dialect {
        name: "a Shadertoy's export as JSON",
        shows_in: |file| {
            file.text.trim_start().starts_with(['{', '[']) && file.text.contains("\"renderpass\"")
        },
        advice: "save it as a file whose name ends in .json, and open that",
    },
    Dialect {
        name: "WGSL for Bevy's preprocessor, naga_oil",
        shows_in: is_naga_oil,
        advice: "paste in what it imports and settle each `#ifdef`, or open the WGSL that \
                 naga_oil composes",
    },
    Dialect {
        name: "Godot's shading language",
        shows_in: |file| {
            file.suffix().starts_with("gdshader")
                || file.lines().any(|line| super::words(line).next() == Some("shader_type"))
        },
        advice: "open the GLSL that Godot makes of it (Inspect Native Shader Code, on the \
                 material)",
    },
    Dialect {
        name: "GLSL in Godot's sections",
        shows_in: |file| file.has_line(&["#[compute]", "#[vertex]", "#[fragment]", "#[versions]"]),
        advice: "put each section in a file of its own, such as a.comp, without its `#[...]` line",
    },
    Dialect {
        name: "a libretro (RetroArch) .slang shader",
        shows_in: |file| file.has_line(&["#pragma stage "]),
        advice: "make a .vert and a .frag file, each with the lines before the first `#pragma \
                 stage` and its own part",
    },
    Dialect {
        name: "a libretro (RetroArch) .glsl shader",
        shows_in: |file| {
            file.has_line(&["#if defined(VERTEX)"])
                && file.has_word(&["MVPMatrix"])
                && !file.has_defines
        },
        advice: "compile one stage at a time, as with `--stage frag -D FRAGMENT`",
    },
    Dialect {
        name: "a user shader for mpv or libplacebo",
        shows_in: |file| file.text.lines().any(|line| line.starts_with("//!HOOK")),
        advice: "declare what mpv supplies, such as `HOOKED_tex` and `HOOKED_pos`, and call \
                 `hook()` from a `main`",
    },
    Dialect {
        name: "ISF, the Interactive Shader Format",
        shows_in: is_isf,
        advice: "declare its INPUTS, `TIME` and `RENDERSIZE` as uniforms, and write `texture2D` \
                 for the `IMG_` functions",
    },
    Dialect {
        name: "a three.js shader",
        shows_in: is_three_js,
        advice: "three.js adds its chunks, matrices and attributes; copy the whole text from the \
                 browser, as Spector.js shows it",
    },
    Dialect {
        name: "a twigl one-liner",
        shows_in: is_twigl,
        advice: "put it in `void mainImage(out vec4 o, vec2 p) { vec4 FC = gl_FragCoord; vec2 r = \
                 iResolution.xy; float t = iTime; ... }`, with the snippets that it calls, such \
                 as `hsv`",
    },
    Dialect {
        name: "a GameMaker shader",
        shows_in: |file| file.blames(&["gm_BaseTexture", "gm_Matrices"]),
        advice: "declare what GameMaker supplies: `uniform sampler2D gm_BaseTexture;`, `uniform \
                 mat4 gm_Matrices[5];` and the `MATRIX_` indices",
    },
    Dialect {
        name: "a LÖVE (Love2D) shader",
        shows_in: |file| {
            file.has_line(&["vec4 effect(", "vec4 effect (", "vec4 position(", "void effect("])
                && !file.has_word(&["main", "mainImage"])
        },
        advice: "write `uniform`, `sampler2D`, `texture2D` and `float` for `extern`, `Image`, \
                 `Texel` and `number`, and call it from a `main`",
    },
    Dialect {
        name: "a Processing shader",
        shows_in: |file| {
            file.has_line(&["#define PROCESSING_"])
                && !file.has_version()
                && file.has_line(&["in ", "out "])
        },
        advice: "Processing adds the version; make the first line `#version 150`",
    },
    Dialect {
        name: "a TouchDesigner shader",
        shows_in: |file| {
            file.has_word(&["TDOutputSwizzle", "sTD2DInputs", "TDWorldToProj"])
                && !file.has_version()
        },
        advice: "add a `#version`, and declare what TouchDesigner supplies, such as `vUV`, \
                 `sTD2DInputs` and the `TD` functions",
    },
    Dialect {
        name: "a bgfx shader",
        shows_in: |file| {
            file.has_line(&["$input", "$output", "#include <bgfx_", "#include \"bgfx_"])
        },
        advice: "turn it into GLSL with bgfx's `shaderc -p 440`, and open the text of that",
    },
    Dialect {
        name: "GLSL for glslify",
        shows_in: |file| {
            file.lines()
                .any(|line| line.starts_with("#pragma glslify") && line.contains("require("))
        },
        advice: "run it through `glslify`, and open the result",
    },
    Dialect {
        name: "a Minecraft core shader",
        shows_in: |file| file.has_line(&["#moj_import"]),
        advice: "write `#include` for `#moj_import`, and add those files to the inputs",
    },
    Dialect {
        name: "Unity's ShaderLab",
        shows_in: |file| file.has_line(&["Shader \"", "CGPROGRAM", "HLSLPROGRAM", "SubShader"]),
        advice: "in Unity, choose \"Compile and show code\" for OpenGLCore or GLES3, and open one \
                 stage of that GLSL",
    },
    Dialect {
        name: "a ReShade FX effect",
        shows_in: |file| {
            file.has_word(&["ReShade", "PostProcessVS"]) || file.has_line(&["#include \"ReShade"])
        },
        advice: "compile it with ReShade's `fxc --spirv`, and open the .spv file",
    },
    Dialect {
        name: "Metal's shading language",
        shows_in: |file| {
            file.suffix() == "metal"
                || file.has_line(&["#include <metal_stdlib>", "using namespace metal"])
        },
        advice: "nothing turns Metal into SPIR-V; open the source that it was made from, or port \
                 it to GLSL or WGSL",
    },
    Dialect {
        name: "Skia's SkSL or Android's AGSL",
        shows_in: |file| {
            file.has_line(&[
                "half4 main(float2",
                "half4 main(vec2",
                "vec4 main(vec2",
                "vec4 main(float2",
                "uniform shader ",
            ]) && !file.is_hlsl()
        },
        advice: "port it to `void mainImage(out vec4 color, vec2 pixel)`, with `vec` for the \
                 `half` and `float` vectors",
    },
    Dialect {
        name: "an OpenCL or CUDA kernel",
        shows_in: |file| file.has_word(&["__kernel", "__global__"]),
        advice: "port it to a compute shader in GLSL or WGSL",
    },
    Dialect {
        name: "ARB assembly",
        shows_in: |file| file.has_line(&["!!ARBvp", "!!ARBfp"]) && !file.has_line(&["[require]"]),
        advice: "port it to GLSL",
    },
];

/// A preprocessor's directives, which WGSL has none of, beside WGSL.
fn is_naga_oil(file: &Failure) -> bool {
    let has_directive = file.has_line(&["#import", "#define_import_path", "#if"])
        || file.lines().any(|line| line.contains("#{"));
    has_directive && file.has_line(&["fn ", "@", "var<", "#import bevy"])
}

fn is_isf(file: &Failure) -> bool {
    let lacks_isf_names = file.blames(&[
        "isf_FragNormCoord",
        "vv_FragNormCoord",
        "RENDERSIZE",
        "IMG_NORM_PIXEL",
        "IMG_PIXEL",
        "IMG_THIS_PIXEL",
        "IMG_THIS_NORM_PIXEL",
    ]);
    // Any shader might lack a `TIME`, so that counts only with ISF's header of JSON.
    let lacks_time = file.blames(&["TIME"]) && file.text.contains("\"INPUTS\"");
    lacks_isf_names || lacks_time
}

/// Parts of the names that three.js includes.
const THREE_JS_CHUNKS: [&str; 5] = ["<common>", "<packing>", "<bsdfs>", "_vertex>", "_fragment>"];

fn is_three_js(file: &Failure) -> bool {
    let names_chunk = |line: &str| THREE_JS_CHUNKS.iter().any(|part| line.contains(part));
    let has_chunk = file.lines().any(|line| line.starts_with("#include <") && names_chunk(line));
    if has_chunk && file.blames(&["<"]) {
        return true;
    }
    // One undeclared name may be a slip. Two of those that three.js supplies are hardly that.
    let lacks_matrices =
        file.blames(&["projectionMatrix"]) && file.blames(&["modelViewMatrix", "modelMatrix"]);
    let lacks_attributes =
        file.blames(&["position"]) && file.blames(&["normalMatrix", "modelViewMatrix", "uv"]);
    (lacks_matrices || lacks_attributes) && !file.has_version()
}

/// twigl calls the pixel `FC`, the colour `o`, the resolution `r` and the time `t`.
fn is_twigl(file: &Failure) -> bool {
    let is_bare_body = !file.has_word(&["void"])
        && file.has_word(&["FC", "gl_FragCoord"])
        && file.has_word(&["o", "gl_FragColor"])
        && file.has_word(&["r", "t", "FC"]);
    let declares_nothing =
        file.has_word(&["FC"]) && file.has_word(&["o"]) && !file.has_word(&["uniform", "out"]);
    let lacks_uniforms =
        file.blames(&["r"]) && file.blames(&["t"]) && file.has_word(&["gl_FragCoord"]);
    (is_bare_body || declares_nothing || lacks_uniforms) && !file.has_version()
}
