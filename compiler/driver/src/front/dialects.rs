//! Names the dialect of a text that is in none of our languages, so that it gets one useful message and not thirty errors.
//!
//! The table is only asked about a file that has already failed, so a shader that compiles is never misjudged. And a
//! sign must be something that explains the failure, so that a slip in plain GLSL keeps its own error.

use core_source::{Diagnostic, FileId, SourceFile, Span};

use crate::input::outside_comments;

struct Dialect {
    name: &'static str,
    shows_in: fn(&Failure) -> bool,
    advice: &'static str,
}

/// The first row that fits is taken, so those that build on HLSL come before it.
#[rustfmt::skip]
const DIALECTS: &[Dialect] = &[
    Dialect {
        name: "a log of Mesa's",
        shows_in: |it| it.has_line(&["NIR shader before", "source_blake3:", "source_sha1:", "ACO shader stage:", "disasm:", "*** SHADER STATS", "Shader Disassembly"]),
        advice: "read it with `shaderscope log`, or open it on the page",
    },
    Dialect {
        name: "RenderDoc's listing of SPIR-V",
        shows_in: |it| it.has_line(&["SPIR-V 1.", "Capability(Shader)", "EntryPoint("]),
        advice: "in RenderDoc, save the shader as a .spv file and open that",
    },
    Dialect {
        name: "Markdown",
        shows_in: |it| it.has_line(&["```"]),
        advice: "keep only the code between the ``` lines",
    },
    Dialect {
        name: "HTML or JavaScript",
        shows_in: |it| it.has_line(&["<script", "<!DOCTYPE", "<!doctype", "<html", "export default", "export const"]),
        advice: "put the text of each shader in a file of its own, such as a.vert and a.frag",
    },
    Dialect {
        name: "a Shadertoy's export as JSON",
        shows_in: |it| it.text.trim_start().starts_with(['{', '[']) && it.text.contains("\"renderpass\""),
        advice: "copy the code of one tab from Shadertoy's editor, and that of the Common tab as a second file",
    },
    Dialect {
        name: "WGSL for Bevy's preprocessor, naga_oil",
        shows_in: |it| {
            let has_directive = it.has_line(&["#import", "#define_import_path", "#if"]) || it.lines().any(|line| line.contains("#{"));
            has_directive && it.has_line(&["fn ", "@", "var<", "#import bevy"])
        },
        advice: "paste in what it imports and settle each `#ifdef`, or open the WGSL that naga_oil composes",
    },
    Dialect {
        name: "Godot's shading language",
        shows_in: |it| it.suffix().starts_with("gdshader") || it.lines().any(|line| words(line).next() == Some("shader_type")),
        advice: "open the GLSL that Godot makes of it (Inspect Native Shader Code, on the material)",
    },
    Dialect {
        name: "GLSL in Godot's sections",
        shows_in: |it| it.has_line(&["#[compute]", "#[vertex]", "#[fragment]", "#[versions]"]),
        advice: "put each section in a file of its own, such as a.comp, without its `#[...]` line",
    },
    Dialect {
        name: "a libretro (RetroArch) .slang shader",
        shows_in: |it| it.has_line(&["#pragma stage "]),
        advice: "make a .vert and a .frag file, each with the lines before the first `#pragma stage` and its own part",
    },
    Dialect {
        name: "a libretro (RetroArch) .glsl shader",
        shows_in: |it| it.has_line(&["#if defined(VERTEX)"]) && it.has_word(&["MVPMatrix"]) && !it.has_defines,
        advice: "compile one stage at a time, as with `--stage frag -D FRAGMENT`",
    },
    Dialect {
        name: "a user shader for mpv or libplacebo",
        shows_in: |it| it.text.lines().any(|line| line.starts_with("//!HOOK")),
        advice: "declare what mpv supplies, such as `HOOKED_tex` and `HOOKED_pos`, and call `hook()` from a `main`",
    },
    Dialect {
        name: "ISF, the Interactive Shader Format",
        shows_in: |it| {
            it.blames(&["isf_FragNormCoord", "vv_FragNormCoord", "RENDERSIZE", "IMG_NORM_PIXEL", "IMG_PIXEL", "IMG_THIS_PIXEL", "IMG_THIS_NORM_PIXEL"])
                || it.text.contains("\"INPUTS\"") && it.blames(&["TIME"])
        },
        advice: "declare its INPUTS, `TIME` and `RENDERSIZE` as uniforms, and write `texture2D` for the `IMG_` functions",
    },
    Dialect {
        name: "a three.js shader",
        shows_in: |it| {
            let is_chunk = |line: &str| THREE_JS_CHUNKS.iter().any(|part| line.contains(part));
            let includes_chunk = it.lines().any(|line| line.starts_with("#include <") && is_chunk(line));
            let lacks_matrices = it.blames(&["projectionMatrix"]) && it.blames(&["modelViewMatrix", "modelMatrix"]);
            let lacks_attributes = it.blames(&["position"]) && it.blames(&["normalMatrix", "modelViewMatrix", "uv"]);
            includes_chunk && it.blames(&["<"]) || (lacks_matrices || lacks_attributes) && !it.has_version()
        },
        advice: "three.js adds its chunks, matrices and attributes; copy the whole text from the browser, as Spector.js shows it",
    },
    Dialect {
        name: "a twigl one-liner",
        shows_in: |it| {
            let is_bare = !it.has_word(&["void"]) && it.has_word(&["FC", "gl_FragCoord"]) && it.has_word(&["o", "gl_FragColor"]);
            let declares_nothing = it.has_word(&["FC"]) && it.has_word(&["o"]) && !it.has_word(&["uniform", "out"]);
            let lacks_names = declares_nothing || it.blames(&["r"]) && it.blames(&["t"]) && it.has_word(&["gl_FragCoord"]);
            (is_bare && it.has_word(&["r", "t", "FC"]) || lacks_names) && !it.has_version()
        },
        advice: "put it in `void mainImage(out vec4 o, vec2 p) { vec4 FC = gl_FragCoord; vec2 r = iResolution.xy; float t = iTime; ... }`, \
                 with the snippets that it calls, such as `hsv`",
    },
    Dialect {
        name: "a GameMaker shader",
        shows_in: |it| it.blames(&["gm_BaseTexture", "gm_Matrices"]),
        advice: "declare what GameMaker supplies: `uniform sampler2D gm_BaseTexture;`, `uniform mat4 gm_Matrices[5];` and the `MATRIX_` indices",
    },
    Dialect {
        name: "a LÖVE (Love2D) shader",
        shows_in: |it| it.has_line(&["vec4 effect(", "vec4 effect (", "vec4 position(", "void effect("]) && !it.has_word(&["main", "mainImage"]),
        advice: "write `uniform`, `sampler2D`, `texture2D` and `float` for `extern`, `Image`, `Texel` and `number`, and call it from a `main`",
    },
    Dialect {
        name: "a Processing shader",
        shows_in: |it| it.has_line(&["#define PROCESSING_"]) && !it.has_version() && it.has_line(&["in ", "out "]),
        advice: "Processing adds the version; make the first line `#version 150`",
    },
    Dialect {
        name: "a TouchDesigner shader",
        shows_in: |it| it.has_word(&["TDOutputSwizzle", "sTD2DInputs", "TDWorldToProj"]) && !it.has_version(),
        advice: "add a `#version`, and declare what TouchDesigner supplies, such as `vUV`, `sTD2DInputs` and the `TD` functions",
    },
    Dialect {
        name: "a bgfx shader",
        shows_in: |it| it.has_line(&["$input", "$output", "#include <bgfx_", "#include \"bgfx_"]),
        advice: "turn it into GLSL with bgfx's `shaderc -p 440`, and open the text of that",
    },
    Dialect {
        name: "GLSL for glslify",
        shows_in: |it| it.lines().any(|line| line.starts_with("#pragma glslify") && line.contains("require(")),
        advice: "run it through `glslify`, and open the result",
    },
    Dialect {
        name: "a Minecraft core shader",
        shows_in: |it| it.has_line(&["#moj_import"]),
        advice: "write `#include` for `#moj_import`, and add those files to the inputs",
    },
    Dialect {
        name: "Unity's ShaderLab",
        shows_in: |it| it.has_line(&["Shader \"", "CGPROGRAM", "HLSLPROGRAM", "SubShader"]),
        advice: "in Unity, choose \"Compile and show code\" for OpenGLCore or GLES3, and open one stage of that GLSL",
    },
    Dialect {
        name: "a ReShade FX effect",
        shows_in: |it| it.has_word(&["ReShade", "PostProcessVS"]) || it.has_line(&["#include \"ReShade"]),
        advice: "compile it with ReShade's `fxc --spirv`, and open the .spv file",
    },
    Dialect {
        name: "Metal's shading language",
        shows_in: |it| it.suffix() == "metal" || it.has_line(&["#include <metal_stdlib>", "using namespace metal"]),
        advice: "nothing turns Metal into SPIR-V; open the source that it was made from, or port it to GLSL or WGSL",
    },
    Dialect {
        name: "Skia's SkSL or Android's AGSL",
        shows_in: |it| it.has_line(&["half4 main(float2", "half4 main(vec2", "vec4 main(vec2", "vec4 main(float2", "uniform shader "]) && !it.is_hlsl(),
        advice: "port it to `void mainImage(out vec4 color, vec2 pixel)`, with `vec` for the `half` and `float` vectors",
    },
    Dialect {
        name: "an OpenCL or CUDA kernel",
        shows_in: |it| it.has_word(&["__kernel", "__global__"]),
        advice: "port it to a compute shader in GLSL or WGSL",
    },
    Dialect {
        name: "ARB assembly",
        shows_in: |it| it.has_line(&["!!ARBvp", "!!ARBfp"]) && !it.has_line(&["[require]"]),
        advice: "port it to GLSL",
    },
    Dialect {
        name: "HLSL or Slang source",
        shows_in: |it| it.is_hlsl(),
        advice: "compile it with `dxc -spirv -Zi` or `slangc -target spirv -g`, and open the .spv file",
    },
];

