//! Appends instructions and control flow to a function.
//!
//! Methods take and give [`Src`]s, so a swizzle never needs an instruction. A scalar source of an
//! ALU instruction is repeated to match the others.

mod arithmetic;
mod control;

use core_listing::Trace;
use core_source::Span;
use smallvec::SmallVec;

use crate::{
    Access, AluOp, Deref, Exit, Function, FunctionId, Indices, Instr, InstrId, Intrinsic, Mode,
    Node, Op, Preserve, Shape, Src, Tex, TexSrc, Twin, Type, Value, VarId, Variable, Variables,
    eval,
};

pub struct Builder {
    /// Its `body` is empty until [`Builder::finish`].
    pub func: Function,
    pub trace: Trace,
    /// Marks new instructions as `precise`.
    pub exact: bool,
    /// What new instructions must preserve.
    pub preserve: Preserve,
    /// The hint that new arithmetic inherits.
    pub(crate) twin: Option<Twin>,
    /// The region being filled.
    pub(crate) nodes: Vec<Node>,
    /// The jump that ended that region, and how many nodes came before it.
    ending: Option<(usize, Exit)>,
    /// The `if`s and loops around that region, innermost last.
    open: Vec<control::Open>,
    /// What new instructions descend from, so that each can be traced back to its source line.
    origin: InstrId,
    /// No instruction has `origin` as its id yet.
    origin_is_unused: bool,
}

impl Builder {
    /// Goes on at the end of `func`'s body.
    pub fn new(mut func: Function, trace: Trace) -> Builder {
        let nodes = std::mem::take(&mut func.body.nodes);

        Builder {
            func,
            trace,
            exact: false,
            preserve: Preserve::empty(),
            twin: None,
            nodes,
            ending: None,
            open: Vec::new(),
            origin: InstrId::default(),
            origin_is_unused: false,
        }
    }

    /// Gives the function, whose body keeps its old exit unless a jump has ended it.
    pub fn finish(mut self) -> Function {
        let exit = std::mem::take(&mut self.func.body.exit);
        let jumped = self.has_jumped();
        self.func.body = self.take_region();
        if !jumped {
            self.func.body.exit = exit;
        }
        self.func
    }

    /// New instructions come from this piece of source text.
    pub fn at(&mut self, span: Option<Span>) {
        self.origin = self.trace.at(span);
        self.origin_is_unused = true;
    }

    /// New instructions replace or implement this one.
    pub fn set_origin(&mut self, parent: InstrId) {
        self.origin = parent;
        self.origin_is_unused = false;
    }

    /// New instructions do the work of all these.
    pub fn set_origins(&mut self, parents: &[InstrId]) {
        self.origin = self.trace.derive_from(parents);
        self.origin_is_unused = true;
    }

    pub fn origin(&self) -> InstrId {
        self.origin
    }

    /// An id for a new instruction, which descends from the current origin.
    pub fn new_id(&mut self) -> InstrId {
        if std::mem::take(&mut self.origin_is_unused) {
            self.origin
        } else {
            self.trace.derive(self.origin)
        }
    }

    /// Makes an instruction without placing it.
    pub(crate) fn create(&mut self, op: Op, srcs: &[Src], shape: Shape) -> Value {
        let mut instr = Instr::new(op, srcs, shape, self.new_id());
        if matches!(op, Op::Alu(_)) {
            instr.exact = self.exact;
            instr.preserve = self.preserve;
            instr.twin = self.twin;
        }
        self.func.add(instr)
    }

    /// Appends any instruction. Of a result with more than four components the source covers the
    /// first four.
    pub fn emit(&mut self, op: Op, srcs: &[Src], shape: Shape) -> Src {
        let value = self.create(op, srcs, shape);
        self.nodes.push(Node::Instr(value));
        Src::new(value, shape.components)
    }

    pub fn bits(&self, src: Src) -> u8 {
        self.func.bits(src)
    }

    pub fn shape(&self, src: Src) -> Shape {
        self.func.shape(src)
    }

    pub fn undef(&mut self, shape: Shape) -> Src {
        self.emit(Op::Undef, &[], shape)
    }

    /// A constant of one to four components, each cut to `bits` bits.
    pub fn constant(&mut self, components: &[u64], bits: u8) -> Src {
        let mut values = [0; 4];
        for (value, component) in values.iter_mut().zip(components) {
            *value = component & eval::mask(bits);
        }
        self.emit(Op::Const(values), &[], Shape::new(components.len() as u8, bits))
    }

    pub fn uint(&mut self, value: u32) -> Src {
        self.constant(&[value.into()], 32)
    }

    pub fn int(&mut self, value: i64, bits: u8) -> Src {
        self.constant(&[value as u64], bits)
    }

    pub fn float(&mut self, value: f32, bits: u8) -> Src {
        self.constant(&[eval::from_float(value, bits)], bits)
    }

    pub fn boolean(&mut self, value: bool) -> Src {
        self.constant(&[value.into()], 1)
    }

    /// An ALU instruction, whose shape follows from the opcode and the sources.
    pub fn alu(&mut self, op: AluOp, srcs: &[Src]) -> Src {
        let bits = op.info().output.bits_or(self.func.operation_bits(op, srcs));
        if op.is_vec() {
            return self.emit(Op::Alu(op), srcs, Shape::new(srcs.len() as u8, bits));
        }
        let width = srcs.iter().map(|src| src.components).max().unwrap_or(1);
        let components = if op.dot_length().is_some() { 1 } else { width };
        let result = self.emit(Op::Alu(op), srcs, Shape::new(components, bits));
        if width > 1 {
            for src in &mut self.func[result.value].srcs {
                if src.components == 1 {
                    *src = src.splat(width);
                }
            }
        }
        result
    }

