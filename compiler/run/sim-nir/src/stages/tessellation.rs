//! The two tessellation stages, one patch at a time.

use std::collections::BTreeMap;

use core_pipeline::{Slot, Stage, Topology};
use core_source::Diagnostic;
use nir::{Intrinsic, TessDomain, TessInfo, TessSpacing};
use sim::{Context, Domain, Draw, OutputPrimitive, Result, Spacing, Tessellator};

use super::geometry::Stream;
use super::{Setup, Unit, missing, scalar};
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
    records: Vec<Word>,
}

impl Patch<'_> {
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
    stages: &mut BTreeMap<Stage, Unit>,
    setup: &Setup,
    draw: &Draw,
    input: &Stream,
    context: &mut Context,
) -> Result<Stream> {
    if draw.topology != Topology::Patches {
        return Err(Diagnostic::error("a pipeline with tessellation can only draw patches"));
    }
    let modes = |stage| stages.get(&stage).map(|unit| unit.info.tess).unwrap_or_default();
    let tessellator = tessellator(modes(Stage::TessEval), modes(Stage::TessControl));
    let mut stream = Stream::new(tessellator.shape());
    for (vertices, id) in draw.primitives().zip(0..) {
        let mut patch = Patch { draw, id, records: Vec::new() };
        input.gather(vertices, setup.interface.words(), &mut patch.records);
        let (mut outer, mut inner) = (draw.default_outer_levels, draw.default_inner_levels);
        if let Some(control) = stages.get_mut(&Stage::TessControl) {
            patch.records = control.run_control(setup, &patch, context)?;
            let levels = |slot| {
                setup
                    .interface
                    .read(&patch.records, slot)
                    .map(|word| f32::from_bits(word.unwrap_or(0)))
            };
            (outer, inner) =
                (levels(Slot::TessLevelOuter), [0, 1].map(|at| levels(Slot::TessLevelInner)[at]));
        } else {
            setup.interface.write(
                &mut patch.records,
                Slot::TessLevelOuter,
                outer.map(|level| Some(level.to_bits())),
            );
            setup.interface.write(
                &mut patch.records,
                Slot::TessLevelInner,
                inner.map(|level| Some(level.to_bits())),
            );
        }
        let mesh = tessellator.run(outer, inner);
        let first = (stream.records.len() / setup.interface.words()) as u32;
        let primitive = |corners: &[u32; 3]| OutputPrimitive {
            vertices: corners.map(|corner| first + corner),
            id,
        };
        stream.geometry.primitives.extend(mesh.primitives.iter().map(primitive));
        let evaluation =
            stages.get_mut(&Stage::TessEval).ok_or_else(|| missing(Stage::TessEval))?;
        for coords in mesh.coords.chunks(setup.wave_size) {
            evaluation.run_evaluation(
                setup,
                &patch,
                (coords, tessellator.domain),
                &mut stream.records,
                context,
            )?;
        }
        stream.check_size(setup, draw, context)?;
    }
    Ok(stream)
}

impl Unit {
    fn run_control(
        &mut self,
        setup: &Setup,
        patch: &Patch,
        context: &mut Context,
    ) -> Result<Vec<Word>> {
        let mut outputs = vec![None; self.tape.shared_words as usize];
        let count = (self.info.tess.vertices_out as usize).min(MAX_LANES);
        self.wave.launch(&self.tape, count, |value, lane| {
            patch.system_value(setup, value.intrinsic, lane)
        });
        let mut environment = Environment {
            shared: &mut outputs,
            ..setup.environment(&self.trace, &patch.records, context)
        };
        self.wave.finish(&self.tape, &mut environment)?;
        Ok(outputs)
    }

    fn run_evaluation(
        &mut self,
        setup: &Setup,
        patch: &Patch,
        (coords, domain): (&[[f32; 2]], Domain),
        records: &mut Vec<Word>,
        context: &mut Context,
    ) -> Result<()> {
        self.wave.launch(&self.tape, coords.len(), |value, lane| match value.intrinsic {
            Intrinsic::LoadTessCoord | Intrinsic::LoadTessCoordXy => {
                let [u, v] = coords[lane];
                Some(
                    [u, v, if domain == Domain::Triangles { 1.0 - u - v } else { 0.0 }, 0.0]
                        .map(f32::to_bits),
                )
            }
            other => patch.system_value(setup, other, lane),
        });
        self.wave
            .finish(&self.tape, &mut setup.environment(&self.trace, &patch.records, context))?;
        records.extend(
            (0..coords.len()).flat_map(|lane| self.wave.record(lane, setup.interface.words())),
        );
        Ok(())
    }
}
