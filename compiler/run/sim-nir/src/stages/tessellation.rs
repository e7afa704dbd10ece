//! The two tessellation stages, one patch at a time.
//!
//! The control shader has a lane for each control point that it writes, and gives the levels. From
//! those the tessellator makes a mesh, and the evaluation shader has a lane for each of its
//! vertices.

use std::collections::BTreeMap;

use core_pipeline::{Slot, Stage, Topology};
use core_source::Diagnostic;
use nir::{Intrinsic, TessDomain, TessInfo, TessSpacing};
use sim::{Context, Domain, Draw, OutputPrimitive, Result, Spacing, Tessellator};

use super::geometry::Stream;
use super::{Executor, Setup, missing, scalar};
use crate::execute::{Environment, MAX_LANES};
use crate::interface::Word;

/// Either stage may declare each mode.
fn tessellator(evaluation: TessInfo, control: TessInfo) -> Tessellator {
    Tessellator {
        domain: match evaluation.domain.or(control.domain) {
            Some(TessDomain::Quads) => Domain::Quads,
            Some(TessDomain::Isolines) => Domain::Isolines,
            _ => Domain::Triangles,
        },
        spacing: match evaluation.spacing.or(control.spacing) {
            Some(TessSpacing::FractionalEven) => Spacing::FractionalEven,
            Some(TessSpacing::FractionalOdd) => Spacing::FractionalOdd,
            _ => Spacing::Equal,
        },
        clockwise: evaluation.ccw.or(control.ccw) == Some(false),
        point_mode: evaluation.point_mode || control.point_mode,
    }
}

/// A patch between stages: a record of what it has as a whole, then one for each control point.
struct Patch<'a> {
    draw: &'a Draw,
    id: u32,
    domain: Domain,
    records: Vec<Word>,
}

impl Patch<'_> {
    /// The outer and the inner tessellation levels.
    fn levels(&self, setup: &Setup) -> ([f32; 4], [f32; 2]) {
        let read = |slot| {
            setup.interface.read(&self.records, slot).map(|word| f32::from_bits(word.unwrap_or(0)))
        };
        let [first, second, ..] = read(Slot::TessLevelInner);
        (read(Slot::TessLevelOuter), [first, second])
    }

    fn write_levels(&mut self, setup: &Setup, slot: Slot, levels: &[f32]) {
        let words = levels.iter().map(|level| Some(level.to_bits()));
        setup.interface.write(&mut self.records, slot, words);
    }

    fn system_value(&self, setup: &Setup, intrinsic: Intrinsic, lane: usize) -> Option<[u32; 4]> {
        match intrinsic {
            Intrinsic::LoadPrimitiveId => scalar(self.id),
            Intrinsic::LoadInvocationId => scalar(lane as u32),
            Intrinsic::LoadPatchVerticesIn => {
                scalar((self.records.len() / setup.interface.words()) as u32 - 1)
            }
            other => setup.draw_value(self.draw, other, lane),
        }
    }
}

pub(super) fn run(
    stages: &mut BTreeMap<Stage, Executor>,
    setup: &Setup,
    draw: &Draw,
    input: &Stream,
    context: &mut Context,
) -> Result<Stream> {
    if draw.topology != Topology::Patches {
        return Err(Diagnostic::error("a pipeline with tessellation can only draw patches"));
    }
    let modes = |stage| stages.get(&stage).map(|executor| executor.info.tess).unwrap_or_default();
    let tessellator = tessellator(modes(Stage::TessEval), modes(Stage::TessControl));
    let mut stream = Stream::new(tessellator.shape());
    for (vertices, id) in draw.primitives().zip(0..) {
        let mut patch = Patch { draw, id, domain: tessellator.domain, records: Vec::new() };
        input.gather(vertices, setup.interface.words(), &mut patch.records);
        let (outer, inner) = if let Some(control) = stages.get_mut(&Stage::TessControl) {
            patch.records = control.run_control(setup, &patch, context)?;
            patch.levels(setup)
        } else {
            // The evaluation shader may read the levels.
            patch.write_levels(setup, Slot::TessLevelOuter, &draw.default_outer_levels);
            patch.write_levels(setup, Slot::TessLevelInner, &draw.default_inner_levels);
            (draw.default_outer_levels, draw.default_inner_levels)
        };

        let mesh = tessellator.run(outer, inner);
        let first = stream.vertex_count(setup) as u32;
        for corners in mesh.primitives {
            let vertices = corners.map(|corner| first + corner);
            stream.geometry.primitives.push(OutputPrimitive { vertices, id });
        }
        let evaluation =
            stages.get_mut(&Stage::TessEval).ok_or_else(|| missing(Stage::TessEval))?;
        for coords in mesh.coords.chunks(setup.wave_size) {
            evaluation.run_evaluation(setup, &patch, coords, &mut stream.records, context)?;
        }
        stream.check_size(setup, draw, context)?;
    }
    Ok(stream)
}

impl Executor {
    /// Gives the patch's new records. Its lanes can read each other's outputs, so those are kept as
    /// shared memory.
    fn run_control(
        &mut self,
        setup: &Setup,
        patch: &Patch,
        context: &mut Context,
    ) -> Result<Vec<Word>> {
        let mut outputs = vec![None; self.code.shared_words as usize];
        let count = (self.info.tess.vertices_out as usize).min(MAX_LANES);
        self.wave.launch(&self.code, count, |value, lane| {
            patch.system_value(setup, value.intrinsic, lane)
        });
        self.identify_in_order(Stage::TessControl, patch.id * count as u32);
        let mut environment = Environment {
            shared: &mut outputs,
            ..setup.environment(&self.trace, &patch.records, context)
        };
        self.wave.finish(&self.code, &mut environment)?;
        Ok(outputs)
    }

    fn run_evaluation(
        &mut self,
        setup: &Setup,
        patch: &Patch,
        coords: &[[f32; 2]],
        records: &mut Vec<Word>,
        context: &mut Context,
    ) -> Result<()> {
        self.wave.launch(&self.code, coords.len(), |value, lane| match value.intrinsic {
            Intrinsic::LoadTessCoord | Intrinsic::LoadTessCoordXy => {
                let [u, v] = coords[lane];
                let w = if patch.domain == Domain::Triangles { 1.0 - u - v } else { 0.0 };
                Some([u, v, w, 0.0].map(f32::to_bits))
            }
            other => patch.system_value(setup, other, lane),
        });
        let mut environment = setup.environment(&self.trace, &patch.records, context);
        self.wave.finish(&self.code, &mut environment)?;
        for lane in 0..coords.len() {
            records.extend(self.wave.record(lane, setup.interface.words()));
        }
        Ok(())
    }
}
