//! Variables: named storage that instructions reach through derefs, until lowering replaces them.

use std::ops::{Index, IndexMut};

use bitflags::bitflags;
use core_listing::Trace;
use core_pipeline::Slot;
use core_source::Diagnostic;
use cranelift_entity::{PrimaryMap, entity_impl};
use strum::{EnumString, IntoStaticStr};

use crate::{BindingRef, InstrId, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);
entity_impl!(VarId);

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    ShaderIn,
    ShaderOut,
    /// Images and samplers. Until `assign_layout` also OpenGL's loose uniforms and atomic counters.
    Uniform,
    Ubo,
    Ssbo,
    PushConst,
    Shared,
    /// What a task workgroup writes, and the mesh workgroups that it launches read.
    TaskPayload,
    /// The pointee of a [`crate::Deref::Cast`]: not storage of its own, only a type and access
    /// flags.
    Global,
    /// A global variable private to one invocation.
    ShaderTemp,
    /// A local variable, listed in its function's `locals`.
    FunctionTemp,
}

impl Mode {
    pub fn is_temporary(self) -> bool {
        matches!(self, Mode::ShaderTemp | Mode::FunctionTemp)
    }

    pub(crate) fn is_io(self) -> bool {
        matches!(self, Mode::ShaderIn | Mode::ShaderOut)
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum Interpolation {
    #[default]
    Smooth,
    Noperspective,
    Flat,
    /// The shader reads the three vertices' values itself.
    Explicit,
}

/// Where in the pixel an input is interpolated.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

bitflags! {
    /// What is promised about a memory access.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u16 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        const NON_WRITEABLE = 1 << 3;
        const NON_READABLE = 1 << 4;
        /// The descriptor's array element may differ between invocations.
        const NON_UNIFORM = 1 << 5;
        /// Nothing writes this memory while the shader runs, so the load may move or be scalar.
        const CAN_REORDER = 1 << 6;
        /// Other descriptors may name the same memory.
        const ALIASED = 1 << 7;
        /// A load or store that the source asked to be atomic. It races with no other atomic.
        const ATOMIC = 1 << 8;
    }
}

impl Access {
    /// `NON_WRITEABLE` speaks only of one name for the memory, so it is worth nothing if there are
    /// others.
    pub fn is_never_written(self) -> bool {
        self.contains(Access::NON_WRITEABLE) && !self.contains(Access::ALIASED)
    }
}

/// A byte in the record of a transform feedback buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct XfbPlace {
    pub buffer: u32,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub mode: Mode,
    /// For a descriptor, outer arrays without a stride are arrays of descriptors.
    pub ty: Type,
    /// Says where the variable was declared.
    pub id: Option<InstrId>,
    /// The first slot of an input or output.
    pub location: Option<Slot>,
    /// The first 32-bit component within that slot.
    pub component: u8,
    pub interpolation: Interpolation,
    /// A colour input that is declared `smooth`, so that OpenGL's flat shade model leaves it alone.
    pub always_smooth: bool,
    pub sampling: Sampling,
    pub patch: bool,
    /// The outermost array is indexed by vertex and takes no slots.
    pub per_vertex: bool,
    /// It has a value for each primitive of a meshlet. In the mesh shader, that is what the
    /// outermost array of a `per_vertex` output is then indexed by.
    pub per_primitive: bool,
    /// An array of floats packed four to a slot: clip and cull distances, tessellation levels.
    pub compact: bool,
    pub invariant: bool,
    /// The geometry stream of an output.
    pub stream: u8,
    /// Where transform feedback puts an output, tightly packed. A member of an array of structs
    /// has a place for each struct.
    pub xfb_places: Vec<XfbPlace>,
    /// The size of a record in those buffers; 0 if that was not declared.
    pub xfb_stride: u32,
    pub desc_set: u32,
    /// `None` only in OpenGL, until `assign_layout`.
    pub binding: Option<u32>,
    /// A storage buffer that HLSL declares without `RW`. It is never the same buffer as a writable
    /// one with its binding, since Direct3D numbers the two apart.
    pub read_only_view: bool,
    /// A block of shared memory. Its type has a layout, and it starts at byte 0, as all others do.
    pub is_shared_block: bool,
    /// The byte at which a loose uniform or an atomic counter starts in its buffer.
    pub offset: u32,
    /// The location of a loose uniform.
    pub uniform_location: Option<u32>,
    pub access: Access,
    /// The bits of every scalar, in declaration order, matrices column by column.
    pub initializer: Option<Vec<u64>>,
}

