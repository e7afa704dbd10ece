//! Maps OpenGL's resources, which are matched by name, onto Vulkan's sets and bindings.
//!
//! Everything goes in set 0. Loose uniforms, which are those outside any block, share one uniform
//! buffer. The atomic counters of a binding point share a storage buffer.

use core_pipeline::{BufferRole, Slot, Stage};
use core_source::Diagnostic;
use rustc_hash::FxHashMap;

use super::reflect::{GlBinding, resource_name};
use super::{Packing, last_before_raster};
use crate::edit::{Change, Path, Step, rewrite};
use crate::{Access, Mode, ScalarType, Shader, Type, VarId, Variable, limits};

/// The loose uniform that holds OpenGL's clip planes.
pub const CLIP_PLANES: &str = "gl_ClipPlane";
const MAX_CLIP_PLANES: u32 = 8;

/// SPIR-V has no built-ins for these, so the front end passes them by name.
const COMPATIBILITY_SLOTS: &[(&str, Slot)] = &[
    ("gl_Color", Slot::Color(0)),
    ("gl_SecondaryColor", Slot::Color(1)),
    ("gl_FrontColor", Slot::Color(0)),
    ("gl_FrontSecondaryColor", Slot::Color(1)),
    ("gl_BackColor", Slot::BackColor(0)),
    ("gl_BackSecondaryColor", Slot::BackColor(1)),
    ("gl_TexCoord", Slot::TexCoord(0)),
    ("gl_FogFragCoord", Slot::Fog),
    ("gl_ClipVertex", Slot::ClipVertex),
    ("gl_FragColor", Slot::FragColor),
    ("gl_FragData", Slot::FragData(0)),
];

/// Gives every resource a binding, and says what OpenGL knows about each binding.
pub fn map_resources(
    shaders: &mut [Shader],
    clip_planes: u8,
) -> Result<Vec<GlBinding>, Diagnostic> {
    for shader in shaders.iter_mut() {
        assign_compatibility_slots(shader);
        split_opaque_fields(shader)?;
    }
    if clip_planes != 0
        && let Some(last) = last_before_raster(shaders)
    {
        declare_clip_planes(&mut shaders[last]);
    }
    place_loose_uniforms(shaders)?;
    Ok(assign_bindings(shaders))
}

/// Whether the variable has no place yet in Vulkan's model, whatever language the shader came in.
pub fn needs_mapping(var: &Variable) -> bool {
    let is_resource = matches!(var.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo);
    is_loose(var) || (is_resource && var.binding.is_none())
}

/// Whether it is a loose uniform or an atomic counter.
fn is_loose(var: &Variable) -> bool {
    var.mode == Mode::Uniform && !var.ty.without_arrays().is_descriptor()
}

fn is_atomic_counter(var: &Variable) -> bool {
    var.mode == Mode::Uniform && *var.ty.without_arrays() == Type::AtomicUint
}

fn assign_compatibility_slots(shader: &mut Shader) {
    // In a vertex shader, `gl_Color` is an attribute like any other.
    let has_attributes = shader.stage() == Stage::Vertex;
    for var in shader.variables.values_mut() {
        if !var.mode.is_io() || (var.mode == Mode::ShaderIn && has_attributes) {
            continue;
        }
        // A member of a block has the block's name and a dot before its own.
        let own_name = var.name.rsplit('.').next().unwrap_or_default();
        if let Some((_, slot)) = COMPATIBILITY_SLOTS.iter().find(|(name, _)| *name == own_name) {
            var.location = Some(*slot);
        }
    }
}

/// `lower_clip` reads the planes from this uniform, whether or not the shader has declared it.
fn declare_clip_planes(shader: &mut Shader) {
    let ty = Type::array(Type::Vector(ScalarType::FLOAT, 4), MAX_CLIP_PLANES, None);
    if let Some(declared) = shader.variables.find(|var| var.name == CLIP_PLANES) {
        shader.variables[declared].ty = ty;
    } else {
        shader.variables.add(Variable::new(CLIP_PLANES, Mode::Uniform, ty));
    }
}

/// The way from a uniform to something inside it.
#[derive(Clone, Default)]
struct FieldPath {
    name: String,
    /// The struct fields on the way, and the lengths of the arrays; both outermost first.
    fields: Vec<u32>,
    lengths: Vec<u32>,
}

