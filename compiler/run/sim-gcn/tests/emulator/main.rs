//! Checks of the emulator that do not depend on our own back end.

mod real_mesa;
mod strictness;

use core_pipeline::executable::gcn::Config;
use core_pipeline::{Executable, Hardware, Part, Target};

fn executable(target: Target, parts: Vec<Part>, config: Config, words: &[u32]) -> Executable {
    let code = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Executable {
        target,
        parts,
        wave_size: 64,
        code,
        hardware: Hardware::Gcn(config),
        stats: Default::default(),
    }
}
