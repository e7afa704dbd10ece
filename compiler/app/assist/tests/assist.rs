//! In each text, `$` stands where the cursor is.

use core_pipeline::Stage;
use core_source::{FileId, Language, SourceFile};
use shaderscope_assist::{Cursor, Meaning, complete, describe};

const HEADER: &str = "// How much light is left.\nfloat fade(float d) { return 1.0 / d; }\n";

fn ask<T>(language: Language, text: &str, question: fn(Cursor) -> T) -> T {
    let offset = text.find('$').unwrap() as u32;
    let files = [SourceFile::new("a", text.replace('$', "")), SourceFile::new("b", HEADER)];
    question(Cursor { files: &files, file: FileId(0), offset, language, stage: Stage::Fragment })
}

fn offered(language: Language, text: &str) -> Vec<String> {
    ask(language, text, complete).into_iter().map(|meaning| meaning.name).collect()
}

fn has(names: &[String], wanted: &str) -> bool {
    names.iter().any(|name| name == wanted)
}

fn meaning(language: Language, text: &str) -> Meaning {
    ask(language, text, describe).unwrap_or_else(|| panic!("no meaning in {text}"))
}

#[test]
fn built_ins_follow_the_version_the_extensions_and_the_stage() {
    let offered_in = |start: &str, word: &str| {
        offered(Language::Glsl, &format!("{start}\nvoid main() {{ {word}$"))
    };
    assert!(has(&offered_in("#version 450", "fi"), "findMSB"));
    assert!(!has(&offered_in("#version 120", "fi"), "findMSB"));
    assert!(!has(&offered_in("#version 450", "s"), "subgroupAdd"));
    let extended = "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : enable";
    assert!(has(&offered_in(extended, "s"), "subgroupAdd"));
    assert!(has(&offered_in("#version 450", "s"), "sampler2DArray"));
    let variables = offered_in("#version 450", "gl_");
    assert!(has(&variables, "gl_FragCoord") && !has(&variables, "gl_VertexIndex"));
    assert!(has(&offered(Language::Glsl, "void mainImage(out vec4 c, vec2 p) { iT$"), "iTime"));
}

#[test]
fn a_built_in_is_described_by_its_overloads() {
    let forms =
        |call| meaning(Language::Glsl, &format!("#version 450\nvoid main() {{ {call}(")).forms;
    assert!(has(&forms("mo$df"), "vec2 modf(vec2, out vec2)"));
    assert!(has(&forms("$textureLod"), "vec4 textureLod(sampler2D, vec2, float)"));
    assert_eq!(meaning(Language::Hlsl, "x = fr$ac(y);").forms, ["frac(floatN)"]);
    assert!(has(&offered(Language::Wgsl, "fn f() { let a = tex$"), "textureSample"));
}

#[test]
fn only_names_in_scope_are_offered_even_in_unfinished_code() {
    let text = "#version 450
        #define WARP 2
        uniform Block { float wind; };
        void other(float wrong) { float wide; }
        void main(float wave) {
            float a = max(1.0, wave), wet;
            { float within; }
            a = min(a;
            for (int walk = 0; walk < 2; walk++) { a = sin(w$
            float waiting;";
    let own: Vec<_> = ask(Language::Glsl, text, complete);
    let own: Vec<_> = own.iter().filter(|it| it.definition.is_some()).map(|it| &it.name).collect();
    assert_eq!(own, ["walk", "wet", "wave", "WARP", "wind"]);
    assert!(offered(Language::Glsl, "void main() { // si$\n }").is_empty());
}

#[test]
fn members_are_found_through_arrays_calls_and_blocks() {
    let glsl = "struct Lamp { vec3 at, tint; }; Lamp pick();
        layout(binding = 0) uniform Scene { Lamp lamps[2]; float haze; } scene;";
    for (typed, members) in [
        ("scene.$", &["lamps", "haze"][..]),
        ("scene.lamps[i + 1].t$", &["at", "tint"]),
        ("pick().$", &["at", "tint"]),
        ("scene.haze.$", &[]),
    ] {
        assert_eq!(offered(Language::Glsl, &format!("{glsl} void main() {{ {typed}")), members);
    }
    assert!(!has(&offered(Language::Glsl, &format!("{glsl} void main() {{ h$")), "haze"));

    let hlsl = "struct Lamp { float3 at : POSITION; }; StructuredBuffer<Lamp> lamps : register(t0);
        cbuffer Scene : register(b0) { float haze; }
        float4 main() : SV_Target { return ";
    assert_eq!(offered(Language::Hlsl, &format!("{hlsl} lamps[0].$")), ["at"]);
    assert!(has(&offered(Language::Hlsl, &format!("{hlsl} ha$")), "haze"));

    let wgsl = "struct Lamp { at: vec3f, @size(16) tint: f32 }
        @group(0) @binding(0) var<storage, read> lamps: array<Lamp>;
        fn f(first: Lamp) -> f32 { return ";
    for typed in ["lamps[0].$", "first.$"] {
        assert_eq!(offered(Language::Wgsl, &format!("{wgsl}{typed}")), ["at", "tint"]);
    }
}

#[test]
fn a_name_leads_to_its_innermost_declaration_in_any_file() {
    let text = "float x;\nvoid f() { float x; }\nvoid g(float x) { return x$; }";
    let definition = meaning(Language::Glsl, text).definition.unwrap();
    assert_eq!(definition.start as usize, text.find("x)").unwrap());

    let fade = meaning(Language::Glsl, "void main() { fa$de(1.0); }");
    assert_eq!(fade.definition.unwrap().file, FileId(1));
    assert_eq!(fade.comment, "How much light is left.");
}

#[test]
fn every_place_in_every_beginning_of_a_text_has_an_answer() {
    let text = "} ) a. struct S { é x[2]; } s; A<b> c(d e) { s.x[(].y; for (f g;;) ] h, i; #define";
    for (end, _) in text.char_indices() {
        for language in [Language::Hlsl, Language::Wgsl] {
            for marked in
                [format!("{}$", &text[..end]), format!("{}${}", &text[..end], &text[end..])]
            {
                let is_named = |meaning: &Meaning| !meaning.name.is_empty();
                assert!(ask(language, &marked, complete).iter().all(is_named));
                assert!(ask(language, &marked, describe).iter().all(is_named));
            }
        }
    }
}
