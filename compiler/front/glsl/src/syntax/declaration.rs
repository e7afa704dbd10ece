//! Parses declarations: qualifiers, types, variables, blocks and functions.

use hir::{Auxiliary, BinaryOp, Interpolation, Memory, Precision, Type};
use preprocess::{Reported, TokenKind};

use super::ast::*;
use super::keywords::{Word, gate_of};
use super::{Parse, Parsed, Parser};
use crate::gate::SHADER4_ONLY;

/// Where a declaration stands. Only a global one may define a function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Global,
    Local,
}

/// The qualifier that this keyword is. `layout` comes with an empty list.
fn qualifier_kind(word: &str) -> Option<QualifierKind> {
    use QualifierKind as Kind;
    Some(match word {
        "layout" => Kind::Layout(Vec::new()),
        "invariant" => Kind::Invariant,
        "precise" => Kind::Precise,
        "nonuniformEXT" => Kind::NonUniform,
        "smooth" => Kind::Interpolation(Interpolation::Smooth),
        "flat" => Kind::Interpolation(Interpolation::Flat),
        "noperspective" => Kind::Interpolation(Interpolation::NoPerspective),
        "pervertexEXT" | "pervertexNV" => Kind::Interpolation(Interpolation::PerVertex),
        "__explicitInterpAMD" => Kind::Interpolation(Interpolation::Explicit),
        "centroid" => Kind::Auxiliary(Auxiliary::Centroid),
        "sample" => Kind::Auxiliary(Auxiliary::Sample),
        "patch" => Kind::Auxiliary(Auxiliary::Patch),
        "perprimitiveEXT" => Kind::Auxiliary(Auxiliary::PerPrimitive),
        "lowp" => Kind::Precision(Precision::Low),
        "mediump" => Kind::Precision(Precision::Medium),
        "highp" => Kind::Precision(Precision::High),
        "coherent" => Kind::Memory(Memory::COHERENT),
        "devicecoherent" => Kind::Memory(Memory::DEVICE_COHERENT),
        "queuefamilycoherent" => Kind::Memory(Memory::QUEUE_FAMILY_COHERENT),
        "workgroupcoherent" => Kind::Memory(Memory::WORKGROUP_COHERENT),
        "subgroupcoherent" => Kind::Memory(Memory::SUBGROUP_COHERENT),
        "nonprivate" => Kind::Memory(Memory::NON_PRIVATE),
        "volatile" => Kind::Memory(Memory::VOLATILE),
        "restrict" => Kind::Memory(Memory::RESTRICT),
        "readonly" => Kind::Memory(Memory::READONLY),
        "writeonly" => Kind::Memory(Memory::WRITEONLY),
        // A hint that the data will not be needed again soon, which changes no result.
        "nontemporal" => Kind::Memory(Memory::empty()),
        _ if let Some(rest) = word.strip_prefix("spirv_") => {
            Kind::Spirv(rest.parse().ok()?, Box::default())
        }
        _ => Kind::Storage(word.parse().ok()?),
    })
}

