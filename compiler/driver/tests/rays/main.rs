//! Ray queries from each language, in the interpreter and on each chip, against a search that tests
//! every primitive.

mod reference;
mod worlds;

use glam::DVec3;
use reference::{Crossing, FIRST_HIT, Ray, SKIP_BOXES};
use runner::Subject;
use shaderscope::run::{Inputs, RunRequest};
use shaderscope::{Options, Source, Target};
use sim::rays::World;
use sim::scene::Scene;

const GLSL: (&str, &str) = ("trace.comp", include_str!("../../../../tests/rays/trace.comp"));
const WORKGROUP: usize = 32;
const HIT_WORDS: usize = 28;
/// One of each way to test a node, and to encode that test.
const CHIPS: [Target; 5] =
    [Target::Gfx803, Target::Gfx900, Target::Gfx1030, Target::Gfx1100, Target::Gfx1201];

fn request((name, text): (&str, &str), target: Target) -> RunRequest {
    let options = Options { validate: true, ..Options::default() };
    RunRequest { sources: vec![Source::text(name, text)], target, options, ..RunRequest::default() }
}

/// See `trace.comp`.
fn with_storage(storage: u8, target: Target) -> RunRequest {
    let text = GLSL.1.replacen("\n", &format!("\n#define STORAGE {storage}\n"), 1);
    request((GLSL.0, &text), target)
}

/// The words of each ray's `Hit`.
fn trace(request: &RunRequest, world: &World, rays: &[Ray]) -> Vec<[u32; HIT_WORDS]> {
    let program = Subject::new(request).unwrap().program(&Default::default()).unwrap();
    let inputs =
        Inputs { workgroups: [(rays.len() / WORKGROUP) as u32, 1, 1], ..Inputs::default() };
    let mut scene = Scene::new(program, true, inputs).unwrap();
    let resources = &mut scene.context.resources;
    let structure = world.add_to(resources);
    resources.descriptors.get_mut(&(0, 0)).unwrap()[0].buffer = structure;
    let [input, output] = [1, 2].map(|binding| resources.descriptor(0, binding, 0).buffer);
    resources.buffers[input] =
        rays.iter().flat_map(Ray::words).flat_map(u32::to_le_bytes).collect();
    while scene.step().unwrap() {}

    assert_eq!(scene.context.warnings, []);
    let (words, _) = scene.context.resources.buffers[output].as_chunks();
    let words: Vec<u32> = words.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    words.as_chunks().0[..rays.len()].to_vec()
}

/// Whether a `Hit` describes this crossing.
fn describes(hit: &[u32; HIT_WORDS], crossing: &Crossing) -> bool {
    let float = |word: usize| f64::from(f32::from_bits(hit[word]));
    let is_near = |word, expected: f64| (float(word) - expected).abs() < 1e-3;
    let is_at = |word: usize, point: DVec3| (0..3).all(|axis| is_near(word + axis, point[axis]));
    let has_kind = match crossing.triangle {
        Some((is_front, [u, v])) => {
            let has_weights = is_near(10, u) && is_near(11, v) && is_at(24, crossing.in_object);
            hit[0] == 1 && hit[9] == u32::from(is_front) && has_weights
        }
        None => hit[0] == 2,
    };
    has_kind
        && is_near(3, crossing.t)
        && hit[4..9] == crossing.indices
        && is_at(12, crossing.in_object)
        && is_at(16, crossing.in_world)
        && is_at(20, crossing.in_object)
}

fn check_hits(what: &str, world: &World, rays: &[Ray], hits: &[[u32; HIT_WORDS]]) {
    let mut hit_count = 0;
    for (ray, hit) in rays.iter().zip(hits) {
        let crossings = reference::crossings(world, ray);
        let mut accepted = crossings.iter().filter(|crossing| crossing.is_accepted_by(ray));
        let nearest = accepted.clone().next();
        let is_right = match nearest {
            // With nothing to shorten the ray, the shader is asked about each triangle once.
            None => {
                let triangles = crossings.iter().filter(|crossing| crossing.triangle.is_some());
                hit[..2] == [0, triangles.count() as u32]
            }
            Some(_) if ray.has(FIRST_HIT) => accepted.any(|crossing| describes(hit, crossing)),
            Some(nearest) => describes(hit, nearest),
        };
        assert!(is_right, "{what}: {ray:?} gave {hit:x?}, but the nearest is {nearest:?}");
        hit_count += usize::from(nearest.is_some());
    }
    assert!((rays.len() / 8..rays.len()).contains(&hit_count), "{hit_count} rays hit");
}

fn check(request: &RunRequest, world: &World, rays: &[Ray]) {
    let what = format!("{} on {}", request.sources[0].name, request.target);
    check_hits(&what, world, rays, &trace(request, world, rays));
}

#[test]
fn every_chip_finds_each_rays_hit() {
    let world = worlds::varied();
    let rays = worlds::rays(512);
    for target in CHIPS {
        check(&with_storage(0, target), &world, &rays);
    }
}

#[test]
fn the_interpreter_finds_each_rays_hit() {
    for target in [Target::Gfx900, Target::Gfx1100] {
        let request = RunRequest { interpret: true, ..with_storage(0, target) };
        check(&request, &worlds::varied(), &worlds::rays(256));
    }
}

#[test]
fn a_stack_that_overflows_loses_no_node() {
    for storage in [0, 2] {
        check(&with_storage(storage, Target::Gfx1030), &worlds::thicket(), &worlds::rays(64));
    }
}

#[test]
fn the_queries_of_an_array_are_apart() {
    check(&with_storage(1, Target::Gfx1100), &worlds::varied(), &worlds::rays(128));
}

#[test]
fn every_ray_misses_a_null_structure() {
    let shader = "#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uvec2 address; uint missed; };
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(
        query, accelerationStructureEXT(address), 0, 255, vec3(0), 0.0, vec3(0, 0, 1), 9.0);
    bool has_candidate = rayQueryProceedEXT(query);
    missed = uint(!has_candidate && rayQueryGetIntersectionTypeEXT(query, true) == 0);
}";
    for target in CHIPS {
        let request = request(("null.comp", shader), target);
        let program = Subject::new(&request).unwrap().program(&Default::default()).unwrap();
        let mut scene = Scene::new(program, true, Inputs::default()).unwrap();
        let buffer = scene.context.resources.descriptor(0, 0, 0).buffer;
        scene.context.resources.buffers[buffer].fill(0);
        while scene.step().unwrap() {}
        assert_eq!(scene.context.warnings, []);
        assert_eq!(scene.context.resources.buffers[buffer][8..12], 1u32.to_le_bytes(), "{target}");
    }
}

#[cfg(feature = "hlsl")]
#[test]
fn hlsl_and_slang_find_each_rays_hit() {
    let text = include_str!("../../../../tests/rays/trace.hlsl");
    for name in ["trace.hlsl", "trace.slang"] {
        check(&request((name, text), Target::Gfx1100), &worlds::varied(), &worlds::rays(256));
    }
}

#[cfg(feature = "wgsl")]
#[test]
fn wgsl_finds_each_rays_hit() {
    let mut rays = worlds::rays(256);
    for ray in &mut rays {
        ray.flags = ray.flags & !reference::SKIP_TRIANGLES | SKIP_BOXES;
    }
    let source = ("trace.wgsl", include_str!("../../../../tests/rays/trace.wgsl"));
    check(&request(source, Target::Gfx1100), &worlds::varied(), &rays);
}
