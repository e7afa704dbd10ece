//! Builds SSA form: replaces temporaries that are only indexed by constants with values and phis.
//!
//! Each scalar of such a variable is a *cell*. The walk keeps the current value of every cell: a
//! store sets it, and a load reads it. An `if` gets a phi for each cell that a side stored, and a
//! loop gets a pair for each that its body stores, unless the [`survey`] shows that nothing would
//! read it. Since control flow is structured, no dominance frontiers are needed (Brandis and
//! Mössenböck, "Single-Pass Generation of Static Single-Assignment Form for Structured Languages",
//! 1994).
//!
//! A cell that would need far too many phis goes to [`scratch`] memory instead.
//!
//! ```example lower_vars_to_ssa
//! @store_deref (%2, %1)  // x = a
//! if %8 {
//!     @store_deref (%11, %10)  // x = b
//! }
//! %14 = @load_deref (%13)  // x
//! =>
//! if %8 {
//! }
//! %21 = phi b1: %10, b2: %1
//! ```

mod scratch;
mod survey;

use core_session::pass;
use core_source::Diagnostic;
use cranelift_entity::SecondaryMap;

use self::survey::{Access, CellId, Survey};
use crate::edit::{Remap, edit_main};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Builder, If, Intrinsic, Jump, Loop, Node, Op, Region, Shader, Shape, Src, Value, Variables,
    limits,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_vars_to_ssa",
        "Replaces the loads and stores of local variables by SSA values and phis."
    ),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.has_temporaries() {
        return Ok(false);
    }
    let mut survey = Survey::of(shader);
    scratch::place_costly_cells(&mut survey, shader);
    let mut current = SecondaryMap::new();
    current.resize(survey.cells.len());
    edit_main(shader, |b, shader, body| {
        let mut walk = Walk {
            survey: &survey,
            variables: &shader.variables,
            scratch_size: shader.info.scratch_size,
            current,
            undo_log: Vec::new(),
            loops: Vec::new(),
            loops_seen: 0,
            position: 0,
            remap: Remap::default(),
            phi_sources: 0,
            refusal: None,
            changed: false,
        };
        walk.region(b, body, &[]);
        walk.refusal.map_or(Ok(walk.changed), Err)
    })
}

/// A loop that the walk is inside.
struct OpenLoop {
    /// The number of its node.
    start: u32,
    /// The cells that have a header phi, and those that have an exit phi.
    header: Vec<CellId>,
    exit: Vec<CellId>,
}

/// A cell and a value of it; `None` where nothing has been stored yet.
type CellValue = (CellId, Option<Src>);

struct Walk<'a> {
    survey: &'a Survey,
    variables: &'a Variables,
    scratch_size: u32,
    current: SecondaryMap<CellId, Option<Src>>,
    /// Each store's cell and what it held before, so that leaving a region can undo them.
    undo_log: Vec<CellValue>,
    /// Outermost first.
    loops: Vec<OpenLoop>,
    loops_seen: usize,
    /// The number of the node that the walk has reached, counted as the survey counts.
    position: u32,
    remap: Remap,
    phi_sources: usize,
    /// Once there is one, the walk skips the remaining nodes.
    refusal: Option<Diagnostic>,
    changed: bool,
}

/// The values of the cells.
impl Walk<'_> {
    fn shape(&self, cell: CellId) -> Shape {
        Shape::new(1, self.survey.cells[cell].bits)
    }

    fn get(&self, b: &mut Builder, cell: CellId) -> Src {
        self.current[cell].unwrap_or_else(|| b.undef(self.shape(cell)))
    }

    fn set(&mut self, cell: CellId, value: Src) {
        let old = self.current[cell].replace(value);
        self.undo_log.push((cell, old));
    }

    fn load(&self, b: &mut Builder, cell: CellId) -> Src {
        match self.survey.cells[cell].scratch_offset {
            Some(offset) => scratch::load(b, offset, self.scratch_size, self.shape(cell)),
            None => self.get(b, cell),
        }
    }

    fn store(&mut self, b: &mut Builder, cell: CellId, value: Src) {
        match self.survey.cells[cell].scratch_offset {
            Some(offset) => scratch::store(b, offset, self.scratch_size, value),
            None => self.set(cell, value),
        }
    }

    /// The present value of each cell that has been stored since the log was `mark` long, sorted by
    /// cell.
    fn stored_since(&self, mark: usize) -> Vec<CellValue> {
        let mut stored: Vec<CellValue> =
            self.undo_log[mark..].iter().map(|&(cell, _)| (cell, self.current[cell])).collect();
        stored.sort_unstable_by_key(|(cell, _)| *cell);
        stored.dedup_by_key(|(cell, _)| *cell);
        stored
    }

    fn undo(&mut self, mark: usize) {
        for (cell, old) in self.undo_log.drain(mark..).rev() {
            self.current[cell] = old;
        }
    }

    /// Whether anything reads what the construct from `start` to `end` leaves in a cell.
    fn is_read_after(&self, cell: CellId, start: u32, end: u32) -> bool {
        // Inside a loop, earlier code runs again afterwards.
        let first_reachable = self.loops.first().map_or(end + 1, |outermost| outermost.start);
        self.survey.is_needed(cell, start, first_reachable)
    }
}

