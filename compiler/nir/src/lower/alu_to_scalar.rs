//! Splits vector arithmetic, constants and phis into scalars, since each lane of the hardware works
//! on one number.
//!
//! A `vec` puts the scalars together again for the old uses, until `copy_prop` reads past it.
//! Components that nothing reads are never built.
//!
//! ```example lower_alu_to_scalar
//! 32x2 %4 = fmul %15, %20
//! =>
//! 32 %24 = fmul %13, %18
//! 32 %25 = fmul %14, %19
//! 32x2 %26 = vec2 %24, %25
//! ```
//!
//! ```example lower_phis_to_scalar
//! 32x2 %2 = phi b1: %0, b2: %0.yx
//! =>
//! 32 %12 = phi b1: %0.x, b2: %0.y
//! 32 %13 = phi b1: %0.y, b2: %0.x
//! 32x2 %2 = vec2 %12, %13
//! ```

use core_session::pass;

use crate::edit::{Change, edit_main, rewrite, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::SCALAR;
use crate::{
    AluOp, Builder, Function, Instr, Node, Op, Shader, Shape, Src, Srcs, Twin, Value, eval,
};

pub static PASS: Pass = Pass::new(
    pass!("lower_alu_to_scalar", "Splits each vector operation into one for each component.")
        .makes(&[SCALAR]),
    run,
);

pub static PHIS: Pass = Pass::new(
    pass!("lower_phis_to_scalar", "Splits each phi of a vector into one for each component."),
    split_phis,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let components_read = shader.main().components_read();
    rewrite(shader, |b, _, value| {
        let instr = &b.func[value];
        let shape = instr.shape;
        let read = components_read[value.index()];
        match instr.op {
            Op::Alu(op)
                if op.dot_length().is_some()
                    && (!context.options.supports(op, shape.bits)
                        || is_homogeneous(&b.func, instr)) =>
            {
                Change::Replace(expand_dot(b, instr.srcs[0], instr.srcs[1]))
            }
            Op::Alu(op) if shape.components > 1 && !op.is_vec() => {
                let srcs = Srcs::from_slice(&instr.srcs);
                split(b, shape, read, |b, component| {
                    b.twin = twin_of(&b.func, value, component);
                    let mut scalars = Srcs::from_slice(&srcs);
                    for src in &mut scalars {
                        *src = b.func.chase(src.channel(component));
                    }
                    b.emit(Op::Alu(op), &scalars, Shape::new(1, shape.bits))
                })
            }
            Op::Const(values) if shape.components > 1 => split(b, shape, read, |b, component| {
                b.constant(&[values[usize::from(component)]], shape.bits)
            }),
            _ => Change::Keep,
        }
    })
}

/// Components x and y of a 16-bit operation are twins, and so are z and w. As in Mesa, they are not
/// if a swizzle takes their sources from different dwords.
fn twin_of(func: &Function, value: Value, component: u8) -> Option<Twin> {
    let instr = &func[value];
    let first = component & !1;
    if instr.shape.bits != 16 || first + 1 == instr.shape.components {
        return None;
    }
    for src in &instr.srcs {
        let mut pair = src.select(&[first, first + 1]);
        while func[pair.value].alu() == Some(AluOp::Mov) {
            pair = func[pair.value].srcs[0].select(pair.channels());
        }
        if pair.swizzle[0] / 2 != pair.swizzle[1] / 2 {
            return None;
        }
    }
    Some(Twin { pair: (value.0 as u8).wrapping_mul(2) + first / 2, is_second: component != first })
}

/// Whether a dot product has a factor like `vec4(position, 1.0)`. Mesa spells that one out even for
/// a chip that has dot products.
fn is_homogeneous(func: &Function, dot: &Instr) -> bool {
    let ends_in_one = |factor: &Src| {
        let last = func.constant(factor.channel(3));
        last.is_some_and(|last| eval::to_double(last, dot.shape.bits) == 1.0)
    };
    dot.alu() == Some(AluOp::Fdot4) && dot.srcs.iter().any(ends_in_one)
}

/// Builds each component that the mask `read` has, with `scalar`.
fn split(
    b: &mut Builder,
    shape: Shape,
    read: u16,
    mut scalar: impl FnMut(&mut Builder, u8) -> Src,
) -> Change {
    let mut scalars = [None; 4];
    for component in 0..shape.components {
        if read >> component & 1 != 0 {
            scalars[usize::from(component)] = Some(scalar(b, component));
        }
    }
    b.vec_with_holes(&scalars[..shape.components.into()]).map_or(Change::Remove, Change::Replace)
}

/// From the last component to the first, which is often a constant 1 whose product then costs
/// nothing.
fn expand_dot(b: &mut Builder, first: Src, second: Src) -> Src {
    let factors = |b: &Builder, component| {
        [first, second].map(|vector| b.func.chase(vector.channel(component)))
    };
    let last = first.components - 1;
    let [x, y] = factors(b, last);
    let mut sum = b.fmul(x, y);
    for component in (0..last).rev() {
        let [x, y] = factors(b, component);
        sum = b.multiply_add(x, y, sum);
    }
    sum
}

fn split_phis(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().may_have(|instr| instr.op == Op::Phi && instr.shape.components > 1) {
        return Ok(false);
    }
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, mut node| {
            let mut vectors_after = Vec::new();
            match &mut node {
                Node::Instr(_) => {}
                Node::If(branch) => {
                    // A side that jumps has arguments for its loop's phis, which are split too.
                    split_args(&mut branch.then.exit.args);
                    split_args(&mut branch.otherwise.exit.args);
                    vectors_after = split_list(b, &mut branch.phis);
                }
                Node::Loop(repeat) => {
                    split_args(&mut repeat.initial);
                    split_args(&mut repeat.body.exit.args);
                    let vectors_inside = split_list(b, &mut repeat.header_phis);
                    repeat.body.nodes.splice(0..0, vectors_inside);
                    vectors_after = split_list(b, &mut repeat.exit_phis);
                }
            }
            b.nodes.push(node);
            b.nodes.extend(vectors_after);
        });
    });
    Ok(true)
}

fn split_args(args: &mut Vec<Src>) {
    *args = args.iter().flat_map(|arg| arg.scalars()).collect();
}

/// Replaces the vectors among `phis` by scalars, and gives the instructions that put the vectors
/// together again.
fn split_list(b: &mut Builder, phis: &mut Vec<Value>) -> Vec<Node> {
    let joined = b.region(0, |b| {
        for phi in std::mem::take(phis) {
            let Shape { components, bits } = b.func[phi].shape;
            if components == 1 {
                phis.push(phi);
                continue;
            }
            b.set_origin(b.func[phi].id);
            let mut scalars = Srcs::new();
            for _ in 0..components {
                let scalar = b.phi(Shape::new(1, bits));
                phis.push(scalar);
                scalars.push(b.func.src(scalar));
            }
            b.redefine(phi, AluOp::joining(scalars.len()), &scalars);
        }
    });
    joined.nodes
}
