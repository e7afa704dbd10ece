//! Local arrays that are indexed at run time: in GPRs through the address register, or in scratch
//! memory.
//!
//! An index can pick a GPR or a vec4 of scratch, but not a channel. So an array is laid out in rows
//! of as many words as its accesses' alignment allows: four for an array of vec4s, but one for an
//! array of floats.

use std::collections::BTreeMap;

use nir::{Function, Indices, Intrinsic};
use r600_isa::{AluOp, Chan};

use super::Selector;
use super::emit::{Selected, Vector, has_component, results};
use crate::ir::{Op, Reg, Src};
use crate::scratch::{self, MAX_ROWS};

/// The most GPRs that one array may take, and that all may take together.
const GPRS_PER_ARRAY: u32 = 16;
const GPRS_IN_ALL: u32 = 40;

#[derive(Default)]
pub struct Array {
    /// The lowest byte address that an access names.
    start: u32,
    /// Words in a row: 1, 2 or 4.
    width: u32,
    rows: u32,
    /// The registers of each word of a row, by row; empty if the array is in scratch memory.
    columns: Vec<Vec<Reg>>,
    first_scratch_row: u32,
}

/// By the address at which each ends, which all its accesses agree on.
pub type Arrays = BTreeMap<u32, Array>;

/// Where the words of one access lie.
struct Access {
    end: u32,
    index: Option<Src>,
    cells: Vec<Cell>,
}

/// Where one word lies. The access's index is added to the row.
#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    column: usize,
}

/// The arrays that the function's accesses name, by their ends. They have no place yet.
fn find_arrays(function: &Function) -> Arrays {
    let mut arrays = Arrays::new();
    for (value, intrinsic, indices) in function.intrinsics_in(&function.body) {
        if !matches!(intrinsic, Intrinsic::LoadScratch | Intrinsic::StoreScratch) {
            continue;
        }
        let end = indices.base.wrapping_add(indices.range);
        let widest = Array { start: indices.base, width: 4, ..Array::default() };
        let array = arrays.entry(end).or_insert(widest);
        array.start = array.start.min(indices.base);
        // An index must step by whole rows.
        if let Some(&offset) = function[value].srcs.last()
            && function.constant(offset).is_none()
        {
            let aligned_words = (indices.align_mul / 4).max(1);
            array.width = array.width.min(aligned_words);
        }
    }
    arrays
}

