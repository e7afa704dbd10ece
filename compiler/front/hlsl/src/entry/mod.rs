//! Turns a function into a stage.
//!
//! An entry point in HLSL takes its inputs as parameters and returns its outputs, while one in
//! SPIR-V has neither. So a `main` is made that reads the input variables, calls the function, and
//! writes the output variables.
//!
//! | File | Job |
//! |---|---|
//! | `choose` | Which functions are entry points, and of which stages |
//! | `varying` | The variables that parameters and results become, and their locations |
//! | `transfer` | Reading and writing those |
//! | `modes` | Execution modes, from attributes |
//! | `mesh` | The output arrays and the payload of mesh and amplification shaders |

mod choose;
mod mesh;
mod modes;
mod transfer;
mod varying;

use core_pipeline::{Api, Stage};
use core_source::{Span, SpirvModule};
use hir::{Arm, Hint, Intrinsic, Mode, Stmt, StmtKind, Storage, WorkgroupAxis};
use preprocess::Reported;
use rspirv::spirv::{BuiltIn, Op, Scope, SourceLanguage};

use crate::check::{Checked, Checker, Link, Overload, OverloadId, Parameter, Value};
use crate::syntax::ast::{Modifiers, Name, TypeBase, find_attribute};
use crate::types::{ResourceKind, Ty};
pub use choose::Choice;
use varying::Site;
pub use varying::{Interface, NodeId};

/// A call of the entry point or of a hull shader's patch constant function.
struct Invocation {
    /// Each variable that is passed, with the input that it is to be filled from.
    inputs: Vec<(Value, NodeId)>,
    /// The call, and the stores of the outputs.
    code: Vec<Stmt>,
}

/// `InputPatch` or `OutputPatch`, if the parameter is one.
fn patch_kind(parameter: &Parameter) -> Option<&str> {
    let TypeBase::Named(path) = &parameter.written.ty.base else { return None };
    Some(&*path.last().name.text).filter(|name| matches!(*name, "InputPatch" | "OutputPatch"))
}

