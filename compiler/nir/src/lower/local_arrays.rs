//! Finds a home for the temporaries that are still indexed dynamically. `split_vars` has made them
//! arrays of vectors.
//!
//! A table of constants goes into the shader's constant data, and a large array into scratch
//! memory. A small one stays in registers: each access becomes a binary search for its element, as
//! in Mesa. `lower_vars_to_ssa` can then take it, and the lowest `if`s of the search flatten.
//!
//! ```example lower_local_arrays
//! %16 = deref_array &(*%6)[%14]  // pair[i]
//! %17 = @load_deref (%16)
//! =>
//! %22 = ilt %14, %21 (0x1)
//! if %22 {
//!     %24 = deref_array &(*%20)[%23 (0x0)]
//!     %25 = @load_deref (%24)
//! } else {
//!     %27 = deref_array &(*%20)[%26 (0x1)]
//!     %28 = @load_deref (%27)
//! }
//! ```

use std::collections::BTreeSet;
use std::ops::Range;

use core_session::pass;
use cranelift_entity::SecondaryMap;

use super::memory::MemoryAccess;
use super::variable_initializers::store_initializer;
use crate::edit::{Change, Path, Step, edit_main, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::SCALAR;
use crate::{
    AluOp, BaseType, Builder, Hint, Indices, Instr, Intrinsic, Op, ScalarType, Shader, Shape, Src,
    Type, VEC4_BYTES, VarId, Variable, limits,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_local_arrays",
        "Turns dynamically indexed local arrays into ifs and selects if small, and into \
         constant data or scratch memory if not."
    )
    .ends(&[SCALAR]),
    run,
);

/// A table of no more bytes than this is cheaper as selects than as a load.
const SMALL_TABLE_BYTES: u32 = 16;

#[derive(Clone, Copy)]
enum Home {
    Selects,
    /// In memory that `load` reads, from byte `base` on.
    Memory {
        load: Intrinsic,
        base: u32,
    },
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let mut homes = SecondaryMap::new();
    for id in indirect_variables(shader) {
        homes[id] = Some(choose_home(shader, id, context));
        let limit = limits::SCRATCH_BYTES;
        if shader.info.scratch_size > limit {
            let var = &shader.variables[id];
            let name = &var.name;
            let message =
                format!("with `{name}` the local arrays take more than the limit of {limit} bytes");
            return Err(var.error(&shader.trace, message));
        }
    }
    rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let access = b.func[value].clone();
        let var = &shader.variables[path.var];
        let loaded = match homes[path.var] {
            None => return Change::Keep,
            Some(Home::Selects) if path.is_direct(&b.func) => return Change::Keep,
            Some(Home::Selects) => {
                let root = b.deref_var(path.var);
                follow_steps(b, &access, root, &var.ty, &path.steps)
            }
            Some(Home::Memory { load, base }) => access_memory(b, &access, var, &path, load, base),
        };
        loaded.map_or(Change::Remove, Change::Replace)
    })
}

/// The temporaries that have a dynamic index somewhere.
fn indirect_variables(shader: &Shader) -> BTreeSet<VarId> {
    let func = shader.main();
    let mut found = BTreeSet::new();
    func.for_each_instr(|value, _| {
        if let Some(path) = Path::accessed_by(func, value)
            && !path.is_direct(func)
            && shader.variables[path.var].mode.is_temporary()
        {
            found.insert(path.var);
        }
    });
    found
}

/// The size of one of its scalars.
fn declared_bytes(var: &Variable) -> u32 {
    var.ty.without_arrays().scalar_type().map_or(4, ScalarType::bytes)
}

/// In memory, small scalars take a dword each, so that every access is aligned.
fn scalar_bytes(var: &Variable) -> u32 {
    declared_bytes(var).max(4)
}

