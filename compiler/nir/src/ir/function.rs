//! Functions: an arena of instructions, and the tree that puts them in order.

use std::ops::{Index, IndexMut};

use core_pipeline::float::FloatControls;
use core_source::Span;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};

use crate::{
    AluOp, Deref, Indices, Instr, Intrinsic, Node, Op, Region, Shape, Src, Type, Value, VarId,
    Variables,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);
entity_impl!(FunctionId);

/// Something that a pass notes about each value of a function. Values that it has not set have the
/// default.
pub(crate) type ValueMap<T> = SecondaryMap<Value, T>;

#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    Value(Shape),
    /// The caller passes a deref of this type, in any mode. Images and samplers are passed like
    /// this too.
    Pointer(Type),
}

impl Param {
    /// The shape of the argument.
    pub(crate) fn shape(&self) -> Shape {
        match self {
            Param::Value(shape) => *shape,
            Param::Pointer(_) => Shape::POINTER,
        }
    }
}

/// What the source calls something that is no variable in NIR.
#[derive(Clone, Debug)]
pub struct SourceName {
    pub name: String,
    pub span: Option<Span>,
    pub of: Named,
}

#[derive(Clone, Debug)]
pub enum Named {
    /// What the parameter with this index points at.
    Reference(u32),
    Value(Src, Type),
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub params: Vec<Param>,
    pub locals: Vec<VarId>,
    /// Indexed by [`Value`]. It also holds removed instructions: only those that `body` lists
    /// count.
    pub instrs: Vec<Instr>,
    pub body: Region,
    /// Those of its shader, which decide what its arithmetic gives.
    pub float_controls: FloatControls,
    /// Empty unless the trace wants names. They hold for the front end's output, and no pass keeps
    /// them up to date.
    pub names: Vec<SourceName>,
}

impl Function {
    pub fn new(name: impl Into<String>, params: Vec<Param>) -> Function {
        Function { name: name.into(), params, ..Function::default() }
    }

    /// What an opcode gives for constants in this function: see [`crate::eval`].
    pub(crate) fn evaluate(&self, op: AluOp, bits: u8, srcs: [u64; 4]) -> u64 {
        crate::eval::alu_under(self.float_controls, op, bits, srcs)
    }

    /// Puts an instruction in the arena, not yet in the body.
    pub fn add(&mut self, instr: Instr) -> Value {
        let value = Value::new(self.instrs.len());
        self.instrs.push(instr);
        value
    }

    /// A map that has room for all the values so far, so that filling it need not grow it.
    pub(crate) fn value_map<T: Clone + Default>(&self) -> ValueMap<T> {
        let mut map = ValueMap::new();
        map.resize(self.instrs.len());
        map
    }

    /// All of a value, or its first four components, as a source.
    pub fn src(&self, value: Value) -> Src {
        Src::new(value, self[value].shape.components)
    }

    pub fn bits(&self, src: Src) -> u8 {
        self[src.value].shape.bits
    }

    /// The size of the unsized types in an operation on these sources.
    pub(crate) fn operation_bits(&self, op: AluOp, srcs: &[Src]) -> u8 {
        self.bits(srcs[op.sizing_input()])
    }

    pub fn shape(&self, src: Src) -> Shape {
        Shape::new(src.components, self.bits(src))
    }

    /// The bits of the source's first component, if that is a constant.
    #[inline]
    pub fn constant(&self, src: Src) -> Option<u64> {
        let src = self.chase(src);
        if let Op::Const(bits) = &self[src.value].op {
            Some(bits[usize::from(src.swizzle[0])])
        } else {
            None
        }
    }

    /// Follows the first component of a source through `mov`s and `vec`s to the instruction that
    /// computes it.
    #[inline]
    pub fn chase(&self, src: Src) -> Src {
        let mut src = src.channel(0);
        loop {
            let instr = &self[src.value];
            src = match instr.alu() {
                Some(AluOp::Mov) => instr.srcs[0].channel(src.swizzle[0]),
                Some(op) if op.is_vec() => instr.srcs[usize::from(src.swizzle[0])],
                _ => return src,
            };
        }
    }

    /// False if the body has no such instruction. Removed ones may count too, which makes it far
    /// quicker than a walk.
    pub fn may_have(&self, test: impl Fn(&Instr) -> bool) -> bool {
        self.instrs.iter().any(test)
    }

    /// Visits every instruction of the body, phis included, in program order.
    pub fn for_each_instr<'a>(&'a self, mut visit: impl FnMut(Value, &'a Instr)) {
        self.body.for_each_value(&mut |value| visit(value, &self[value]));
    }

