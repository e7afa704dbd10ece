//! Sums a shader up in a few numbers, so that thousands can be matched without listing any.

use std::hash::{DefaultHasher, Hash, Hasher};

use mesa_log::{Dialect, ShaderOutline};

/// The most features that a sketch keeps. A likeness is then right to about 2%.
const SKETCH_SIZE: usize = 512;

pub struct Fingerprint {
    /// A hash of each step's lines, and one of all of them.
    pub steps: Vec<u64>,
    pub whole: u64,
    pub lines: usize,
    /// The smallest hashes among its lines' features, rising. They are a random sample, and two
    /// shaders that share a feature agree on whether it is small.
    sketch: Vec<u64>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Fingerprint {
    pub fn of(shader: &ShaderOutline, text: &str) -> Self {
        let mut steps = Vec::new();
        let mut features = Vec::new();
        let mut lines = 0;
        // The further a compiler has got, the less two results for one shader have in common.
        let dialects = shader.steps.iter().map(|step| step.dialect);
        let earliest = dialects.min_by_key(|&dialect| (dialect == Dialect::Spirv, dialect));
        let mut sketched = Vec::new();
        for step in &shader.steps {
            let dump: Vec<&str> = step.dump(text).iter().map(|line| line.text).collect();
            steps.push(hash(&dump));
            if Some(step.dialect) == earliest && !sketched.contains(&&step.stages) {
                sketched.push(&step.stages);
                lines += dump.len();
                features.extend(dump.into_iter().map(feature));
            }
        }
        Self { whole: hash(&steps), steps, lines, sketch: sketch(features) }
    }

    /// The share of their lines that two shaders have in common, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let mut own = self.sketch.iter().peekable();
        let mut others = other.sketch.iter().peekable();
        let mut sampled = 0;
        let mut common = 0;
        // Up to this many, the two sketches have all the smallest features of both shaders.
        while sampled < SKETCH_SIZE {
            let Some(&&least) = own.peek().into_iter().chain(others.peek()).min() else { break };
            let is_own = own.next_if_eq(&&least).is_some();
            let is_others = others.next_if_eq(&&least).is_some();
            sampled += 1;
            common += usize::from(is_own && is_others);
        }
        (2 * common) as f32 / (sampled + common).max(1) as f32
    }
}

/// A hash of the line without its machine words, its spaces and the numbers of its values, blocks
/// and registers. Constants stay, since they tell shaders apart best.
fn feature(line: &str) -> u64 {
    let code = line.split(';').next().unwrap_or(line);
    let mut kept = Vec::with_capacity(code.len());
    let mut is_in_name = false;
    let mut previous = b' ';
    for byte in code.bytes() {
        is_in_name = match byte {
            b'0'..=b'9' => is_in_name,
            b':' | b'-' => is_in_name && previous.is_ascii_digit(),
            b'%' | b'[' | b'@' | b'B' => true,
            b'v' | b's' | b'b' | b'R' | b'S' => !previous.is_ascii_alphanumeric(),
            _ => false,
        };
        if byte != b' ' && !(is_in_name && byte.is_ascii_digit()) {
            kept.push(byte);
        }
        previous = byte;
    }
    hash(kept)
}

fn sketch(mut features: Vec<u64>) -> Vec<u64> {
    // The second `fadd` is another feature than the first, so that their number counts.
    features.sort_unstable();
    let mut sketch = Vec::with_capacity(features.len());
    for equal in features.chunk_by(u64::eq) {
        sketch.extend(equal.iter().enumerate().map(hash));
    }
    sketch.sort_unstable();
    sketch.truncate(SKETCH_SIZE);
    sketch.shrink_to_fit();
    sketch
}
