//! Computes a mesh shader's three-dimensional ids from flat numbers.
//!
//! A mesh shader runs on hardware that was made for vertices, where a thread has a number but no
//! x, y and z. On RDNA 2 the same goes for its workgroup. The numbers count along x first, so
//! dividing by the sizes takes them apart.
//!
//! ```example lower_mesh_ids
//! @load_local_invocation_id  // in a workgroup of 8 × 4
//! =>
//! @load_local_invocation_index
//! umod
//! udiv
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Intrinsic, Op, Shader, Shape, Src};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_mesh_ids",
        "Computes the x, y and z of a mesh shader's invocation, and on some chips those of its \
         workgroup, from their numbers."
    ),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    use Intrinsic::*;
    let size = shader.info.workgroup_size.unwrap_or([1; 3]);
    rewrite(shader, |b, _, value| {
        let Op::Intrinsic(intrinsic, _) = b.func[value].op else { return Change::Keep };
        Change::Replace(match intrinsic {
            LoadLocalInvocationIndex if size == [1; 3] => b.uint(0),
            LoadLocalInvocationId => local_id(b, size),
            LoadWorkgroupId if context.options.numbers_mesh_workgroups => workgroup_id(b),
            _ => return Change::Keep,
        })
    })
}

fn local_id(b: &mut Builder, size: [u32; 3]) -> Src {
    let mut rest = b.simple(Intrinsic::LoadLocalInvocationIndex, &[], Shape::WORD);
    let mut id = Vec::new();
    for (axis, extent) in size.into_iter().enumerate() {
        let is_outermost = size[axis + 1..].iter().all(|&outer| outer == 1);
        if extent == 1 {
            id.push(b.uint(0));
        } else if is_outermost {
            // In a row of invocations this is the number itself, by which a back end recognises an
            // invocation's own vertex.
            id.push(rest);
        } else {
            id.push(b.alu_imm(AluOp::Umod, rest, extent.into()));
            rest = b.alu_imm(AluOp::Udiv, rest, extent.into());
        }
    }
    b.vec(&id)
}

fn workgroup_id(b: &mut Builder) -> Src {
    let number = b.simple(Intrinsic::LoadWorkgroupIndex, &[], Shape::WORD);
    let counts = b.simple(Intrinsic::LoadNumWorkgroups, &[], Shape::new(3, 32));
    let (row, x) = divide(b, number, counts.channel(0));
    let (z, y) = divide(b, row, counts.channel(1));
    b.vec(&[x, y, z])
}

/// The quotient and the remainder, for the price of one division.
fn divide(b: &mut Builder, dividend: Src, divisor: Src) -> (Src, Src) {
    let quotient = b.alu(AluOp::Udiv, &[dividend, divisor]);
    let whole = b.imul(quotient, divisor);
    (quotient, b.alu(AluOp::Isub, &[dividend, whole]))
}