/// Gives each sampler or image inside a uniform struct a variable of its own, named like
/// `lights[].shadow`. Such an opaque field cannot lie in a buffer with the others.
fn split_opaque_fields(shader: &mut Shader) -> Result<(), Diagnostic> {
    let loose: Vec<VarId> =
        shader.variables.iter().filter(|(_, var)| is_loose(var)).map(|(id, _)| id).collect();
    let mut pieces = FxHashMap::default();
    for id in loose {
        let whole = &shader.variables[id];
        let declaration = whole.id;
        let root = FieldPath { name: whole.name.clone(), ..FieldPath::default() };
        let mut found = Vec::new();
        find_opaque_fields(&whole.ty, root, &mut found);
        for (path, mut ty) in found {
            for &length in path.lengths.iter().rev() {
                ty = Type::array(ty, length, None);
            }
            let piece = Variable { id: declaration, ..Variable::new(path.name, Mode::Uniform, ty) };
            pieces.insert((id, path.fields), shader.variables.add(piece));
        }
    }
    if pieces.is_empty() {
        return Ok(());
    }

    // `lights[i].shadow` becomes element `i` of the new variable.
    rewrite(shader, |b, _, value| {
        let Some(path) = Path::of(&b.func, value) else { return Change::Keep };
        let fields = path.steps.iter().filter_map(|step| step.field()).collect();
        let Some(&piece) = pieces.get(&(path.var, fields)) else { return Change::Keep };
        Change::Replace(b.deref_path(piece, path.indices().map(Step::Index)))
    })?;
    Ok(())
}

fn find_opaque_fields(ty: &Type, mut path: FieldPath, found: &mut Vec<(FieldPath, Type)>) {
    match ty {
        Type::Array(array) => {
            path.name += "[]";
            path.lengths.push(array.length);
            find_opaque_fields(&array.element, path, found);
        }
        Type::Struct(structure) => {
            for (index, field) in (0..).zip(&structure.fields) {
                let mut inner = path.clone();
                inner.name = format!("{}.{}", path.name, field.name);
                inner.fields.push(index);
                find_opaque_fields(&field.ty, inner, found);
            }
        }
        _ if ty.is_descriptor() => found.push((path, ty.clone())),
        _ => {}
    }
}

/// Gives each loose uniform its offset in the buffer that they share. Uniforms with one name get
/// one offset in all stages.
fn place_loose_uniforms(shaders: &mut [Shader]) -> Result<(), Diagnostic> {
    let is_in_buffer = |var: &&mut Variable| is_loose(var) && !is_atomic_counter(var);

    // An array that is sized by its uses can differ in length from stage to stage.
    let mut sizes = FxHashMap::<String, u32>::default();
    for shader in shaders.iter_mut() {
        for var in shader.variables.values_mut().filter(is_in_buffer) {
            let (ty, size) = Packing::Slots.lay_out(&var.ty);
            var.ty = ty;
            let largest = sizes.entry(var.name.clone()).or_default();
            *largest = size.max(*largest);
        }
    }

    let mut offsets = FxHashMap::default();
    let mut end = 0u32;
    for shader in shaders {
        for var in shader.variables.values_mut().filter(is_in_buffer) {
            if !offsets.contains_key(&var.name) {
                offsets.insert(var.name.clone(), end);
                end = end.saturating_add(sizes[&var.name]);
            }
            var.offset = offsets[&var.name];
            let limit = limits::DEFAULT_UNIFORM_BYTES;
            if end > limit {
                let message = format!("with `{}` the uniforms exceed {limit} bytes", var.name);
                return Err(var.error(&shader.trace, message));
            }
        }
    }
    Ok(())
}

/// What makes the variables of different stages one resource.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    DefaultUniforms,
    AtomicCounters(u32),
    Named(Mode, String),
}

/// Numbers the bindings in the order in which their variables are first met.
fn assign_bindings(shaders: &mut [Shader]) -> Vec<GlBinding> {
    let mut numbers = FxHashMap::default();
    let mut bindings = Vec::new();
    for var in shaders.iter_mut().flat_map(|shader| shader.variables.values_mut()) {
        let (identity, role) = if is_atomic_counter(var) {
            var.mode = Mode::Ssbo;
            var.ty = Packing::Tight.lay_out(&var.ty).0;
            var.access = Access::COHERENT;
            (Identity::AtomicCounters(var.binding.unwrap_or(0)), BufferRole::AtomicCounters)
        } else if is_loose(var) {
            var.mode = Mode::Ubo;
            (Identity::DefaultUniforms, BufferRole::DefaultUniforms)
        } else if matches!(var.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo) {
            (Identity::Named(var.mode, resource_name(var).to_owned()), BufferRole::Block)
        } else {
            continue;
        };
        let number = *numbers.entry(identity).or_insert(bindings.len());
        if number == bindings.len() {
            bindings.push(GlBinding { role, declared: None });
        }
        // It is enough for one stage to declare the binding point.
        bindings[number].declared = bindings[number].declared.or(var.binding);
        var.desc_set = 0;
        var.binding = Some(number as u32);
    }
    bindings
}
