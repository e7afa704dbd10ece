//! Puts a shader's float controls into the mode register, with which its waves are launched.
//!
//! The register has one setting for floats, and one for halves and doubles together.

use core_pipeline::float::FloatControls;
use core_source::Diagnostic;

use super::{Selected, Selector};

impl Selector<'_> {
    pub(super) fn set_float_mode(&mut self) -> Selected<()> {
        let chip = self.e.chip().name;
        let refusal = |what| {
            Diagnostic::chip_limit(format!(
                "{chip} has one denormal mode and one rounding mode for {what}, and the float \
                 controls ask for two"
            ))
        };
        let wanted = self.shader.info.float_controls;
        let shared = wanted.half.merged(wanted.double);
        let shared = shared.ok_or_else(|| refusal("16-bit and 64-bit floats"))?;

        // A stage that runs earlier in the same wave has had its say.
        let earlier = self.e.config().float_controls;
        let (Some(single), Some(shared)) =
            (earlier.single.merged(wanted.single), earlier.half.merged(shared))
        else {
            return Err(refusal("stages that share a wave"));
        };
        self.e.config().float_controls = FloatControls { half: shared, single, double: shared };

        let mut preserves = false;
        self.function.for_each_instr(|_, it| preserves |= !it.exact && !it.preserve.is_empty());
        self.e.program.preserves_special_floats |= preserves;
        Ok(())
    }

    /// Whether denormals of so many bits must become zero, where otherwise they only may.
    pub(super) fn flushes(&self, bits: u8) -> bool {
        self.shader.info.float_controls.of(bits).flushes()
    }
}
