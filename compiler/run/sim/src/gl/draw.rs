//! Draws and dispatches: picks the program for the current state, binds its resources and runs it.

use std::ops::Range;

use core_pipeline::{Binding, BufferRole, DescriptorKind, Pipeline, PipelineState, Topology};
use run_data::BufferTable;
use shader_test::{BufferName, DrawRect, Mode};

use super::Runner;
use super::uniforms::Linked;
use super::vertices::{self, Arrays};
use crate::budget::Batch;
use crate::{Descriptor, Draw, Plane, Result, raster, table};

impl Runner<'_> {
    /// All that the last draw or dispatch may have written.
    pub fn planes(&self) -> Vec<Plane> {
        let targets: Vec<_> = self.drawn.colors.iter().copied().chain(self.drawn.depth).collect();
        self.last_pipeline()
            .map(|pipeline| Plane::all(&targets, pipeline, &self.context.resources))
            .unwrap_or_default()
    }

    /// The storage buffers as they are now, and as they were before the last draw or dispatch.
    pub fn buffer_tables(&self) -> Vec<BufferTable> {
        let tables =
            |pipeline| table::of_storage(pipeline, &self.context.resources, &self.earlier_contents);
        self.last_pipeline().map(tables).unwrap_or_default()
    }

    /// The state that the last draw or dispatch was compiled for.
    pub fn last_state(&self) -> Option<&PipelineState> {
        self.programs.get(self.last_program).map(|linked| &linked.state)
    }

    fn last_pipeline(&self) -> Option<&Pipeline> {
        self.programs.get(self.last_program).map(|linked| &linked.program.pipeline)
    }

    pub(super) fn draw_rect(&mut self, rect: &DrawRect) -> Result<()> {
        let mut position = rect.rect;
        if rect.in_pixels {
            let extent = |at: usize| f64::from(self.drawn.size[at % 2]);
            let scaled = |at: usize| {
                2.0 * f64::from(rect.rect[at]) / extent(at) - if at < 2 { 1.0 } else { 0.0 }
            };
            position = [0, 1, 2, 3].map(|at| scaled(at) as f32);
        }
        let mode = if rect.patch { Mode::Patches } else { Mode::TriangleStrip };
        let draw = Draw::new(mode, 0..4, 4, self.state.provoking_last);
        let program = self.program_for_draw(&draw)?;
        let arrays = Arrays::Rect { position, texcoords: rect.texcoords };
        let vertices =
            vertices::pack(&self.programs[program].program.pipeline, &arrays, &self.attributes, 4)?;
        self.draw(program, draw, vertices, rect.instances)
    }

    pub(super) fn draw_arrays(
        &mut self,
        mode: Mode,
        ids: Range<u32>,
        instances: u32,
    ) -> Result<()> {
        let draw =
            Draw::new(mode, ids.clone(), self.state.patch_vertices, self.state.provoking_last);
        let program = self.program_for_draw(&draw)?;
        let arrays = Arrays::Data(self.test.vertex_data.as_ref());
        let vertices = vertices::pack(
            &self.programs[program].program.pipeline,
            &arrays,
            &self.attributes,
            ids.end,
        )?;
        self.draw(program, draw, vertices, instances)
    }

    fn draw(
        &mut self,
        program: usize,
        mut draw: Draw,
        vertices: Vec<u8>,
        instances: u32,
    ) -> Result<()> {
        if draw.indices.is_empty() {
            return Ok(());
        }
        (draw.default_outer_levels, draw.default_inner_levels) =
            (self.state.outer_levels, self.state.inner_levels);
        self.context.resources.vertex_buffer = vertices;
        self.bind(program)?;
        let program = &mut self.programs[program].program;
        let all = self.context.budget.batch(instances.into());
        for instance in 0..instances {
            let (done, remaining) = (instance.into(), (instances - instance).into());
            self.context.budget.check_pace(Batch { done, remaining, ..all })?;
            draw.instance = instance;
            let geometry = program.run_geometry(&draw, &mut self.context)?;
            if !self.state.rasterizer_discard {
                raster::render(
                    (&draw, &geometry),
                    program,
                    &self.raster,
                    &self.drawn,
                    &mut self.context,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<()> {
        let program = self.program_for(PipelineState::default())?;
        self.bind(program)?;
        self.programs[program].program.dispatch(workgroups, &mut self.context)
    }

    fn program_for_draw(&mut self, draw: &Draw) -> Result<usize> {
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

    /// Only a linked program knows its samplers, so one that reads depth textures is compiled a second time.
    pub(super) fn program_for(&mut self, mut state: PipelineState) -> Result<usize> {
        let plain = self.link(&state)?;
        let linked = &self.programs[plain];
        for (binding, units) in linked.program.pipeline.layout.bindings.iter().zip(&linked.slots) {
            state.depth_texture_modes.extend(binding.elements.iter().zip(units).filter_map(
                |(element, &unit)| {
                    Some((
                        element.name.clone(),
                        self.units.depth_mode(unit as u32, element.image?)?,
                    ))
                },
            ));
        }
        self.link(&state)
    }

    fn link(&mut self, state: &PipelineState) -> Result<usize> {
        let known = self.programs.iter().position(|linked| linked.state == *state);
        if known.is_none() {
            let program = (self.compile)(state)?;
            self.programs.push(Linked::new(state.clone(), program, &mut self.context.resources)?);
        }
        let index = known.unwrap_or(self.programs.len() - 1);
        self.programs[index].catch_up(&self.assignments, &mut self.context.resources)?;
        Ok(index)
    }

    fn bind(&mut self, program: usize) -> Result<()> {
        let linked = &self.programs[program];
        let bindings = linked.program.pipeline.layout.bindings.iter().zip(&linked.slots);
        let descriptors = bindings.map(|(binding, slots)| {
            let descriptor = |at| {
                slots
                    .get(at)
                    .map_or_else(Descriptor::default, |&slot| self.descriptor(binding, at, slot))
            };
            ((binding.set, binding.binding), (0..binding.count as usize).map(descriptor).collect())
        });
        self.context.resources.descriptors = descriptors.collect();
        linked.set_built_ins(&self.state, &mut self.context.resources);
        (self.last_program, self.earlier_contents) =
            (program, table::starts(&self.context.resources));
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
