//! The debugger's lines, variables and registers, against values that are worked out here.

use runner::{Debugger, paint};
use shaderscope::FileId;
use shaderscope::run::Direction::{Backwards, Forwards};

use super::*;

const CHIPS: [Target; 3] = [Target::Gfx900, Target::Gfx1100, Target::Cypress];
const LANE: u32 = 5;

/// A debugger, and the moment at which it stands.
struct Session {
    debugger: Debugger,
    text: String,
    seek: Seek,
    moment: Moment,
}

impl Session {
    fn new(name: &str, text: &str, target: Target, watch: Watch) -> Self {
        let mut debugger = debug(&RunRequest { target, ..request(name, text) }, watch).unwrap();
        let debugged = debugger.seek(&Seek::default());
        assert_eq!(debugged.error, None);
        let moment = debugged.moment.unwrap();
        Self { debugger, text: text.to_owned(), seek: Seek::default(), moment }
    }

    /// On a compute shader that has `id`, and a buffer of `results`.
    fn kernel(functions: &str, body: &str, target: Target) -> Self {
        let text = format!(
            "#version 450\n#extension GL_EXT_control_flow_attributes : require\n\
             layout(local_size_x = 64) in;\nlayout(binding = 0) buffer B {{ uint results[]; }};\n\
             {functions}\nvoid main() {{\nuint id = gl_LocalInvocationID.x;\n{body}\n}}"
        );
        Self::new("a.comp", &text, target, Watch::Invocation([LANE, 0, 0]))
    }

    fn go(&mut self, step: Move) -> &mut Self {
        self.seek.from = self.moment.cursor;
        self.seek.moves = vec![step];
        self.moment = self.debugger.seek(&self.seek).moment.unwrap();
        self
    }

    /// Runs to the line that has this text.
    fn run_to(&mut self, text: &str, direction: Direction) -> &mut Self {
        let line = self.text.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
        self.seek.line_breakpoints = vec![FileLine { file: FileId(0), line }];
        self.go(Move::Run(direction));
        assert!(self.line().contains(text), "stopped at `{}`, not at `{text}`", self.line());
        self
    }

    fn line(&self) -> &str {
        let line = self.moment.line.and_then(|at| self.text.lines().nth(at.line as usize - 1));
        line.unwrap_or_default().trim()
    }

    fn find(&self, path: &str) -> Option<&Variable> {
        self.moment.variables.iter().find(|variable| variable.path == path)
    }

    fn value(&self, path: &str) -> Option<&str> {
        self.find(path).unwrap_or_else(|| panic!("`{path}` is not listed")).value.as_deref()
    }

    fn number(&self, path: &str) -> u32 {
        self.value(path).unwrap().parse().unwrap()
    }

    fn fate(&self, path: &str) -> Option<&str> {
        self.find(path).unwrap().fate.as_deref()
    }

    /// What the step before wrote to vector registers, in the chosen lane.
    fn just_written(&self) -> Vec<u32> {
        let new = self.moment.registers.iter().filter(|register| register.is_new);
        new.filter_map(|it| it.contents.values.get(usize::from(self.moment.lane)).copied())
            .collect()
    }
}

const SCRAMBLE: &str = "uint scramble(uint x) {\nuint y = x * 2654435761u;\nreturn y >> 7;\n}";

fn scramble(x: u32) -> u32 {
    x.wrapping_mul(2_654_435_761) >> 7
}

#[test]
fn lines_come_in_the_order_of_the_source_both_ways() {
    let body = "uint a = scramble(id);\nfor (int i = 0; i < 2; i++)\na += id;\nresults[id] = a;";
    let call = "uint a = scramble(id);";
    let head = "for (int i = 0; i < 2; i++)";
    let first = "uint id = gl_LocalInvocationID.x;";
    let rest = [head, "a += id;", head, "a += id;", head, "results[id] = a;"];
    let into = [&[first, call, "uint y = x * 2654435761u;", "return y >> 7;", call], &rest[..]];
    let over = [&[first, call], &rest[..]];
    let kinds = [
        ([Forwards, Backwards].map(Move::Line), into.concat()),
        ([Forwards, Backwards].map(Move::LineOverCalls), over.concat()),
    ];
    for target in CHIPS {
        let mut session = Session::kernel(SCRAMBLE, body, target);
        for ([forwards, backwards], lines) in &kinds {
            for line in lines {
                assert_eq!(session.line(), *line, "{target}");
                session.go(*forwards);
            }
            assert_eq!(session.moment.cursor.steps, session.moment.length);
            assert_eq!(session.number("a"), scramble(LANE) + 2 * LANE);
            for line in lines.iter().rev() {
                assert_eq!(session.go(*backwards).line(), *line, "{target}");
            }
        }
    }
}

