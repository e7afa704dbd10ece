//! The pixel shader, and its epilog.

use aco::Program;
use base::executable::gcn::HwStage;
use base::{Diagnostic, Part, Stage};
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
