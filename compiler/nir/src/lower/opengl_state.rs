//! Puts the parts of OpenGL's fixed-function state that the hardware lacks into the shaders.
//!
//! The hardware clips only by distances that a shader writes. So for each enabled clip plane,
//! `lower_clip` adds the dot product of the plane and `gl_ClipVertex`, or else the position:
//!
//! ```example lower_clip clip-plane
//! @store_deref (%5, %1)  // gl_Position
//! =>
//! %14 = @load_deref (%11)  // gl_ClipPlane[0]
//! %15 = fdot4 %1, %14
//! @store_deref (%13, %15)  // gl_ClipDistance[0]
//! @store_deref (%5, %1)
//! ```
//!
//! OpenGL clamps the colours of a vertex before they are interpolated:
//!
//! ```example lower_clamp_color_outputs
//! %9 = deref_var &gl_FrontColor
//! @store_deref (%9, %1)
//! =>
//! %16 = fsat %1
//! @store_deref (%9, %16)
//! ```
//!
//! With `glShadeModel(GL_FLAT)` they are not interpolated at all:
//!
//! ```example lower_flatshade flat-shading
//! decl_var shader_in vec4 gl_Color (location=VARYING_SLOT_COL0)
//! =>
//! decl_var shader_in vec4 gl_Color (location=VARYING_SLOT_COL0, interp_mode=flat)
//! ```
//!
//! With two-sided colour, a triangle that faces away has the back colour:
//!
//! ```example lower_two_sided_color two-sided
//! %1 = @load_deref (%0)  // gl_Color
//! =>
//! %8 = @load_deref (%0)
//! %9 = deref_var &gl_Color_back
//! %10 = @load_deref (%9)
//! %11 = @load_front_face
//! %12 = bcsel %11.xxxx, %8, %10
//! ```
//!
//! A depth texture has one channel, and its mode says what colour that makes. For luminance:
//!
//! ```example lower_depth_texture_mode depth-luminance
//! %12 = tex
//! =>
//! %13 = tex
//! %16 = vec4 %13.x, %13.x, %13.x, %15 (0x3f800000)
//! ```

use core_pipeline::{DepthTextureMode, Slot, Stage};
use core_session::pass;

use crate::edit::{Change, Path, rewrite};
use crate::layout::CLIP_PLANES;
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, AluOp, Builder, Interpolation, Intrinsic, Mode, Op, ScalarType, Shader, Shape, Src,
    Tex, TexOp, TexSrc, Type, Value, VarId, Variable,
};

pub static CLIP: Pass = Pass::new(
    pass!("lower_clip", "Computes a clip distance for each of OpenGL's enabled clip planes."),
    clip,
);

pub static CLAMP_COLOR: Pass = Pass::new(
    pass!(
        "lower_clamp_color_outputs",
        "Clamps gl_FrontColor and its relatives to the range 0 to 1."
    ),
    clamp_color,
);

pub static FLAT_SHADE: Pass = Pass::new(
    pass!("lower_flatshade", "Makes the colour inputs flat where the shade model is."),
    flat_shade,
);

pub static TWO_SIDED: Pass = Pass::new(
    pass!(
        "lower_two_sided_color",
        "Picks the front or the back colour by the side that faces the viewer."
    ),
    two_sided,
);

pub static DEPTH_MODE: Pass = Pass::new(
    pass!(
        "lower_depth_texture_mode",
        "Spreads a depth texture's value over the channels that its mode names."
    ),
    depth_mode,
);

fn find(shader: &Shader, mode: Mode, slot: Slot) -> Option<VarId> {
    shader.variables.find(|var| var.mode == mode && var.location == Some(slot))
}

/// The variable and value, if this is a store.
fn store_at(b: &Builder, value: Value) -> Option<(VarId, Src)> {
    let instr = &b.func[value];
    let Op::Intrinsic(Intrinsic::StoreDeref, _) = instr.op else { return None };
    Some((b.func.deref_variable(instr.srcs[0].value)?, instr.srcs[1]))
}

