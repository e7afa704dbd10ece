//! Writes the instructions, decorations and modes that a shader spells out by number.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::constant::scalar_operands;
use super::module::{Section, Target, literal};
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::inline_spirv::{InlineDecoration, Instruction, Opcode, Operands, Requirements};
use crate::{ExprId, ExprKind, Mode, Scalar, Signature, Type};

impl Lowering<'_> {
    pub(super) fn inline_instruction(
        &mut self,
        instruction: &Instruction,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        self.declare_requirements(&instruction.requirements);
        let (op, mut operands) = match &instruction.opcode {
            Opcode::Core(op) => (*op, Vec::new()),
            Opcode::Extended(set, number) => {
                let set = Operand::IdRef(self.module.import(set));
                (Op::ExtInst, vec![set, Operand::LiteralExtInstInteger(*number)])
            }
        };
        for (&argument, (_, mode)) in arguments.iter().zip(&signature.parameters) {
            match mode {
                Mode::Constant => operands.extend(self.literal_operands(argument)),
                Mode::InPlace => operands.push(Operand::IdRef(self.pointer_to(argument))),
                _ => operands.push(Operand::IdRef(self.value(argument))),
            }
        }
        // An extended instruction has a result even if that is void.
        if signature.result == Type::Void && op != Op::ExtInst {
            self.effect(op, operands);
            return NO_VALUE;
        }
        let ty = self.type_id(&signature.result);
        self.instruction(op, ty, operands)
    }

    pub(super) fn inline_decoration(&mut self, target: Target, decoration: &InlineDecoration) {
        self.declare_requirements(&decoration.requirements);
        let op = match (&decoration.operands, target.member) {
            (Operands::Literals(_), None) => Op::Decorate,
            (Operands::Literals(_), Some(_)) => Op::MemberDecorate,
            (Operands::Strings(_), None) => Op::DecorateString,
            (Operands::Strings(_), Some(_)) => Op::MemberDecorateString,
            (Operands::Ids(_), None) => Op::DecorateId,
            (Operands::Ids(_), Some(_)) => {
                return self.refuse("SPIR-V cannot decorate a member with ids");
            }
        };
        let mut operands = vec![decoration.kind.into()];
        operands.extend(self.extra_operands(&decoration.operands));
        self.module.state(Section::Decorations, op, target.followed_by(operands));
    }

    pub(super) fn inline_modes(&mut self, main: Word) {
        let own_stage = self.entry.stage;
        let modes = self.program.inline_spirv.modes.iter();
        for (_, mode) in modes.filter(|(stage, _)| *stage == own_stage) {
            self.declare_requirements(&mode.requirements);
            let takes_ids = matches!(mode.operands, Operands::Ids(_));
            let op = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
            let mut operands = vec![Operand::IdRef(main), mode.kind.into()];
            operands.extend(self.extra_operands(&mode.operands));
            self.module.state(Section::Preamble, op, operands);
        }
    }

    fn declare_requirements(&mut self, requirements: &Requirements) {
        for extension in &requirements.extensions {
            self.module.extension(extension);
        }
        for &capability in &requirements.capabilities {
            self.module.require(capability);
        }
    }

    fn extra_operands(&mut self, operands: &Operands) -> Vec<Operand> {
        match operands {
            Operands::Literals(values) => {
                values.iter().flat_map(|&value| self.literal_operands(value)).collect()
            }
            Operands::Ids(values) => {
                values.iter().map(|&value| Operand::IdRef(self.global_id(value))).collect()
            }
            Operands::Strings(texts) => texts.iter().map(|text| Operand::from(&**text)).collect(),
        }
    }

    fn literal_operands(&mut self, value: ExprId) -> Vec<Operand> {
        let expr = &self.program[value];
        match expr.ty.as_scalar().zip(expr.folded()) {
            Some((Scalar::Bool, bits)) => vec![literal(bits[0] as u32)],
            Some((scalar, bits)) => scalar_operands(scalar, bits[0]),
            None => {
                self.refuse("a literal operand must be a scalar that cannot be specialised");
                Vec::new()
            }
        }
    }

    /// The id of a constant or a global variable, which takes no code to get.
    fn global_id(&mut self, value: ExprId) -> Word {
        let expr = &self.program[value];
        match expr.kind {
            _ if expr.folded().is_some() => self.value(value),
            ExprKind::Variable(variable) if expr.constant.is_none() => {
                match self.variable(variable) {
                    Place::Pointer(pointer) => pointer.base,
                    _ => NO_VALUE,
                }
            }
            _ => self.specialised_size(value),
        }
    }

    fn pointer_to(&mut self, argument: ExprId) -> Word {
        if let Place::Pointer(pointer) = self.place(argument) {
            return self.address(&pointer);
        }
        self.refuse(
            "an argument that goes by reference must be a variable, a member or an element",
        );
        NO_VALUE
    }
}
