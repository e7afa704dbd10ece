//! The pixel shader, and its epilog.

use aco::Program;
use base::executable::gcn::HwStage;
use base::{Diagnostic, Part, Stage};
use gcn_isa::GfxLevel;
use nir::{Intrinsic, Shader};

use super::epilog::EpilogCall;
use super::{Plan, finish};
use crate::abi::{FragmentExports, Launch, SlotSet};
use crate::select::{Selected, Selector};
use crate::stage::FragmentAbi;

const MAX_ATTRIBUTES: usize = 32;

const EPILOG_CALL: EpilogCall = EpilogCall { fixed: &[], first_vgpr: 0 };

impl Plan<'_> {
    pub(super) fn pixel_programs(&self, shader: &Shader) -> Selected<Vec<Program>> {
        if shader.info.fragment.color_is_dual_source && GfxLevel::of(self.target) >= Some(GfxLevel::Gfx11) {
            return Err(dual_source_refusal(shader));
        }
        let exports = FragmentExports::new(shader, self.resources.pipeline, self.marks_export_end())?;
        let (mut abi, has_epilog) = (FragmentAbi::new(shader), self.options.epilogs);
        let mut e =
            self.start(HwStage::Pixel, Launch { has_epilog, chosen_vgprs: &abi.vgprs(), ..Launch::of(&[shader]) });
        e.config().colors = exports.formats();
        e.config().per_sample = shader.info.uses_sample_shading;
        e.config().early_fragment_tests = shader.info.fragment.early_fragment_tests;

        abi.prologue(&mut e, shader);
        let mut selector = Selector::new(&mut e, shader, &self.resources);
        selector.run(&mut abi)?;
        let outputs = selector.outputs;
        if e.config().ps_inputs.len() > MAX_ATTRIBUTES {
            return Err(Diagnostic::chip_limit(format!(
                "the fragment shader reads more than {MAX_ATTRIBUTES} varying slots"
            )));
        }
        if !has_epilog {
            exports.create(&mut e, &outputs);
            return Ok(vec![finish(e, true)]);
        }

        let record = SlotSet::of(shader, |intrinsic, _| intrinsic == Intrinsic::StoreOutput).record(|_| true);
        EPILOG_CALL.jump(&mut e, &record.pack(&outputs));
        let mut epilog = self.emitter(HwStage::PixelEpilog, vec![Part::Epilog, Stage::Fragment.into()]);
        epilog.config().colors = exports.formats();
        let received = EPILOG_CALL.receive(&mut epilog, record.dwords as usize);
        exports.create(&mut epilog, &record.unpack(&received));
        Ok(vec![finish(e, false), finish(epilog, true)])
    }
}

/// Older chips take the second source as the next colour target; RDNA 3 wants both swizzled across lanes.
fn dual_source_refusal(shader: &Shader) -> Diagnostic {
    let mut outputs = shader.variables.with_mode(nir::Mode::ShaderOut).map(|(_, var)| var);
    let second = outputs.find(|var| var.location == Some(base::Slot::FragData(1))).and_then(|var| var.id);
    shader.trace.error(second.unwrap_or_default(), "dual-source blending is not supported on gfx1100")
}
