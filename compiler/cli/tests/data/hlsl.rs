//! HLSL and Slang: what they compute, how their files are found, and the flags of DXC.

use crate::Folder;

/// Runs one thread of `body`, and gives the numbers that it has passed to `put`. `zero` is 0,
/// though the compiler cannot know it.
fn results(name: &str, declarations: &str, body: &str, flags: &str) -> Vec<f32> {
    let text = format!(
        "RWStructuredBuffer<float> results : register(u0, space1);
         static uint next;
         void put(float value) {{ results[++next] = value; results[0] = next; }}
         {declarations}
         [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {{ zero += results[63]; {body} }}"
    );
    let folder = Folder::with(&[(name, &text)]);
    let words: Vec<u8> = (0..64u32).flat_map(|word| (word as f32).to_le_bytes()).collect();
    folder.write("ramp.bin", words);
    folder.succeeds(&format!(
        "run {name} --buffer results=zeros:64 --groups 1 --save results=out.bin {flags}"
    ));
    let bytes = folder.read("out.bin");
    let numbers: Vec<f32> =
        bytes.as_chunks().0.iter().map(|word| f32::from_le_bytes(*word)).collect();
    numbers[1..=numbers[0] as usize].to_vec()
}

fn hlsl(declarations: &str, body: &str) -> Vec<f32> {
    results("a.hlsl", declarations, body, "")
}

#[test]
fn matrices_have_rows_and_star_works_by_components() {
    let body = "float2x3 m = { 1 + zero, 2, 3, 4, 5, 6 };
        put(m[1][0]); put(mul(m, float3(1, 0, 1)).y); put(mul(float2(1, 1), m).z);
        put((m * m)._m12); m._11_23 = m._23_11; put(m[0][0]);
        put(mul(int2x2(1, 2, 3, 4), int2(1 + zero, 10)).y); put(((float2x2)m)[1].y);";
    assert_eq!(hlsl("", body), [4.0, 10.0, 9.0, 36.0, 6.0, 43.0, 5.0]);
}

#[test]
fn numbers_convert_and_lists_are_flat() {
    let body = "S s = { float3(1, 2, 3 + zero), 4.9 }; put(s.a.y); put(s.b[1]);
        put(((S)7).b[0]); put(-7.5 % (2 + zero)); put(1u << (33 + zero)); put(7 / 2 * 1.0);
        uint64_t big = (1 << 40) + zero; put(big >> 38); put(dot(int3(1, 2, 3) > 1, 1));";
    assert_eq!(
        hlsl("struct S { float2 a; int b[2]; };", body),
        [2.0, 4.0, 7.0, -1.5, 2.0, 3.0, 4.0, 2.0]
    );
}

#[test]
fn methods_templates_operators_and_bit_fields_work() {
    let declarations = "namespace n { enum class E { A = 3, B }; }
        template<typename T, int N = 2> struct Sum {
            T total;
            void add(T x, T times = N) { total += x * times; }
            Sum operator+(Sum other) { Sum s = { total + other.total }; return s; }
        };
        template<typename T> T last(vector<T, 3> v) { return v.z; }
        template<int N> struct Fact { static const int value = N * Fact<N - 1>::value; };
        template<> struct Fact<0> { static const int value = 1; };
        struct Bits { uint low : 4; int high : 4; };";
    let body = "Sum<float> s = { zero }; s.add(3); s.add(1, 5); put((s + s).total);
        put(last(int3(1, 2, 3))); put(Fact<4>::value); put((int)n::E::B);
        Bits b = (Bits)zero; b.low = 19; b.high = -2; b.low++; put(b.low); put(b.high); put(sizeof(Bits));";
    assert_eq!(hlsl(declarations, body), [22.0, 3.0, 24.0, 4.0, 4.0, -2.0, 4.0]);
}

#[test]
fn resources_pass_through_structures_and_functions() {
    let declarations = "ByteAddressBuffer ramp : register(t0);
        struct Reader { ByteAddressBuffer from; uint at; float take() { return from.Load<float>(4 * at++); } };
        Reader open(ByteAddressBuffer from) { Reader r; r.from = from; r.at = 5; return r; }";
    let body =
        "Reader r = open(ramp); r.take(); put(r.take()); put(ramp.Load<float3>(8 + zero).z);";
    assert_eq!(results("a.hlsl", declarations, body, "--buffer 0.0=ramp.bin"), [6.0, 4.0]);
}

#[test]
fn constant_buffers_are_laid_out_as_the_flags_say() {
    let declarations =
        "cbuffer C : register(b0) { float a; float3 b; float c[2]; float d; float2x2 m;
            float last : packoffset(c15.w); };";
    let body = "put(b.x); put(c[1]); put(d); put(m[0][1]);";
    let with =
        |flags| results("a.hlsl", declarations, body, &format!("--buffer 0.0=ramp.bin {flags}"));
    assert_eq!(with(""), [1.0, 8.0, 12.0, 20.0]);
    assert_eq!(with("-fvk-use-dx-layout -Zpr"), [1.0, 8.0, 9.0, 13.0]);
    assert_eq!(with("-fvk-use-gl-layout -spirv -O3"), [4.0, 12.0, 16.0, 24.0]);
}

