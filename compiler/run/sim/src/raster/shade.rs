//! Gathers quads into batches for the engine.
//!
//! Most test draws paint a whole window in one colour. Where a pure shader's inputs are the same
//! all over a large primitive, only a sample of its quads is shaded; if those agree, their result
//! fills the rest.

use shader_test::Compare;

use super::coverage::Coverage;
use super::merge::Merger;
use super::{QuadFilter, Selection};
use crate::{
    Context, Engine, FragmentBatch, FragmentTraits, MAX_COLOR_TARGETS, Primitive, Quad, QuadOutput,
    Resources, Result,
};

pub const BATCH_QUADS: usize = 128;
/// An engine on several cores gets so many batches for each at once.
const BATCHES_PER_CORE: usize = 8;
/// One full wave of 64 lanes.
const SAMPLE_QUADS: usize = 16;
/// A primitive of no more pixels than this is not worth a sample.
const SMALL_AREA: usize = 8 * SAMPLE_QUADS;

/// The fewest waves that shade the selected ones among so many pixels.
fn waves_for(pixels: u64, selection: &Selection) -> u64 {
    pixels / (4 * SAMPLE_QUADS) as u64 / u64::from(selection.stride).pow(2)
}

pub struct QuadShader<'a> {
    engine: &'a mut dyn Engine,
    merger: Merger<'a>,
    selection: &'a Selection,
    traits: FragmentTraits,
    /// How many quads are gathered for one call of the engine.
    batch_quads: usize,
    /// Narrows the selection.
    pub filter: Option<QuadFilter<'a>>,
    /// The batch that is being gathered.
    primitives: Vec<Primitive<'a>>,
    quads: Vec<Quad>,
    outputs: Vec<QuadOutput>,
}

impl<'a> QuadShader<'a> {
    pub fn new(
        engine: &'a mut dyn Engine,
        merger: Merger<'a>,
        selection: &'a Selection,
        traits: FragmentTraits,
        resources: &Resources,
    ) -> Self {
        // A shader that reads its own target sees the batches before its own, so their size must
        // not depend on the number of cores.
        let mut targets = merger.framebuffer.colors.iter().chain(&merger.framebuffer.depth);
        let reads_target = targets.any(|target| resources.is_bound(target.texture));
        let is_shared = engine.cores() > 1 && !reads_target;
        let batches = if is_shared { BATCHES_PER_CORE * engine.cores() } else { 1 };
        Self {
            batch_quads: batches * BATCH_QUADS,
            filter: None,
            engine,
            merger,
            selection,
            traits,
            primitives: Vec::new(),
            quads: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Shades the pixels of a primitive, now or with a later batch.
    pub fn add(
        &mut self,
        primitive: &Primitive<'a>,
        coverage: &Coverage,
        context: &mut Context,
    ) -> Result<()> {
        // Filling pixels takes time even where no shader runs.
        context.budget.start_wave();
        context.budget.spend(1 + waves_for(coverage.area() as u64, self.selection))?;
        if self.is_flat(primitive, coverage, context) && self.fill(primitive, coverage, context)? {
            return Ok(());
        }
        let mut is_listed = false;
        for mut quad in coverage.quads().filter(|quad| self.selection.takes(quad.x, quad.y)) {
            if self.filter.as_mut().is_some_and(|wants| !wants(&quad, context)) {
                continue;
            }
            quad.coverage = self.merger.test_early(primitive, &quad, &mut context.resources);
            if quad.coverage == 0 {
                continue;
            }
            if !is_listed {
                self.primitives.push(primitive.clone());
                is_listed = true;
            }
            self.quads.push(Quad { primitive: self.primitives.len() as u32 - 1, ..quad });
            if self.quads.len() == self.batch_quads {
                self.flush(context)?;
                is_listed = false;
            }
        }
        // One primitive has no two fragments in a pixel, so its own may be shaded together.
        if self.traits.is_ordered {
            self.flush(context)?;
        }
        Ok(())
    }

    /// Shades the batch, and writes its pixels.
    pub fn flush(&mut self, context: &mut Context) -> Result<()> {
        self.shade(context)?;
        self.merger.merge(&self.primitives, &mut self.quads, &self.outputs, &mut context.resources);
        self.quads.clear();
        self.primitives.clear();
        Ok(())
    }

    fn shade(&mut self, context: &mut Context) -> Result<()> {
        if self.quads.is_empty() {
            return Ok(());
        }
        if self.outputs.len() < self.quads.len() {
            self.outputs.resize(self.quads.len(), QuadOutput::default());
        }
        let outputs = &mut self.outputs[..self.quads.len()];
        for output in outputs.iter_mut() {
            output.clear();
        }
        let batch = FragmentBatch { primitives: &self.primitives, quads: &self.quads };
        self.engine.run_fragments(&batch, outputs, context)?;
        let tests_depth = self.merger.depth_test.is_some_and(|compare| compare != Compare::Always);
        for (quad, output) in self.quads.iter().zip(outputs) {
            if output.written != [0; MAX_COLOR_TARGETS] || output.depth.is_some() || tests_depth {
                context.tally.written += u64::from((quad.coverage & output.live).count_ones());
            }
        }
        Ok(())
    }

    /// Whether a sample may fill it.
    fn is_flat(&self, primitive: &Primitive, coverage: &Coverage, context: &Context) -> bool {
        let [first, second, third] = primitive.params;
        let may_skip =
            self.traits.pure && context.watch.is_none() && self.merger.depth_test.is_none();
        may_skip && first == second && first == third && coverage.area() > SMALL_AREA
    }

    /// Shades a sample, and tells whether its pixels agreed, so that the primitive is done.
    fn fill(
        &mut self,
        primitive: &Primitive<'a>,
        coverage: &Coverage,
        context: &mut Context,
    ) -> Result<bool> {
        self.flush(context)?;
        self.primitives.push(primitive.clone());
        self.quads.extend(coverage.quads().take(SAMPLE_QUADS));
        self.shade(context)?;
        let shaded = self.quads.iter().zip(&self.outputs);
        let mut pixels =
            shaded.flat_map(|(quad, output)| quad.lanes().map(move |lane| output.pixel(lane)));
        // `None` for a pixel that was discarded.
        let first = pixels.next().flatten();
        let agree = pixels.all(|pixel| pixel == first);
        if agree && let Some(pixel) = first {
            for (y, span) in coverage.rows() {
                for part in self.selection.parts(y, span) {
                    self.merger.fill(primitive, y, part, &pixel, &mut context.resources);
                }
            }
        }
        self.quads.clear();
        self.primitives.clear();
        Ok(agree)
    }
}
