//! Replaces every call by a copy of the function, callees first, until only the entry point is
//! left.
//!
//! A few nested calls can multiply into more code than memory holds. So the call graph is measured
//! first, and a shader that would pass a limit is refused before anything is copied.
//!
//! ```example inline_functions
//! call square %2, %1  // %2 points at the result
//! ...
//! impl square {
//!     %0 = @load_param (base=1)
//!     %1 = fmul %0, %0
//! =>
//! %12 = fmul %1, %1
//! @store_deref (%2, %12)
//! ```

use core_listing::CopyOf;
use core_session::pass;
use core_source::Diagnostic;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::edit::{Change, Cloner, rewrite_function};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, Function, FunctionId, Node, Op, Shader, Src, limits};

pub static PASS: Pass = Pass::new(
    pass!(
        "inline_functions",
        "Replaces each call by the function's body, since GPUs have no call stack."
    ),
    run,
);

/// How large a function will be with all its calls inlined.
#[derive(Clone, Copy, Default)]
struct Size {
    instructions: usize,
    nesting: usize,
    call_depth: usize,
}

#[derive(Clone, Copy, Default)]
enum Visit {
    #[default]
    NotYet,
    UnderWay,
    Done(Size),
}

struct CallGraph<'a> {
    shader: &'a Shader,
    visits: SecondaryMap<FunctionId, Visit>,
    callees_first: Vec<FunctionId>,
    /// The size of all those together, since each is built before its callers.
    instructions: usize,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut graph = CallGraph {
        shader,
        visits: SecondaryMap::new(),
        callees_first: Vec::new(),
        instructions: 0,
    };
    let main_size = graph.function(shader.entry, 0)?;
    if main_size.call_depth == 0 && shader.functions.len() == 1 {
        return Ok(false);
    }
    for function in graph.callees_first {
        rewrite_function(shader, function, |b, shader, value| {
            let Op::Call(callee) = b.func[value].op else { return Change::Keep };
            let args = b.func[value].srcs.clone();
            let first_id = b.trace.next_id();
            inline(b, shader, callee, &args);
            b.trace.note_copy(first_id, CopyOf::Call(b.func[value].id));
            Change::Remove
        })?;
    }
    remove_other_functions(shader);
    Ok(true)
}

fn remove_other_functions(shader: &mut Shader) {
    let main = std::mem::take(shader.main_mut());
    let mut their_locals = EntitySet::new();
    for function in shader.functions.drain(..) {
        their_locals.extend(function.locals);
    }
    shader.variables.retain(|var, _| !their_locals.contains(var));
    shader.entry = shader.add_function(main);
}

/// `lower_returns` has run, so the callee's body simply falls into the code after the call.
fn inline(b: &mut Builder, shader: &mut Shader, callee: FunctionId, args: &[Src]) {
    let mut cloner = Cloner { args, ..Cloner::default() };
    for local in shader.function(callee).locals.clone() {
        let copy = shader.variables.add(shader.variables[local].clone());
        b.func.locals.push(copy);
        cloner.variables.insert(local, copy);
    }
    let callee = shader.function(callee);
    cloner.source = Some(callee);
    cloner.nodes(b, &callee.body.nodes);
}

impl CallGraph<'_> {
    /// Measures a function that has `callers` calls above it, and first all that it calls.
    fn function(&mut self, id: FunctionId, callers: usize) -> Result<Size, Diagnostic> {
        let func = self.shader.function(id);
        let name = &func.name;
        let check = |amount: usize, limit: usize, what: &str| {
            if amount > limit {
                return Err(Diagnostic::error(format!("`{name}` has more than {limit} {what}")));
            }
            Ok(())
        };
        match self.visits[id] {
            Visit::Done(size) => return Ok(size),
            Visit::UnderWay => {
                let message = format!("`{name}` is recursive, which shaders cannot be");
                return Err(Diagnostic::error(message));
            }
            Visit::NotYet => check(callers, limits::CALL_DEPTH, "callers above it")?,
        }

        self.visits[id] = Visit::UnderWay;
        let size = self.body(func, callers)?;
        self.instructions += size.instructions;
        check(
            self.instructions,
            limits::INSTRUCTIONS,
            "instructions, with those of the functions before it, once calls are inlined",
        )?;
        check(size.nesting, limits::NESTING, "levels of control flow once its calls are inlined")?;
        check(size.call_depth, limits::CALL_DEPTH, "levels of calls")?;
        self.visits[id] = Visit::Done(size);
        self.callees_first.push(id);
        Ok(size)
    }

    /// Keeps its own stack of regions, so that only calls deepen the real one.
    fn body(&mut self, func: &Function, callers: usize) -> Result<Size, Diagnostic> {
        let mut size = Size { instructions: func.locals.len(), ..Size::default() };
        let mut pending = vec![(&func.body, 0)];
        while let Some((region, nesting)) = pending.pop() {
            size.instructions += region.nodes.len() + region.exit.args.len();
            size.nesting = size.nesting.max(nesting);
            for node in &region.nodes {
                pending.extend(node.regions().map(|inner| (inner, nesting + 1)));
                let Node::Instr(value) = *node else { continue };
                let Op::Call(callee) = func[value].op else { continue };
                let at_call = |error: Diagnostic| error.at(self.shader.trace.span(func[value].id));
                let callee = self.function(callee, callers + 1).map_err(at_call)?;
                // The cap leaves room for the other additions where `usize` has 32 bits.
                size.instructions =
                    size.instructions.saturating_add(callee.instructions).min(usize::MAX / 4);
                size.nesting = size.nesting.max(nesting + callee.nesting);
                size.call_depth = size.call_depth.max(callee.call_depth + 1);
            }
        }
        Ok(size)
    }
}
