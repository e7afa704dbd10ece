//! Changes a listing as a hand might: a line moved, dropped or repeated, or a word or a number put
//! in the place of another.

use fastrand::Rng;

const NUMBERS: [u32; 16] = [0, 1, 2, 3, 4, 5, 8, 16, 31, 32, 64, 103, 127, 255, 65536, u32::MAX];

/// How many mutations to try: `usual`, or so many times more as `SHADERSCOPE_MUTATIONS` says.
pub fn rounds(usual: usize) -> usize {
    std::env::var("SHADERSCOPE_MUTATIONS")
        .map_or(usual, |times| usual * times.parse::<usize>().unwrap())
}

/// One change, or sometimes a few. `other` lends lines and words that `text` may not have.
pub fn mutate(text: &str, other: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let lent: Vec<&str> = other.lines().collect();
    loop {
        let at = random.usize(..lines.len());
        let near = (at + random.usize(..7)).saturating_sub(3).min(lines.len() - 1);
        let own = lines[random.usize(..lines.len())].clone();
        let donor = if random.bool() { &own } else { lent[random.usize(..lent.len())] };
        match random.u8(..12) {
            0 if lines.len() > 1 => drop(lines.remove(at)),
            1 | 2 => lines.swap(at, near),
            3 => lines.insert(at, donor.to_owned()),
            4 => lines[at] = splice(&lines[at], donor, &mut random),
            _ => lines[at] = change_word(&lines[at], donor, &mut random),
        }
        if random.u8(..4) > 0 {
            return lines.join("\n");
        }
    }
}

/// The start of one line and the end of another.
fn splice(first: &str, second: &str, random: &mut Rng) -> String {
    let start: Vec<&str> = first.split(' ').collect();
    let end: Vec<&str> = second.split(' ').collect();
    [&start[..=random.usize(..start.len())], &end[random.usize(..=end.len())..]].concat().join(" ")
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn pieces(line: &str) -> Vec<&[u8]> {
    line.as_bytes().chunk_by(|a, b| is_in_word(a) == is_in_word(b)).collect()
}

fn change_word(line: &str, donor: &str, random: &mut Rng) -> String {
    let mut own = pieces(line);
    let words: Vec<usize> = (0..own.len()).filter(|&at| is_in_word(&own[at][0])).collect();
    let Some(at) = random.choice(words) else { return line.to_owned() };
    let word = std::str::from_utf8(own[at]).unwrap();
    let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let replacement = match word[stem.len()..].parse::<u32>() {
        Ok(number) if random.bool() => {
            format!("{stem}{}", number.saturating_add_signed(random.i32(-3..=3)))
        }
        Ok(_) if random.bool() => format!("{stem}{}", NUMBERS[random.usize(..NUMBERS.len())]),
        _ => {
            // Words are alike if both are numbers, or both have an underscore, as opcodes do.
            let kind = |word: &[u8]| (word[0].is_ascii_digit(), word.contains(&b'_'));
            let mut alike = pieces(donor);
            alike.retain(|other| is_in_word(&other[0]) && kind(other) == kind(own[at]));
            String::from_utf8_lossy(random.choice(alike).unwrap_or_default()).into_owned()
        }
    };
    own[at] = replacement.as_bytes();
    String::from_utf8_lossy(&own.concat()).into_owned()
}
