//! Works out what a pixel shader's exports mean, from their form in Mesa's NIR.
//!
//! RADV compiles the formats of the colour targets into the shader: it exports halves where they
//! are enough, and leaves out channels and targets that are not there. Where the formats are not
//! known in time, the shader jumps to an *epilog* instead, for which we write a stand-in.

use core_pipeline::executable::gcn::{ColorExport, ColorFormat};
use core_pipeline::{ColorTarget, ScalarKind, Slot};
use gcn_isa::immediate::export_target;
use gcn_isa::{Chip, Export, Fields, Instruction, Opcode, Operand};
use itertools::Itertools;
use nir::Intrinsic;
use same::{ColourLoss, Loss};

use crate::needs::Needs;
use crate::nir_dump::{self, NirDump};
use crate::{Obstacle, counted};

const CHANNELS: [char; 4] = ['x', 'y', 'z', 'w'];
const ALPHA: u8 = 3;
/// The first of NIR's flags on an export.
const COMPRESSED: u32 = 1;
/// The outputs that an epilog gets before the colours, in the order of its depth export.
const BEFORE_COLOURS: [&str; 3] = ["DEPTH", "STENCIL", "SAMPLE_MASK"];

#[derive(Default)]
pub struct Colours {
    /// What `exp mrt0` and the following targets are.
    pub exports: Vec<ColorExport>,
    pub losses: Vec<ColourLoss>,
    /// The code that exports them, unless the shader does.
    pub epilog: Option<Vec<u32>>,
    pub doubt: Option<String>,
}

fn write_mask(store: &nir_dump::Instruction) -> u8 {
    let letters = store.index("wrmask").unwrap_or_default();
    (0..4).filter(|&at| letters.contains(CHANNELS[at])).map(|at| 1 << at).sum()
}

impl Colours {
    pub fn find(nir: &NirDump, needs: &Needs, chip: &Chip) -> Result<Self, Obstacle> {
        if needs.shader.info.fragment.color_is_dual_source {
            return Err("dual-source blending is not emulated for Mesa's code".to_owned());
        }
        let is_written = |target: &&ColorTarget| written_mask(needs, target) != 0;
        let targets = needs.colour_targets.iter().filter(is_written).collect_vec();
        let mut colours = Self::default();
        if nir.all("store_output").next().is_some() {
            colours.write_epilog(nir, needs, &targets, chip)?;
            return Ok(colours);
        }

        let mut exports = nir.all("export_amd").collect_vec();
        let is_colour = |base| base < export_target::MRTZ.into();
        exports.retain(|export| {
            export.number("base").is_some_and(is_colour) && write_mask(export) != 0
        });
        if exports.len() != targets.len() {
            colours.doubt = Some(format!(
                "the log does not say which colour targets there are: the source writes {} and \
                 the code {}",
                counted(targets.len(), "colour"),
                exports.len()
            ));
        }
        // Targets are numbered without gaps.
        for (index, target) in targets.iter().enumerate() {
            match exports.get(index) {
                Some(export) => colours.add(nir, export, target, needs)?,
                None => colours.lose(target, 0xf, Loss::Dropped),
            }
        }
        if exports.len() > targets.len() {
            return Err("the code exports more colours than the source writes".to_owned());
        }
        Ok(colours)
    }

    fn lose(&mut self, target: &ColorTarget, mask: u8, loss: Loss) {
        let components = (0..4).filter(|component| mask >> component & 1 != 0);
        let location = target.location;
        self.losses.extend(components.map(|component| ColourLoss { location, component, loss }));
    }

    fn add(
        &mut self,
        nir: &NirDump,
        export: &nir_dump::Instruction,
        target: &ColorTarget,
        needs: &Needs,
    ) -> Result<(), Obstacle> {
        let vector = nir.source(export, 0).filter(|vector| vector.opcode == "vec4");
        let registers = [0, 1, 2, 3].map(|at| nir.source(vector?, at));
        let mask = write_mask(export);
        let is_compressed = export.number("flags").is_some_and(|flags| flags & COMPRESSED != 0);
        let written = written_mask(needs, target);
        let (has_pairs, is_certain) = form_of(&registers, mask, is_compressed, written, target)?;
        if !is_certain {
            let location = target.location;
            self.doubt = Some(format!("the log does not give the format of colour {location}"));
        }

        // The channels that have a value. Without the flag, the mask has a bit for each pair.
        let mut present = 0;
        for channel in 0..4 {
            let at = if has_pairs { channel / 2 } else { channel };
            let is_enabled = mask >> if is_compressed { channel } else { at } & 1 != 0;
            let mut value = registers[at];
            if let Some(pair) = value.filter(|&pair| has_pairs && pair.operands.len() == 2) {
                value = nir.source(pair, channel % 2).filter(|_| is_packed(pair));
            }
            // With alpha-to-one, RADV puts a 1 in the place of the source's alpha.
            let is_forced = channel == usize::from(ALPHA)
                && value.is_some_and(|it| it.constant() == Some(1f32.to_bits()))
                && !has_constant_alpha(needs, target);
            if is_enabled && !is_forced && value.is_none_or(|it| it.opcode != "undefined") {
                present |= 1 << channel;
            }
        }
        self.lose(target, written & !present, Loss::Dropped);
        self.lose(target, if has_pairs { present } else { 0 }, Loss::Narrowed);
        let format = if has_pairs { ColorFormat::AbgrFloat16 } else { ColorFormat::Abgr32 };
        self.exports.push(ColorExport {
            attachment: target.location.into(),
            second_source: false,
            format,
        });
        Ok(())
    }

