//! Splits temporaries that are indexed dynamically, so that as little as possible has to stay an array.
//!
//! Each struct field gets its own variable, and so does each element of an array level that only constants index.
//! What is left are arrays of vectors in which every level is indexed dynamically somewhere.

use core_session::pass;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::{Change, Path, Step, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Mode, Shader, Type, VarId, Variable};

pub static PASS: Pass = Pass {
    info: pass!(
        "split_vars",
        "Splits local structs and arrays until only the dynamically indexed parts are arrays."
    ),
    run,
};

/// A set of paths into a variable: `None` stands for every element.
type Pattern = (VarId, SmallVec<[Option<u32>; 4]>);

fn fields_of(path: &Path) -> Pattern {
    (
        path.var,
        path.steps
            .iter()
            .map(|step| if let Step::Field(field) = step { Some(*field) } else { None })
            .collect(),
    )
}

/// For the paths that go through the same fields, which steps have a dynamic index in any of them.
fn dynamic_steps(shader: &Shader) -> FxHashMap<Pattern, Vec<bool>> {
    let (func, mut dynamic) = (shader.main(), FxHashMap::<Pattern, Vec<bool>>::default());
    func.for_each_instr(|value, _| {
        let path = Path::accessed_by(func, value)
            .filter(|path| shader.variables[path.var].mode.is_temporary());
        if let Some(path) = path.filter(|path| !path.is_direct(func)) {
            let steps =
                dynamic.entry(fields_of(&path)).or_insert_with(|| vec![false; path.steps.len()]);
            steps
                .iter_mut()
                .zip(&path.steps)
                .for_each(|(dynamic, step)| *dynamic |= step.constant(func).is_none());
        }
    });
    dynamic
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.iter().any(|(_, var)| var.mode.is_temporary()) {
        return Ok(false);
    }
    let (dynamic, mut pieces) = (dynamic_steps(shader), FxHashMap::<Pattern, VarId>::default());
    rewrite(shader, |b, shader, value| {
        let path = Path::accessed_by(&b.func, value)
            .filter(|path| shader.variables[path.var].mode.is_temporary());
        let Some(path) = path else { return Change::Keep };
        let pattern = piece_of(&b.func, &path, dynamic.get(&fields_of(&path)));
        let is_whole = pattern.1.iter().all(Option::is_none);
        if is_whole && matches!(shader.variables[path.var].ty.without_arrays(), Type::Vector(..)) {
            return Change::Keep;
        }
        let kept: Vec<Step> = path
            .steps
            .iter()
            .zip(&pattern.1)
            .filter(|(_, fixed)| fixed.is_none())
            .map(|(step, _)| *step)
            .collect();
        let piece = *pieces.entry(pattern).or_insert_with_key(|(var, steps)| {
            let piece = shader.variables.add(make_piece(&shader.variables[*var], steps));
            b.func
                .locals
                .extend((shader.variables[piece].mode == Mode::FunctionTemp).then_some(piece));
            piece
        });
        b.func[value].srcs[0] = b.deref_path(piece, kept);
        Change::Edited
    })
}

fn piece_of(func: &Function, path: &Path, dynamic: Option<&Vec<bool>>) -> Pattern {
    let is_dynamic = |level: usize| dynamic.is_some_and(|steps| steps[level]);
    (
        path.var,
        path.steps
            .iter()
            .enumerate()
            .map(|(level, step)| step.constant(func).filter(|_| !is_dynamic(level)))
            .collect(),
    )
}

fn make_piece(whole: &Variable, steps: &[Option<u32>]) -> Variable {
    let suffix: String = steps.iter().flatten().map(|index| format!(".{index}")).collect();
    let initializer = whole.initializer.as_ref().map(|scalars| {
        let mut own = Vec::new();
        gather_scalars(&whole.ty, steps, scalars, &mut own);
        own
    });
    Variable {
        id: whole.id,
        initializer,
        ..Variable::new(format!("{}{suffix}", whole.name), whole.mode, piece_type(&whole.ty, steps))
    }
}

fn piece_type(ty: &Type, steps: &[Option<u32>]) -> Type {
    let Some((step, rest)) = steps.split_first() else { return ty.clone() };
    let inner =
        ty.child(step.unwrap_or(0)).map_or_else(|| ty.clone(), |child| piece_type(&child, rest));
    if step.is_some() { inner } else { Type::array(inner, ty.length(), None) }
}

fn gather_scalars(ty: &Type, steps: &[Option<u32>], scalars: &[u64], own: &mut Vec<u64>) {
    let Some((step, rest)) = steps.split_first() else {
        return own.extend(&scalars[..ty.scalar_count() as usize]);
    };
    // Any element will do for an index that is out of range.
    let indices = step
        .map(|index| index.min(ty.length() - 1))
        .map_or(0..ty.length(), |index| index..index + 1);
    for (index, child) in indices.filter_map(|index| Some((index, ty.child(index)?))) {
        gather_scalars(
            &child,
            rest,
            &scalars[ty.child_offset(index, Type::scalar_count) as usize..],
            own,
        );
    }
}