/// Parts of the names that three.js includes.
const THREE_JS_CHUNKS: [&str; 5] = ["<common>", "<packing>", "<bsdfs>", "_vertex>", "_fragment>"];

/// Words that HLSL and Slang have and GLSL programs do not.
const HLSL_WORDS: [&str; 8] = [
    "SV_Target",
    "SV_TARGET",
    "SV_Position",
    "SV_POSITION",
    "cbuffer ",
    "[numthreads(",
    "[shader(",
    ": register(",
];

/// A file that was refused.
struct Failure<'a> {
    name: &'a str,
    text: &'a str,
    /// Its lines without comments, indentation or a byte-order mark.
    code: Vec<&'a str>,
    /// The text that each error points at.
    blamed: Vec<&'a str>,
    has_defines: bool,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
}

impl Failure<'_> {
    fn suffix(&self) -> String {
        self.name.rsplit('.').next().unwrap_or_default().to_lowercase()
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.code.iter().copied()
    }

    fn has_line(&self, starts: &[&str]) -> bool {
        self.lines().any(|line| starts.iter().any(|start| line.starts_with(start)))
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.lines().flat_map(words).any(|word| wanted.contains(&word))
    }

    fn blames(&self, wanted: &[&str]) -> bool {
        self.blamed.iter().any(|text| wanted.contains(text))
    }

    fn has_version(&self) -> bool {
        self.has_line(&["#version"])
    }

    fn is_hlsl(&self) -> bool {
        let has_hlsl_words =
            self.lines().any(|line| HLSL_WORDS.iter().any(|word| line.contains(word)));
        let is_named = ["hlsl", "hlsli", "slang", "fx"].contains(&&*self.suffix());
        (is_named || has_hlsl_words && !self.text.contains("gl_") && !self.has_line(&["Op"]))
            && !self.has_version()
    }
}

