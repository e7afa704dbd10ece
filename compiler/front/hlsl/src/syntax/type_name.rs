//! Parses types as they are written, with their modifiers, and the paths that name things.

use hir::limits::MAX_TYPE_NESTING;
use preprocess::{Parse, Parsed, TokenKind};

use super::Parser;
use super::ast::{Dimension, Modifiers, Name, Path, Segment, TemplateArgument, TypeBase, TypeName};
use super::names::is_keyword;
use crate::builtin::type_names::LINALG;

/// How many tokens are searched for the end of a type.
const MAX_LOOKAHEAD: usize = 512;

/// Those that change nothing here give no flags.
fn modifier(word: &str) -> Option<Modifiers> {
    Some(match word {
        "const" | "constexpr" => Modifiers::CONST,
        "static" => Modifiers::STATIC,
        "uniform" => Modifiers::UNIFORM,
        "groupshared" => Modifiers::GROUPSHARED,
        "in" => Modifiers::IN,
        "out" => Modifiers::OUT,
        "inout" => Modifiers::IN | Modifiers::OUT,
        "precise" => Modifiers::PRECISE,
        "row_major" => Modifiers::ROW_MAJOR,
        "column_major" => Modifiers::COLUMN_MAJOR,
        "globallycoherent" => Modifiers::COHERENT,
        "nointerpolation" => Modifiers::FLAT,
        "noperspective" => Modifiers::NO_PERSPECTIVE,
        "centroid" => Modifiers::CENTROID,
        "sample" => Modifiers::SAMPLE,
        "unsigned" => Modifiers::UNSIGNED,
        "point" => Modifiers::POINT,
        "line" => Modifiers::LINE,
        "triangle" => Modifiers::TRIANGLE,
        "lineadj" => Modifiers::LINE_ADJACENCY,
        "triangleadj" => Modifiers::TRIANGLE_ADJACENCY,
        "linear" | "center" | "inline" | "extern" | "export" | "shared" | "volatile" | "unorm"
        | "snorm" | "signed" | "typename" | "public" | "internal" | "private" | "no_diff" => {
            Modifiers::empty()
        }
        "vertices" => Modifiers::VERTICES,
        "indices" => Modifiers::INDICES,
        "primitives" => Modifiers::PRIMITIVES,
        "payload" => Modifiers::PAYLOAD,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The modifier that the token at `ahead` is. Most can be names too, as in `float4 sample`.
    pub(super) fn modifier_at(&self, ahead: usize) -> Option<Modifiers> {
        let word = &self.peek(ahead).text;
        let flags = modifier(word)?;
        let next = self.peek(ahead + 1);
        let is_last_word = next.kind != TokenKind::Word
            || (flags == Modifiers::UNSIGNED && !self.names.is_type(&next.text));
        let is_own_type = flags != Modifiers::UNSIGNED
            && self.names.is_type(word)
            && self.peek(ahead + 2).kind != TokenKind::Word;
        (is_keyword(word) || !(is_last_word || is_own_type)).then_some(flags)
    }

    fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::empty();
        while let Some(flags) = self.modifier_at(0) {
            modifiers |= flags;
            self.advance();
        }
        modifiers
    }

    /// A type with the modifiers before it. It may define a structure or an enumeration.
    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let start = self.peek(0).span;
        let pragmas = self.matrix_packing.partition_point(|&(from, _)| from <= self.cursor.at);
        let packing = self.matrix_packing[..pragmas].last().map(|&(_, packing)| packing);
        let mut modifiers = self.modifiers() | packing.unwrap_or_default();
        let base = match &*self.peek(0).text {
            "struct" | "class" => self.nested(|parser| parser.structure(None))?,
            "enum" => self.nested(Self::enumeration)?,
            "let" | "var" | "auto" if self.infers_type() => {
                if self.advance().is("let") {
                    modifiers |= Modifiers::CONST;
                }
                TypeBase::Inferred
            }
            _ if self.is_identifier(0) || self.is_pair(0, ":", ":") => {
                TypeBase::Named(self.path(true)?)
            }
            _ => return self.unexpected("a type"),
        };
        let mut pointers = 0;
        let mut dimensions = Vec::new();
        if !self.is_half_closed {
            // `float const x` and `float4 in x`
            while matches!(&*self.peek(0).text, "const" | "in" | "out" | "inout") {
                modifiers |= modifier(&self.advance().text).unwrap_or_default();
            }
            while self.is_slang() && pointers < MAX_TYPE_NESTING as usize && self.eat("*") {
                pointers += 1;
            }
            if matches!(base, TypeBase::Named(_)) {
                dimensions = self.dimensions()?;
            }
        }
        Ok(TypeName { modifiers, base, pointers, dimensions, span: self.span_since(start) })
    }

    pub(super) fn infers_type(&self) -> bool {
        let is_slang_word = self.is_slang() && (self.sees("let") || self.sees("var"));
        (is_slang_word || self.sees("auto")) && self.is_identifier(1)
    }

    /// The type that is spelt `name`, where the text has none.
    pub(super) fn implied_type(&self, name: &str) -> TypeName {
        let span = self.peek(0).span;
        let base = TypeBase::Named(Path::of(Name { text: name.into(), span }));
        TypeName { modifiers: Modifiers::empty(), base, pointers: 0, dimensions: Vec::new(), span }
    }

    pub(super) fn dimensions(&mut self) -> Parsed<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.eat("[") {
            let size = if self.sees("]") { None } else { Some(self.bracketed(Self::assignment)?) };
            self.expect("]")?;
            dimensions.push(size);
        }
        Ok(dimensions)
    }

    /// In a type every `<` opens arguments. Elsewhere only one after a template's name does.
    pub(super) fn path(&mut self, is_type: bool) -> Parsed<Path> {
        let is_absolute = self.eat_pair(":", ":");
        let mut segments = Vec::new();
        loop {
            let is_template = is_type
                || self.names.is_template(&self.peek(0).text)
                || (!segments.is_empty() && self.is_member_template());
            let has_dot = self.is_dotted_namespace(0);
            segments.push(self.segment(is_template)?);
            if self.is_half_closed || !(self.eat_pair(":", ":") || has_dot && self.eat(".")) {
                return Ok(Path { is_absolute, segments });
            }
        }
    }

    /// Whether Slang's `linalg.` is at `ahead`, which means `linalg::` even in a type.
    fn is_dotted_namespace(&self, ahead: usize) -> bool {
        self.is_slang()
            && self.peek(ahead).is(LINALG)
            && self.peek(ahead + 1).is(".")
            && !self.names.is_variable(LINALG)
    }

    /// Whether the name that comes next, after a `.` or a `::`, takes arguments in `< >`.
    pub(super) fn is_member_template(&mut self) -> bool {
        self.eat("template")
            || (self.names.is_member_template(&self.peek(0).text) && self.skip_angles(1).is_some())
    }

    pub(super) fn segment(&mut self, is_template: bool) -> Parsed<Segment> {
        let name = if self.sees("operator") { self.operator_name()? } else { self.identifier()? };
        let mut arguments = None;
        if is_template && self.sees("<") {
            arguments = Some(self.angled(Self::template_argument)?);
        }
        Ok(Segment { name, arguments })
    }

    fn operator_name(&mut self) -> Parsed<Name> {
        let start = self.advance().span;
        if self.peek(0).kind != TokenKind::Punctuation {
            return self.refuse("conversion operators");
        }
        let mut text = format!("operator{}", self.advance().text);
        if text.ends_with(['(', '[']) {
            text += &self.advance().text;
        }
        Ok(Name { text: text.into(), span: self.span_since(start) })
    }

    /// Items between `<` and `>`, with commas between them.
    pub(super) fn angled<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("<")?;
        let outer = std::mem::replace(&mut self.in_template_arguments, true);
        let mut items = Vec::new();
        while !self.close_angle() {
            if !items.is_empty() && !self.eat(",") {
                return self.unexpected("`,` or `>`");
            }
            items.push(self.nested(item)?);
        }
        self.in_template_arguments = outer;
        Ok(items)
    }

    fn close_angle(&mut self) -> bool {
        if !self.sees(">>") {
            return self.eat(">");
        }
        if self.is_half_closed {
            self.advance();
        }
        self.is_half_closed = !self.is_half_closed;
        true
    }

    pub(super) fn template_argument(&mut self) -> Parsed<TemplateArgument> {
        let ends_argument = |end| matches!(&*self.peek(end).text, "," | ">" | ">>" | ")");
        let is_half_closed = self.skip_type(0).is_none() && self.names.is_type(&self.peek(0).text);
        if self.skip_type(0).is_some_and(ends_argument) || is_half_closed {
            self.type_name().map(TemplateArgument::Type)
        } else {
            self.conditional().map(TemplateArgument::Value)
        }
    }

    /// How far ahead the token is that follows a type at `ahead`, if one could be there.
    pub(super) fn skip_type(&self, mut ahead: usize) -> Option<usize> {
        while self.modifier_at(ahead).is_some() && ahead < MAX_LOOKAHEAD {
            ahead += 1;
        }
        ahead += usize::from(self.peek(ahead).is("struct"));
        ahead += 2 * usize::from(self.is_pair(ahead, ":", ":"));
        ahead += 2 * usize::from(self.is_dotted_namespace(ahead));
        let is_known = loop {
            ahead += usize::from(self.peek(ahead).is("template"));
            if !self.is_identifier(ahead) || ahead > MAX_LOOKAHEAD {
                return None;
            }
            let is_known = self.names.is_type(&self.peek(ahead).text);
            ahead += 1;
            if self.peek(ahead).is("<") {
                ahead = self.skip_angles(ahead)?;
            }
            if !self.is_pair(ahead, ":", ":") {
                break is_known;
            }
            ahead += 2;
        };
        while is_known && self.is_slang() && self.peek(ahead).is("*") && ahead < MAX_LOOKAHEAD {
            ahead += 1;
        }
        while is_known && self.peek(ahead).is("[") {
            let close = (ahead..MAX_LOOKAHEAD).find(|&at| self.peek(at).is("]"))?;
            ahead = close + 1;
        }
        Some(ahead)
    }

    /// The same for `< ... >`.
    pub(super) fn skip_angles(&self, start: usize) -> Option<usize> {
        if !self.peek(start).is("<") {
            return None;
        }
        let mut angles = 0usize;
        let mut brackets = 0usize;
        for ahead in start..MAX_LOOKAHEAD {
            match &*self.peek(ahead).text {
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets = brackets.checked_sub(1)?,
                ";" | "{" | "}" => return None,
                _ if brackets > 0 => {}
                "<" => angles += 1,
                ">" => angles -= 1,
                ">>" => angles = angles.checked_sub(2)?,
                _ => {}
            }
            if angles == 0 {
                return Some(ahead + 1);
            }
        }
        None
    }
}
