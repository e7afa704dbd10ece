//! What a pixel shader hands to the depth and colour units.

use core_pipeline::executable::gcn::{ColorExport, ColorFormat};
use core_pipeline::{Pipeline, Slot};
use core_source::Diagnostic;
use gcn_isa::immediate::export_target::{MRT0, MRTZ, NULL};
use nir::Shader;

use super::{Outputs, export};
use crate::emit::{Emitter, UNDEFINED};

const MAX_TARGETS: usize = 8;

pub struct FragmentExports {
    /// For each target in turn, the slot that fills it and its attachment.
    colors: Vec<(Slot, u8)>,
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
        Ok(Self { colors, marks_end })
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
        for (&(slot, _), target) in self.colors.iter().zip(MRT0..) {
            exports.push((target, outputs.get(slot)));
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
