//! Finds local arrays that are only ever filled with the same constants, and makes those their initialisers.
//!
//! No order of loads and stores matters: a load before its store would have been undefined.

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::edit::Path;
use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Instr, Intrinsic, Op, Shader, VarId, Variable};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_large_constants", "Recognises local arrays that only ever hold the same constants."),
    run,
};

/// The scalars stored so far by their position, or `None` once the variable has turned out not to be constant.
type Table = Option<FxHashMap<u32, u64>>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.iter().any(|(_, var)| var.mode.is_temporary()) {
        return Ok(false);
    }
    let (func, variables) = (&mut shader.functions[shader.entry.0 as usize], &mut shader.variables);
    let (mut tables, mut stores) = (FxHashMap::<VarId, Table>::default(), FxHashMap::default());
    func.for_each_instr(|value, instr| {
        let path = matches!(instr.op, Op::Intrinsic(Intrinsic::StoreDeref, _))
            .then(|| Path::accessed_by(func, value))
            .flatten();
        if let Some(path) = path.filter(|path| variables[path.var].mode.is_temporary()) {
            let table = tables.entry(path.var).or_insert_with(|| Some(FxHashMap::default()));
            *table = table
                .take()
                .and_then(|table| add_store(table, func, instr, &path, &variables[path.var]));
            stores.insert(value, path.var);
        }
    });
    for (id, var) in variables.iter_mut() {
        // A table that is mostly undefined is not worth its room.
        let is_full = |table: &FxHashMap<u32, u64>| table.len() as u32 >= var.ty.scalar_count() / 4;
        if let Some(table) = tables.remove(&id).flatten().filter(is_full) {
            var.initializer = Some(
                (0..var.ty.scalar_count())
                    .map(|position| table.get(&position).copied().unwrap_or(0))
                    .collect(),
            );
        }
    }
    Ok(func.body.retain_instrs(&mut |value| {
        stores.get(&value).is_none_or(|var| variables[*var].initializer.is_none())
    }))
}

fn add_store(
    mut table: FxHashMap<u32, u64>,
    func: &Function,
    store: &Instr,
    path: &Path,
    var: &Variable,
) -> Table {
    let (first, write_mask) = (path.scalar_offset(func, &var.ty)?, store.intrinsic()?.1.write_mask);
    for (component, scalar) in
        (0..).zip(store.srcs[1].scalars()).filter(|(bit, _)| write_mask >> bit & 1 != 0)
    {
        let value = func.constant(scalar)?;
        (*table.entry(first.checked_add(component)?).or_insert(value) == value).then_some(())?;
    }
    Some(table)
}
