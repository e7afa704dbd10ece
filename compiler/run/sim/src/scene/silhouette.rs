//! Stands in for a missing fragment shader, so that the earlier stages' primitives can be seen.

use crate::{
    Context, Draw, Engine, FragmentBatch, FragmentTraits, Geometry, Program, QuadOutput, Result,
    Workgroups,
};

struct Silhouette(Box<dyn Engine>);

pub fn around(program: Program) -> Program {
    Program {
        fragment: Some(FragmentTraits::default()),
        engine: Box::new(Silhouette(program.engine)),
        ..program
    }
}

impl Engine for Silhouette {
    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        self.0.prepare(context)
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        self.0.run_geometry(draw, context)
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
                let [i, j] = primitive.barycentrics(quad.pixel(lane), [0.0; 2]).linear;
                [0.35 + 0.5 * i, 0.45 + 0.4 * j, 0.9, 1.0].map(f32::to_bits)
            });
        }
        Ok(())
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        self.0.dispatch(workgroups, context)
    }
}
