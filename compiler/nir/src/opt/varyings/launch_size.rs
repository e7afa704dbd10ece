//! Tells a mesh shader what is constant about the grids that its task shader launches.
//!
//! Most task shaders launch a row of workgroups. A mesh shader that knows this needs no division
//! to find its own place in the grid.

use core_source::Diagnostic;
use itertools::Itertools;

use crate::edit::{Change, rewrite};
use crate::{AluOp, Function, Intrinsic, Shader, Shape, Value};

pub fn propagate(task: &Shader, mesh: &mut Shader) -> Result<bool, Diagnostic> {
    let size = [0, 1, 2].map(|axis| constant_extent(task.main(), axis));
    if size == [None; 3] {
        return Ok(false);
    }
    let mut changed = false;
    if size[1..] == [Some(1); 2] {
        // Every workgroup is in the first row.
        changed |= rewrite(mesh, |b, _, value| {
            if finds_row(&b.func, value) { Change::Replace(b.uint(0)) } else { Change::Keep }
        })?;
    }
    changed |= rewrite(mesh, |b, _, value| {
        if !b.func[value].is(Intrinsic::LoadNumWorkgroups) {
            return Change::Keep;
        }
        let counts = b.simple(Intrinsic::LoadNumWorkgroups, &[], Shape::new(3, 32));
        Change::Replace(b.vec_from(3, |b, axis| match size[usize::from(axis)] {
            Some(extent) => b.uint(extent),
            None => counts.channel(axis),
        }))
    })?;
    Ok(changed)
}

/// The extent that every launch has along an axis, if it is one constant. A launch of nothing says
/// nothing about the workgroups that do run.
fn constant_extent(task: &Function, axis: u8) -> Option<u32> {
    let mut extents = Vec::new();
    task.for_each_instr(|_, instr| {
        if instr.is(Intrinsic::LaunchMeshWorkgroups) {
            extents.push(task.constant(task.chase(instr.srcs[0].channel(axis))));
        }
    });
    let extent = extents.into_iter().filter(|&extent| extent != Some(0)).all_equal_value();
    Some(extent.ok()?? as u32)
}

/// Whether an instruction divides the workgroup's number by the length of a row.
fn finds_row(mesh: &Function, value: Value) -> bool {
    if mesh[value].alu() != Some(AluOp::Udiv) {
        return false;
    }
    let [number, length] = [0, 1].map(|position| mesh.chase(mesh[value].srcs[position]));
    mesh[number.value].is(Intrinsic::LoadWorkgroupIndex)
        && mesh[length.value].is(Intrinsic::LoadNumWorkgroups)
        && length.swizzle[0] == 0
}
