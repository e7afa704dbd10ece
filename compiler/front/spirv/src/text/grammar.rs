//! Which operands an instruction takes, and what its enumerants are called: rspirv's tables, in the assembly's spelling.

use std::collections::VecDeque;

use rspirv::dr::Operand;
use rspirv::grammar::{
    self, ExtInstOp, InstructionTable, LogicalOperand, OperandKind, OperandQuantifier,
};
use rspirv::spirv;

/// The operands that an instruction has yet to take. An enumerant may put its own in front.
pub struct Expected(VecDeque<LogicalOperand>);

impl Expected {
    /// The operands after the result type and the result.
    pub fn new(operands: &[LogicalOperand]) -> Self {
        let is_result = |kind| matches!(kind, OperandKind::IdResultType | OperandKind::IdResult);
        Self(operands.iter().filter(|operand| !is_result(operand.kind)).cloned().collect())
    }

    pub fn is_satisfied(&self) -> bool {
        self.0.front().is_none_or(|operand| operand.quantifier != OperandQuantifier::One)
    }

    /// The kind of the next operand. A pair comes as its two halves.
    pub fn take(&mut self) -> Option<OperandKind> {
        use OperandKind::*;
        let operand = self.0.pop_front()?;
        if operand.quantifier == OperandQuantifier::ZeroOrMore {
            self.0.push_front(operand.clone());
        }
        let (first, second) = match operand.kind {
            PairLiteralIntegerIdRef => (LiteralContextDependentNumber, IdRef),
            PairIdRefLiteralInteger => (IdRef, LiteralInteger),
            PairIdRefIdRef => (IdRef, IdRef),
            kind => return Some(kind),
        };
        self.0.push_front(LogicalOperand { kind: second, quantifier: OperandQuantifier::One });
        Some(first)
    }

    /// Expects what an enumerant, or each bit of a mask in turn, brings with it.
    pub fn add_parameters(&mut self, kind: OperandKind, value: u32) {
        let values: Vec<u32> =
            if mask_names(kind).is_some() { bits(value).collect() } else { vec![value] };
        let parameters = values
            .into_iter()
            .filter_map(|value| typed(kind, value))
            .flat_map(|it| it.additional_operands());
        parameters
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .for_each(|parameter| self.0.push_front(parameter));
    }
}

fn bits(mask: u32) -> impl Iterator<Item = u32> {
    (0..32).map(|position| 1 << position).filter(move |bit| mask & bit != 0)
}

/// The operand as rspirv's type, for the kinds that can have parameters.
fn typed(kind: OperandKind, value: u32) -> Option<Operand> {
    match kind {
        OperandKind::Decoration => spirv::Decoration::from_u32(value).map(Operand::from),
        OperandKind::ExecutionMode => spirv::ExecutionMode::from_u32(value).map(Operand::from),
        OperandKind::ImageOperands => spirv::ImageOperands::from_bits(value).map(Operand::from),
        OperandKind::LoopControl => spirv::LoopControl::from_bits(value).map(Operand::from),
        OperandKind::MemoryAccess => spirv::MemoryAccess::from_bits(value).map(Operand::from),
        _ => None,
    }
}

macro_rules! operand_kinds {
    (values: $($value:ident)*; masks: $($mask:ident)*) => {
        fn value_name(kind: OperandKind, value: u32) -> Option<String> {
            match kind {
                $(OperandKind::$value => spirv::$value::from_u32(value).map(|known| format!("{known:?}")),)*
                _ => None,
            }
        }

        fn value_named(kind: OperandKind, name: &str) -> Option<u32> {
            match kind {
                $(OperandKind::$value => name.parse::<spirv::$value>().ok().map(|known| known as u32),)*
                _ => None,
            }
        }

        fn mask_names(kind: OperandKind) -> Option<Vec<(&'static str, u32)>> {
            match kind {
                $(OperandKind::$mask => {
                    Some(spirv::$mask::all().iter_names().map(|(name, bit)| (name, bit.bits())).collect())
                })*
                _ => None,
            }
        }
    };
}

operand_kinds! {
    values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim ImageFormat
        FPRoundingMode LinkageType AccessQualifier FunctionParameterAttribute Decoration BuiltIn Scope GroupOperation
        Capability PackedVectorFormat SamplerAddressingMode SamplerFilterMode;
    masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics MemoryAccess
}

/// Rust's names cannot start with a digit, so rspirv puts this before those of image dimensions.
fn prefix(kind: OperandKind) -> &'static str {
    if kind == OperandKind::Dim { "Dim" } else { "" }
}

pub fn enumerant_name(kind: OperandKind, value: u32) -> Option<String> {
    let Some(names) = mask_names(kind) else {
        return value_name(kind, value).map(|name| name[prefix(kind).len()..].to_owned());
    };
    let name = |bit| names.iter().find(|row| row.1 == bit).map(|row| camel_case(row.0));
    if value == 0 {
        Some("None".into())
    } else {
        Some(bits(value).map(name).collect::<Option<Vec<_>>>()?.join("|"))
    }
}

pub fn enumerant_value(kind: OperandKind, text: &str) -> Option<u32> {
    let Some(names) = mask_names(kind) else {
        return value_named(kind, &format!("{}{text}", prefix(kind)));
    };
    let bit = |name: &str| {
        let is_it =
            |known: &str| [name, name.trim_end_matches("KHR")].contains(&&*camel_case(known));
        names.iter().find(|row| is_it(row.0)).map(|row| row.1).or((name == "None").then_some(0))
    };
    text.split('|').try_fold(0, |mask, name| Some(mask | bit(name)?))
}

fn camel_case(name: &str) -> String {
    let word = |word: &str| match word {
        "KHR" | "EXT" | "INTEL" | "NSZ" => word.to_owned(),
        "NAN" => "NaN".to_owned(),
        _ => word[..1].to_owned() + &word[1..].to_lowercase(),
    };
    name.split('_').map(word).collect()
}

pub fn instruction_set(name: &str) -> Option<&'static InstructionTable<ExtInstOp>> {
    Some(match name {
        "GLSL.std.450" => &grammar::GLSL_STD_450_INSTRUCTION_TABLE,
        "NonSemantic.DebugPrintf" => &grammar::NONSEMANTIC_DEBUGPRINTF_INSTRUCTION_TABLE,
        "NonSemantic.Shader.DebugInfo.100" => {
            &grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE
        }
        _ => return None,
    })
}
