//! Which operands an instruction takes, and what its enumerants are called: rspirv's tables, in the
//! assembly's spelling.
//!
//! An *enumerant* is a named value, such as `Location` or `Volatile`. Some kinds of operand hold
//! one, and *masks* hold any number, a bit for each. An enumerant may have operands of its own.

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
        let is_mask = mask_names(kind).is_some();
        let enumerants = if is_mask { bits(value).collect() } else { vec![value] };
        // Each goes to the front, so the last goes first.
        for enumerant in enumerants.into_iter().rev().filter_map(|value| typed(kind, value)) {
            for parameter in enumerant.additional_operands().into_iter().rev() {
                self.0.push_front(parameter);
            }
        }
    }
}

/// Each set bit of a mask as a mask of its own, lowest first.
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

/// rspirv has a Rust type for each kind of operand. This makes look-ups by `OperandKind` of them.
macro_rules! operand_kinds {
    (values: $($value:ident)*; masks: $($mask:ident)*) => {
        fn value_name(kind: OperandKind, value: u32) -> Option<String> {
            match kind {
                $(OperandKind::$value => Some(format!("{:?}", spirv::$value::from_u32(value)?)),)*
                _ => None,
            }
        }

        fn value_named(kind: OperandKind, name: &str) -> Option<u32> {
            match kind {
                $(OperandKind::$value => Some(name.parse::<spirv::$value>().ok()? as u32),)*
                _ => None,
            }
        }

        /// The name and the bit of each flag, or `None` if the kind is no mask.
        fn mask_names(kind: OperandKind) -> Option<Vec<(&'static str, u32)>> {
            match kind {
                $(OperandKind::$mask => {
                    let flags = spirv::$mask::all().iter_names();
                    Some(flags.map(|(name, flag)| (name, flag.bits())).collect())
                })*
                _ => None,
            }
        }
    };
}

operand_kinds! {
    values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
        ImageFormat FPRoundingMode LinkageType AccessQualifier FunctionParameterAttribute Decoration
        BuiltIn Scope GroupOperation Capability PackedVectorFormat SamplerAddressingMode
        SamplerFilterMode;
    masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics
        MemoryAccess
}

/// Rust's names cannot start with a digit, so rspirv puts this before those of image dimensions.
fn prefix(kind: OperandKind) -> &'static str {
    if kind == OperandKind::Dim { "Dim" } else { "" }
}

pub fn enumerant_name(kind: OperandKind, value: u32) -> Option<String> {
    let Some(names) = mask_names(kind) else {
        return value_name(kind, value).map(|name| name[prefix(kind).len()..].to_owned());
    };
    if value == 0 {
        return Some("None".into());
    }
    let mut flags = Vec::new();
    for bit in bits(value) {
        let (name, _) = names.iter().find(|&&(_, known)| known == bit)?;
        flags.push(camel_case(name));
    }
    Some(flags.join("|"))
}

pub fn enumerant_value(kind: OperandKind, text: &str) -> Option<u32> {
    let Some(names) = mask_names(kind) else {
        return value_named(kind, &format!("{}{text}", prefix(kind)));
    };
    let mut mask = 0;
    for flag in text.split('|').filter(|&flag| flag != "None") {
        // A flag that has joined the core may still be written with its suffix.
        let spellings = [flag, flag.trim_end_matches("KHR")];
        let (_, bit) = names.iter().find(|(name, _)| spellings.contains(&&*camel_case(name)))?;
        mask |= bit;
    }
    Some(mask)
}

/// `MAKE_POINTER_VISIBLE` as the assembly spells it: `MakePointerVisible`.
fn camel_case(name: &str) -> String {
    let word = |word: &str| match word {
        "KHR" | "EXT" | "INTEL" | "NSZ" => word.to_owned(),
        "NAN" => "NaN".to_owned(),
        _ => word[..1].to_owned() + &word[1..].to_lowercase(),
    };
    name.split('_').map(word).collect()
}

/// The extended instruction sets whose instructions we know by name.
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