/// Steps by instruction. Whenever the machine code works out a product, the variables that are
/// shown must be those of that very call and iteration.
#[test]
fn the_variables_at_an_instruction_are_those_that_it_works_on() {
    let loops = [
        "[[unroll]] for (uint i = 0u; i < 4u; i++) {",
        "[[dont_unroll]] for (uint i = 0u; i < 4u; i++) {",
        "for (uint i = 0u; i < id - 1u && i < 9u; i++) {",
    ];
    for (target, head) in CHIPS.into_iter().flat_map(|chip| loops.map(|head| (chip, head))) {
        let body = format!(
            "uint a = id;\n{head}\na = scramble(a + i);\na ^= scramble(a + 1u);\n}}\n\
             results[id] = a;"
        );
        // R600 would pass a product that has just one reader on without a register.
        let function = SCRAMBLE.replace("return", "results[64u + (x & 63u)] = y;\nreturn");
        let mut session = Session::kernel(&function, &body, target);
        let mut a = LANE;
        for i in 0..4 {
            let first = scramble(a + i);
            for (x, a_before) in [(a + i, a), (first + 1, first)] {
                let product = x.wrapping_mul(2_654_435_761);
                while !session.go(Move::Instruction(Forwards)).just_written().contains(&product) {
                    assert!(session.moment.cursor.steps < session.moment.length, "{target} {head}");
                }
                session.go(Move::Instruction(Backwards));
                assert_eq!(session.line(), "uint y = x * 2654435761u;", "{target} {head}");
                let shown = ["x", "i", "a"].map(|name| session.number(name));
                assert_eq!(shown, [x, i, a_before], "{target} {head}");
                assert_eq!(session.value("y"), None);
            }
            a = first ^ scramble(first + 1);
        }
    }
}

#[test]
fn a_value_is_never_left_over_from_another_call_iteration_or_lane() {
    let functions = "void halve(inout int n, out bool odd) {\nint old = n;\nodd = (old & 1) == 1;\n\
                     n /= 2;\n}";
    let body = "int n = -int(id);\nbool odd;\nhalve(n, odd);\nif (id < 2u) {\nhalve(n, odd);\n}\n\
                vec3 v;\nv.y = float(id) / 4.0;\nuint table[3];\ntable[id % 3u] = id;\n\
                for (int i = 0; i < 2; i++) {\nint twice = 2 * i;\nn += twice;\n}\n\
                results[id] = uint(n) + uint(odd) + uint(v.y) + table[id % 3u];";
    for target in CHIPS {
        let mut session = Session::kernel(functions, body, target);
        session.run_to("n /= 2", Forwards);
        assert_eq!(["n", "odd", "old"].map(|it| session.value(it)), ["-5", "true", "-5"].map(Some));

        // Only two lanes make the second call.
        session.run_to("n /= 2", Forwards);
        assert_eq!(session.moment.remark.as_deref(), Some("Lane 5 does not run this line."));
        let lanes = [("0–1".to_owned(), "0".to_owned()), ("2–63".to_owned(), "–".to_owned())];
        assert_eq!(session.find("old").unwrap().lanes, lanes);

        for i in 0..2 {
            session.run_to("int twice", Forwards);
            assert_eq!((session.number("i"), session.value("twice")), (i, None));
        }
        session.run_to("results[id] =", Forwards);
        assert!(session.find("twice").is_none() && session.find("old").is_none());
        assert_eq!(session.value("n"), Some("0"));
        assert_eq!(session.value("v"), Some("(–, 1.25, –)"));
        assert_eq!(["table[0]", "table[2]"].map(|it| session.value(it)), [None, Some("5")]);
    }
}

