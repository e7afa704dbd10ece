//! The fragment shader, which interpolates its own inputs from the three values that LDS has for
//! each.
//!
//! The hardware gives each pixel two *barycentrics*, `i` and `j`: the weights of its triangle's
//! second and third vertex. An input is then `v0 + i * (v1 - v0) + j * (v2 - v0)`.

use std::collections::BTreeSet;

use aco::{Attributes, Opcode, Operand, RegClass};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, Barycentric, PsInput, PsInputMode, Ring};
use gcn_isa::{Fields, Interp};
use nir::Intrinsic::{self, *};
use nir::{AluOp, Interpolation, Shader};

use super::barycentrics::{self, Rotation, VertexOrder};
use crate::emit::{Address, Dwords, Emitter, UNDEFINED, arg_field};
use crate::select::{Call, Selector, StageAbi, one};

/// The VGPRs that follow the barycentrics, in the hardware's order.
const SYSTEM_VGPRS: [Arg; 8] = [
    Arg::FragPosition(0),
    Arg::FragPosition(1),
    Arg::FragPosition(2),
    Arg::FragPosition(3),
    Arg::FrontFace,
    Arg::Ancillary,
    Arg::SampleCoverage,
    Arg::InnerCoverage,
];

/// How `i` and `j` change from one pixel to the next, in x and then in y.
type Slopes = [[Operand; 2]; 2];

#[derive(Default)]
pub struct FragmentAbi {
    pub has_interlock: bool,
    barycentrics: BTreeSet<Barycentric>,
    system_vgprs: Vec<Arg>,
    /// The centre barycentrics from which the shader moves to an offset or a sample.
    moved: BTreeSet<Barycentric>,
    slopes: Vec<(Barycentric, Slopes)>,
    /// The lanes that were helpers at the start, before any was demoted to one.
    first_helpers: Option<Operand>,
    /// The vertices of the primitives that are drawn.
    corners: u32,
    order: VertexOrder,
    rotation: Option<Rotation>,
}

/// The pair of barycentrics that an intrinsic starts from.
fn barycentric(intrinsic: Intrinsic, interpolation: Interpolation) -> Barycentric {
    let (perspective, linear) = match intrinsic {
        LoadBarycentricSample | LoadBarycentricCoordSample => {
            (Barycentric::PerspectiveSample, Barycentric::LinearSample)
        }
        LoadBarycentricCentroid | LoadBarycentricCoordCentroid => {
            (Barycentric::PerspectiveCentroid, Barycentric::LinearCentroid)
        }
        _ => (Barycentric::PerspectiveCenter, Barycentric::LinearCenter),
    };
    if interpolation == Interpolation::Noperspective { linear } else { perspective }
}

impl FragmentAbi {
    /// Finds out what the hardware must put into VGPRs.
    pub fn new(shader: &Shader, corners: u32, order: VertexOrder) -> Self {
        let mut abi = Self { corners, order, ..Self::default() };
        let function = shader.main();
        let info = &shader.info;
        let read = std::cell::LazyCell::new(|| function.components_read());
        function.for_each_instr(|value, instr| {
            let Some((intrinsic, indices)) = instr.intrinsic() else { return };
            let weights = barycentric(intrinsic, indices.interpolation);
            match intrinsic {
                LoadBarycentricPixel
                | LoadBarycentricCentroid
                | LoadBarycentricSample
                | LoadBarycentricCoord
                | LoadBarycentricCoordCentroid
                | LoadBarycentricCoordSample
                | LoadPointCoord => {
                    abi.barycentrics.insert(weights);
                }
                LoadBarycentricAtOffset if info.uses_interp_var_at_offset => {
                    abi.moved.insert(weights);
                }
                LoadBarycentricAtSample if info.uses_interp_var_at_sample => {
                    abi.moved.insert(weights);
                }
                LoadFragCoord => {
                    let axes = (0..4).filter(|axis| read[value.index()] >> axis & 1 != 0);
                    abi.system_vgprs.extend(axes.map(Arg::FragPosition));
                }
                LoadSamplePos => abi.system_vgprs.extend([0, 1].map(Arg::FragPosition)),
                LoadFrontFace => abi.system_vgprs.push(Arg::FrontFace),
                LoadFullyCovered => abi.system_vgprs.push(Arg::InnerCoverage),
                BeginInvocationInterlock => abi.has_interlock = true,
                LoadSampleId | LoadFragShadingRate => abi.system_vgprs.push(Arg::Ancillary),
                LoadSampleMaskIn => abi.system_vgprs.extend([Arg::Ancillary, Arg::SampleCoverage]),
                _ => {}
            }
        });
        // The shader's info is believed, whether or not an instruction bears it out.
        if info.uses_interp_var_at_offset && abi.moved.is_empty() {
            abi.moved.insert(Barycentric::PerspectiveCenter);
        }
        abi.barycentrics.extend(&abi.moved);
        // The hardware hangs without any barycentrics, and gets `w` from the perspective ones.
        let has_perspective =
            abi.barycentrics.first().is_some_and(|&first| first < Barycentric::LinearSample);
        if abi.barycentrics.is_empty()
            || (abi.system_vgprs.contains(&Arg::FragPosition(3)) && !has_perspective)
        {
            abi.barycentrics.insert(Barycentric::PerspectiveCenter);
        }
        abi
    }

