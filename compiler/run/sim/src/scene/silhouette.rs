//! Stands in for a missing fragment shader, so that the earlier stages' primitives can be seen.
//! Each meshlet has a colour of its own.

use core_pipeline::Pipeline;

use crate::{
    Context, Draw, Engine, FragmentBatch, FragmentTraits, Geometry, Program, QuadOutput, Result,
    Shape, Workgroups, meshlets, objection,
};

struct Silhouette {
    /// What runs the other stages, if they are still to run.
    shaders: Option<Box<dyn Engine>>,
    draws_meshlets: bool,
}

pub fn around(program: Program) -> Program {
    silhouette(program.pipeline, Some(program.engine))
}

/// For geometry that has been made already.
pub fn without_shaders(pipeline: &Pipeline) -> Program {
    silhouette(pipeline.clone(), None)
}

fn silhouette(pipeline: Pipeline, shaders: Option<Box<dyn Engine>>) -> Program {
    let engine = Box::new(Silhouette { shaders, draws_meshlets: pipeline.draws_meshlets });
    Program { pipeline, fragment: Some(FragmentTraits::default()), engine }
}

impl Silhouette {
    fn shaders(&mut self) -> Result<&mut Box<dyn Engine>> {
        self.shaders.as_mut().ok_or_else(|| objection("there are no shaders to run"))
    }

    /// The colour at the weights `i` and `j` of a primitive.
    fn color(&self, primitive: &crate::Primitive, [i, j]: [f32; 2]) -> [f32; 4] {
        if !self.draws_meshlets {
            return [0.35 + 0.5 * i, 0.45 + 0.4 * j, 0.9, 1.0];
        }
        // A triangle darkens towards its edges, so that its neighbours stand apart from it.
        let from_edge = i.min(j).min(1.0 - i - j).max(0.0);
        let is_triangle = primitive.shape == Shape::Triangles;
        let shade = if is_triangle { (0.6 + 3.0 * from_edge).min(1.0) } else { 1.0 };
        let [red, green, blue] = meshlets::color_of(primitive.id).map(|channel| shade * channel);
        [red, green, blue, 1.0]
    }
}

impl Engine for Silhouette {
    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        self.shaders()?.prepare(context)
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        self.shaders()?.run_geometry(draw, context)
    }

    /// Shades each primitive from corner to corner.
    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        _: &mut Context,
    ) -> Result<()> {
        for (quad, output) in batch.quads.iter().zip(outputs) {
            // All four lanes, and all four channels.
            output.live = 0xf;
            output.written[0] = 0xf;
            let primitive = &batch.primitives[quad.primitive as usize];
            output.colors[0] = std::array::from_fn(|lane| {
                let weights = primitive.barycentrics(quad.pixel(lane), [0.0; 2]).linear;
                self.color(primitive, weights).map(f32::to_bits)
            });
        }
        Ok(())
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        self.shaders()?.dispatch(workgroups, context)
    }
}
