//! Reads Mesa's last NIR, as far as is needed to follow values back to the shader's arguments.
//!
//! Our own reader of NIR does not serve, since this NIR is full of the driver's intrinsics.

use std::collections::BTreeMap;

/// No chain of copies or of address arithmetic that Mesa leaves is longer.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub value: u32,
    /// Such as `xy`; empty for the whole value.
    pub swizzle: &'a str,
    /// All that follows it on its line.
    rest: &'a str,
}

impl Operand<'_> {
    /// Whether it is the source of a texture instruction that has this role.
    pub fn has_role(&self, role: &str) -> bool {
        let label = self.rest.split(',').next().unwrap_or_default();
        label.split(['(', ')']).any(|word| word == role)
    }
}

pub struct Instruction<'a> {
    pub value: Option<u32>,
    /// The size of one component of the result.
    pub bits: u32,
    pub components: u32,
    /// Without an intrinsic's `@`, and without flags.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
    /// The variable that an input was in the source.
    pub name: Option<&'a str>,
    /// All after the opcode.
    rest: &'a str,
}

/// A number in decimal, or in hexadecimal after `0x`.
fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn operand(after_percent: &str) -> Option<Operand<'_>> {
    let is_end = |letter: char| !letter.is_ascii_alphanumeric() && letter != '.';
    let (word, rest) =
        after_percent.split_at(after_percent.find(is_end).unwrap_or(after_percent.len()));
    let (value, swizzle) = word.split_once('.').unwrap_or((word, ""));
    Some(Operand { value: value.parse().ok()?, swizzle, rest })
}

impl<'a> Instruction<'a> {
    /// From a line such as `div 32x2 %7 = @load_input (%6 (0x0)) (base=1)  // uv`.
    fn read(line: &'a str) -> Option<Self> {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let code = code.trim();
        let has_no_result = code.starts_with('@') || code.starts_with("if ");
        let (result, operation) = if has_no_result { ("", code) } else { code.split_once(" = ")? };
        let mut result = result.split_whitespace().rev();
        let value = result.next().and_then(|word| word.strip_prefix('%')?.parse().ok());
        let shape = result.next().unwrap_or_default();
        let (bits, components) = shape.split_once('x').unwrap_or((shape, "1"));
        let (word, rest) = operation.split_once(' ').unwrap_or((operation, ""));
        // A texture instruction has its type in front, as in `(float32)tex`.
        let opcode = word.rsplit([')', '@']).next()?.split(['.', '!']).next()?;
        Some(Self {
            value,
            bits: bits.parse().unwrap_or(0),
            components: components.parse().unwrap_or(0),
            opcode,
            operands: rest.split('%').skip(1).filter_map(operand).collect(),
            name: Some(comment.trim()).filter(|name| !name.is_empty()),
            rest,
        })
    }

    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split([' ', ',', '(', ')']).filter(|word| !word.is_empty())
    }

    /// A constant operand of an intrinsic, such as `wrmask`.
    pub fn index(&self, key: &str) -> Option<&'a str> {
        self.words().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        number(self.index(key)?)
    }

    pub fn constant(&self) -> Option<u32> {
        number(self.words().next().filter(|_| self.opcode == "load_const")?)
    }
}

/// An offset of the form `constant + stride × something`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offset {
    pub constant: u32,
    /// 0 if all of it is constant.
    pub stride: u32,
}

pub struct NirDump<'a> {
    header: BTreeMap<&'a str, &'a str>,
    /// For each image with a format: its binding number, and the channels of the format. Mesa does
    /// not store the others.
    pub image_channels: Vec<(u32, u8)>,
    instructions: Vec<Instruction<'a>>,
    /// For each value, the index of the instruction that defines it.
    definitions: BTreeMap<u32, usize>,
}

/// From a line such as `decl_var image INTERP_MODE_NONE r32_uint uimage2D marks (~0, 0, 4)`.
fn image_channels(line: &str) -> Option<(u32, u8)> {
    let (declaration, place) = line.strip_prefix("decl_var image ")?.rsplit_once('(')?;
    let binding = number(place.split(')').next()?.rsplit(' ').next()?)?;
    let is_size = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit());
    let format = declaration.split(' ').find(|word| word.strip_prefix('r').is_some_and(is_size))?;
    let channels = format.split('_').next()?.matches(char::is_alphabetic).count();
    Some((binding, channels.min(4) as u8))
}

