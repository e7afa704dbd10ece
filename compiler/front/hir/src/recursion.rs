//! Finds recursion, which no shading language has.

use core_source::Span;
use rustc_hash::FxHashMap;

use crate::{FunctionId, Program};

enum Visit {
    OnStack,
    Finished,
}

impl Program {
    /// The calls that close a cycle among `functions` and those that they call, each with its callee.
    ///
    /// It is a depth-first search of the call graph, for calls of a function that is still on the
    /// stack. The stack is a list, since a chain of calls may be longer than ours could take.
    pub fn recursive_calls(&self, functions: &[FunctionId]) -> Vec<(FunctionId, Span)> {
        let mut found = Vec::new();
        let mut visits = FxHashMap::default();
        for &root in functions {
            if visits.contains_key(&root) {
                continue;
            }
            visits.insert(root, Visit::OnStack);
            let mut stack = vec![(root, self[root].calls.iter())];
            while let Some((caller, calls)) = stack.last_mut() {
                let Some(&(callee, span)) = calls.next() else {
                    visits.insert(*caller, Visit::Finished);
                    stack.pop();
                    continue;
                };
                let callee = self.definition(callee);
                match visits.get(&callee) {
                    Some(Visit::OnStack) => found.push((callee, span)),
                    Some(Visit::Finished) => {}
                    None => {
                        visits.insert(callee, Visit::OnStack);
                        stack.push((callee, self[callee].calls.iter()));
                    }
                }
            }
        }
        found
    }
}
