//! Puts the parts of OpenGL's fixed-function state that the hardware lacks into the shaders.

use core_pipeline::{DepthTextureMode, Slot, Stage};
use core_session::pass;

use crate::edit::{Change, Path, rewrite};
use crate::link::CLIP_PLANES;
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, AluOp, Builder, Interpolation, Intrinsic, Mode, Op, ScalarType, Shader, Shape, Src,
    Tex, TexOp, TexSrc, Type, Value, VarId, Variable,
};

pub static CLIP: Pass = Pass {
    info: pass!("lower_clip", "Computes a clip distance for each of OpenGL's enabled clip planes."),
    run: clip,
};

pub static CLAMP_COLOR: Pass = Pass {
    info: pass!(
        "lower_clamp_color_outputs",
        "Clamps gl_FrontColor and its relatives to the range 0 to 1."
    ),
    run: clamp_color,
};

pub static FLAT_SHADE: Pass = Pass {
    info: pass!("lower_flatshade", "Makes the colour inputs flat where the shade model is."),
    run: flat_shade,
};

pub static TWO_SIDED: Pass = Pass {
    info: pass!(
        "lower_two_sided_color",
        "Picks the front or the back colour by the side that faces the viewer."
    ),
    run: two_sided,
};

pub static DEPTH_MODE: Pass = Pass {
    info: pass!(
        "lower_depth_texture_mode",
        "Spreads a depth texture's value over the channels that its mode names."
    ),
    run: depth_mode,
};

fn find(shader: &Shader, mode: Mode, slot: Slot) -> Option<VarId> {
    shader.variables.with_mode(mode).find(|(_, var)| var.location == Some(slot)).map(|(id, _)| id)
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
    let clip_vertex = find(shader, Mode::ShaderOut, Slot::ClipVertex);
    let planes = shader.variables.iter().find(|(_, var)| var.name == CLIP_PLANES).map(|(id, _)| id);
    let has_own_distances = find(shader, Mode::ShaderOut, Slot::ClipDistance(0)).is_some();
    let enabled =
        if has_own_distances || planes.is_none() { 0 } else { context.pipeline.state.clip_planes };
    let Some(vertex) =
        clip_vertex.or(find(shader, Mode::ShaderOut, Slot::Position).filter(|_| enabled != 0))
    else {
        return Ok(false);
    };
    let count = 8 - enabled.leading_zeros();
    let ty = Type::array(Type::scalar(ScalarType::FLOAT), count, None);
    let distances = (count > 0).then(|| {
        shader.info.clip_distance_array_size = count as u8;
        let output = Variable::new("gl_ClipDistance", Mode::ShaderOut, ty.clone());
        shader.variables.add(Variable {
            location: Some(Slot::ClipDistance(0)),
            compact: true,
            ..output
        })
    });
    rewrite(shader, |b, _, value| {
        let Some((_, position)) = store_at(b, value).filter(|(var, _)| *var == vertex) else {
            return Change::Keep;
        };
        for (plane, (planes, distances)) in
            (0..count).filter_map(|plane| Some((plane, planes.zip(distances)?)))
        {
            let [from, to] = [planes, distances]
                .map(|var| b.deref_var(var))
                .map(|root| b.deref_child(root, &ty, plane));
            let equation = b.load_deref(from, Shape::new(4, 32), Access::empty());
            let distance = if enabled >> plane & 1 != 0 {
                b.fdot(position, equation)
            } else {
                b.float(0.0, 32)
            };
            b.store_deref(to, distance, Access::empty());
        }
        if clip_vertex.is_some() { Change::Remove } else { Change::Edited }
    })
}

fn is_color(var: &Variable) -> bool {
    matches!(var.location, Some(Slot::Color(_) | Slot::BackColor(_)))
}