    pub fn vgprs(&self) -> Vec<Arg> {
        let system = SYSTEM_VGPRS.into_iter().filter(|arg| self.system_vgprs.contains(arg));
        self.barycentrics.iter().copied().map(Arg::Barycentric).chain(system).collect()
    }

    /// Computes what needs every lane of each quad, while no branch or discard has yet taken one
    /// away.
    pub fn prologue(&mut self, e: &mut Emitter, shader: &Shader) {
        if shader.info.reads(LoadHelperInvocation) {
            let helpers = e.is_helper();
            self.first_helpers = Some(e.note_mask(helpers));
        }
        self.rotation = self.order.find_rotation(e);
        for &weights in &self.moved {
            e.because("interpolation at an offset");
            let centre = e.wide_arg(Arg::Barycentric(weights));
            let slopes = [centre[0], centre[1]].map(|weight| slopes_of(e, weight));
            self.slopes.push((weights, slopes));
        }
    }

    /// The barycentrics at an offset from the pixel's centre, along their slopes.
    fn moved_barycentrics(
        &self,
        e: &mut Emitter,
        weights: Barycentric,
        offset: &[Operand],
    ) -> Option<Dwords> {
        let (_, slopes) = self.slopes.iter().find(|(known, _)| *known == weights)?;
        let centre = e.wide_arg(Arg::Barycentric(weights));
        let mut moved = Dwords::new();
        for (weight, &[along_x, along_y]) in centre.into_iter().zip(slopes) {
            let partly = e.multiply_add([along_x, offset[0], weight]);
            moved.push(e.multiply_add([along_y, offset[1], partly]));
        }
        Some(moved)
    }
}

/// How a value changes from a quad's first pixel to the one on its right, and to the one below.
fn slopes_of(e: &mut Emitter, value: Operand) -> [Operand; 2] {
    let corner = e.quad_permute(value, [0; 4]);
    [1, 2].map(|lane| {
        e.across_quad(Opcode::v_sub_f32, &[value, corner], [lane; 4], Attributes::VOLATILE)
    })
}

/// A sample's offset from the pixel's centre. The pipeline has one sample, so any index names that.
fn sample_offset(e: &mut Emitter) -> Dwords {
    let table = e.join(&e.wide_arg(Arg::RingTable));
    let position = e.scalar_load_dwords(table, Address::fixed(Ring::SamplePositions.offset()), 2);
    position
        .into_iter()
        .map(|coordinate| e.alu(AluOp::Fadd, &[Operand::f32(-0.5), coordinate]))
        .collect()
}

/// The attribute that holds a slot, which the program's configuration gains at its first use.
pub(super) fn attribute(e: &mut Emitter, slot: Slot, mode: PsInputMode, channel: u8) -> Interp {
    let input = PsInput { slot, mode };
    let inputs = &mut e.config().ps_inputs;
    let index = inputs.iter().position(|&known| known == input).unwrap_or_else(|| {
        inputs.push(input);
        inputs.len() - 1
    });
    Interp { attribute: index as u8, channel, ..Interp::default() }
}

fn interpolate(e: &mut Emitter, slot: Slot, channel: u8, weights: &[Operand]) -> Operand {
    let place = attribute(e, slot, PsInputMode::Interpolated, channel);
    let mask = e.arg(Arg::PrimMask);
    if e.chip().interpolates_in_registers {
        return e.interpolate_from_lds(mask, place, [weights[0], weights[1]]).into();
    }
    // The first instruction gives `v0 + i * (v1 - v0)`, and the second adds the term of `j`.
    let fields = Fields::Interp(place);
    let partly = e.op_with(Opcode::v_interp_p1_f32, RegClass::V1, &[weights[0], mask], fields);
    let operands = [weights[1], partly.into(), mask];
    e.op_with(Opcode::v_interp_p2_f32, RegClass::V1, &operands, fields).into()
}

/// An attribute's value for one vertex, as it is stored.
pub(super) fn stored_value(e: &mut Emitter, place: Interp, vertex: u8) -> Operand {
    let mask = e.arg(Arg::PrimMask);
    if e.chip().interpolates_in_registers {
        return e.vertex_value_from_lds(mask, place, vertex).into();
    }
    // The instruction numbers the vertices 2, 0, 1.
    let fields = Fields::Interp(Interp { parameter: (vertex + 2) % 3, ..place });
    e.op_with(Opcode::v_interp_mov_f32, RegClass::V1, &[mask], fields).into()
}

