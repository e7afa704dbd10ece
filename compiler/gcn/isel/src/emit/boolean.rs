//! Booleans, and the branches and selects that they steer.
//!
//! A boolean is a constant, a *flag* (an SGPR that holds 0 or 1), or a *mask* with a bit for each
//! lane. Without scalar floats, comparing floats gives a mask even where all lanes agree.

use aco::{Opcode, Operand, PhiType, RegClass, Temp};
use nir::AluOp;

use super::{Emitter, all_scalar};

impl Emitter {
    /// Records that a boolean has a bit for each lane.
    pub fn note_mask(&mut self, mask: Temp) -> Operand {
        self.masks.insert(mask);
        mask.into()
    }

    pub fn is_mask(&self, condition: Operand) -> bool {
        condition.temp().is_some_and(|temp| self.masks.contains(&temp))
    }

    pub fn mask_of(&mut self, condition: Operand) -> Operand {
        if self.is_mask(condition) { condition } else { self.bool_to_mask(condition) }
    }

    /// A flag that says whether the condition holds in any active lane.
    pub fn any(&mut self, condition: Operand) -> Operand {
        if self.is_mask(condition) { self.mask_to_bool(condition).into() } else { condition }
    }

    pub fn not(&mut self, condition: Operand) -> Operand {
        if !self.is_mask(condition) {
            return self.alu(AluOp::Ieq, &[condition, Operand::ZERO]);
        }
        let result = self.mask_op(Opcode::s_not_b64, &[condition]);
        self.note_mask(result)
    }

    /// `iand`, `ior`, `ixor`, `ieq` or `ine` of two booleans.
    pub fn logic(&mut self, op: AluOp, first: Operand, second: Operand) -> Operand {
        let (flag, mask) = match (self.is_mask(first), self.is_mask(second)) {
            (false, false) => return self.alu(op, &[first, second]),
            (false, true) => (Some(first), second),
            (true, false) => (Some(second), first),
            (true, true) => (None, first),
        };
        let opcode = match (op, flag) {
            // A flag chooses between whole masks, which saves widening it to one.
            (AluOp::Iand, Some(flag)) => return self.select_boolean(flag, mask, Operand::ZERO),
            (AluOp::Ior, Some(flag)) => return self.select_boolean(flag, 1.into(), mask),
            (AluOp::Iand, _) => Opcode::s_and_b64,
            (AluOp::Ior, _) => Opcode::s_or_b64,
            (AluOp::Ieq, _) => Opcode::s_xnor_b64,
            _ => Opcode::s_xor_b64,
        };
        let masks = [first, second].map(|condition| self.mask_of(condition));
        let result = self.mask_op(opcode, &masks);
        self.note_mask(result)
    }

    /// `condition ? then : otherwise`, for dwords.
    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        if let Some(constant) = condition.constant() {
            return if constant != 0 { then } else { otherwise };
        }
        if then == otherwise {
            return then;
        }
        if !self.is_mask(condition) && all_scalar(&[then, otherwise]) {
            return self.salu(Opcode::s_cselect_b32, &[then, otherwise, condition]);
        }
        let mask = self.mask_of(condition);
        self.valu(Opcode::v_cndmask_b32, &[otherwise, then, mask])
    }

    /// `condition ? then : otherwise`, for booleans.
    pub fn select_boolean(
        &mut self,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        if let Some(constant) = condition.constant() {
            return if constant != 0 { then } else { otherwise };
        }
        if ![condition, then, otherwise].iter().any(|&value| self.is_mask(value)) {
            return self.select(condition, then, otherwise);
        }
        let [then, otherwise] = [then, otherwise].map(|side| self.mask_of(side));
        let result = if self.is_mask(condition) {
            let taken = self.mask_op(Opcode::s_and_b64, &[then, condition]);
            let not_taken = self.mask_op(Opcode::s_andn2_b64, &[otherwise, condition]);
            self.mask_op(Opcode::s_or_b64, &[taken.into(), not_taken.into()])
        } else {
            self.mask_op(Opcode::s_cselect_b64, &[then, otherwise, condition])
        };
        self.note_mask(result)
    }

    /// Opens an `if` that is divergent if its condition is a mask.
    pub fn branch_on(&mut self, condition: Operand) {
        let divergent = self.is_mask(condition);
        self.begin_if(condition, divergent);
    }

    /// Runs `body` where the condition holds.
    pub fn when(&mut self, condition: Operand, body: impl FnOnce(&mut Self)) {
        match condition.constant() {
            Some(0) => {}
            Some(_) => body(self),
            None => {
                self.branch_on(condition);
                body(self);
                self.end_if(&[], &[]);
            }
        }
    }

    /// Closes an `if` that has no else side. The values made in it go on in VGPRs, and other lanes
    /// get `otherwise`.
    pub fn end_if_with(&mut self, values: &[Operand], otherwise: &[Operand]) -> Vec<Operand> {
        self.begin_else(values);
        let types = vec![PhiType::Value(RegClass::V1); values.len()];
        self.end_if(otherwise, &types).into_iter().map(Operand::from).collect()
    }
}
