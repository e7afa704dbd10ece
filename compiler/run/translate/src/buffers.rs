//! Makes every buffer an array of words, and every load from it arithmetic on offsets.
//!
//! SPIR-V can lay a block out in any way, but WGSL has one way and GLSL ES another, and neither has
//! push constants. Words can be read in all of them, so the GPU gets the very bytes that the
//! emulator gets.
//!
//! ```text
//! uniform Block { float weights[4]; vec2 size; };      uniform Words { uvec4 words[5]; };
//! size.y                                           =>  uintBitsToFloat(words[4].y)
//! ```

use core_pipeline::DataType;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use run_data::TranslationJob;
use rustc_hash::FxHashMap;

use crate::editor::{Editor, ids, result, result_type, word};
use crate::spacing::{Spacing, WORD_BYTES};
use crate::{Result, resources, textures};

/// An array of uniforms has elements of 16 bytes, so the words come in fours.
const WORDS_IN_ROW: u32 = 4;
const ROW_BYTES: u32 = WORDS_IN_ROW * WORD_BYTES;

/// A buffer's new variable.
#[derive(Clone, Copy)]
pub struct Words {
    variable: Word,
    class: StorageClass,
    bytes: u32,
}

/// What a pointer into a buffer points at.
#[derive(Clone)]
struct Place {
    words: Words,
    offset: u32,
    /// A value that is added to the offset, if an index is not constant.
    moved_by: Option<Word>,
    spacing: Spacing,
}

impl Words {
    pub fn declare(editor: &mut Editor, slot: u32, bytes: u32, is_storage: bool) -> Self {
        let uint = editor.uint();
        let row = editor.vector(uint, WORDS_IN_ROW);
        let (class, rows) = if is_storage {
            (StorageClass::StorageBuffer, editor.intern(Op::TypeRuntimeArray, None, ids(&[row])))
        } else {
            let length = editor.uint_constant(bytes.div_ceil(ROW_BYTES).max(1));
            (StorageClass::Uniform, editor.intern(Op::TypeArray, None, ids(&[row, length])))
        };
        let block = editor.intern(Op::TypeStruct, None, ids(&[rows]));
        let variable = resources::declare(editor, class, block, slot);
        editor.decorate(variable, Decoration::NonWritable, None);
        Self { variable, class, bytes }
    }

    /// The word at an offset. Past the end there are zeros, as in the emulator.
    pub fn read(self, editor: &mut Editor, offset: u32, moved_by: Option<Word>) -> Word {
        let uint = editor.uint();
        let zero = editor.uint_constant(0);
        let Some(moved_by) = moved_by else {
            if offset >= self.bytes {
                return zero;
            }
            let row = editor.uint_constant(offset / ROW_BYTES);
            let column = editor.uint_constant(offset % ROW_BYTES / WORD_BYTES);
            return self.read_at(editor, row, column);
        };
        let [offset, row_bytes, word_bytes, end] =
            [offset, ROW_BYTES, WORD_BYTES, self.bytes].map(|it| editor.uint_constant(it));
        let offset = editor.op(Op::IAdd, uint, &[moved_by, offset]);
        let row = editor.op(Op::UDiv, uint, &[offset, row_bytes]);
        let in_row = editor.op(Op::UMod, uint, &[offset, row_bytes]);
        let column = editor.op(Op::UDiv, uint, &[in_row, word_bytes]);
        let found = self.read_at(editor, row, column);
        let boolean = editor.boolean();
        let is_inside = editor.op(Op::ULessThan, boolean, &[offset, end]);
        editor.op(Op::Select, uint, &[is_inside, found, zero])
    }

    fn read_at(self, editor: &mut Editor, row: Word, column: Word) -> Word {
        let uint = editor.uint();
        let ty = editor.pointer(self.class, uint);
        let member = editor.uint_constant(0);
        let pointer = editor.op(Op::AccessChain, ty, &[self.variable, member, row, column]);
        editor.load(pointer)
    }
}

impl Place {
    fn part(&self, index: u32) -> Self {
        let (offset, spacing) = self.spacing.part(index);
        Self { offset: self.offset.wrapping_add(offset), spacing, ..*self }
    }

    fn indexed(&self, editor: &mut Editor, index: Word) -> Self {
        if let Some(constant) = editor.constant_value(index) {
            return self.part(constant);
        }
        let (stride, spacing) = self.spacing.part(1);
        let uint = editor.uint();
        let index = editor.bitcast(index, uint);
        let stride = editor.uint_constant(stride);
        let mut distance = editor.op(Op::IMul, uint, &[index, stride]);
        if let Some(earlier) = self.moved_by {
            distance = editor.op(Op::IAdd, uint, &[earlier, distance]);
        }
        Self { moved_by: Some(distance), spacing, ..*self }
    }

