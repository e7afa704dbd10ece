//! The atomics of `GL_KHR_memory_scope_semantics`, which are made from the plain ones: each has a
//! form that ends in a scope, kinds of memory and semantics.

use std::rc::Rc;

use hir::{Intrinsic, Mode, Signature, Type};
use rspirv::spirv::Op;

use super::Overload;
use crate::gate::MEMORY_SCOPES;
use crate::language::Language;

/// The functions that have no plain form. They exist wherever the last name here does.
const LOADS_AND_STORES: [(&str, Op, &str); 4] = [
    ("atomicLoad", Op::AtomicLoad, "atomicExchange"),
    ("atomicStore", Op::AtomicStore, "atomicExchange"),
    ("imageAtomicLoad", Op::AtomicLoad, "imageAtomicExchange"),
    ("imageAtomicStore", Op::AtomicStore, "imageAtomicExchange"),
];

/// The signatures of `name`, given a way to find those without scopes.
pub fn overloads(
    name: &str,
    language: &Language,
    plain: impl Fn(&str) -> Vec<Overload>,
) -> Vec<Overload> {
    let row = LOADS_AND_STORES.iter().find(|(known, ..)| *known == name);
    if let Some(&(_, op, exchange)) = row {
        return plain(exchange).iter().filter_map(|it| scoped(it, Some(op), language)).collect();
    }
    let mut overloads = plain(name);
    let added: Vec<_> = overloads.iter().filter_map(|it| scoped(it, None, language)).collect();
    overloads.extend(added);
    overloads
}

/// `None` for what is no atomic on memory, or is not in this language. `instead` is the operation
/// to make of an exchange.
fn scoped(plain: &Overload, instead: Option<Op>, language: &Language) -> Option<Overload> {
    let (op, intrinsic): (Op, fn(Op) -> Intrinsic) = match plain.intrinsic {
        Intrinsic::Atomic(op) => (instead.unwrap_or(op), Intrinsic::Atomic),
        Intrinsic::ImageAtomic(op) => (instead.unwrap_or(op), Intrinsic::ImageAtomic),
        _ => return None,
    };
    let mut parameters = plain.signature.parameters.clone();
    if parameters[0].0 == Type::AtomicCounter || !language.has(plain.gate) {
        return None;
    }
    if op == Op::AtomicLoad {
        parameters.pop();
    }
    // A comparison has a second pair of memory and semantics, for when it fails.
    let added = if op == Op::AtomicCompareExchange { 5 } else { 3 };
    parameters.extend(std::iter::repeat_n((Type::INT, Mode::Constant), added));
    let result = if op == Op::AtomicStore { Type::Void } else { plain.signature.result.clone() };
    let signature = Rc::new(Signature { result, parameters });
    Some(Overload {
        signature,
        intrinsic: intrinsic(op),
        gate: MEMORY_SCOPES,
        stages: plain.stages,
    })
}
