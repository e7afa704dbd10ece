//! Prints instructions. A dump is wanted most when the IR is broken, so what cannot be looked up
//! prints as `?`.

use std::fmt::{self, Display};

use core_listing::{Line, TokenKind};
use itertools::Itertools;
use strum::EnumMessage;

use super::print::{Printer, print_fields};
use super::values::Text;
use super::{fields, names};
use crate::{
    BaseType, Deref, Indices, Instr, Intrinsic, Op, Shape, Src, Tex, Type, Value, VarId, eval,
};

/// The width of `32x4  %123 = `.
const DEFINITION_WIDTH: usize = 14;

/// Such as `32` or `32x4`.
impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.components {
            1 => write!(f, "{}", self.bits),
            components => write!(f, "{}x{components}", self.bits),
        }
    }
}

/// Whether six decimals show it well. Read as a float, the bits of a small integer do not pass.
fn has_plain_digits(float: f64) -> bool {
    float == 0.0 || (f64::from(1e-6_f32)..1e9).contains(&float.abs())
}

/// A constant as a float if it is used as one, or else in hexadecimal.
fn constant_text(value: u64, bits: u8, ty: Option<BaseType>) -> String {
    match (bits, ty) {
        (1, _) => (value != 0).to_string(),
        (16 | 32, Some(BaseType::Float)) => format!("{:.6}", eval::to_float(value, bits)),
        (64, Some(BaseType::Float)) if has_plain_digits(f64::from_bits(value)) => {
            format!("{:.6}", f64::from_bits(value))
        }
        _ => format!("{value:#x}"),
    }
}

/// The exact bits, then what they most likely mean.
fn constant_definition(value: u64, bits: u8) -> String {
    let float = eval::to_double(value, bits);
    let signed = eval::to_signed(value, bits);
    let digits = usize::from(bits / 4);
    match bits {
        1 => (value != 0).to_string(),
        16 | 32 | 64 if float != 0.0 && has_plain_digits(float) => {
            format!("0x{value:0digits$x} = {float:.6}")
        }
        _ if (0..10).contains(&signed) => format!("0x{value:0digits$x}"),
        _ => format!("0x{value:0digits$x} = {signed}"),
    }
}

