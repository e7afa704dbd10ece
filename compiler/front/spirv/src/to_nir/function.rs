//! The body of a function: emits the ifs and loops that `structurize` found, and their blocks.
//!
//! The blocks of the result are not those of the input, so phis are not carried over. Each becomes
//! a local variable that its predecessors write, and a later pass makes new phis of those.

use core_source::Diagnostic;
use nir::{AluOp, Builder, Function, Intrinsic, Jump, ScalarType, Shape, Src, Type, VarId};
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::scope::Local;
use super::structurize::{Blocks, Condition, Statement, split_blocks, structurize};
use super::value::{Pointer, Val};
use crate::Result;
use crate::module::{Id, Inst, Module};

/// Room is made at once for what the passes usually turn a function into, but only for so much.
const NIR_PER_SPIRV: usize = 10;
const MAX_RESERVED: usize = 2048;

/// For each block, the phis that it gives a value to, with that value.
type PhiInputs<'a> = FxHashMap<Id, Vec<(Inst<'a>, Id)>>;

struct Body<'a> {
    blocks: Blocks<'a>,
    /// The labels whose exit flag is read.
    flags: FxHashSet<Id>,
    phi_inputs: PhiInputs<'a>,
    /// Where the function's result goes.
    result: Option<Pointer>,
}

impl Translator<'_, '_> {
    /// Translates the entry point, and then each function that a translated one calls.
    pub(super) fn translate_functions(&mut self) -> Result<()> {
        while let Some(&id) = self.functions.get(self.calls.len()) {
            self.calls.push(Vec::new());
            let function = self.translate_function(id)?;
            self.finished_instructions += function.instrs.len();
            self.shader.add_function(function);
        }
        self.refuse_recursion()
    }

    fn translate_function(&mut self, id: Id) -> Result<Function> {
        let module = self.module;
        let rest = &module.insts[module.index_of(id)?..];
        let header = rest[0];
        if header.op != Op::Function {
            return Err(Diagnostic::error(format!("%{id} is called but is no function")));
        }
        let length = rest.iter().take_while(|inst| inst.op != Op::FunctionEnd).count();
        let insts = &rest[..length];
        let (blocks, entry) = split_blocks(insts)?;
        let tree = structurize(module, &blocks, entry)?;
        let mut body =
            Body { blocks, flags: tree.flags, phi_inputs: phi_inputs(insts), result: None };
        let name = function_name(module, id);
        let returns_early = insts.iter().filter(|inst| inst.op == Op::ReturnValue).count() > 1;

        // Only translating shows which values escape their region, so it may take another attempt.
        let mut escaping = FxHashSet::default();
        loop {
            self.b = Builder::new(Function::new(&name, Vec::new()), self.shader.trace.clone());
            self.b.func.instrs.reserve(MAX_RESERVED.min(length * NIR_PER_SPIRV));
            self.scope.restart(escaping, length);
            self.b.at(header.span);
            body.result = self.result_type(&header)?.map(|ty| self.add_reference(ty));
            if returns_early && let Some(result) = &body.result {
                self.forget_result(&header, result)?;
            }
            for parameter in insts.iter().take_while(|inst| inst.op != Op::Label) {
                if parameter.op == Op::FunctionParameter {
                    self.add_parameter(parameter).map_err(|error| error.at(parameter.span))?;
                }
            }
            self.statements(&tree.body, &body, true)?;
            if !self.scope.must_restart {
                break;
            }
            escaping = std::mem::take(&mut self.scope.escaping);
        }
        let placeholder = Builder::new(Function::default(), self.shader.trace.clone());
        Ok(std::mem::replace(&mut self.b, placeholder).finish())
    }

    /// Lowering puts the later `return`s under a flag. In a loop, the last call's result would then
    /// seem to live on until this one has its own, unless it is made undefined first.
    fn forget_result(&mut self, header: &Inst, result: &Pointer) -> Result<()> {
        let Some(shape) = self.value_type(header.ty)?.shape() else { return Ok(()) };
        let undefined = self.b.undef(shape);
        self.store(result, &Val::Vector(undefined))
    }

    /// With `ends_function`, a return at the end needs no jump.
    fn statements(
        &mut self,
        statements: &[Statement],
        body: &Body,
        ends_function: bool,
    ) -> Result<()> {
        for (index, statement) in statements.iter().enumerate() {
            let is_last = ends_function && index + 1 == statements.len();
            match statement {
                Statement::Block(label) => self.block(*label, body)?,
                Statement::If { condition, sides: [then, otherwise], hint, branch } => {
                    self.b.at(branch.span);
                    let condition =
                        self.condition(condition, body).map_err(|error| error.at(branch.span))?;
                    self.b.push_if(condition, *hint);
                    self.in_region(|this| this.statements(then, body, is_last))?;
                    self.b.push_else();
                    self.in_region(|this| this.statements(otherwise, body, is_last))?;
                    self.b.pop_if();
                }
                Statement::Loop { body: statements, hint, merge } => {
                    self.b.at(merge.span);
                    self.b.push_loop(*hint);
                    self.in_region(|this| this.statements(statements, body, false))?;
                    self.b.pop_loop();
                }
                Statement::Break(branch) => self.jump(Jump::Break, branch),
                Statement::Continue(branch) => self.jump(Jump::Continue, branch),
                Statement::Leave(inst) => {
                    self.leave(inst, body, is_last).map_err(|error| error.at(inst.span))?
                }
                Statement::SetFlag(label, value) => {
                    if body.flags.contains(label) {
                        let flag = self.flag(*label);
                        let value = self.b.boolean(*value);
                        self.b.store_var(flag, value);
                    }
                }
            }
        }
        Ok(())
    }

