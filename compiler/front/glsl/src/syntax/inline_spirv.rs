//! Parses the qualifiers and the type of `GL_EXT_spirv_intrinsics`.

use std::rc::Rc;

use preprocess::TokenKind;

use super::ast::{ExprKind, QualifierKind, SpirvArguments, SpirvOperand, SpirvWord, StorageWord};
use super::keywords::Word;
use super::{Parse, Parsed, Parser};

/// The storage classes that GLSL has a word for, by their numbers in SPIR-V.
const STORAGE_CLASSES: [(u64, StorageWord); 6] = [
    (0, StorageWord::Uniform),
    (1, StorageWord::In),
    (2, StorageWord::Uniform),
    (3, StorageWord::Out),
    (4, StorageWord::Shared),
    (12, StorageWord::Buffer),
];
/// `Private` and `Function`, which a variable has without a word.
const PLAIN_CLASSES: [u64; 2] = [6, 7];

impl Parser<'_> {
    /// What follows the word of a qualifier such as `spirv_decorate(11, 5014)`.
    pub(super) fn spirv_qualifier(&mut self, word: SpirvWord) -> Parsed<QualifierKind> {
        if matches!(word, SpirvWord::ByReference | SpirvWord::Literal) {
            return Ok(QualifierKind::Spirv(word, Box::default()));
        }
        let arguments = self.spirv_arguments()?;
        if word != SpirvWord::StorageClass {
            return Ok(QualifierKind::Spirv(word, arguments));
        }
        let span = self.previous_span();
        let class = match &arguments.operands[..] {
            [SpirvOperand::Value(value)] if let ExprKind::Literal(_, class) = value.kind => class,
            _ => return self.fail(span, "`spirv_storage_class` takes the number of one class"),
        };
        match STORAGE_CLASSES.iter().find(|&&(known, _)| known == class) {
            Some(&(_, storage)) => Ok(QualifierKind::Storage(storage)),
            None if PLAIN_CLASSES.contains(&class) => Ok(QualifierKind::Spirv(word, arguments)),
            None => self.fail(span, format!("the storage class {class} is not supported")),
        }
    }

    /// `(extensions = ["SPV_A"], capabilities = [1, 2], set = "B", id = 3, 4, "c", float)`
    pub(super) fn spirv_arguments(&mut self) -> Parsed<Box<SpirvArguments>> {
        let mut arguments = Box::<SpirvArguments>::default();
        self.expect("(")?;
        loop {
            self.nested(|parser| parser.spirv_argument(&mut arguments))?;
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")")?;
        Ok(arguments)
    }

    fn spirv_argument(&mut self, arguments: &mut SpirvArguments) -> Parsed<()> {
        if !self.peek(1).is("=") {
            arguments.operands.push(self.spirv_operand()?);
            return Ok(());
        }
        let name = self.take_name();
        self.expect("=")?;
        match &*name.text {
            "extensions" => {
                self.expect("[")?;
                arguments.extensions.extend(self.list("]", Self::string)?);
            }
            "capabilities" => {
                self.expect("[")?;
                arguments.capabilities.extend(self.list("]", Self::conditional)?);
            }
            "set" => arguments.set = Some(self.string()?),
            "id" => arguments.id = Some(self.conditional()?),
            _ => {
                let message = "expected `extensions`, `capabilities`, `set` or `id`";
                return self.fail(name.span, message);
            }
        }
        Ok(())
    }

    fn spirv_operand(&mut self) -> Parsed<SpirvOperand> {
        let names_type = matches!(self.word(0), Some(Word::Type(_))) && !self.peek(1).is("(");
        Ok(if self.peek(0).kind == TokenKind::String {
            SpirvOperand::String(self.string()?)
        } else if names_type || self.symbol() == "spirv_type" {
            SpirvOperand::Type(self.type_specifier()?)
        } else {
            SpirvOperand::Value(self.conditional()?)
        })
    }

    fn string(&mut self) -> Parsed<Rc<str>> {
        if self.peek(0).kind != TokenKind::String {
            return self.unexpected("a string");
        }
        Ok(self.advance().text.trim_matches('"').into())
    }
}
