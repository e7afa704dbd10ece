//! What translation adds for the debugger: a step at the start of each site, and the [`Outline`].
//!
//! Each method here does nothing unless the shader is being inspected.

use core_listing::InstrId;
use nir::{Instr, Intrinsic, Mode, Op, Region, Shader, Value, VarId};
use run_data::Painted;
use rustc_hash::{FxHashMap, FxHashSet};
use sim::Result;

use super::declarations::{Declarations, Lines};
use super::{Meaning, Translator};
use crate::bytecode::*;
use crate::execute::{Probe, Producer};
use crate::inspection::{Inspection, Operation, Outline, Row, Scope, ScopeKind, Site};

pub(super) struct Inspector<'a> {
    pub probe: Probe,
    pub declarations: Declarations,
    lines: Lines<'a>,
    pub painted: Option<&'a Painted>,
    /// The rows in scope that are painted: each with its scope, and the variable that holds it.
    pub painted_rows: Vec<(usize, VarId, Row)>,
    /// The memory that each named SSA value is copied to, by its declaration.
    pub value_rows: FxHashMap<u32, Row>,
    pub scope: usize,
    /// `None` after a branch or a call.
    site: Option<u32>,
    producers: FxHashMap<Reg, Producer>,
    /// The operation that is being translated, if it is a store that nothing reads.
    dead_store: Option<u32>,
}

impl<'a> Inspector<'a> {
    pub fn new(shader: &Shader, inspection: &'a Inspection) -> Self {
        let lines = Lines::new(inspection.files);
        let declarations = Declarations::of(shader, &lines);
        let outline = Outline {
            declarations: declarations.all.clone(),
            scopes: vec![Scope { parent: None, kind: ScopeKind::Globals, rows: Vec::new() }],
            ..Outline::default()
        };
        let probe = Probe {
            outline,
            observer: inspection.observer.clone(),
            shown_words: FxHashSet::default(),
            stored: FxHashMap::default(),
            painted: Vec::new(),
        };
        Self {
            probe,
            declarations,
            lines,
            painted: inspection.painted,
            painted_rows: Vec::new(),
            value_rows: FxHashMap::default(),
            scope: 0,
            site: None,
            producers: FxHashMap::default(),
            dead_store: None,
        }
    }

    /// Call as a register is handed out, since it may have held something else.
    pub fn note_register(&mut self, register: Reg) {
        self.producers.remove(&register);
    }

    /// Call for each step, with its position.
    pub fn note_step(&mut self, step: &Step, position: usize) {
        match step {
            Step::Load { dst, place, .. } if place.space == Space::Private => {
                self.producers.insert(*dst, Producer::Loaded);
            }
            Step::Store { src, .. } => {
                // A constant has no code of its own, except for this store.
                let of_constant = self.dead_store.map(Producer::Operation);
                let producer = self.producers.get(src).copied().or(of_constant);
                self.probe.stored.extend(producer.map(|producer| (position, producer)));
            }
            _ => {}
        }
    }
}

impl<'a> Translator<'a> {
    /// Call before the nodes of a region, while `self.id` is that of its construct or its call.
    pub(super) fn enter_scope(&mut self, region: &Region, is_loop: bool) -> Result<()> {
        let Some(inspector) = &mut self.inspector else { return Ok(()) };
        let kind = if is_loop {
            ScopeKind::Loop { id: self.id, depth: self.depth - 1 }
        } else if std::ptr::eq(region, &self.function.body) {
            ScopeKind::Function((self.depth > 1).then_some(self.id))
        } else {
            ScopeKind::Branch
        };
        let scopes = &mut inspector.probe.outline.scopes;
        scopes.push(Scope { parent: Some(inspector.scope), kind, rows: Vec::new() });
        inspector.scope = scopes.len() - 1;
        inspector.site = None;
        let members = inspector.declarations.members.get(&std::ptr::from_ref(region)).cloned();
        self.declare_members(members.unwrap_or_default())
    }

    pub(super) fn leave_scope(&mut self) {
        let Some(inspector) = &mut self.inspector else { return };
        let left = inspector.scope;
        inspector.painted_rows.retain(|&(scope, ..)| scope != left);
        inspector.scope = inspector.probe.outline.scopes[left].parent.unwrap_or(0);
        inspector.site = None;
    }

    /// Starts a site, unless the open one is of the same line as `id`.
    pub(super) fn enter_line(&mut self, id: InstrId) {
        let Some(inspector) = &mut self.inspector else { return };
        let span = self.shader.trace.span(id);
        let Some(line) = span.and_then(|span| inspector.lines.line_of(span)) else { return };
        let sites = &mut inspector.probe.outline.sites;
        if inspector.site.is_some_and(|site| sites[site as usize].line == line) {
            return;
        }
        let site = sites.len() as u32;
        sites.push(Site { line, scope: inspector.scope });
        inspector.site = Some(site);
        self.emit(Step::Site(site));
    }

    /// Translates an instruction, and notes where it is and what it computes.
    pub(super) fn inspected_instruction(&mut self, value: Value) -> Result<()> {
        let function = self.function;
        let instr = &function[value];
        let is_idle = matches!(
            instr.op,
            Op::Const(_) | Op::Undef | Op::Deref(_) | Op::Intrinsic(Intrinsic::LoadParam, _)
        );
        if !is_idle {
            self.enter_line(instr.id);
        }
        let stored_to = match instr.op {
            Op::Intrinsic(Intrinsic::StoreDeref, _) => Some(self.pointer(instr.srcs[0])?.var),
            _ => None,
        };
        let Some(inspector) = &mut self.inspector else { return self.instruction(value) };
        let operations = &mut inspector.probe.outline.operations;
        let operation = operations.len() as u32;
        let site = inspector.site.filter(|_| !is_idle);
        operations.push(Operation { id: instr.id, scope: inspector.scope, site });
        let is_unread = |var: VarId| {
            let is_local = self.shader.variables[var].mode == Mode::FunctionTemp;
            is_local && !inspector.declarations.read.contains(&var)
        };
        inspector.dead_store = stored_to.is_some_and(is_unread).then_some(operation);

        self.instruction(value)?;

        self.note_results(value, (!is_idle && !is_copy(instr)).then_some(operation));
        self.keep_named_values(instr.id);
        if let Some(var) = stored_to {
            self.keep_painted_in(var);
        }
        Ok(())
    }

    /// `operation` is set if the instruction computes its results itself.
    fn note_results(&mut self, value: Value, operation: Option<u32>) {
        let Some(inspector) = &mut self.inspector else { return };
        inspector.dead_store = None;
        let results = &self.activation.values[value.index()];
        let (Some(operation), Meaning::Scalars(scalars)) = (operation, results) else { return };
        for Scalar { low, .. } in scalars {
            let is_shared = *low < FIXED_REGISTERS || self.constant_values.contains_key(low);
            if !is_shared && inspector.producers.get(low) != Some(&Producer::Loaded) {
                inspector.producers.insert(*low, Producer::Operation(operation));
            }
        }
    }
}

fn is_copy(instr: &Instr) -> bool {
    instr.alu().is_some_and(|op| op.is_copy())
}
