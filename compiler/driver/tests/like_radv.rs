//! Kernels get the VGPRs that RADV gives them, and its choices about shared memory.
//!
//! The figures are those of Mesa 25.0.7 for the same kernels, in wave64.

use shaderscope::{DumpRequest, IrKind, Options, Request, Source, Target, explore};

const PRELUDE: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) readonly buffer X { f16vec4 x[]; };
layout(binding = 1) writeonly buffer Y { f16vec4 y[]; };
layout(binding = 2) readonly buffer Bytes { uint8_t bytes[]; };
layout(push_constant) uniform P { uint n, m; };
shared float tile[8];
";

/// The body of `main`, and its VGPRs on gfx1030 and on gfx1100.
const VGPRS: &[(&str, [u32; 2])] = &[
    // Too short to spread.
    ("y[i] = x[i] * x[i];", [8, 12]),
    // A reduction works in the highest registers that cost no wave.
    ("y[i] = f16vec4(subgroupAdd(float(x[i].x)));", [32, 48]),
    // Loads are in flight together, as far as the registers go.
    ("f16vec4 s = x[i]; for (int k = 1; k < 30; k++) s *= x[i + k * 64]; y[i] = s;", [32, 48]),
];

/// A loop, and whether its length is guessed from `tile`.
const LOOPS: &[(&str, bool)] = &[
    ("for (uint k = 0; k < n; k++) s += tile[k];", true),
    ("for (uint k = 0; k < n; k++) s += tile[2 * k];", false),
    ("for (uint k = 0, j = m; k < n; k++, j++) s += tile[j];", false),
];

/// Its machine code, and its VGPRs.
fn compile(target: Target, lanes: u32, body: &str) -> (String, u32) {
    let text = format!(
        "{PRELUDE} layout(local_size_x = {lanes}) in;
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}"
    );
    let report = explore(&Request {
        sources: vec![Source::text("a.comp", text)],
        targets: vec![target],
        dumps: vec![DumpRequest::new(target, IrKind::Isa)],
        options: Options { validate: true, wave: Some(64), ..Options::default() },
        ..Request::default()
    });
    assert!(!report.is_refused(), "{body}: {:?}", report.diagnostics);
    let vgprs = report.targets[0].executables[0].stats.get("vgprs").unwrap();
    (report.dumps[0][0].listing.to_string(), vgprs)
}

/// Code that fills `tile`, computes `s` by `statement`, and stores it.
fn with_tile(statement: &str) -> String {
    format!("tile[i % 8] = x[i].x; barrier(); float s = i; {statement} y[i] = f16vec4(s);")
}

#[test]
fn kernels_get_as_many_vgprs_as_from_radv() {
    for &(body, expected) in VGPRS {
        let found = [Target::Gfx1030, Target::Gfx1100].map(|target| compile(target, 64, body).1);
        assert_eq!(found, expected, "{body}");
    }
}

#[test]
fn a_trip_count_is_guessed_from_shared_memory() {
    for &(repeat, is_guessed) in LOOPS {
        let (code, _) = compile(Target::Gfx1030, 64, &with_tile(repeat));
        assert_eq!(code.matches("ds_read").count(), if is_guessed { 9 } else { 1 }, "{repeat}");
    }
}

#[test]
fn a_uniform_load_is_read_back_where_the_halves_of_a_wave_could_disagree() {
    let body = with_tile("s *= tile[m];");
    let reads_back = |target, lanes| compile(target, lanes, &body).0.contains("v_readfirstlane");
    assert!(reads_back(Target::Gfx1030, 128));
    assert!(!reads_back(Target::Gfx1030, 64));
    assert!(!reads_back(Target::Gfx900, 128));
}

#[test]
fn bytes_are_merged_although_their_index_is_also_a_shift() {
    let body = "uint s = 0;
        for (uint k = 0; k < 4; k++) { uint at = 4 * i + k; s += uint(bytes[8 * n + at]) << at; }
        y[i] = f16vec4(s);";
    let (code, _) = compile(Target::Gfx1030, 64, body);
    assert_eq!(code.matches("buffer_load").count(), 1, "{code}");
}
