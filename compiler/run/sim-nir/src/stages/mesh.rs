//! The task and mesh stages. Both run as compute workgroups do.
//!
//! A mesh workgroup's outputs are memory that its invocations share: a record for each index, which
//! holds the slots of that vertex and those of that primitive side by side.

use std::collections::BTreeMap;

use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use nir::MeshInfo;
use sim::{Context, Draw, Launched, OutputPrimitive, Result, Shape, Workgroups};

use super::compute::{Group, Meshing};
use super::geometry::Stream;
use super::{Executor, Setup, missing};
use crate::interface::Word;

const PAYLOAD_WORDS: usize = nir::limits::PAYLOAD_BYTES as usize / 4;

pub(super) fn run(
    stages: &mut BTreeMap<Stage, Executor>,
    setup: &Setup,
    draw: &Draw,
    context: &mut Context,
) -> Result<Stream> {
    let [task, Some(mesh)] = executors(stages) else { return Err(missing(Stage::Mesh)) };
    let info = mesh.info.mesh;
    let mut meshlets = Meshlets {
        setup,
        draw,
        info,
        launched: Launched::default(),
        stream: Stream::new(Shape::with_corners(info.corners() as usize)),
    };
    // Without a task shader, what the mesh shader reads of a payload is made up.
    let mut payload = vec![Some(0); PAYLOAD_WORDS];
    let grid = draw.mesh_workgroups;
    let Some(task) = task else {
        meshlets.launch(mesh, grid, &mut payload, context)?;
        return Ok(meshlets.stream);
    };
    Launched::default().add(grid)?;
    for (id, number) in Workgroups::all(grid).ids().zip(0..) {
        payload.fill(None);
        let meshing = Meshing { draw, number, payload: &mut payload, outputs: &mut [] };
        let group = Group { id, counts: grid, meshing: Some(meshing) };
        match task.run_group(setup, group, context)? {
            [Some(x), Some(y), Some(z)] => {
                meshlets.launch(mesh, [x, y, z], &mut payload, context)?
            }
            _ => warn(context, "the number of mesh workgroups is undefined"),
        }
    }
    Ok(meshlets.stream)
}

fn executors(stages: &mut BTreeMap<Stage, Executor>) -> [Option<&mut Executor>; 2] {
    let mut found = [None, None];
    for (&stage, executor) in stages.iter_mut().filter(|(stage, _)| stage.is_mesh_shading()) {
        found[usize::from(stage == Stage::Mesh)] = Some(executor);
    }
    found
}

fn warn(context: &mut Context, message: &str) {
    context.warn_undefined(Diagnostic::warning(message));
}

/// The meshlets of a draw so far.
struct Meshlets<'a> {
    setup: &'a Setup,
    draw: &'a Draw,
    info: MeshInfo,
    launched: Launched,
    stream: Stream,
}

impl Meshlets<'_> {
    fn launch(
        &mut self,
        mesh: &mut Executor,
        counts: [u32; 3],
        payload: &mut [Word],
        context: &mut Context,
    ) -> Result<()> {
        let Self { setup, draw, info, .. } = *self;
        let first = self.launched.add(counts)?;
        // As with a patch, the first record is for what has no index. Here that is nothing.
        let words = setup.interface.words();
        let records = 1 + info.max_vertices.max(info.max_primitives) as usize;
        let mut outputs = vec![None; records * words];
        for (id, number) in Workgroups::all(counts).ids().zip(first..) {
            outputs.fill(None);
            let meshing = Meshing { draw, number, payload, outputs: &mut outputs };
            let group = Group { id, counts, meshing: Some(meshing) };
            let [Some(vertices), Some(primitives), _] = mesh.run_group(setup, group, context)?
            else {
                warn(context, "a meshlet's size is undefined");
                continue;
            };
            if vertices > info.max_vertices || primitives > info.max_primitives {
                warn(context, "a meshlet has more vertices or primitives than its shader declares");
            }
            let size = [vertices.min(info.max_vertices), primitives.min(info.max_primitives)];
            let records: Vec<&[Word]> = outputs.chunks_exact(words).skip(1).collect();
            self.assemble(&records, size, number, context);
            self.stream.check_size(setup, draw, context)?;
        }
        Ok(())
    }

    /// Adds the primitives that are not culled, with the vertices that they use.
    fn assemble(&mut self, records: &[&[Word]], size: [u32; 2], id: u32, context: &mut Context) {
        let [vertices, primitives] = size;
        if vertices == 0 {
            return;
        }
        let Setup { interface, per_primitive, .. } = self.setup;
        let has_own_values = per_primitive.iter().any(|slot| !slot.is_connectivity());
        let mut places = vec![None; vertices as usize];
        for &primitive in &records[..primitives as usize] {
            let Some(corners) = self.corners_of(primitive, vertices, context) else { continue };
            // The rasteriser has only vertices, so a primitive's values go onto copies of its own.
            if has_own_values {
                places.fill(None);
            }
            let vertices = corners.map(|corner| {
                *places[corner].get_or_insert_with(|| {
                    let mut record = records[corner].to_vec();
                    for &slot in per_primitive {
                        interface.write(&mut record, slot, interface.read(primitive, slot));
                    }
                    self.stream.records.append(&mut record);
                    self.stream.vertex_count(self.setup) as u32 - 1
                })
            });
            self.stream.geometry.primitives.push(OutputPrimitive { vertices, id });
        }
    }

    /// `None` if the primitive is not drawn. A point or a line repeats its last vertex.
    fn corners_of(
        &self,
        primitive: &[Word],
        vertices: u32,
        context: &mut Context,
    ) -> Option<[usize; 3]> {
        let interface = &self.setup.interface;
        match interface.read(primitive, Slot::CullPrimitive)[0] {
            Some(1..) => return None,
            None if interface.word(Slot::CullPrimitive).is_some() => {
                warn(context, "it is undefined whether a primitive is culled");
            }
            _ => {}
        }
        let indices = interface.read(primitive, Slot::PrimitiveIndices);
        let last_corner = self.info.corners() as usize - 1;
        let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|at| indices[last_corner.min(at)]) else {
            warn(context, "a primitive's indices are undefined");
            return None;
        };
        if a.max(b).max(c) >= vertices {
            warn(context, "a primitive names a vertex that its meshlet does not have");
        }
        Some([a, b, c].map(|index| index.min(vertices - 1) as usize))
    }
}