#[test]
fn registers_of_different_classes_are_different_buffers() {
    let declarations = "StructuredBuffer<float> given : register(t0, space1);
        cbuffer C : register(b0, space1) { float constant; };";
    let body = "float before = given[1] + constant; put(12345); put(given[1] + constant == before);
        put(given[1] == 12345);";
    assert_eq!(hlsl(declarations, body), [12345.0, 1.0, 0.0]);
}

#[test]
fn slang_has_constructors_and_no_order_of_declarations() {
    let declarations = "func twice(x: float) -> float { return Pair(x).sum(); }
        struct Pair { float a; float b = 1; __init(float x) { a = x; b += x; } float sum() { return a + b; } }
        enum Side { Left, Right }";
    let body = "let x = twice(3 + zero); var y: int = 2; y++; put(x); put(y); put(int(Side.Right));
        put(int(float.getPi() * 100));";
    assert_eq!(results("a.slang", declarations, body, ""), [7.0, 3.0, 1.0, 314.0]);
}

#[test]
fn entry_points_and_includes_are_found() {
    let text = "#include \"..\\Shared\\TINT.hlsli\"
        float4 Place(uint id : SV_VertexID) : SV_Position { return float4(id % 2 * 4.0 - 1, id / 2 * 4.0 - 1, 0, 1); }
        float4 Plain() : SV_Target { return TINT; }
        float4 Dark() : SV_Target { return TINT * LEVEL; }";
    let folder = Folder::with(&[("a.fx", text)]);
    for name in ["shared", "library"] {
        std::fs::create_dir(folder.0.path().join(name)).unwrap();
    }
    folder.write("shared/tint.hlsli", "#define TINT float4(1, 0, 1, 1)");
    folder.refuses("compile a.fx", &["cannot find", "TINT.hlsli"]);
    folder.refuses("compile a.fx -I library -D LEVEL=0.2", &["`Plain` (fragment)", "`Dark`", "-E"]);
    folder.refuses("compile a.fx -I library -D LEVEL=0.2 -E Drak", &["`Drak`", "`Dark`"]);
    folder.succeeds("compile a.fx -I library -D LEVEL=0.2 -T vs_6_0");
    assert_eq!(folder.draws("a.fx -I library -D LEVEL=0.2 -E Dark", [[3, 3]]), [[51, 0, 51]]);
}

#[test]
fn shared_memory_is_passed_by_reference() {
    let declarations = "groupshared uint counts[4];
        struct Bin { uint size; void grow() { InterlockedAdd(size, 1); } };
        groupshared Bin bins[2];
        void add(inout uint count, uint amount) { InterlockedAdd(count, amount); }
        uint add_twice(inout uint count) { add(count, 1); add(count, 1); return count; }
        void set_third(out uint all[4]) { all[2] = 7; }
        void never_called(inout uint count) { InterlockedOr(count, 1); }";
    let body = "counts[0] = 10; counts[1] = 20; int next = zero;
        add(counts[next++], add_twice(counts[zero + 1])); set_third(counts);
        put(next); put(counts[0]); put(counts[1]); put(counts[2]);
        bins[1].size = 2; bins[zero + 1].grow(); put(bins[1].size);";
    assert_eq!(hlsl(declarations, body), [1.0, 32.0, 22.0, 7.0, 3.0]);
}

#[test]
fn a_static_variable_of_a_function_gets_its_value_at_the_first_call() {
    let declarations = "float count_from(float start) { static float n = start; return ++n; }";
    let body = "put(count_from(3 + zero)); put(count_from(50));";
    assert_eq!(hlsl(declarations, body), [4.0, 5.0]);
}

