//! Variables of every storage, with what a linker learns about them.

use std::rc::Rc;

use core_source::Span;
use rspirv::spirv::BuiltIn;
use rustc_hash::FxHashMap;

use crate::ids::{ExprId, VariableId};
use crate::layout::Key;
use crate::qualifiers::Qualifiers;
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Local,
    Parameter,
    /// Outside all functions, but private to one invocation.
    Global,
    Input,
    Output,
    Uniform,
    Buffer,
    /// Shared by the invocations of a workgroup.
    Shared,
    /// Shared by those of a task workgroup, and read by the mesh workgroups that it launches.
    Payload,
}

impl Storage {
    pub fn is_io(self) -> bool {
        matches!(self, Storage::Input | Storage::Output)
    }

    /// Whether the application binds it.
    pub fn is_resource(self) -> bool {
        matches!(self, Storage::Uniform | Storage::Buffer)
    }

    /// What a message calls a variable of this storage.
    pub fn noun(self) -> &'static str {
        match self {
            Storage::Local => "local variable",
            Storage::Parameter => "parameter",
            Storage::Global => "global variable",
            Storage::Input => "input",
            Storage::Output => "output",
            Storage::Uniform => "uniform",
            Storage::Buffer => "buffer",
            Storage::Shared => "shared variable",
            Storage::Payload => "payload",
        }
    }
}

/// What a variable becomes that the language provides, and not the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    SpirV(BuiltIn),
    /// SPIR-V has no built-in for it, so it is an ordinary input or output at this location.
    At(u32),
    /// An ordinary uniform, which the driver knows by its name.
    Uniform,
}

/// One of the arrays in a variable that may be left without a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// The outermost of a per-vertex array.
    Vertices,
    /// Otherwise the outermost.
    Own,
    /// That of a member of a block.
    Member(u32),
}

#[derive(Clone)]
pub struct Variable {
    /// Empty for a block without an instance name.
    pub name: Rc<str>,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub span: Span,
    pub builtin: Option<Builtin>,
    /// The value of a constant, or the constant first value of a uniform or an array.
    pub initializer: Option<ExprId>,
    /// Its outermost array has an element for each vertex of a patch, a primitive or a meshlet, or
    /// with [`Qualifiers::is_per_primitive`] for each primitive of a meshlet.
    pub per_vertex: bool,
    pub is_used: bool,
    pub is_written: bool,
    /// It is a built-in that the source declares again.
    pub is_redeclared: bool,
    /// The length that constant indices call for in each of its unsized arrays.
    pub needed_lengths: FxHashMap<Dimension, u32>,
    /// The variable of another unit that the linker found to be this one.
    pub merged_into: Option<VariableId>,
}

impl Variable {
    pub fn new(
        name: Rc<str>,
        ty: Type,
        storage: Storage,
        qualifiers: Qualifiers,
        span: Span,
    ) -> Variable {
        Variable {
            name,
            ty,
            storage,
            qualifiers,
            span,
            builtin: None,
            initializer: None,
            per_vertex: false,
            is_used: false,
            is_written: false,
            is_redeclared: false,
            needed_lengths: FxHashMap::default(),
            merged_into: None,
        }
    }

    /// The name by which other units know it: a block's type name, or else its own.
    pub fn link_name(&self) -> &Rc<str> {
        self.ty.block().map_or(&self.name, |block| &block.name)
    }

    pub fn is_builtin(&self, builtin: BuiltIn) -> bool {
        self.builtin == Some(Builtin::SpirV(builtin))
    }

    /// Whether it is an array that, though not declared constant, keeps the value it starts with.
    pub(crate) fn is_table(&self) -> bool {
        self.initializer.is_some()
            && self.ty.is_array()
            && !self.is_written
            && !self.qualifiers.is_const
    }

    /// Where the source puts an input or output: its first location and component.
    pub fn given_place(&self) -> Option<(u32, u32)> {
        let first_member = self.ty.block().and_then(|block| block.members.first());
        let layout = match first_member {
            Some(member) if member.qualifiers.layout.has(Key::Location) => {
                &member.qualifiers.layout
            }
            _ => &self.qualifiers.layout,
        };
        let location = layout.number(Key::Location)?;
        Some((location, layout.number(Key::Component).unwrap_or(0)))
    }

    /// Its type for one vertex.
    pub fn vertex_type(&self) -> Type {
        if self.per_vertex { self.ty.part(0) } else { self.ty.clone() }
    }

    pub fn set_vertex_type(&mut self, ty: Type) {
        self.ty = match self.ty {
            Type::Array(_, length) if self.per_vertex => ty.array(length),
            _ => ty,
        };
    }

    /// `None` if no constant has indexed this array.
    pub fn needed_length(&self, dimension: Dimension) -> Option<u32> {
        self.needed_lengths.get(&dimension).copied()
    }

    pub fn need_length(&mut self, dimension: Dimension, length: u32) {
        let needed = self.needed_lengths.entry(dimension).or_default();
        *needed = length.max(*needed);
    }
}
