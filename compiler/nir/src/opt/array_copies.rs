//! Finds local arrays that are only copies of a per-vertex input or of a uniform array, and reads the original instead.
//!
//! HLSL passes a patch by value, so every control shader from it starts with such a copy.

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::edit::{Change, Path, Step, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Indices, Intrinsic, Op, Shader, Shape, Src, VarId};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_find_array_copies", "Reads an input or uniform array directly instead of through a local copy."),
    run,
};

/// One scalar of a load with constant sources.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    load: Intrinsic,
    /// Without `base` and the alignment.
    indices: Indices,
    /// The vertex of an input, or the byte of a uniform.
    position: i64,
}

/// For each component of a variable, what each store put there and in which element. `None` if one is no copy.
type Stores = Option<[Vec<(i64, Origin)>; 4]>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let (func, mut stores) = (shader.main(), FxHashMap::<VarId, Stores>::default());
    func.for_each_instr(|value, instr| {
        if let (Op::Intrinsic(Intrinsic::StoreDeref, indices), Some(path)) =
            (instr.op, Path::accessed_by(func, value))
        {
            let known = stores.entry(path.var).or_insert_with(|| Some(Default::default()));
            *known = known
                .take()
                .and_then(|known| add_store(known, func, &path, instr.srcs[1], indices.write_mask));
        }
    });
    let copies: FxHashMap<VarId, _> = stores
        .into_iter()
        .filter_map(|(var, stores)| Some((var, stores?.map(|all| as_line(&all)))))
        .collect();
    rewrite(shader, |b, _, value| {
        let shape = b.func[value].shape;
        let Some(path) = Path::accessed_by(&b.func, value).filter(|_| shape != Shape::NONE) else {
            return Change::Keep;
        };
        let lines = copies.get(&path.var).and_then(|lines| {
            lines[..shape.components.into()].iter().copied().collect::<Option<Vec<_>>>()
        });
        let (Some(lines), &[Step::Index(index)]) = (lines, &path.steps[..]) else {
            return Change::Keep;
        };
        Change::Replace(b.vec_from(shape.components, |b, component| {
            load_original(b, lines[usize::from(component)], index)
        }))
    })
}

fn add_store(
    mut known: [Vec<(i64, Origin)>; 4],
    func: &Function,
    path: &Path,
    value: Src,
    write_mask: u8,
) -> Stores {
    let &[step] = &path.steps[..] else { return None };
    for (component, scalar) in
        value.scalars().enumerate().filter(|(bit, _)| write_mask >> bit & 1 != 0)
    {
        known[component].push((step.constant(func)?.into(), origin(func, func.chase(scalar))?));
    }
    Some(known)
}

fn origin(func: &Function, scalar: Src) -> Option<Origin> {
    let instr = Some(&func[scalar.value]).filter(|instr| instr.shape.bits == 32)?;
    let (load, indices) = instr.intrinsic()?;
    let position =
        match (load, func.constant(*instr.srcs.first()?)?, func.constant(*instr.srcs.get(1)?)?) {
            (Intrinsic::LoadPerVertexInput, vertex, 0) => vertex,
            (Intrinsic::LoadUbo, 0, offset) => {
                offset + u64::from(indices.base) + 4 * u64::from(scalar.swizzle[0])
            }
            _ => return None,
        };
    Some(Origin {
        load,
        indices: Indices { base: 0, align_mul: 0, align_offset: 0, ..*indices },
        position: position as i64,
    })
}

/// The origin of element 0 and the distance between elements, if all the stores agree on them.
fn as_line(stores: &[(i64, Origin)]) -> Option<(Origin, i64)> {
    let (first_element, first) = *stores.first()?;
    let (other_element, other) = *stores.iter().find(|(element, _)| *element != first_element)?;
    let stride = (other.position - first.position) / (other_element - first_element);
    let at = |element: i64| Origin {
        position: first.position.wrapping_add((element - first_element).wrapping_mul(stride)),
        ..first
    };
    let is_line = stride > 0
        && at(0).position >= 0
        && stores.iter().all(|(element, origin)| at(*element) == *origin);
    is_line.then(|| (at(0), stride))
}

fn load_original(b: &mut Builder, (origin, stride): (Origin, i64), index: Src) -> Src {
    let (zero, scaled) = (b.uint(0), b.alu_imm(AluOp::Imul, index, stride));
    if origin.load == Intrinsic::LoadPerVertexInput {
        let vertex = b.alu_imm(AluOp::Iadd, scaled, origin.position);
        return b.intrinsic(origin.load, &[vertex, zero], origin.indices, Shape::WORD);
    }
    let (base, align_mul) = (origin.position as u32, 1 << stride.trailing_zeros().min(4));
    b.intrinsic(
        origin.load,
        &[zero, scaled],
        Indices { base, align_mul, align_offset: base % align_mul, ..origin.indices },
        Shape::WORD,
    )
}
