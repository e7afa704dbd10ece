//! Chooses among the functions of one name: the one whose conversions cost least in all.

use core_source::Span;
use hir::Mode;
use itertools::Itertools;
use preprocess::{Reported, count};

use super::{Checked, Checker, OverloadId, Value};
use crate::syntax::ast::{Name, Segment};
use crate::types::{Element, Flavour, Numeric, ResourceKind, Ty};

/// Each kind of conversion outweighs any number of those before it.
const fn weight(rank: u32) -> u64 {
    1 << (8 * rank)
}
/// A literal takes a type of its own kind, or a template is used where a plain function would do.
const NEARLY_EXACT: u64 = weight(0);
const SPREAD: u64 = weight(1);
const PROMOTION: u64 = weight(2);
const SAME_KIND: u64 = weight(3);
const OTHER_KIND: u64 = weight(4);
const TRUNCATION: u64 = weight(5);
/// How many candidates a message lists.
const MAX_LISTED: usize = 4;

/// The overload that fits a call best.
#[derive(Clone, Copy)]
pub struct Best {
    pub id: OverloadId,
    cost: u64,
    /// Another that fits as well.
    rival: Option<OverloadId>,
}

impl Best {
    pub fn is_exact(&self) -> bool {
        self.cost < SPREAD
    }
}

fn element_cost(from: Element, to: Element) -> u64 {
    let is_same_kind = from.scalar.is_float() == to.scalar.is_float()
        && (from == Element::BOOL) == (to == Element::BOOL);
    // Among conversions of one kind, that to the type which a literal would have is the best.
    let is_usual = to == Element::INT || to == Element::FLOAT;
    let unusual = 2 * NEARLY_EXACT * u64::from(!is_usual) * (1 + u64::from(to.scalar.bits() != 32));
    if from.concrete() == to {
        0
    } else if matches!(to.flavour, Flavour::Enum(_)) {
        2 * OTHER_KIND
    } else if from.is_literal() && is_same_kind {
        2 * NEARLY_EXACT + unusual
    } else if from.scalar.class() == to.scalar.class() && from.rank() <= to.rank() {
        PROMOTION + unusual
    } else if is_same_kind || (from == Element::BOOL && to.scalar.is_integer()) {
        SAME_KIND + unusual
    } else {
        OTHER_KIND + unusual
    }
}

fn numeric_cost(from: Numeric, to: Numeric) -> Option<u64> {
    if !from.shape.converts_to(to.shape) {
        return None;
    }
    let dropped = from.shape.count().saturating_sub(to.shape.count());
    let reshaping = if dropped > 0 {
        TRUNCATION * u64::from(dropped)
    } else if to.shape.count() > from.shape.count() {
        SPREAD * u64::from(to.shape.count())
    } else {
        2 * NEARLY_EXACT * u64::from(from.shape != to.shape)
    };
    Some(reshaping + element_cost(from.element, to.element))
}

