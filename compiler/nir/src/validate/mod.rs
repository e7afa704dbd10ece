//! The validator. A shader that passes has these properties:
//!
//! - Built-in variables, system values, intrinsics and execution modes fit the stage ([`stage`]).
//! - A workgroup is not empty, and shared and scratch memory are within their limits.
//! - Each instruction appears once, and every source reads existing components of a value that is
//!   in scope.
//! - `break` and `continue` are inside a loop, and every exit has one value of the right shape for
//!   each phi.
//! - Sources and results have the number, sizes and types that the opcode tables give ([`instr`]).

/// Returns from the function with a message, written as for `format!`, unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod instr;
mod sizes;
mod stage;

use cranelift_entity::EntityRef;

use crate::{
    Function, If, Info, InstrId, Jump, Loop, Mode, Node, Op, Region, Shader, Shape, Src, Value,
    ValueMap, Variable, limits,
};

/// An error is the first thing that was found to be wrong.
type Check = Result<(), String>;

pub fn validate(shader: &Shader) -> Check {
    validate_and_blame(shader, &mut None)
}

/// After an error, `blamed` is the instruction that has it, if one does.
pub fn validate_and_blame(shader: &Shader, blamed: &mut Option<InstrId>) -> Check {
    ensure!(shader.entry.index() < shader.functions.len(), "there is no entry point");
    ensure!(shader.main().params.is_empty(), "the entry point has parameters");
    stage::check_interface(shader)?;
    check_sizes(&shader.info)?;
    for var in shader.variables.values() {
        check_variable(var)?;
    }
    for func in &shader.functions {
        let states = func.value_map();
        let mut validator = Validator { shader, func, states, in_scope: Vec::new(), blamed };
        validator.region(&func.body, &[], &[], None)?;
    }
    Ok(())
}

fn check_variable(var: &Variable) -> Check {
    let name = &var.name;
    if let Some(scalars) = &var.initializer {
        let fits = scalars.len() == var.ty.scalar_count() as usize;
        ensure!(fits, "the initialiser of `{name}` does not fit its type");
    }
    if var.mode.is_temporary()
        || matches!(var.mode, Mode::Shared | Mode::TaskPayload | Mode::ShaderOut)
    {
        ensure!(!var.ty.has_unsized_array(), "`{name}` has an array without a length");
    }
    Ok(())
}

fn check_sizes(info: &Info) -> Check {
    if let Some(size) = info.workgroup_size {
        ensure!(!size.contains(&0), "the workgroup size has a zero");
    }
    let geometry = info.geometry;
    let sizes = [
        ("shared_size", info.shared_size, limits::SHARED_BYTES, "bytes"),
        ("scratch_size", info.scratch_size, limits::SCRATCH_BYTES, "bytes"),
        ("the patch", info.tess.vertices_out, limits::PATCH_VERTICES, "vertices"),
        ("the meshlet", info.mesh.max_vertices, limits::MESHLET_ELEMENTS, "vertices"),
        ("the meshlet", info.mesh.max_primitives, limits::MESHLET_ELEMENTS, "primitives"),
        ("the geometry shader", geometry.vertices_out, limits::GEOMETRY_VERTICES, "vertices"),
        ("the geometry shader", geometry.invocations, limits::GEOMETRY_INVOCATIONS, "invocations"),
    ];
    for (name, size, limit, unit) in sizes {
        ensure!(size <= limit, "{name} is over the limit of {limit} {unit}");
    }
    Ok(())
}

/// Where the walk is, as seen from a value's definition.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    NotYet,
    InScope,
    OutOfScope,
}

struct Validator<'a> {
    shader: &'a Shader,
    func: &'a Function,
    states: ValueMap<State>,
    /// In the order of their definitions, so that a region can take its own out again.
    in_scope: Vec<Value>,
    blamed: &'a mut Option<InstrId>,
}

