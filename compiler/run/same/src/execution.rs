//! Runs one side on a round's data, in the interpreter or in an emulator.

use core_pipeline::{Api, Stage};
use core_source::Diagnostic;
use sim::{
    Budget, Context, Engine, FragmentBatch, Geometry, OutputPrimitive, Primitive, Quad, QuadOutput,
    WindowOrigin, Workgroups, objection,
};

use crate::generate::{Drawing, Launch, Trial, WINDOW_SIDE};
use crate::side::Side;

const WHOLE_QUAD: u8 = 0xf;

/// One run that is to be made.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub side: &'a Side,
    /// 0 for the first side, and 1 for the second.
    pub index: usize,
    pub trial: &'a Trial,
    pub step_limit: u64,
}

/// What a run has left.
#[derive(Default)]
pub struct Execution {
    pub context: Context,
    pub geometry: Geometry,
    /// What has become of each of the draw's primitives.
    pub emitted: Vec<Vec<OutputPrimitive>>,
    pub quads: Vec<Quad>,
    /// One for each of `quads`.
    pub outputs: Vec<QuadOutput>,
}

pub struct Failure {
    pub error: Diagnostic,
    /// It met the limit on steps or on memory.
    pub is_exhausted: bool,
    pub steps: u64,
}

impl Job<'_> {
    pub fn run(&self, engine: &mut dyn Engine) -> Result<Execution, Failure> {
        let mut execution = Execution::default();
        execution.context.resources = self.trial.memory.resources_for(self.index);
        execution.context.budget = Budget::new(self.step_limit, self.step_limit);
        let outcome = match &self.trial.launch {
            Launch::Dispatch(workgroups) => engine.prepare(&mut execution.context).and_then(|()| {
                engine.dispatch(&Workgroups::all(workgroups[self.index]), &mut execution.context)
            }),
            Launch::Draw(drawing) => {
                execution.context.resources.vertex_buffer = drawing.vertex_buffer(self.side);
                execution.draw(self.side, drawing, engine)
            }
        };
        let budget = &execution.context.budget;
        match outcome {
            Ok(()) => Ok(execution),
            Err(error) => {
                Err(Failure { error, is_exhausted: budget.is_exhausted(), steps: budget.spent() })
            }
        }
    }
}

/// The places of at most `most` of so many things, evenly spaced.
pub fn sample(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |index| (2 * index + 1) * count / (2 * taken))
}

impl Execution {
    fn draw(&mut self, side: &Side, drawing: &Drawing, engine: &mut dyn Engine) -> sim::Result<()> {
        let draw = drawing.draw(side);
        engine.prepare(&mut self.context)?;
        self.geometry = engine.run_geometry(&draw, &mut self.context)?;
        let Geometry { shape, vertices, .. } = &self.geometry;
        let count = shape.vertex_count();
        self.emitted = vec![Vec::new(); drawing.primitives as usize];
        for primitive in &self.geometry.primitives {
            let corners = &primitive.vertices[..count];
            let is_whole = corners.iter().all(|&corner| (corner as usize) < vertices.len());
            // There may be any number of meshlets, so they take turns.
            let is_meshlet = side.linked.pipeline.draws_meshlets;
            let place = if is_meshlet { primitive.id % drawing.primitives } else { primitive.id };
            match self.emitted.get_mut(place as usize) {
                Some(emitted) if is_whole => emitted.push(*primitive),
                _ => {
                    return Err(objection("a primitive names a vertex or an id that there is not"));
                }
            }
        }

        let Some(fragment) = side.shader(Stage::Fragment) else { return Ok(()) };
        let origin = window_origin(side.linked.pipeline.api, fragment.info.fragment);
        // Flat inputs come from a primitive's first vertex, so the provoking one is put there.
        let provoking = if draw.provoking_last { count - 1 } else { 0 };
        let mut primitives = Vec::new();
        let tiles = drawing.tiles.chunks(drawing.tiles_per_primitive as usize);
        for (emitted, tiles) in self.emitted.iter().zip(tiles) {
            for (chosen, tile) in sample(emitted.len(), tiles.len()).zip(tiles) {
                let assembled = emitted[chosen];
                let corners = [0, 1, 2]
                    .map(|at| &vertices[assembled.vertices[(provoking + at) % count] as usize]);
                let params = corners.map(|corner| corner.params.as_slice());
                let mut primitive = Primitive::placed(params, tile.placement, origin);
                primitive.shape = *shape;
                primitive.front_facing = tile.front_facing;
                primitive.id = assembled.id;
                primitive.layer = corners[0].layer;
                primitive.viewport = corners[0].viewport;
                primitive.view_index = draw.view_index;
                let [x, y] = tile.pixel;
                let index = primitives.len() as u32;
                self.quads.push(Quad { x, y, coverage: WHOLE_QUAD, primitive: index });
                primitives.push(primitive);
            }
        }
        if self.quads.is_empty() {
            return Ok(());
        }
        self.outputs = vec![QuadOutput::default(); self.quads.len()];
        let batch = FragmentBatch { primitives: &primitives, quads: &self.quads };
        engine.run_fragments(&batch, &mut self.outputs, &mut self.context)
    }
}

/// Each API counts rows its own way, and only OpenGL lets a shader ask for the other.
fn window_origin(api: Api, modes: nir::FragmentInfo) -> WindowOrigin {
    let shift = if modes.pixel_center_integer { -0.5 } else { 0.0 };
    if api == Api::OpenGl && modes.origin_upper_left {
        WindowOrigin { offset: [shift, f64::from(WINDOW_SIDE) + shift], y_scale: -1.0 }
    } else {
        WindowOrigin { offset: [shift; 2], y_scale: 1.0 }
    }
}