/// One channel of an input. `rotation` is given where the hardware leaves per-vertex inputs in its
/// own order.
fn input(
    selector: &mut Selector,
    call: Call,
    channel: u8,
    rotation: Option<Rotation>,
) -> Option<Operand> {
    let slot = call.indices.slot?;
    let first_source = selector.operands(call.instr.srcs[0]);
    let e = &mut *selector.e;
    if call.intrinsic == LoadInterpolatedInput {
        return Some(interpolate(e, slot, channel, &first_source));
    }
    if call.intrinsic == LoadInput {
        let place = attribute(e, slot, PsInputMode::Flat, channel);
        return Some(stored_value(e, place, 0));
    }
    // The vertex may be chosen at run time, so all three are read.
    let place = attribute(e, slot, PsInputMode::PerVertex, channel);
    let stored = [0, 1, 2].map(|vertex| stored_value(e, place, vertex));
    let values = rotation.map_or(stored, |rotation| rotation.undo(e, stored));
    let mut chosen = values[0];
    for vertex in [1, 2] {
        let is_wanted = e.alu(AluOp::Ieq, &[first_source[0], Operand::c32(vertex)]);
        chosen = e.select(is_wanted, values[vertex as usize], chosen);
    }
    Some(chosen)
}

/// SPIR-V's flags have the logarithm of the fragment's height in bits 0 and 1, and that of its
/// width above.
fn shading_rate(e: &mut Emitter) -> Operand {
    let width = e.and(e.arg(Arg::Ancillary), arg_field::SHADING_RATE_X.mask());
    let height = e.arg_field(arg_field::SHADING_RATE_Y);
    e.or(width, height)
}

impl StageAbi for FragmentAbi {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let weights = barycentric(call.intrinsic, call.indices.interpolation);
        if matches!(call.intrinsic, LoadInput | LoadInterpolatedInput | LoadPerVertexInput) {
            let rotation = self.rotation.filter(|_| self.order == VertexOrder::FromPositions);
            return (0..call.instr.shape.components)
                .map(|index| input(selector, call, call.indices.component + index, rotation))
                .collect();
        }
        let offset = call.find("offset").map(|src| selector.operands(src));
        let e = &mut *selector.e;
        Some(match call.intrinsic {
            LoadBarycentricPixel | LoadBarycentricCentroid | LoadBarycentricSample => {
                e.wide_arg(Arg::Barycentric(weights))
            }
            LoadBarycentricAtOffset | LoadBarycentricAtSample => {
                let offset = offset.unwrap_or_else(|| sample_offset(e));
                self.moved_barycentrics(e, weights, &offset)?
            }
            LoadBarycentricCoord | LoadBarycentricCoordCentroid | LoadBarycentricCoordSample => {
                let weights = e.wide_arg(Arg::Barycentric(weights));
                barycentrics::coordinates(e, &weights, self.corners, self.rotation)
            }
            LoadPointCoord => {
                let centre = e.wide_arg(Arg::Barycentric(weights));
                (0..2).map(|channel| interpolate(e, Slot::PointCoord, channel, &centre)).collect()
            }
            LoadFragCoord => {
                let mut position: Dwords = (0..4)
                    .map(|axis| e.find_arg(Arg::FragPosition(axis)).map_or(UNDEFINED, |arg| arg[0]))
                    .collect();
                // `gl_FragCoord.w` is the reciprocal of what the hardware gives.
                if !position[3].is_undefined() {
                    position[3] = e.alu(AluOp::Frcp, &[position[3]]);
                }
                position
            }
            LoadSamplePos => {
                (0..2).map(|axis| e.alu(AluOp::Ffract, &[e.arg(Arg::FragPosition(axis))])).collect()
            }
            LoadFrontFace => one(e.alu(AluOp::Flt, &[Operand::ZERO, e.arg(Arg::FrontFace)])),
            LoadFullyCovered => one(e.alu(AluOp::Ine, &[Operand::ZERO, e.arg(Arg::InnerCoverage)])),
            LoadSampleId => one(e.arg_field(arg_field::SAMPLE_ID)),
            // The hardware gives the whole pixel's coverage, even to an invocation for one sample.
            LoadSampleMaskIn if selector.shader.info.uses_sample_shading => {
                let sample = e.arg_field(arg_field::SAMPLE_ID);
                let own = e.alu(AluOp::Ishl, &[1.into(), sample]);
                one(e.and(own, e.arg(Arg::SampleCoverage)))
            }
            LoadSampleMaskIn => e.wide_arg(Arg::SampleCoverage),
            LoadFragShadingRate => one(shading_rate(e)),
            LoadHelperInvocation => one(self.first_helpers?),
            _ => return None,
        })
    }
}
