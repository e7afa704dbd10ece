//! Drops what an entry point does not use, since naga refuses a module for any part of it.

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, ExecutionMode, ExecutionModel, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::editor::{Editor, result, word};

/// The shader's own entry point.
pub struct EntryPoint {
    pub function: Word,
    pub modes: Vec<ExecutionMode>,
}

/// Takes all entry points out of the module, and keeps the code of one.
pub fn choose_entry_point(
    editor: &mut Editor,
    model: ExecutionModel,
    name: &str,
) -> Result<EntryPoint> {
    let module = &mut editor.module;
    let is_wanted =
        |inst: &Instruction| inst.operands[0] == model.into() && inst.operands[2] == name.into();
    let declared = std::mem::take(&mut module.entry_points).into_iter().find(is_wanted);
    let function = word(&declared.ok_or("its entry point is missing")?, 1);

    let mut modes = Vec::new();
    for inst in std::mem::take(&mut module.execution_modes) {
        if word(&inst, 0) == function {
            modes.push(inst.operands[1].unwrap_execution_mode());
        }
    }
    keep_called_functions(editor, function);
    drop_debug_instructions(editor)?;
    Ok(EntryPoint { function, modes })
}

fn keep_called_functions(editor: &mut Editor, root: Word) {
    let functions = &mut editor.module.functions;
    let by_id: FxHashMap<_, _> = functions.iter().map(|it| (it.def_id(), it)).collect();
    let mut called = FxHashSet::from_iter([Some(root)]);
    let mut unvisited = vec![Some(root)];
    while let Some(id) = unvisited.pop() {
        for inst in by_id.get(&id).into_iter().flat_map(|function| function.all_inst_iter()) {
            let callee = Some(word(inst, 0));
            if inst.class.opcode == Op::FunctionCall && called.insert(callee) {
                unvisited.push(callee);
            }
        }
    }
    functions.retain(|function| called.contains(&function.def_id()));
}

fn drop_debug_instructions(editor: &mut Editor) -> Result<()> {
    let has_no_meaning = |import: &&Instruction| {
        import.operands[0].unwrap_literal_string().starts_with("NonSemantic.")
    };
    let imports = editor.module.ext_inst_imports.iter();
    let meaningless: Vec<Word> = imports.filter(has_no_meaning).map(result).collect();
    editor.module.ext_inst_imports.retain(|import| !meaningless.contains(&result(import)));
    editor.module.debug_string_source.clear();
    editor.module.debug_module_processed.clear();
    editor.rewrite(|editor, inst| {
        match inst.class.opcode {
            Op::Line | Op::NoLine | Op::Nop => {}
            Op::ExtInst if meaningless.contains(&word(&inst, 0)) => {}
            _ => editor.keep(inst),
        }
        Ok(())
    })
}

fn mentioned_ids(inst: &Instruction) -> impl Iterator<Item = Word> {
    inst.operands.iter().filter_map(Operand::id_ref_any).chain(inst.result_type)
}

/// Every id that the functions mention.
pub fn used_ids(editor: &Editor) -> FxHashSet<Word> {
    let code = editor.module.functions.iter().flat_map(|function| function.all_inst_iter());
    code.flat_map(mentioned_ids).collect()
}

/// The words of the module, once it has its new entry point.
pub fn finish(mut editor: Editor) -> Vec<u32> {
    let root = word(&editor.module.entry_points[0], 1);
    keep_called_functions(&mut editor, root);
    let mut used = used_ids(&editor);
    let bound = editor.new_id();
    let mut module = editor.module;
    used.extend(module.entry_points.iter().flat_map(mentioned_ids));
    // A global mentions only those before it.
    for inst in module.types_global_values.iter().rev() {
        if used.contains(&result(inst)) {
            used.extend(mentioned_ids(inst));
        }
    }
    module.types_global_values.retain(|inst| used.contains(&result(inst)));
    module.annotations.retain(|inst| used.contains(&word(inst, 0)));

    let shader = vec![Capability::Shader.into()];
    module.capabilities = vec![Instruction::new(Op::Capability, None, None, shader)];
    module.extensions.clear();
    if let Some(header) = &mut module.header {
        header.bound = bound;
    }
    module.assemble()
}
