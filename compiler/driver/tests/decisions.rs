//! The loops that are unrolled and the `if`s that are flattened are the ones that Mesa picks.
//!
//! The two tables give what RADV of Mesa 25.0.7 does with the same shaders.

use shaderscope::{DumpRequest, IrKind, Options, Request, Source, Target};

const PRELUDE: &str = "#version 460
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 c;
layout(binding = 0) uniform U { int n; vec4 k; vec4 lights[6]; };
layout(binding = 1) uniform sampler2D picture;
";

/// The body of `main`, and how many loops are left of it.
const LOOPS: &[(&str, usize)] = &[
    ("for (int i = 0; i < 33; i++) c = sin(c);", 0),
    ("for (int i = 0; i < 34; i++) c = sin(c);", 1),
    ("[[unroll]] for (int i = 0; i < 200; i++) c = sin(c);", 0),
    // Fetches can overlap, unless a branch is in the way.
    ("for (int i = 0; i < 100; i++) c += texture(picture, c.xy);", 0),
    ("for (int i = 0; i < 100; i++) { c += texture(picture, c.xy); if (c.x > 1.0) break; }", 1),
    // Only a plain counter counts.
    ("for (int i = 1; i < 100; i *= 2) c = sin(c);", 0),
    ("for (int i = 0; i * i < 9; i++) c = sin(c);", 1),
    ("for (float x = 1.0; x < 9.0; x *= 2.0) c = sin(c);", 1),
    ("for (int i = 0; i < min(n, 4); i++) c = sin(c);", 0),
    ("for (int i = 0; i < 4 && c.x < 1.0; i++) c = sin(c);", 0),
    // One more exit is fine, and two are not.
    ("for (int i = 0; i < 4; i++) { if (c.x > 1.0) break; c = sin(c); }", 0),
    ("for (int i = 0; i < 4; i++) { if (c.x > 1.0) break; c = sin(c); if (c.y > 0.5) break; }", 1),
    // A loop that holds another is copied only if it runs twice at most.
    ("[[unroll]] for (int i = 0; i < 3; i++) for (int j = 0; j < n; j++) c = sin(c);", 2),
    ("for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) c = sin(c);", 0),
    // What is left of a loop over a local array counts as a loop.
    (
        "float x[8]; [[unroll]] for (int i = 0; i < 8; i++) { \
         for (int j = 0; j < i; j++) c.x -= v.y * x[j]; x[i] = c.x; }",
        2,
    ),
    // One that runs once stays if it has had to wait for an inner loop.
    ("for (int i = 0; i < 1; i++) for (int j = 0; j < n; j++) c = sin(c);", 1),
    ("for (int i = 0; i < 1; i++) for (int j = 0; j < n; j++) c += lights[j];", 2),
    ("for (int i = 0; i < 0; i++) for (int j = 0; j < n; j++) c += lights[j];", 0),
];

/// The body of an `if`, and whether the `if` stays.
const BRANCHES: &[(&str, bool)] = &[
    ("c = c * v.y + v.z;", false),
    ("c = c * v.y + v.z; c.x *= v.w;", true),
    // A `mix` and a division count as one instruction each.
    ("c = mix(c, v.wzyx, v.y) / v.z;", false),
    ("c.x = k.x;", true),
    ("c = texture(picture, v.xy);", true),
];

fn listing(kind: IrKind, options: Options, text: String) -> String {
    let target = Target::Gfx1030;
    let report = shaderscope::explore(&Request {
        sources: vec![Source::text("a.frag", text)],
        targets: vec![target],
        dumps: vec![DumpRequest::new(target, kind)],
        options: Options { validate: true, ..options },
        ..Request::default()
    });
    let dump = report.dumps.first().and_then(|dumps| dumps.first());
    dump.unwrap_or_else(|| panic!("{:?}", report.diagnostics)).listing.to_string()
}

fn nir(body: &str) -> String {
    listing(IrKind::Nir, Options::default(), format!("{PRELUDE} void main() {{ c = v; {body} }}"))
}

#[test]
fn loops_stay_where_mesa_keeps_them() {
    for &(body, loops) in LOOPS {
        assert_eq!(nir(body).matches("loop ").count(), loops, "{body}");
    }
}

#[test]
fn a_loop_over_an_array_is_guessed_to_reach_its_end() {
    let nir = nir("for (int i = 0; i < n; i++) c.x += sqrt(lights[i].x);");
    assert_eq!(nir.matches("loop ").count(), 1);
    assert_eq!(nir.matches("fsqrt").count(), 6 + 1);
}

#[test]
fn branches_stay_where_mesa_keeps_them() {
    for &(body, stays) in BRANCHES {
        assert_eq!(nir(&format!("if (v.x > 0.5) {{ {body} }}")).contains("if "), stays, "{body}");
    }
}

#[test]
fn a_row_of_ifs_saves_exec_once() {
    let text = format!(
        "{PRELUDE} layout(binding = 2) buffer B {{ float b[3]; }};
        void main() {{
            if (v.x > 0.0) b[0] = v.w;
            if (v.y > 0.0) b[1] = v.w;
            if (v.z > 0.0) b[2] = v.w;
            c = v;
        }}"
    );
    let isa = listing(IrKind::Isa, Options::default(), text);
    assert_eq!(isa.matches("buffer_store_dword").count(), 3, "{isa}");
    assert!(isa.matches("s_and_saveexec").count() <= 1, "{isa}");
}

#[test]
fn the_scheduler_frees_registers_to_gain_a_wave() {
    // All the products are made before any is used, which they need not be.
    let text = format!(
        "{PRELUDE} void main() {{
            float products[34];
            [[unroll]] for (int i = 0; i < 34; i++) products[i] = sin(v.x + float(i)) * v.y;
            c = v;
            [[unroll]] for (int i = 0; i < 34; i++) c.x = max(cos(c.x), products[i]);
        }}"
    );
    let uses_v32 = |skip: Vec<String>| {
        listing(IrKind::Isa, Options { skip, ..Options::default() }, text.clone()).contains("v32")
    };
    assert!(uses_v32(vec!["scheduler".to_owned()]));
    assert!(!uses_v32(Vec::new()));
}
