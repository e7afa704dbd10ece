//! Replaces access to one component of a temporary, input or output by access to whole vectors.
//!
//! Compact arrays lie in the components of a slot, so a dynamic index into one gets the same treatment.

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, Builder, Deref, Hint, Indices, Instr, Intrinsic, Mode, Op, Shader, Shape, Src, Srcs,
    Type, Value,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_array_deref_of_vec",
        "Replaces indexing into a vector by selects and masked stores."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| lower(b, shader, value).unwrap_or(Change::Keep))
}

fn lower(b: &mut Builder, shader: &Shader, value: Value) -> Option<Change> {
    b.func[value].intrinsic()?;
    let deref = &b.func[b.func[value].srcs.first()?.value];
    let (Op::Deref(Deref::Array), &[parent, index]) = (deref.op, &deref.srcs[..]) else {
        return None;
    };
    let var = &shader.variables[b.func.deref_variable(parent.value)?];
    if !var.mode.is_temporary() && !matches!(var.mode, Mode::ShaderIn | Mode::ShaderOut) {
        return None;
    }
    let (ty, access) = (b.func.deref_type(&shader.variables, parent.value)?, b.func[value].clone());
    let is_store = matches!(access.op, Op::Intrinsic(Intrinsic::StoreDeref, _));
    let (constant, length) = (b.func.constant(index), ty.length() as u8);
    let shape = match ty {
        Type::Vector(..) => ty.shape(),
        _ if var.compact && constant.is_none() && length > 0 => None,
        _ => return None,
    };
    let element = |b: &mut Builder, position: u8| b.deref_child(parent, &ty, position.into());
    if !is_store {
        let candidates: Vec<Src> = match shape {
            Some(shape) => repeat_on(b, &access, parent, shape).scalars().collect(),
            None => (0..length)
                .map(|position| (element(b, position), access.shape))
                .collect::<Vec<_>>()
                .into_iter()
                .map(|(deref, shape)| repeat_on(b, &access, deref, shape))
                .collect(),
        };
        let known = constant.map(|position| candidates[position as usize % candidates.len()]);
        return Some(Change::Replace(known.unwrap_or_else(|| b.select(index, &candidates))));
    }
    let scalar = access.srcs[1];
    let store = |b: &mut Builder, position: u8| match shape {
        Some(_) => store_masked(b, parent, scalar.splat(length), 1 << position),
        None => {
            let deref = element(b, position);
            store_masked(b, deref, scalar, 1);
        }
    };
    match (constant, shape) {
        (Some(position), _) if position < length.into() => store(b, position as u8),
        (Some(_), _) => {}
        (None, Some(shape)) if var.mode.is_temporary() => {
            insert_component(b, parent, shape, index, scalar)
        }
        // Other invocations may be writing the other components.
        (None, _) => (0..length)
            .for_each(|position| when_index_is(b, index, position.into(), |b| store(b, position))),
    }
    Some(Change::Remove)
}

/// The same kind of load from another place.
fn repeat_on(b: &mut Builder, access: &Instr, deref: Src, shape: Shape) -> Src {
    let mut srcs = Srcs::from_slice(&access.srcs);
    srcs[0] = deref;
    b.emit(access.op, &srcs, shape)
}

fn store_masked(b: &mut Builder, deref: Src, value: Src, write_mask: u8) {
    b.intrinsic(
        Intrinsic::StoreDeref,
        &[deref, value],
        Indices { write_mask, ..Indices::default() },
        Shape::NONE,
    );
}

fn insert_component(b: &mut Builder, vector: Src, shape: Shape, index: Src, scalar: Src) {
    let old = b.load_deref(vector, shape, Default::default());
    let positions = b.constant(&[0, 1, 2, 3][..usize::from(shape.components)], 32);
    let is_target = b.ieq(index, positions);
    let new = b.bcsel(is_target, scalar, old);
    b.store_deref(vector, new, Default::default());
}

pub fn when_index_is(b: &mut Builder, index: Src, position: u32, then: impl FnOnce(&mut Builder)) {
    let is_this = b.alu_imm(AluOp::Ieq, index, position.into());
    b.push_if(is_this, Hint::None);
    then(b);
    b.pop_if();
}
