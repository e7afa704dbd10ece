//! Finds the temporaries that can become values, and how far each of their scalars is alive.
//!
//! Nodes are numbered in program order, from 1. The walk that builds the phis counts in the same
//! way.

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::edit::Path;
use crate::{Intrinsic, Node, Op, Region, Shader, Shape, Value, ValueMap, VarId};

/// The cells of one vector have consecutive ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellId(u32);
entity_impl!(CellId);

impl CellId {
    /// The cell of a component, given that of the vector's first.
    pub fn plus(self, component: u8) -> CellId {
        CellId(self.0 + u32::from(component))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RegionId(u32);
entity_impl!(RegionId);

/// One scalar of a variable.
pub struct Cell {
    pub var: VarId,
    pub bits: u8,
    /// How many loads and stores it has.
    pub accesses: usize,
    /// Where it lives if it is not to become a value.
    pub scratch_offset: Option<u32>,
    /// The numbers of the first and the last node that load or store it.
    first_access: u32,
    last_access: u32,
    /// The region whose store is the cell's first access.
    first_stored_in: Option<RegionId>,
}

/// An `if` or a loop.
pub struct Construct {
    /// The numbers of its own node and of the last node in it.
    pub start: u32,
    pub end: u32,
    /// The edges that lead to its phis.
    pub edges: usize,
}

/// What a load or a store of a temporary reaches, if all its indices are constant.
#[derive(Clone, Copy)]
pub enum Access {
    /// The cells from this one on.
    Cells(CellId),
    /// A constant variable, at this scalar of its initialiser.
    Constant(VarId, u32),
    OutOfRange,
}

#[derive(Default)]
pub struct Survey {
    pub cells: PrimaryMap<CellId, Cell>,
    pub constructs: Vec<Construct>,
    /// The number of the last node in each loop, in the order in which the loops start.
    pub loop_ends: Vec<u32>,
    accesses: ValueMap<Option<Access>>,
    /// Variables with a dynamic index somewhere, whose cells stay in memory.
    indirect: EntitySet<VarId>,
    /// The node's number and the cell of each scalar store, in program order.
    stores: Vec<(u32, CellId)>,
    /// The number of the last node in each region.
    region_ends: PrimaryMap<RegionId, u32>,
    /// The first cell of each vector, by its variable and its scalar offset there.
    first_cells: FxHashMap<(VarId, u32), CellId>,
    /// The number of the node that the survey has reached.
    position: u32,
    /// The `break`s and `continue`s so far of the loop that the survey is inside.
    jumps: usize,
}

impl Survey {
    pub fn of(shader: &Shader) -> Survey {
        let mut survey = Survey { accesses: shader.main().value_map(), ..Survey::default() };
        survey.region(shader, &shader.main().body);
        survey
    }

    /// What an instruction reaches, if it is a load or a store that is to go.
    pub fn promoted_access(&self, value: Value) -> Option<Access> {
        match self.accesses[value] {
            Some(Access::Cells(first)) if self.indirect.contains(self.cells[first].var) => None,
            access => access,
        }
    }

    /// Whether a value stored in the construct that starts at node `start` can be read from node
    /// `from` on.
    pub fn is_needed(&self, cell: CellId, start: u32, from: u32) -> bool {
        let cell = &self.cells[cell];
        let is_in_memory = self.indirect.contains(cell.var) || cell.scratch_offset.is_some();
        // Typical of a variable declared inside the construct: every read follows a store in the
        // same region.
        let stays_in_region =
            cell.first_stored_in.is_some_and(|region| cell.last_access <= self.region_ends[region]);
        let is_local = stays_in_region && cell.first_access > start;
        !is_in_memory && !is_local && cell.last_access >= from
    }

    /// In program order, and as often as each is stored.
    pub fn cells_stored_between(&self, start: u32, end: u32) -> impl Iterator<Item = CellId> {
        let first = self.stores.partition_point(|(at, _)| *at < start);
        self.stores[first..].iter().take_while(move |(at, _)| *at <= end).map(|(_, cell)| *cell)
    }

    fn region(&mut self, shader: &Shader, region: &Region) {
        let id = self.region_ends.push(0);
        for node in &region.nodes {
            self.position += 1;
            let start = self.position;
            match node {
                Node::Instr(value) => self.instr(shader, *value, id),
                Node::If(branch) => {
                    self.region(shader, &branch.then);
                    self.region(shader, &branch.otherwise);
                    self.constructs.push(Construct { start, end: self.position, edges: 2 });
                }
                Node::Loop(repeat) => {
                    let number = self.loop_ends.len();
                    self.loop_ends.push(0);
                    let outer_jumps = std::mem::take(&mut self.jumps);
                    self.region(shader, &repeat.body);
                    // The way in and the end of the body are edges too.
                    let edges = self.jumps + 2;
                    self.jumps = outer_jumps;
                    self.constructs.push(Construct { start, end: self.position, edges });
                    self.loop_ends[number] = self.position;
                }
            }
        }
        self.region_ends[id] = self.position;
        self.jumps += usize::from(!region.falls_through());
    }

    fn instr(&mut self, shader: &Shader, value: Value, region: RegionId) {
        let func = shader.main();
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
            self.indirect.insert(path.var);
            return;
        }

        let access = match path.scalar_offset(func, &var.ty) {
            None => Access::OutOfRange,
            Some(offset) if var.initializer.is_some() => Access::Constant(path.var, offset),
            Some(offset) => {
                let first = self.cells_of(path.var, offset, shape);
                for component in 0..shape.components {
                    match write_mask {
                        None => self.note_access(first.plus(component)),
                        Some(mask) if mask >> component & 1 != 0 => {
                            self.note_store(first.plus(component), region);
                        }
                        Some(_) => {}
                    }
                }
                Access::Cells(first)
            }
        };
        self.accesses[value] = Some(access);
    }

    /// The first cell of a vector. Cells are made only when they are met, since an array may be
    /// huge.
    fn cells_of(&mut self, var: VarId, offset: u32, shape: Shape) -> CellId {
        *self.first_cells.entry((var, offset)).or_insert_with(|| {
            let first = self.cells.next_key();
            for _ in 0..shape.components {
                self.cells.push(Cell {
                    var,
                    bits: shape.bits,
                    accesses: 0,
                    scratch_offset: None,
                    first_access: 0,
                    last_access: 0,
                    first_stored_in: None,
                });
            }
            first
        })
    }

    fn note_access(&mut self, cell: CellId) {
        let cell = &mut self.cells[cell];
        if cell.accesses == 0 {
            cell.first_access = self.position;
        }
        cell.last_access = self.position;
        cell.accesses += 1;
    }

    fn note_store(&mut self, cell: CellId, region: RegionId) {
        if self.cells[cell].accesses == 0 {
            self.cells[cell].first_stored_in = Some(region);
        }
        self.note_access(cell);
        self.stores.push((self.position, cell));
    }
}
