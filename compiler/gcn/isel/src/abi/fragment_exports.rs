//! What a pixel shader hands to the depth and colour units.

use aco::{Instruction, Opcode, Operand, RegClass};
use core_pipeline::executable::gcn::{ColorExport, ColorFormat};
use core_pipeline::{Pipeline, Slot};
use core_source::Diagnostic;
use gcn_isa::immediate::dpp;
use gcn_isa::immediate::export_target::{DUAL_SRC_BLEND0, DUAL_SRC_BLEND1, MRT0, MRTZ, NULL};
use nir::Shader;

use super::{Outputs, export};
use crate::emit::{Emitter, UNDEFINED, dpp_fields};

const MAX_TARGETS: usize = 8;
const EVEN_LANES: u32 = 0x5555_5555;

pub struct FragmentExports {
    /// For each target in turn, the slot that fills it and its attachment.
    colors: Vec<(Slot, u8)>,
    /// The first two slots are the two sources for blending one attachment.
    is_dual_source: bool,
    /// False under the fault `no-export-end`.
    marks_end: bool,
}

impl FragmentExports {
    pub fn new(shader: &Shader, pipeline: &Pipeline, marks_end: bool) -> Result<Self, Diagnostic> {
        let mut colors = Vec::new();
        for target in &pipeline.color_targets {
            // `gl_FragColor` goes to every attachment.
            let candidates = [Slot::FragData(target.location), Slot::FragColor];
            let is_written = |slot: &Slot| shader.info.outputs_written.contains_key(slot);
            if let Some(slot) = candidates.into_iter().find(is_written) {
                colors.push((slot, target.location));
            }
        }
        if colors.len() > MAX_TARGETS {
            return Err(Diagnostic::chip_limit(format!(
                "the fragment shader has more than {MAX_TARGETS} colour outputs"
            )));
        }
        Ok(Self { colors, is_dual_source: shader.info.fragment.color_is_dual_source, marks_end })
    }

    pub fn formats(&self) -> Vec<ColorExport> {
        let format = |&(_, location): &(Slot, u8)| ColorExport {
            attachment: location.into(),
            second_source: false,
            format: ColorFormat::Abgr32,
        };
        self.colors.iter().map(format).collect()
    }

    /// Exports each active lane's depth and colours.
    pub fn create(&self, e: &mut Emitter, outputs: &Outputs) {
        e.because("fragment export");
        let [depth, stencil, coverage] =
            [Slot::FragDepth, Slot::FragStencil, Slot::SampleMask].map(|slot| outputs.get(slot)[0]);
        let mut exports = vec![(MRTZ, [depth, stencil, coverage, UNDEFINED])];
        if self.is_dual_source && e.chip().swizzles_dual_source {
            let sources = [0, 1].map(|source| outputs.get(Slot::FragData(source)));
            exports.extend([DUAL_SRC_BLEND0, DUAL_SRC_BLEND1].into_iter().zip(pair_up(e, sources)));
        } else {
            for (&(slot, _), target) in self.colors.iter().zip(MRT0..) {
                exports.push((target, outputs.get(slot)));
            }
        }
        exports.retain(|(_, channels)| channels.iter().any(|channel| !channel.is_undefined()));
        // The hardware waits for some export to say which pixels are alive.
        if exports.is_empty() {
            let target = if e.chip().has_null_export { NULL } else { MRT0 };
            exports.push((target, [UNDEFINED; 4]));
        }
        for (target, channels) in exports {
            e.emit(export(target, channels, false));
        }
        if self.marks_end {
            // The assembler sets `done` on the last export of a block with this mark.
            e.mark_export_end();
        }
    }
}

/// From RDNA 3 on, an export carries both sources of half the pixels. For each two lanes, the first
/// export has the sources of the even lane's pixel, and the second those of the odd lane's.
fn pair_up(e: &mut Emitter, [first, second]: [[Operand; 4]; 2]) -> [[Operand; 4]; 2] {
    e.because("dual-source blending");
    let mask_size = e.lane_mask().size();
    let [even, odd] = [EVEN_LANES, !EVEN_LANES]
        .map(|lanes| Operand::from(e.create_vector(&vec![lanes.into(); mask_size])));
    let mut channels = Vec::new();
    for (channel, sources) in first.into_iter().zip(second).map(<[Operand; 2]>::from).enumerate() {
        if !sources.iter().all(|source| source.is_undefined()) {
            let defined = sources.map(|it| if it.is_undefined() { Operand::ZERO } else { it });
            channels.push((channel, defined.map(|source| Operand::from(e.as_vgpr(source)))));
        }
    }

    // A lane carries a source for its neighbour, even if it has no pixel of its own.
    let wave = e.program.wave;
    let pixels = e.copy(wave.mask(), wave.exec());
    let quads = e.mask_op(Opcode::s_wqm_b64, &[pixels.into()]);
    e.emit(Instruction::copy(wave.set_exec(), quads));
    let from_neighbour = dpp_fields(dpp::quad_perm([1, 0, 3, 2]), true);
    let mut exports = [[UNDEFINED; 4]; 2];
    // In each export, the lanes of its pixels keep one source and their neighbours fetch the other.
    for (own, (export, owners)) in exports.iter_mut().zip([even, odd]).enumerate() {
        for &(channel, sources) in &channels {
            let operands = [sources[1 - own], sources[own], owners];
            let select = Instruction::new(Opcode::v_cndmask_b32, &operands);
            export[channel] = e.value(select.with_fields(from_neighbour), RegClass::V1).into();
        }
    }
    e.emit(Instruction::copy(wave.set_exec(), pixels));
    exports
}