/// Decides where a variable goes, and makes room for it there.
fn choose_home(shader: &mut Shader, id: VarId, context: &Context) -> Home {
    let var = &shader.variables[id];
    let remark = |place: &str| {
        let remark = || format!("`{}` is indexed dynamically: {place}", var.name);
        shader.trace.remark(var.origin(), remark);
    };
    if let Some(table) = &var.initializer
        && context.options.constant_data
        && var.ty.scalar_count().saturating_mul(declared_bytes(var)) > SMALL_TABLE_BYTES
    {
        remark("it becomes constant data after the code");
        let data = &mut shader.constant_data;
        let base = (data.len() as u32).next_multiple_of(VEC4_BYTES);
        data.resize(base as usize, 0);
        for scalar in table {
            data.extend(&scalar.to_le_bytes()[..scalar_bytes(var) as usize]);
        }
        return Home::Memory { load: Intrinsic::LoadConstant, base };
    }

    let scalars = var.ty.scalar_count();
    if scalars <= context.options.max_select_scalars {
        remark("it stays in registers, and each access searches for its element");
        return Home::Selects;
    }

    remark("it is too large for selects, and goes to scratch memory");
    let base = shader.info.scratch_size.next_multiple_of(VEC4_BYTES);
    shader.info.scratch_size = base.saturating_add(scalars.saturating_mul(scalar_bytes(var)));
    // Scratch memory starts out undefined, so each invocation has to fill a table in.
    edit_main(shader, |b, shader, body| {
        store_initializer(b, id, &mut shader.variables[id]);
        b.prepend_to(body);
    });
    Home::Memory { load: Intrinsic::LoadScratch, base }
}

/// Does the access on what the remaining steps lead to from `deref`, and gives the value of a load.
fn follow_steps(
    b: &mut Builder,
    access: &Instr,
    deref: Src,
    ty: &Type,
    steps: &[Step],
) -> Option<Src> {
    let Some((&Step::Index(index), rest)) = steps.split_first() else {
        let mut srcs = access.srcs.clone();
        srcs[0] = deref;
        let result = b.emit(access.op, &srcs, access.shape);
        return (access.shape != Shape::NONE).then_some(result);
    };
    let element_type = Step::Index(index).type_in(ty);
    if b.func.constant(index).is_some() {
        let element = b.deref_array(deref, index);
        return follow_steps(b, access, element, &element_type, rest);
    }
    search(b, index, 0..ty.length(), &|b, position| {
        let element = b.deref_child(deref, ty, position);
        follow_steps(b, access, element, &element_type, rest)
    })
}

/// Halves the candidates for `index` until one is left, and builds `found` for that one.
fn search(
    b: &mut Builder,
    index: Src,
    candidates: Range<u32>,
    found: &dyn Fn(&mut Builder, u32) -> Option<Src>,
) -> Option<Src> {
    if candidates.len() <= 1 {
        return found(b, candidates.start);
    }
    let middle = candidates.start.midpoint(candidates.end);
    let is_below = b.alu_imm(AluOp::Ilt, index, middle.into());
    b.push_if(is_below, Hint::None);
    let below = search(b, index, candidates.start..middle, found);
    b.push_else();
    let above = search(b, index, middle..candidates.end, found);
    b.pop_if_with(below.as_slice(), above.as_slice()).pop()
}

/// Does the access on an array that starts at `base`, and gives the value of a load.
fn access_memory(
    b: &mut Builder,
    access: &Instr,
    var: &Variable,
    path: &Path,
    load: Intrinsic,
    base: u32,
) -> Option<Src> {
    let &Type::Vector(scalar, components) = var.ty.without_arrays() else { return None };
    let stride = u32::from(components) * scalar_bytes(var);
    let element = b.flat_index(path.indices().zip(var.ty.array_lengths()));
    let offset = b.alu_imm(AluOp::Imul, element, stride.into());
    let indices = Indices {
        base,
        range: var.ty.scalar_count() * scalar_bytes(var),
        align_mul: Indices::align_mul_of_stride(stride),
        ..Indices::default()
    };
    let memory = MemoryAccess { srcs: &[offset], indices };

    // A small number is widened as plain bits, whatever its type.
    let own_type =
        if scalar.bits == 1 { scalar } else { ScalarType::new(BaseType::Uint, scalar.bits) };
    let stored_type = ScalarType::new(BaseType::Uint, scalar_bytes(var) as u8 * 8);
    if let Op::Intrinsic(Intrinsic::StoreDeref, store) = access.op {
        let value = b.convert(access.srcs[1], own_type.base, stored_type);
        memory.store(b, Intrinsic::StoreScratch, value, store.write_mask);
        return None;
    }
    let loaded = memory.load(b, load, Shape::new(components, stored_type.bits), false);
    Some(b.convert(loaded, stored_type.base, own_type))
}