impl Variable {
    pub fn new(name: impl Into<String>, mode: Mode, ty: Type) -> Self {
        Variable {
            name: name.into(),
            mode,
            ty,
            id: None,
            location: None,
            component: 0,
            interpolation: Interpolation::Smooth,
            always_smooth: false,
            sampling: Sampling::Center,
            patch: false,
            per_vertex: false,
            per_primitive: false,
            compact: false,
            invariant: false,
            stream: 0,
            xfb_places: Vec::new(),
            xfb_stride: 0,
            desc_set: 0,
            binding: None,
            read_only_view: false,
            is_shared_block: false,
            offset: 0,
            uniform_location: None,
            access: Access::empty(),
            initializer: None,
        }
    }

    /// Its declaration, or nowhere if the compiler made it.
    pub(crate) fn origin(&self) -> InstrId {
        self.id.unwrap_or_default()
    }

    /// An error that points at its declaration.
    pub(crate) fn error(&self, trace: &Trace, message: String) -> Diagnostic {
        trace.error(self.origin(), message)
    }

    pub(crate) fn binding_ref(&self) -> BindingRef {
        BindingRef { desc_set: self.desc_set, binding: self.binding.unwrap_or(0) }
    }

    /// The type of an input or output for one vertex.
    pub fn io_type(&self) -> &Type {
        match &self.ty {
            Type::Array(array) if self.per_vertex => &array.element,
            ty => ty,
        }
    }

    /// The number of slots that an input or output covers.
    pub fn slot_count(&self) -> u32 {
        if self.compact {
            (self.io_type().length() + u32::from(self.component)).div_ceil(4)
        } else {
            self.io_type().slot_count()
        }
    }
}

/// A shader's variables. Ids stay valid when others are removed.
#[derive(Clone, Debug, Default)]
pub struct Variables(PrimaryMap<VarId, Option<Variable>>);

impl Variables {
    pub fn add(&mut self, variable: Variable) -> VarId {
        self.0.push(Some(variable))
    }

    pub fn get(&self, id: VarId) -> Option<&Variable> {
        self.0.get(id)?.as_ref()
    }

    /// One more than the highest id, for tables indexed by variable.
    pub fn id_bound(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (VarId, &Variable)> {
        self.0.iter().filter_map(|(id, var)| Some((id, var.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (VarId, &mut Variable)> {
        self.0.iter_mut().filter_map(|(id, var)| Some((id, var.as_mut()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &Variable> {
        self.0.values().flatten()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.0.values_mut().flatten()
    }

    pub fn with_mode(&self, mode: Mode) -> impl Iterator<Item = (VarId, &Variable)> {
        self.iter().filter(move |(_, var)| var.mode == mode)
    }

    /// The first variable that passes the test.
    pub(crate) fn find(&self, test: impl Fn(&Variable) -> bool) -> Option<VarId> {
        self.iter().find(|(_, var)| test(var)).map(|(id, _)| id)
    }

    /// Removes the variables that `keep` rejects, and says whether there were any.
    pub fn retain(&mut self, mut keep: impl FnMut(VarId, &Variable) -> bool) -> bool {
        let mut removed = false;
        for (id, entry) in self.0.iter_mut() {
            if entry.as_ref().is_some_and(|var| !keep(id, var)) {
                *entry = None;
                removed = true;
            }
        }
        removed
    }
}

impl Index<VarId> for Variables {
    type Output = Variable;

    fn index(&self, id: VarId) -> &Variable {
        self.get(id).expect("variables are removed only once nothing uses them")
    }
}

impl IndexMut<VarId> for Variables {
    fn index_mut(&mut self, id: VarId) -> &mut Variable {
        self.0[id].as_mut().expect("variables are removed only once nothing uses them")
    }
}
