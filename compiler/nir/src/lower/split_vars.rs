//! Splits temporaries that are indexed dynamically, so that as little as possible has to stay an
//! array.
//!
//! Each struct field gets its own variable, and so does each element of an array level that only
//! constants index. What is left are arrays of vectors in which every level is indexed dynamically
//! somewhere. A piece is named by the indices that lead to it.
//!
//! ```example split_vars
//! decl_var function_temp struct Light light
//! %7 = deref_struct &%6->weights#1
//! %24 = deref_array &(*%7)[%21]  // light.weights[i]
//! =>
//! decl_var function_temp float[2] light.1
//! decl_var function_temp float light.0  // no longer part of an array's variable
//! %37 = deref_var &light.1
//! %38 = deref_array &(*%37)[%21]
//! ```

use core_session::pass;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::{Change, Path, Step, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Mode, Shader, Type, VarId, Variable};

pub static PASS: Pass = Pass::new(
    pass!(
        "split_vars",
        "Splits local structs and arrays until only the dynamically indexed parts are arrays."
    ),
    run,
);

/// A set of paths into a variable.
#[derive(PartialEq, Eq, Hash)]
struct Pattern {
    var: VarId,
    /// The field or element at each level; `None` stands for every element.
    levels: SmallVec<[Option<u32>; 4]>,
}

impl Pattern {
    /// The paths that go through the same fields as this one, whatever their indices.
    fn through_fields(path: &Path) -> Pattern {
        Pattern { var: path.var, levels: path.steps.iter().map(|step| step.field()).collect() }
    }

    /// The paths that end up in the same piece as this one.
    fn of_piece(func: &Function, path: &Path, dynamic_levels: &DynamicLevels) -> Pattern {
        let is_dynamic = dynamic_levels.get(&Pattern::through_fields(path));
        let fixed_index = |(level, step): (usize, &Step)| {
            if is_dynamic.is_some_and(|levels| levels[level]) { None } else { step.constant(func) }
        };
        Pattern { var: path.var, levels: path.steps.iter().enumerate().map(fixed_index).collect() }
    }
}

/// For the paths that go through the same fields, which levels have a dynamic index in any of them.
type DynamicLevels = FxHashMap<Pattern, Vec<bool>>;

fn find_dynamic_levels(shader: &Shader) -> DynamicLevels {
    let func = shader.main();
    let mut found = DynamicLevels::default();
    func.for_each_instr(|value, _| {
        let Some(path) = Path::accessed_by(func, value) else { return };
        if !shader.variables[path.var].mode.is_temporary() || path.is_direct(func) {
            return;
        }
        let levels = found
            .entry(Pattern::through_fields(&path))
            .or_insert_with(|| vec![false; path.steps.len()]);
        for (is_dynamic, step) in levels.iter_mut().zip(&path.steps) {
            *is_dynamic |= step.constant(func).is_none();
        }
    });
    found
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let dynamic_levels = find_dynamic_levels(shader);
    let mut pieces = FxHashMap::default();
    rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let whole = &shader.variables[path.var];
        if !whole.mode.is_temporary() {
            return Change::Keep;
        }
        let pattern = Pattern::of_piece(&b.func, &path, &dynamic_levels);
        let is_whole = pattern.levels.iter().all(Option::is_none);
        if is_whole && matches!(whole.ty.without_arrays(), Type::Vector(..)) {
            return Change::Keep;
        }

        // The fixed levels pick the piece, and the others still index it.
        let mut remaining_steps = Vec::new();
        for (&step, fixed) in path.steps.iter().zip(&pattern.levels) {
            if fixed.is_none() {
                remaining_steps.push(step);
            }
        }
        let piece = *pieces.entry(pattern).or_insert_with_key(|pattern| {
            let piece =
                shader.variables.add(make_piece(&shader.variables[pattern.var], &pattern.levels));
            if shader.variables[piece].mode == Mode::FunctionTemp {
                b.func.locals.push(piece);
            }
            piece
        });
        b.func[value].srcs[0] = b.deref_path(piece, remaining_steps);
        Change::Edited
    })
}

fn make_piece(whole: &Variable, levels: &[Option<u32>]) -> Variable {
    let suffix: String = levels.iter().flatten().map(|index| format!(".{index}")).collect();
    let name = format!("{}{suffix}", whole.name);
    let mut piece = Variable::new(name, whole.mode, piece_type(&whole.ty, levels));
    piece.id = whole.id;
    if let Some(scalars) = &whole.initializer {
        gather_scalars(&whole.ty, levels, scalars, piece.initializer.insert(Vec::new()));
    }
    piece
}

/// What is left of a type: an array for each level that is not fixed.
fn piece_type(ty: &Type, levels: &[Option<u32>]) -> Type {
    let Some((fixed, rest)) = levels.split_first() else { return ty.clone() };
    let inner = match ty.child(fixed.unwrap_or(0)) {
        Some(child) => piece_type(&child, rest),
        None => ty.clone(),
    };
    if fixed.is_some() { inner } else { Type::array(inner, ty.length(), None) }
}

/// Appends to `own` the part of an initialiser that belongs to a piece.
fn gather_scalars(ty: &Type, levels: &[Option<u32>], scalars: &[u64], own: &mut Vec<u64>) {
    let Some((fixed, rest)) = levels.split_first() else {
        own.extend(&scalars[..ty.scalar_count() as usize]);
        return;
    };
    let mut indices = 0..ty.length();
    if let Some(index) = *fixed {
        // Any element will do for an index that is out of range.
        let index = index.min(ty.length() - 1);
        indices = index..index + 1;
    }
    for index in indices {
        let Some(child) = ty.child(index) else { continue };
        let start = ty.child_offset(index, Type::scalar_count) as usize;
        gather_scalars(&child, rest, &scalars[start..], own);
    }
}
