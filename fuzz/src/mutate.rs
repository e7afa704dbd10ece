//! Mutations of whole words and lines. Most changes of single bytes end in the lexer; these reach the compiler.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;

/// Sizes and edges at which arithmetic and tables tend to break.
const NUMBERS: [u32; 18] = [
    0,
    1,
    2,
    3,
    4,
    5,
    8,
    16,
    31,
    32,
    64,
    127,
    255,
    4096,
    65536,
    1 << 30,
    i32::MAX as u32,
    u32::MAX,
];

/// Has the signature of `fuzz_mutator!`. One time in four it leaves the work to libFuzzer.
pub fn text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = match random.u8(..4) {
        0 => None,
        1 => change_line(&data[..size], &mut random),
        _ => change_word(&data[..size], &mut random),
    };
    let Some(changed) = changed.filter(|changed| changed.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..changed.len()].copy_from_slice(&changed);
    changed.len()
}

/// The same for a binary of 32-bit words.
pub fn words(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let words = data[..size].as_chunks_mut::<4>().0;
    if words.is_empty() || size > max_size || random.u8(..4) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    let [at, other] = [(); 2].map(|()| random.usize(..words.len()));
    words[at] = match random.u8(..3) {
        0 => words[other],
        1 => NUMBERS[random.usize(..NUMBERS.len())].to_le_bytes(),
        _ => u32::from_le_bytes(words[at]).wrapping_add_signed(random.i32(-4..=4)).to_le_bytes(),
    };
    size
}

/// Drops a line, moves it or copies it.
fn change_line(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let at = random.choice(0..lines.len())?;
    let line = if random.bool() { lines.remove(at) } else { lines[at] };
    if random.u8(..4) > 0 {
        lines.insert(random.usize(..=lines.len()), line);
    }
    Some(lines.concat())
}

/// Puts a number in place of a number, or a name from elsewhere in the text in place of a name.
fn change_word(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%".contains(byte);
    let kind =
        |word: &[u8]| (word[0].is_ascii_digit(), word[0] == b'%', word[0].is_ascii_uppercase());
    let mut pieces: Vec<&[u8]> = text.chunk_by(|a, b| is_in_word(a) == is_in_word(b)).collect();
    let words: Vec<usize> = (0..pieces.len()).filter(|&at| is_in_word(&pieces[at][0])).collect();
    let at = *random.choice(&words)?;
    let alike: Vec<usize> =
        words.into_iter().filter(|&other| kind(pieces[other]) == kind(pieces[at])).collect();
    let number = random.choice(NUMBERS)?.to_string();
    pieces[at] = if pieces[at][0].is_ascii_digit() {
        number.as_bytes()
    } else {
        pieces[random.choice(alike)?]
    };
    Some(pieces.concat())
}
