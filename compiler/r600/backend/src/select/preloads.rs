//! Where the hardware puts the values with which a wave starts.

use core_pipeline::executable::r600::{HardwareStage, Preload, SystemValue};
use r600_isa::Chan;

use super::emit::Emitter;
use crate::ir::{End, Instr, Op, Reg};

/// The GPR and channel of a value, in the stages other than the pixel shader.
fn fixed_place(value: SystemValue, stage: HardwareStage, evaluates_patches: bool) -> (u8, u8) {
    match value {
        SystemValue::PrimitiveId if evaluates_patches => (0, 3),
        SystemValue::RelativePatchId if evaluates_patches => (0, 2),
        SystemValue::PrimitiveId if stage == HardwareStage::Hs => (0, 0),
        SystemValue::InvocationId if stage == HardwareStage::Gs => (1, 3),
        SystemValue::RelativeVertexId | SystemValue::RelativePatchId => (0, 1),
        SystemValue::PrimitiveId | SystemValue::InvocationId => (0, 2),
        SystemValue::InstanceId | SystemValue::TessFactorBase => (0, 3),
        SystemValue::TessCoord(axis) | SystemValue::LocalId(axis) => (0, axis),
        SystemValue::WorkgroupId(axis) => (1, axis),
        SystemValue::VertexOffset(vertex) => {
            [(0, 0), (0, 1), (0, 3), (1, 0), (1, 1), (1, 2)][usize::from(vertex)]
        }
        _ => (0, 0),
    }
}

/// A pixel shader's GPRs are packed: barycentrics two pairs to a GPR, then a GPR each for the
/// position, for the face with the sample mask, and for the sample id, if they are used. `values`
/// are sorted, which is that order.
fn pixel_places(values: &[SystemValue], first_gpr: u8) -> Vec<(u8, u8)> {
    #[derive(PartialEq)]
    enum Gpr {
        Barycentrics(usize),
        Position,
        FaceAndMask,
        SampleId,
    }

    let mut gprs = Vec::new();
    let mut places = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        let (gpr, chan) = match value {
            SystemValue::Barycentric(..) => (Gpr::Barycentrics(index / 4), index as u8 % 4),
            SystemValue::FragCoord(component) => (Gpr::Position, component),
            SystemValue::Face => (Gpr::FaceAndMask, 0),
            SystemValue::SampleMask => (Gpr::FaceAndMask, 2),
            _ => (Gpr::SampleId, 3),
        };
        if gprs.last() != Some(&gpr) {
            gprs.push(gpr);
        }
        places.push((first_gpr + gprs.len() as u8 - 1, chan));
    }
    places
}

/// Pairs each register with the channel of its position.
pub fn by_channel(regs: [Option<Reg>; 4]) -> Vec<(Reg, Chan)> {
    regs.into_iter().zip(Chan::ALL).filter_map(|(reg, chan)| Some((reg?, chan))).collect()
}

impl Emitter {
    /// Fixes registers in one GPR, each in the channel given with it.
    pub fn pin(&mut self, gpr: u8, members: &[(Reg, Chan)]) {
        let regs = &mut self.program.regs;
        for &(reg, chan) in members {
            regs[reg].gpr = Some(gpr);
            regs[reg].chan = Some(chan);
        }
        regs.tie(members.iter().map(|&(reg, _)| reg));
    }

    /// Ends the last block, and starts the program with its preloads. `interpolated` are RV770's
    /// pixel inputs, which fill the first GPRs. Gives the first GPR that is left.
    pub fn finish_inputs(
        &mut self,
        evaluates_patches: bool,
        interpolated: &[[Option<Reg>; 4]],
    ) -> u8 {
        self.end_block(End::Next);
        let (values, regs): (Vec<SystemValue>, Vec<Reg>) = self.preloads.iter().unzip();
        let places = match self.program.config.stage {
            HardwareStage::Ps => pixel_places(&values, interpolated.len() as u8),
            stage => {
                values.iter().map(|&value| fixed_place(value, stage, evaluates_patches)).collect()
            }
        };
        let after_preloads = places.iter().map(|&(gpr, _)| gpr + 1).max().unwrap_or(0);
        let gprs = after_preloads.max(interpolated.len() as u8);
        for gpr in 0..gprs {
            let inputs = interpolated.get(usize::from(gpr)).copied().unwrap_or_default();
            let mut members = by_channel(inputs);
            for (&reg, &(own_gpr, chan)) in regs.iter().zip(&places) {
                if own_gpr == gpr {
                    members.push((reg, Chan::ALL[usize::from(chan)]));
                }
            }
            self.pin(gpr, &members);
        }
        self.program.config.preloads = values
            .iter()
            .zip(places)
            .map(|(&value, (gpr, chan))| Preload { gpr, chan, value })
            .collect();

        // One instruction stands for the hardware's writes, so that every register has a
        // definition.
        let inputs = interpolated.as_flattened().iter().flatten();
        let dsts: Vec<_> = inputs.chain(&regs).copied().map(Some).collect();
        if !dsts.is_empty() {
            let inputs = Instr::new(
                self.trace.abi("values that the hardware preloads"),
                Op::Inputs,
                &dsts,
                &[],
            );
            self.program.blocks[0].instrs.insert(0, inputs);
        }
        gprs
    }
}
