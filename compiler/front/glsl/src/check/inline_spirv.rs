//! `GL_EXT_spirv_intrinsics`, which lets a shader name SPIR-V's instructions, decorations, modes
//! and types by number.
//!
//! Only the numbers are checked here. Whether the operands suit an instruction is for the SPIR-V
//! reader to say, as it would of any module.

use core_source::Span;
use hir::inline_spirv::{Annotation, Instruction, Opcode, Operands, Requirements};
use hir::{
    Builtin, ExprId, FunctionId, Key, Member, Mode, Numeric, Qualifiers, Referent, Scalar, Storage,
    Type, Value, Variable,
};
use preprocess::check_all;
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::scope::Symbol;
use super::{Checked, Checker};
use crate::syntax::ast::{self, Qualifier, QualifierKind, SpirvArguments, SpirvOperand, SpirvWord};

/// The decorations that the linker must know of, since it would otherwise assign them.
const PLACES: [(Decoration, Key); 5] = [
    (Decoration::Location, Key::Location),
    (Decoration::Component, Key::Component),
    (Decoration::Index, Key::Index),
    (Decoration::Binding, Key::Binding),
    (Decoration::DescriptorSet, Key::Set),
];

const SIGNED: [Scalar; 4] = [Scalar::Int8, Scalar::Int16, Scalar::Int, Scalar::Int64];
const UNSIGNED: [Scalar; 4] = [Scalar::Uint8, Scalar::Uint16, Scalar::Uint, Scalar::Uint64];
const FLOATS: [Scalar; 3] = [Scalar::Half, Scalar::Float, Scalar::Double];

/// An operand of `spirv_type`.
enum Part {
    Number(u32),
    Type(Type),
}

pub fn find_word(written: &[Qualifier], wanted: SpirvWord) -> Option<(&SpirvArguments, Span)> {
    written.iter().find_map(|qualifier| match &qualifier.kind {
        QualifierKind::Spirv(word, arguments) if *word == wanted => {
            Some((&**arguments, qualifier.word.span))
        }
        _ => None,
    })
}

/// How a parameter is passed, if one of the extension's words says so. A function with a body gets
/// a copy of what goes by reference, as it does from glslang.
pub fn parameter_mode(written: &[Qualifier], is_instruction: bool) -> Option<Mode> {
    if find_word(written, SpirvWord::ByReference).is_some() {
        return Some(if is_instruction { Mode::InPlace } else { Mode::InOut });
    }
    find_word(written, SpirvWord::Literal).map(|_| Mode::Constant)
}

fn scalar_of_width(family: &[Scalar], bits: u32) -> Option<Type> {
    family.iter().find(|scalar| scalar.bits() == bits).map(|&scalar| scalar.into())
}

