//! Hull workgroups, and the tessellator that reads their factors.

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{
    Arg, HwStage, TessDomain, TessSpacing, Tessellation, TessellatorMode,
};
use sim::{Domain, Result, Spacing, Tessellator, objection};

use super::feed::{Feed, Input, OFFCHIP_OFFSET, Primitive, draw_argument};
use super::{Front, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::Private;
use crate::program::Program;

/// Where every workgroup's factors start in their ring.
const FACTOR_OFFSET: usize = 0x40;
const CONTROL_WORD: u32 = 0x8000_0000;

fn tessellator(mode: TessellatorMode) -> Tessellator {
    let domain = match mode.domain {
        TessDomain::Triangles => Domain::Triangles,
        TessDomain::Quads => Domain::Quads,
        TessDomain::Isolines => Domain::Isolines,
    };
    let spacing = match mode.spacing {
        TessSpacing::Equal => Spacing::Equal,
        TessSpacing::FractionalEven => Spacing::FractionalEven,
        TessSpacing::FractionalOdd => Spacing::FractionalOdd,
    };
    Tessellator { domain, spacing, clockwise: mode.clockwise, point_mode: mode.point_mode }
}

impl<'p> Front<'_, 'p> {
    pub(super) fn tessellate(&mut self, hull: &'p Program) -> Result<()> {
        let sizes =
            hull.config.tess.filter(|it| it.patches * it.input_vertices * it.output_vertices > 0);
        let sizes = sizes.ok_or_else(|| objection("a hull program has no patch sizes"))?;
        let mode = self.gpu.programs.iter().find_map(|program| program.config.tessellator);
        let tessellator =
            tessellator(mode.ok_or_else(|| objection("no program sets the tessellator's mode"))?);
        let (draw, inputs) = (self.draw, sizes.input_vertices as usize);
        if draw.vertices_per_primitive != inputs {
            let drawn = draw.vertices_per_primitive;
            return Err(objection(format!(
                "patches of {drawn} vertices are drawn, but the code is for {inputs}"
            )));
        }
        let mut vertices = 0;
        for (group, indices) in (0..).zip(draw.indices.chunks(sizes.patches as usize * inputs)) {
            let first_patch = group * sizes.patches;
            self.run_hull_group(hull, sizes, indices, first_patch)?;
            let mut feed = Feed::default();
            for patch_in_group in 0..(indices.len() / inputs) as u32 {
                let (outer, inner) =
                    self.factors(hull, sizes, patch_in_group, tessellator.domain)?;
                let (mesh, patch) = (tessellator.run(outer, inner), first_patch + patch_in_group);
                let (base, corners) =
                    (feed.vertices.len() as u32, tessellator.shape().vertex_count());
                feed.vertices.extend(mesh.coords.iter().map(|&coord| Input::Domain {
                    coord,
                    patch_in_group,
                    patch,
                }));
                feed.primitives.extend(mesh.primitives.iter().map(|places| Primitive {
                    vertices: places[..corners].iter().map(|place| base + place).collect(),
                    id: patch,
                }));
            }
            vertices += feed.vertices.len();
            draw.check_amplification(vertices)?;
            if !feed.vertices.is_empty() {
                let groups = (draw.indices.len() / inputs) as f64 / f64::from(sizes.patches);
                self.run_last_stages(
                    feed,
                    f64::from(group) / groups..(f64::from(group + 1) / groups).min(1.0),
                )?;
            }
        }
        Ok(())
    }

    fn run_hull_group(
        &mut self,
        hull: &'p Program,
        sizes: Tessellation,
        indices: &[u32],
        first_patch: u32,
    ) -> Result<()> {
        let (outputs, draw) = (sizes.output_vertices as usize, self.draw);
        let patches = indices.len() / sizes.input_vertices as usize;
        let counts @ [vertices, invocations] = [indices.len(), patches * outputs];
        let local = self.gpu.find(HwStage::Local);
        let threads = if local.is_some() { invocations } else { vertices.max(invocations) };
        let arguments = |arg, thread: usize| match arg {
            Arg::MergedWaveInfo => one(merged_wave_info(thread, counts, threads, hull.wave_size)),
            Arg::TessFactorOffset => one(FACTOR_OFFSET),
            Arg::HullWaveId => one(thread / hull.wave_size),
            Arg::VertexId => one(*indices.get(thread)?),
            Arg::LocalVertexIndex if thread < vertices => one(thread),
            Arg::PatchId if thread < invocations => one(first_patch as usize + thread / outputs),
            Arg::HullRelIds if thread < invocations => {
                one((thread / outputs) | (thread % outputs) << 8)
            }
            _ => draw_argument(draw, arg),
        };
        let factor_bytes = 4 * (1 + patches * (sizes.outer_factors + sizes.inner_factors) as usize);
        self.gpu.memory.private(Private::TessFactors).reset(FACTOR_OFFSET + factor_bytes);
        self.gpu
            .memory
            .private(Private::TessOffchip)
            .reset((OFFCHIP_OFFSET + sizes.offchip_bytes) as usize);
        self.gpu.allocate_lds(
            hull.config.lds_bytes.max(local.map_or(0, |local| local.config.lds_bytes)),
        )?;
        let mut watched = self.watch(Stage::Vertex, vertices);
        if let Some(program) = local {
            let watched = watched.take();
            self.gpu.launch(Launch {
                program,
                threads: vertices,
                arguments: &arguments,
                coverage: None,
                watched,
            })?;
        }
        let watched = watched.or(self.watch(Stage::TessControl, invocations));
        self.gpu.launch(Launch {
            program: hull,
            threads,
            arguments: &arguments,
            coverage: None,
            watched,
        })
    }

    /// A patch's outer and inner levels, in the API's order.
    fn factors(
        &mut self,
        hull: &Program,
        sizes: Tessellation,
        patch: u32,
        domain: Domain,
    ) -> Result<([f32; 4], [f32; 2])> {
        let ring = self.gpu.memory.private(Private::TessFactors);
        let has_control_word = hull.chip.has_tess_control_word;
        if has_control_word && ring.defined(FACTOR_OFFSET) != Some(CONTROL_WORD) {
            return Err(objection(format!(
                "{}: the tessellation factors have no control word",
                hull.name()
            )));
        }
        let count = (sizes.outer_factors + sizes.inner_factors) as usize;
        let start = FACTOR_OFFSET + 4 * (usize::from(has_control_word) + patch as usize * count);
        let (mut outer, mut inner) = ([0.0; 4], [0.0; 2]);
        let levels =
            outer.iter_mut().take(sizes.outer_factors as usize).chain(&mut inner).take(count);
        for (index, level) in levels.enumerate() {
            let missing = || {
                objection(format!(
                    "{}: factor {index} of patch {patch} was never stored",
                    hull.name()
                ))
            };
            *level = f32::from_bits(ring.defined(start + 4 * index).ok_or_else(missing)?);
        }
        if domain == Domain::Isolines {
            outer.swap(0, 1);
        }
        Ok((outer, inner))
    }
}
