//! Reads one instruction.

use rustc_hash::FxHashMap;

use super::super::{fields, names};
use super::cursor::{Cursor, Parsed};
use super::declarations::{Declarations, look_up, shape};
use crate::{
    AluOp, BaseType, Deref, Dim, Indices, Intrinsic, Op, Shape, Src, Tex, TexOp, TexSrc, Value,
};

/// The values of a function, by their numbers in the text.
pub type Values = FxHashMap<u32, (Value, Shape)>;

pub fn skip_divergence(cursor: &mut Cursor) {
    let _ = cursor.eat_name("div") || cursor.eat_name("con");
}

/// `32x4 %7 =`, if the line starts like that.
pub fn definition(cursor: &mut Cursor) -> Parsed<Option<(u32, Shape)>> {
    skip_divergence(cursor);
    let Some(shape) = shape(cursor) else { return Ok(None) };
    cursor.expect("%")?;
    let number = cursor.value("a value's number")?;
    cursor.expect("=").map(|()| Some((number, shape)))
}

pub fn src(cursor: &mut Cursor, values: &Values) -> Parsed<Src> {
    cursor.expect("%")?;
    let number: u32 = cursor.value("a value's number")?;
    let &(value, shape) = values.get(&number).ok_or_else(|| format!("%{number} is not defined"))?;
    let mut src = Src::new(value, shape.components);
    if cursor.eat(".") {
        let (letters, known) = (
            cursor.take_while(|c| c.is_ascii_alphabetic()),
            names::channel_letters(shape.components),
        );
        let channel = |letter| {
            known
                .find(letter)
                .map(|channel| channel as u8)
                .filter(|channel| *channel < shape.components)
        };
        let channels = letters
            .chars()
            .map(channel)
            .collect::<Option<Vec<u8>>>()
            .filter(|all| (1..=4).contains(&all.len()));
        let channels =
            channels.ok_or_else(|| format!("%{number} has no components `{letters}`"))?;
        src = Src {
            value,
            swizzle: std::array::from_fn(|index| channels.get(index).copied().unwrap_or(0)),
            components: channels.len() as u8,
        };
    }
    // A constant's value follows its name, for the reader only.
    let mut ahead = *cursor;
    let starts =
        ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "-", "true", "false", "inf", "NaN"];
    if ahead.eat("(") && starts.iter().any(|start| ahead.is_at(start)) {
        ahead.take_while(|c| c != ')');
        ahead.expect(")")?;
        *cursor = ahead;
    }
    Ok(src)
}

pub struct InstrParser<'p, 'a> {
    pub cursor: &'p mut Cursor<'a>,
    pub values: &'p Values,
    pub declarations: &'p Declarations<'a>,
    pub srcs: Vec<Src>,
    pub exact: bool,
}

impl InstrParser<'_, '_> {
    fn src(&mut self, before: &str, after: &str) -> Parsed<()> {
        self.cursor.expect(before)?;
        self.srcs.push(src(self.cursor, self.values)?);
        self.cursor.expect(after)
    }

    fn src_list(&mut self, close: &str) -> Parsed<()> {
        self.srcs = self.cursor.list(close, |cursor| src(cursor, self.values))?;
        Ok(())
    }

    fn variable(&mut self) -> Parsed<crate::VarId> {
        self.cursor.expect("&")?;
        look_up(&self.declarations.variables, self.cursor.name())
    }

    /// Everything after the `=`, but for phis.
    pub fn operation(&mut self, shape: Shape) -> Parsed<Op> {
        if self.cursor.eat("@") {
            return self.intrinsic();
        }
        Ok(match self.cursor.name() {
            "load_const" => self.constant(shape)?,
            "undefined" => Op::Undef,
            "deref_var" => Op::Deref(Deref::Var(self.variable()?)),
            "deref_cast" => (Op::Deref(Deref::Cast(self.variable()?)), self.src("at", "")?).0,
            "deref_array" => self
                .src("&(*", ")")
                .and_then(|()| self.src("[", "]"))
                .map(|()| Op::Deref(Deref::Array))?,
            "deref_struct" => {
                self.src("&", "->")?;
                let field =
                    self.cursor.name().rsplit('#').next().and_then(|number| number.parse().ok());
                Op::Deref(Deref::Struct(field.ok_or("a field's name ends in `#` and its number")?))
            }
            "call" => {
                (
                    Op::Call(look_up(&self.declarations.functions, self.cursor.name())?),
                    self.src_list("")?,
                )
                    .0
            }
            name => match (AluOp::from_name(name), name.parse()) {
                (Some(op), _) => {
                    self.exact = self.cursor.eat("!");
                    self.src_list("").map(|()| Op::Alu(op))?
                }
                (None, Ok(op)) => self.tex(op)?,
                (None, Err(_)) => return Err(format!("there is no instruction `{name}`")),
            },
        })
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
        let known: Vec<_> =
            intrinsic.info().indices.iter().flat_map(|kind| fields::of_index(*kind)).collect();
        let mut indices = Indices::default();
        self.cursor.fields(&known, &mut indices).map(|()| Op::Intrinsic(intrinsic, indices))
    }

    fn tex(&mut self, op: TexOp) -> Parsed<Op> {
        let mut srcs = self.cursor.list("", |cursor| {
            let src = src(cursor, self.values)?;
            cursor.expect("(")?;
            let role: TexSrc = cursor.value("a source's role, such as `coord`")?;
            cursor.expect(")").map(|()| (role, src))
        })?;
        srcs.sort();
        let src_mask = srcs.iter().fold(0, |mask, (role, _)| mask | 1 << *role as u16);
        let mut tex = Tex { src_mask, ..Tex::new(op, Dim::SubpassMs, false, BaseType::Float) };
        self.srcs = srcs.into_iter().map(|(_, src)| src).collect();
        self.cursor.fields(&fields::TEX.iter().collect::<Vec<_>>(), &mut tex).map(|()| Op::Tex(tex))
    }
}
