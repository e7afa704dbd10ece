//! The qualifiers of a declaration, once they are gathered and their values evaluated.

use core_source::Span;
use rspirv::spirv::{ExecutionMode, ImageFormat};
use strum::{Display, EnumString};

use crate::syntax::ast::{Name, StorageWord};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Interpolation {
    Smooth,
    Flat,
    NoPerspective,
    /// Not interpolated: the shader reads the value at each of the three vertices.
    #[strum(to_string = "pervertexEXT", serialize = "pervertexNV")]
    PerVertex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Auxiliary {
    Centroid,
    Sample,
    Patch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    Lowp,
    Mediump,
    Highp,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Memory: u8 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        const READONLY = 1 << 3;
        const WRITEONLY = 1 << 4;
    }
}

impl Memory {
    pub fn from_keyword(word: &str) -> Option<Memory> {
        Memory::all()
            .iter_names()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
            .map(|(_, flag)| flag)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    /// Never `Const`, which can go with `in`.
    pub storage: Option<StorageWord>,
    pub is_const: bool,
    pub interpolation: Option<Interpolation>,
    pub auxiliary: Option<Auxiliary>,
    pub precision: Option<Precision>,
    pub memory: Memory,
    pub invariant: bool,
    pub precise: bool,
    pub non_uniform: bool,
    pub layout: Layout,
}

impl Qualifiers {
    pub fn is_patch(&self) -> bool {
        self.auxiliary == Some(Auxiliary::Patch)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// `shared` and `packed`, which leave the layout to us. We use std140's.
    Unspecified,
}

/// What a layout qualifier sets. Qualifiers that exclude each other share a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    InputAttachment,
    ConstantId,
    PushConstant,
    BufferReference,
    ReferenceAlign,
    Packing,
    MatrixOrder,
    Format,
    Stream,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Primitive,
    Spacing,
    Winding,
    PointMode,
    Vertices,
    MaxVertices,
    Invocations,
    LocalSize(u8),
    LocalSizeId(u8),
    EarlyFragmentTests,
    PostDepthCoverage,
    Origin,
    PixelCenter,
    Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Flag,
    Number(u32),
    Packing(Packing),
    RowMajor(bool),
    Format(ImageFormat),
    Mode(ExecutionMode),
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub key: Key,
    pub value: Value,
    /// As it was written.
    pub name: Name,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub settings: Vec<Setting>,
}

impl Layout {
    pub fn setting(&self, key: Key) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    pub fn get(&self, key: Key) -> Option<Value> {
        self.setting(key).map(|setting| setting.value)
    }

    pub fn has(&self, key: Key) -> bool {
        self.setting(key).is_some()
    }

    pub fn number(&self, key: Key) -> Option<u32> {
        if let Value::Number(number) = self.get(key)? { Some(number) } else { None }
    }

    pub fn mode(&self, key: Key) -> Option<ExecutionMode> {
        if let Value::Mode(mode) = self.get(key)? { Some(mode) } else { None }
    }

    pub fn packing(&self) -> Option<Packing> {
        if let Value::Packing(packing) = self.get(Key::Packing)? { Some(packing) } else { None }
    }

    pub fn format(&self) -> ImageFormat {
        if let Some(Value::Format(format)) = self.get(Key::Format) {
            format
        } else {
            ImageFormat::Unknown
        }
    }

    pub fn set(&mut self, setting: Setting) {
        self.settings.retain(|other| other.key != setting.key);
        self.settings.push(setting);
    }

    /// Records a value that the compiler chose.
    pub fn assign(&mut self, key: Key, value: Value, span: Span) {
        self.set(Setting {
            key,
            value,
            name: Name { text: format!("{key:?}").to_lowercase().into(), span },
        });
    }

    /// Takes from `outer` each of `keys` that is not set here.
    pub fn inherit(&mut self, outer: &Layout, keys: &[Key]) {
        for setting in outer.settings.iter().filter(|setting| keys.contains(&setting.key)) {
            if !self.has(setting.key) {
                self.settings.push(setting.clone());
            }
        }
    }

    /// Adds `setting`, unless its key has another value already: then gives that setting.
    pub fn merge(&mut self, setting: &Setting) -> Result<(), Setting> {
        match self.setting(setting.key) {
            Some(other) if other.value != setting.value => return Err(other.clone()),
            Some(_) => {}
            None => self.settings.push(setting.clone()),
        }
        Ok(())
    }

    /// Vertices in a geometry shader's input primitive.
    pub fn primitive_vertices(&self) -> Option<u32> {
        Some(match self.mode(Key::Primitive)? {
            ExecutionMode::InputLines => 2,
            ExecutionMode::Triangles => 3,
            ExecutionMode::InputLinesAdjacency => 4,
            ExecutionMode::InputTrianglesAdjacency => 6,
            _ => 1,
        })
    }
}

/// Layouts are equal when they set the same things, however and wherever they were written.
impl PartialEq for Layout {
    fn eq(&self, other: &Layout) -> bool {
        self.settings.len() == other.settings.len()
            && self.settings.iter().all(|it| other.get(it.key) == Some(it.value))
    }
}