    /// An epilog finds depth, stencil and sample mask in the first VGPRs, if it is to export them,
    /// and then four for each location.
    fn write_epilog(
        &mut self,
        nir: &NirDump,
        needs: &Needs,
        targets: &[&ColorTarget],
        chip: &Chip,
    ) -> Result<(), Obstacle> {
        let mask_of = |name: &str| {
            let location = format!("FRAG_RESULT_{name}");
            let stores =
                nir.all("store_output").filter(|it| it.index("location") == Some(&location));
            let shifted =
                stores.map(|it| write_mask(it) << (it.number("component").unwrap_or(0) % 4));
            shifted.fold(0, |all, mask| all | mask) & 0xf
        };
        let mut exports = Vec::new();
        let mut depth_sources = [Operand::Off; 4];
        let mut first_colour = 0;
        for (source, name) in depth_sources.iter_mut().zip(BEFORE_COLOURS) {
            if mask_of(name) != 0 {
                *source = Operand::vgprs(first_colour, 1);
                first_colour += 1;
            }
        }
        if first_colour > 0 {
            exports.push((export_target::MRTZ, depth_sources));
        }
        for target in targets {
            let mask = mask_of(&format!("DATA{}", target.location));
            self.lose(target, written_mask(needs, target) & !mask, Loss::Dropped);
            let first = first_colour + 4 * u16::from(target.location);
            let source = |at: u16| {
                if mask >> at & 1 != 0 { Operand::vgprs(first + at, 1) } else { Operand::Off }
            };
            exports.push((self.exports.len() as u8, [0, 1, 2, 3].map(source)));
            let attachment = target.location.into();
            self.exports.push(ColorExport {
                attachment,
                second_source: false,
                format: ColorFormat::Abgr32,
            });
        }

        let mut instructions = Vec::new();
        for (index, &(target, sources)) in exports.iter().enumerate() {
            let done = index + 1 == exports.len();
            let enabled = (0..4).filter(|&at| sources[at] != Operand::Off).map(|at| 1 << at).sum();
            let valid_mask = done && chip.has_export_valid_mask;
            let export =
                Export { target, enabled, done, valid_mask, compressed: false, by_row: false };
            instructions.push(Instruction::new(Opcode::exp, &[], &sources, Fields::Export(export)));
        }
        instructions.push(Instruction::new(Opcode::s_endpgm, &[], &[], Fields::Imm(0)));
        let mut words = Vec::new();
        for instruction in &instructions {
            gcn_isa::encode(instruction, chip, &mut words)
                .map_err(|error| format!("no epilog can be written for it: {error}"))?;
        }
        self.epilog = Some(words);
        Ok(())
    }
}

fn is_packed(register: &nir_dump::Instruction) -> bool {
    register.opcode.starts_with("pack_")
}

/// Whether each register of an export holds two halves, and whether that is certain. It is not
/// where Mesa has folded the packing into constants, or the chip has no flag for it.
fn form_of(
    registers: &[Option<&nir_dump::Instruction>; 4],
    mask: u8,
    is_compressed: bool,
    written: u8,
    target: &ColorTarget,
) -> Result<(bool, bool), Obstacle> {
    if mask > 0b11 && !is_compressed {
        return Ok((false, true));
    }
    let is_float = target.kind == ScalarKind::Float;
    let packs = registers.iter().flatten().filter(|it| is_packed(it)).collect_vec();
    let of_halves = ["pack_half", "pack_32_2x16"];
    let are_halves =
        packs.iter().all(|it| of_halves.iter().any(|name| it.opcode.starts_with(name)));
    if !are_halves || (is_compressed && !is_float) {
        return Err("a colour is exported as 16-bit integers, which is not emulated".to_owned());
    }
    let is_known_half = is_float && !packs.is_empty();
    let is_constant = registers[0].is_some_and(|it| it.constant().is_some());
    let is_likely_half = is_compressed || (is_float && is_constant && written > mask);
    Ok((is_known_half || is_likely_half, is_known_half))
}

/// The channels that the source writes.
fn written_mask(needs: &Needs, target: &ColorTarget) -> u8 {
    needs.shader.info.outputs_written.get(&Slot::FragData(target.location)).copied().unwrap_or(0)
}

fn has_constant_alpha(needs: &Needs, target: &ColorTarget) -> bool {
    let function = needs.shader.main();
    let mut is_constant = false;
    function.for_each_instr(|_, instr| {
        if let Some((Intrinsic::StoreOutput, indices)) = instr.intrinsic()
            && indices.slot == Some(Slot::FragData(target.location))
            && indices.component == ALPHA
        {
            is_constant = function.constant(instr.srcs[0]).is_some();
        }
    });
    is_constant
}