#[test]
fn the_pass_that_removed_a_value_is_named() {
    let body = "uint dead = id * 77u;\nuint three = 3u;\nuint six = three * 2u;\n\
                uint same = id | 0u;\nuint unread = 9u;\nuint used = scramble(id);\n\
                uint unused = scramble(id + 1u);\n\
                uvec2 pair = uvec2(id * 5u, id * 11u);\nresults[id] = same + six * used + pair.x;";
    for target in CHIPS {
        let mut session = Session::kernel(SCRAMBLE, body, target);
        session.run_to("results[id] =", Forwards);
        let folded = "optimised away in opt_constant_folding, which made a constant of it";
        let fates = [
            ("dead", Some("optimised away in opt_dce")),
            ("six", Some(folded)),
            ("same", Some("optimised away in opt_algebraic")),
            ("unread", Some("optimised away in lower_vars_to_ssa")),
            ("used", None),
            ("unused", Some("optimised away in opt_dce")),
            ("pair", Some("y optimised away in opt_dce")),
            ("id", None),
        ];
        assert_eq!(fates.map(|(name, _)| (name, session.fate(name))), fates, "{target}");
        assert_eq!(session.number("dead"), 77 * LANE);
    }
}

#[test]
fn inputs_uniforms_and_outputs_are_those_of_the_watched_pixel_or_vertex() {
    let vertex = "#version 450\nvoid main() {\n\
                  uint hash = uint(gl_VertexIndex + 1) * 2654435761u;\n\
                  gl_Position = vec4(float(hash));\n}";
    for target in CHIPS {
        let mut session = Session::new("a.frag", GRADIENT, target, Watch::Pixel([5, 7]));
        assert_eq!(session.moment.address.0, Part::Stage(Stage::Fragment));
        assert_eq!(session.value("colour"), None);
        session.go(Move::Run(Forwards));
        let floats = |path| -> Vec<f32> {
            let numbers = session.value(path).unwrap().trim_matches(['(', ')']).split(", ");
            numbers.map(|number| number.parse().unwrap()).collect()
        };
        assert!((floats("uv")[0] - 5.5 / 32.0).abs() < 1e-5);
        let red = floats("uv")[0] * floats("gain")[0];
        assert_eq!([floats("colour")[0], floats("colour")[2]], [red, floats("time")[0]]);

        let watch = Watch::Vertex { stage: Stage::Vertex, index: 2 };
        let mut session = Session::new("a.vert", vertex, target, watch);
        session.go(Move::Run(Forwards));
        assert_eq!(session.number("hash"), 3u32.wrapping_mul(2_654_435_761), "{target}");
    }
    assert!(debug(&request("a.frag", GRADIENT), Watch::Pixel([99, 99])).is_err());
}

/// Each stage hashes what tells its invocations apart. Whichever one a chip counts as the seventh,
/// the source's hash must be the one that the machine code has in that lane.
#[test]
fn both_runs_follow_the_same_invocation_of_a_stage_before_the_rasteriser() {
    // The hash has several readers, or R600 would pass it on without a register.
    let position = "vec4 p = vec4(hash * (hash * (hash + 1u) + 1u));";
    let hash = |of: &str| format!("uint hash = uint({of}) * 2654435761u;\n{position}");
    let vertex =
        format!("[vertex shader]\nvoid main() {{ {} gl_Position = p; }}", hash("gl_VertexID"));
    let geometry = format!(
        "[geometry shader]\nlayout(triangles, invocations = 3) in;\n\
         layout(points, max_vertices = 1) out;\n\
         void main() {{ {} gl_Position = gl_in[0].gl_Position; gl_Position.x = p.x;\n\
         EmitVertex(); }}\n\
         [test]\ndraw arrays GL_TRIANGLE_STRIP 0 12",
        hash("8 * gl_PrimitiveIDIn + gl_InvocationID + 1")
    );
    let tessellation = format!(
        "[tessellation control shader]\nlayout(vertices = 3) out;\n\
         void main() {{ {} gl_out[gl_InvocationID].gl_Position = p + gl_in[0].gl_Position; }}\n\
         [tessellation evaluation shader]\nlayout(triangles) in;\n\
         void main() {{ gl_Position = gl_in[0].gl_Position; }}\n\
         [test]\npatch parameter vertices 3\ndraw arrays GL_PATCHES 0 12",
        hash("8 * gl_PrimitiveID + gl_InvocationID + 1")
    );
    let levels =
        "gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1); gl_out";
    let tessellation = tessellation.replace("gl_out", levels);
    for (later, stage) in [(geometry, Stage::Geometry), (tessellation, Stage::TessControl)] {
        let text = format!(
            "[require]\nGLSL >= 4.00\nSIZE 4 4\n[fragment shader]\nout vec4 c;\n\
             void main() {{ c = vec4(1); }}\n{vertex}\n{later}\n"
        );
        for (target, stage) in CHIPS.into_iter().flat_map(|it| [(it, Stage::Vertex), (it, stage)]) {
            let watch = Watch::Vertex { stage, index: 7 };
            let mut session = Session::new("a.shader_test", &text, target, watch);
            let hash = session.go(Move::Run(Forwards)).number("hash");
            let mut steps = 0..session.moment.length;
            let is_written =
                steps.any(|steps| session.go(Move::To(steps)).just_written().contains(&hash));
            assert!(hash != 0 && is_written, "{target} {stage}");
        }
    }
}

