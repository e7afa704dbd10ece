//! Cooperative matrices, integer dot products and scoped atomics, against plain arithmetic.

use super::*;

const PRODUCT: &str = include_str!("../../../../tests/matrices/product.comp");
const PRODUCT_IN_SLANG: &str = include_str!("../../../../tests/matrices/product.slang");
const DOTS: &str = include_str!("../../../../tests/matrices/dots.comp");
const SCOPES: &str = include_str!("../../../../tests/matrices/scopes.comp");

/// Runs a kernel on buffers of words, in the order of their bindings, and gives them back.
fn run(mut request: RunRequest, buffers: &[&[i32]]) -> Vec<Vec<i32>> {
    println!(
        "on {}, interpreted: {}, {:?}",
        request.target, request.interpret, request.options.wave
    );
    let keys: Vec<String> = (0..buffers.len()).map(|binding| format!("0.{binding}")).collect();
    for (key, words) in keys.iter().zip(buffers) {
        let data = Blob::new(words.iter().flat_map(|word| word.to_le_bytes()).collect());
        let source = BufferSource::File(BufferFile { name: "given.bin".into(), table: None, data });
        request
            .inputs
            .buffers
            .insert(key.clone(), BufferInput { source, ..BufferInput::default() });
    }
    request.options.validate = true;
    let mut previewer = Previewer::new(&request).unwrap();
    assert_eq!(finished(&mut previewer).diagnostics, []);
    let words_of = |key: &String| {
        let bytes = previewer.buffer_contents(key).unwrap().bytes;
        bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect()
    };
    keys.iter().map(words_of).collect()
}

/// Numbers that look random, and differ with the seed.
fn scattered(count: u32, seed: u32) -> impl Iterator<Item = u32> {
    (1..=count).map(move |index| {
        let mixed = (index + 1000 * seed).wrapping_mul(0x9e37_79b9);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(11)
    })
}

fn within(range: std::ops::Range<i32>, count: u32, seed: u32) -> Vec<i32> {
    let numbers = scattered(count, seed);
    numbers.map(|number| range.start + (number % range.len() as u32) as i32).collect()
}

fn product_kernel([a, b, c]: [&str; 3], order: usize, flags: u32) -> String {
    let macros = format!(
        "\n#define A_TYPE {a}\n#define B_TYPE {b}\n#define C_TYPE {c}\n#define ORDER {order}\n\
         #define FLAGS {flags}\n"
    );
    PRODUCT.replacen('\n', &macros, 1)
}

/// What `product.comp` leaves in C, where `add` adds one step's product to the accumulator.
fn expected_product([a, b, c]: [&[i32]; 3], order: usize, add: fn(i32, i32) -> i32) -> Vec<i32> {
    let at =
        |row: usize, column: usize| if order == 0 { 16 * row + column } else { row + 16 * column };
    let mut result = c.to_vec();
    for (row, column) in (0..256).map(|index| (index / 16, index % 16)) {
        let mut sum = c[at(row, column)];
        for start in [0, 256] {
            let terms = (0..16).map(|k| a[start + at(row, k)] * b[start + at(k, column)]);
            sum = add(sum, terms.sum());
        }
        result[at(row, column)] = sum.wrapping_neg().wrapping_sub(2);
    }
    result
}

#[test]
fn a_matrix_product_is_right_in_every_layout() {
    const SATURATING: u32 = 0x10;
    // The floats are whole and small, so that even sums in 16 bits are exact.
    let cases = [
        (["float16_t", "float16_t", "float"], [-9..9, -9..9, -99..99], 0),
        (["float16_t", "float16_t", "float16_t"], [-4..5, -4..5, -99..99], 0),
        (["int8_t", "uint8_t", "int"], [-128..128, 0..256, -99..99], 0),
        (["uint8_t", "int8_t", "int"], [0..256, -128..128, i32::MAX - 9999..i32::MAX], SATURATING),
    ];
    let machines =
        [Target::Gfx1100, Target::Gfx1201].into_iter().flat_map(|it| [(it, 32), (it, 64)]);
    for (machine, (target, wave)) in machines.enumerate() {
        for (case, (types, ranges, flags)) in cases.iter().cloned().enumerate() {
            let order = (case + machine) % 2;
            let [of_a, of_b, of_c] = ranges;
            let given = [within(of_a, 512, 1), within(of_b, 512, 2), within(of_c, 256, 3)];
            let [a, b, c] = given.each_ref().map(Vec::as_slice);
            let add = if flags == 0 { i32::wrapping_add } else { i32::saturating_add };
            let transposed: Vec<i32> = (0..256).map(|at| a[256 + at % 16 * 16 + at / 16]).collect();
            for interpret in [false, true] {
                let kernel = request("a.comp", &product_kernel(types, order, flags));
                let options = Options { wave: Some(wave), ..Options::default() };
                let after =
                    run(RunRequest { target, interpret, options, ..kernel }, &[a, b, c, &[0; 256]]);
                assert_eq!(after[2], expected_product([a, b, c], order, add), "{types:?}");
                assert_eq!(after[3], transposed, "{types:?}");
            }
        }
    }
}

