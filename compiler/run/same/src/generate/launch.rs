//! Decides what is drawn or dispatched.
//!
//! Random matrices would throw most triangles out of view. So positions are compared as numbers,
//! and no rasteriser runs: each primitive is given a *tile*, a quad of pixels somewhere inside it.

use std::collections::BTreeMap;

use core_pipeline::{Slot, Topology};
use nir::ScalarType;
use run_data::Dispatch;
use shader_test::Mode;
use sim::{Draw, Placement};

use super::numbers::Numbers;
use crate::layout::Role;
use crate::ports::Location;
use crate::side::Side;

pub const MAX_SCALE: u32 = 8;
/// For each unit of scale there is one full wave.
const TILES_PER_SCALE: u32 = 16;
const INVOCATIONS_PER_SCALE: u32 = 64;
/// Where the stages make many primitives of one, so many of those are shaded.
const TILES_IF_AMPLIFIED: u32 = 4;
/// Tiles lie in the cells of a grid of this many columns and rows.
const GRID: [u32; 2] = [16, MAX_SCALE];
/// The side of the window, in pixels.
pub const WINDOW_SIDE: u32 = 256;
/// The sides of triangles, in pixels. They decide the derivatives, and so the mipmap levels.
const TRIANGLE_SIDES: [f64; 4] = [8.0, 32.0, 128.0, 1024.0];

/// The draws of meshlets. A task shader multiplies them, so they are small.
const MESH_GRIDS: [[u32; 3]; 4] = [[2, 1, 1], [1, 1, 1], [3, 2, 1], [2, 2, 2]];

pub enum Launch {
    /// The workgroups of each side.
    Dispatch([[u32; 3]; 2]),
    Draw(Drawing),
}

pub struct Tile {
    /// The quad's first pixel.
    pub pixel: [u32; 2],
    pub placement: Placement,
    pub front_facing: bool,
}

pub struct Drawing {
    pub primitives: u32,
    /// So many for each of the draw's primitives.
    pub tiles_per_primitive: u32,
    pub tiles: Vec<Tile>,
    instance: u32,
    view_index: u32,
    mesh_workgroups: [u32; 3],
    /// For each input, its value at each vertex; a narrow one is widened.
    inputs: BTreeMap<Location, Vec<u32>>,
}

impl Launch {
    pub fn new(
        sides: &[Side; 2],
        given: Option<Dispatch>,
        round: u32,
        scale: u32,
        numbers: &mut Numbers,
    ) -> Self {
        let [Some(first), Some(second)] = sides.each_ref().map(Side::workgroup_size) else {
            let mut drawing = Drawing::new(sides, scale, numbers);
            drawing.mesh_workgroups = match given {
                Some(Dispatch::Workgroups(grid)) => grid,
                _ => MESH_GRIDS[round as usize % MESH_GRIDS.len()],
            };
            return Self::Draw(drawing);
        };
        let dispatch = given.unwrap_or(Dispatch::Workgroups(workgroups(first, round, scale)));
        Self::Dispatch([first, second].map(|size| dispatch.workgroups(size)))
    }

    /// Numbers that an application might pass as the size of its data.
    pub fn counts(&self, side: &Side) -> [u32; 3] {
        match (self, side.workgroup_size()) {
            (Self::Dispatch([workgroups, _]), Some(size)) => {
                let extents = [0, 1, 2].map(|axis| workgroups[axis].saturating_mul(size[axis]));
                [extents[0], extents.into_iter().fold(1, u32::saturating_mul), size[0]]
            }
            _ => [16, 32, 64],
        }
    }
}

/// Most dispatches have the shape of their workgroups. Some have three dimensions whatever that
/// is, and some are large.
fn workgroups(size: [u32; 3], round: u32, scale: u32) -> [u32; 3] {
    let is_large = round % 7 == 4 && scale == MAX_SCALE;
    let invocations = INVOCATIONS_PER_SCALE * scale * if is_large { 8 } else { 1 };
    let volume = size.into_iter().fold(1, u32::saturating_mul).max(1);
    let count = (invocations / volume).max(2);
    if round % 5 == 3 || size[2] > 1 {
        let side = (count / 2).isqrt().max(2);
        [side, side, 2]
    } else if size[1] > 1 {
        [count.div_ceil(count.isqrt()), count.isqrt(), 1]
    } else {
        [count, 1, 1]
    }
}

fn draw_of(side: &Side, primitives: u32) -> Draw {
    let pipeline = &side.linked.pipeline;
    let points = pipeline.state.patch_control_points.unwrap_or(1).into();
    let (mode, vertices) = match pipeline.state.topology.unwrap_or(Topology::Triangles) {
        Topology::Points => (Mode::Points, 1),
        Topology::Lines => (Mode::Lines, 2),
        Topology::LinesAdjacency => (Mode::LinesAdjacency, 4),
        Topology::Triangles => (Mode::Triangles, 3),
        Topology::TrianglesAdjacency => (Mode::TrianglesAdjacency, 6),
        Topology::Patches => (Mode::Patches, points),
    };
    Draw::new(mode, 0..primitives * vertices, points, pipeline.is_last_vertex_provoking())
}

