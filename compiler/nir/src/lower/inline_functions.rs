//! Replaces every call by a copy of the function, callees first, until only the entry point is left.

use core_session::pass;
use core_source::Diagnostic;

use crate::edit::{Change, Cloner, rewrite_function};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, FunctionId, Node, Op, Region, Shader, Src, limits};

pub static PASS: Pass = Pass {
    info: pass!(
        "inline_functions",
        "Replaces each call by the function's body, since GPUs have no call stack."
    ),
    run,
};

/// How large a function will be with all its calls inlined.
#[derive(Clone, Copy, Default)]
struct Size {
    instructions: usize,
    nesting: usize,
    call_depth: usize,
}

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    UnderWay,
    Done(Size),
}

struct CallGraph<'a> {
    shader: &'a Shader,
    visits: Vec<Visit>,
    callees_first: Vec<FunctionId>,
    /// The size of all those together, since each is built before its callers.
    instructions: usize,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut graph = CallGraph {
        shader,
        visits: vec![Visit::NotYet; shader.functions.len()],
        callees_first: Vec::new(),
        instructions: 0,
    };
    if graph.function(shader.entry, 0)?.call_depth == 0 && shader.functions.len() == 1 {
        return Ok(false);
    }
    for function in graph.callees_first {
        rewrite_function(shader, function, |b, shader, value| {
            let Op::Call(callee) = b.func[value].op else { return Change::Keep };
            inline(b, shader, callee, &b.func[value].srcs.clone());
            Change::Remove
        })?;
    }
    let main = std::mem::take(shader.main_mut());
    let mut dropped = vec![false; shader.variables.id_bound()];
    shader
        .functions
        .iter()
        .flat_map(|function| &function.locals)
        .for_each(|var| dropped[var.0 as usize] = true);
    shader.variables.retain(|var, _| !dropped[var.0 as usize]);
    (shader.functions, shader.entry) = (vec![main], FunctionId(0));
    Ok(true)
}

fn inline(b: &mut Builder, shader: &mut Shader, callee: FunctionId, args: &[Src]) {
    let callee = &shader.functions[callee.0 as usize];
    let mut cloner = Cloner { source: Some(callee), args, ..Cloner::default() };
    for local in &callee.locals {
        let copy = shader.variables.add(shader.variables[*local].clone());
        b.func.locals.push(copy);
        cloner.variables.insert(*local, copy);
    }
    cloner.nodes(b, &callee.body.nodes);
}

impl CallGraph<'_> {
    fn function(&mut self, id: FunctionId, call_depth: usize) -> Result<Size, Diagnostic> {
        let name = &self.shader.functions[id.0 as usize].name;
        let too_much =
            |what: &str, limit| Diagnostic::error(format!("`{name}` has more than {limit} {what}"));
        match self.visits[id.0 as usize] {
            Visit::Done(size) => return Ok(size),
            Visit::UnderWay => {
                return Err(Diagnostic::error(format!(
                    "`{name}` is recursive, which shaders cannot be"
                )));
            }
            Visit::NotYet if call_depth > limits::CALL_DEPTH => {
                return Err(too_much("callers above it", limits::CALL_DEPTH));
            }
            Visit::NotYet => self.visits[id.0 as usize] = Visit::UnderWay,
        }
        let size = self.region(id, &self.shader.functions[id.0 as usize].body, call_depth)?;
        self.instructions += size.instructions;
        for (what, amount, limit) in [
            (
                "instructions, with those of the functions before it, once calls are inlined",
                self.instructions,
                limits::INSTRUCTIONS,
            ),
            ("levels of control flow once its calls are inlined", size.nesting, limits::NESTING),
            ("levels of calls", size.call_depth, limits::CALL_DEPTH),
        ] {
            if amount > limit {
                return Err(too_much(what, limit));
            }
        }
        self.visits[id.0 as usize] = Visit::Done(size);
        self.callees_first.push(id);
        Ok(size)
    }

    /// Keeps its own stack of regions, so that only calls deepen the real one.
    fn region(
        &mut self,
        id: FunctionId,
        body: &Region,
        call_depth: usize,
    ) -> Result<Size, Diagnostic> {
        let func = &self.shader.functions[id.0 as usize];
        let (mut size, mut pending) =
            (Size { instructions: func.locals.len(), ..Size::default() }, vec![(body, 0)]);
        while let Some((region, nesting)) = pending.pop() {
            size.instructions += region.nodes.len() + region.exit.args.len();
            size.nesting = size.nesting.max(nesting);
            for node in &region.nodes {
                pending.extend(node.regions().map(|inner| (inner, nesting + 1)));
                if let Node::Instr(value) = node
                    && let Op::Call(callee) = func[*value].op
                {
                    let at_call =
                        |error: Diagnostic| error.at(self.shader.trace.span(func[*value].id));
                    let callee = self.function(callee, call_depth + 1).map_err(at_call)?;
                    size.instructions =
                        size.instructions.saturating_add(callee.instructions).min(usize::MAX / 4);
                    size.nesting = size.nesting.max(nesting + callee.nesting);
                    size.call_depth = size.call_depth.max(callee.call_depth + 1);
                }
            }
        }
        Ok(size)
    }
}
