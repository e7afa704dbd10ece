//! Removes `return`, so that every function leaves at its end and can be inlined.
//!
//! A `return` in a loop first becomes a `break`, with a new `return` after the loop. Once they are
//! all outside loops, [`jumps`] moves the code that they skip into the other side of their `if`s.
//!
//! ```example lower_returns
//! if %2 {
//!     return
//! } else {
//! }
//! @store_deref (%7, %3 (0x1))
//! =>
//! if %2 {
//! } else {
//!     @store_deref (%7, %3 (0x1))
//! }
//! block b3:
//! ```

use core_session::pass;

use crate::edit::{edit_function, jumps, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, Hint, Jump, Loop, Node, Region, Shader, Shape};

pub static PASS: Pass = Pass::new(
    pass!("lower_returns", "Replaces early returns by ifs around the code that they skip."),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    for function in shader.function_ids() {
        changed |= edit_function(shader, function, |b, _, body| lower(b, body));
    }
    Ok(changed)
}

fn lower(b: &mut Builder, body: &mut Region) -> bool {
    rewrite_constructs(b, body, &mut |b, node| match node {
        Node::Loop(repeat) if repeat.body.has_jump(Jump::Return) => break_then_return(b, repeat),
        other => b.nodes.push(other),
    });
    let returns = jumps::count(body, Jump::Return);
    if returns > jumps::MAX_JUMPS {
        *body = break_out_of_wrapper(b, std::mem::take(body));
    } else if returns > 0 {
        *body = jumps::remove(b, std::mem::take(body), Jump::Return);
    }
    returns > 0
}

/// A return inside a loop becomes a break, and a new exit phi says that the function should return
/// after it.
fn break_then_return(b: &mut Builder, mut repeat: Box<Loop>) {
    let returning = b.boolean(true);
    let staying = b.boolean(false);
    // After a return, nothing reads the loop's other exit phis.
    let unused: Vec<_> = repeat.exit_phis.iter().map(|phi| b.undef(b.func[*phi].shape)).collect();
    repeat.body.for_each_exit_mut(&mut |exit| match exit.jump {
        Jump::Break => exit.args.push(staying),
        Jump::Return => {
            exit.jump = Jump::Break;
            exit.args = unused.clone();
            exit.args.push(returning);
        }
        Jump::Continue | Jump::Fallthrough => {}
    });
    let returned = b.phi(Shape::BOOL);
    repeat.exit_phis.push(returned);
    b.nodes.push(Node::Loop(repeat));
    b.jump_if(b.func.src(returned), Jump::Return, &[]);
}

/// Very many returns would nest too deeply, so they break out of a loop that runs once.
fn break_out_of_wrapper(b: &mut Builder, mut body: Region) -> Region {
    body.exit.jump = Jump::Return;
    body.for_each_exit_mut(&mut |exit| {
        if exit.jump == Jump::Return {
            exit.jump = Jump::Break;
        }
    });
    b.region(1, |b| {
        b.push_loop(Hint::None);
        b.nodes = body.nodes;
        b.end_with(body.exit);
        b.pop_loop();
    })
}
