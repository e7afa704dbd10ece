//! The text of a field's value, in both directions.

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::Slot;
use core_pipeline::chips::gcn::{MatrixTypes, MatrixUnit};
use core_pipeline::float::{Denormals, Rounding};
use itertools::Itertools;

use crate::{
    Access, AluOp, AtomicOp, BaseType, BindingRef, DepthLayout, DerivativeGroup, Dim,
    Interpolation, Intrinsic, MemoryModes, Preserve, Primitive, RayValue, Sampling, Scope,
    Semantics, TessDomain, TessSpacing, XfbPlace,
};

/// A value whose text has no comma or bracket.
pub trait Text: Sized {
    fn show(&self) -> String;
    fn read(text: &str) -> Option<Self>;
}

macro_rules! plain_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                self.to_string()
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

macro_rules! enum_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                <&str>::from(self).to_owned()
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

macro_rules! flags_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                let names = self.iter_names().map(|(name, _)| name.to_lowercase()).join("|");
                if names.is_empty() { "none".to_owned() } else { names }
            }

            fn read(text: &str) -> Option<Self> {
                let names = text.split('|').filter(|name| *name != "none");
                names.map(|name| Self::from_name(&name.to_uppercase())).collect()
            }
        }
    )*};
}

macro_rules! opcode_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                self.name().to_owned()
            }

            fn read(text: &str) -> Option<Self> {
                Self::from_name(text)
            }
        }
    )*};
}

plain_text!(u8, i8, u32, bool);
enum_text!(
    RayValue,
    AtomicOp,
    BaseType,
    Denormals,
    DepthLayout,
    DerivativeGroup,
    Dim,
    Interpolation,
    MatrixTypes,
    MatrixUnit,
    Primitive,
    Rounding,
    Sampling,
    Scope,
    TessDomain,
    TessSpacing
);
flags_text!(Access, MemoryModes, Preserve, Semantics);
opcode_text!(AluOp, Intrinsic);

/// Each as `buffer:offset`.
impl Text for Vec<XfbPlace> {
    fn show(&self) -> String {
        self.iter().map(|place| format!("{}:{}", place.buffer, place.offset)).join("|")
    }

    fn read(text: &str) -> Option<Self> {
        let read_one = |text: &str| {
            let (buffer, offset) = text.split_once(':')?;
            Some(XfbPlace { buffer: buffer.parse().ok()?, offset: offset.parse().ok()? })
        };
        text.split('|').map(read_one).collect()
    }
}

impl Text for Slot {
    fn show(&self) -> String {
        self.to_string()
    }

    fn read(text: &str) -> Option<Self> {
        use Slot::*;
        // Every slot that could have this number is printed, until one gives the text.
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let index = text[name.len()..].parse().unwrap_or(0);
        let indexed = [
            Attribute,
            Color,
            TexCoord,
            BackColor,
            ClipDistance,
            CullDistance,
            Var,
            Patch,
            FragData,
        ];
        let varyings = [
            Position,
            Fog,
            PointSize,
            ClipVertex,
            PrimitiveId,
            Layer,
            Viewport,
            PointCoord,
            ShadingRate,
            PrimitiveIndices,
            CullPrimitive,
        ];
        let others =
            [TessLevelOuter, TessLevelInner, FragDepth, FragStencil, SampleMask, FragColor];
        let mut candidates = itertools::chain!(indexed.map(|slot| slot(index)), varyings, others);
        candidates.find(|slot| slot.to_string() == text)
    }
}

impl Text for BindingRef {
    fn show(&self) -> String {
        format!("{}.{}", self.desc_set, self.binding)
    }

    fn read(text: &str) -> Option<Self> {
        let (desc_set, binding) = text.split_once('.')?;
        Some(BindingRef { desc_set: Text::read(desc_set)?, binding: Text::read(binding)? })
    }
}

impl<T: Text> Text for Option<T> {
    fn show(&self) -> String {
        self.as_ref().map_or("none".to_owned(), T::show)
    }

    fn read(text: &str) -> Option<Self> {
        if text == "none" { Some(None) } else { T::read(text).map(Some) }
    }
}

impl Text for [u32; 3] {
    fn show(&self) -> String {
        self.iter().join(", ")
    }

    fn read(text: &str) -> Option<Self> {
        let [x, y, z] = text.split(',').map(|size| u32::read(size.trim())).collect_array()?;
        Some([x?, y?, z?])
    }
}

impl Text for [[i8; 2]; 4] {
    fn show(&self) -> String {
        self.as_flattened().iter().join("/")
    }

    fn read(text: &str) -> Option<Self> {
        let numbers: Vec<i8> = text.split('/').map(i8::read).collect::<Option<_>>()?;
        numbers.as_chunks().0.try_into().ok()
    }
}

impl Text for BTreeSet<Intrinsic> {
    fn show(&self) -> String {
        self.iter().map(Intrinsic::show).join(" ")
    }

    fn read(text: &str) -> Option<Self> {
        text.split_whitespace().map(Intrinsic::read).collect()
    }
}

impl Text for BTreeMap<Slot, u8> {
    fn show(&self) -> String {
        self.iter().map(|(slot, mask)| format!("{slot}.{}", show_mask(*mask))).join(" ")
    }

    fn read(text: &str) -> Option<Self> {
        let mut masks = BTreeMap::new();
        for entry in text.split_whitespace() {
            let (slot, mask) = entry.split_once('.')?;
            masks.insert(Slot::read(slot)?, read_mask(mask)?);
        }
        Some(masks)
    }
}

/// A mask of components, such as `xyw`.
pub fn show_mask(mask: u8) -> String {
    let letters = "xyzw".chars().enumerate();
    letters.filter_map(|(bit, letter)| (mask >> bit & 1 != 0).then_some(letter)).collect()
}

pub fn read_mask(text: &str) -> Option<u8> {
    let mut mask = 0;
    for letter in text.chars() {
        mask |= 1 << "xyzw".find(letter)?;
    }
    Some(mask)
}
