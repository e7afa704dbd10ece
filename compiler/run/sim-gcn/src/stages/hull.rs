//! Hull workgroups, and the tessellator that reads their factors.

use std::ops::Range;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{
    Arg, HwStage, TessDomain, TessSpacing, Tessellation, TessellatorMode,
};
use sim::{Domain, Result, Spacing, Tessellator, objection};

use super::feed::{Feed, Input, OFFCHIP_OFFSET, Primitive, draw_argument};
use super::{DrawInstance, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::Private;
use crate::program::Program;

/// Where every workgroup's factors start in their ring.
const FACTOR_OFFSET: usize = 0x40;
/// GFX8: what must come before them.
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

impl<'p> DrawInstance<'_, 'p> {
    /// Takes the draw's patches through all stages, a hull workgroup at a time.
    pub(super) fn tessellate(&mut self, hull: &'p Program) -> Result<()> {
        let sizes =
            hull.config.tess.filter(|it| it.patches * it.input_vertices * it.output_vertices > 0);
        let sizes = sizes.ok_or_else(|| objection("a hull program has no patch sizes"))?;
        let mode = self.gpu.programs.iter().find_map(|program| program.config.tessellator);
        let mode = mode.ok_or_else(|| objection("no program sets the tessellator's mode"))?;
        let tessellator = tessellator(mode);
        let draw = self.draw;
        let inputs = sizes.input_vertices as usize;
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
            let patches = first_patch..first_patch + (indices.len() / inputs) as u32;
            let feed = self.run_tessellator(hull, sizes, &tessellator, patches)?;
            vertices += feed.vertices.len();
            draw.check_amplification(vertices)?;
            if !feed.vertices.is_empty() {
                self.run_last_stages(feed)?;
            }
        }
        Ok(())
    }

    /// Cuts up the `patches` of the workgroup that has just run, by the factors that it has stored.
    fn run_tessellator(
        &mut self,
        hull: &Program,
        sizes: Tessellation,
        tessellator: &Tessellator,
        patches: Range<u32>,
    ) -> Result<Feed> {
        let corners = tessellator.shape().vertex_count();
        let mut feed = Feed::default();
        for (patch_in_group, patch) in (0..).zip(patches) {
            let (outer, inner) = self.factors(hull, sizes, patch_in_group, tessellator.domain)?;
            let mesh = tessellator.run(outer, inner);
            let base = feed.vertices.len() as u32;
            for &coord in mesh.coords.iter() {
                feed.vertices.push(Input::Domain { coord, patch_in_group, patch });
            }
            for indices in mesh.primitives.iter() {
                let vertices = indices[..corners].iter().map(|index| base + index).collect();
                feed.primitives.push(Primitive { vertices, id: patch });
            }
        }
        Ok(feed)
    }

    fn run_hull_group(
        &mut self,
        hull: &'p Program,
        sizes: Tessellation,
        indices: &[u32],
        first_patch: u32,
    ) -> Result<()> {
        let draw = self.draw;
        let outputs = sizes.output_vertices as usize;
        let vertices = indices.len();
        let patches = vertices / sizes.input_vertices as usize;
        let invocations = patches * outputs;
        let counts = [vertices, invocations];
        // GFX8 runs the vertex shader in waves of its own.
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
        self.gpu.reset_memory(Private::TessFactors, FACTOR_OFFSET + factor_bytes);
        self.gpu
            .reset_memory(Private::TessOffchip, (OFFCHIP_OFFSET + sizes.offchip_bytes) as usize);
        let local_lds = local.map_or(0, |local| local.config.lds_bytes);
        self.gpu.allocate_lds(hull.config.lds_bytes.max(local_lds))?;

        let mut watched = self.watch(Stage::Vertex, vertices);
        if let Some(local) = local {
            self.gpu.launch(Launch::new(local, vertices, &arguments, watched.take()))?;
        }
        let watched = watched.or(self.watch(Stage::TessControl, invocations));
        self.gpu.launch(Launch::new(hull, threads, &arguments, watched))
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
            return Err(hull.error("the tessellation factors have no control word"));
        }
        let count = (sizes.outer_factors + sizes.inner_factors) as usize;
        let start = FACTOR_OFFSET + 4 * (usize::from(has_control_word) + patch as usize * count);
        let mut outer = [0.0; 4];
        let mut inner = [0.0; 2];
        let levels =
            outer.iter_mut().take(sizes.outer_factors as usize).chain(&mut inner).take(count);
        for (index, level) in levels.enumerate() {
            let missing =
                || hull.error(format_args!("factor {index} of patch {patch} was never stored"));
            *level = f32::from_bits(ring.defined(start + 4 * index).ok_or_else(missing)?);
        }
        // The hardware has the two levels of isolines the other way round.
        if domain == Domain::Isolines {
            outer.swap(0, 1);
        }
        Ok((outer, inner))
    }
}
