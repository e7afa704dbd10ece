//! What a SPIR-V id stands for while its function is translated.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{Access, Src, Type, VarId};

use super::built_ins::SystemValue;
use super::cooperative::PackedElement;
use super::types::child_of;
use crate::Result;
use crate::module::Id;

#[derive(Clone)]
pub enum Val {
    Vector(Src),
    /// The columns of a matrix, the elements of an array or the fields of a struct.
    Composite(Rc<Vec<Val>>),
    /// A pointer, or the image or sampler loaded through it.
    Pointer(Pointer),
    /// An image and its sampler.
    Sampled(Rc<[Pointer; 2]>),
}

/// A path rather than a deref, so that it can be followed afresh wherever it is used.
#[derive(Clone)]
pub struct Pointer {
    pub root: Root,
    pub path: Vec<Index>,
    /// Set where the path ends at a cooperative matrix, of which only this is meant.
    pub element: Option<PackedElement>,
    pub access: Access,
}

#[derive(Clone)]
pub enum Root {
    Storage(Storage),
    /// A pointer parameter of the function, by its position, and the type that it points at.
    Param(u32, Type),
    /// The id of a 64-bit address, and the variable that describes what is there.
    Address(Id, VarId),
}

/// Where NIR keeps a SPIR-V variable.
#[derive(Clone)]
pub enum Storage {
    Variable(VarId),
    SystemValue(SystemValue),
    /// An input or output with a struct in its type. Each field is stored apart, inside the
    /// struct's own arrays.
    Split(Type, Rc<[Storage]>),
}

/// One step of a pointer's path.
#[derive(Clone, Copy)]
pub enum Index {
    Constant(u32),
    Value(Id),
    /// A 32-bit value that no id stands for.
    Computed(Src),
}

impl Pointer {
    pub fn to(root: Root, access: Access) -> Self {
        Self { root, path: Vec::new(), element: None, access }
    }

    pub fn to_variable(var: VarId) -> Self {
        Self::to(Root::Storage(Storage::Variable(var)), Access::empty())
    }

    pub fn child(&self, index: u32) -> Self {
        let mut child = self.clone();
        child.path.push(Index::Constant(index));
        child
    }
}

impl Val {
    /// A value of a matrix, array or struct type, made from each child's index and type.
    pub fn composite(ty: &Type, mut child: impl FnMut(u32, &Type) -> Result<Val>) -> Result<Val> {
        let children = (0..ty.length()).map(|index| child(index, &child_of(ty, index)?));
        Ok(Val::Composite(Rc::new(children.collect::<Result<_>>()?)))
    }

    /// A matrix with these columns, or a struct with these fields.
    pub fn of_vectors(children: impl IntoIterator<Item = Src>) -> Val {
        Val::Composite(Rc::new(children.into_iter().map(Val::Vector).collect()))
    }

    pub fn vector(&self) -> Result<Src> {
        match self {
            Val::Vector(src) => Ok(*src),
            _ => Err(Diagnostic::error("an operand must be a scalar or a vector")),
        }
    }

    pub fn child(&self, index: u32) -> Result<Val> {
        let child = match self {
            Val::Vector(src) if index < src.components.into() => {
                Some(Val::Vector(src.channel(index as u8)))
            }
            Val::Composite(children) => children.get(index as usize).cloned(),
            _ => None,
        };
        child.ok_or_else(|| Diagnostic::error(format!("index {index} is out of range")))
    }

    /// The columns of a matrix.
    pub fn columns(&self) -> Result<Vec<Src>> {
        match self {
            Val::Composite(columns) if (2..=4).contains(&columns.len()) => {
                columns.iter().map(Val::vector).collect()
            }
            _ => Err(Diagnostic::error("an operand must be a matrix")),
        }
    }
}