#[test]
fn slang_multiplies_matrices_too() {
    let given = [within(-9..9, 512, 1), within(-9..9, 512, 2), within(-99..99, 256, 3)];
    let buffers = given.each_ref().map(Vec::as_slice);
    for target in [Target::Gfx1100, Target::Gfx1201] {
        let after = run(RunRequest { target, ..request("a.slang", PRODUCT_IN_SLANG) }, &buffers);
        assert_eq!(after[2], expected_product(buffers, 0, i32::wrapping_add));
    }
}

fn refusal(text: &str, target: Target) -> String {
    let errors = shaderscope::compile(&[Source::text("a.comp", text)], target, &Options::default());
    let error = errors.unwrap_err().remove(0);
    assert!(error.span.is_some(), "{error:?} has no line");
    format!("{}; {}", error.message, error.help.unwrap_or_default())
}

#[test]
fn a_matrix_that_the_chip_lacks_is_refused_by_name() {
    let halves = product_kernel(["float16_t", "float16_t", "float"], 0, 0);
    let cases = [
        (halves.clone(), Target::Gfx1030, "gfx1030 has no cooperative matrices"),
        (halves.clone(), Target::Cayman, "cayman has no cooperative matrices"),
        (halves.replace("SIDE = 16", "SIDE = 8"), Target::Gfx1100, "not 8 by 8; specialise `SIDE`"),
        (halves.replace("gl_ScopeSubgroup", "gl_ScopeWorkgroup"), Target::Gfx1100, "not Workgroup"),
        (halves.replace("(left, right,", "(right, left,"), Target::Gfx1100, "in that order"),
        (product_kernel(["float"; 3], 0, 0), Target::Gfx1201, "no matrix product of these types"),
    ];
    for (text, target, expected) in cases {
        let message = refusal(&text, target);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn packed_dot_products_are_right_with_and_without_instructions_for_them() {
    let mut given: Vec<i32> = scattered(3 * 64, 4).map(|number| number as i32).collect();
    // These accumulators are at the ends of their ranges, so that they saturate.
    for (row, accumulator) in given.chunks_mut(3).zip([i32::MAX, i32::MIN, -1].repeat(8)) {
        row[0] = accumulator;
    }
    let dot = |a: i32, b: i32, signs: [bool; 2]| -> i32 {
        let widen =
            |byte: u8, is_signed| if is_signed { i32::from(byte as i8) } else { byte.into() };
        let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        pairs.map(|(a, b)| widen(a, signs[0]) * widen(b, signs[1])).sum()
    };
    let mut expected = Vec::new();
    for &[a, b, c] in given.as_chunks().0 {
        expected.extend([
            dot(a, b, [false, false]).wrapping_add(c),
            dot(a, b, [true, true]).wrapping_add(c),
            dot(a, b, [true, false]),
            dot(a, b, [false, true]),
            (a as u32).saturating_add(dot(b, c, [false, false]) as u32) as i32,
            a.saturating_add(dot(b, c, [true, true])),
            a.saturating_add(dot(b, c, [true, false])),
            a.saturating_add(dot(b, c, [false, true])),
        ]);
    }
    use Target::*;
    let chips = [Cayman, Gfx803, Gfx900, Gfx1030, Gfx1100, Gfx1201].map(|target| (target, false));
    for (target, interpret) in chips.into_iter().chain([(Gfx1030, true)]) {
        let request = RunRequest { target, interpret, ..request("a.comp", DOTS) };
        assert_eq!(run(request, &[&given, &[0; 512]])[1], expected);
    }
}

#[test]
fn scoped_atomics_and_barriers_pass_messages() {
    let seen = (0..128).map(|index| 1000 + 3 * (127 - index));
    let expected: Vec<i32> = [128, 7].into_iter().chain(seen).collect();
    for target in [Target::Cayman, Target::Gfx803, Target::Gfx1030, Target::Gfx1201] {
        let request = RunRequest { target, ..request("a.comp", SCOPES) };
        assert_eq!(run(request, &[&[0; 128], &[0; 130]])[1], expected);
    }
}

#[test]
fn semantics_that_make_no_sense_are_refused() {
    let cases = [
        ("Shared, gl_SemanticsRelease", "Shared, gl_SemanticsAcquire", "a store cannot acquire"),
        ("Shared, gl_SemanticsAcquire", "Shared, gl_SemanticsRelease", "cannot release"),
        ("gl_SemanticsRelease | gl_SemanticsMakeA", "gl_SemanticsMakeA", "needs a release"),
        ("gl_ScopeDevice", "9", "one of the `gl_Scope` constants"),
    ];
    for (right, wrong, expected) in cases {
        let message = refusal(&SCOPES.replace(right, wrong), Target::Gfx1030);
        assert!(message.contains(expected), "{message}");
    }
}
