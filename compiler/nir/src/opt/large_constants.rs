//! Finds local arrays that are only ever filled with the same constants, and makes those their
//! initialisers. `lower_local_arrays` can then put such a table into the shader's constant data.
//!
//! No order of loads and stores matters: a load before its store would have been undefined.
//!
//! ```example opt_large_constants
//! decl_var function_temp float[2] table
//! @store_deref (%3, %0 (0x3f800000))  // table[0] = 1.0
//! @store_deref (%8, %5 (0x40000000))  // table[1] = 2.0
//! =>
//! decl_var function_temp float[2] table = { 0x3f800000, 0x40000000 }
//! ```

use core_session::pass;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::edit::Path;
use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Instr, Intrinsic, Shader, ValueMap, VarId, Variable};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_large_constants",
        "Recognises local arrays that only ever hold the same constants."
    ),
    run,
);

/// A table that is mostly undefined is not worth its room: one scalar in so many must be stored.
const MAX_SPARSENESS: u32 = 4;

/// What the stores to one variable have put there.
#[derive(Clone, Default)]
struct Table {
    /// The constants, by their position in the variable.
    scalars: FxHashMap<u32, u64>,
    has_other_stores: bool,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let (func, variables) = shader.main_and_variables();
    let mut tables = SecondaryMap::<VarId, Option<Table>>::new();
    let mut stored_variables = ValueMap::new();
    func.for_each_instr(|value, instr| {
        if instr.is(Intrinsic::StoreDeref)
            && let Some(path) = Path::accessed_by(func, value)
            && variables[path.var].mode.is_temporary()
        {
            stored_variables[value] = Some(path.var);
            let table = tables[path.var].get_or_insert_default();
            if add_store(table, func, instr, &path, &variables[path.var]).is_none() {
                table.has_other_stores = true;
            }
        }
    });

    for (id, var) in variables.iter_mut() {
        let Some(table) = &tables[id] else { continue };
        let count = var.ty.scalar_count();
        if !table.has_other_stores && table.scalars.len() as u32 >= count / MAX_SPARSENESS {
            let scalar_at = |position| table.scalars.get(&position).copied().unwrap_or(0);
            var.initializer = Some((0..count).map(scalar_at).collect());
        }
    }
    let is_needed =
        &mut |value| stored_variables[value].is_none_or(|var| variables[var].initializer.is_none());
    Ok(func.body.retain_instrs(is_needed))
}

/// `None` unless the store puts constants in a constant place, and agrees with those before it.
fn add_store(
    table: &mut Table,
    func: &Function,
    store: &Instr,
    path: &Path,
    var: &Variable,
) -> Option<()> {
    let first = path.scalar_offset(func, &var.ty)?;
    let (_, indices) = store.intrinsic()?;
    for (component, scalar) in store.srcs[1].masked_scalars(indices.write_mask) {
        let position = first.checked_add(component.into())?;
        let constant = func.constant(scalar)?;
        if *table.scalars.entry(position).or_insert(constant) != constant {
            return None;
        }
    }
    Some(())
}
