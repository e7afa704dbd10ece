//! Splits vector arithmetic, constants and phis into scalars, since each lane of the hardware works on one number.

use core_session::pass;

use crate::edit::{Change, edit_main, rewrite, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Exit, Node, Op, Shader, Shape, Src, Srcs, Value};

pub static PASS: Pass = Pass {
    info: pass!("lower_alu_to_scalar", "Splits each vector operation into one for each component."),
    run,
};

pub static PHIS: Pass = Pass {
    info: pass!("lower_phis_to_scalar", "Splits each phi of a vector into one for each component."),
    run: split_phis,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let read = shader.main().components_read();
    rewrite(shader, |b, _, value| {
        let (op, shape) = (b.func[value].op, b.func[value].shape);
        let is_read = |component: u8| read[value.index()] >> component & 1 != 0;
        match op {
            Op::Alu(op)
                if op.dot_length().is_some() && !context.options.supports(op, shape.bits) =>
            {
                let (first, second) = (b.func[value].srcs[0], b.func[value].srcs[1]);
                Change::Replace(expand_dot(b, first, second))
            }
            Op::Alu(op) if shape.components > 1 && !op.is_vec() => {
                let srcs = Srcs::from_slice(&b.func[value].srcs);
                let mut scalars = Srcs::from_slice(&srcs);
                split(b, shape, is_read, |b, component| {
                    scalars
                        .iter_mut()
                        .zip(&srcs)
                        .for_each(|(scalar, src)| *scalar = b.func.chase(src.channel(component)));
                    b.emit(Op::Alu(op), &scalars, Shape::new(1, shape.bits))
                })
            }
            Op::Const(values) if shape.components > 1 => {
                split(b, shape, is_read, |b, component| {
                    b.constant(&[values[usize::from(component)]], shape.bits)
                })
            }
            _ => Change::Keep,
        }
    })
}

/// Builds the components that something reads; the others repeat one of them.
fn split(
    b: &mut Builder,
    shape: Shape,
    is_read: impl Fn(u8) -> bool,
    mut scalar: impl FnMut(&mut Builder, u8) -> Src,
) -> Change {
    let scalars = [0, 1, 2, 3].map(|component| is_read(component).then(|| scalar(b, component)));
    let Some(any) = scalars.iter().flatten().next() else { return Change::Remove };
    Change::Replace(
        b.vec(&scalars.map(|scalar| scalar.unwrap_or(*any))[..usize::from(shape.components)]),
    )
}

/// From the last component to the first, which is often a constant 1 whose product then costs nothing.
fn expand_dot(b: &mut Builder, first: Src, second: Src) -> Src {
    let product = |b: &mut Builder, component| {
        b.fmul(b.func.chase(first.channel(component)), b.func.chase(second.channel(component)))
    };
    let last = product(b, first.components - 1);
    (0..first.components - 1).rev().fold(last, |sum, component| {
        let next = product(b, component);
        b.fadd(next, sum)
    })
}

fn split_phis(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().may_have(|instr| instr.op == Op::Phi && instr.shape.components > 1) {
        return Ok(false);
    }
    let split_args =
        |exit: &mut Exit| exit.args = exit.args.iter().flat_map(|arg| arg.scalars()).collect();
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, mut node| {
            let after = match &mut node {
                Node::Instr(_) => Vec::new(),
                Node::If(branch) => {
                    branch.sides_mut().into_iter().for_each(|side| split_args(&mut side.exit));
                    split_list(b, &mut branch.phis)
                }
                Node::Loop(repeat) => {
                    repeat.initial = repeat.initial.iter().flat_map(|arg| arg.scalars()).collect();
                    split_args(&mut repeat.body.exit);
                    repeat.body.nodes.splice(0..0, split_list(b, &mut repeat.header_phis));
                    split_list(b, &mut repeat.exit_phis)
                }
            };
            b.nodes.push(node);
            b.nodes.extend(after);
        });
    });
    Ok(true)
}

/// Replaces the vectors among `phis` by scalars, and gives the instructions that put the vectors together again.
fn split_list(b: &mut Builder, phis: &mut Vec<Value>) -> Vec<Node> {
    let joined = b.region(0, |b| {
        for phi in std::mem::take(phis) {
            let Shape { components, bits } = b.func[phi].shape;
            if components == 1 {
                phis.push(phi);
                continue;
            }
            b.set_origin(b.func[phi].id);
            let scalars: Srcs =
                (0..components).map(|_| Src::new(b.phi(Shape::new(1, bits)), 1)).collect();
            phis.extend(scalars.iter().map(|scalar| scalar.value));
            b.redefine(phi, [AluOp::Vec2, AluOp::Vec3, AluOp::Vec4][scalars.len() - 2], &scalars);
        }
    });
    joined.nodes
}
