//! Draws and dispatches: picks the program for the current state, binds its resources and runs it.

use std::collections::BTreeMap;
use std::ops::Range;

use core_pipeline::{Binding, BufferRole, DescriptorKind, Pipeline, PipelineState, Topology};
use run_data::{BufferTable, Inputs};
use shader_test::{BufferName, DrawRect, Mode};

use super::Runner;
use super::feedback::PrimitiveCounts;
use super::uniforms::Linked;
use super::vertices::{self, Arrays};
use crate::{Descriptor, Dispatch, Draw, FirstRows, Plane, Result, raster, table};

impl Runner<'_> {
    /// All that the last draw or dispatch may have written.
    pub fn planes(&self) -> Vec<Plane> {
        let Some(pipeline) = self.last_pipeline() else { return Vec::new() };
        let targets: Vec<_> = self.drawn.colors.iter().copied().chain(self.drawn.depth).collect();
        Plane::all(&targets, pipeline, &self.context.resources)
    }

    /// The storage buffers as they are now, and as they were before the last draw or dispatch.
    pub fn buffer_tables(&self, first_rows: &FirstRows) -> Vec<BufferTable> {
        let Some(pipeline) = self.last_pipeline() else { return Vec::new() };
        let before = &self.earlier_contents;
        table::of_storage(pipeline, &Inputs::default(), first_rows, before, &self.context.resources)
    }

    /// The state that the last draw or dispatch was compiled for.
    pub fn last_state(&self) -> Option<&PipelineState> {
        self.programs.get(self.last_program).map(|linked| &linked.state)
    }

    pub fn last_pipeline(&self) -> Option<&Pipeline> {
        self.programs.get(self.last_program).map(|linked| &linked.program.pipeline)
    }

    pub(super) fn draw_rect(&mut self, rect: &DrawRect) -> Result<()> {
        let position =
            if rect.in_pixels { to_clip_space(rect.rect, self.drawn.size) } else { rect.rect };
        let mode = if rect.patch { Mode::Patches } else { Mode::TriangleStrip };
        let draw = Draw::new(mode, 0..4, 4, self.state.provoking_last);
        let program = self.program_for_draw(&draw)?;
        let pipeline = &self.programs[program].program.pipeline;
        let arrays = Arrays::Rect { position, texcoords: rect.texcoords };
        let vertices = vertices::pack(pipeline, &arrays, &self.attributes, 4)?;
        self.draw(program, draw, vertices, rect.instances)?;
        Ok(())
    }

    pub(super) fn draw_arrays(
        &mut self,
        mode: Mode,
        ids: Range<u32>,
        instances: u32,
    ) -> Result<PrimitiveCounts> {
        let draw =
            Draw::new(mode, ids.clone(), self.state.patch_vertices, self.state.provoking_last);
        let program = self.program_for_draw(&draw)?;
        let pipeline = &self.programs[program].program.pipeline;
        let arrays = Arrays::Data(self.test.vertex_data.as_ref());
        let vertices = vertices::pack(pipeline, &arrays, &self.attributes, ids.end)?;
        self.draw(program, draw, vertices, instances)
    }

    fn draw(
        &mut self,
        program: usize,
        mut draw: Draw,
        vertices: Vec<u8>,
        instances: u32,
    ) -> Result<PrimitiveCounts> {
        let mut counts = PrimitiveCounts::default();
        if draw.indices.is_empty() {
            return Ok(counts);
        }
        draw.default_outer_levels = self.state.outer_levels;
        draw.default_inner_levels = self.state.inner_levels;
        self.context.resources.vertex_buffer = vertices;
        self.bind(program)?;

        let program = &mut self.programs[program].program;
        let context = &mut self.context;
        for instance in 0..instances {
            draw.instance = instance;
            let geometry = program.engine.run_geometry(&draw, context)?;
            counts.generated += geometry.primitives.len() as u32;
            let corners = geometry.shape.vertex_count() as u32;
            counts.written = context.resources.capture.records[0] / corners;
            if !self.state.rasterizer_discard {
                raster::render(&draw, &geometry, program, &self.raster, &self.drawn, context)?;
            }
        }
        Ok(counts)
    }

    /// Runs a slice of the dispatch, and keeps what is left of it.
    pub(super) fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<()> {
        let mut dispatch = match self.dispatch.take() {
            Some(under_way) => under_way,
            None => {
                let program = self.program_for(PipelineState::default())?;
                self.bind(program)?;
                Dispatch::new(workgroups)
            }
        };
        dispatch.advance(&mut self.programs[self.last_program].program, &mut self.context)?;
        self.dispatch = (!dispatch.is_done()).then_some(dispatch);
        Ok(())
    }

    pub(super) fn program_for_draw(&mut self, draw: &Draw) -> Result<usize> {
        self.program_for(PipelineState {
            topology: Some(draw.topology),
            patch_control_points: (draw.topology == Topology::Patches)
                .then_some(draw.vertices_per_primitive as u8),
            clip_planes: self.raster.clip_enables,
            two_sided_color: self.state.two_sided_color,
            flat_shading: self.state.flat_shading,
            provoking_vertex_first: !draw.provoking_last,
            ..PipelineState::default()
        })
    }

    /// Only a linked program knows its samplers, so one that reads depth textures is compiled a
    /// second time.
    pub(super) fn program_for(&mut self, mut state: PipelineState) -> Result<usize> {
        let plain = self.link(&state)?;
        let linked = &self.programs[plain];
        for (binding, units) in linked.program.pipeline.layout.bindings.iter().zip(&linked.slots) {
            for (element, &unit) in binding.elements.iter().zip(units) {
                if let Some(image) = element.image
                    && let Some(mode) = self.units.depth_mode(unit as u32, image)
                {
                    state.depth_texture_modes.push((element.name.clone(), mode));
                }
            }
        }
        self.link(&state)
    }

    /// The place in `programs` of the one for this state, which is compiled if it is new.
    fn link(&mut self, state: &PipelineState) -> Result<usize> {
        let resources = &mut self.context.resources;
        let index = match self.programs.iter().position(|linked| linked.state == *state) {
            Some(known) => known,
            None => {
                let program = (self.compile)(state)?;
                self.programs.push(Linked::new(state.clone(), program, resources)?);
                self.programs.len() - 1
            }
        };
        self.programs[index].catch_up(&self.assignments, resources)?;
        Ok(index)
    }

    /// Turns what OpenGL has bound to its units and binding points into the program's descriptors.
    fn bind(&mut self, program: usize) -> Result<()> {
        let linked = &self.programs[program];
        let mut descriptors = BTreeMap::new();
        for (binding, slots) in linked.program.pipeline.layout.bindings.iter().zip(&linked.slots) {
            let descriptor = |element| match slots.get(element) {
                Some(&slot) => self.descriptor(binding, element, slot),
                None => Descriptor::default(),
            };
            let elements = (0..binding.count as usize).map(descriptor).collect();
            descriptors.insert((binding.set, binding.binding), elements);
        }
        self.context.resources.descriptors = descriptors;
        linked.set_built_ins(&self.state, &mut self.context.resources);
        self.last_program = program;
        self.earlier_contents = table::starts(&self.context.resources);
        self.programs[program].program.engine.prepare(&mut self.context)
    }

    fn descriptor(&self, binding: &Binding, element: usize, slot: usize) -> Descriptor {
        let of_buffer = |buffer| Descriptor { buffer, ..Descriptor::default() };
        let named = |name| of_buffer(self.buffers.get(&name).copied().unwrap_or(0));
        match (binding.kind, binding.role) {
            (DescriptorKind::UniformBuffer, _) => of_buffer(slot),
            (DescriptorKind::StorageBuffer, BufferRole::AtomicCounters) => {
                named(BufferName::AtomicCounters(slot as u32))
            }
            (DescriptorKind::StorageBuffer, _) => named(BufferName::Storage(slot as u32)),
            (DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer, _) => {
                self.units.image(slot as u32)
            }
            _ => {
                let image = binding.elements[element].image.unwrap_or_default();
                self.units.sampled(slot as u32, image, &self.context.resources)
            }
        }
    }
}

/// A rectangle in pixels, as x, y, width and height, in coordinates that run from -1 to 1.
fn to_clip_space([x, y, width, height]: [f32; 4], [columns, rows]: [u32; 2]) -> [f32; 4] {
    let scale = |length: f32, pixels: u32| 2.0 * f64::from(length) / f64::from(pixels);
    [scale(x, columns) - 1.0, scale(y, rows) - 1.0, scale(width, columns), scale(height, rows)]
        .map(|value| value as f32)
}
