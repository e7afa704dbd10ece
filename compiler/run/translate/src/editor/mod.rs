//! A SPIR-V module that is being rewritten: look-ups by id, and ways to add to it.
//!
//! The compiler has read the module before, so its ids are known to be defined.

mod code;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

const MATH_LIBRARY: &str = "GLSL.std.450";

/// What a decoration is attached to: an id, or a member of a struct type.
pub type Subject = (Word, Option<u32>);

pub struct Editor {
    pub module: Module,
    /// The id of GLSL.std.450.
    pub math_library: Word,
    /// The function that is being rewritten. Its type is that of its result.
    pub function: Word,
    /// Types, constants and global variables.
    globals: FxHashMap<Word, Instruction>,
    /// The id of each type and constant, by its declaration without that id.
    interned: FxHashMap<Instruction, Word>,
    value_types: FxHashMap<Word, Word>,
    /// These two are the original module's, and are not written again. So naga lays out every type
    /// its own way, and none of the user's text gets into the result.
    decorations: FxHashMap<(Subject, Decoration), Vec<Operand>>,
    names: FxHashMap<Word, String>,
    /// The block that is being written.
    code: Vec<Instruction>,
    next_id: Word,
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

/// The id or the number that an operand holds, and else 0, which is no id.
pub fn word(inst: &Instruction, index: usize) -> Word {
    match inst.operands.get(index) {
        Some(&Operand::LiteralBit32(number) | &Operand::LiteralExtInstInteger(number)) => number,
        Some(operand) => operand.id_ref_any().unwrap_or(0),
        None => 0,
    }
}

pub fn result(inst: &Instruction) -> Word {
    inst.result_id.unwrap_or(0)
}

pub fn result_type(inst: &Instruction) -> Word {
    inst.result_type.unwrap_or(0)
}

impl Editor {
    pub fn new(mut module: Module) -> Self {
        let mut decorations = FxHashMap::default();
        for inst in std::mem::take(&mut module.annotations) {
            let member = (inst.class.opcode == Op::MemberDecorate).then(|| word(&inst, 1));
            let after_subject = &inst.operands[1 + usize::from(member.is_some())..];
            if let [Operand::Decoration(kind), values @ ..] = after_subject {
                decorations.insert(((word(&inst, 0), member), *kind), values.to_vec());
            }
        }
        let mut names = FxHashMap::default();
        for inst in std::mem::take(&mut module.debug_names) {
            if let [Operand::IdRef(id), Operand::LiteralString(name)] = &inst.operands[..] {
                names.insert(*id, name.clone());
            }
        }
        let typed = |inst: &Instruction| inst.result_id.zip(inst.result_type);
        let mut editor = Self {
            math_library: 0,
            function: 0,
            globals: FxHashMap::default(),
            interned: FxHashMap::default(),
            value_types: module.all_inst_iter().filter_map(typed).collect(),
            decorations,
            names,
            code: Vec::new(),
            next_id: module.all_inst_iter().map(result).max().unwrap_or(0) + 1,
            module,
        };
        editor.math_library = editor.import_math_library();
        editor
    }

    fn import_math_library(&mut self) -> Word {
        let name = vec![Operand::from(MATH_LIBRARY)];
        let imported = self.module.ext_inst_imports.iter().find(|inst| inst.operands == name);
        imported.map(result).unwrap_or_else(|| {
            let id = self.new_id();
            let import = Instruction::new(Op::ExtInstImport, None, Some(id), name);
            self.module.ext_inst_imports.push(import);
            id
        })
    }

    pub fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn name(&self, id: Word) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    /// The operands of one of the original module's decorations.
    pub fn decoration(&self, subject: Subject, kind: Decoration) -> Option<&[Operand]> {
        self.decorations.get(&(subject, kind)).map(Vec::as_slice)
    }

    pub fn decorated_number(&self, subject: Subject, kind: Decoration) -> Option<u32> {
        match self.decoration(subject, kind)? {
            &[Operand::LiteralBit32(number)] => Some(number),
            _ => None,
        }
    }

