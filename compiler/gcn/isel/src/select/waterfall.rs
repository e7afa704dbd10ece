//! Descriptors that differ between lanes.
//!
//! A descriptor must be in SGPRs. So a *waterfall loop* takes the first active lane's index, serves all the lanes that
//! share it, lets them leave, and repeats.

use aco::{Operand, PhiType, RegClass};
use nir::{AluOp, Src};

use super::{Selected, Selector};
use crate::emit::Dwords;

/// An index into an array of descriptors.
#[derive(Clone, Copy)]
pub struct Element {
    pub index: Operand,
    pub varies: bool,
}

impl Selector<'_> {
    pub(super) fn element(&self, src: Src, non_uniform: bool) -> Element {
        let index = self.get(src);
        Element {
            index,
            varies: non_uniform && index.is_vgpr() && self.function[src.value].divergent,
        }
    }

    /// Runs `access` with each element's index in an SGPR.
    pub(super) fn with_uniform<const N: usize>(
        &mut self,
        elements: [Element; N],
        access: impl FnOnce(&mut Self, [Operand; N]) -> Selected,
    ) -> Selected {
        let needs_loop = elements.iter().any(|element| element.varies);
        if needs_loop {
            let note = || {
                "in a waterfall loop, because the lanes may name different descriptors".to_owned()
            };
            self.shader.trace.remark(self.e.origin(), note);
            self.e.begin_loop(&[], &[]);
        }
        let (mut indices, mut is_served) = ([Operand::ZERO; N], Operand::c32(1));
        for (position, element) in elements.iter().enumerate() {
            let earlier = elements[..position]
                .iter()
                .position(|other| other.index == element.index && other.varies);
            indices[position] = earlier
                .map_or_else(|| self.e.as_uniform(element.index), |earlier| indices[earlier]);
            if element.varies && earlier.is_none() {
                let matches = self.e.alu(AluOp::Ieq, &[indices[position], element.index]);
                is_served = self.e.logic(AluOp::Iand, is_served, matches);
            }
        }
        if !needs_loop {
            return access(self, indices);
        }
        self.e.branch_on(is_served);
        let mut results = access(self, indices)?;
        let made: Dwords =
            results.iter().copied().filter(|result| !result.is_undefined()).collect();
        self.e.emit_break(&made);
        self.e.end_if(&[], &[]);
        let phis = self.e.end_loop(&[], &vec![PhiType::Value(RegClass::V1); made.len()]);
        results
            .iter_mut()
            .filter(|result| !result.is_undefined())
            .zip(phis)
            .for_each(|(result, phi)| *result = phi.into());
        Ok(results)
    }
}
