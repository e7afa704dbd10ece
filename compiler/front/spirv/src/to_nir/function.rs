//! The body of a function: its control flow, and where each instruction is handled.
//!
//! A phi is a local variable that its predecessors write.

use core_source::Diagnostic;
use nir::{AluOp, Builder, Function, Indices, Intrinsic, Jump, ScalarType, Shape, Src, Type};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::structurize::{Blocks, Condition, Statement, split_blocks, structurize};
use super::value::{Pointer, Val};
use crate::Result;
use crate::module::{Id, Inst};

/// Room is made at once for what the passes usually turn a function into, but only for so much.
const NIR_PER_SPIRV: usize = 10;
const MAX_RESERVED: usize = 2048;

struct Body<'a> {
    blocks: Blocks<'a>,
    flags: FxHashSet<Id>,
    /// For each block, the phis that it gives a value to, with that value.
    phi_inputs: FxHashMap<Id, Vec<(Inst<'a>, Id)>>,
    result: Option<Pointer>,
}

impl Translator<'_, '_> {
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
        let (module, first) = (self.module, self.module.index_of(id)?);
        let header = module.insts[first];
        if header.op != Op::Function {
            return Err(Diagnostic::error(format!("%{id} is called but is no function")));
        }
        let (blocks, entry) = split_blocks(module, first)?;
        let tree = structurize(module, &blocks, entry)?;
        let mut body =
            Body { blocks, flags: tree.flags, phi_inputs: FxHashMap::default(), result: None };
        let insts = || module.insts[first..].iter().take_while(|inst| inst.op != Op::FunctionEnd);
        for phi in insts().filter(|inst| inst.op == Op::Phi) {
            for &[value, block] in phi.args.as_chunks().0 {
                body.phi_inputs.entry(block).or_default().push((*phi, value));
            }
        }
        let name = module.name((id, None));
        // glslang appends the parameter types to a function's name.
        let name = name
            .split('(')
            .next()
            .filter(|name| !name.is_empty())
            .map_or(format!("function{id}"), Into::into);
        let (mut escaping, length) = (FxHashSet::default(), insts().count());
        loop {
            self.b = Builder::new(Function::new(&name, Vec::new()), self.shader.trace.clone());
            self.b.func.instrs.reserve(MAX_RESERVED.min(length * NIR_PER_SPIRV));
            self.scope.restart(escaping, length);
            self.b.at(header.span);
            body.result = self.result_type(&header)?.map(|ty| self.add_reference(ty));
            for parameter in insts().take_while(|inst| inst.op != Op::Label) {
                if parameter.op == Op::FunctionParameter {
                    self.add_parameter(parameter).map_err(|error| error.at(parameter.span))?;
                }
            }
            self.statements(&tree.body, &body, true)?;
            if !self.scope.incomplete {
                let unused = Builder::new(Function::default(), self.shader.trace.clone());
                return Ok(std::mem::replace(&mut self.b, unused).finish());
            }
            escaping = std::mem::take(&mut self.scope.escaping);
        }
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
                Statement::If { condition, sides, hint, branch } => {
                    self.b.at(branch.span);
                    let condition =
                        self.condition(condition, body).map_err(|error| error.at(branch.span))?;
                    self.b.push_if(condition, *hint);
                    self.in_region(|this| this.statements(&sides[0], body, is_last))?;
                    self.b.push_else();
                    self.in_region(|this| this.statements(&sides[1], body, is_last))?;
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
                Statement::SetFlag(label, value) if body.flags.contains(label) => {
                    let (flag, value) = (self.flag(*label), self.b.boolean(*value));
                    self.b.store_var(flag, value);
                }
                Statement::SetFlag(..) => {}
            }
        }
        Ok(())
    }

    fn jump(&mut self, jump: Jump, inst: &Inst) {
        self.b.at(inst.span);
        self.b.jump(jump, &[]);
    }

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
            (Op::Return | Op::Unreachable, _) => {}
            _ => return Err(inst.error(format!("{} is not supported here", inst.name()))),
        }
        if matches!(inst.op, Op::Return | Op::ReturnValue) && !is_last {
            self.jump(Jump::Return, inst);
        }
        Ok(())
    }

    /// The variable that says that an exit to `label` is under way.
    fn flag(&mut self, label: Id) -> nir::VarId {
        self.scope.variables.get(&label).copied().unwrap_or_else(|| {
            let (var, _) = self.local(format!("exit_to{label}"), Type::scalar(ScalarType::BOOL));
            self.shader.variables[var].initializer = Some(vec![0]);
            self.scope.variables.insert(label, var);
            var
        })
    }

    fn condition(&mut self, condition: &Condition, body: &Body) -> Result<Src> {
        let (mut terms, negated, flags) = match condition {
            Condition::Value(id) => return self.vector(*id),
            Condition::NotExiting(labels) => (Vec::new(), true, &labels[..]),
            Condition::Case { selector, literals, negated, label } => {
                let selector = self.vector(*selector)?;
                let tests = literals
                    .iter()
                    .map(|&literal| self.b.alu_imm(AluOp::Ieq, selector, literal as i64));
                let tests: Vec<Src> = tests.collect();
                (vec![self.any_of(tests, *negated)], false, std::slice::from_ref(label))
            }
        };
        for &label in flags.iter().filter(|label| body.flags.contains(label)) {
            let flag = self.flag(label);
            terms.push(self.b.load_var(flag, Shape::BOOL));
        }
        Ok(self.any_of(terms, negated))
    }

    fn any_of(&mut self, terms: Vec<Src>, negated: bool) -> Src {
        let any = terms
            .into_iter()
            .reduce(|a, b| self.b.ior(a, b))
            .unwrap_or_else(|| self.b.boolean(false));
        if negated { self.b.inot(any) } else { any }
    }

    fn block(&mut self, label: Id, body: &Body) -> Result<()> {
        let block = &body.blocks[&label];
        for inst in &self.module.insts[block.body.clone()] {
            self.b.at(inst.span);
            self.b.exact =
                inst.result != 0 && self.module.has(inst.result, Decoration::NoContraction);
            self.instruction(inst)
                .and_then(|()| self.check_size())
                .map_err(|error| error.at(inst.span))?;
        }
        self.b.exact = false;
        // Writing the phi of a successor that is not taken does no harm: the edge that does lead there writes it again.
        for (phi, input) in body.phi_inputs.get(&label).into_iter().flatten() {
            self.b.at(phi.span);
            let (variable, value) = (self.variable_for(phi, true)?, self.data(*input)?);
            self.store(&variable, &value)?;
        }
        Ok(())
    }

    fn declare_local(&mut self, inst: &Inst) -> Result<Val> {
        let (_, pointer) =
            self.local(self.module.name((inst.result, None)), self.ty(self.pointee(inst.ty)?)?);
        if let Some(&initializer) = inst.args.get(1) {
            let value = self.data(initializer)?;
            self.store(&pointer, &value)?;
        }
        Ok(Val::Pointer(pointer))
    }

    fn instruction(&mut self, inst: &Inst) -> Result<()> {
        let value = match inst.op {
            Op::Nop
            | Op::Line
            | Op::NoLine
            | Op::Undef
            | Op::AssumeTrueKHR
            | Op::ImageTexelPointer => return Ok(()),
            Op::FunctionCall => return self.call(inst),
            Op::Store | Op::CopyMemory => return self.store_instruction(inst),
            Op::ImageWrite => return self.image_write(inst),
            Op::AtomicStore => return self.atomic_store(inst),
            Op::ControlBarrier | Op::MemoryBarrier => return self.barrier_instruction(inst),
            Op::DemoteToHelperInvocation => return self.effect(Intrinsic::Demote, inst),
            Op::EmitVertex | Op::EmitStreamVertex => {
                return self.effect(Intrinsic::EmitVertex, inst);
            }
            Op::EndPrimitive | Op::EndStreamPrimitive => {
                return self.effect(Intrinsic::EndPrimitive, inst);
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match self
                .module
                .instruction_set(inst.arg(0))?
            {
                set if set == "GLSL.std.450" => self.glsl_std(inst)?,
                set if set.starts_with("NonSemantic.") || set.ends_with("DebugInfo.100") => {
                    return Ok(());
                }
                set => {
                    return Err(inst.error(format!("the instruction set {set} is not supported")));
                }
            },
            Op::Variable => self.declare_local(inst)?,
            Op::Load => self.load_instruction(inst)?,
            Op::Phi => {
                let variable = self.variable_for(inst, true)?;
                self.load(&variable)?
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst)?,
            Op::PtrAccessChain => self.address_chain(inst)?,
            Op::ArrayLength => Val::Vector(self.array_length(inst)?),
            _ => self.computation(inst)?,
        };
        self.define(inst, value)
    }

    /// Asks each group of instructions in turn.
    fn computation(&mut self, inst: &Inst) -> Result<Val> {
        for group in
            [Self::composite, Self::alu, Self::matrix, Self::image, Self::atomic, Self::subgroup]
        {
            if let Some(value) = group(self, inst)? {
                return Ok(value);
            }
        }
        Err(inst.error(format!("{} is not supported", inst.name())))
    }

    /// An intrinsic with no operand but perhaps a geometry stream.
    fn effect(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<()> {
        let stream = inst.args.first().map_or(Ok(0), |&id| self.integer(id))?;
        if stream > 3 {
            return Err(inst.error(format!("there is no geometry stream {stream}; the last is 3")));
        }
        self.b.intrinsic(
            intrinsic,
            &[],
            Indices { stream: stream as u8, ..Indices::default() },
            Shape::NONE,
        );
        Ok(())
    }
}
