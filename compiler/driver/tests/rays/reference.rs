//! What Vulkan says that `tests/rays/trace.comp` must find. There is no tree here: each ray is tested
//! against every primitive, in doubles, by Möller and Trumbore's method.

use glam::{DMat4, DVec3, Vec3};
use sim::rays::{Instance, Point, Primitives, World};

pub const OPAQUE: u32 = 0x1;
pub const NO_OPAQUE: u32 = 0x2;
pub const FIRST_HIT: u32 = 0x4;
pub const CULL_BACK: u32 = 0x10;
pub const CULL_FRONT: u32 = 0x20;
pub const CULL_OPAQUE: u32 = 0x40;
pub const CULL_NO_OPAQUE: u32 = 0x80;
pub const SKIP_TRIANGLES: u32 = 0x100;
pub const SKIP_BOXES: u32 = 0x200;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Point,
    pub t_min: f32,
    pub direction: Point,
    pub t_max: f32,
    pub flags: u32,
    pub mask: u32,
    pub accepted: u32,
}

impl Ray {
    /// As the shaders declare it.
    pub fn words(&self) -> Vec<u32> {
        let floats = [&self.origin[..], &[self.t_min], &self.direction, &[self.t_max]].concat();
        floats
            .into_iter()
            .map(f32::to_bits)
            .chain([self.flags, self.mask, self.accepted, 0])
            .collect()
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// A place where a ray crosses a primitive that it does not cull.
#[derive(Debug)]
pub struct Crossing {
    pub t: f64,
    /// The instance, its custom index and table offset, the geometry and the primitive.
    pub indices: [u32; 5],
    /// Whether it faces the ray, and its barycentrics.
    pub triangle: Option<(bool, [f64; 2])>,
    pub in_object: DVec3,
    pub in_world: DVec3,
    pub is_opaque: bool,
}

impl Crossing {
    pub fn is_accepted_by(&self, ray: &Ray) -> bool {
        self.is_opaque || ray.accepted >> (self.indices[4] % 32) & 1 != 0
    }
}

fn wide(point: Point) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

/// Nearest first.
pub fn crossings(world: &World, ray: &Ray) -> Vec<Crossing> {
    let mut found = Vec::new();
    for (instance, id) in world.instances.iter().zip(0..) {
        if u32::from(instance.mask) & ray.mask != 0 {
            cross_instance(world, instance, id, ray, &mut found);
        }
    }
    found.retain(|crossing| f64::from(ray.t_min) < crossing.t && crossing.t < ray.t_max.into());
    found.sort_by(|a, b| a.t.total_cmp(&b.t));
    found
}

fn cross_instance(world: &World, placed: &Instance, id: u32, ray: &Ray, found: &mut Vec<Crossing>) {
    let [x, y, z] = placed.object_to_world.map(|row| row.map(f64::from));
    let to_object =
        DMat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose().inverse();
    let origin = to_object.transform_point3(wide(ray.origin));
    let direction = to_object.transform_vector3(wide(ray.direction));
    for (geometry, geometry_index) in world.models[placed.model].iter().zip(0..) {
        let by_structure = placed.forced_opacity.unwrap_or(geometry.is_opaque);
        let is_opaque = ray.has(OPAQUE) || (by_structure && !ray.has(NO_OPAQUE));
        if ray.has(if is_opaque { CULL_OPAQUE } else { CULL_NO_OPAQUE }) {
            continue;
        }
        let mut add = |primitive, t: f64, triangle| {
            found.push(Crossing {
                t,
                indices: [id, placed.custom_index, placed.table_offset, geometry_index, primitive],
                triangle,
                in_object: origin + t * direction,
                in_world: wide(ray.origin) + t * wide(ray.direction),
                is_opaque,
            });
        };
        match &geometry.primitives {
            Primitives::Triangles(triangles) if !ray.has(SKIP_TRIANGLES) => {
                for (triangle, primitive) in triangles.iter().zip(0..) {
                    let Some((t, is_front, weights)) = cross_triangle(origin, direction, triangle)
                    else {
                        continue;
                    };
                    let is_front = is_front != placed.flips_facing;
                    let is_culled = ray.has(if is_front { CULL_FRONT } else { CULL_BACK });
                    if !is_culled || placed.never_culls_faces {
                        add(primitive, t, Some((is_front, weights)));
                    }
                }
            }
            Primitives::Boxes(boxes) if !ray.has(SKIP_BOXES) => {
                let t = -origin.z / direction.z;
                let point = (origin + t * direction).truncate();
                for (&[least, greatest], primitive) in boxes.iter().zip(0..) {
                    let is_above = point.cmpgt(wide(least).truncate()).all();
                    if is_above && point.cmplt(wide(greatest).truncate()).all() {
                        add(primitive, t, None);
                    }
                }
            }
            _ => {}
        }
    }
}

fn cross_triangle(
    origin: DVec3,
    direction: DVec3,
    triangle: &[Point; 3],
) -> Option<(f64, bool, [f64; 2])> {
    let [a, b, c] = triangle.map(wide);
    let across = direction.cross(c - a);
    let determinant = (b - a).dot(across);
    let up = (origin - a).cross(b - a);
    let u = (origin - a).dot(across) / determinant;
    let v = direction.dot(up) / determinant;
    let t = (c - a).dot(up) / determinant;
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some((t, determinant > 0.0, [u, v]))
}
