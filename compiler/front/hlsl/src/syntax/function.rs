//! Parses variables and functions, which start alike, and the attributes and annotations that they
//! may have.

use std::rc::Rc;

use hir::limits::MAX_PARAMETERS;
use preprocess::{Parse, Parsed};

use super::Parser;
use super::ast::{
    Annotations, Attribute, CONSTRUCTOR, Declaration, Declarator, Function, Modifiers, Name, Path,
    REGISTER_BYTES, Register, TemplateParameter, TypeBase, TypeName, Variables,
};

const COMPONENT_BYTES: u32 = 4;

/// `t3` as its letter and its number.
fn parse_slot(text: &str) -> Option<(char, u32)> {
    let letter = text.chars().next()?;
    Some((letter.to_ascii_lowercase(), text[letter.len_utf8()..].parse().ok()?))
}

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            let is_doubled = self.eat("[");
            attributes.extend(self.bracketed(|parser| parser.list("]", Self::attribute))?);
            if is_doubled {
                self.expect("]")?;
            }
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let start = self.peek(0).span;
        let mut text = self.identifier()?.text.to_lowercase();
        if self.eat_pair(":", ":") {
            text = format!("{text}_{}", self.identifier()?.text.to_lowercase());
        }
        let name = Name { text: text.into(), span: self.span_since(start) };
        let mut arguments = Vec::new();
        if &*name.text == "rootsignature" {
            self.skip_group("(", ")")?;
        } else if self.eat("(") {
            arguments = self.arguments()?;
        }
        Ok(Attribute { name, arguments })
    }

    pub(super) fn annotations(&mut self) -> Parsed<Annotations> {
        let mut annotations = Annotations::default();
        while self.eat(":") {
            if self.eat("register") {
                annotations.register = Some(self.register()?);
            } else if self.eat("packoffset") {
                annotations.offset = Some(self.pack_offset()?);
            } else if (self.sees("read") || self.sees("write")) && self.peek(1).is("(") {
                // Which stages of ray tracing use a field of a payload.
                self.advance();
                self.skip_group("(", ")")?;
            } else if self.is_identifier(0) {
                annotations.semantic = Some(self.take_name());
            } else {
                annotations.width = Some(Box::new(self.conditional()?));
            }
        }
        // An effect's notes for the application.
        if self.sees("<") {
            self.skip_group("<", ">")?;
        }
        Ok(annotations)
    }

    fn register(&mut self) -> Parsed<Register> {
        self.expect("(")?;
        let mut register = Register::default();
        for (Name { text, span }, offset) in self.list(")", Self::register_word)? {
            if let Some(space) = text.strip_prefix("space").and_then(|it| it.parse().ok()) {
                register.space = space;
            } else if let Some((letter, number)) = parse_slot(&text) {
                register.slot = Some((letter, number.saturating_add(offset)));
            } else if !text.contains('_') && !matches!(&*text, "vs" | "ps") {
                // Those would name the profile that the register is for.
                return self
                    .fail(span, format!("`{text}` is no register, such as `t0` or `space1`"));
            }
        }
        Ok(register)
    }

    /// A word, and the number that `t0[2]` adds to it.
    fn register_word(&mut self) -> Parsed<(Name, u32)> {
        let word = self.identifier()?;
        if !self.eat("[") {
            return Ok((word, 0));
        }
        let Ok(offset) = self.peek(0).text.parse() else { return self.unexpected("a number") };
        self.advance();
        self.expect("]")?;
        Ok((word, offset))
    }

    fn pack_offset(&mut self) -> Parsed<u32> {
        self.expect("(")?;
        let Some(('c', register)) = parse_slot(&self.peek(0).text) else {
            return self.unexpected("a register such as `c0`");
        };
        self.advance();
        let mut component = 0;
        if self.eat(".") {
            let letters = hir::parse_swizzle(&self.peek(0).text, &["xyzw", "rgba"]);
            let Some(&[first, ..]) = letters.as_deref() else {
                return self.unexpected("`x`, `y`, `z` or `w`");
            };
            component = u32::from(first);
            self.advance();
        }
        self.expect(")")?;
        Ok(register.saturating_mul(REGISTER_BYTES).saturating_add(component * COMPONENT_BYTES))
    }

    pub(super) fn declarator(&mut self) -> Parsed<Declarator> {
        let name = self.identifier()?;
        self.declarator_after(name)
    }

    fn declarator_after(&mut self, name: Name) -> Parsed<Declarator> {
        let dimensions = self.dimensions()?;
        let annotations = self.annotations()?;
        let mut initializer = None;
        if self.eat("=") && !self.eat("sampler_state") {
            initializer = Some(self.nested(Self::assignment)?);
        } else if self.sees("{") {
            // A sampler's state, which is for the effects framework.
            self.skip_group("{", "}")?;
        }
        Ok(Declarator { name, dimensions, annotations, initializer })
    }

    pub(super) fn variables_or_function(
        &mut self,
        attributes: Vec<Attribute>,
        template: Option<Vec<TemplateParameter>>,
    ) -> Parsed<Declaration> {
        let is_static_func = self.sees("static") && self.peek(1).is("func");
        if self.is_slang() && (self.sees(CONSTRUCTOR) || self.sees("func") || is_static_func) {
            return self.slang_function(attributes);
        }
        let ty = self.type_name()?;
        if template.is_none() && self.names_static_member() {
            return self.static_member(attributes, ty);
        }
        let is_function = self.sees("operator")
            || (self.is_identifier(0) && (self.peek(1).is("(") || self.is_pair(1, ":", ":")))
            || self.skip_angles(1).is_some_and(|end| self.peek(end).is("("));
        if is_function {
            return self.function(attributes, template, ty);
        }
        if template.is_some() {
            return self.refuse("variable templates");
        }
        self.variables(attributes, ty)
    }

    /// Whether a path comes next that no function's parameters follow.
    fn names_static_member(&self) -> bool {
        let mut last = 0;
        while self.is_identifier(last) && self.is_pair(last + 1, ":", ":") {
            last += 3;
        }
        last > 0
            && self.is_identifier(last)
            && matches!(&*self.peek(last + 1).text, "=" | "[" | ";")
    }

    fn static_member(
        &mut self,
        attributes: Vec<Attribute>,
        mut ty: TypeName,
    ) -> Parsed<Declaration> {
        let path = self.path(false)?;
        let declarators = vec![self.declarator_after(path.last().name.clone())?];
        self.expect_semicolon()?;
        ty.modifiers |= Modifiers::STATIC;
        Ok(Declaration::StaticMember(
            Rc::new(path),
            Rc::new(Variables { attributes, ty, declarators }),
        ))
    }

    fn variables(&mut self, attributes: Vec<Attribute>, mut ty: TypeName) -> Parsed<Declaration> {
        let mut declarators = Vec::new();
        let defines_type = matches!(ty.base, TypeBase::Struct(_) | TypeBase::Enum(_));
        // In Slang the definition of a type needs no `;`.
        let names_variable =
            self.is_identifier(0) && matches!(&*self.peek(1).text, ";" | "," | "=" | "[" | ":");
        let has_ended =
            self.sees(";") || (self.is_slang() && (self.peek(0).starts_line || !names_variable));
        if !(defines_type && has_ended) {
            loop {
                let name = self.identifier()?;
                // `let x: float`
                if matches!(ty.base, TypeBase::Inferred) && self.eat(":") {
                    ty = TypeName { modifiers: ty.modifiers, ..self.type_name()? };
                }
                let declarator = self.declarator_after(name)?;
                self.names.declare_variable(&declarator.name.text);
                declarators.push(declarator);
                if !self.eat(",") {
                    break;
                }
            }
            self.expect_semicolon()?;
        }
        Ok(Declaration::Variables(Rc::new(Variables { attributes, ty, declarators })))
    }

    /// `__init(...)`, or `func name(...) -> Type`.
    fn slang_function(&mut self, attributes: Vec<Attribute>) -> Parsed<Declaration> {
        let mut result = self.implied_type(if self.sees(CONSTRUCTOR) { "This" } else { "void" });
        result.modifiers.set(Modifiers::STATIC, self.eat("static"));
        self.eat("func");
        self.function(attributes, None, result)
    }

    fn function(
        &mut self,
        attributes: Vec<Attribute>,
        template: Option<Vec<TemplateParameter>>,
        result: TypeName,
    ) -> Parsed<Declaration> {
        if self.is_slang() && self.peek(1).is("<") && !self.sees("operator") {
            return self.refuse("generics");
        }
        let name = self.path(true)?;
        if template.is_some() {
            self.names.declare_template(&name.last().name.text);
        }
        self.scoped(|parser| parser.function_after(attributes, template, result, name))
    }

    fn function_after(
        &mut self,
        attributes: Vec<Attribute>,
        template: Option<Vec<TemplateParameter>>,
        mut result: TypeName,
        name: Path,
    ) -> Parsed<Declaration> {
        self.expect("(")?;
        if self.sees("void") && self.peek(1).is(")") {
            self.advance();
        }
        let parameters = if self.eat(")") { Vec::new() } else { self.list(")", Self::parameter)? };
        if parameters.len() > MAX_PARAMETERS {
            let message = format!("this has more parameters than the limit of {MAX_PARAMETERS}");
            return self.fail(name.last().name.span, message);
        }
        self.eat("const");
        if self.eat_pair("-", ">") {
            result = TypeName { modifiers: result.modifiers, ..self.type_name()? };
        }
        let semantic = self.annotations()?.semantic;
        let body = if self.eat(";") { None } else { Some(self.block()?) };
        let function = Function { attributes, template, result, name, parameters, semantic, body };
        Ok(Declaration::Function(Rc::new(function)))
    }

    fn parameter(&mut self) -> Parsed<Rc<Variables>> {
        let attributes = self.attributes()?;
        // Slang also has `name: Type`.
        let is_name_first = self.is_slang()
            && self.is_identifier(0)
            && self.peek(1).is(":")
            && !self.peek(2).is(":");
        let mut name = None;
        if is_name_first {
            name = Some(self.take_name());
            self.advance();
        }
        let ty = self.type_name()?;
        let name = name.unwrap_or_else(|| self.optional_name());
        self.names.declare_variable(&name.text);
        let declarators = vec![self.declarator_after(name)?];
        Ok(Rc::new(Variables { attributes, ty, declarators }))
    }
}