impl Checker<'_> {
    /// `None` if there is no implicit conversion.
    pub(super) fn conversion_cost(&self, from: &Ty, to: &Ty) -> Option<u64> {
        match (from, to) {
            _ if from == to => Some(0),
            (_, Ty::Error) => Some(0),
            (Ty::Numeric(from), Ty::Numeric(to)) => numeric_cost(*from, *to),
            (Ty::Null, Ty::Pointer(..)) => Some(PROMOTION),
            (Ty::Struct(id), Ty::Struct(_)) => {
                let base = self.types.structs[*id].base?;
                Some(PROMOTION + self.conversion_cost(&Ty::Struct(base), to)?)
            }
            (Ty::Array(a, m), Ty::Array(b, n)) if !self.has_data(a) => {
                (a == b && (m == n || n.known().is_none())).then_some(PROMOTION)
            }
            (Ty::Array(a, m), Ty::Array(b, n)) if m.known() == n.known() => {
                let is_same_shape = self.leaf_count(a) == self.leaf_count(b);
                self.conversion_cost(a, b).filter(|_| is_same_shape)
            }
            (Ty::Resource(from), Ty::Resource(_)) if from.kind == ResourceKind::Heap => {
                Some(SAME_KIND)
            }
            // `Texture2D<float4>` and `Texture2D<half4>` are the same to the hardware.
            (Ty::Resource(from), Ty::Resource(to))
                if from.kind == to.kind && matches!(to.kind, ResourceKind::Image(_)) =>
            {
                Some(SAME_KIND + self.conversion_cost(&from.element, &to.element)?)
            }
            // A buffer keeps the order of its matrices, whatever it is passed as.
            (Ty::Resource(from), Ty::Resource(to))
                if (from.name, &from.element, from.packing)
                    == (to.name, &to.element, to.packing) =>
            {
                Some(SAME_KIND)
            }
            (Ty::Resource(from), _) if from.kind.is_constants() => {
                Some(PROMOTION + self.conversion_cost(&from.element, to)?)
            }
            _ => None,
        }
    }

    /// `None` if the function cannot take these arguments.
    fn call_cost(&self, id: OverloadId, arguments: &[Value]) -> Option<u64> {
        let overload = &self.functions.overloads[id];
        let left_out = arguments.len()..overload.parameters.len();
        if arguments.len() > overload.parameters.len()
            || left_out.into_iter().any(|index| overload.default_argument(index).is_none())
        {
            return None;
        }
        let mut cost = NEARLY_EXACT * u64::from(overload.is_from_template);
        for (parameter, argument) in overload.parameters.iter().zip(arguments) {
            if parameter.mode != Mode::Out {
                cost += self.conversion_cost(&argument.ty, &parameter.ty)?;
            }
            if parameter.mode.writes() && parameter.ty != Ty::Error {
                let back = self.conversion_cost(&parameter.ty, &argument.ty);
                let is_base = matches!(argument.ty, Ty::Struct(_));
                cost +=
                    back.or(self.conversion_cost(&argument.ty, &parameter.ty).filter(|_| is_base))?;
            }
        }
        Some(cost)
    }

    /// `callee` has the template's arguments, if the call gives any.
    pub(super) fn best_overload(
        &mut self,
        candidates: &[OverloadId],
        callee: &Segment,
        arguments: &[Value],
    ) -> Checked<Option<Best>> {
        let given = self.template_arguments(callee)?;
        let mut best: Option<Best> = None;
        for &candidate in candidates.iter().unique() {
            let overload = &self.functions.overloads[candidate];
            let is_declared_later =
                overload.owner.is_none() && overload.order >= self.frame.horizon;
            let id = if is_declared_later {
                None
            } else if overload.is_template {
                self.specialise(candidate, &given, arguments, callee.name.span)
            } else {
                callee.arguments.is_none().then_some(candidate)
            };
            let Some((id, cost)) = id.and_then(|id| Some((id, self.call_cost(id, arguments)?)))
            else {
                continue;
            };
            match &mut best {
                Some(best) if cost > best.cost => {}
                Some(best) if cost == best.cost => self.break_tie(best, id),
                _ => best = Some(Best { id, cost, rival: None }),
            }
        }
        Ok(best)
    }

    /// Of two templates, the one that says more about its parameters wins.
    fn break_tie(&self, best: &mut Best, other: OverloadId) {
        let detail = |id: OverloadId| {
            let overload = &self.functions.overloads[id];
            let template = overload.written.template.iter().flatten();
            let is_bare = |parameter: &&super::Parameter| {
                let crate::syntax::ast::TypeBase::Named(path) = &parameter.written.ty.base else {
                    return false;
                };
                let is_named = |name: &Name| template.clone().any(|it| it.name.text == name.text);
                path.bare().is_some_and(is_named)
                    && parameter.written.declarators[0].dimensions.is_empty()
            };
            std::cmp::Reverse(overload.parameters.iter().filter(is_bare).count())
        };
        match detail(other).cmp(&detail(best.id)) {
            std::cmp::Ordering::Greater => *best = Best { id: other, rival: None, ..*best },
            std::cmp::Ordering::Equal => best.rival = Some(other),
            std::cmp::Ordering::Less => {}
        }
    }

    pub(super) fn unambiguous(&mut self, best: Best, span: Span) -> Checked<OverloadId> {
        let Some(rival) = best.rival else { return Ok(best.id) };
        let [one, other] = [best.id, rival].map(|id| self.spell_overload(id));
        let message = format!("this call could mean `{one}` or `{other}`");
        self.fail_with_help(span, message, "cast the arguments to the types that you mean")
    }

    fn spell_overload(&self, id: OverloadId) -> String {
        let overload = &self.functions.overloads[id];
        if overload.is_template {
            return format!("{}<...>", overload.name().text);
        }
        let parameters = overload.parameters.iter().map(|it| self.spell(&it.ty)).join(", ");
        format!("{}({parameters})", overload.name().text)
    }

    pub(super) fn no_user_overload<T>(
        &mut self,
        candidates: &[OverloadId],
        name: &Name,
        arguments: &[Value],
    ) -> Checked<T> {
        if let &[only] = candidates
            && let overload = &self.functions.overloads[only]
            && !overload.is_template
            && overload.parameters.len() != arguments.len()
        {
            let wanted = count(overload.parameters.len(), "argument");
            let message = format!("`{}` takes {wanted}, not {}", name.text, arguments.len());
            self.report.conflict(name.span, message, overload.name().span);
            return Err(Reported);
        }
        let forms = candidates.iter().map(|&id| self.spell_overload(id)).collect();
        self.no_overload(forms, name, arguments)
    }

    /// `forms` are those that the function does have.
    pub(super) fn no_overload<T>(
        &mut self,
        forms: Vec<String>,
        name: &Name,
        arguments: &[Value],
    ) -> Checked<T> {
        let given = arguments.iter().map(|argument| self.spell(&argument.ty)).join(", ");
        let message = format!("`{}` cannot take ({given})", name.text);
        if forms.is_empty() {
            return self.fail(name.span, message);
        }
        let listed = forms.iter().take(MAX_LISTED).map(|form| format!("`{form}`")).join(", ");
        let more = if forms.len() > MAX_LISTED { " and more" } else { "" };
        self.fail_with_help(name.span, message, format!("there is {listed}{more}"))
    }
}
