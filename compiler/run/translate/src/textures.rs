//! Gives each texture and each sampler a variable of its own.
//!
//! GLSL's `sampler2D` is a texture and a sampler in one, and may be an element of an array. naga
//! has neither such pairs nor, for a browser, such arrays.
//!
//! ```text
//! uniform sampler2D maps[2];          uniform texture2D image;  uniform sampler filtering;
//! vec4 blur(sampler2D map);       =>  vec4 blur(texture2D map, sampler map_filtering);
//! blur(maps[1])                       blur(image, filtering)
//! ```

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Dim, Op, StorageClass, Word};
use run_data::TranslationJob;
use rustc_hash::FxHashMap;

use crate::editor::{Editor, ids, result, result_type, word};
use crate::{Result, resources};

const HANDLES: StorageClass = StorageClass::UniformConstant;

// The operands of `OpTypeImage`.
const DIM: usize = 1;
pub const IS_ARRAYED: usize = 3;
const IS_MULTISAMPLED: usize = 4;
const USAGE: usize = 5;
const USED_AS_STORAGE: u32 = 2;

/// Whether it is a texture, a sampler or a pair, or an array of those.
pub fn is_opaque(editor: &Editor, ty: Word) -> bool {
    let kind = editor.kind(editor.without_arrays(ty));
    matches!(kind, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
}

pub fn holds_opaque(editor: &Editor, ty: Word) -> bool {
    let ty = editor.without_arrays(ty);
    is_opaque(editor, ty) || editor.children(ty).into_iter().any(|it| holds_opaque(editor, it))
}

struct Pass<'a> {
    job: &'a TranslationJob,
    /// By slot and type.
    declared: FxHashMap<(u32, Word), Word>,
    /// For each old pointer the new one, or for a pair the texture's and then the sampler's.
    pointers: FxHashMap<Word, Vec<Word>>,
}

pub fn separate(editor: &mut Editor, job: &TranslationJob) -> Result<()> {
    let mut pass = Pass { job, declared: FxHashMap::default(), pointers: FxHashMap::default() };
    let mut functions = std::mem::take(&mut editor.module.functions);
    for function in &mut functions {
        pass.split_parameters(editor, function);
    }
    editor.module.functions = functions;
    editor.rewrite(|editor, inst| pass.visit(editor, inst))
}

fn sampler_type(editor: &mut Editor) -> Word {
    editor.intern(Op::TypeSampler, None, Vec::new())
}

fn check_image(editor: &Editor, ty: Word) -> Result<()> {
    let Some(image) = editor.global(ty) else { return Ok(()) };
    let lacking = match image.operands[DIM].unwrap_dim() {
        Dim::Dim1D => "a 1D texture",
        Dim::DimRect => "a rectangle texture",
        Dim::DimBuffer => "a texel buffer",
        Dim::DimSubpassData => "an input attachment",
        _ if word(image, IS_MULTISAMPLED) != 0 => "a multisampled texture",
        _ if word(image, USAGE) == USED_AS_STORAGE => "a storage image",
        _ => return Ok(()),
    };
    Err(format!("it uses {lacking}"))
}

impl Pass<'_> {
    fn split_parameters(&mut self, editor: &mut Editor, function: &mut Function) {
        for parameter in std::mem::take(&mut function.parameters) {
            let pointee = editor.pointee_of(result(&parameter));
            if editor.kind(pointee) != Op::TypeSampledImage {
                function.parameters.push(parameter);
                continue;
            }
            let halves = [editor.parameter(pointee, 0), sampler_type(editor)].map(|half| {
                let ty = editor.pointer(HANDLES, half);
                editor.define(Op::FunctionParameter, ty, Vec::new())
            });
            self.pointers.insert(result(&parameter), halves.iter().map(result).collect());
            function.parameters.extend(halves);
        }
        if let Some(header) = &mut function.def {
            let mut signature = vec![result_type(header)];
            signature.extend(function.parameters.iter().map(result_type));
            let ty = editor.intern(Op::TypeFunction, None, ids(&signature));
            header.operands[1] = Operand::IdRef(ty);
        }
    }

    fn is_old_pointer(&self, editor: &Editor, id: Word) -> bool {
        editor.storage_class(id) == Some(HANDLES) || self.pointers.contains_key(&id)
    }

    fn visit(&mut self, editor: &mut Editor, mut inst: Instruction) -> Result<()> {
        let operands: Vec<Word> = inst.operands.iter().filter_map(Operand::id_ref_any).collect();
        if !operands.iter().any(|&id| self.is_old_pointer(editor, id)) {
            editor.keep(inst);
            return Ok(());
        }
        match inst.class.opcode {
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                let pointers = self.follow(editor, operands[0], &operands[1..])?;
                self.pointers.insert(result(&inst), pointers);
                return Ok(());
            }
            Op::Load => match self.follow(editor, operands[0], &[])?[..] {
                [image, sampler] => {
                    let halves = ids(&[editor.load(image), editor.load(sampler)]);
                    inst = Instruction::new(
                        Op::SampledImage,
                        inst.result_type,
                        inst.result_id,
                        halves,
                    );
                }
                ref alone => inst.operands = ids(alone),
            },
            Op::FunctionCall => {
                inst.operands.clear();
                for id in operands {
                    if self.is_old_pointer(editor, id) {
                        inst.operands.extend(ids(&self.follow(editor, id, &[])?));
                    } else {
                        inst.operands.push(Operand::IdRef(id));
                    }
                }
            }
            _ => return Err("it writes to an image".to_owned()),
        }
        editor.keep(inst);
        Ok(())
    }

    /// The new pointers for an element of `base`, or for the whole of it.
    fn follow(&mut self, editor: &mut Editor, base: Word, indices: &[Word]) -> Result<Vec<Word>> {
        if let Some(known) = self.pointers.get(&base) {
            return Ok(known.clone());
        }
        let (ty, element) = resources::element(editor, base, &mut &indices[..])?;
        let binding = resources::binding_of(editor, self.job, base)?;
        let found = resources::resource(self.job, Some(binding), element)?;
        let sampler = (found.sampler_slot, sampler_type(editor));
        let wanted = match editor.kind(ty) {
            Op::TypeSampler => vec![sampler],
            Op::TypeImage => vec![(found.slot, ty)],
            _ => vec![(found.slot, editor.parameter(ty, 0)), sampler],
        };

        let mut pointers = Vec::new();
        for (slot, ty) in wanted {
            if editor.kind(ty) == Op::TypeImage {
                check_image(editor, ty)?;
            }
            let declare = || resources::declare(editor, HANDLES, ty, slot);
            pointers.push(*self.declared.entry((slot, ty)).or_insert_with(declare));
        }
        Ok(pointers)
    }
}