    /// Joins one to four scalars. Components of one value need only a swizzle.
    pub fn vec(&mut self, scalars: &[Src]) -> Src {
        if scalars.iter().all(|scalar| scalar.value == scalars[0].value) {
            let swizzle = std::array::from_fn(|index| {
                scalars.get(index).map_or(0, |scalar| scalar.swizzle[0])
            });
            return Src { value: scalars[0].value, swizzle, components: scalars.len() as u8 };
        }
        self.alu(AluOp::joining(scalars.len()), scalars)
    }

    /// Joins scalars of which nothing reads the missing ones, so any other can stand in for them.
    /// `None` if all are missing.
    pub(crate) fn vec_with_holes(&mut self, scalars: &[Option<Src>]) -> Option<Src> {
        let any = *scalars.iter().flatten().next()?;
        Some(
            self.vec_from(scalars.len() as u8, |_, index| {
                scalars[usize::from(index)].unwrap_or(any)
            }),
        )
    }

    /// Builds a vector from what `scalar` gives for each component.
    pub fn vec_from(
        &mut self,
        components: u8,
        mut scalar: impl FnMut(&mut Builder, u8) -> Src,
    ) -> Src {
        let scalars: SmallVec<[Src; 4]> =
            (0..components).map(|index| scalar(self, index)).collect();
        self.vec(&scalars)
    }

    /// An intrinsic; `shape` is [`Shape::NONE`] if it has no result.
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        srcs: &[Src],
        indices: Indices,
        shape: Shape,
    ) -> Src {
        self.emit(Op::Intrinsic(intrinsic, indices), srcs, shape)
    }

    /// An intrinsic that needs no indices, such as a system value or a derivative.
    pub fn simple(&mut self, intrinsic: Intrinsic, srcs: &[Src], shape: Shape) -> Src {
        self.intrinsic(intrinsic, srcs, Indices::default(), shape)
    }

    /// A texture instruction; the sources may come in any order.
    pub fn tex(&mut self, mut tex: Tex, srcs: &[(TexSrc, Src)], shape: Shape) -> Src {
        let srcs = tex.arrange_srcs(srcs);
        self.emit(Op::Tex(tex), &srcs, shape)
    }

    /// Declares a local variable of the function being built.
    pub fn local(&mut self, variables: &mut Variables, name: impl Into<String>, ty: Type) -> VarId {
        let mut variable = Variable::new(name, Mode::FunctionTemp, ty);
        variable.id = Some(self.new_id());
        let var = variables.add(variable);
        self.func.locals.push(var);
        var
    }

    pub fn deref_var(&mut self, var: VarId) -> Src {
        self.emit(Op::Deref(Deref::Var(var)), &[], Shape::POINTER)
    }

    pub fn deref_array(&mut self, parent: Src, index: Src) -> Src {
        self.emit(Op::Deref(Deref::Array), &[parent, index], Shape::POINTER)
    }

    pub fn deref_struct(&mut self, parent: Src, field: u32) -> Src {
        self.emit(Op::Deref(Deref::Struct(field)), &[parent], Shape::POINTER)
    }

    /// Field or element `index` of `parent`, whose type is `ty`.
    pub fn deref_child(&mut self, parent: Src, ty: &Type, index: u32) -> Src {
        if matches!(ty, Type::Struct(_)) {
            return self.deref_struct(parent, index);
        }
        let index = self.uint(index);
        self.deref_array(parent, index)
    }

    /// The memory at a 64-bit address; `pointee` is a variable of mode `Global` that gives its
    /// type.
    pub fn deref_cast(&mut self, address: Src, pointee: VarId) -> Src {
        self.emit(Op::Deref(Deref::Cast(pointee)), &[address], Shape::POINTER)
    }

    /// Booleans are loaded and stored with one bit in every mode; lowering widens them in memory.
    pub fn load_deref(&mut self, deref: Src, shape: Shape, access: Access) -> Src {
        let indices = Indices { access, ..Indices::default() };
        self.intrinsic(Intrinsic::LoadDeref, &[deref], indices, shape)
    }

    /// Stores all the components of `value`.
    pub fn store_deref(&mut self, deref: Src, value: Src, access: Access) {
        let indices =
            Indices { access, write_mask: (1 << value.components) - 1, ..Indices::default() };
        self.intrinsic(Intrinsic::StoreDeref, &[deref, value], indices, Shape::NONE);
    }

    pub fn load_var(&mut self, var: VarId, shape: Shape) -> Src {
        let deref = self.deref_var(var);
        self.load_deref(deref, shape, Access::empty())
    }

    pub fn store_var(&mut self, var: VarId, value: Src) {
        let deref = self.deref_var(var);
        self.store_deref(deref, value, Access::empty());
    }

    pub fn load_param(&mut self, index: u32) -> Src {
        let shape = self.func.params[index as usize].shape();
        let indices = Indices { base: index, ..Indices::default() };
        self.intrinsic(Intrinsic::LoadParam, &[], indices, shape)
    }

    pub fn call(&mut self, callee: FunctionId, args: &[Src]) {
        self.emit(Op::Call(callee), args, Shape::NONE);
    }
}
