//! A chain of derefs as a list: a variable, and the steps into it.

use smallvec::SmallVec;

use crate::{Access, AluOp, Builder, Deref, Function, Op, Shape, Src, Type, Value, VarId, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Field(u32),
    Index(Src),
}

impl Step {
    /// Which field or element this is, if that is known.
    pub fn constant(self, func: &Function) -> Option<u32> {
        match self {
            Step::Field(field) => Some(field),
            Step::Index(index) => func.constant(index).map(|index| index as u32),
        }
    }

    pub fn index(self) -> Option<Src> {
        if let Step::Index(index) = self { Some(index) } else { None }
    }

    pub fn field(self) -> Option<u32> {
        if let Step::Field(field) = self { Some(field) } else { None }
    }

    /// The type that this step leads to from `parent`.
    pub fn type_in(self, parent: &Type) -> Type {
        parent.child(self.field().unwrap_or(0)).expect("derefs follow their variable's type")
    }
}

pub struct Path {
    pub var: VarId,
    /// Where the variable is, if the root is a cast.
    pub address: Option<Src>,
    pub steps: SmallVec<[Step; 4]>,
}

impl Path {
    /// `None` if the value is no deref, or starts at a parameter.
    pub fn of(func: &Function, mut deref: Value) -> Option<Path> {
        let mut steps = SmallVec::<[Step; 4]>::new();
        loop {
            let instr = &func[deref];
            match instr.op {
                Op::Deref(Deref::Var(var) | Deref::Cast(var)) => {
                    steps.reverse();
                    return Some(Path { var, address: instr.srcs.first().copied(), steps });
                }
                Op::Deref(Deref::Struct(field)) => steps.push(Step::Field(field)),
                Op::Deref(Deref::Array) => steps.push(Step::Index(instr.srcs[1])),
                _ => return None,
            }
            deref = instr.srcs[0].value;
        }
    }

    /// The path of an intrinsic whose first source is a deref.
    pub fn accessed_by(func: &Function, value: Value) -> Option<Path> {
        func[value].intrinsic()?;
        Path::of(func, func[value].srcs.first()?.value)
    }

    /// Whether every index is a constant.
    pub fn is_direct(&self, func: &Function) -> bool {
        self.steps.iter().all(|step| step.constant(func).is_some())
    }

    /// The array indices among the steps, outermost first.
    pub fn indices(&self) -> impl Iterator<Item = Src> {
        self.steps.iter().filter_map(|step| step.index())
    }

    /// How many scalars of a variable of type `ty` come before a direct path; `None` if it is out
    /// of range.
    pub fn scalar_offset(&self, func: &Function, ty: &Type) -> Option<u32> {
        let mut ty = ty.clone();
        let mut offset = 0u32;
        for step in &self.steps {
            let index = step.constant(func).filter(|index| *index < ty.length())?;
            offset = offset.checked_add(ty.child_offset(index, Type::scalar_count))?;
            ty = step.type_in(&ty);
        }
        Some(offset)
    }
}

impl Builder {
    pub(crate) fn deref_path(&mut self, var: VarId, steps: impl IntoIterator<Item = Step>) -> Src {
        let mut deref = self.deref_var(var);
        for step in steps {
            deref = match step {
                Step::Field(field) => self.deref_struct(deref, field),
                Step::Index(index) => self.deref_array(deref, index),
            };
        }
        deref
    }

    /// Numbers the elements of nested arrays in one sequence, given each level's index and length.
    pub(crate) fn flat_index(&mut self, levels: impl IntoIterator<Item = (Src, u32)>) -> Src {
        let mut levels = levels.into_iter();
        let Some((mut flat, _)) = levels.next() else { return self.uint(0) };
        for (index, length) in levels {
            let scaled = self.alu_imm(AluOp::Imul, flat, length.into());
            flat = self.iadd(scaled, index);
        }
        flat
    }
}

/// Steps `N` pointers of type `ty` together to each of its vectors, in order.
pub fn for_each_vector<const N: usize>(
    b: &mut Builder,
    ty: &Type,
    derefs: [Src; N],
    visit: &mut impl FnMut(&mut Builder, [Src; N], Shape),
) {
    if let Some(shape) = ty.shape() {
        visit(b, derefs, shape);
        return;
    }
    for (index, child) in ty.children() {
        // An array can be far longer than any shader may be.
        if limits::is_too_large(&b.func) {
            return;
        }
        let children = derefs.map(|deref| b.deref_child(deref, ty, index));
        for_each_vector(b, &child, children, visit);
    }
}

/// Copies a value of type `ty` from one pointer to another, a vector at a time.
pub fn copy_vectors(b: &mut Builder, ty: &Type, from: Src, to: Src) {
    for_each_vector(b, ty, [from, to], &mut |b, [from, to], shape| {
        let value = b.load_deref(from, shape, Access::empty());
        b.store_deref(to, value, Access::empty());
    });
}