impl Checker<'_> {
    /// `None` after an error.
    pub fn compile_entry_point(&mut self, name: &str, stage: Stage) -> Option<SpirvModule> {
        let id = self.function_named(name)?;
        let entry = self.entry_point(id, stage);
        self.check_waiting_bodies();
        self.check_recursion();
        let entry = entry.ok().filter(|_| !self.report.has_errors())?;
        hir::lower(&self.program, &entry)
            .map_err(|errors| errors.into_iter().for_each(|error| self.report.push(error)))
            .ok()
    }

    fn entry_point(&mut self, id: OverloadId, stage: Stage) -> Checked<hir::EntryPoint> {
        let overload = self.overloads()[id].clone();
        let span = overload.name().span;
        let main = self.new_function(&Name { text: "main".into(), span }, &Ty::Void, &[]);
        self.frame.function = Some(main);
        self.interface.modes = self.execution_modes(&overload, stage)?;

        let mut statements = Vec::new();
        let own = self.invoke(id, stage, false)?;
        let patch = if stage == Stage::TessControl {
            Some(self.invoke_patch_function(&overload)?)
        } else {
            None
        };
        // How an input is read depends on what the functions do with it.
        self.check_waiting_bodies();
        self.assign_locations(stage)?;
        // HLSL does not mark the ordered section, so it is all of the shader.
        let is_ordered = self.interface.needs_interlock && stage == Stage::Fragment;
        if is_ordered {
            self.append_interlock(Op::BeginInvocationInterlockEXT, span, &mut statements);
        }
        self.append_invocation(own, &mut statements)?;
        if is_ordered {
            self.append_interlock(Op::EndInvocationInterlockEXT, span, &mut statements);
        }
        if let Some(patch) = patch {
            self.append_patch_function(patch, span, &mut statements)?;
        }
        self.program[main].body = Some(hir::Body { parameters: Vec::new(), statements, end: span });
        Ok(hir::EntryPoint {
            stage,
            api: Api::Vulkan,
            language: Some(SourceLanguage::HLSL),
            span,
            main,
            initializers: self.finish_globals(),
            declared: self.interface.declared(),
            modes: std::mem::take(&mut self.interface.modes),
            workgroup: [WorkgroupAxis { size: 1, constant_id: None }; 3],
        })
    }

    fn append_interlock(&mut self, op: Op, span: Span, code: &mut Vec<Stmt>) {
        let call = self.intrinsic(hir::Intrinsic::Interlock(op), Vec::new(), Ty::Void, span);
        self.emit(call.id);
        self.flush(code);
    }

    fn invoke_patch_function(&mut self, hull: &Overload) -> Checked<Invocation> {
        let attribute = self.required_attribute(hull, "patchconstantfunc", "(\"NAME\")")?;
        let name = attribute.text().unwrap_or_default();
        match self.function_named(name) {
            Some(id) => self.invoke(id, Stage::TessControl, true),
            None => self.fail(attribute.name.span, format!("there is no function `{name}`")),
        }
    }

    fn invoke(
        &mut self,
        id: OverloadId,
        stage: Stage,
        is_patch_function: bool,
    ) -> Checked<Invocation> {
        let overload = self.overloads()[id].clone();
        let span = overload.name().span;
        let control_points = self
            .interface
            .control_points()
            .filter(|_| stage == Stage::TessControl && !is_patch_function);
        let output = Site {
            storage: Storage::Output,
            vertices: control_points,
            is_patch: is_patch_function,
            ..Site::default()
        };
        let mut result = None;
        if overload.result != Ty::Void {
            let written = &overload.written;
            let site = output.within(
                &written.attributes,
                written.result.modifiers,
                written.semantic.as_ref(),
                overload.name(),
            );
            result = Some(self.declare_varyings(&overload.result, site, stage)?);
            self.interface.output_patch = self.interface.output_patch.or(result);
        }

        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        let mut arguments = Vec::new();
        for parameter in overload.parameters.iter() {
            let Parameter { ty, mode, modifiers, written } = parameter;
            let declarator = &written.declarators[0];
            let site = |outer: &Site| {
                outer.within(
                    &written.attributes,
                    *modifiers,
                    declarator.annotations.semantic.as_ref(),
                    &declarator.name,
                )
            };
            if let Some(argument) = self.mesh_argument(parameter, site(&output))? {
                arguments.push(argument);
                continue;
            }
            let argument = self.stand_in_or_uniform(parameter)?;
            if let (Some(stream), Some(ResourceKind::Stream(_)), [Link::Fixed(handle)]) =
                (ty.resource(), ty.resource_kind(), &argument.links[..])
            {
                let number = self.interface.streams.len() as u32;
                let node = self.declare_varyings(
                    &stream.element,
                    Site { stream: number, ..site(&output) },
                    stage,
                )?;
                self.interface.streams.push((handle.descriptor, node));
            } else if !self.is_uniform(parameter) {
                if *mode != Mode::Out {
                    let node = self.declare_input(parameter, site(&Site::default()), stage)?;
                    self.note_input(&argument, node)?;
                    inputs.push((argument.clone(), node));
                }
                if mode.writes() {
                    outputs
                        .push((argument.clone(), self.declare_varyings(ty, site(&output), stage)?));
                }
            }
            arguments.push(argument);
        }
        self.declare_distances();

        let value = self.call(id, None, &arguments, span)?;
        let value = self.snapshot(&value);
        let vertex = control_points.map(|_| self.builtin_input(BuiltIn::InvocationId, span));
        for (value, node) in result.map(|node| (value, node)).into_iter().chain(outputs) {
            self.write(node, &value, vertex.as_ref(), None)?;
        }
        let mut code = Vec::new();
        self.flush(&mut code);
        Ok(Invocation { inputs, code })
    }

    fn is_uniform(&self, parameter: &Parameter) -> bool {
        let is_stream = matches!(parameter.ty.resource_kind(), Some(ResourceKind::Stream(_)));
        let is_pushed = find_attribute(&parameter.written.attributes, "vk_push_constant").is_some();
        parameter.modifiers.contains(Modifiers::UNIFORM)
            || is_pushed
            || (self.link_count(&parameter.ty) > 0 && !is_stream)
    }

    fn stand_in_or_uniform(&mut self, parameter: &Parameter) -> Checked<Value> {
        if self.is_uniform(parameter) {
            self.uniform_parameter(parameter)
        } else {
            self.stand_in(&parameter.ty, parameter.written.declarators[0].name.span)
        }
    }

    fn declare_input(
        &mut self,
        parameter: &Parameter,
        site: Site,
        stage: Stage,
    ) -> Checked<NodeId> {
        let kind = patch_kind(parameter);
        let has_vertices = kind.is_some()
            || (stage == Stage::Geometry && modes::input_primitive(parameter.modifiers).is_some());
        let (Ty::Array(vertex, length), true) = (&parameter.ty, has_vertices) else {
            return self.declare_varyings(
                &parameter.ty,
                Site { is_patch: stage == Stage::TessEval, ..site },
                stage,
            );
        };
        // A patch constant function sees the same patches as its hull shader.
        let known = match kind {
            Some("OutputPatch") if stage == Stage::TessControl => self.interface.output_patch,
            Some(_) => self.interface.input_patch,
            None => None,
        };
        let vertices = length.known().ok_or(Reported)?;
        let node = match known {
            Some(node) => node,
            None => {
                self.declare_varyings(vertex, Site { vertices: Some(vertices), ..site }, stage)?
            }
        };
        if kind != Some("OutputPatch") {
            self.interface.input_patch = Some(node);
        }
        Ok(self.interface.add_vertices(node))
    }

    fn append_invocation(&mut self, invocation: Invocation, code: &mut Vec<Stmt>) -> Checked<()> {
        for (argument, node) in &invocation.inputs {
            let span = self.span_of(argument);
            let value = self.read(*node, &argument.ty, None, span)?;
            self.store_now(argument, &value, span)?;
        }
        self.flush(code);
        code.extend(invocation.code);
        Ok(())
    }

    /// It runs once for the patch, when all control points have been written.
    fn append_patch_function(
        &mut self,
        invocation: Invocation,
        span: Span,
        code: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let barrier =
            self.intrinsic(Intrinsic::ControlBarrier(Scope::Workgroup), Vec::new(), Ty::Void, span);
        code.push(Stmt { kind: StmtKind::Expr(barrier.id), span });
        let mut body = Vec::new();
        self.append_invocation(invocation, &mut body)?;
        let point = self.builtin_input(BuiltIn::InvocationId, span);
        let condition = self.formula("x == 0", &[point], span)?.id;
        code.push(Stmt {
            kind: StmtKind::If {
                arms: vec![Arm { condition, body }],
                otherwise: Vec::new(),
                hint: Hint::None,
            },
            span,
        });
        Ok(())
    }
}
