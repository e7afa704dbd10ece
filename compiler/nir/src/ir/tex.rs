//! Texture instructions: everything that goes through a sampled image.

use itertools::Itertools;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::{BaseType, Dim, Instr, Src, Srcs};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumString, EnumMessage, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum TexOp {
    /// Samples a texture at the level of detail that the coordinates' derivatives give.
    Tex,
    /// Samples a texture with a bias added to the level of detail.
    Txb,
    /// Samples a texture at an explicit level of detail.
    Txl,
    /// Samples a texture with explicit derivatives.
    Txd,
    /// Fetches one texel by its integer coordinates, with no sampler.
    Txf,
    /// Fetches one sample of a multisampled texel.
    TxfMs,
    /// The size of a mip level in texels, then the number of layers (of whole cubes in a cube
    /// array).
    Txs,
    /// The level of detail that sampling would use: clamped in x, unclamped in y.
    Lod,
    /// Gathers one channel of the four texels that bilinear filtering would read.
    Tg4,
    /// The number of mip levels.
    QueryLevels,
    /// The number of samples per texel.
    TextureSamples,
}

impl TexOp {
    pub fn has_implicit_derivatives(self) -> bool {
        matches!(self, TexOp::Tex | TexOp::Txb | TexOp::Lod)
    }

    pub fn needs_sampler(self) -> bool {
        matches!(self, TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd | TexOp::Lod | TexOp::Tg4)
    }
}

/// The role of a source. An instruction's sources are in this order.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    IntoStaticStr,
    EnumString,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum TexSrc {
    /// Before lowering, the image.
    TextureDeref,
    /// Before lowering, the sampler: the same deref as the image where they are combined.
    SamplerDeref,
    /// After lowering, the element of the image's binding. Always present then.
    TextureIndex,
    /// After lowering, the element of the sampler's binding. Present if the operation needs a
    /// sampler.
    SamplerIndex,
    /// The coordinates, with the array layer last. A float layer is not yet rounded.
    Coord,
    /// Divides the coordinates and the comparator. Always lowered.
    Projector,
    Comparator,
    /// Whole texels added to the coordinates; need not be constant for `tg4`.
    Offset,
    Bias,
    /// A float, but an integer for `txf` and `txs`, which lack it on images without mip levels.
    Lod,
    MinLod,
    MsIndex,
    Ddx,
    Ddy,
}

impl TexSrc {
    /// Its bit in [`Tex::src_mask`].
    pub(crate) fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// Names a descriptor binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindingRef {
    pub desc_set: u32,
    pub binding: u32,
}

/// The constant part of a texture instruction.
///
/// Sampling gives four components, but one where there is a comparator (except for `tg4`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tex {
    pub op: TexOp,
    pub dim: Dim,
    pub arrayed: bool,
    pub dest_type: BaseType,
    /// The result has one more component, last: a code for `is_sparse_texels_resident`.
    pub sparse: bool,
    /// It comes from `shadow2D` or its like, whose colour depends on OpenGL's depth-texture mode.
    pub old_style_shadow: bool,
    pub texture_non_uniform: bool,
    pub sampler_non_uniform: bool,
    /// The channel that `tg4` gathers.
    pub component: u8,
    /// An offset for each of `tg4`'s four texels. Always lowered.
    pub tg4_offsets: Option<[[i8; 2]; 4]>,
    /// Valid once the derefs are lowered.
    pub texture: BindingRef,
    pub sampler: BindingRef,
    /// A bit for each [`TexSrc`] that is present; the builder sets it.
    pub src_mask: u16,
}

impl Tex {
    /// Whether the level of detail comes from the quad's coordinates, as for a gather with a bias.
    pub fn takes_derivatives(&self) -> bool {
        self.op.has_implicit_derivatives() || self.has(TexSrc::Bias)
    }
    pub fn new(op: TexOp, dim: Dim, arrayed: bool, dest_type: BaseType) -> Tex {
        Tex {
            op,
            dim,
            arrayed,
            dest_type,
            sparse: false,
            old_style_shadow: false,
            texture_non_uniform: false,
            sampler_non_uniform: false,
            component: 0,
            tg4_offsets: None,
            texture: BindingRef::default(),
            sampler: BindingRef::default(),
            src_mask: 0,
        }
    }

    pub fn has(&self, role: TexSrc) -> bool {
        self.src_mask & role.bit() != 0
    }

    /// The position among the instruction's sources of the one with this role.
    pub fn position(&self, role: TexSrc) -> Option<usize> {
        let earlier_roles = self.src_mask & (role.bit() - 1);
        self.has(role).then(|| earlier_roles.count_ones() as usize)
    }

    /// The source of `instr` that has this role.
    pub fn src(&self, instr: &Instr, role: TexSrc) -> Option<Src> {
        self.position(role).map(|position| instr.srcs[position])
    }

    /// The role of each source, in order.
    pub fn roles(self) -> impl Iterator<Item = TexSrc> {
        TexSrc::VARIANTS.iter().copied().filter(move |role| self.has(*role))
    }

    /// Notes which roles there are, and gives the sources in the order that an instruction has
    /// them.
    pub(crate) fn arrange_srcs(&mut self, srcs: &[(TexSrc, Src)]) -> Srcs {
        self.src_mask = srcs.iter().fold(0, |mask, (role, _)| mask | role.bit());
        srcs.iter().sorted_by_key(|(role, _)| *role).map(|(_, src)| *src).collect()
    }
}