    fn jump(&mut self, jump: Jump, inst: &Inst) {
        self.b.at(inst.span);
        self.b.jump(jump, &[]);
    }

    /// A terminator that leads to no block.
    fn leave(&mut self, inst: &Inst, body: &Body, is_last: bool) -> Result<()> {
        self.b.at(inst.span);
        match (inst.op, &body.result) {
            (Op::Kill | Op::TerminateInvocation, _) => {
                self.b.simple(Intrinsic::Terminate, &[], Shape::NONE);
            }
            (Op::ReturnValue, Some(result)) => {
                let value = self.data(inst.arg(0))?;
                self.store(result, &value)?;
            }
            (Op::EmitMeshTasksEXT, _) => self.emit_mesh_tasks(inst)?,
            (Op::Return | Op::Unreachable, _) => {}
            _ => return Err(inst.error(format!("{} is not supported here", inst.name()))),
        }
        if matches!(inst.op, Op::Return | Op::ReturnValue | Op::EmitMeshTasksEXT) && !is_last {
            self.jump(Jump::Return, inst);
        }
        Ok(())
    }

    /// The variable that says that an exit to `label` is under way.
    fn flag(&mut self, label: Id) -> VarId {
        if let Some(&var) = self.scope.locals.get(&Local::ExitFlag(label)) {
            return var;
        }
        let var = self.local(format!("exit_to{label}"), Type::scalar(ScalarType::BOOL));
        self.shader.variables[var].initializer = Some(vec![0]);
        self.scope.locals.insert(Local::ExitFlag(label), var);
        var
    }

    /// Loads the flags of those labels that have one.
    fn load_flags(&mut self, labels: &[Id], body: &Body) -> Vec<Src> {
        let mut values = Vec::new();
        for &label in labels.iter().filter(|label| body.flags.contains(label)) {
            let flag = self.flag(label);
            values.push(self.b.load_var(flag, Shape::BOOL));
        }
        values
    }

    fn condition(&mut self, condition: &Condition, body: &Body) -> Result<Src> {
        match condition {
            Condition::Value(id) => self.vector(*id),
            Condition::NotExiting(labels) => {
                let flags = self.load_flags(labels, body);
                let is_exiting = self.any_of(flags);
                Ok(self.b.inot(is_exiting))
            }
            Condition::Case { selector, literals, negated, label } => {
                let selector = self.vector(*selector)?;
                let test = |&literal: &u64| self.b.alu_imm(AluOp::Ieq, selector, literal as i64);
                let tests = literals.iter().map(test).collect();
                let mut is_chosen = self.any_of(tests);
                if *negated {
                    is_chosen = self.b.inot(is_chosen);
                }
                Ok(match self.load_flags(&[*label], body)[..] {
                    [falls_through] => self.b.ior(is_chosen, falls_through),
                    _ => is_chosen,
                })
            }
        }
    }

    fn any_of(&mut self, terms: Vec<Src>) -> Src {
        let any = terms.into_iter().reduce(|a, b| self.b.ior(a, b));
        any.unwrap_or_else(|| self.b.boolean(false))
    }

    fn block(&mut self, label: Id, body: &Body) -> Result<()> {
        for inst in body.blocks[&label].body {
            self.b.at(inst.span);
            self.set_strictness(inst);
            self.instruction(inst).map_err(|error| error.at(inst.span))?;
            self.check_size().map_err(|error| error.at(inst.span))?;
        }
        self.b.exact = false;
        self.b.preserve = nir::Preserve::empty();
        // Writing the phi of a successor that is not taken does no harm: the edge that does lead
        // there writes it again.
        for (phi, input) in body.phi_inputs.get(&label).into_iter().flatten() {
            self.b.at(phi.span);
            let variable = self.phi_variable(phi)?;
            let value = self.data(*input)?;
            self.store(&variable, &value)?;
        }
        Ok(())
    }
}

fn phi_inputs<'a>(function: &[Inst<'a>]) -> PhiInputs<'a> {
    let mut inputs = PhiInputs::default();
    for phi in function.iter().filter(|inst| inst.op == Op::Phi) {
        for &[value, predecessor] in phi.args.as_chunks().0 {
            inputs.entry(predecessor).or_default().push((*phi, value));
        }
    }
    inputs
}

fn function_name(module: &Module, id: Id) -> String {
    // glslang appends the parameter types to a function's name, as in `shade(vf3;`.
    match module.name((id, None)).split('(').next() {
        Some(name) if !name.is_empty() => name.into(),
        _ => format!("function{id}"),
    }
}