impl Checker<'_> {
    /// Adds a decoration to `qualifiers`, or a mode to the stage. The other words are read where
    /// they have a meaning.
    pub(super) fn spirv_qualifier(
        &mut self,
        word: SpirvWord,
        arguments: &SpirvArguments,
        span: Span,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        match word {
            SpirvWord::Decorate | SpirvWord::DecorateId | SpirvWord::DecorateString => {
                let decoration =
                    self.annotation(word, arguments, "decoration", Decoration::from_u32, span)?;
                let place = PLACES.iter().find(|(known, _)| *known == decoration.kind);
                match place.zip(self.only_literal(&decoration.operands)) {
                    Some((&(_, key), number)) => {
                        qualifiers.layout.assign(key, Value::Number(number), span);
                    }
                    None => qualifiers.decorations.push(decoration),
                }
            }
            SpirvWord::ExecutionMode | SpirvWord::ExecutionModeId => {
                let mode =
                    self.annotation(word, arguments, "mode", ExecutionMode::from_u32, span)?;
                self.program.inline_spirv.modes.push((self.stage, mode));
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes a variable the built-in that its decoration names, if it has such a decoration.
    pub(super) fn take_builtin_decoration(&self, variable: &mut Variable) {
        for decoration in &variable.qualifiers.decorations {
            if decoration.kind == Decoration::BuiltIn {
                let number = self.only_literal(&decoration.operands);
                variable.builtin = number.and_then(BuiltIn::from_u32).map(Builtin::SpirV);
            }
        }
    }

    /// Notes which instruction a function is, if it has `spirv_instruction`.
    pub(super) fn spirv_instruction(
        &mut self,
        id: FunctionId,
        written: &ast::Function,
    ) -> Checked<()> {
        let Some((arguments, span)) = find_word(&written.qualifiers, SpirvWord::Instruction) else {
            return Ok(());
        };
        let Some(number) = &arguments.id else {
            return self.fail(span, "`spirv_instruction` needs an `id`");
        };
        if written.body.is_some() {
            return self.fail(span, "a function that is an instruction cannot have a body");
        }
        let opcode = match &arguments.set {
            Some(set) => Opcode::Extended(set.clone(), self.enumerant(number, "id", Some)?),
            None => Opcode::Core(self.enumerant(number, "instruction", Op::from_u32)?),
        };
        let requirements = self.requirements(arguments)?;
        self.program.inline_spirv.instructions.insert(id, Instruction { requirements, opcode });
        Ok(())
    }

    /// An instruction may write through any pointer that it gets, so those variables need memory.
    pub(super) fn note_references(&mut self, callee: FunctionId, arguments: &[ExprId]) {
        let signature = self.program[callee].signature.clone();
        for (&argument, (_, mode)) in arguments.iter().zip(&signature.parameters) {
            if *mode == Mode::InPlace
                && let Some(root) = self.program.root_variable(argument)
                && !matches!(self.program[root].storage, Storage::Input | Storage::Uniform)
            {
                self.program[root].is_written = true;
            }
        }
    }

    /// The type of the tree that a `spirv_type` spells.
    pub(super) fn spirv_type(&mut self, arguments: &SpirvArguments, span: Span) -> Checked<Type> {
        let Some(number) = &arguments.id else {
            return self.fail(span, "`spirv_type` needs an `id`");
        };
        let op = self.enumerant(number, "instruction", Op::from_u32)?;
        let parts = check_all(arguments.operands.iter().map(|it| self.type_operand(it, span)))?;
        let ty = match (op, &parts[..]) {
            (Op::TypeVoid, []) => Some(Type::Void),
            (Op::TypeBool, []) => Some(Type::BOOL),
            (Op::TypeInt, &[Part::Number(bits), Part::Number(signedness)]) => {
                scalar_of_width(if signedness == 0 { &UNSIGNED } else { &SIGNED }, bits)
            }
            (Op::TypeFloat, &[Part::Number(bits)]) => scalar_of_width(&FLOATS, bits),
            (Op::TypeVector, [Part::Type(component), Part::Number(rows @ 2..=4)]) => {
                component.as_scalar().map(|scalar| Type::vector(scalar, *rows as u8))
            }
            (Op::TypeMatrix, [Part::Type(column), Part::Number(columns @ 2..=4)]) => {
                let is_column = |it: &Numeric| it.scalar.is_float() && !it.is_scalar();
                let column = column.as_scalar_or_vector().filter(is_column);
                column.map(|column| Numeric { columns: *columns as u8, ..column }.into())
            }
            (Op::TypeSampler, []) => Some(Type::Sampler),
            (Op::TypeRayQueryKHR, []) => Some(Type::RayQuery),
            (Op::TypeAccelerationStructureKHR, []) => Some(Type::AccelerationStructure),
            (Op::TypeStruct, _) => self.nameless_struct(&parts, span),
            (Op::TypePointer, [Part::Number(class), Part::Type(pointee)])
                if *class == StorageClass::PhysicalStorageBuffer as u32
                    && pointee.as_scalar_or_vector().is_some() =>
            {
                self.nameless_struct(&parts[1..], span).map(|holder| self.bare_pointer(holder))
            }
            _ => None,
        };
        let Some(ty) = ty else {
            let message = format!("`spirv_type` is not supported for Op{op:?} with these operands");
            return self.fail(span, message);
        };
        Ok(self.within_limits(ty, span))
    }

    /// `None` if a part is no type.
    fn nameless_struct(&mut self, parts: &[Part], span: Span) -> Option<Type> {
        let mut members = Vec::new();
        for part in parts {
            let Part::Type(ty) = part else { return None };
            let qualifiers = Qualifiers::default();
            members.push(Member { name: "".into(), ty: ty.clone(), qualifiers, span });
        }
        Some(Type::Struct(self.program.shared_struct("spirv_type".into(), members)))
    }

    /// The type of a pointer to the only member of `holder`.
    fn bare_pointer(&mut self, holder: Type) -> Type {
        let Type::Struct(block) = holder else { return Type::Error };
        let name = block.name.clone();
        let references = &mut self.program.references;
        let is_same = |referent: &Referent| referent.block == block;
        let known = references.iter().find(|(_, it)| it.as_ref().is_some_and(is_same));
        let id = match known {
            Some((id, _)) => id,
            None => references.push(Some(Referent { block, qualifiers: Qualifiers::default() })),
        };
        Type::Reference(id, name)
    }

    fn type_operand(&mut self, operand: &SpirvOperand, span: Span) -> Checked<Part> {
        match operand {
            SpirvOperand::Type(specifier) => Ok(Part::Type(self.resolve_type(specifier))),
            SpirvOperand::Value(value) => {
                if let ast::ExprKind::Name(name) = &value.kind
                    && let Some(Symbol::Type(ty)) = self.scopes.symbol(&name.text)
                {
                    return Ok(Part::Type(ty.clone()));
                }
                self.enumerant(value, "operand", Some).map(Part::Number)
            }
            SpirvOperand::String(_) => self.fail(span, "`spirv_type` takes no string"),
        }
    }

    /// A decoration or a mode: its number, and then operands of the kind that `word` takes.
    fn annotation<Kind>(
        &mut self,
        word: SpirvWord,
        arguments: &SpirvArguments,
        noun: &str,
        from_number: fn(u32) -> Option<Kind>,
        span: Span,
    ) -> Checked<Annotation<Kind>> {
        let [SpirvOperand::Value(number), rest @ ..] = &arguments.operands[..] else {
            return self.fail(span, format!("this needs the number of a {noun}"));
        };
        let kind = self.enumerant(number, noun, from_number)?;
        let takes_ids = matches!(word, SpirvWord::DecorateId | SpirvWord::ExecutionModeId);
        let takes_strings = word == SpirvWord::DecorateString;
        let mut values = Vec::new();
        let mut strings = Vec::new();
        for operand in rest {
            match operand {
                SpirvOperand::String(text) if takes_strings => strings.push(text.clone()),
                SpirvOperand::Value(value) if !takes_strings => {
                    values.push(self.annotation_operand(value, takes_ids)?);
                }
                _ => {
                    let wanted = if takes_strings { "strings" } else { "constants" };
                    return self.fail(span, format!("the operands here must be {wanted}"));
                }
            }
        }
        let operands = if takes_strings {
            Operands::Strings(strings)
        } else if takes_ids {
            Operands::Ids(values)
        } else {
            Operands::Literals(values)
        };
        Ok(Annotation { requirements: self.requirements(arguments)?, kind, operands })
    }

    fn annotation_operand(
        &mut self,
        written: &ast::Expr,
        may_be_variable: bool,
    ) -> Checked<ExprId> {
        let value = self.expression(written)?;
        let is_global = matches!(self.program[value].kind, hir::ExprKind::Variable(id)
            if !matches!(self.program[id].storage, Storage::Local | Storage::Parameter));
        if self.is_constant_expression(value) || (may_be_variable && is_global) {
            return Ok(value);
        }
        self.fail(written.span, "this operand must be a constant expression")
    }

    fn requirements(&mut self, arguments: &SpirvArguments) -> Checked<Requirements> {
        let capability = |number| self.enumerant(number, "capability", Capability::from_u32);
        let capabilities = check_all(arguments.capabilities.iter().map(capability))?;
        Ok(Requirements { extensions: arguments.extensions.clone(), capabilities })
    }

    /// What a constant number stands for in SPIR-V.
    fn enumerant<Kind>(
        &mut self,
        written: &ast::Expr,
        noun: &str,
        from_number: fn(u32) -> Option<Kind>,
    ) -> Checked<Kind> {
        let (number, _) = self.constant_integer(written, "a number of SPIR-V's")?;
        match u32::try_from(number).ok().and_then(from_number) {
            Some(kind) => Ok(kind),
            None => self.fail(written.span, format!("SPIR-V has no {noun} {number}")),
        }
    }

    fn only_literal(&self, operands: &Operands) -> Option<u32> {
        let Operands::Literals(values) = operands else { return None };
        let &[only] = &values[..] else { return None };
        self.program[only].folded_integer()?.try_into().ok()
    }
}