/// The walk itself.
impl Walk<'_> {
    /// `next` are the cells whose values the region hands on if it falls through.
    fn region(&mut self, b: &mut Builder, region: &mut Region, next: &[CellId]) {
        let old_nodes = std::mem::take(&mut region.nodes);
        let mut args = std::mem::take(&mut region.exit.args);
        let jump = region.exit.jump;
        b.append(region, |b| {
            for node in old_nodes {
                self.node(b, node);
            }
            // The arguments for new phis follow those for the phis that were there already.
            self.remap.apply_all(&mut args);
            let cells = match (jump, self.loops.last()) {
                (Jump::Break, Some(open)) => &open.exit,
                (Jump::Continue, Some(open)) => &open.header,
                _ => next,
            };
            for &cell in cells {
                args.push(self.get(b, cell));
            }
        });
        self.count_phi_sources(b, args.len());
        region.exit.args = args;
    }

    fn node(&mut self, b: &mut Builder, mut node: Node) {
        self.position += 1;
        match &mut node {
            _ if self.refusal.is_some() => {}
            Node::Instr(value) => {
                self.remap.apply_all(&mut b.func[*value].srcs);
                if let Some(access) = self.survey.promoted_access(*value) {
                    self.replace_access(b, *value, access);
                    return;
                }
            }
            Node::If(branch) => self.branch(b, branch),
            Node::Loop(repeat) => self.repeat(b, repeat),
        }
        b.nodes.push(node);
    }

    fn replace_access(&mut self, b: &mut Builder, value: Value, access: Access) {
        self.changed = true;
        b.set_origin(b.func[value].id);
        if let Op::Intrinsic(Intrinsic::StoreDeref, indices) = b.func[value].op {
            if let Access::Cells(first) = access {
                let data = b.func[value].srcs[1];
                for (component, scalar) in data.masked_scalars(indices.write_mask) {
                    self.store(b, first.plus(component), scalar);
                }
            }
            return;
        }

        let shape = b.func[value].shape;
        let loaded = match access {
            Access::Cells(first) => {
                b.vec_from(shape.components, |b, component| self.load(b, first.plus(component)))
            }
            Access::Constant(var, offset) => {
                let scalars = self.variables[var].initializer.as_deref().unwrap_or_default();
                b.constant(&scalars[offset as usize..][..usize::from(shape.components)], shape.bits)
            }
            Access::OutOfRange => b.undef(shape),
        };
        self.remap.set(&b.func, value, loaded);
    }

    fn branch(&mut self, b: &mut Builder, branch: &mut If) {
        self.remap.apply(&mut branch.condition);
        let start = self.position;
        let stored_by_side = branch.sides_mut().map(|side| self.side(b, side));

        let mut cells: Vec<CellId> =
            stored_by_side.iter().flatten().map(|(cell, _)| *cell).collect();
        cells.sort_unstable();
        cells.dedup();
        cells.retain(|&cell| self.is_read_after(cell, start, self.position));

        b.set_origin(branch.id);
        for (side, stored) in branch.sides_mut().into_iter().zip(&stored_by_side) {
            if !side.falls_through() {
                continue;
            }
            for &cell in &cells {
                let entry = stored.binary_search_by_key(&cell, |(cell, _)| *cell).ok();
                let arg = match entry.and_then(|entry| stored[entry].1) {
                    Some(own) => own,
                    // This side left the cell as it was before the `if`.
                    None => b.append(side, |b| self.get(b, cell)),
                };
                side.exit.args.push(arg);
            }
        }
        self.count_phi_sources(b, 2 * cells.len());
        self.add_phis(b, &mut branch.phis, &cells);
    }

    /// Walks one side of an `if` and undoes its stores. Gives those that reach the end of the `if`.
    fn side(&mut self, b: &mut Builder, side: &mut Region) -> Vec<CellValue> {
        let mark = self.undo_log.len();
        self.region(b, side, &[]);
        let stored = if side.falls_through() { self.stored_since(mark) } else { Vec::new() };
        self.undo(mark);
        stored
    }

    /// The header phis must be there before the body is walked, so the survey says which cells it
    /// stores.
    fn repeat(&mut self, b: &mut Builder, repeat: &mut Loop) {
        self.remap.apply_all(&mut repeat.initial);
        let start = self.position;
        let end = self.survey.loop_ends[self.loops_seen];
        self.loops_seen += 1;
        let stored = self.survey.cells_stored_between(start, end);
        let mut header: Vec<CellId> =
            stored.filter(|&cell| self.survey.is_needed(cell, start, start)).collect();
        header.sort_unstable();
        header.dedup();
        let exit: Vec<CellId> =
            header.iter().copied().filter(|&cell| self.is_read_after(cell, start, end)).collect();

        b.set_origin(repeat.id);
        for &cell in &header {
            repeat.initial.push(self.get(b, cell));
        }
        let mark = self.undo_log.len();
        self.add_phis(b, &mut repeat.header_phis, &header);
        self.loops.push(OpenLoop { start, header: header.clone(), exit: exit.clone() });
        self.region(b, &mut repeat.body, &header);
        self.loops.pop();
        self.undo(mark);

        b.set_origin(repeat.id);
        self.add_phis(b, &mut repeat.exit_phis, &exit);
    }

    /// Gives each cell a new phi as its value.
    fn add_phis(&mut self, b: &mut Builder, phis: &mut Vec<Value>, cells: &[CellId]) {
        for &cell in cells {
            let phi = b.phi(self.shape(cell));
            phis.push(phi);
            self.set(cell, Src::new(phi, 1));
        }
    }

    fn count_phi_sources(&mut self, b: &Builder, count: usize) {
        self.phi_sources += count;
        if self.phi_sources > limits::PHI_SOURCES && self.refusal.is_none() {
            let message =
                format!("branches hand on more than the limit of {} values", limits::PHI_SOURCES);
            let help =
                "each way out of a loop or an `if` hands on every variable that is changed there";
            self.refusal = Some(b.trace.error(b.origin(), message).with_help(help));
        }
    }
}