#[test]
fn a_function_sees_the_resource_that_a_static_variable_has_at_each_call() {
    let declarations = "StructuredBuffer<float> ramp; static StructuredBuffer<float> current;
        StructuredBuffer<float> zeros;
        float fifth() { return current[5]; }
        void use_ramp() { current = ramp; }";
    let body = "use_ramp(); put(fifth()); current = zeros; put(fifth()); use_ramp(); put(fifth());";
    let flags = "--buffer ramp=ramp.bin --buffer zeros=zeros:8";
    assert_eq!(results("a.hlsl", declarations, body, flags), [5.0, 0.0, 5.0]);
}

#[test]
fn an_output_may_be_an_input_too() {
    let body = "float angle = zero, cosine; sincos(angle, cosine, cosine); put(cosine);
        angle = 1 + zero; sincos(angle, angle, cosine); put(round(100 * cosine));";
    assert_eq!(hlsl("", body), [1.0, 54.0]);
}

#[test]
fn constants_that_are_out_of_range_saturate() {
    let body = "put((uint)4294967295.0 >> 24); put((uint)-1.0); put((int)-1e20 >> 24);";
    assert_eq!(hlsl("", body), [255.0, 0.0, -128.0]);
}

#[test]
fn bit_fields_are_cut_down_and_can_be_kept_in_bytes() {
    let declarations = "struct Packed { uint low : 3; int high : 5; bool flag; float2 at; };
        RWByteAddressBuffer bytes;";
    let body = "Packed p = { 0, -1, true, 2, 3 }; put(p.low = 10 + zero);
        bytes.Store(4, p); put(bytes.Load(4)); Packed back = bytes.Load<Packed>(4);
        put(back.high); put(back.flag); put(back.at.y);";
    let numbers = results("a.hlsl", declarations, body, "--buffer bytes=zeros:8");
    assert_eq!(numbers, [2.0, 250.0, -1.0, 1.0, 3.0]);
}

#[test]
fn a_double_that_is_not_used_only_takes_up_room() {
    let declarations = "float after_time(struct Frame frame);
        struct Frame { float before; double time; float after; float last; };
        float after_time(Frame frame) { return frame.after; }
        ByteAddressBuffer bytes; StructuredBuffer<Frame> frames;";
    let body = "put(after_time(frames[1])); put(bytes.Load<Frame>(0).after);
        Frame blank = (Frame)0; put(blank.after);";
    let flags = "--buffer frames=ramp:2 --buffer bytes=ramp.bin";
    assert_eq!(results("a.hlsl", declarations, body, flags), [6.0, 4.0, 0.0]);
}

#[test]
fn a_static_member_may_be_defined_outside_its_structure() {
    let declarations =
        "struct Table { static const int sizes[2]; int last() { return sizes[1]; } };
        const int Table::sizes[2] = { 3, 4 };";
    assert_eq!(hlsl(declarations, "Table t; put(Table::sizes[zero]); put(t.last());"), [3.0, 4.0]);
}

#[test]
fn slang_names_a_buffer_s_layout_and_knows_its_group_s_size() {
    let declarations = "StructuredBuffer<float3, ScalarDataLayout> points;
        __intrinsic_op(cmpGT) bool above<T>(T a, T b);";
    let body = "put(points[1].x); put(WorkgroupSize().y + WorkgroupCount().x);";
    let flags = "--buffer points=ramp:2";
    assert_eq!(results("a.slang", declarations, body, flags), [3.0, 2.0]);
    let body = "uint count, stride; points.GetDimensions(count, stride); put(stride); put(count);";
    assert_eq!(results("a.slang", declarations, body, flags), [12.0, 2.0]);
}

#[test]
fn a_version_does_not_make_slang_glsl() {
    let text = "#version 460\nfloat4 main(float4 at : SV_Position) : SV_Target { return at; }";
    Folder::with(&[("a.slang", text)]).succeeds("compile a.slang");
}

#[test]
fn each_input_of_a_geometry_shader_is_its_own() {
    let text = "struct Vertex { float4 at : SV_Position; };
        [maxvertexcount(1)] void main(point float4 centre[1] : CENTRE, point float4 shift[1] : SHIFT,
            inout PointStream<Vertex> stream) { stream.Append((Vertex)(centre[0] - shift[0])); }";
    let spirv = Folder::with(&[("a.hlsl", text)]).succeeds("compile a.hlsl --emit spirv");
    assert!(spirv.contains("Location 1"), "{spirv}");
}