fn clamp_color(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.feeds_rasterizer || !shader.variables.iter().any(|(_, var)| is_color(var)) {
        return Ok(false);
    }
    rewrite(shader, |b, shader, value| {
        let Some((_, color)) =
            store_at(b, value).filter(|(var, _)| is_color(&shader.variables[*var]))
        else {
            return Change::Keep;
        };
        b.func[value].srcs[1] = b.fsat(color);
        Change::Edited
    })
}

fn flat_shade(shader: &mut Shader, context: &Context) -> Outcome {
    let applies = shader.stage() == Stage::Fragment && context.pipeline.state.flat_shading;
    let smooth = shader.variables.iter_mut().filter(|(_, var)| {
        applies && is_color(var) && var.interpolation == Interpolation::Smooth && !var.always_smooth
    });
    Ok(smooth.map(|(_, var)| var.interpolation = Interpolation::Flat).count() > 0)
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
        let back = find(shader, Mode::ShaderIn, Slot::BackColor(index)).unwrap_or_else(|| {
            let (front, location) =
                (shader.variables[path.var].clone(), Some(Slot::BackColor(index)));
            shader.variables.add(Variable {
                name: format!("{}_back", front.name),
                location,
                ..front
            })
        });
        let mut load = b.func[value].clone();
        let front = b.emit(load.op, &load.srcs, load.shape);
        load.srcs[0] = b.deref_path(back, path.steps);
        let (back, is_front) = (
            b.emit(load.op, &load.srcs, load.shape),
            b.simple(Intrinsic::LoadFrontFace, &[], Shape::BOOL),
        );
        Change::Replace(b.bcsel(is_front, front, back))
    })
}

fn mode_of(b: &Builder, context: &Context, value: Value, tex: &Tex) -> Option<DepthTextureMode> {
    let element = b.func.constant(tex.src(&b.func[value], TexSrc::TextureIndex)?).unwrap_or(0);
    let binding = context.pipeline.layout.binding(tex.texture.desc_set, tex.texture.binding)?;
    let name = &binding.elements.get(element as usize)?.name;
    let modes = &context.pipeline.state.depth_texture_modes;
    let samples = matches!(tex.op, TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd | TexOp::Txf);
    modes.iter().find(|(sampler, _)| samples && sampler == name).map(|(_, mode)| *mode)
}

fn spread(b: &mut Builder, depth: Src, mode: DepthTextureMode) -> Src {
    let (zero, one) = (b.float(0.0, 32), b.float(1.0, 32));
    b.vec(&match mode {
        DepthTextureMode::Luminance => [depth, depth, depth, one],
        DepthTextureMode::Intensity => [depth; 4],
        DepthTextureMode::Alpha => [zero, zero, zero, depth],
        DepthTextureMode::Red => [depth, zero, zero, one],
    })
}

/// A comparison gives one value. The front end builds the result of `shadow2D` and its like as `vec4(d, d, d, 1)`.
fn old_shadow_lookup(b: &Builder, value: Value) -> Option<Src> {
    let (Some(AluOp::Vec4), &[x, y, z, w]) = (b.func[value].alu(), &b.func[value].srcs[..]) else {
        return None;
    };
    let is_luminance = x == y && y == z && b.func.constant(w) == Some(1f32.to_bits().into());
    (is_luminance && matches!(b.func[x.value].op, Op::Tex(tex) if tex.old_style_shadow))
        .then_some(x)
}

fn depth_mode(shader: &mut Shader, context: &Context) -> Outcome {
    if context.pipeline.state.depth_texture_modes.is_empty() {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        let compared = old_shadow_lookup(b, value);
        let lookup = compared.map_or(value, |depth| depth.value);
        let Op::Tex(tex) = b.func[lookup].op else { return Change::Keep };
        let (Some(mode), Shape { components: 4, bits: 32 }) =
            (mode_of(b, context, lookup, &tex), b.func[value].shape)
        else {
            return Change::Keep;
        };
        let instr = b.func[value].clone();
        let depth =
            compared.unwrap_or_else(|| b.emit(instr.op, &instr.srcs, instr.shape).channel(0));
        Change::Replace(spread(b, depth, mode))
    })
}
