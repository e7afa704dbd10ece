//! Parses declarations other than functions. What only the effects framework reads, such as
//! techniques and blocks of state, is skipped.

use std::rc::Rc;

use preprocess::{Parse, Parsed, Reported};

use super::Parser;
use super::ast::{
    Alias, Attribute, Buffer, Declaration, Enum, Modifiers, Name, Path, Segment, Struct,
    TemplateParameter, TypeBase, TypeName, Variables,
};

/// Words that open what the effects framework reads, up to the end of a block.
const EFFECT_BLOCKS: [&str; 7] = [
    "technique",
    "technique10",
    "technique11",
    "fxgroup",
    "BlendState",
    "DepthStencilState",
    "RasterizerState",
];

/// The types of an effect's compiled shaders.
const EFFECT_SHADERS: [&str; 6] = [
    "VertexShader",
    "HullShader",
    "DomainShader",
    "GeometryShader",
    "PixelShader",
    "ComputeShader",
];

/// The feature that a declaration of Slang's belongs to, if we lack it.
fn missing_slang_feature(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "__generic" => "generics",
        "associatedtype" => "associated types",
        "extension" | "__extension" => "extensions of types",
        "property" => "properties",
        "__subscript" => "subscripts",
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn declaration_or_skip(&mut self, declarations: &mut Vec<Declaration>) {
        let start = self.cursor.at;
        match self.attributes().and_then(|attributes| self.declaration(attributes)) {
            Ok(declaration) => declarations.extend(declaration),
            Err(Reported) => self.skip_after_error(start),
        }
    }

    /// `None` for one that declares nothing.
    pub(super) fn declaration(
        &mut self,
        mut attributes: Vec<Attribute>,
    ) -> Parsed<Option<Declaration>> {
        while matches!(&*self.peek(0).text, "public" | "internal" | "private" | "export" | "inline")
        {
            self.advance();
            self.eat(":");
            attributes.extend(self.attributes()?);
        }
        let keyword = &*self.peek(0).text;
        if let Some(feature) = missing_slang_feature(keyword).filter(|_| self.is_slang()) {
            return self.refuse(feature);
        }
        let declaration = match keyword {
            ";" => return self.expect(";").map(|()| None),
            // It names an instruction of slangc's own. Only a call of it is an error.
            "__intrinsic_op" if self.is_slang() => {
                while !self.at_end() && !self.advance().is(";") {}
                return Ok(None);
            }
            "interface" if self.is_identifier(1) => return self.refuse("interfaces"),
            _ if EFFECT_BLOCKS.contains(&keyword) && !self.names.is_type(keyword) => {
                return self.skip_effect_block().map(|()| None);
            }
            _ if EFFECT_SHADERS.contains(&keyword) && !self.names.is_type(keyword) => {
                while !self.at_end() && !self.advance().is(";") {}
                return Ok(None);
            }
            "namespace" => self.nested(Self::namespace),
            "cbuffer" | "tbuffer" => self.nested(|parser| parser.buffer(attributes)),
            "template" => self.scoped(|parser| parser.template(attributes)),
            "using" => self.using(None),
            "typealias" if self.is_slang() => self.using(None),
            "typedef" => self.typedef(),
            "static_assert" | "_Static_assert" => self.static_assert(),
            _ => self.variables_or_function(attributes, None),
        };
        declaration.map(Some)
    }

    fn skip_effect_block(&mut self) -> Parsed<()> {
        while !self.sees("{") && !self.at_end() {
            self.advance();
        }
        self.skip_group("{", "}")
    }

    fn namespace(&mut self) -> Parsed<Declaration> {
        self.advance();
        if self.sees("{") {
            let name = Name { text: "".into(), span: self.previous_span() };
            return Ok(Declaration::Namespace(
                name,
                self.braced(Self::declaration_or_skip)?.into(),
            ));
        }
        self.named_namespace()
    }

    fn named_namespace(&mut self) -> Parsed<Declaration> {
        let name = self.identifier()?;
        let members = if self.eat_pair(":", ":") || self.eat(".") {
            vec![self.nested(Self::named_namespace)?]
        } else {
            self.braced(Self::declaration_or_skip)?
        };
        Ok(Declaration::Namespace(name, members.into()))
    }

    fn buffer(&mut self, attributes: Vec<Attribute>) -> Parsed<Declaration> {
        let keyword = self.take_name();
        let is_texture_buffer = &*keyword.text == "tbuffer";
        let name = if self.is_identifier(0) { self.take_name() } else { keyword };
        let register = self.annotations()?.register;
        let members = self.braced(Self::declaration_or_skip)?;
        let buffer = Buffer { attributes, name, is_texture_buffer, register, members };
        Ok(Declaration::Buffer(Rc::new(buffer)))
    }

    fn typedef(&mut self) -> Parsed<Declaration> {
        self.advance();
        let ty = self.type_name()?;
        let declarators = self.list(";", Self::declarator)?;
        for declarator in &declarators {
            self.names.declare_type(&declarator.name.text);
        }
        Ok(Declaration::Typedef(Rc::new(Variables { attributes: Vec::new(), ty, declarators })))
    }

    fn using(&mut self, template: Option<Vec<TemplateParameter>>) -> Parsed<Declaration> {
        self.advance();
        let declaration = if self.eat("namespace") {
            Declaration::UsingNamespace(Rc::new(self.path(false)?))
        } else if self.peek(1).is("=") {
            let name = self.identifier()?;
            self.advance();
            self.declare_type(&name, template.is_some());
            Declaration::Alias(Rc::new(Alias { template, name, ty: self.type_name()? }))
        } else {
            Declaration::Using(Rc::new(self.path(false)?))
        };
        self.expect_semicolon()?;
        Ok(declaration)
    }

    fn declare_type(&mut self, name: &Name, is_template: bool) {
        self.names.declare_type(&name.text);
        if is_template {
            self.names.declare_template(&name.text);
        }
    }

    fn static_assert(&mut self) -> Parsed<Declaration> {
        self.advance();
        self.expect("(")?;
        let condition = self.list(")", Self::assignment)?.swap_remove(0);
        self.expect_semicolon()?;
        Ok(Declaration::StaticAssert(Rc::new(condition)))
    }

    fn template(&mut self, mut attributes: Vec<Attribute>) -> Parsed<Declaration> {
        self.advance();
        let parameters = Some(self.angled(Self::template_parameter)?);
        attributes.extend(self.attributes()?);
        if self.sees("using") {
            return self.using(parameters);
        }
        if self.sees("template") {
            return self.refuse("member templates that are defined outside their template");
        }
        if !self.sees("struct") && !self.sees("class") {
            return self.variables_or_function(attributes, parameters);
        }
        let span = self.peek(0).span;
        let base = self.structure(parameters)?;
        self.expect_semicolon()?;
        let modifiers = Modifiers::empty();
        let ty = TypeName { modifiers, base, pointers: 0, dimensions: Vec::new(), span };
        Ok(Declaration::Variables(Rc::new(Variables { attributes, ty, declarators: Vec::new() })))
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter> {
        let is_qualified = self.is_pair(2, ":", ":") || self.peek(2).is("<");
        let is_type = !is_qualified && (self.eat("typename") || self.eat("class"));
        let value_type = if is_type { None } else { Some(self.type_name()?) };
        let name = self.optional_name();
        if is_type {
            self.names.declare_type(&name.text);
        } else {
            self.names.declare_variable(&name.text);
        }
        let default = if self.eat("=") { Some(self.template_argument()?) } else { None };
        Ok(TemplateParameter { name, value_type, default })
    }

    /// An empty name if none comes next.
    pub(super) fn optional_name(&mut self) -> Name {
        if self.is_identifier(0) {
            self.take_name()
        } else {
            Name { text: "".into(), span: self.previous_span() }
        }
    }

    pub(super) fn structure(
        &mut self,
        template: Option<Vec<TemplateParameter>>,
    ) -> Parsed<TypeBase> {
        self.advance();
        self.attributes()?;
        let name = self.optional_name();
        let is_known = self.names.was_declared_as_type(&name.text);
        self.declare_type(&name, template.is_some());
        if self.sees("<") && self.is_slang() {
            return self.refuse("generics");
        }
        // `struct Light light` only mentions the structure, or else declares it ahead.
        let is_mention = self.is_identifier(0) || self.sees(")");
        if is_mention && is_known {
            return Ok(TypeBase::Named(Path::of(name)));
        }
        let arguments = self.sees("<").then(|| self.angled(Self::template_argument)).transpose()?;
        let base = self.eat(":").then(|| self.type_name()).transpose()?;
        let members = if is_mention || self.sees(";") {
            None
        } else {
            Some(self.scoped(|parser| parser.braced(Self::declaration_or_skip))?)
        };
        let name = Segment { name, arguments };
        Ok(TypeBase::Struct(Rc::new(Struct { template, name, base, members })))
    }

    pub(super) fn enumeration(&mut self) -> Parsed<TypeBase> {
        self.advance();
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = self.optional_name();
        self.names.declare_type(&name.text);
        if self.is_identifier(0) {
            return Ok(TypeBase::Named(Path::of(name)));
        }
        let underlying = self.eat(":").then(|| self.type_name()).transpose()?;
        self.expect("{")?;
        let enumerator = |parser: &mut Self| {
            let name = parser.identifier()?;
            Ok((name, parser.eat("=").then(|| parser.conditional()).transpose()?))
        };
        let values = if self.eat("}") { Vec::new() } else { self.list("}", enumerator)? };
        Ok(TypeBase::Enum(Box::new(Enum { name, is_scoped, underlying, values })))
    }
}