#[test]
fn an_unrolled_loop_reads_the_result_of_one_whose_length_was_guessed() {
    let body = "float terms[4] = { 1, 2, 3, 4 + zero }; float sum = 0;
        for (uint i = 0; i < 3 + zero; i++) sum += terms[i];
        float product = 1; for (int j = 0; j < 2; j++) product *= sum + j; put(product);";
    assert_eq!(results("a.hlsl", "", body, "--validate"), [42.0]);
}

#[test]
fn integer_matrices_are_read_in_their_order() {
    // The ramp is of floats, so `asfloat` gives the index of the word that was read.
    let declarations = "struct S { int2x3 m; row_major int2x3 r; int2x2 list[2]; float last;
            [[vk::offset(252)]] float end; };
        ConstantBuffer<S> constants; StructuredBuffer<int3x2> elements; ByteAddressBuffer bytes;
        cbuffer C { int2x2 loose; float end : packoffset(c15.w); };";
    let body = "S s = constants; put(asfloat(s.m[0][1])); put(asfloat(s.m[zero + 1].z));
        put(asfloat(s.r._12)); put(asfloat(s.list[zero + 1]._12)); put(s.last);
        int3x2 m = elements[1]; put(asfloat(m._12)); put(asfloat(m._21));
        put(asfloat(loose._12)); put(asfloat(bytes.Load<int2x3>(0)._12));
        uint count, stride; elements.GetDimensions(count, stride); put(stride);";
    let flags = "--buffer constants=ramp.bin --buffer elements=ramp.bin --buffer bytes=ramp.bin \
                 --buffer 0.3=ramp.bin --validate";
    let expected = [4.0, 9.0, 13.0, 32.0, 36.0, 12.0, 9.0, 4.0, 2.0, 32.0];
    assert_eq!(results("a.hlsl", declarations, body, flags), expected);
}

#[test]
fn integer_matrices_are_written_in_their_order() {
    let declarations = "struct S { int2x3 m; }; static const S table = { 1, 2, 3, 4, 5, 6 };
        [[vk::binding(0)]] RWStructuredBuffer<S> items; RWByteAddressBuffer bytes;
        void twice(inout int2x3 m) { m *= 2; }";
    let body = "S s = table; int row = zero; s.m[row++].zx = int2(30, 10); s.m[row][zero + 1]++;
        items[0] = s; twice(items[0].m); items[0].m[1] += 1; InterlockedAdd(items[0].m._11, 1);
        bytes.Store(0, items[0]); for (int i = 0; i < 6; i++) put(bytes.Load(4 * i));
        bytes.Store(0, table.m); put(bytes.Load(4));";
    let flags = "--buffer items=zeros:1 --buffer bytes=zeros:8 --validate";
    let expected = [21.0, 9.0, 4.0, 13.0, 60.0, 13.0, 4.0];
    assert_eq!(results("a.hlsl", declarations, body, flags), expected);
}

#[test]
fn a_buffer_of_matrices_may_name_their_order() {
    let declarations = "typedef row_major int2x2 Rows; StructuredBuffer<Rows> integers;
        StructuredBuffer<row_major float2x2> rows; StructuredBuffer<float2x2> columns;
        float corner(StructuredBuffer<float2x2> from) { return from[0]._12; }";
    let body =
        "put(asfloat(integers[0]._12)); put(rows[0]._12); put(corner(rows)); put(corner(columns));";
    let flags = "--buffer integers=ramp.bin --buffer rows=ramp.bin --buffer columns=ramp.bin";
    assert_eq!(results("a.hlsl", declarations, body, flags), [1.0, 1.0, 1.0, 2.0]);
}

#[test]
fn direct3d_gives_each_column_of_a_single_row_a_register() {
    let declarations = "struct S { float1x3 m; float after; };
        cbuffer C : register(b0) { float1x2 a; float b; row_major float2x1 c; float2x1 d; S s;
            float end : packoffset(c15.w); };";
    let body = "put(a._12); put(b); put(c._21); put(d._21); S copy = s; put(copy.m[0][zero + 2]);
        put(copy.after); copy.m[0].yx = float2(1, 2); put(dot((float3)copy.m, float3(100, 10, 0)));";
    let with =
        |flags| results("a.hlsl", declarations, body, &format!("--buffer 0.0=ramp.bin {flags}"));
    assert_eq!(with("-fvk-use-dx-layout"), [4.0, 5.0, 12.0, 14.0, 24.0, 25.0, 210.0]);
    assert_eq!(with(""), [1.0, 2.0, 5.0, 7.0, 10.0, 11.0, 210.0]);
}