    fn load(&self, editor: &mut Editor, ty: Word) -> Word {
        let children = editor.children(ty);
        if !children.is_empty() {
            let load_part = |(index, child)| self.part(index).load(editor, child);
            let parts: Vec<Word> = (0..).zip(children).map(load_part).collect();
            return editor.compose(ty, &parts);
        }
        let bits = self.words.read(editor, self.offset, self.moved_by);
        if editor.kind(ty) == Op::TypeBool {
            let zero = editor.uint_constant(0);
            return editor.op(Op::INotEqual, ty, &[bits, zero]);
        }
        editor.bitcast(bits, ty)
    }

    /// Of an array that runs to the end of the buffer.
    fn length(&self) -> u32 {
        let (stride, _) = self.spacing.part(1);
        self.words.bytes.saturating_sub(self.offset) / stride.max(1)
    }
}

struct Pass<'a> {
    job: &'a TranslationJob,
    /// By slot.
    declared: FxHashMap<u32, Words>,
    /// By the id of a pointer.
    places: FxHashMap<Word, Place>,
}

pub fn read_as_words(editor: &mut Editor, job: &TranslationJob) -> Result<()> {
    let mut pass = Pass { job, declared: FxHashMap::default(), places: FxHashMap::default() };
    editor.rewrite(|editor, inst| pass.visit(editor, inst))
}

impl Pass<'_> {
    fn points_into_buffer(&self, editor: &Editor, id: Word) -> bool {
        use StorageClass::*;
        match editor.storage_class(id) {
            Some(Uniform | StorageBuffer | PushConstant) => true,
            Some(UniformConstant) => !textures::is_opaque(editor, editor.pointee_of(id)),
            _ => self.places.contains_key(&id),
        }
    }

    fn visit(&mut self, editor: &mut Editor, inst: Instruction) -> Result<()> {
        let operands: Vec<Word> = inst.operands.iter().filter_map(Operand::id_ref_any).collect();
        if !operands.iter().any(|&id| self.points_into_buffer(editor, id)) {
            editor.keep(inst);
            return Ok(());
        }
        match inst.class.opcode {
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                let place = self.follow(editor, operands[0], &operands[1..])?;
                self.places.insert(result(&inst), place);
            }
            Op::Load => {
                let value = self.follow(editor, operands[0], &[])?.load(editor, result_type(&inst));
                editor.replace(&inst, value);
            }
            Op::ArrayLength => {
                let array = self.follow(editor, operands[0], &[])?.part(word(&inst, 1));
                let length = editor.constant(result_type(&inst), array.length());
                editor.replace(&inst, length);
            }
            Op::FunctionCall | Op::Select | Op::Phi | Op::CopyMemory => {
                return Err("it passes on a pointer into a buffer".to_owned());
            }
            _ => return Err("it writes to a buffer".to_owned()),
        }
        Ok(())
    }

    fn follow(&mut self, editor: &mut Editor, base: Word, mut indices: &[Word]) -> Result<Place> {
        let mut place = match self.places.get(&base) {
            Some(place) => place.clone(),
            None if editor.storage_class(base) == Some(StorageClass::UniformConstant) => {
                self.loose_uniform(editor, base)?
            }
            None => self.block(editor, base, &mut indices)?,
        };
        for &index in indices {
            place = place.indexed(editor, index);
        }
        Ok(place)
    }

    /// In an array of blocks, the first of the `indices` picks one.
    fn block(
        &mut self,
        editor: &mut Editor,
        variable: Word,
        indices: &mut &[Word],
    ) -> Result<Place> {
        let (ty, element) = resources::element(editor, variable, indices)?;
        let binding = match editor.storage_class(variable) {
            Some(StorageClass::PushConstant) => None,
            _ => Some(resources::binding_of(editor, self.job, variable)?),
        };
        let words = self.words(editor, binding, element)?;
        let spacing = Spacing::of_decorated(editor, ty, (ty, None));
        Ok(Place { words, offset: 0, moved_by: None, spacing })
    }

    fn loose_uniform(&mut self, editor: &mut Editor, variable: Word) -> Result<Place> {
        if textures::holds_opaque(editor, editor.pointee_of(variable)) {
            return Err("it has a texture inside a structure".to_owned());
        }
        let name = editor.name(variable);
        let binding = resources::loose_uniforms(self.job);
        let views = binding.map(|index| &self.job.pipeline.layout.bindings[index].buffer.views[..]);
        let field = match views {
            Some([DataType::Struct(fields)]) => fields.iter().find(|field| field.name == name),
            _ => None,
        };
        let field = field.ok_or_else(|| format!("`{name}` has no place among the uniforms"))?;
        let words = self.words(editor, binding, 0)?;
        let spacing = Spacing::of_loose(&field.ty);
        Ok(Place { words, offset: field.offset, moved_by: None, spacing })
    }

    fn words(
        &mut self,
        editor: &mut Editor,
        binding: Option<usize>,
        element: u32,
    ) -> Result<Words> {
        let found = resources::resource(self.job, binding, element)?;
        let declare = || Words::declare(editor, found.slot, found.bytes, found.is_storage);
        Ok(*self.declared.entry(found.slot).or_insert_with(declare))
    }
}