impl Drawing {
    fn new(sides: &[Side; 2], scale: u32, numbers: &mut Numbers) -> Self {
        let tiles_per_primitive =
            if sides.iter().any(Side::amplifies) { TILES_IF_AMPLIFIED } else { 1 };
        let primitives = scale * TILES_PER_SCALE / tiles_per_primitive;
        let corners = sides.iter().map(|side| draw_of(side, 1).vertex_ids.len()).max().unwrap_or(1);
        // Interpolation blurs a value, unless all corners have it.
        let even_chance = if numbers.wants_exact_values() { 2 } else { 8 };
        let are_even: Vec<bool> = (0..primitives).map(|_| numbers.one_in(even_chance)).collect();

        let mut types = BTreeMap::new();
        for wire in sides.iter().flat_map(|side| &side.inputs) {
            // The narrower type has values that both can hold.
            let known: &mut ScalarType = types.entry(wire.location).or_insert(wire.scalar);
            known.bits = known.bits.min(wire.scalar.bits);
        }
        let mut inputs = BTreeMap::new();
        for (location, scalar) in types {
            let mut values = Vec::new();
            for &is_even in &are_even {
                let first = input_value(location.slot, scalar, numbers);
                values.push(first);
                for _ in 1..corners {
                    values.push(if is_even {
                        first
                    } else {
                        input_value(location.slot, scalar, numbers)
                    });
                }
            }
            inputs.insert(location, values);
        }

        // In most rounds the tiles lie side by side, where a shader that fetches the texel under
        // its pixel finds one. All that a Shadertoy draws follows from where the pixel is.
        let is_scattered = numbers.one_in(3) || sides[0].subject.front.is_shadertoy();
        let views = sides[0].linked.pipeline.state.view_mask.unwrap_or(1).max(1);
        let views: Vec<u32> = (0..u32::BITS).filter(|view| views >> view & 1 != 0).collect();
        Self {
            primitives,
            tiles_per_primitive,
            tiles: tiles(primitives * tiles_per_primitive, is_scattered, numbers),
            instance: numbers.pick(&[0, 0, 1, 1, 2, 3, 5]),
            view_index: numbers.pick(&views),
            mesh_workgroups: [1; 3],
            inputs,
        }
    }

    pub fn draw(&self, side: &Side) -> Draw {
        Draw {
            instance: self.instance,
            view_index: self.view_index,
            mesh_workgroups: self.mesh_workgroups,
            ..draw_of(side, self.primitives)
        }
    }

    pub fn vertex_buffer(&self, side: &Side) -> Vec<u8> {
        let pipeline = &side.linked.pipeline;
        let stride = pipeline.vertex_stride as usize;
        let mut buffer = vec![0; self.draw(side).vertex_ids.len() * stride];
        for wire in &side.inputs {
            let Location { slot, component } = wire.carried_at;
            let mut attributes = pipeline.attributes.iter();
            let Some(attribute) = attributes.find(|it| Slot::Attribute(it.location) == slot) else {
                continue;
            };
            let offset = attribute.offset as usize + 4 * usize::from(component);
            for (vertex, bits) in buffer.chunks_exact_mut(stride).zip(&self.inputs[&wire.location])
            {
                vertex[offset..offset + 4].copy_from_slice(&bits.to_le_bytes());
            }
        }
        buffer
    }
}

fn input_value(slot: Slot, scalar: ScalarType, numbers: &mut Numbers) -> u32 {
    if matches!(slot, Slot::TessLevelOuter | Slot::TessLevelInner) {
        return numbers.between(1.0, 4.0).to_bits();
    }
    crate::results::Number::new(numbers.bits(scalar, Role::InArray), scalar).bits
}

fn tiles(count: u32, is_scattered: bool, numbers: &mut Numbers) -> Vec<Tile> {
    let cell_size = if is_scattered { GRID.map(|cells| WINDOW_SIDE / cells) } else { [2, 2] };
    let mut free_cells: Vec<u32> = (0..GRID[0] * GRID[1]).collect();
    let mut tiles = Vec::new();
    for _ in 0..count {
        let cell = free_cells.swap_remove(numbers.rng.u32(..free_cells.len() as u32) as usize);
        let place = [cell % GRID[0], cell / GRID[0]];
        let pixel = [0, 1]
            .map(|axis| place[axis] * cell_size[axis] + 2 * numbers.rng.u32(..cell_size[axis] / 2));
        let side = numbers.pick(&TRIANGLE_SIDES);
        // The whole quad stays inside the triangle.
        let room = (side - 4.0) / 2.0;
        let placement = Placement {
            first_vertex: pixel.map(|at| f64::from(at) - room * numbers.rng.f64()),
            side,
            w: [(); 3].map(|()| numbers.between(0.5, 2.0).into()),
            depths: [(); 3].map(|()| numbers.rng.f64()),
        };
        tiles.push(Tile { pixel, placement, front_facing: !numbers.one_in(3) });
    }
    tiles
}