impl Parser<'_> {
    /// Tells a declaration from an expression, by what follows the first word and its array sizes.
    /// `vec2[3] a` and `Light l` declare; `vec2[3](...)` and `a[3] = b` do not.
    pub(super) fn starts_declaration(&self) -> bool {
        match self.word(0) {
            Some(Word::Keyword) => match self.symbol() {
                "nonuniformEXT" => !self.peek(1).is("("),
                "unsigned" => !self.peek(self.skip_brackets(2)).is("("),
                // A statement has no use for starting with the constructor of such a type.
                "struct" | "precision" | "coopmat" | "vector" | "spirv_type" => true,
                word => qualifier_kind(word).is_some(),
            },
            Some(Word::Type(_)) => !self.peek(self.skip_brackets(1)).is("("),
            // Without its extension, this is then named as a type that is missing.
            Some(Word::Identifier) if self.peek(0).is("coopmat") && self.peek(1).is("<") => {
                matches!(self.word(2), Some(Word::Type(_)))
            }
            Some(Word::Identifier) => self.peek(self.skip_brackets(1)).kind == TokenKind::Word,
            _ => false,
        }
    }

    /// Qualifiers come first in nearly every kind, and what follows them tells the kinds apart.
    pub(super) fn declaration(&mut self, scope: Scope) -> Parsed<Declaration> {
        if self.eat("precision") {
            return self.default_precision();
        }
        if scope == Scope::Global && self.next_is("[") {
            return self.attributed_function();
        }
        let qualifiers = self.qualifiers()?;
        // Qualifiers may be followed by no type: by nothing, by known names, or by a block.
        if !qualifiers.is_empty() {
            if self.eat(";") {
                return Ok(Declaration::Qualifiers(qualifiers, Vec::new()));
            }
            if self.is_identifier(0) && matches!(&*self.peek(1).text, "," | ";") {
                let names = self.list(";", Self::identifier)?;
                return Ok(Declaration::Qualifiers(qualifiers, names));
            }
            if self.is_identifier(0) && self.peek(1).is("{") {
                return self.block(qualifiers);
            }
        }
        let ty = self.type_specifier()?;
        if self.is_identifier(0) && self.peek(1).is("(") {
            return self.function(qualifiers, ty, scope);
        }
        Ok(Declaration::Variables(self.variables(qualifiers, ty)?))
    }

    /// `[[attributes]] void f() ...`
    fn attributed_function(&mut self) -> Parsed<Declaration> {
        let attributes = self.attributes()?;
        let declaration = self.nested(|parser| parser.declaration(Scope::Global))?;
        let Declaration::Function(mut function) = declaration else {
            return self.fail(attributes[0].span, "here only a function can have attributes");
        };
        function.attributes.extend(attributes);
        Ok(Declaration::Function(function))
    }

    /// `precision highp float;`, after its first word.
    fn default_precision(&mut self) -> Parsed<Declaration> {
        let Some(QualifierKind::Precision(precision)) = qualifier_kind(self.symbol()) else {
            return self.unexpected("`lowp`, `mediump` or `highp`");
        };
        self.advance();
        let ty = self.type_specifier()?;
        self.expect_semicolon()?;
        Ok(Declaration::Precision(precision, ty))
    }

    /// `layout(location = 0) flat in`, or nothing. Their order is left for the checker to judge.
    fn qualifiers(&mut self) -> Parsed<Vec<Qualifier>> {
        let mut qualifiers = Vec::new();
        while let Some(mut kind) = qualifier_kind(self.symbol()) {
            let word = self.take_name();
            // In `GL_EXT_gpu_shader4`, `varying out` is one qualifier.
            if &*word.text == "varying" && self.language.has(SHADER4_ONLY) && self.eat("out") {
                kind = QualifierKind::Storage(StorageWord::VaryingOut);
            }
            if let QualifierKind::Layout(items) = &mut kind {
                self.expect("(")?;
                *items = self.list(")", Self::layout_item)?;
            }
            if let QualifierKind::Spirv(word, _) = kind {
                kind = self.spirv_qualifier(word)?;
            }
            qualifiers.push(Qualifier { kind, word });
        }
        Ok(qualifiers)
    }

    /// `std140` or `binding = 1`
    fn layout_item(&mut self) -> Parsed<(Name, Option<Expr>)> {
        if self.peek(0).kind != TokenKind::Word {
            return self.unexpected("the name of a layout qualifier");
        }
        let name = self.take_name();
        let value = if self.eat("=") { Some(self.conditional()?) } else { None };
        Ok((name, value))
    }

    /// `vec3`, `Light[4]` or `struct { ... }`
    pub(super) fn type_specifier(&mut self) -> Parsed<TypeSpecifier> {
        let start = self.peek(0).span;
        let name = match (self.word(0).cloned(), self.symbol()) {
            (Some(Word::Type(ty)), _) => {
                self.advance();
                TypeName::Builtin(ty)
            }
            (Some(Word::Identifier), _) => TypeName::Named(self.type_name()?),
            (_, "vector") => self.nested(Self::vector)?,
            (_, "spirv_type") => {
                self.advance();
                TypeName::Spirv(self.spirv_arguments()?)
            }
            (_, "unsigned") => self.unsigned_int()?,
            (_, "struct") => self.structure()?,
            (_, "coopmat") => self.nested(Self::cooperative_matrix)?,
            _ => return self.unexpected("a type"),
        };
        let dimensions = self.dimensions()?;
        Ok(TypeSpecifier { name, dimensions, span: self.span_since(start) })
    }

    /// `vector<float, 3>`
    fn vector(&mut self) -> Parsed<TypeName> {
        self.expect("vector")?;
        self.expect("<")?;
        let component = self.type_specifier()?;
        self.expect(",")?;
        // No comparison is read, so that `>` ends the size.
        let size = self.binary(BinaryOp::Shl.precedence())?;
        self.expect(">")?;
        Ok(TypeName::Vector(Box::new(component), Box::new(size)))
    }

    /// `unsigned int`, which is how `GL_EXT_gpu_shader4` spells `uint`.
    fn unsigned_int(&mut self) -> Parsed<TypeName> {
        self.expect("unsigned")?;
        if !self.next_is("int") {
            return self.unexpected("`int`");
        }
        self.advance();
        Ok(TypeName::Builtin(Type::UINT))
    }

    /// `coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>`
    fn cooperative_matrix(&mut self) -> Parsed<TypeName> {
        self.expect("coopmat")?;
        self.expect("<")?;
        let element = self.type_specifier()?;
        let mut number = || {
            self.expect(",")?;
            // No comparison is read, so that `>` ends the list.
            self.binary(BinaryOp::Shl.precedence())
        };
        let numbers = [number()?, number()?, number()?, number()?];
        self.expect(">")?;
        Ok(TypeName::CooperativeMatrix(Box::new(MatrixParameters { element, numbers })))
    }

    /// `struct Name { members }`, of which the name may be left out.
    fn structure(&mut self) -> Parsed<TypeName> {
        self.expect("struct")?;
        let name = self.optional("{", Self::identifier)?;
        let members = self.nested(Self::members)?;
        Ok(TypeName::Struct(name, members))
    }

    /// A structure's name, unless it is plainly a qualifier that this version lacks.
    fn type_name(&mut self) -> Parsed<Name> {
        let name = self.take_name();
        if &*name.text == "precision" && self.word(0).is_some() {
            let message = format!("{} has no `precision`", self.language.version);
            let help = "for a WebGL shader, make the first line `#version 100`";
            self.cursor.report.error_with_help(name.span, message, help);
            return Err(Reported);
        }
        // Such as `flat int`, `buffer Name {` and `layout(`, where those are no keywords yet.
        let stands_as_qualifier = match self.word(0) {
            Some(Word::Keyword | Word::Type(_)) => true,
            Some(_) => self.peek(1).is("{"),
            None if &*name.text == "coopmat" => self.next_is("<"),
            None => &*name.text == "layout" && self.next_is("(") && self.cursor.depth == 0,
        };
        if stands_as_qualifier && let Some(gate) = gate_of(&name.text) {
            let message = format!("`{}` {}", name.text, self.language.explain(gate));
            return self.fail(name.span, message);
        }
        Ok(name)
    }

    /// `[2][]`, or nothing.
    fn dimensions(&mut self) -> Parsed<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.eat("[") {
            let start = self.previous_span();
            let size = self.optional("]", |parser| parser.nested(Self::conditional))?;
            self.expect("]")?;
            dimensions.push(Dimension { size, span: self.span_since(start) });
        }
        Ok(dimensions)
    }

    /// `a` or `a[2]`
    fn declarator(&mut self) -> Parsed<Declarator> {
        let name = self.identifier()?;
        let dimensions = self.dimensions()?;
        Ok(Declarator { name, dimensions, initializer: None })
    }

    /// `a, b[2] = c;`, after the type.
    fn variables(&mut self, qualifiers: Vec<Qualifier>, ty: TypeSpecifier) -> Parsed<Variables> {
        let mut declarators = Vec::new();
        // A structure may declare no variable, so what starts a new line is then not meant as one.
        let forgot_semicolon = matches!(ty.name, TypeName::Struct(..))
            && self.peek(0).starts_line
            && !self.is_identifier(0);
        let mut more = !self.next_is(";") && !forgot_semicolon;
        while more {
            let mut declarator = self.declarator()?;
            if self.eat("=") {
                declarator.initializer = Some(self.initializer()?);
            }
            declarators.push(declarator);
            more = self.eat(",");
        }
        self.expect_semicolon()?;
        Ok(Variables { qualifiers, ty, declarators })
    }

    /// `{ vec3 a, b; float c; }`
    fn members(&mut self) -> Parsed<Vec<Variables>> {
        self.expect("{")?;
        let mut members = Vec::new();
        // There must be at least one.
        while members.is_empty() || !self.eat("}") {
            let qualifiers = self.qualifiers()?;
            let ty = self.type_specifier()?;
            members.push(self.variables(qualifiers, ty)?);
        }
        Ok(members)
    }

    /// `Name { members } instance;`, after the qualifiers.
    fn block(&mut self, qualifiers: Vec<Qualifier>) -> Parsed<Declaration> {
        let name = self.take_name();
        let members = self.members()?;
        let instance = if self.is_identifier(0) { Some(self.declarator()?) } else { None };
        self.expect_semicolon()?;
        Ok(Declaration::Block(Block { qualifiers, name, members, instance }))
    }

    /// `in vec3 a`, of which the name may be left out.
    pub(super) fn parameter(&mut self) -> Parsed<Variables> {
        let qualifiers = self.qualifiers()?;
        let ty = self.type_specifier()?;
        let declarators =
            if self.word(0).is_some() { vec![self.declarator()?] } else { Vec::new() };
        Ok(Variables { qualifiers, ty, declarators })
    }

    /// `name(parameters) { ... }` or `name(parameters);`, after the result's type.
    fn function(
        &mut self,
        qualifiers: Vec<Qualifier>,
        result: TypeSpecifier,
        scope: Scope,
    ) -> Parsed<Declaration> {
        let name = self.take_name();
        self.expect("(")?;
        let parameters =
            if self.eat_empty_list() { Vec::new() } else { self.list(")", Self::parameter)? };
        let attributes = if self.next_is("[") { self.attributes()? } else { Vec::new() };
        let body = if !self.next_is("{") {
            self.expect_semicolon()?;
            None
        } else if scope == Scope::Global {
            Some(self.braced_statements()?)
        } else {
            let message =
                "a function cannot be defined inside another; is a `}` missing before it?";
            return self.fail(name.span, message);
        };
        Ok(Declaration::Function(Function {
            qualifiers,
            result,
            name,
            parameters,
            attributes,
            body,
        }))
    }
}