#[cfg(feature = "wgsl")]
#[test]
fn names_come_from_spirv_whatever_the_language() {
    let text = "@group(0) @binding(0) var<storage, read_write> results: array<u32>;\n\
                fn keep(tripled: u32) {\nvar total = tripled + 1u;\ntotal *= 2u;\n\
                results[tripled] = total;\n}\n@compute @workgroup_size(64)\n\
                fn main(@builtin(local_invocation_index) id: u32) { keep(id * 3u); }";
    let mut session = Session::new("a.wgsl", text, CHIPS[0], Watch::Invocation([LANE, 0, 0]));
    session.run_to("results[tripled] =", Forwards);
    assert_eq!(["tripled", "total"].map(|name| session.number(name)), [15, 32]);
}

#[test]
fn a_wave_far_longer_than_the_window_runs_to_breakpoints_both_ways() {
    const ROUNDS: u32 = 20_000;
    let body = format!(
        "uint a = id;\nfor (uint i = 0u; i < {ROUNDS}u; i++) {{\na = a * 1664525u + i;\n}}\n\
         results[id] = a;"
    );
    let after = |rounds| (0..rounds).fold(LANE, |a, i| a.wrapping_mul(1_664_525).wrapping_add(i));
    for target in [Target::Gfx1030, Target::Cypress] {
        let mut session = Session::kernel("", &body, target);
        assert!(session.moment.length > 4 * ROUNDS);
        assert_eq!(session.run_to("results[id] =", Forwards).number("a"), after(ROUNDS));
        assert_eq!(session.run_to("1664525u", Backwards).number("i"), ROUNDS - 1);

        session.go(Move::To(session.moment.length / 2));
        let i = session.run_to("1664525u", Forwards).number("i");
        assert!(i.abs_diff(ROUNDS / 2) < 5, "{i}");
        assert_eq!(session.number("a"), after(i));
        let holds_a = |it: &Register| it.contents.values.get(LANE as usize) == Some(&after(i));
        assert!(session.moment.registers.iter().any(holds_a), "{target}");

        // Steps nearby need no replay.
        let replays = session.debugger.replays();
        for _ in 0..5 {
            session.go(Move::Line(Backwards)).go(Move::Instruction(Backwards));
        }
        assert_eq!(session.debugger.replays(), replays);
    }
}

#[test]
fn a_painted_variable_shows_its_last_value_in_each_pixel() {
    let text = "#version 450\nlayout(location = 0) out vec4 colour;\n\
                float square(float x) { float y = x * x; return y; }\n\
                void main() {\nint column = int(gl_FragCoord.x);\ncolour = vec4(square(1.0));\n\
                if (column >= 8) { float ratio = 1.0 / float(column - 8);\n\
                colour.x = square(3.0); }\n}";
    let painting = |function: &str, path: &str| {
        let painted =
            Painted { function: function.into(), path: path.into(), ..Painted::default() };
        paint(&request("a.frag", text), &painted)
    };
    let pixel = |painting: &Painting, x: usize| painting.picture.rgba[4 * x..][..4].to_vec();

    let squares = painting("square", "y").unwrap();
    assert_eq!((squares.range.clone(), squares.unset), (Some(["1.0".into(), "9.0".into()]), 0));
    assert_eq!(pixel(&squares, 7), squares.scale.rgba[..4]);
    assert_eq!(pixel(&squares, 8), squares.scale.rgba.last_chunk::<4>().unwrap());

    let ratios = painting("main", "ratio").unwrap();
    assert_eq!([ratios.unset, ratios.not_finite], [8 * 32, 32]);
    assert_eq!(ratios.range, Some([format!("{:?}", 1.0f32 / 23.0), "1.0".into()]));
    assert_eq!(painting("main", "column").unwrap().range, Some(["0".into(), "31".into()]));
    assert!(painting("main", "y").is_err());
}
