//! Maps OpenGL's resources, which are matched by name, onto Vulkan's sets and bindings.
//!
//! Everything goes in set 0. Loose uniforms share one uniform buffer, and the atomic counters of a binding point
//! share a storage buffer.

use core_pipeline::{BufferRole, Slot, Stage};
use core_source::Diagnostic;
use rustc_hash::FxHashMap;

use super::Packing;
use super::reflect::{GlBinding, resource_name};
use crate::edit::{Change, Path, Step, rewrite};
use crate::{Access, Mode, Op, Shader, Type, VarId, Variable, limits};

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

pub fn assign_compatibility_slots(shader: &mut Shader) {
    let has_attributes = shader.stage() == Stage::Vertex;
    for (_, var) in shader.variables.iter_mut() {
        let is_varying =
            var.mode == Mode::ShaderOut || (var.mode == Mode::ShaderIn && !has_attributes);
        let name = var
            .name
            .rfind("gl_")
            .filter(|start| is_varying && (*start == 0 || var.name[..*start].ends_with('.')));
        if let Some((_, slot)) = COMPATIBILITY_SLOTS
            .iter()
            .find(|(known, _)| name.is_some_and(|start| var.name[start..] == **known))
        {
            var.location = Some(*slot);
        }
    }
}

fn is_opaque(ty: &Type) -> bool {
    matches!(ty.without_arrays(), Type::Image(_) | Type::Sampler)
}

/// Whether the variable has no place yet in Vulkan's model, whatever language the shader came in.
pub fn needs_mapping(var: &Variable) -> bool {
    is_loose(var)
        || (matches!(var.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo) && var.binding.is_none())
}

fn is_loose(var: &Variable) -> bool {
    var.mode == Mode::Uniform && !is_opaque(&var.ty)
}

/// Gives each sampler or image inside a uniform struct a variable of its own, named like `lights[].shadow`.
pub fn split_opaque_fields(shader: &mut Shader) -> Result<(), Diagnostic> {
    let mut pieces = FxHashMap::default();
    let structs: Vec<_> = shader
        .variables
        .iter()
        .filter(|(_, var)| is_loose(var))
        .map(|(id, var)| (id, var.clone()))
        .collect();
    for (id, var) in structs {
        for_each_opaque_field(&var.ty, var.name.clone(), &[], &[], &mut |name, fields, ty| {
            let piece = Variable { id: var.id, ..Variable::new(name, Mode::Uniform, ty) };
            pieces.insert((id, fields.to_vec()), shader.variables.add(piece));
        });
    }
    if !pieces.is_empty() {
        redirect_derefs(shader, &pieces)?;
    }
    Ok(())
}

fn for_each_opaque_field(
    ty: &Type,
    name: String,
    fields: &[u32],
    lengths: &[u32],
    visit: &mut impl FnMut(String, &[u32], Type),
) {
    match ty {
        Type::Array(array) => for_each_opaque_field(
            &array.element,
            name + "[]",
            fields,
            &[lengths, &[array.length]].concat(),
            visit,
        ),
        Type::Struct(structure) => (0..).zip(&structure.fields).for_each(|(index, field)| {
            for_each_opaque_field(
                &field.ty,
                format!("{name}.{}", field.name),
                &[fields, &[index]].concat(),
                lengths,
                visit,
            );
        }),
        Type::Image(_) | Type::Sampler => {
            visit(
                name,
                fields,
                lengths
                    .iter()
                    .rev()
                    .fold(ty.clone(), |inner, length| Type::array(inner, *length, None)),
            );
        }
        _ => {}
    }
}

fn redirect_derefs(
    shader: &mut Shader,
    pieces: &FxHashMap<(VarId, Vec<u32>), VarId>,
) -> crate::pass::Outcome {
    rewrite(shader, |b, _, value| {
        let path =
            matches!(b.func[value].op, Op::Deref(_)).then(|| Path::of(&b.func, value)).flatten();
        let Some(Path { var, steps, .. }) = path else { return Change::Keep };
        let fields = steps
            .iter()
            .filter_map(|step| if let Step::Field(field) = step { Some(*field) } else { None });
        let Some(piece) = pieces.get(&(var, fields.collect())) else { return Change::Keep };
        Change::Replace(
            b.deref_path(*piece, steps.into_iter().filter(|step| step.index().is_some())),
        )
    })
}

/// What makes the variables of different stages one resource.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    DefaultUniforms,
    AtomicCounters(u32),
    Named(Mode, String),
}

/// Numbers the bindings, and gives what OpenGL knows about each.
pub fn assign_bindings(shaders: &mut [Shader]) -> Result<Vec<GlBinding>, Diagnostic> {
    place_loose_uniforms(shaders)?;
    let (mut numbers, mut bindings) = (FxHashMap::default(), Vec::<GlBinding>::new());
    for (_, var) in shaders.iter_mut().flat_map(|shader| shader.variables.iter_mut()) {
        let (identity, role) = match var.mode {
            Mode::Uniform if *var.ty.without_arrays() == Type::AtomicUint => {
                (var.mode, var.ty, var.access) =
                    (Mode::Ssbo, Packing::Tight.lay_out(&var.ty).0, Access::COHERENT);
                (Identity::AtomicCounters(var.binding.unwrap_or(0)), BufferRole::AtomicCounters)
            }
            _ if is_loose(var) => {
                var.mode = Mode::Ubo;
                (Identity::DefaultUniforms, BufferRole::DefaultUniforms)
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                (Identity::Named(var.mode, resource_name(var).to_owned()), BufferRole::Block)
            }
            _ => continue,
        };
        let number = *numbers.entry(identity).or_insert_with(|| {
            bindings.push(GlBinding { role, declared: None });
            bindings.len() - 1
        });
        bindings[number].declared = bindings[number].declared.or(var.binding);
        (var.desc_set, var.binding) = (0, Some(number as u32));
    }
    Ok(bindings)
}

fn place_loose_uniforms(shaders: &mut [Shader]) -> Result<(), Diagnostic> {
    let is_ours = |var: &Variable| is_loose(var) && *var.ty.without_arrays() != Type::AtomicUint;
    // An array that is sized by its uses can differ in length from stage to stage.
    let mut sizes = FxHashMap::<String, u32>::default();
    for (_, var) in shaders
        .iter_mut()
        .flat_map(|shader| shader.variables.iter_mut())
        .filter(|(_, var)| is_ours(var))
    {
        let (ty, size) = Packing::Slots.lay_out(&var.ty);
        var.ty = ty;
        sizes.entry(var.name.clone()).and_modify(|known| *known = size.max(*known)).or_insert(size);
    }
    let (mut offsets, mut end) = (FxHashMap::default(), 0u32);
    for shader in shaders {
        for (_, var) in shader.variables.iter_mut().filter(|(_, var)| is_ours(var)) {
            let next = end.saturating_add(sizes[&var.name]);
            var.offset = *offsets
                .entry(var.name.clone())
                .or_insert_with(|| std::mem::replace(&mut end, next));
            if end > limits::DEFAULT_UNIFORM_BYTES {
                let message = format!(
                    "with `{}` the uniforms exceed {} bytes",
                    var.name,
                    limits::DEFAULT_UNIFORM_BYTES
                );
                return Err(shader.trace.error(var.id.unwrap_or_default(), message));
            }
        }
    }
    Ok(())
}