impl Selector<'_> {
    /// Gives each array registers while they last, and otherwise rows of scratch memory.
    pub(super) fn plan_arrays(&mut self) -> Selected {
        self.arrays = find_arrays(self.function);
        let mut gprs = 0;
        let mut scratch_rows: u32 = 0;
        for (&end, array) in &mut self.arrays {
            let row_bytes = 4 * array.width;
            array.rows = end.div_ceil(row_bytes).saturating_sub(array.start / row_bytes).max(1);
            if array.rows <= GPRS_PER_ARRAY && gprs + array.rows <= GPRS_IN_ALL {
                gprs += array.rows;
                for _ in 0..array.width {
                    let column = (0..array.rows).map(|_| self.out.reg()).collect();
                    array.columns.push(column);
                }
            } else {
                array.first_scratch_row = scratch_rows;
                scratch_rows = scratch_rows.saturating_add(array.rows);
            }
        }
        if scratch_rows > MAX_ROWS {
            let what = format!("local arrays of more than {MAX_ROWS} elements in all");
            return self.out.lacks(what);
        }
        self.out.program.config.scratch_vec4s = scratch_rows;
        Ok(())
    }

    /// Fixes the arrays in the GPRs from `first_gpr` up, with narrow ones side by side.
    pub(super) fn place_arrays(&mut self, first_gpr: u8) {
        let mut next_free = [first_gpr; 4];
        for array in self.arrays.values().filter(|array| !array.columns.is_empty()) {
            let width = array.columns.len();
            let start_at = |chan: usize| {
                next_free[chan..chan + width].iter().copied().max().unwrap_or(first_gpr)
            };
            let (start, first_chan) =
                (0..=4 - width).map(|chan| (start_at(chan), chan)).min().unwrap_or_default();
            for (column, chan) in array.columns.iter().zip(first_chan..) {
                for (&reg, gpr) in column.iter().zip(start..) {
                    let info = &mut self.out.program.regs[reg];
                    info.gpr = Some(gpr);
                    info.chan = Some(Chan::ALL[chan]);
                    info.indexed = true;
                }
                next_free[chan] = start + array.rows as u8;
            }
        }
    }

    /// The cells of an access to `words` words, and the index that is added to their rows.
    fn locate(&mut self, indices: &Indices, offset: nir::Src, words: u8) -> Access {
        let end = indices.base.wrapping_add(indices.range);
        let Array { start, width, rows, .. } = self.arrays[&end];
        let row_bytes = 4 * width;
        let (varying, constant) = self.split_offset(offset, indices.base);
        // What the varying part has beyond whole rows is known from the alignment, and joins the
        // constant part.
        let remainder = if varying.is_some() {
            indices.align_offset.wrapping_sub(constant) % row_bytes
        } else {
            0
        };
        let first_row_start = start - start % row_bytes;
        let first_byte = constant.wrapping_add(remainder).wrapping_sub(first_row_start);
        // It may be negative, where the index makes up for that.
        let first_word = first_byte as i32 >> 2;
        let first_row = first_word.div_euclid(width as i32) as u32;
        let first_column = first_word.rem_euclid(width as i32) as u32;
        // An index out of bounds is undefined, but must not reach other registers.
        let highest = rows.saturating_sub((first_column + u32::from(words)).div_ceil(width));
        let index = varying.map(|varying| {
            let row = self.quotient(varying, row_bytes.ilog2());
            let row = self.out.add_constant(row, first_row);
            self.out.alu(AluOp::MinUint, &[row, Src::int(highest)])
        });
        let base = if index.is_some() { 0 } else { first_row.min(highest) };
        let cell = |word: u32| Cell {
            row: (base + word / width).min(rows - 1),
            column: (word % width) as usize,
        };
        Access { end, index, cells: (first_column..).take(words.into()).map(cell).collect() }
    }

    /// The registers that an index picks from, starting with the cell's own. `None` for an array in
    /// scratch memory.
    fn registers(&self, access: &Access, cell: Cell) -> Option<Vec<Reg>> {
        let column = self.arrays[&access.end].columns.get(cell.column)?;
        Some(column[cell.row as usize..].to_vec())
    }

    /// Where in scratch memory the access finds a cell of this row.
    fn scratch_row(&mut self, access: &Access, row: u32) -> Src {
        let first_row = self.arrays[&access.end].first_scratch_row;
        self.out.add_constant(access.index.unwrap_or(Src::ZERO), first_row + row)
    }

    pub(super) fn load_array(&mut self, indices: &Indices, value: nir::Value) -> Vector {
        let instr = &self.function[value];
        let access = self.locate(indices, instr.srcs[0], instr.shape.components);
        let mut loaded = Vector::default();
        // From scratch memory, the words of one row are read together.
        let mut words_by_row = BTreeMap::<u32, Vec<usize>>::new();
        for (word, &cell) in access.cells.iter().enumerate() {
            if !has_component(self.needed(value), word) {
                continue;
            }
            match (self.registers(&access, cell), access.index) {
                (Some(regs), None) => loaded[word] = self.out.copy(regs[0].into()),
                (Some(regs), Some(index)) => {
                    let mut srcs = vec![index];
                    srcs.extend(regs.into_iter().map(Src::from));
                    loaded[word] = self.out.compute(Op::ReadArray, &srcs);
                }
                (None, _) => words_by_row.entry(cell.row).or_default().push(word),
            }
        }
        for (row, words) in words_by_row {
            let columns = words.iter().fold(0, |mask, &word| mask | 1 << access.cells[word].column);
            let dsts = self.out.fetch_results(columns);
            let row = self.scratch_row(&access, row);
            self.out.push(scratch::read(self.out.new_id(), row, dsts));
            for word in words {
                loaded[word] = results(dsts)[access.cells[word].column];
            }
        }
        loaded
    }

    pub(super) fn store_array(&mut self, indices: &Indices, value: nir::Src, offset: nir::Src) {
        let access = self.locate(indices, offset, value.components);
        let mut rows = BTreeMap::<u32, Vector>::new();
        for (&cell, word) in access.cells.iter().zip(self.vector(value)) {
            match (self.registers(&access, cell), access.index) {
                (Some(regs), None) => self.out.assign(regs[0], word),
                (Some(regs), Some(index)) => {
                    // Any of the registers may change, and the others keep their values.
                    let mut srcs = vec![index, word];
                    srcs.extend(regs.iter().copied().map(Src::from));
                    let dsts: Vec<_> = regs.into_iter().map(Some).collect();
                    self.out.emit(Op::WriteArray, &dsts, &srcs);
                }
                (None, _) => rows.entry(cell.row).or_default()[cell.column] = word,
            }
        }
        for (row, data) in rows {
            let row = self.scratch_row(&access, row);
            self.out.push(scratch::write(self.out.new_id(), row, data));
        }
    }
}
