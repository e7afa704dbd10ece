//! Gives each variable that the debugger shows its [`Row`]s in private memory.
//!
//! Locals and outputs are there already. Inputs, uniforms and named SSA values are copied there, so
//! that the tracer has only one kind of write to follow.

use core_listing::InstrId;
use nir::{ScalarType, Type, VarId};
use sim::Result;

use super::declarations::Member;
use super::pointer::{Pointer, packed_bytes};
use super::{Meaning, Translator};
use crate::bytecode::*;
use crate::inspection::Row;

/// Of a larger variable only so many are shown.
const MAX_ROWS: usize = 64;
/// Four components, of two words each.
const PAINTED_WORDS: usize = 8;

fn private_word(word: u32) -> Place {
    Place::at(Space::Private, 4 * word)
}

/// What a component takes in private memory.
fn bytes_of(scalar: ScalarType) -> u32 {
    scalar.bytes().max(4)
}

impl Translator<'_> {
    /// Call before the entry point is translated.
    pub(super) fn declare_globals(&mut self) -> Result<()> {
        let Some(inspector) = &self.inspector else { return Ok(()) };
        let globals = inspector.declarations.globals.clone();
        let painted_words = if inspector.painted.is_some() { PAINTED_WORDS } else { 0 };
        let painted: Vec<Reg> = (0..painted_words).map(|_| self.lasting_register()).collect();
        for &dst in &painted {
            self.emit(Step::Copy { dst, src: UNDEFINED });
        }
        if let Some(inspector) = &mut self.inspector {
            inspector.probe.painted = painted;
        }
        self.declare_members(globals)
    }

    /// Adds them to the present scope, which is just starting.
    pub(super) fn declare_members(&mut self, members: Vec<Member>) -> Result<()> {
        for member in members {
            match member {
                Member::Local(var, declaration) => self.declare_local(var, declaration)?,
                Member::Global { var, field, declaration } => {
                    let mut pointer = self.variable(var)?;
                    if let Some(field) = field {
                        pointer = self.field(pointer, field)?;
                    }
                    self.declare_memory(pointer, declaration, true)?;
                }
                Member::Reference { index, declaration } => {
                    // An element with a computed index has no fixed words to watch.
                    if let Some(Meaning::Pointer(to)) =
                        self.activation.arguments.get(index as usize)
                        && to.place.offset == ZERO
                    {
                        self.declare_memory(Pointer::clone(to), declaration, true)?;
                    }
                }
                Member::Value(ty, declaration) => self.declare_value(&ty, declaration),
            }
        }
        Ok(())
    }

    /// It starts with no value in any lane, whatever an earlier call or iteration left in it.
    fn declare_local(&mut self, var: VarId, declaration: Option<u32>) -> Result<()> {
        let pointer = self.variable(var)?;
        let is_initialised = self.shader.variables[var].initializer.is_some();
        if !is_initialised {
            let first = pointer.place.base / 4;
            self.emit(Step::Clear(first..first + packed_bytes(&pointer.ty) / 4));
        }
        match declaration {
            Some(declaration) => self.declare_memory(pointer, declaration, is_initialised),
            None => Ok(()),
        }
    }

    fn declare_memory(&mut self, whole: Pointer, declaration: u32, has_value: bool) -> Result<()> {
        let mut vectors = Vec::new();
        self.split(whole, self.name_of(declaration), &mut vectors)?;
        for (path, pointer) in vectors {
            let Type::Vector(scalar, count) = pointer.ty else { continue };
            let row = match pointer.place.space {
                Space::Private => {
                    let words = pointer.components().map(|(place, _)| place.base / 4).collect();
                    Row { declaration, path, scalar: pointer.stored_scalar(), words }
                }
                Space::Input | Space::PushConstants | Space::Buffer(_) => {
                    let row = self.new_row(declaration, path, scalar, count);
                    let shape = nir::Shape::new(count, scalar.bits);
                    let values = self.load_pointer(&pointer, shape, None);
                    self.store_row(&row, &values);
                    row
                }
                // Other invocations may change it.
                _ => continue,
            };
            if has_value && self.is_painted(&row) {
                self.keep_painted(&row);
            }
            self.add_row(row, Some(pointer.var));
        }
        Ok(())
    }

    fn declare_value(&mut self, ty: &Type, declaration: u32) {
        let &Type::Vector(scalar, count) = ty else { return };
        // All calls of its function share the memory.
        let known = self.inspector.as_ref().and_then(|it| it.value_rows.get(&declaration).cloned());
        let name = self.name_of(declaration);
        let row = known.unwrap_or_else(|| self.new_row(declaration, name, scalar, count));
        let first = row.words[0];
        self.emit(Step::Clear(first..first + u32::from(count) * bytes_of(scalar) / 4));
        if let Some(inspector) = &mut self.inspector {
            inspector.value_rows.insert(declaration, row.clone());
        }
        self.add_row(row, None);
    }

    fn name_of(&self, declaration: u32) -> String {
        let declared = self.inspector.as_ref().map(|it| &it.declarations.all[declaration as usize]);
        declared.map(|declared| declared.name.clone()).unwrap_or_default()
    }

    /// Lists the vectors that a pointer's target is made of, each with its path.
    fn split(
        &mut self,
        whole: Pointer,
        path: String,
        all: &mut Vec<(String, Pointer)>,
    ) -> Result<()> {
        if let Type::Vector(..) = whole.ty {
            all.push((path, whole));
            return Ok(());
        }
        for index in 0..whole.ty.length().min(MAX_ROWS as u32) {
            if all.len() >= MAX_ROWS {
                break;
            }
            if let Type::Struct(structure) = &whole.ty {
                let path = format!("{path}.{}", structure.fields[index as usize].name);
                self.split(self.field(whole.clone(), index)?, path, all)?;
            } else {
                let register = self.constant(index);
                let element = self.element(whole.clone(), register)?;
                self.split(element, format!("{path}[{index}]"), all)?;
            }
        }
        Ok(())
    }

    /// A row in memory of its own.
    fn new_row(&mut self, declaration: u32, path: String, scalar: ScalarType, count: u8) -> Row {
        let first = self.code.private_words;
        let stride = bytes_of(scalar) / 4;
        self.code.private_words += u32::from(count) * stride;
        let words = (0..u32::from(count)).map(|component| first + component * stride).collect();
        Row { declaration, path, scalar, words }
    }

    fn store_row(&mut self, row: &Row, values: &[Scalar]) {
        for (&word, &value) in row.words.iter().zip(values) {
            self.store(private_word(word), bytes_of(row.scalar), value);
        }
    }

    /// `var` is the variable whose stores change it.
    fn add_row(&mut self, row: Row, var: Option<VarId>) {
        let is_painted = self.is_painted(&row);
        let Some(inspector) = &mut self.inspector else { return };
        for &word in &row.words {
            inspector.probe.shown_words.extend(word..word + bytes_of(row.scalar) / 4);
        }
        if is_painted {
            inspector.probe.outline.painted = Some(row.clone());
            inspector.painted_rows.extend(var.map(|var| (inspector.scope, var, row.clone())));
        }
        inspector.probe.outline.scopes[inspector.scope].rows.push(row);
    }

    /// Call after an instruction, to copy those of its results that have names.
    pub(super) fn keep_named_values(&mut self, id: InstrId) {
        let Some(inspector) = &self.inspector else { return };
        let named = inspector.declarations.values.get(&id).into_iter().flatten();
        let with_row = |&(src, declaration)| Some((src, inspector.value_rows.get(&declaration)?));
        let rows: Vec<_> =
            named.filter_map(with_row).map(|(src, row)| (src, row.clone())).collect();
        for (src, row) in rows {
            self.store_row(&row, &self.scalars(src));
            if self.is_painted(&row) {
                self.keep_painted(&row);
            }
        }
    }
}

/// The painted variable's last value must outlast its scope, so each new one goes to registers.
impl Translator<'_> {
    fn is_painted(&self, row: &Row) -> bool {
        let Some(inspector) = &self.inspector else { return false };
        let declared = &inspector.declarations.all[row.declaration as usize];
        inspector.painted.is_some_and(|painted| {
            painted.path == row.path
                && painted.function == declared.function
                && painted.namesakes == declared.namesakes
        })
    }

    /// Call after a store to `var`.
    pub(super) fn keep_painted_in(&mut self, var: VarId) {
        let Some(inspector) = &self.inspector else { return };
        let painted = inspector.painted_rows.iter().find(|(_, holder, _)| *holder == var);
        if let Some((.., row)) = painted.cloned() {
            self.keep_painted(&row);
        }
    }

    fn keep_painted(&mut self, row: &Row) {
        let Some(inspector) = &self.inspector else { return };
        let registers = inspector.probe.painted.clone();
        for (&word, &[low, high]) in row.words.iter().zip(registers.as_chunks().0) {
            let value = self.load(private_word(word), bytes_of(row.scalar));
            self.emit(Step::Copy { dst: low, src: value.low });
            self.emit(Step::Copy { dst: high, src: value.high });
        }
    }
}
