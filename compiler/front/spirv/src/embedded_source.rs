//! The source text that a producer left in a module, and the line that each instruction came from.
//!
//! There are two ways to say both: the core's `OpSource` and `OpLine`, and the instructions
//! `DebugSource` and `DebugLine` of an extended set.

use core_source::{FileId, SourceFile, Span};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::module::{Id, Inst, Module};

const DEBUG_INFO_SET: &str = "NonSemantic.Shader.DebugInfo.100";
// The numbers of instructions in that set.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;
const DEBUG_LINE: u32 = 103;

#[derive(Default)]
pub struct EmbeddedSource {
    pub files: Vec<SourceFile>,
    /// Positions in `files`, by the id of a file's name and by that of its `DebugSource`.
    positions: FxHashMap<Id, usize>,
}

impl EmbeddedSource {
    pub fn read(module: &Module) -> Result<Self> {
        let string = |id: Id| module.definition(id).map(|inst| inst.string(0));
        let mut source = Self::default();
        for inst in module.declarations() {
            // In both forms the third operand is the file's name, and the text is optional.
            let name = inst.arg(2);
            let has_text = inst.args.len() > 3;
            match (inst.op, debug_info_number(module, inst)) {
                (Op::Source, _) if has_text => source.add(module, name, name, inst.string(3))?,
                (_, Some(DEBUG_SOURCE)) if has_text => {
                    source.add(module, inst.result, name, string(inst.arg(3))?)?
                }
                (Op::SourceContinued, _) => source.append(&inst.string(0)),
                (_, Some(DEBUG_SOURCE_CONTINUED)) => source.append(&string(inst.arg(2))?),
                _ => {}
            }
        }
        Ok(source)
    }

    fn add(&mut self, module: &Module, id: Id, name: Id, text: String) -> Result<()> {
        if !text.is_empty() {
            self.positions.insert(id, self.files.len());
            self.positions.insert(name, self.files.len());
            self.files.push(SourceFile::new(module.definition(name)?.string(0), text));
        }
        Ok(())
    }

    /// An instruction has at most 65,535 words, so a long file comes in pieces.
    fn append(&mut self, text: &str) {
        if let Some(last) = self.files.last_mut() {
            last.text += text;
        }
    }

    /// The line of each instruction, with the files numbered from `first_file`. Empty if there are
    /// no files.
    pub fn spans(&self, module: &Module, first_file: FileId) -> Vec<Option<Span>> {
        if self.files.is_empty() {
            return Vec::new();
        }
        let numbered = self.files.iter().zip(first_file.0..);
        let lines: Vec<_> = numbered.map(|(file, id)| line_spans(&file.text, FileId(id))).collect();
        let line = |file: Id, number: u32| lines[*self.positions.get(&file)?].get(&number).copied();

        // A line holds for every instruction until the next is given.
        let mut current = None;
        let mut spans = Vec::new();
        for inst in &module.insts {
            match (inst.op, debug_info_number(module, inst)) {
                (Op::Line, _) => current = line(inst.arg(0), inst.arg(1)),
                (_, Some(DEBUG_LINE)) => {
                    // Here the line's number is not a literal, but the id of a constant.
                    let number = module.definition(inst.arg(3)).ok();
                    current = number.and_then(|number| line(inst.arg(2), number.arg(0)));
                }
                (Op::NoLine | Op::FunctionEnd, _) => current = None,
                _ => {}
            }
            spans.push(current);
        }
        spans
    }
}

fn debug_info_number(module: &Module, inst: &Inst) -> Option<u32> {
    let [set, number] = inst.first_args();
    let is_debug_info = inst.op == Op::ExtInst
        && module.instruction_set(set).is_ok_and(|name| name == DEBUG_INFO_SET);
    is_debug_info.then_some(number)
}

/// Each line without its indentation, by its number. `#line` is followed, since glslang puts lines
/// of its own in front of the text, and then `#line 1`.
fn line_spans(text: &str, file: FileId) -> FxHashMap<u32, Span> {
    let mut spans = FxHashMap::default();
    let mut start = 0;
    let mut number = 1u32;
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        let end = line.trim_end().len().max(indent);
        spans.insert(number, Span::new(file, start + indent..start + end));
        start += line.len();
        number = line_directive(line).unwrap_or(number.saturating_add(1));
    }
    spans
}

/// The number that a `#line` gives to the line after it.
fn line_directive(line: &str) -> Option<u32> {
    line.trim().strip_prefix("#line")?.split_whitespace().next()?.parse().ok()
}
