//! What the atomic operations compute. LDS, GDS and RATs have the same ones under names of their
//! own.

use r600_isa::{DsOp, RatOp};

/// Gives the new value from the old one and the data.
type Update = fn(u32, u32) -> u32;

/// Each operation without and with a result: on a data share, then on a RAT.
const UPDATES: [([DsOp; 2], [RatOp; 2], Update); 12] = {
    use {DsOp as D, RatOp as R};
    [
        ([D::Add, D::AddRet], [R::Add, R::AddRtn], u32::wrapping_add),
        ([D::Sub, D::SubRet], [R::Sub, R::SubRtn], u32::wrapping_sub),
        ([D::Rsub, D::RsubRet], [R::Rsub, R::RsubRtn], |old, data| data.wrapping_sub(old)),
        ([D::Inc, D::IncRet], [R::IncUint, R::IncUintRtn], increment),
        ([D::Dec, D::DecRet], [R::DecUint, R::DecUintRtn], decrement),
        ([D::MinInt, D::MinIntRet], [R::MinInt, R::MinIntRtn], signed_min),
        ([D::MaxInt, D::MaxIntRet], [R::MaxInt, R::MaxIntRtn], signed_max),
        ([D::MinUint, D::MinUintRet], [R::MinUint, R::MinUintRtn], u32::min),
        ([D::MaxUint, D::MaxUintRet], [R::MaxUint, R::MaxUintRtn], u32::max),
        ([D::And, D::AndRet], [R::And, R::AndRtn], |old, data| old & data),
        ([D::Or, D::OrRet], [R::Or, R::OrRtn], |old, data| old | data),
        ([D::Xor, D::XorRet], [R::Xor, R::XorRtn], |old, data| old ^ data),
    ]
};

/// Wraps round from `last` to zero.
fn increment(old: u32, last: u32) -> u32 {
    if old >= last { 0 } else { old + 1 }
}

/// Wraps round from zero to `last`.
fn decrement(old: u32, last: u32) -> u32 {
    old.wrapping_sub(1).min(last)
}

fn signed_min(old: u32, data: u32) -> u32 {
    (old as i32).min(data as i32) as u32
}

fn signed_max(old: u32, data: u32) -> u32 {
    (old as i32).max(data as i32) as u32
}

pub fn data_share_update(op: DsOp) -> Option<Update> {
    let &(.., update) = UPDATES.iter().find(|(ops, ..)| ops.contains(&op))?;
    Some(update)
}

/// What a RAT operation leaves in a word. Only a compare-and-swap looks at `expected`.
pub fn rat_update(op: RatOp, old: u32, data: u32, expected: u32) -> u32 {
    if let Some((.., update)) = UPDATES.iter().find(|(_, ops, _)| ops.contains(&op)) {
        return update(old, data);
    }
    match op {
        RatOp::Nop | RatOp::NopRtn => old,
        RatOp::CmpxchgInt | RatOp::CmpxchgIntRtn if old != expected => old,
        _ => data,
    }
}
