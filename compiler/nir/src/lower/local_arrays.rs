//! Finds a home for the temporaries that are still indexed dynamically. `split_vars` has made them arrays of vectors.

use core_session::pass;
use rustc_hash::FxHashMap;

use super::memory::MemoryAccess;
use super::variable_initializers::store_initializer;
use crate::edit::{Change, Path, Step, edit_main, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, AluOp, Builder, Indices, Instr, Intrinsic, Op, Shader, Shape, Src, Type, VarId,
    Variable, limits,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_local_arrays",
        "Turns dynamically indexed local arrays into selects if small, and into constant data or scratch memory if not."
    ),
    run,
};

/// A table with no more elements than this is cheaper as selects than as a load.
const SMALL_TABLE: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Selects,
    ConstantData(u32),
    Scratch(u32),
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !shader.variables.iter().any(|(_, var)| var.mode.is_temporary()) {
        return Ok(false);
    }
    let mut homes = FxHashMap::default();
    for id in indirect_variables(shader) {
        let home = choose_home(shader, id, context);
        if shader.info.scratch_size > limits::SCRATCH_BYTES {
            let (var, limit) = (&shader.variables[id], limits::SCRATCH_BYTES);
            let message = format!(
                "with `{}` the local arrays take more than the limit of {limit} bytes",
                var.name
            );
            return Err(shader.trace.error(var.id.unwrap_or_default(), message));
        }
        homes.insert(id, home);
    }
    rewrite(shader, |b, shader, value| {
        let path = Path::accessed_by(&b.func, value);
        let Some((home, path)) = path.and_then(|path| Some((*homes.get(&path.var)?, path))) else {
            return Change::Keep;
        };
        let (access, var) = (b.func[value].clone(), &shader.variables[path.var]);
        if home == Home::Selects && path.is_direct(&b.func) {
            return Change::Keep;
        }
        let indices: Vec<Src> = path.steps.iter().filter_map(|step| step.index()).collect();
        let loaded = match home {
            Home::Selects => {
                let root = b.deref_var(path.var);
                select_elements(b, &access, root, &var.ty, &path.steps, None)
            }
            Home::ConstantData(base) => {
                in_memory(b, &access, var, &indices, Intrinsic::LoadConstant, base)
            }
            Home::Scratch(base) => {
                in_memory(b, &access, var, &indices, Intrinsic::LoadScratch, base)
            }
        };
        loaded.map_or(Change::Remove, Change::Replace)
    })
}

fn indirect_variables(shader: &Shader) -> Vec<VarId> {
    let (func, mut found) = (shader.main(), Vec::new());
    func.for_each_instr(|value, _| {
        let path = Path::accessed_by(func, value).filter(|path| !path.is_direct(func));
        found.extend(
            path.map(|path| path.var).filter(|var| shader.variables[*var].mode.is_temporary()),
        );
    });
    found.sort_unstable();
    found.dedup();
    found
}

/// Small scalars take a dword each, so that every access is aligned.
fn scalar_bytes(var: &Variable) -> u32 {
    var.ty.without_arrays().scalar_type().map_or(4, |scalar| scalar.bytes().max(4))
}

fn choose_home(shader: &mut Shader, id: VarId, context: &Context) -> Home {
    let var = &shader.variables[id];
    let (origin, scalars) = (var.id.unwrap_or_default(), var.ty.scalar_count());
    let remark = |place: &str| {
        shader.trace.remark(origin, || format!("`{}` is indexed dynamically: {place}", var.name))
    };
    if let Some(table) = &var.initializer
        && context.options.constant_data
        && var.ty.vector_count() > SMALL_TABLE
    {
        remark("it becomes constant data after the code");
        let (base, size) =
            (shader.constant_data.len().next_multiple_of(16), scalar_bytes(var) as usize);
        shader.constant_data.resize(base, 0);
        shader
            .constant_data
            .extend(table.iter().flat_map(|scalar| scalar.to_le_bytes().into_iter().take(size)));
        return Home::ConstantData(base as u32);
    }
    if scalars <= context.options.max_select_scalars {
        remark("it stays in registers, and each access selects among all its elements");
        return Home::Selects;
    }
    remark("it is too large for selects, and goes to scratch memory");
    let base = shader.info.scratch_size.next_multiple_of(16);
    shader.info.scratch_size = base.saturating_add(scalars.saturating_mul(scalar_bytes(var)));
    edit_main(shader, |b, shader, body| {
        store_initializer(b, id, &mut shader.variables[id]);
        body.nodes.splice(0..0, b.nodes.drain(..));
    });
    Home::Scratch(base)
}

/// Does the access on each element that the remaining steps may mean. `chosen` says whether earlier ones meant `deref`.
fn select_elements(
    b: &mut Builder,
    access: &Instr,
    deref: Src,
    ty: &Type,
    steps: &[Step],
    chosen: Option<Src>,
) -> Option<Src> {
    let Some((&Step::Index(index), rest)) = steps.split_first() else {
        let Some(&new) = access.srcs.get(1) else {
            return Some(b.emit(access.op, &[deref], access.shape));
        };
        let old = b.load_deref(deref, b.shape(new), Access::empty());
        let value = chosen.map_or(new, |chosen| b.bcsel(chosen, new, old));
        b.emit(access.op, &[deref, value], Shape::NONE);
        return None;
    };
    let element_type = Step::Index(index).type_in(ty);
    if b.func.constant(index).is_some() {
        let element = b.deref_array(deref, index);
        return select_elements(b, access, element, &element_type, rest, chosen);
    }
    let candidates: Vec<Src> = (0..ty.length())
        .filter_map(|position| {
            let element = b.deref_child(deref, ty, position);
            let is_this = b.alu_imm(AluOp::Ieq, index, position.into());
            let chosen = chosen.map_or(is_this, |chosen| b.iand(chosen, is_this));
            select_elements(b, access, element, &element_type, rest, Some(chosen))
        })
        .collect();
    (!candidates.is_empty()).then(|| b.select(index, &candidates))
}

fn in_memory(
    b: &mut Builder,
    access: &Instr,
    var: &Variable,
    indices: &[Src],
    load: Intrinsic,
    base: u32,
) -> Option<Src> {
    let scalar = var.ty.without_arrays().scalar_type()?;
    let (wide, components) = (scalar_bytes(var) as u8 * 8, var.ty.without_arrays().length());
    let stride = components * scalar_bytes(var);
    let element = b.flat_index(indices.iter().copied().zip(var.ty.array_lengths()));
    let offset = b.alu_imm(AluOp::Imul, element, stride.into());
    let (range, align_mul) =
        (var.ty.scalar_count() * scalar_bytes(var), 1 << stride.trailing_zeros().min(4));
    let memory = MemoryAccess {
        srcs: &[offset],
        indices: Indices { base, range, align_mul, ..Indices::default() },
    };
    let as_stored = if scalar.bits == 1 { scalar.base } else { crate::BaseType::Uint };
    if let Op::Intrinsic(Intrinsic::StoreDeref, store) = access.op {
        let value = b.convert(
            access.srcs[1],
            as_stored,
            crate::ScalarType::new(crate::BaseType::Uint, wide),
        );
        memory.store(b, Intrinsic::StoreScratch, value, store.write_mask);
        return None;
    }
    let loaded = memory.load(b, load, Shape::new(components as u8, wide), false);
    Some(b.convert(loaded, crate::BaseType::Uint, crate::ScalarType::new(as_stored, scalar.bits)))
}
