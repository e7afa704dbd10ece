//! Descriptors that differ between lanes.
//!
//! A descriptor must be in SGPRs. So a *waterfall loop* takes the first active lane's index, serves
//! all the lanes that share it, lets them leave, and repeats.

use aco::{Operand, PhiType, RegClass};
use nir::{Access, AluOp, Src};

use super::{Call, Selected, Selector};
use crate::emit::Dwords;

/// An index into an array of descriptors.
#[derive(Clone, Copy)]
pub struct Element {
    pub index: Operand,
    /// Lanes may have different ones. Unless the shader says so, it promises that they do not.
    pub varies: bool,
}

impl Selector<'_> {
    pub(super) fn element(&self, src: Src, non_uniform: bool) -> Element {
        let index = self.operand(src);
        let varies = non_uniform && index.is_vgpr() && self.function[src.value].divergent;
        Element { index, varies }
    }

    /// The element of its binding that a buffer or image intrinsic names.
    pub(super) fn element_of(&self, call: Call) -> Element {
        self.element(call.src("element"), call.indices.access.contains(Access::NON_UNIFORM))
    }

    /// Runs `access` with each element's index in an SGPR.
    pub(super) fn with_uniform<const N: usize>(
        &mut self,
        elements: [Element; N],
        access: impl FnOnce(&mut Self, [Operand; N]) -> Selected,
    ) -> Selected {
        if !elements.iter().any(|element| element.varies) {
            let indices = elements.map(|element| self.e.as_uniform(element.index));
            return access(self, indices);
        }
        let note =
            || "in a waterfall loop, because the lanes may name different descriptors".to_owned();
        self.shader.trace.remark(self.e.origin(), note);

        self.e.begin_loop(&[], &[]);
        let (indices, is_served) = self.first_lanes_indices(elements);
        self.e.branch_on(is_served);
        let mut results = access(self, indices)?;
        let defined: Dwords =
            results.iter().copied().filter(|result| !result.is_undefined()).collect();
        self.e.emit_break(&defined);
        self.e.end_if(&[], &[]);
        let phis = self.e.end_loop(&[], &vec![PhiType::Value(RegClass::V1); defined.len()]);

        // After the loop, each lane has the results of the turn in which it was served.
        let defined = results.iter_mut().filter(|result| !result.is_undefined());
        for (result, phi) in defined.zip(phis) {
            *result = phi.into();
        }
        Ok(results)
    }

    /// The first active lane's indices, and the mask of the lanes that have the same.
    fn first_lanes_indices<const N: usize>(
        &mut self,
        elements: [Element; N],
    ) -> ([Operand; N], Operand) {
        let mut indices = [Operand::ZERO; N];
        let mut is_served = Operand::c32(1);
        for (position, element) in elements.iter().enumerate() {
            // The image and the sampler of a combined binding have the same index.
            let is_same = |other: &Element| other.varies && other.index == element.index;
            if let Some(earlier) = elements[..position].iter().position(is_same) {
                indices[position] = indices[earlier];
                continue;
            }
            indices[position] = self.e.as_uniform(element.index);
            if element.varies {
                let matches = self.e.alu(AluOp::Ieq, &[indices[position], element.index]);
                is_served = self.e.logic(AluOp::Iand, is_served, matches);
            }
        }
        (indices, is_served)
    }
}