#[test]
fn only_templates_have_several_copies_of_a_static_variable() {
    let declarations = "groupshared float one, other;
        float count(inout float x) { static float calls; static float sum = x; sum += x; return 100 * ++calls + sum; }
        template<typename T> T tick() { static T ticks = 0; return ++ticks; }";
    let body =
        "one = 1; other = 5; float own = 20; put(count(one)); put(count(other)); put(count(own));
        tick<int>(); put(tick<int>()); put(tick<float>());";
    assert_eq!(hlsl(declarations, body), [102.0, 207.0, 327.0, 2.0, 1.0]);

    let text = "RWBuffer<float> a, b;
        void f(RWBuffer<float> given) { static RWBuffer<float> first = given; first[0] += 1; }
        [numthreads(1, 1, 1)] void main() { f(a); f(b); }";
    Folder::with(&[("a.hlsl", text)]).refuses("compile a.hlsl", &["`static` resources", ":2:"]);
}

#[test]
fn floats_without_a_suffix_are_folded_in_64_bits() {
    let body = "put(1e40 / 1e30); put(-16777216 + 16777217.0); put(16777217.0f - 16777216.0);
        put((float)16777217.0 - 16777216.0); put(-1e40 < -1e39); put((int)16777217.0 & 1);";
    assert_eq!(hlsl("", body), [1e10, 1.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_condition_may_declare_a_variable() {
    let body = "if (int a = zero) put(-1); else if (const int b = a + 2) put(a + b); else put(-2);
        int left = 3 + zero; while (int a = left--) { if (a == 2) continue; put(a); }
        [branch] switch (uint a = zero + 7) { case 7: put(a); break; default: put(-3); }";
    assert_eq!(hlsl("", body), [2.0, 3.0, 1.0, 7.0]);
}

#[test]
fn functions_with_outputs_take_matrices() {
    let body = "float2x2 m = { zero, 1.5, 2.25, 12 }, whole, cosines, exponents;
        put(modf(m, whole)._21); put(whole._12); put(frexp(m, exponents)._22); put(exponents._22);
        sincos(m, m, cosines); put(round(100 * m._21)); put(round(100 * cosines._21));";
    assert_eq!(hlsl("", body), [0.25, 1.0, 0.75, 4.0, 78.0, -63.0]);

    let text = "float4 Place(uint id : SV_VertexID) : SV_Position { return float4(id % 2 * 4.0 - 1, id / 2 * 4.0 - 1, 0, 1); }
        float4 Shade(float4 at : SV_Position) : SV_Target { clip(float2x2(1, 1, 1, at.x - 2)); return 1; }";
    let pixels = Folder::with(&[("a.hlsl", text)]).draws("a.hlsl", [[1, 3], [3, 3]]);
    assert_eq!(pixels.map(|pixel| pixel == [255; 3]), [false, true]);
}

#[test]
fn a_member_of_a_base_class_can_be_named() {
    let declarations = "template<int N> struct Base { int n; int add() { return n += N; } };
        struct Middle : Base<2> { int add() { return -1; } };
        struct Derived : Middle { int n; int add() { return -2; } };";
    let body = "Derived d = { 10 + zero, 20 }; put(d.Base<2>::add()); put(d.Middle::add());
        put(d.Middle::n); put(d.n);";
    assert_eq!(hlsl(declarations, body), [12.0, -1.0, 12.0, 20.0]);
}

#[test]
fn only_hlsl_forgives_what_editors_leave_at_the_ends() {
    assert_eq!(hlsl("#define SUM 1 \\ \t\r\n + 2\n", "put(SUM);"), [3.0]);
    let folder = Folder::with(&[
        ("a.hlsl", "#include \"b.hlsli\"\nfloat4 main() : SV_Target { return ONE; }\r\n\x1a"),
        ("b.hlsli", "#define ONE 1\x1a\r\n"),
        ("a.frag", "#version 450\nvoid main() {}\n\x1a"),
    ]);
    folder.succeeds("compile a.hlsl");
    folder.refuses("compile a.frag", &["has no meaning"]);
}
