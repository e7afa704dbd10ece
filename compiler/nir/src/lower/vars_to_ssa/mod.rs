//! Replaces temporaries that are only indexed by constants with SSA values.
//!
//! The walk keeps the current value of every scalar. An `if` gets a phi for each scalar that a side stored, and a
//! loop gets a pair for each that its body stores, unless the [`survey`] shows that nothing would read it. A scalar
//! that would need far too many phis goes to [`scratch`] memory instead.

mod scratch;
mod survey;

use core_session::pass;
use core_source::Diagnostic;

use self::survey::{Access, Survey};
use crate::edit::{Remap, edit_main};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Builder, If, Intrinsic, Jump, Loop, Node, Op, Region, Shader, Shape, Src, Value, Variables,
    limits,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_vars_to_ssa",
        "Replaces the loads and stores of local variables by SSA values and phis."
    ),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.variables.iter().any(|(_, var)| var.mode.is_temporary()) {
        return Ok(false);
    }
    let mut survey = Survey::of(shader);
    scratch::place_costly_cells(&mut survey, shader);
    edit_main(shader, |b, shader, body| {
        let mut walk = Walk {
            survey: &survey,
            variables: &shader.variables,
            scratch_size: shader.info.scratch_size,
            current: vec![None; survey.cells.len()],
            overwritten: Vec::new(),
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

/// The cells that have phis in a loop that the walk is inside.
struct OpenLoop {
    start: u32,
    header: Vec<u32>,
    exit: Vec<u32>,
}

struct Walk<'a> {
    survey: &'a Survey,
    variables: &'a Variables,
    scratch_size: u32,
    /// `None` where nothing has been stored yet.
    current: Vec<Option<Src>>,
    /// Each store's cell and what it held before, so that leaving a region can undo them.
    overwritten: Vec<(u32, Option<Src>)>,
    loops: Vec<OpenLoop>,
    loops_seen: usize,
    position: u32,
    remap: Remap,
    phi_sources: usize,
    /// Once there is one, the walk skips the remaining nodes.
    refusal: Option<Diagnostic>,
    changed: bool,
}

impl Walk<'_> {
    fn set(&mut self, cell: u32, value: Src) {
        self.overwritten.push((cell, self.current[cell as usize].replace(value)));
    }

    fn shape(&self, cell: u32) -> Shape {
        Shape::new(1, self.survey.cells[cell as usize].bits)
    }

    fn get(&self, b: &mut Builder, cell: u32) -> Src {
        self.current[cell as usize].unwrap_or_else(|| b.undef(self.shape(cell)))
    }

    fn load(&self, b: &mut Builder, cell: u32) -> Src {
        match self.survey.cells[cell as usize].scratch_offset {
            Some(offset) => scratch::load(b, offset, self.scratch_size, self.shape(cell).bits),
            None => self.get(b, cell),
        }
    }

    fn store(&mut self, b: &mut Builder, cell: u32, value: Src) {
        match self.survey.cells[cell as usize].scratch_offset {
            Some(offset) => scratch::store(b, offset, self.scratch_size, value),
            None => self.set(cell, value),
        }
    }

    /// Undoes the stores since `mark`, and gives the last value of each cell that they stored, sorted by cell.
    fn undo(&mut self, mark: usize) -> Vec<(u32, Option<Src>)> {
        let mut stored: Vec<_> = self.overwritten[mark..]
            .iter()
            .map(|(cell, _)| (*cell, self.current[*cell as usize]))
            .collect();
        self.overwritten
            .drain(mark..)
            .rev()
            .for_each(|(cell, old)| self.current[cell as usize] = old);
        stored.sort_unstable_by_key(|(cell, _)| *cell);
        stored.dedup_by_key(|(cell, _)| *cell);
        stored
    }

    /// Whether anything reads what the construct from `start` to `end` leaves in a cell.
    fn is_read_after(&self, cell: u32, start: u32, end: u32) -> bool {
        self.survey.is_needed(
            cell,
            start,
            self.loops.first().map_or(end + 1, |outermost| outermost.start),
        )
    }

    /// `next` are the cells whose values the region hands on if it falls through.
    fn region(&mut self, b: &mut Builder, region: &mut Region, next: &[u32]) {
        let (old, mut args) =
            (std::mem::take(&mut region.nodes), std::mem::take(&mut region.exit.args));
        let jump = region.exit.jump;
        b.append(region, |b| {
            old.into_iter().for_each(|node| self.node(b, node));
            self.remap.apply_all(&mut args);
            let cells = match (jump, self.loops.last()) {
                (Jump::Break, Some(open)) => &open.exit,
                (Jump::Continue, Some(open)) => &open.header,
                _ => next,
            };
            args.extend(cells.iter().map(|cell| self.get(b, *cell)));
        });
        self.count_phi_sources(b, args.len());
        region.exit.args = args;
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

    fn node(&mut self, b: &mut Builder, mut node: Node) {
        self.position += 1;
        match &mut node {
            _ if self.refusal.is_some() => {}
            Node::Instr(value) if self.replace_access(b, *value) => return self.changed = true,
            Node::Instr(_) => {}
            Node::If(branch) => self.branch(b, branch),
            Node::Loop(repeat) => self.repeat(b, repeat),
        }
        b.nodes.push(node);
    }

    fn replace_access(&mut self, b: &mut Builder, value: Value) -> bool {
        self.remap.apply_all(&mut b.func[value].srcs);
        let (instr, access) = (&b.func[value], self.survey.accesses[value.index()]);
        let is_promoted =
            |first: u32| !self.survey.indirect[self.survey.cells[first as usize].var.0 as usize];
        if matches!(access, Access::Other)
            || matches!(access, Access::Cells(first) if !is_promoted(first))
        {
            return false;
        }
        if let Op::Intrinsic(Intrinsic::StoreDeref, indices) = instr.op {
            let written = (0..)
                .zip(instr.srcs[1].scalars())
                .filter(|(bit, _)| indices.write_mask >> bit & 1 != 0);
            b.set_origin(instr.id);
            if let Access::Cells(first) = access {
                for (component, scalar) in written {
                    self.store(b, first + component, scalar);
                }
            }
            return true;
        }
        let (shape, id) = (instr.shape, instr.id);
        b.set_origin(id);
        let loaded = match access {
            Access::Cells(first) => b.vec_from(shape.components, |b, component| {
                self.load(b, first + u32::from(component))
            }),
            Access::Constant(var, offset) => {
                let scalars = self.variables[var].initializer.as_deref().unwrap_or_default();
                b.constant(&scalars[offset as usize..][..usize::from(shape.components)], shape.bits)
            }
            Access::OutOfRange | Access::Other => b.undef(shape),
        };
        self.remap.reserve(&b.func);
        self.remap.set(value, loaded);
        true
    }

    fn branch(&mut self, b: &mut Builder, branch: &mut If) {
        self.remap.apply(&mut branch.condition);
        let (start, mark) = (self.position, self.overwritten.len());
        let stored = branch.sides_mut().map(|side| {
            self.region(b, side, &[]);
            let stored = self.undo(mark);
            if side.falls_through() { stored } else { Vec::new() }
        });
        let mut cells: Vec<u32> = stored.iter().flatten().map(|(cell, _)| *cell).collect();
        cells.sort_unstable();
        cells.dedup();
        cells.retain(|cell| self.is_read_after(*cell, start, self.position));
        b.set_origin(branch.id);
        for (side, stored) in
            branch.sides_mut().into_iter().zip(&stored).filter(|(side, _)| side.falls_through())
        {
            for &cell in &cells {
                let own = stored
                    .binary_search_by_key(&cell, |(cell, _)| *cell)
                    .ok()
                    .and_then(|entry| stored[entry].1);
                let arg = own.unwrap_or_else(|| b.append(side, |b| self.get(b, cell)));
                side.exit.args.push(arg);
            }
        }
        self.count_phi_sources(b, 2 * cells.len());
        self.add_phis(b, &mut branch.phis, &cells);
    }

    fn repeat(&mut self, b: &mut Builder, repeat: &mut Loop) {
        self.remap.apply_all(&mut repeat.initial);
        let start = self.position;
        let end = self.survey.loop_ends[self.loops_seen];
        self.loops_seen += 1;
        let stored = self.survey.cells_stored_between(start, end);
        let mut header: Vec<u32> =
            stored.filter(|cell| self.survey.is_needed(*cell, start, start)).collect();
        header.sort_unstable();
        header.dedup();
        let exit: Vec<u32> =
            header.iter().copied().filter(|cell| self.is_read_after(*cell, start, end)).collect();

        b.set_origin(repeat.id);
        repeat.initial.extend(header.iter().map(|cell| self.get(b, *cell)));
        let mark = self.overwritten.len();
        self.add_phis(b, &mut repeat.header_phis, &header);
        self.loops.push(OpenLoop { start, header: header.clone(), exit: exit.clone() });
        self.region(b, &mut repeat.body, &header);
        self.loops.pop();
        self.undo(mark);
        b.set_origin(repeat.id);
        self.add_phis(b, &mut repeat.exit_phis, &exit);
    }

    fn add_phis(&mut self, b: &mut Builder, phis: &mut Vec<Value>, cells: &[u32]) {
        for &cell in cells {
            let phi = b.phi(self.shape(cell));
            phis.push(phi);
            self.set(cell, Src::new(phi, 1));
        }
    }
}
