//! Reads one instruction.

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed};
use super::declarations::{Declarations, look_up, shape};
use crate::text::values::Text;
use crate::text::{fields, names};
use crate::{
    AluOp, Deref, Indices, Intrinsic, Op, Preserve, Shape, Src, Srcs, TexOp, TexSrc, Value, VarId,
};

/// The values of a function, by their numbers in the text.
pub type Values = FxHashMap<u32, (Value, Shape)>;

/// `32x4 %7 =`, if the line starts like that. A `div` or `con` at the start is skipped either way.
pub fn definition(cursor: &mut Cursor) -> Parsed<Option<(u32, Shape)>> {
    if !cursor.eat_name("div") {
        cursor.eat_name("con");
    }
    let Some(shape) = shape(cursor) else { return Ok(None) };
    cursor.expect("%")?;
    let number = cursor.value("a value's number")?;
    cursor.expect("=")?;
    Ok(Some((number, shape)))
}

/// `%7`, or with a swizzle `%7.zx`.
pub fn src(cursor: &mut Cursor, values: &Values) -> Parsed<Src> {
    cursor.expect("%")?;
    let number: u32 = cursor.value("a value's number")?;
    let &(value, shape) = values.get(&number).ok_or_else(|| format!("%{number} is not defined"))?;
    let mut src = Src::new(value, shape.components);
    if cursor.eat(".") {
        let letters = cursor.take_while(|c| c.is_ascii_alphabetic());
        let channels = swizzle(letters, shape.components)
            .ok_or_else(|| format!("%{number} has no components `{letters}`"))?;
        src = Src::swizzled(value, &channels);
    }
    skip_constant_value(cursor)?;
    Ok(src)
}

/// The one to four channels that letters name, in a value of so many components.
fn swizzle(letters: &str, components: u8) -> Option<Vec<u8>> {
    if !(1..=4).contains(&letters.len()) {
        return None;
    }
    let known = &names::channel_letters(components)[..components.into()];
    letters.chars().map(|letter| Some(known.find(letter)? as u8)).collect()
}

/// A constant's value follows its name in brackets, for the reader only. Other brackets can follow
/// a source too, but those start with a key or a role.
fn skip_constant_value(cursor: &mut Cursor) -> Parsed<()> {
    let starts =
        ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "-", "true", "false", "inf", "NaN"];
    let mut ahead = *cursor;
    if ahead.eat("(") && starts.iter().any(|start| ahead.is_at(start)) {
        ahead.take_while(|c| c != ')');
        ahead.expect(")")?;
        *cursor = ahead;
    }
    Ok(())
}

/// Reads an operation, and collects its sources and its marks on the way.
pub struct InstrParser<'p, 'a> {
    pub cursor: &'p mut Cursor<'a>,
    pub values: &'p Values,
    pub declarations: &'p Declarations<'a>,
    pub srcs: Srcs,
    pub exact: bool,
    pub preserve: Preserve,
}

impl InstrParser<'_, '_> {
    /// One source, between two tokens.
    fn src(&mut self, before: &str, after: &str) -> Parsed<()> {
        self.cursor.expect(before)?;
        self.srcs.push(src(self.cursor, self.values)?);
        self.cursor.expect(after)
    }

    fn src_list(&mut self, close: &str) -> Parsed<()> {
        self.srcs = self.cursor.list(close, |cursor| src(cursor, self.values))?.into();
        Ok(())
    }

    fn variable(&mut self) -> Parsed<VarId> {
        self.cursor.expect("&")?;
        look_up(&self.declarations.variables, self.cursor.name())
    }

    /// Everything after the `=`, but for phis.
    pub fn operation(&mut self, shape: Shape) -> Parsed<Op> {
        if self.cursor.eat("@") {
            return self.intrinsic();
        }
        let name = self.cursor.name();
        match name {
            "load_const" => self.constant(shape),
            "undefined" => Ok(Op::Undef),
            "deref_var" => Ok(Op::Deref(Deref::Var(self.variable()?))),
            "deref_cast" => {
                let pointee = self.variable()?;
                self.src("at", "")?;
                Ok(Op::Deref(Deref::Cast(pointee)))
            }
            "deref_array" => {
                self.src("&(*", ")")?;
                self.src("[", "]")?;
                Ok(Op::Deref(Deref::Array))
            }
            "deref_struct" => {
                self.src("&", "->")?;
                let number = self.cursor.name().rsplit('#').next().unwrap_or_default();
                let field = number.parse().or(Err("a field's name ends in `#` and its number"))?;
                Ok(Op::Deref(Deref::Struct(field)))
            }
            "call" => {
                let callee = look_up(&self.declarations.functions, self.cursor.name())?;
                self.src_list("")?;
                Ok(Op::Call(callee))
            }
            _ => match (AluOp::from_name(name), name.parse()) {
                (Some(op), _) => self.alu(op),
                (None, Ok(op)) => self.tex(op),
                (None, Err(_)) => Err(format!("there is no instruction `{name}`")),
            },
        }
    }

    fn alu(&mut self, op: AluOp) -> Parsed<Op> {
        self.exact = self.cursor.eat("!");
        if self.cursor.eat("[") {
            let Some(preserve) = Text::read(self.cursor.take_while(|c| c != ']')) else {
                return Err("expected `signed_zero`, `inf_nan` or both".to_owned());
            };
            self.preserve = preserve;
            self.cursor.expect("]")?;
        }
        self.src_list("")?;
        Ok(Op::Alu(op))
    }

    fn constant(&mut self, shape: Shape) -> Parsed<Op> {
        self.cursor.expect("(")?;
        let values = self.cursor.list(")", |cursor| cursor.constant(shape.bits.max(1)))?;
        if values.len() != usize::from(shape.components) {
            return Err(format!(
                "there are {} values for {} components",
                values.len(),
                shape.components
            ));
        }
        Ok(Op::Const(std::array::from_fn(|index| values.get(index).copied().unwrap_or(0))))
    }

    fn intrinsic(&mut self) -> Parsed<Op> {
        let name = self.cursor.name();
        let intrinsic =
            Intrinsic::from_name(name).ok_or_else(|| format!("there is no intrinsic `@{name}`"))?;
        if !intrinsic.info().srcs.is_empty() {
            self.cursor.expect("(")?;
            self.src_list(")")?;
        }
        let mut indices = Indices::default();
        self.cursor.fields(fields::of_intrinsic(intrinsic), &mut indices)?;
        Ok(Op::Intrinsic(intrinsic, indices))
    }

    fn tex(&mut self, op: TexOp) -> Parsed<Op> {
        let srcs = self.cursor.list("", |cursor| {
            let src = src(cursor, self.values)?;
            cursor.expect("(")?;
            let role: TexSrc = cursor.value("a source's role, such as `coord`")?;
            cursor.expect(")")?;
            Ok((role, src))
        })?;
        let mut tex = fields::default_tex(op);
        self.srcs = tex.arrange_srcs(&srcs);
        self.cursor.fields(fields::TEX.iter(), &mut tex)?;
        Ok(Op::Tex(tex))
    }
}
