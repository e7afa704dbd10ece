//! What the hardware puts into registers before a program starts.
//!
//! Machine code doesn't say: the same `v2` is the pixel's x in one program and its y in another.

use std::collections::BTreeMap;

use core_listing::RegisterFile;
use core_pipeline::Hardware;
use core_pipeline::executable::{gcn, r600};

use super::word::{RegisterWord, SLOTS};

/// The meaning of each register that starts with a value.
#[derive(Default)]
pub struct Preloads(pub(super) BTreeMap<RegisterWord, String>);

impl Preloads {
    pub fn of(hardware: &Hardware) -> Self {
        let mut meanings = BTreeMap::new();
        match hardware {
            Hardware::Gcn(config) => {
                for argument in &config.args {
                    let file = match argument.file {
                        gcn::RegisterFile::Scalar => RegisterFile::Sgpr,
                        gcn::RegisterFile::Vector => RegisterFile::Vgpr,
                    };
                    for dword in 0..u32::from(argument.dwords) {
                        let mut meaning = format!("{:?}", argument.arg);
                        if argument.dwords > 1 {
                            meaning += &format!("[{dword}]");
                        }
                        let number = u32::from(argument.register) + dword;
                        meanings.insert(RegisterWord { file, number, channel: None }, meaning);
                    }
                }
            }
            Hardware::R600(config) => {
                for preload in &config.preloads {
                    let channel = Some(SLOTS[usize::from(preload.chan)]);
                    let word = RegisterWord {
                        file: RegisterFile::Gpr,
                        number: preload.gpr.into(),
                        channel,
                    };
                    meanings.insert(word, format!("{:?}", preload.value));
                }
            }
        }
        Self(meanings)
    }
}

/// How the driver sets the two programs up differently, where their listings need not show it.
pub fn setup_differences(old: &Hardware, new: &Hardware) -> Vec<String> {
    let before = Preloads::of(old).0;
    let mut found = Vec::new();
    for (word, meaning) in Preloads::of(new).0 {
        if let Some(was) = before.get(&word).filter(|&was| *was != meaning) {
            found.push(format!("{word} starts as {meaning}, not {was}"));
        }
    }
    if interface(old) != interface(new) {
        found.push("its inputs, outputs, resources or sizes are set up differently".to_owned());
    }
    found
}

/// All but the registers, which the figures and the preloads cover.
fn interface(hardware: &Hardware) -> Hardware {
    match hardware.clone() {
        Hardware::Gcn(config) => {
            Hardware::Gcn(gcn::Config { vgprs: 0, sgprs: 0, args: Vec::new(), ..config })
        }
        Hardware::R600(config) => {
            Hardware::R600(r600::Config { gprs: 0, preloads: Vec::new(), ..config })
        }
    }
}