/// Unused variables are gone by now, so an output that exists is written.
fn clip(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.feeds_rasterizer {
        return Ok(false);
    }
    let enabled = context.pipeline.state.clip_planes;
    let has_own_distances = find(shader, Mode::ShaderOut, Slot::ClipDistance(0)).is_some();
    let planes = shader.variables.find(|var| var.name == CLIP_PLANES);
    let planes = planes.filter(|_| enabled != 0 && !has_own_distances);

    // The hardware has no `gl_ClipVertex`, so its stores go even if no plane is enabled.
    let clip_vertex = find(shader, Mode::ShaderOut, Slot::ClipVertex);
    let position = planes.and(find(shader, Mode::ShaderOut, Slot::Position));
    let Some(vertex) = clip_vertex.or(position) else { return Ok(false) };

    let clipper = planes.map(|planes| Clipper::new(shader, planes, enabled));
    rewrite(shader, |b, _, value| match store_at(b, value) {
        Some((var, stored)) if var == vertex => {
            if let Some(clipper) = &clipper {
                clipper.store_distances(b, stored);
            }
            if clip_vertex.is_some() { Change::Remove } else { Change::Edited }
        }
        _ => Change::Keep,
    })
}

struct Clipper {
    planes: VarId,
    distances: VarId,
    /// A bit for each plane.
    enabled: u8,
    /// The planes up to the last that is enabled.
    count: u32,
}

impl Clipper {
    /// Declares the output for the distances.
    fn new(shader: &mut Shader, planes: VarId, enabled: u8) -> Clipper {
        let count = enabled.ilog2() + 1;
        shader.info.clip_distance_array_size = count as u8;
        let ty = Type::array(Type::scalar(ScalarType::FLOAT), count, None);
        let distances = shader.variables.add(Variable {
            location: Some(Slot::ClipDistance(0)),
            compact: true,
            ..Variable::new("gl_ClipDistance", Mode::ShaderOut, ty)
        });
        Clipper { planes, distances, enabled, count }
    }

    fn store_distances(&self, b: &mut Builder, vertex: Src) {
        for plane in 0..self.count {
            let arrays = [self.planes, self.distances].map(|var| b.deref_var(var));
            let [from, to] = arrays.map(|array| {
                let index = b.uint(plane);
                b.deref_array(array, index)
            });
            let equation = b.load_deref(from, Shape::new(4, 32), Access::empty());
            // A distance of zero clips nothing.
            let is_enabled = self.enabled >> plane & 1 != 0;
            let distance = if is_enabled { b.fdot(vertex, equation) } else { b.float(0.0, 32) };
            b.store_deref(to, distance, Access::empty());
        }
    }
}

fn is_color(var: &Variable) -> bool {
    matches!(var.location, Some(Slot::Color(_) | Slot::BackColor(_)))
}

fn clamp_color(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.feeds_rasterizer || !shader.variables.values().any(is_color) {
        return Ok(false);
    }
    rewrite(shader, |b, shader, value| match store_at(b, value) {
        Some((var, color)) if is_color(&shader.variables[var]) => {
            b.func[value].srcs[1] = b.fsat(color);
            Change::Edited
        }
        _ => Change::Keep,
    })
}

fn flat_shade(shader: &mut Shader, context: &Context) -> Outcome {
    if shader.stage() != Stage::Fragment || !context.pipeline.state.flat_shading {
        return Ok(false);
    }
    let mut changed = false;
    for var in shader.variables.values_mut() {
        if is_color(var) && var.interpolation == Interpolation::Smooth && !var.always_smooth {
            var.interpolation = Interpolation::Flat;
            changed = true;
        }
    }
    Ok(changed)
}