    /// The intrinsics of a region and of the regions inside it, in program order.
    pub fn intrinsics_in<'a>(
        &'a self,
        region: &Region,
    ) -> impl Iterator<Item = (Value, Intrinsic, &'a Indices)> + use<'a> {
        region.values().into_iter().filter_map(|value| {
            let (intrinsic, indices) = self[value].intrinsic()?;
            Some((value, intrinsic, indices))
        })
    }

    /// Visits every source in the body: those of instructions, conditions and phis.
    pub fn for_each_src(&self, mut visit: impl FnMut(Src)) {
        self.for_each_region_src(&self.body, &mut visit);
    }

    fn for_each_region_src(&self, region: &Region, visit: &mut impl FnMut(Src)) {
        for node in &region.nodes {
            match node {
                Node::Instr(value) => {
                    for &src in &self[*value].srcs {
                        visit(src);
                    }
                }
                Node::If(branch) => {
                    visit(branch.condition);
                    self.for_each_region_src(&branch.then, visit);
                    self.for_each_region_src(&branch.otherwise, visit);
                }
                Node::Loop(repeat) => {
                    for &src in &repeat.initial {
                        visit(src);
                    }
                    self.for_each_region_src(&repeat.body, visit);
                }
            }
        }
        for &src in &region.exit.args {
            visit(src);
        }
    }

    /// Lets `change` replace any source in the body, in program order. It sees the arena as edited
    /// so far.
    pub fn update_srcs(&mut self, change: &mut impl FnMut(&Function, Src) -> Option<Src>) {
        let mut body = std::mem::take(&mut self.body);
        self.update_region_srcs(&mut body, change);
        self.body = body;
    }

    /// Like [`Function::update_srcs`], for a region that has been taken out of the body.
    pub(crate) fn update_region_srcs(
        &mut self,
        region: &mut Region,
        change: &mut impl FnMut(&Function, Src) -> Option<Src>,
    ) {
        for node in &mut region.nodes {
            match node {
                Node::Instr(value) => self.update_instr_srcs(*value, change),
                Node::If(branch) => {
                    self.update_list(std::slice::from_mut(&mut branch.condition), change);
                    self.update_region_srcs(&mut branch.then, change);
                    self.update_region_srcs(&mut branch.otherwise, change);
                }
                Node::Loop(repeat) => {
                    self.update_list(&mut repeat.initial, change);
                    self.update_region_srcs(&mut repeat.body, change);
                }
            }
        }
        self.update_list(&mut region.exit.args, change);
    }

    #[inline]
    fn update_instr_srcs(
        &mut self,
        value: Value,
        change: &mut impl FnMut(&Function, Src) -> Option<Src>,
    ) {
        // `change` reads the arena that holds these sources, so they cannot stay borrowed.
        for position in 0..self[value].srcs.len() {
            if let Some(new) = change(self, self[value].srcs[position]) {
                self[value].srcs[position] = new;
            }
        }
    }

    fn update_list(
        &self,
        srcs: &mut [Src],
        change: &mut impl FnMut(&Function, Src) -> Option<Src>,
    ) {
        for src in srcs {
            if let Some(new) = change(self, *src) {
                *src = new;
            }
        }
    }

    /// Whether the source's first component was never given a value.
    pub fn is_undef(&self, src: Src) -> bool {
        matches!(self[self.chase(src).value].op, Op::Undef)
    }

    /// How many sources read each value.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.instrs.len()];
        self.for_each_src(|src| counts[src.value.index()] += 1);
        counts
    }

    /// For each value, a mask of the components that some source reads.
    pub fn components_read(&self) -> Vec<u16> {
        let mut masks = vec![0; self.instrs.len()];
        self.for_each_src(|src| {
            for channel in src.channels() {
                masks[src.value.index()] |= 1 << channel;
            }
        });
        masks
    }

    /// The variable at the root of a deref chain; `None` if the root is a pointer parameter.
    pub fn deref_variable(&self, mut deref: Value) -> Option<VarId> {
        loop {
            match self[deref].op {
                Op::Deref(Deref::Var(var) | Deref::Cast(var)) => return Some(var),
                Op::Deref(_) => deref = self[deref].srcs[0].value,
                _ => return None,
            }
        }
    }

    /// The type that a deref or a pointer parameter points at; `None` if the value is neither.
    pub fn deref_type(&self, variables: &Variables, deref: Value) -> Option<Type> {
        let instr = &self[deref];
        let parent = || self.deref_type(variables, instr.srcs.first()?.value);
        match instr.op {
            Op::Deref(Deref::Var(var) | Deref::Cast(var)) => Some(variables.get(var)?.ty.clone()),
            Op::Deref(Deref::Array) => parent()?.child(0),
            Op::Deref(Deref::Struct(field)) => parent()?.child(field),
            Op::Intrinsic(Intrinsic::LoadParam, indices) => {
                match self.params.get(indices.base as usize)? {
                    Param::Pointer(ty) => Some(ty.clone()),
                    Param::Value(_) => None,
                }
            }
            _ => None,
        }
    }
}

impl Index<Value> for Function {
    type Output = Instr;

    fn index(&self, value: Value) -> &Instr {
        &self.instrs[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Instr {
        &mut self.instrs[value.index()]
    }
}