    pub fn decorate(&mut self, id: Word, kind: Decoration, value: Option<Operand>) {
        let operands = [Operand::IdRef(id), kind.into()].into_iter().chain(value).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    /// Takes all types, constants and global variables out, to be declared again.
    pub fn take_globals(&mut self) -> Vec<Instruction> {
        self.interned.clear();
        std::mem::take(&mut self.module.types_global_values)
    }

    /// Adds a type, a constant or a global variable after all others.
    pub fn declare(&mut self, inst: Instruction) {
        let id = result(&inst);
        self.interned.entry(Instruction { result_id: None, ..inst.clone() }).or_insert(id);
        self.value_types.extend(inst.result_type.map(|ty| (id, ty)));
        self.globals.insert(id, inst.clone());
        self.module.types_global_values.push(inst);
    }

    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let inst = Instruction::new(op, ty, None, operands);
        self.interned.get(&inst).copied().unwrap_or_else(|| {
            let id = self.new_id();
            self.declare(Instruction { result_id: Some(id), ..inst });
            id
        })
    }

    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id)
    }

    /// The instruction that declares a type, such as `TypeVector`.
    pub fn kind(&self, ty: Word) -> Op {
        self.global(ty).map_or(Op::Nop, |inst| inst.class.opcode)
    }

    /// An operand of a type's declaration.
    pub fn parameter(&self, ty: Word, index: usize) -> Word {
        self.global(ty).map_or(0, |inst| word(inst, index))
    }

    pub fn type_of(&self, value: Word) -> Word {
        self.value_types.get(&value).copied().unwrap_or(0)
    }

    pub fn pointee_of(&self, pointer: Word) -> Word {
        self.parameter(self.type_of(pointer), 1)
    }

    /// `None` for all but global variables.
    pub fn storage_class(&self, id: Word) -> Option<StorageClass> {
        let variable = self.global(id).filter(|inst| inst.class.opcode == Op::Variable)?;
        Some(variable.operands[0].unwrap_storage_class())
    }

    pub fn constant_value(&self, id: Word) -> Option<u32> {
        let inst = self.global(id)?;
        matches!(inst.class.opcode, Op::Constant | Op::ConstantNull).then(|| word(inst, 0))
    }

    /// The types of a composite's components, columns, elements or members. A scalar has none.
    pub fn children(&self, ty: Word) -> Vec<Word> {
        let Some(inst) = self.global(ty) else { return Vec::new() };
        let count = match inst.class.opcode {
            Op::TypeStruct => {
                return inst.operands.iter().filter_map(Operand::id_ref_any).collect();
            }
            Op::TypeVector | Op::TypeMatrix => word(inst, 1),
            Op::TypeArray => self.constant_value(word(inst, 1)).unwrap_or(0),
            _ => 0,
        };
        vec![word(inst, 0); count as usize]
    }

    /// The type of a scalar, or of a vector's components, and how many there are.
    pub fn components(&self, ty: Word) -> (Word, u32) {
        match self.kind(ty) {
            Op::TypeVector => (self.parameter(ty, 0), self.parameter(ty, 1)),
            _ => (ty, 1),
        }
    }

    pub fn without_arrays(&self, mut ty: Word) -> Word {
        while matches!(self.kind(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.parameter(ty, 0);
        }
        ty
    }

    pub fn void(&mut self) -> Word {
        self.intern(Op::TypeVoid, None, Vec::new())
    }

    pub fn boolean(&mut self) -> Word {
        self.intern(Op::TypeBool, None, Vec::new())
    }

    pub fn uint(&mut self) -> Word {
        self.intern(Op::TypeInt, None, vec![32u32.into(), 0u32.into()])
    }

    pub fn int(&mut self) -> Word {
        self.intern(Op::TypeInt, None, vec![32u32.into(), 1u32.into()])
    }

    pub fn float(&mut self) -> Word {
        self.intern(Op::TypeFloat, None, vec![32u32.into()])
    }

    /// With one component it is the scalar itself.
    pub fn vector(&mut self, scalar: Word, count: u32) -> Word {
        if count == 1 {
            return scalar;
        }
        self.intern(Op::TypeVector, None, vec![Operand::IdRef(scalar), count.into()])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    /// A scalar, or a vector that has these bits in every component.
    pub fn constant(&mut self, ty: Word, bits: u32) -> Word {
        let (scalar, count) = self.components(ty);
        let one = self.intern(Op::Constant, Some(scalar), vec![bits.into()]);
        if count == 1 {
            return one;
        }
        self.intern(Op::ConstantComposite, Some(ty), ids(&vec![one; count as usize]))
    }

    pub fn uint_constant(&mut self, value: u32) -> Word {
        let ty = self.uint();
        self.constant(ty, value)
    }

    pub fn float_constant(&mut self, value: f32) -> Word {
        let ty = self.float();
        self.constant(ty, value.to_bits())
    }

    pub fn zero(&mut self, ty: Word) -> Word {
        self.intern(Op::ConstantNull, Some(ty), Vec::new())
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Word) -> Word {
        let ty = self.pointer(class, pointee);
        let id = self.new_id();
        self.declare(Instruction::new(Op::Variable, Some(ty), Some(id), vec![class.into()]));
        id
    }
}
