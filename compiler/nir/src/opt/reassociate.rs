//! Turns `(A * B) * v` into `A * (B * v)`, which needs 32 multiplications for 4x4 matrices instead of 80.
//!
//! In scalars, a row of the first is a sum of `x[j] * v[j]` in which every `x[j]` is a sum of `a[k] * b[j][k]` over the
//! same `a[k]`. Summing over `j` first costs the same for one row, but the inner sums are then alike in all rows, and
//! `opt_cse` keeps one copy.

use base::pass;
use smallvec::SmallVec;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Node, Region, Shader, Src};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_reassociate_matrix_mul", "Applies matrices to a vector one by one instead of multiplying them together first."),
    run,
};

const MAX_TERMS: usize = 4;

/// A sum of products.
type Terms = SmallVec<[[Src; 2]; MAX_TERMS]>;

struct Survey {
    uses: Vec<u32>,
    /// The number of each instruction's region. Work must not move into a loop from outside it.
    regions: Vec<u32>,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main();
    let mut survey = Survey { uses: func.use_counts(), regions: vec![0; func.instrs.len()] };
    number_regions(&func.body, &mut 0, &mut survey.regions);
    // A partial sum waits for the whole, where that is a sum of products too.
    let mut is_partial = vec![false; func.instrs.len()];
    let mut roots = Vec::new();
    func.for_each_instr(|value, instr| {
        if instr.alu() == Some(AluOp::Fadd) && survey.terms(func, Src::new(value, 1), None).is_some() {
            instr.srcs.iter().for_each(|src| is_partial[src.value.index()] = true);
            roots.push(value);
        }
    });
    let is_candidate = |root: &crate::Value| {
        let terms = survey.terms(func, Src::new(*root, 1), None).filter(|_| !is_partial[root.index()]);
        terms.is_some_and(|terms| survey.factor(func, &terms, 1, survey.regions[root.index()]).is_some())
    };
    roots.retain(is_candidate);
    roots.sort_unstable();
    if roots.is_empty() {
        return Ok(false);
    }
    rewrite(shader, |b, _, value| {
        let terms = roots.binary_search(&value).ok().and_then(|_| survey.terms(&b.func, Src::new(value, 1), None));
        let Some(mut terms) = terms else { return Change::Keep };
        let mut uses = 1;
        while let Some((shared, rows)) = survey.factor(&b.func, &terms, uses, survey.regions[value.index()]) {
            uses = terms.len() as u32;
            terms = shared.into_iter().zip(rows).map(|(factor, inner)| [factor, sum(b, &inner)]).collect();
        }
        Change::Replace(sum(b, &terms))
    })
}

fn number_regions(region: &Region, last: &mut u32, numbers: &mut [u32]) {
    *last += 1;
    let own = *last;
    for node in &region.nodes {
        if let Node::Instr(value) = node {
            numbers[value.index()] = own;
        }
        node.regions().for_each(|inner| number_regions(inner, last, numbers));
    }
}

/// A product with a constant comes first, since that is often a 1 which leaves something to add to.
fn sum(b: &mut Builder, terms: &Terms) -> Src {
    let mut terms = terms.clone();
    terms.sort_by_key(|term| term.iter().all(|factor| b.func.constant(*factor).is_none()));
    let first = b.fmul(terms[0][0], terms[0][1]);
    terms[1..].iter().fold(first, |sum, [x, y]| {
        let product = b.fmul(*x, *y);
        b.fadd(product, sum)
    })
}

impl Survey {
    /// The products that a value adds up, if it has `uses` readers and nothing else reads its parts.
    fn terms(&self, func: &Function, sum: Src, uses: Option<u32>) -> Option<Terms> {
        let (mut terms, mut pending) = (Terms::new(), SmallVec::<[(Src, Option<u32>); 8]>::from_slice(&[(sum, uses)]));
        while let Some((part, uses)) = pending.pop() {
            let instr = &func[part.value];
            let is_ours = uses.is_none_or(|uses| self.uses.get(part.value.index()) == Some(&uses));
            match instr.alu().filter(|_| is_ours && !instr.exact && terms.len() + pending.len() < MAX_TERMS)? {
                AluOp::Fadd => pending.extend(instr.srcs.iter().map(|src| (*src, Some(1)))),
                AluOp::Fmul => terms.push([instr.srcs[0], instr.srcs[1]]),
                _ => return None,
            }
        }
        (terms.len() > 1).then_some(terms)
    }

    /// The `a[k]`, and for each the products `b[j][k] * v[j]`.
    fn factor(&self, func: &Function, terms: &Terms, uses: u32, region: u32) -> Option<(Vec<Src>, Vec<Terms>)> {
        [0, 1].into_iter().find_map(|side| {
            let inner = |term: &[Src; 2]| {
                let is_here = self.regions.get(term[side].value.index()) == Some(&region);
                Some((is_here.then(|| self.terms(func, term[side], Some(uses)))??, term[1 - side]))
            };
            let sums: Vec<(Terms, Src)> = terms.iter().map(inner).collect::<Option<_>>()?;
            [0, 1].into_iter().find_map(|shared_side| transpose(&sums, shared_side))
        })
    }
}

fn transpose(sums: &[(Terms, Src)], shared_side: usize) -> Option<(Vec<Src>, Vec<Terms>)> {
    let factors = |terms: &Terms| terms.iter().map(|term| term[shared_side]).collect::<Vec<Src>>();
    let shared = factors(&sums[0].0);
    let row = |k: usize| sums.iter().map(|(terms, weight)| [terms[k][1 - shared_side], *weight]).collect();
    sums.iter()
        .all(|(terms, _)| factors(terms) == shared)
        .then(|| (shared.clone(), (0..shared.len()).map(row).collect()))
}
