//! Layouts: the settings that say where a variable is bound and how it lies in memory, or how a
//! whole stage runs. Each remembers where it was written, for the sake of error messages.

use std::rc::Rc;

use core_source::Span;
use rspirv::spirv::{ExecutionMode, ImageFormat};

/// The rules by which a block's members get their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// As std140 and std430, but a vector may start wherever it crosses no multiple of 16 bytes.
    RelaxedStd140,
    RelaxedStd430,
    /// That of a constant buffer in Direct3D.
    Direct3d,
    /// The choice is left to the compiler, which uses std140.
    Unspecified,
}

/// What a setting is about. Settings that exclude each other share a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Rays may skip a kind of primitive. It stands alone, as `layout(primitive_culling);`.
    PrimitiveCulling,

    // Inputs and outputs.
    Location,
    Component,
    /// Which of the two colours of dual-source blending an output is.
    Index,
    Stream,
    XfbBuffer,
    XfbOffset,
    XfbStride,

    // Resources, and the members of blocks.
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

    // Whole stages. A front end turns these into the modes of its entry point.
    Primitive,
    Spacing,
    Winding,
    PointMode,
    Vertices,
    MaxVertices,
    MaxPrimitives,
    Invocations,
    /// With the axis, from 0 to 2.
    LocalSize(u8),
    LocalSizeId(u8),
    /// How many views a vertex shader is written for.
    Views,
    EarlyFragmentTests,
    PostDepthCoverage,
    EarlyAndLateFragmentTests,
    /// What the shader promises about the stencil reference that it writes, for each face.
    StencilFront,
    StencilBack,
    Interlock,
    FullQuads,
    QuadDerivatives,
    DerivativeGroup,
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
    pub name: Rc<str>,
    pub span: Span,
}

/// At most one setting for each key.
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
        let Value::Number(number) = self.get(key)? else { return None };
        Some(number)
    }

    pub fn mode(&self, key: Key) -> Option<ExecutionMode> {
        let Value::Mode(mode) = self.get(key)? else { return None };
        Some(mode)
    }

    pub fn packing(&self) -> Option<Packing> {
        let Value::Packing(packing) = self.get(Key::Packing)? else { return None };
        Some(packing)
    }

    pub fn format(&self) -> ImageFormat {
        match self.get(Key::Format) {
            Some(Value::Format(format)) => format,
            _ => ImageFormat::Unknown,
        }
    }

    pub fn remove(&mut self, key: Key) {
        self.settings.retain(|setting| setting.key != key);
    }

    /// Adds `setting`, in place of any with its key.
    pub fn set(&mut self, setting: Setting) {
        self.remove(setting.key);
        self.settings.push(setting);
    }

    /// Records a value that the compiler chose.
    pub fn assign(&mut self, key: Key, value: Value, span: Span) {
        let name = format!("{key:?}").to_lowercase().into();
        self.set(Setting { key, value, name, span });
    }

    /// Takes from `outer` each of `keys` that is not set here.
    pub fn inherit(&mut self, outer: &Layout, keys: &[Key]) {
        for setting in &outer.settings {
            if keys.contains(&setting.key) && !self.has(setting.key) {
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
}

/// Layouts are equal when they set the same things, however and wherever they were written.
impl PartialEq for Layout {
    fn eq(&self, other: &Layout) -> bool {
        self.settings.len() == other.settings.len()
            && self.settings.iter().all(|setting| other.get(setting.key) == Some(setting.value))
    }
}
