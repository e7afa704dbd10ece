//! The validator. A shader that passes has these properties:
//!
//! - Built-in variables, system values, intrinsics and execution modes fit the stage ([`stage`]).
//! - A workgroup is not empty, and shared and scratch memory are within their limits.
//! - Each instruction appears once, and every source reads existing components of a value that is in scope.
//! - `break` and `continue` are inside a loop, and every exit has one value of the right shape for each phi.
//! - Sources and results have the number, sizes and types that the opcode tables give ([`instr`]).

mod instr;
mod sizes;
mod stage;

use crate::{
    Function, Info, Jump, Loop, Mode, Node, Op, Region, Shader, Shape, Src, Value, limits,
};

type Check = Result<(), String>;

fn require(holds: bool, message: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(message()) }
}

pub fn validate(shader: &Shader) -> Check {
    require((shader.entry.0 as usize) < shader.functions.len(), || {
        "there is no entry point".to_owned()
    })?;
    require(shader.main().params.is_empty(), || "the entry point has parameters".to_owned())?;
    stage::check_interface(shader)?;
    check_sizes(&shader.info)?;
    for (_, var) in shader.variables.iter() {
        let fits = var
            .initializer
            .as_ref()
            .is_none_or(|scalars| scalars.len() == var.ty.scalar_count() as usize);
        require(fits, || format!("the initialiser of `{}` does not fit its type", var.name))?;
        let needs_size =
            var.mode.is_temporary() || matches!(var.mode, Mode::Shared | Mode::ShaderOut);
        require(!needs_size || !var.ty.has_unsized_array(), || {
            format!("`{}` has an array without a length", var.name)
        })?;
    }
    shader.functions.iter().try_for_each(|func| {
        let states = vec![State::NotYet; func.instrs.len()];
        Validator { shader, func, states, in_scope: Vec::new() }.region(&func.body, &[], &[], None)
    })
}

fn check_sizes(info: &Info) -> Check {
    require(info.workgroup_size.is_none_or(|size| !size.contains(&0)), || {
        "the workgroup size has a zero".to_owned()
    })?;
    let sizes = [
        ("shared_size", info.shared_size, limits::SHARED_BYTES, "bytes"),
        ("scratch_size", info.scratch_size, limits::SCRATCH_BYTES, "bytes"),
        ("the patch", info.tess.vertices_out, limits::PATCH_VERTICES, "vertices"),
        ("the geometry shader", info.geometry.vertices_out, limits::GEOMETRY_VERTICES, "vertices"),
        (
            "the geometry shader",
            info.geometry.invocations,
            limits::GEOMETRY_INVOCATIONS,
            "invocations",
        ),
    ];
    sizes.into_iter().try_for_each(|(name, size, limit, unit)| {
        require(size <= limit, || format!("{name} is over the limit of {limit} {unit}"))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    NotYet,
    InScope,
    OutOfScope,
}

struct Validator<'a> {
    shader: &'a Shader,
    func: &'a Function,
    states: Vec<State>,
    in_scope: Vec<Value>,
}

impl Validator<'_> {
    fn define(&mut self, value: Value, is_phi: bool) -> Check {
        require(self.states.get(value.index()) == Some(&State::NotYet), || {
            format!("%{} is defined twice", value.0)
        })?;
        let instr = &self.func[value];
        require((instr.op == Op::Phi) == is_phi, || {
            format!("%{}: phis belong to an if or a loop", value.0)
        })?;
        let sized = (1..=16).contains(&instr.shape.components)
            && matches!(instr.shape.bits, 1 | 8 | 16 | 32 | 64);
        require(sized || (instr.shape == Shape::NONE && !is_phi), || {
            format!("%{} has an impossible size", value.0)
        })?;
        self.states[value.index()] = State::InScope;
        self.in_scope.push(value);
        Ok(())
    }

    fn src(&self, src: Src) -> Check {
        let name = src.value.0;
        match self.states.get(src.value.index()) {
            Some(State::InScope) => {}
            Some(State::OutOfScope) => {
                return Err(format!("%{name} is used outside its region, without a phi"));
            }
            _ => return Err(format!("%{name} is used before it is defined")),
        }
        let components = self.func[src.value].shape.components;
        let exists = (1..=4).contains(&src.components)
            && src.channels().iter().all(|channel| *channel < components);
        require(exists, || format!("a source reads components that %{name} does not have"))
    }

    fn phi_args(&self, args: &[Src], phis: &[Value]) -> Check {
        require(args.len() == phis.len(), || {
            format!("an edge has {} values for {} phis", args.len(), phis.len())
        })?;
        args.iter().zip(phis).try_for_each(|(arg, phi)| {
            self.src(*arg)?;
            require(!instr::is_deref(self.func, *arg), || {
                format!("phi %{} takes a pointer", phi.0)
            })?;
            require(self.func.shape(*arg) == self.func[*phi].shape, || {
                format!("phi %{} mixes sizes", phi.0)
            })
        })
    }

    /// `header` are the phis at the region's start, `next` those that it falls through to.
    fn region(
        &mut self,
        region: &Region,
        header: &[Value],
        next: &[Value],
        innermost: Option<&Loop>,
    ) -> Check {
        let mark = self.in_scope.len();
        header.iter().try_for_each(|phi| self.define(*phi, true))?;
        region.nodes.iter().try_for_each(|node| self.node(node, innermost))?;
        let phis = match (region.exit.jump, innermost) {
            (Jump::Fallthrough, _) => next,
            (Jump::Return, _) => &[],
            (Jump::Break, Some(repeat)) => &repeat.exit_phis,
            (Jump::Continue, Some(repeat)) => &repeat.header_phis,
            (jump, None) => return Err(format!("a {} is outside any loop", <&str>::from(jump))),
        };
        self.phi_args(&region.exit.args, phis)?;
        self.in_scope
            .drain(mark..)
            .for_each(|value| self.states[value.index()] = State::OutOfScope);
        Ok(())
    }

    fn node(&mut self, node: &Node, innermost: Option<&Loop>) -> Check {
        let phis = match node {
            Node::Instr(value) => {
                let instr = &self.func[*value];
                let sources = instr.srcs.iter().try_for_each(|src| self.src(*src));
                let checked = sources.and_then(|()| instr::check(self.shader, self.func, *value));
                checked
                    .map_err(|problem| format!("%{} ({}): {problem}", value.0, instr.op.name()))?;
                self.define(*value, false)?;
                return stage::check_instr(self.shader.stage(), instr);
            }
            Node::If(branch) => {
                self.src(branch.condition)?;
                let is_boolean = self.func.shape(branch.condition) == Shape::BOOL;
                require(is_boolean, || {
                    format!("the condition %{} is not one boolean", branch.condition.value.0)
                })?;
                branch
                    .sides()
                    .into_iter()
                    .try_for_each(|side| self.region(side, &[], &branch.phis, innermost))?;
                &branch.phis
            }
            Node::Loop(repeat) => {
                self.phi_args(&repeat.initial, &repeat.header_phis)?;
                require(repeat.body.exit.jump != Jump::Continue, || {
                    "a loop's body ends in continue".to_owned()
                })?;
                self.region(&repeat.body, &repeat.header_phis, &repeat.header_phis, Some(repeat))?;
                &repeat.exit_phis
            }
        };
        phis.iter().try_for_each(|phi| self.define(*phi, true))
    }
}
