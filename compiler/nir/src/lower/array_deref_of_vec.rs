//! Replaces access to one component of a temporary, input or output by access to whole vectors.
//!
//! A vector lives in registers, which have no addresses. So a load takes all of it and selects the
//! component, and a store gets a write mask. Compact arrays lie in the components of a slot, so a
//! dynamic index into one gets the same treatment.
//!
//! ```example lower_array_deref_of_vec
//! 32 %3 = deref_array &(*%2)[%1]  // v[i]
//! 32 %4 = @load_deref (%3)
//! =>
//! 32x2 %11 = @load_deref (%2)
//! 1 %13 = ieq %1, %12 (0x1)
//! 32 %14 = bcsel %13, %11.y, %11.x
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, Builder, Deref, Indices, Instr, Intrinsic, Op, Shader, Shape, Src, Srcs, Type, Value,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_array_deref_of_vec",
        "Replaces indexing into a vector by selects and masked stores."
    ),
    run,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| {
        let Some(component) = Component::accessed_by(b, shader, value) else { return Change::Keep };
        let access = b.func[value].clone();
        if access.is(Intrinsic::StoreDeref) {
            component.store(b, access.srcs[1]);
            Change::Remove
        } else {
            Change::Replace(component.load(b, &access))
        }
    })
}

/// `parent[index]`, where the parent is a vector or a compact array.
struct Component {
    parent: Src,
    parent_type: Type,
    index: Src,
    is_temporary: bool,
}

impl Component {
    fn accessed_by(b: &Builder, shader: &Shader, value: Value) -> Option<Component> {
        b.func[value].intrinsic()?;
        let deref = &b.func[b.func[value].srcs.first()?.value];
        let (Op::Deref(Deref::Array), &[parent, index]) = (deref.op, &deref.srcs[..]) else {
            return None;
        };
        // In memory, a component has an address of its own.
        let var = &shader.variables[b.func.deref_variable(parent.value)?];
        let is_temporary = var.mode.is_temporary();
        if !is_temporary && !var.mode.is_io() {
            return None;
        }
        let parent_type = b.func.deref_type(&shader.variables, parent.value)?;
        let is_vector = matches!(parent_type, Type::Vector(..));
        let component = Component { parent, parent_type, index, is_temporary };
        // `lower_io` sees to a constant index into a compact array.
        let is_dynamic_in_compact =
            var.compact && b.func.constant(index).is_none() && component.length() > 0;
        (is_vector || is_dynamic_in_compact).then_some(component)
    }

    fn length(&self) -> u8 {
        self.parent_type.length() as u8
    }

    fn element(&self, b: &mut Builder, position: u8) -> Src {
        b.deref_child(self.parent, &self.parent_type, position.into())
    }

    /// `access` is a load, or an interpolation.
    fn load(&self, b: &mut Builder, access: &Instr) -> Src {
        let candidates: Vec<Src> = if let Some(vector) = self.parent_type.shape() {
            repeat_on(b, access, self.parent, vector).scalars().collect()
        } else {
            let elements: Vec<Src> =
                (0..self.length()).map(|position| self.element(b, position)).collect();
            elements.iter().map(|&element| repeat_on(b, access, element, access.shape)).collect()
        };
        match b.func.constant(self.index) {
            // Any component will do for an index that is out of range.
            Some(position) => candidates[position as usize % candidates.len()],
            None => b.select(self.index, &candidates),
        }
    }

    fn store(&self, b: &mut Builder, scalar: Src) {
        if let Some(position) = b.func.constant(self.index) {
            if position < self.length().into() {
                self.store_at(b, position as u8, scalar);
            }
        } else if self.is_temporary
            && let Some(vector) = self.parent_type.shape()
        {
            self.store_whole_vector(b, vector, scalar);
        } else {
            // Other invocations may be writing the other components.
            for position in 0..self.length() {
                b.if_index_is(self.index, position.into(), |b| self.store_at(b, position, scalar));
            }
        }
    }

    fn store_at(&self, b: &mut Builder, position: u8, scalar: Src) {
        if self.parent_type.shape().is_some() {
            let indices = Indices { write_mask: 1 << position, ..Indices::default() };
            let srcs = [self.parent, scalar.splat(self.length())];
            b.intrinsic(Intrinsic::StoreDeref, &srcs, indices, Shape::NONE);
        } else {
            let element = self.element(b, position);
            b.store_deref(element, scalar, Access::empty());
        }
    }

    /// Writes every component back, with the new value in the one that the index picks.
    fn store_whole_vector(&self, b: &mut Builder, vector: Shape, scalar: Src) {
        let old = b.load_deref(self.parent, vector, Access::empty());
        let positions = b.constant(&[0, 1, 2, 3][..usize::from(vector.components)], 32);
        let is_target = b.ieq(self.index, positions);
        let new = b.bcsel(is_target, scalar, old);
        b.store_deref(self.parent, new, Access::empty());
    }
}

/// The same kind of load from another place.
fn repeat_on(b: &mut Builder, access: &Instr, deref: Src, shape: Shape) -> Src {
    let mut srcs = Srcs::from_slice(&access.srcs);
    srcs[0] = deref;
    b.emit(access.op, &srcs, shape)
}