impl Validator<'_> {
    /// `header` are the phis at the region's start, `next` those that it falls through to.
    fn region(
        &mut self,
        region: &Region,
        header: &[Value],
        next: &[Value],
        innermost: Option<&Loop>,
    ) -> Check {
        let outer_count = self.in_scope.len();
        self.define_phis(header)?;
        for node in &region.nodes {
            match node {
                Node::Instr(value) => {
                    self.instr(*value)
                        .inspect_err(|_| *self.blamed = Some(self.func[*value].id))?;
                }
                Node::If(branch) => self.branch(branch, innermost)?,
                Node::Loop(repeat) => self.repeat(repeat)?,
            }
        }
        let phis = match (region.exit.jump, innermost) {
            (Jump::Fallthrough, _) => next,
            (Jump::Return, _) => &[],
            (Jump::Break, Some(repeat)) => &repeat.exit_phis,
            (Jump::Continue, Some(repeat)) => &repeat.header_phis,
            (jump, None) => return Err(format!("a {} is outside any loop", <&str>::from(jump))),
        };
        self.phi_args(&region.exit.args, phis)?;
        for value in self.in_scope.drain(outer_count..) {
            self.states[value] = State::OutOfScope;
        }
        Ok(())
    }

    fn instr(&mut self, value: Value) -> Check {
        let instr = &self.func[value];
        let with_name = |problem| format!("%{} ({}): {problem}", value.0, instr.op.name());
        for &src in &instr.srcs {
            self.src(src).map_err(with_name)?;
        }
        instr::check(self.shader, self.func, value).map_err(with_name)?;
        self.define(value, false)?;
        stage::check_instr(self.shader.stage(), instr)
    }

    fn branch(&mut self, branch: &If, innermost: Option<&Loop>) -> Check {
        let condition = branch.condition;
        self.src(condition)?;
        let is_boolean = self.func.shape(condition) == Shape::BOOL;
        ensure!(is_boolean, "the condition %{} is not one boolean", condition.value.0);
        for side in branch.sides() {
            self.region(side, &[], &branch.phis, innermost)?;
        }
        self.define_phis(&branch.phis)
    }

    fn repeat(&mut self, repeat: &Loop) -> Check {
        self.phi_args(&repeat.initial, &repeat.header_phis)?;
        ensure!(repeat.body.exit.jump != Jump::Continue, "a loop's body ends in continue");
        self.region(&repeat.body, &repeat.header_phis, &repeat.header_phis, Some(repeat))?;
        self.define_phis(&repeat.exit_phis)
    }

    fn define_phis(&mut self, phis: &[Value]) -> Check {
        for &phi in phis {
            self.define(phi, true)?;
        }
        Ok(())
    }

    fn define(&mut self, value: Value, is_phi: bool) -> Check {
        let name = value.0;
        ensure!(self.states.get(value) == Some(&State::NotYet), "%{name} is defined twice");
        let instr = &self.func[value];
        ensure!((instr.op == Op::Phi) == is_phi, "%{name}: phis belong to an if or a loop");
        let has_no_result = instr.shape == Shape::NONE && !is_phi;
        ensure!(has_no_result || instr.shape.is_possible(), "%{name} has an impossible size");
        self.states[value] = State::InScope;
        self.in_scope.push(value);
        Ok(())
    }

    fn src(&self, src: Src) -> Check {
        let name = src.value.0;
        let state = self.states[src.value];
        ensure!(state != State::NotYet, "%{name} is used before it is defined");
        ensure!(state != State::OutOfScope, "%{name} is used outside its region, without a phi");
        let components = self.func[src.value].shape.components;
        let exists = (1..=4).contains(&src.components)
            && src.channels().iter().all(|channel| *channel < components);
        ensure!(exists, "a source reads components that %{name} does not have");
        Ok(())
    }

    fn phi_args(&self, args: &[Src], phis: &[Value]) -> Check {
        ensure!(
            args.len() == phis.len(),
            "an edge has {} values for {} phis",
            args.len(),
            phis.len()
        );
        for (&arg, &phi) in args.iter().zip(phis) {
            self.src(arg)?;
            ensure!(!instr::is_deref(self.func, arg), "phi %{} takes a pointer", phi.0);
            ensure!(self.func.shape(arg) == self.func[phi].shape, "phi %{} mixes sizes", phi.0);
        }
        Ok(())
    }
}
