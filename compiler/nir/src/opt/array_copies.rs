//! Finds local arrays that are only copies of a per-vertex input or of a uniform array, and reads
//! the original instead.
//!
//! HLSL passes a patch by value, so every control shader from it starts with such a copy. An array
//! is a copy if each store puts a loaded value into a constant element, and the places loaded from
//! are evenly spaced. Once nothing reads the array, `remove_dead_variables` drops the stores.
//!
//! ```example opt_find_array_copies
//! %12 = deref_var &copy  // float copy[4] = weights;
//! ...
//! %28 = deref_array &(*%12)[%26]
//! %29 = @load_deref (%28)
//! =>
//! %34 = imul %26, %33 (0x10)  // the elements of `weights` are 16 bytes apart
//! %35 = @load_ubo (%32 (0x0), %34)
//! ```

use core_session::pass;
use cranelift_entity::SecondaryMap;

use crate::edit::{Change, Path, Step, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Indices, Instr, Intrinsic, Shader, Shape, Src, VarId};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_find_array_copies",
        "Reads an input or uniform array directly instead of through a local copy."
    ),
    run,
);

/// One scalar of a load with constant sources.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    load: Intrinsic,
    /// Without `base` and the alignment.
    indices: Indices,
    /// The vertex of an input, or the byte of a uniform.
    position: i64,
}

/// What the stores to one variable have put there.
#[derive(Clone, Default)]
struct Stores {
    /// For each component, the element that each store wrote and where its value came from.
    components: [Vec<(i64, Origin)>; 4],
    has_other_stores: bool,
}

/// Where one component of each element comes from: element `i` is `i * stride` further on than
/// element 0.
#[derive(Clone, Copy)]
struct Progression {
    first: Origin,
    stride: i64,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let copies = find_copies(shader.main());
    rewrite(shader, |b, _, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let shape = b.func[value].shape;
        let &[Step::Index(index)] = &path.steps[..] else { return Change::Keep };
        let loaded = &copies[path.var][..shape.components.into()];
        if shape == Shape::NONE || loaded.iter().any(Option::is_none) {
            return Change::Keep;
        }
        let scalars: Vec<Src> =
            loaded.iter().flatten().map(|original| load_original(b, original, index)).collect();
        Change::Replace(b.vec(&scalars))
    })
}

/// For each component of each variable, what it is a copy of.
fn find_copies(func: &Function) -> SecondaryMap<VarId, [Option<Progression>; 4]> {
    let mut stores = SecondaryMap::<VarId, Stores>::new();
    func.for_each_instr(|value, instr| {
        if instr.is(Intrinsic::StoreDeref)
            && let Some(path) = Path::accessed_by(func, value)
            && add_store(&mut stores[path.var], func, instr, &path).is_none()
        {
            stores[path.var].has_other_stores = true;
        }
    });
    let mut copies = SecondaryMap::new();
    for (var, stores) in stores.iter() {
        if !stores.has_other_stores {
            copies[var] = stores.components.each_ref().map(|stores| as_progression(stores));
        }
    }
    copies
}

/// `None` if the store is not part of a copy.
fn add_store(stores: &mut Stores, func: &Function, store: &Instr, path: &Path) -> Option<()> {
    let &[step] = &path.steps[..] else { return None };
    let element = step.constant(func)?.into();
    let (_, indices) = store.intrinsic()?;
    for (component, scalar) in store.srcs[1].masked_scalars(indices.write_mask) {
        let origin = origin(func, func.chase(scalar))?;
        stores.components[usize::from(component)].push((element, origin));
    }
    Some(())
}

fn origin(func: &Function, scalar: Src) -> Option<Origin> {
    let instr = &func[scalar.value];
    let (load, indices) = instr.intrinsic()?;
    let &[first, second] = &instr.srcs[..] else { return None };
    if instr.shape.bits != 32 {
        return None;
    }
    let position = match (load, func.constant(first)?, func.constant(second)?) {
        (Intrinsic::LoadPerVertexInput, vertex, 0) => vertex,
        (Intrinsic::LoadUbo, 0, offset) => {
            offset + u64::from(indices.base) + 4 * u64::from(scalar.swizzle[0])
        }
        _ => return None,
    };
    let indices = Indices { base: 0, align_mul: 0, align_offset: 0, ..*indices };
    Some(Origin { load, indices, position: position as i64 })
}

/// Takes the stride from the stores to two elements, and checks that all the others agree with it.
fn as_progression(stores: &[(i64, Origin)]) -> Option<Progression> {
    let &(element, origin) = stores.first()?;
    let &(other_element, other) = stores.iter().find(|(other, _)| *other != element)?;
    let stride = (other.position - origin.position) / (other_element - element);
    let expected_at = |wanted: i64| {
        let distance = (wanted - element).wrapping_mul(stride);
        Origin { position: origin.position.wrapping_add(distance), ..origin }
    };
    let first = expected_at(0);
    let all_agree = stores.iter().all(|&(element, origin)| expected_at(element) == origin);
    (stride > 0 && first.position >= 0 && all_agree).then_some(Progression { first, stride })
}

fn load_original(b: &mut Builder, original: &Progression, index: Src) -> Src {
    let Progression { first, stride } = *original;
    let zero = b.uint(0);
    let distance = b.alu_imm(AluOp::Imul, index, stride);
    if first.load == Intrinsic::LoadPerVertexInput {
        let vertex = b.alu_imm(AluOp::Iadd, distance, first.position);
        return b.intrinsic(first.load, &[vertex, zero], first.indices, Shape::WORD);
    }
    let base = first.position as u32;
    let align_mul = Indices::align_mul_of_stride(stride as u32);
    let indices = Indices { base, align_mul, align_offset: base % align_mul, ..first.indices };
    b.intrinsic(first.load, &[zero, distance], indices, Shape::WORD)
}