/// Replaces the diagnostics of each file that failed because it is in another dialect.
pub(super) fn explain(files: &[SourceFile], has_defines: bool, diagnostics: &mut Vec<Diagnostic>) {
    for (file, SourceFile { name, text, .. }) in (0..).map(FileId).zip(files) {
        let is_here =
            |diagnostic: &Diagnostic| diagnostic.span.is_some_and(|span| span.file == file);
        let errors = diagnostics.iter().filter(|it| it.is_error() && is_here(it));
        let blamed: Vec<&str> = errors.filter_map(|error| text.get(error.span?.range())).collect();
        if blamed.is_empty() {
            continue;
        }
        let lines = outside_comments(text.trim_start_matches('\u{feff}')).flat_map(str::lines);
        let code = lines.map(|line| line.split("//").next().unwrap_or(line).trim()).collect();
        let failure = Failure { name, text, code, blamed, has_defines };
        if let Some(dialect) = DIALECTS.iter().find(|dialect| (dialect.shows_in)(&failure)) {
            diagnostics.retain(|diagnostic| !is_here(diagnostic));
            let error = Diagnostic::error(format!(
                "this is {}, which is not compiled directly",
                dialect.name
            ));
            diagnostics.push(error.with_help(dialect.advice).at(Span::new(file, 0..0)));
        }
    }
}
