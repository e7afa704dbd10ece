//! A decoded program, and where each of its instructions goes next.

use core_listing::Line;
use gcn_isa::hazard::Access;
use gcn_isa::{Action, Chip, Instruction, Opcode, Operand};

pub struct Code {
    pub(crate) chip: &'static Chip,
    pub(crate) wave_size: u32,
    /// In the order of their addresses.
    pub(crate) items: Vec<Item>,
}

/// What stands at one address of the code.
#[derive(Clone)]
pub(crate) struct Item {
    pub address: u32,
    pub content: Content,
    /// The byte address that it branches to, if that is known.
    pub target: Option<u32>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Single(Instruction),
    /// VOPD: two instructions that issue as one.
    Dual(Box<[Instruction; 2]>),
    /// A word that is no instruction. The words after it may be its operands, so they mean nothing
    /// either.
    UnknownWord(u32),
    /// A line of a log that could not be decoded. The next line is an instruction again.
    UnknownLine(String),
}

impl Content {
    /// What `words` starts with, and how many words that is.
    pub fn decode(words: &[u32], chip: &Chip, wave_size: u32) -> Option<(Content, usize)> {
        if let Ok((instruction, length)) = gcn_isa::decode(words, chip, wave_size) {
            return Some((Content::Single(instruction), length));
        }
        let (halves, length) = gcn_isa::decode_dual(words, chip).filter(|_| wave_size == 32)?;
        Some((Content::Dual(Box::new(halves)), length))
    }

    pub fn single(&self) -> Option<&Instruction> {
        if let Content::Single(instruction) = self { Some(instruction) } else { None }
    }

    pub fn access(&self, chip: &Chip) -> Option<Access> {
        match self {
            Content::Single(instruction) => Some(Access::of(instruction, chip)),
            Content::Dual(halves) => {
                Some(Access::of(&halves[0], chip).paired_with(Access::of(&halves[1], chip)))
            }
            Content::UnknownWord(_) | Content::UnknownLine(_) => None,
        }
    }

    pub fn text(&self, chip: &Chip) -> String {
        let mut line = Line::default();
        match self {
            Content::Single(instruction) => gcn_isa::print(instruction, chip, None, &mut line),
            Content::Dual(halves) => gcn_isa::print_dual(halves, chip, &mut line),
            Content::UnknownWord(word) => return format!(".long {word:#010x}"),
            Content::UnknownLine(text) => return text.clone(),
        }
        line.text
    }
}

impl Item {
    pub fn new(address: u32, content: Content) -> Item {
        let mut item = Item { address, content, target: None };
        if let Some(branch) = item.content.single().filter(|_| item.is_branch()) {
            // The distance is in words, from the next instruction.
            item.target = address.checked_add_signed(4 + 4 * i32::from(branch.imm() as i16));
        }
        item
    }

    pub fn is_branch(&self) -> bool {
        self.opcode().is_some_and(|opcode| opcode.info().action == Action::Branch)
    }

    pub fn opcode(&self) -> Option<Opcode> {
        self.content.single().map(|instruction| instruction.opcode)
    }
}

impl Code {
    /// The program starts at the first word. Constant data may follow it, since no path leads
    /// there.
    pub fn from_words(words: &[u32], chip: &'static Chip, wave_size: u32) -> Code {
        let mut items = Vec::new();
        let mut next = 0;
        while next < words.len() {
            let decoded = Content::decode(&words[next..], chip, wave_size);
            let (content, length) = decoded.unwrap_or((Content::UnknownWord(words[next]), 1));
            items.push(Item::new(4 * next as u32, content));
            next += length;
        }
        Code::new(items, chip, wave_size)
    }

    pub(crate) fn new(mut items: Vec<Item>, chip: &'static Chip, wave_size: u32) -> Code {
        // A long jump is four instructions, and the last gets the target.
        for last in 3..items.len() {
            if let Some(target) = long_jump_target(&items[last - 3..=last]) {
                items[last].target = Some(target);
            }
        }
        Code { chip, wave_size, items }
    }

    /// The index of the item that starts at `address`.
    pub(crate) fn index_at(&self, address: u32) -> Option<usize> {
        let index = self.items.partition_point(|item| item.address < address);
        (self.items.get(index)?.address == address).then_some(index)
    }
}

/// A branch beyond the reach of `s_branch` adds a distance to the program counter:
///
/// ```text
/// s_getpc_b64 s[0:1]
/// s_add_u32 s0, s0, distance
/// s_addc_u32 s1, s1, sign
/// s_setpc_b64 s[0:1]
/// ```
fn long_jump_target(items: &[Item]) -> Option<u32> {
    let find =
        |index: usize, opcode| items[index].content.single().filter(|found| found.opcode == opcode);
    let jump = find(3, Opcode::s_setpc_b64)?;
    let counter = find(0, Opcode::s_getpc_b64)?.def(0);
    let add = find(1, Opcode::s_add_u32)?;
    find(2, Opcode::s_addc_u32)?;
    let Operand::Literal(distance) = add.src(1) else { return None };
    let is_one_address =
        jump.src(0) == counter && add.def(0).reg() == counter.reg() && add.src(0) == add.def(0);
    is_one_address.then(|| items[1].address.wrapping_add(distance))
}
