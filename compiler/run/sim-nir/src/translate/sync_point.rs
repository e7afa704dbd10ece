//! The steps of a [sync point](crate::alignment): both forms' expressions, each with a bound on its
//! rounding error.
//!
//! An expression is followed back from the sync point, through what the pass removed or added, to
//! the survivors and constants that it is made of. Each operation on the way is emitted with a
//! step that bounds its error.

use nir::{AluOp, Function, Instr, Op, Src};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::alignment::Alignment;
use crate::bytecode::*;

/// A rule may look through sums and products that stay because they have other uses: `(a + b) - a`
/// becomes `b`. So the rounding of this many levels of those counts too.
const SURVIVING_LEVELS: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Earlier,
    Later,
}

/// One component of a value in one form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    form: Form,
    src: Src,
    /// How many more levels of survivors are looked into.
    levels: u8,
}

/// A term that has been worked out.
#[derive(Clone, Copy)]
struct Estimate {
    value: Scalar,
    /// A float: how far the value may be off. Infinite if it could be anything, whatever its type.
    error: Reg,
    /// Some part of the expression is a float operation that a compiler need not do as written.
    may_round: bool,
}

impl Estimate {
    fn exact(value: Scalar) -> Self {
        Self { value, error: ZERO, may_round: false }
    }
}

/// The terms whose registers are in scope, so that sync points share their steps. `None` for one
/// that can't be worked out.
#[derive(Default)]
pub(super) struct Estimates {
    by_term: FxHashMap<Term, Option<Estimate>>,
    order: Vec<Term>,
}

impl Estimates {
    pub fn count(&self) -> usize {
        self.order.len()
    }

    pub fn truncate(&mut self, count: usize) {
        for term in self.order.drain(count..) {
            self.by_term.remove(&term);
        }
    }
}

fn function_of<'a>(alignment: &'a Alignment, form: Form) -> &'a Function {
    match form {
        Form::Earlier => alignment.earlier,
        Form::Later => alignment.shader.main(),
    }
}

/// The terms that `term` is worked out from. There are none where the expression ends.
fn operands(alignment: &Alignment, term: Term) -> Vec<Term> {
    use AluOp::*;
    let instr = &function_of(alignment, term.form)[term.src.value];
    let Some(op) = instr.alu() else { return Vec::new() };
    let levels = match (term.form, op) {
        (Form::Later, _) if alignment.is_new(term.src.value) => 0,
        (Form::Later, _) => return Vec::new(),
        (Form::Earlier, _) if alignment.is_replaced(term.src.value) => SURVIVING_LEVELS,
        (Form::Earlier, Mov | Vec2 | Vec3 | Vec4 | Fneg | Fabs) => term.levels,
        (Form::Earlier, Fadd | Fsub | Fmul | Ffma) if term.levels > 0 => term.levels - 1,
        (Form::Earlier, _) => return Vec::new(),
    };
    let component = term.src.swizzle[0];
    let srcs: Vec<Src> = if op.is_vec() {
        vec![instr.srcs[usize::from(component)]]
    } else if op.dot_length().is_some() {
        // The two factors of each product, side by side.
        let pairs = instr.srcs[0].scalars().zip(instr.srcs[1].scalars());
        pairs.flat_map(|(a, b)| [a, b]).collect()
    } else {
        instr.srcs.iter().map(|src| src.channel(component.min(src.components - 1))).collect()
    };
    srcs.into_iter().map(|src| Term { form: term.form, src, levels }).collect()
}

/// Whether a compiler need not do the operation as written. `precise` binds it to sums, products
/// and comparisons, but leaves the precision of division, sine and the like open.
fn may_round(op: AluOp, instr: &Instr) -> bool {
    use AluOp::*;
    let can_be_bound = matches!(op, Fadd | Fsub | Fmul | Fneg | Fabs | Flt | Fge | Feq | Fneu);
    op.meets_floats() && !(instr.exact && can_be_bound)
}