impl<'a> NirDump<'a> {
    pub fn read(text: &'a str) -> Self {
        let (header, body) = text.split_once("\nimpl ").unwrap_or((text, ""));
        let instructions: Vec<_> = body.lines().filter_map(Instruction::read).collect();
        let values = instructions.iter().enumerate();
        Self {
            header: header.lines().filter_map(|line| line.trim().split_once(": ")).collect(),
            definitions: values.filter_map(|(index, it)| Some((it.value?, index))).collect(),
            image_channels: header.lines().filter_map(image_channels).collect(),
            instructions,
        }
    }

    pub fn has_header(&self, key: &str) -> bool {
        self.header.contains_key(key)
    }

    /// The numbers on a line of the header. Mesa leaves out a line whose number is zero.
    pub fn header_numbers(&self, key: &str) -> Vec<u32> {
        let value = self.header.get(key).copied().unwrap_or_default();
        value.split([',', ' ']).filter_map(number).collect()
    }

    pub fn header_number(&self, key: &str) -> u32 {
        self.header_numbers(key).first().copied().unwrap_or(0)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions.iter()
    }

    pub fn all(&self, opcode: &'static str) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions().filter(move |it| it.opcode == opcode)
    }

    /// The instruction that defines an operand of `user`.
    pub fn source(&self, user: &Instruction, operand: usize) -> Option<&Instruction<'a>> {
        let index = self.definitions.get(&user.operands.get(operand)?.value)?;
        Some(&self.instructions[*index])
    }

    /// Goes back along first operands, for as long as `passes_on` holds.
    pub fn trace_back<'s>(
        &'s self,
        mut instruction: &'s Instruction<'a>,
        passes_on: impl Fn(&Instruction) -> bool,
    ) -> Option<&'s Instruction<'a>> {
        for _ in 0..MAX_DEPTH {
            if !passes_on(instruction) {
                return Some(instruction);
            }
            instruction = self.source(instruction, 0)?;
        }
        None
    }

    /// Which of x, y and z are read of the vector that this intrinsic gives.
    pub fn axes_read(&self, opcode: &'static str) -> Vec<u8> {
        let values: std::collections::BTreeSet<u32> =
            self.all(opcode).filter_map(|it| it.value).collect();
        let operands = || self.instructions().flat_map(|it| &it.operands);
        let is_read = |letter| {
            let mut reads = operands().filter(|operand| values.contains(&operand.value));
            reads.any(|operand| operand.swizzle.is_empty() || operand.swizzle.contains(letter))
        };
        (0..).zip(['x', 'y', 'z']).filter(|&(_, letter)| is_read(letter)).map(|it| it.0).collect()
    }

    pub fn offset(&self, instruction: &Instruction) -> Offset {
        self.offset_within(instruction, MAX_DEPTH)
    }

    fn offset_within(&self, instruction: &Instruction, depth: u32) -> Offset {
        const UNKNOWN: Offset = Offset { constant: 0, stride: 1 };
        if let Some(constant) = instruction.constant() {
            return Offset { constant, stride: 0 };
        }
        let term = |operand| match self.source(instruction, operand) {
            Some(source) if depth > 0 => self.offset_within(source, depth - 1),
            _ => UNKNOWN,
        };
        let times = |offset: Offset, factor: u32| Offset {
            constant: offset.constant.wrapping_mul(factor),
            stride: offset.stride.wrapping_mul(factor),
        };
        if !matches!(instruction.opcode, "iadd" | "ishl" | "imul") {
            return UNKNOWN;
        }
        match (instruction.opcode, term(0), term(1)) {
            ("iadd", first, second) if first.stride == 0 || second.stride == 0 => Offset {
                constant: first.constant.wrapping_add(second.constant),
                stride: first.stride.max(second.stride),
            },
            ("ishl", offset, Offset { constant, stride: 0 }) => times(offset, 1 << (constant % 32)),
            ("imul", offset, Offset { constant, stride: 0 })
            | ("imul", Offset { constant, stride: 0 }, offset) => times(offset, constant),
            _ => UNKNOWN,
        }
    }
}