fn two_sided(shader: &mut Shader, context: &Context) -> Outcome {
    if shader.stage() != Stage::Fragment || !context.pipeline.state.two_sided_color {
        return Ok(false);
    }
    rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let Some(Slot::Color(index)) = shader.variables[path.var].location else {
            return Change::Keep;
        };
        let back_input = back_color_input(shader, path.var, Slot::BackColor(index));
        let mut load = b.func[value].clone();
        let front = b.emit(load.op, &load.srcs, load.shape);
        load.srcs[0] = b.deref_path(back_input, path.steps);
        let back = b.emit(load.op, &load.srcs, load.shape);
        let is_front = b.simple(Intrinsic::LoadFrontFace, &[], Shape::BOOL);
        Change::Replace(b.bcsel(is_front, front, back))
    })
}

/// The input at `slot`. If there is none, it is declared like the front colour.
fn back_color_input(shader: &mut Shader, front: VarId, slot: Slot) -> VarId {
    if let Some(back) = find(shader, Mode::ShaderIn, slot) {
        return back;
    }
    let mut back = shader.variables[front].clone();
    back.name += "_back";
    back.location = Some(slot);
    shader.variables.add(back)
}

/// The mode of the depth texture that a lookup reads, if it reads one.
fn mode_of(b: &Builder, context: &Context, lookup: Value, tex: &Tex) -> Option<DepthTextureMode> {
    if !matches!(tex.op, TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd | TexOp::Txf) {
        return None;
    }
    // With a dynamic index, the first element speaks for all.
    let element = b.func.constant(tex.src(&b.func[lookup], TexSrc::TextureIndex)?).unwrap_or(0);
    let binding = context.pipeline.layout.binding(tex.texture.desc_set, tex.texture.binding)?;
    let name = &binding.elements.get(element as usize)?.name;
    let modes = &context.pipeline.state.depth_texture_modes;
    modes.iter().find(|(sampler, _)| sampler == name).map(|(_, mode)| *mode)
}

fn spread(b: &mut Builder, depth: Src, mode: DepthTextureMode) -> Src {
    let zero = b.float(0.0, 32);
    let one = b.float(1.0, 32);
    b.vec(&match mode {
        DepthTextureMode::Luminance => [depth, depth, depth, one],
        DepthTextureMode::Intensity => [depth; 4],
        DepthTextureMode::Alpha => [zero, zero, zero, depth],
        DepthTextureMode::Red => [depth, zero, zero, one],
    })
}

/// A comparison gives one value. The front end builds the result of `shadow2D` and its like as
/// `vec4(d, d, d, 1)`.
fn old_shadow_lookup(b: &Builder, value: Value) -> Option<Src> {
    let (Some(AluOp::Vec4), &[x, y, z, w]) = (b.func[value].alu(), &b.func[value].srcs[..]) else {
        return None;
    };
    let is_luminance = x == y && y == z && b.func.constant(w) == Some(1f32.to_bits().into());
    let is_shadow = matches!(b.func[x.value].op, Op::Tex(tex) if tex.old_style_shadow);
    (is_luminance && is_shadow).then_some(x)
}

fn depth_mode(shader: &mut Shader, context: &Context) -> Outcome {
    if context.pipeline.state.depth_texture_modes.is_empty() {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        let compared = old_shadow_lookup(b, value);
        let lookup = compared.map_or(value, |depth| depth.value);
        let Op::Tex(tex) = b.func[lookup].op else { return Change::Keep };
        let Some(mode) = mode_of(b, context, lookup, &tex) else { return Change::Keep };
        let instr = b.func[value].clone();
        if instr.shape != Shape::new(4, 32) {
            return Change::Keep;
        }
        let depth = match compared {
            Some(depth) => depth,
            // The lookup itself is being replaced, so the new colour needs a copy of it.
            None => b.emit(instr.op, &instr.srcs, instr.shape).channel(0),
        };
        Change::Replace(spread(b, depth, mode))
    })
}