impl Translator<'_> {
    /// The value of a sync point that reads `later` where its reader used to read `earlier`.
    pub(super) fn sync_point(
        &mut self,
        alignment: &Alignment,
        earlier: Src,
        later: Src,
    ) -> Vec<Scalar> {
        let bits = self.function.bits(later);
        let mut scalars = self.scalars(later);
        let components = earlier.scalars().zip(later.scalars());
        for (scalar, (earlier, later)) in scalars.iter_mut().zip(components) {
            let earlier = Term { form: Form::Earlier, src: earlier, levels: SURVIVING_LEVELS };
            let Some(earlier) = self.estimate(alignment, earlier) else { continue };
            // What was exact must stay so, even if it is now worked out with floats, as integer
            // division is.
            let later = Term { form: Form::Later, src: later, levels: 0 };
            let later = if earlier.may_round { self.estimate(alignment, later) } else { None };
            let errors = [earlier.error, later.map_or(ZERO, |later| later.error)];
            let dst = self.new_scalar(bits);
            let step = SyncPoint { bits, dst, earlier: earlier.value, later: *scalar, errors };
            self.emit(Step::SyncPoint(Box::new(step)));
            *scalar = dst;
        }
        scalars
    }

    /// Emits a term after all that it is made of. An expression can be as long as the shader, so
    /// this keeps a stack of its own.
    fn estimate(&mut self, alignment: &Alignment, root: Term) -> Option<Estimate> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let known = &self.estimates.by_term;
            if known.contains_key(&term) {
                pending.pop();
                continue;
            }
            let operands = operands(alignment, term);
            if let Some(&missing) = operands.iter().find(|operand| !known.contains_key(operand)) {
                pending.push(missing);
                continue;
            }
            let estimate = if operands.is_empty() {
                self.leaf(alignment, term)
            } else {
                self.combine(alignment, term, &operands)
            };
            self.estimates.by_term.insert(term, estimate);
            self.estimates.order.push(term);
        }
        self.estimates.by_term[&root]
    }

    /// A constant or a survivor. A survivor has the same value in both forms, since the sync points
    /// before it have seen to that.
    fn leaf(&mut self, alignment: &Alignment, term: Term) -> Option<Estimate> {
        if let Op::Const(components) = function_of(alignment, term.form)[term.src.value].op {
            let bits = components[usize::from(term.src.swizzle[0])];
            return Some(Estimate::exact(self.wide_constant(bits)));
        }
        let value = match term.form {
            Form::Earlier => alignment.survivors[term.src.value.index()]?,
            Form::Later => term.src.value,
        };
        Some(Estimate::exact(self.scalars(Src { value, ..term.src })[0]))
    }

    /// A term whose operands have been worked out.
    fn combine(
        &mut self,
        alignment: &Alignment,
        term: Term,
        operands: &[Term],
    ) -> Option<Estimate> {
        let function = function_of(alignment, term.form);
        let instr = &function[term.src.value];
        let op = instr.alu()?;
        let known = operands.iter().map(|operand| self.estimates.by_term[operand]);
        let mut srcs: Vec<Estimate> = known.collect::<Option<_>>()?;
        if op == AluOp::Mov || op.is_vec() {
            return Some(srcs[0]);
        }
        let bits = function.bits(instr.srcs[op.sizing_input()]);
        if op.dot_length().is_some() {
            let product = |pair| self.estimated(AluOp::Fmul, bits, true, pair);
            let products: Vec<Estimate> = srcs.chunks(2).map(product).collect();
            // In the order of `arithmetic`.
            let add = |sum, next| self.estimated(AluOp::Fadd, bits, true, &[next, sum]);
            return products.into_iter().rev().reduce(add);
        }
        // The pass may have folded two constants into this one, and rounded in doing so.
        if term.form == Form::Later
            && matches!(op, AluOp::Fadd | AluOp::Fsub | AluOp::Fmul | AluOp::Ffma)
        {
            for (estimate, operand) in srcs.iter_mut().zip(operands) {
                if let Some(constant) = function.constant(operand.src) {
                    let value = nir::eval::to_float(constant, bits);
                    let error = crate::execute::rounding_error(value, bits);
                    estimate.error = self.constant(error.to_bits());
                }
            }
        }
        Some(self.estimated(op, bits, may_round(op, instr), &srcs))
    }

    /// Emits an operation, and the step that bounds its error.
    fn estimated(
        &mut self,
        op: AluOp,
        bits: u8,
        may_round: bool,
        operands: &[Estimate],
    ) -> Estimate {
        let padded: [Estimate; 4] = std::array::from_fn(|at| {
            operands.get(at).copied().unwrap_or(Estimate::exact(ZERO.into()))
        });
        let srcs = padded.map(|operand| operand.value);
        let errors = padded.map(|operand| operand.error);
        let value = self.sized_alu(op, bits, &srcs);
        let bound = |dst| {
            Step::ErrorBound(Box::new(ErrorBound {
                op,
                bits,
                may_round,
                dst,
                srcs,
                errors,
                result: value,
            }))
        };
        let error = self.compute(bound);
        Estimate {
            value,
            error,
            may_round: may_round || operands.iter().any(|operand| operand.may_round),
        }
    }
}