impl Printer<'_> {
    /// A value's name, its swizzle unless that is the plain one, and its value if it is a constant.
    /// `ty` is what the reader takes the bits for.
    pub fn src(&self, line: &mut Line, src: Src, ty: Option<BaseType>) {
        line.token(TokenKind::Use(src.value.0), format_args!("%{}", src.value.0));
        let Some(instr) = self.func.instrs.get(src.value.index()) else { return };
        if src != Src::new(src.value, instr.shape.components) || instr.shape.components > 4 {
            let letters = names::channel_letters(instr.shape.components);
            let letter = |&channel: &u8| letters.chars().nth(channel.into()).unwrap_or('?');
            line.plain(".").plain(src.channels().iter().map(letter).collect::<String>());
        }
        if let Op::Const(values) = instr.op {
            let text = |&channel: &u8| {
                constant_text(values[usize::from(channel % 4)], instr.shape.bits, ty)
            };
            let texts = src.channels().iter().map(text).join(", ");
            line.plain(" (").token(TokenKind::Constant, texts).plain(")");
        }
    }

    fn srcs(&self, line: &mut Line, srcs: &[Src], type_of: impl Fn(usize) -> Option<BaseType>) {
        for (position, src) in srcs.iter().enumerate() {
            self.src(line.plain(if position == 0 { "" } else { ", " }), *src, type_of(position));
        }
    }

    /// A line up to the opcode.
    fn definition(&mut self, value: Value) -> Line {
        let instr = &self.func[value];
        let mut line = self.start_line(Some(instr.id));
        let analysed = self.shader.info.divergence_analysis_run;
        let opcode_column =
            line.text.len() + DEFINITION_WIDTH + if analysed { "div ".len() } else { 0 };
        if instr.shape == Shape::NONE {
            line.pad_to(opcode_column);
            return line;
        }
        self.divergence(&mut line, instr.divergent);
        let digits = value.0.checked_ilog10().unwrap_or(0) as usize + 1;
        line.token(TokenKind::Type, instr.shape).plain(" ");
        line.pad_to(opcode_column - digits - "% = ".len());
        line.token(TokenKind::Def(value.0), format_args!("%{}", value.0)).plain(" = ");
        line.note = (analysed && instr.divergent).then(|| self.why_divergent(instr));
        line
    }

    fn why_divergent(&self, instr: &Instr) -> String {
        match (instr.srcs.iter().find(|src| self.func[src.value].divergent), instr.op) {
            (Some(src), _) => format!("Divergent because %{} is.", src.value.0),
            (None, Op::Phi) => {
                "Divergent because lanes come by different paths, or with divergent values."
                    .to_owned()
            }
            (None, Op::Intrinsic(intrinsic, _)) => {
                format!("Divergent because each lane has its own {}.", intrinsic.name())
            }
            (None, _) => "Divergent because each lane computes its own.".to_owned(),
        }
    }

    fn opcode(&mut self, line: &mut Line, name: &str, about: &'static str) {
        line.token(TokenKind::Opcode, name);
        self.listing.explain(name, about);
    }

    /// `preds` has, for each block that leads here, the values for all the phis.
    pub fn phi(&mut self, phi: Value, position: usize, preds: &[(u32, &[Src])]) {
        let mut line = self.definition(phi);
        let about = "Takes the value that belongs to the block that control came from.";
        self.opcode(&mut line, "phi", about);
        for (index, (pred, args)) in preds.iter().enumerate() {
            line.plain(if index == 0 { " " } else { ", " });
            line.token(TokenKind::Block(*pred), format_args!("b{pred}")).plain(": ");
            if let Some(arg) = args.get(position) {
                self.src(&mut line, *arg, None);
            }
        }
        self.listing.push(line);
    }

    pub fn instr(&mut self, value: Value) {
        let mut line = self.definition(value);
        let instr = &self.func[value];
        match instr.op {
            Op::Const(values) => {
                self.opcode(&mut line, "load_const", "A constant.");
                let values = values.iter().take(instr.shape.components.into());
                let texts =
                    values.map(|value| constant_definition(*value, instr.shape.bits)).join(", ");
                line.plain(" (").token(TokenKind::Constant, texts).plain(")");
            }
            Op::Undef | Op::Phi => {
                self.opcode(&mut line, "undefined", "A value that was never set: any bits will do.")
            }
            Op::Alu(op) => {
                self.opcode(&mut line, op.name(), op.info().about);
                line.plain(if instr.exact { "! " } else { " " });
                if !instr.preserve.is_empty() {
                    line.token(TokenKind::Modifier, format!("[{}]", instr.preserve.show()));
                    line.plain(" ");
                }
                self.srcs(&mut line, &instr.srcs, |position| {
                    op.info().inputs.get(position).map(|input| input.base)
                });
            }
            Op::Intrinsic(intrinsic, indices) => {
                self.intrinsic(&mut line, instr, intrinsic, &indices)
            }
            Op::Tex(tex) => self.tex(&mut line, instr, &tex),
            Op::Deref(deref) => self.deref(&mut line, value, deref),
            Op::Call(callee) => {
                let about = "Calls a function. Results come back through pointers.";
                self.opcode(&mut line, "call", about);
                let name = self.names.functions.get(callee).map_or("?", String::as_str);
                line.plain(" ").token(TokenKind::Name, name).plain(" ");
                self.srcs(&mut line, &instr.srcs, |_| None);
            }
        }
        self.listing.push(line);
    }

    fn intrinsic(
        &mut self,
        line: &mut Line,
        instr: &Instr,
        intrinsic: Intrinsic,
        indices: &Indices,
    ) {
        let info = intrinsic.info();
        self.opcode(line, &format!("@{}", info.name), info.about);
        if !instr.srcs.is_empty() {
            self.srcs(line.plain(" ("), &instr.srcs, |_| None);
            line.plain(")");
        }
        let fields = fields::of_intrinsic(intrinsic);
        print_fields(line, fields.map(|field| (field.key, (field.show)(indices))).collect());
    }

    fn tex(&mut self, line: &mut Line, instr: &Instr, tex: &Tex) {
        self.opcode(line, tex.op.into(), tex.op.get_documentation().unwrap_or_default());
        for (position, (role, src)) in tex.roles().zip(&instr.srcs).enumerate() {
            self.src(line.plain(if position == 0 { " " } else { ", " }), *src, None);
            line.plain(" (").token(TokenKind::Modifier, <&str>::from(role)).plain(")");
        }
        print_fields(line, fields::changed(fields::TEX, tex, &fields::default_tex(tex.op)));
    }

    fn deref(&mut self, line: &mut Line, value: Value, deref: Deref) {
        let srcs = &self.func[value].srcs;
        match deref {
            Deref::Var(var) => {
                self.opcode(line, "deref_var", "A pointer to a variable.");
                self.address_of(line, var);
            }
            Deref::Cast(var) => {
                self.opcode(line, "deref_cast", "A pointer to the memory at a 64-bit address.");
                self.address_of(line, var);
                self.src(line.plain(" at "), srcs[0], None);
            }
            Deref::Array => {
                let about = "A pointer to an element of an array, matrix or vector.";
                self.opcode(line, "deref_array", about);
                self.src(line.plain(" &(*"), srcs[0], None);
                self.src(line.plain(")["), srcs[1], None);
                line.plain("]");
            }
            Deref::Struct(index) => {
                self.opcode(line, "deref_struct", "A pointer to a field of a struct.");
                self.src(line.plain(" &"), srcs[0], None);
                let name = self.field_name(srcs[0].value, index).unwrap_or_default();
                line.plain("->").token(TokenKind::Name, names::identifier(&name));
                line.plain(format_args!("#{index}"));
            }
        }

        let variables = &self.shader.variables;
        if let Some(ty) = self.func.deref_type(variables, value) {
            let var = self.func.deref_variable(value).and_then(|var| variables.get(var));
            let mode = var.map_or("param", |var| var.mode.into());
            let comment = format!("// {mode} {}", self.names.of_type(&ty));
            line.plain("  ").token(TokenKind::Comment, comment);
        }
    }

    fn address_of(&self, line: &mut Line, var: VarId) {
        let name = self.names.variables.get(var).map_or("?", String::as_str);
        line.plain(" &").token(TokenKind::Name, name);
    }

    fn field_name(&self, parent: Value, index: u32) -> Option<String> {
        let Type::Struct(structure) = self.func.deref_type(&self.shader.variables, parent)? else {
            return None;
        };
        Some(structure.fields.get(index as usize)?.name.clone())
    }
}
