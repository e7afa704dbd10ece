//! Finds the temporaries that can become values, and how far each of their scalars is alive.
//!
//! Nodes are numbered in program order. The walk that builds the phis counts in the same way.

use rustc_hash::FxHashMap;

use crate::edit::Path;
use crate::{Function, Intrinsic, Node, Op, Region, Shader, Value, VarId};

/// One scalar of a variable.
pub struct Cell {
    pub var: VarId,
    pub bits: u8,
    /// How many loads and stores it has.
    pub accesses: usize,
    /// Where it lives if it is not to become a value.
    pub scratch_offset: Option<u32>,
    first_access: u32,
    last_access: u32,
    /// The region whose store is the cell's first access.
    first_stored_in: Option<usize>,
}

/// An `if` or a loop.
pub struct Construct {
    /// The numbers of its own node and of the last node in it.
    pub start: u32,
    pub end: u32,
    /// The edges that lead to its phis.
    pub edges: usize,
}

/// What a load or a store of a temporary becomes.
#[derive(Clone, Copy)]
pub enum Access {
    /// It is not direct, or not one of a temporary.
    Other,
    /// The cells from this one on.
    Cells(u32),
    /// A load from a constant variable, at this scalar of its initialiser.
    Constant(VarId, u32),
    OutOfRange,
}

#[derive(Default)]
pub struct Survey {
    pub cells: Vec<Cell>,
    pub accesses: Vec<Access>,
    /// Variables with a dynamic index somewhere, whose cells stay in memory.
    pub indirect: Vec<bool>,
    /// The cell of each scalar store, in program order, with its node's number.
    stores: Vec<(u32, u32)>,
    pub constructs: Vec<Construct>,
    /// The number of the last node in each loop, in the order in which the loops start.
    pub loop_ends: Vec<u32>,
    region_ends: Vec<u32>,
    first_cells: FxHashMap<(VarId, u32), u32>,
    position: u32,
    /// The `break`s and `continue`s so far of the loop that the survey is inside.
    jumps: usize,
}

impl Survey {
    pub fn of(shader: &Shader) -> Survey {
        let (func, indirect) = (shader.main(), vec![false; shader.variables.id_bound()]);
        let mut survey = Survey {
            accesses: vec![Access::Other; func.instrs.len()],
            indirect,
            ..Survey::default()
        };
        survey.region(shader, func, &func.body);
        survey
    }

    /// Whether a value stored in the construct that starts at node `start` can be read from node `from` on.
    pub fn is_needed(&self, cell: u32, start: u32, from: u32) -> bool {
        let cell = &self.cells[cell as usize];
        // Typical of a variable declared inside the construct: every read follows a store in the same region.
        let stays_in_region =
            cell.first_stored_in.is_some_and(|region| cell.last_access <= self.region_ends[region]);
        !self.indirect[cell.var.0 as usize]
            && cell.scratch_offset.is_none()
            && cell.last_access >= from
            && !(stays_in_region && cell.first_access > start)
    }

    /// In program order, and as often as each is stored.
    pub fn cells_stored_between(&self, start: u32, end: u32) -> impl Iterator<Item = u32> {
        let first = self.stores.partition_point(|(at, _)| *at < start);
        self.stores[first..].iter().take_while(move |(at, _)| *at <= end).map(|(_, cell)| *cell)
    }

    fn region(&mut self, shader: &Shader, func: &Function, region: &Region) {
        let number = self.region_ends.len();
        self.region_ends.push(0);
        for node in &region.nodes {
            self.position += 1;
            let start = self.position;
            match node {
                Node::Instr(value) => self.instr(shader, func, *value, number),
                Node::If(branch) => {
                    for side in branch.sides() {
                        self.region(shader, func, side);
                    }
                    self.constructs.push(Construct { start, end: self.position, edges: 2 });
                }
                Node::Loop(repeat) => {
                    let entry = self.loop_ends.len();
                    self.loop_ends.push(0);
                    let outer_jumps = std::mem::take(&mut self.jumps);
                    self.region(shader, func, &repeat.body);
                    // The way in and the end of the body are edges too.
                    let edges = std::mem::replace(&mut self.jumps, outer_jumps) + 2;
                    self.constructs.push(Construct { start, end: self.position, edges });
                    self.loop_ends[entry] = self.position;
                }
            }
        }
        self.region_ends[number] = self.position;
        self.jumps += usize::from(!region.falls_through());
    }

    fn instr(&mut self, shader: &Shader, func: &Function, value: Value, region: usize) {
        let instr = &func[value];
        let (shape, write_mask) = match instr.op {
            Op::Intrinsic(Intrinsic::LoadDeref, _) => (instr.shape, None),
            Op::Intrinsic(Intrinsic::StoreDeref, indices) => {
                (func.shape(instr.srcs[1]), Some(indices.write_mask))
            }
            _ => return,
        };
        let Some(path) = Path::accessed_by(func, value) else { return };
        let var = &shader.variables[path.var];
        if !var.mode.is_temporary() {
            return;
        }
        if !path.is_direct(func) {
            self.indirect[path.var.0 as usize] = true;
            return;
        }
        self.accesses[value.index()] = match path.scalar_offset(func, &var.ty) {
            None => Access::OutOfRange,
            Some(offset) if var.initializer.is_some() => Access::Constant(path.var, offset),
            Some(offset) => {
                Access::Cells(self.touch_cells(path.var, offset, shape, write_mask, region))
            }
        };
    }

    fn touch_cells(
        &mut self,
        var: VarId,
        offset: u32,
        shape: crate::Shape,
        write_mask: Option<u8>,
        region: usize,
    ) -> u32 {
        let first = *self.first_cells.entry((var, offset)).or_insert(self.cells.len() as u32);
        if first as usize == self.cells.len() {
            let untouched = || Cell {
                var,
                bits: shape.bits,
                accesses: 0,
                scratch_offset: None,
                first_access: 0,
                last_access: 0,
                first_stored_in: None,
            };
            self.cells.resize_with(self.cells.len() + usize::from(shape.components), untouched);
        }
        for component in
            (0..u32::from(shape.components)).filter(|bit| write_mask.unwrap_or(0xf) >> bit & 1 != 0)
        {
            let cell = &mut self.cells[(first + component) as usize];
            if cell.first_access == 0 {
                (cell.first_access, cell.first_stored_in) =
                    (self.position, write_mask.map(|_| region));
            }
            cell.last_access = self.position;
            cell.accesses += 1;
            self.stores.extend(write_mask.map(|_| (self.position, first + component)));
        }
        first
    }
}
