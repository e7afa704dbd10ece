//! Rewrites the texture operations that the hardware lacks in terms of those that it has.
//!
//! Projection becomes a division, and an offset or a rectangle texture a change of coordinates.
//! Where the chip or the stage cannot work out the level of detail, the shader does. A gather with
//! four offsets becomes four gathers.
//!
//! ```example lower_tex
//! (sampler_index), %1.xy (coord), %1.z (projector)  // textureProj
//! =>
//! %13 = frcp %1.z
//! %14 = fmul %1.xy, %13.xx
//! (sampler_index), %14 (coord)
//! ```

use core_session::pass;

use crate::edit::{Change, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, CompilerOptions, Dim, Function, Instr, Op, Shader, Shape, Src, Tex,
    TexOp, TexSrc,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_tex",
        "Rewrites projection, offsets and other texture features that the hardware lacks."
    ),
    run,
);

/// A texture instruction taken apart.
#[derive(Clone, PartialEq)]
struct Parts {
    tex: Tex,
    srcs: Vec<(TexSrc, Src)>,
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let is_tex = |_: &Function, instr: &Instr| matches!(instr.op, Op::Tex(_));
    rewrite_matching(shader, is_tex, |b, shader, value| {
        let Op::Tex(tex) = b.func[value].op else { return Change::Keep };
        let shape = b.func[value].shape;
        let original = Parts { tex, srcs: tex.roles().zip(b.func[value].srcs.clone()).collect() };
        let mut parts = original.clone();
        parts.lower(b, shader.info.has_quads(), context.options);
        match parts.tex.tg4_offsets.take() {
            Some(_) if tex.sparse => {
                Change::Refuse("a sparse gather with four offsets must be four gathers".to_owned())
            }
            Some(offsets) => {
                Change::Replace(b.gather_each(parts.tex, &parts.srcs, offsets, shape).0)
            }
            None if parts == original => Change::Keep,
            None => Change::Replace(b.tex(parts.tex, &parts.srcs, shape)),
        }
    })
}

impl Parts {
    fn get(&self, role: TexSrc) -> Option<Src> {
        self.srcs.iter().find(|(own, _)| *own == role).map(|(_, src)| *src)
    }

    fn take(&mut self, role: TexSrc) -> Option<Src> {
        self.srcs.extract_if(.., |(own, _)| *own == role).next().map(|(_, src)| src)
    }

    /// Changes a source, if it is there. The array layer is left alone.
    fn change(
        &mut self,
        b: &mut Builder,
        role: TexSrc,
        change: impl FnOnce(&mut Builder, Src) -> Src,
    ) {
        let Some(old) = self.take(role) else { return };
        let new = change(b, old.first(old.components.min(self.tex.dim.coordinates())));
        let with_layer = b.vec_from(old.components, |_, index| {
            if index < new.components { new.channel(index) } else { old.channel(index) }
        });
        self.srcs.push((role, with_layer));
    }

    /// Divides those of the sources `roles` that are there.
    fn divide(&mut self, b: &mut Builder, roles: &[TexSrc], divisor: Src) {
        let scale = b.frcp(divisor);
        for &role in roles {
            self.change(b, role, |b, src| b.fmul(src, scale));
        }
    }

    fn lower(&mut self, b: &mut Builder, has_quads: bool, options: &CompilerOptions) {
        if let Some(projector) = self.take(TexSrc::Projector) {
            self.divide(b, &[TexSrc::Coord, TexSrc::Comparator], projector);
        }
        if options.lower_txf_offset
            && matches!(self.tex.op, TexOp::Txf | TexOp::TxfMs)
            && let Some(offset) = self.take(TexSrc::Offset)
        {
            self.change(b, TexSrc::Coord, |b, coord| b.iadd(coord, offset));
        }
        if options.lower_rect && self.tex.dim == Dim::Rect && self.tex.op.needs_sampler() {
            // A rectangle's coordinates are in texels, and a 2D texture's run from 0 to 1.
            let size = self.size(b);
            self.divide(b, &[TexSrc::Coord, TexSrc::Ddx, TexSrc::Ddy], size);
            self.tex.dim = Dim::D2;
        }
        let lacks_txd = (options.lower_txd_cube && self.tex.dim == Dim::Cube)
            || (options.lower_txd_shadow && self.tex.has(TexSrc::Comparator));
        if lacks_txd
            && let (Some(ddx), Some(ddy)) = (self.take(TexSrc::Ddx), self.take(TexSrc::Ddy))
        {
            let lod = self.lod_of_gradients(b, [ddx, ddy]);
            self.sample_at(b, lod);
        }
        // Without derivatives, the level that a bias is added to is 0.
        if !has_quads && matches!(self.tex.op, TexOp::Tex | TexOp::Txb) {
            let lod = self.take(TexSrc::Bias).unwrap_or_else(|| b.float(0.0, 32));
            self.sample_at(b, lod);
        }
    }

    /// Makes the instruction sample at an explicit level of detail.
    fn sample_at(&mut self, b: &mut Builder, mut lod: Src) {
        if let Some(least) = self.take(TexSrc::MinLod) {
            lod = b.fmax(lod, least);
        }
        self.srcs.push((TexSrc::Lod, lod));
        self.tex.op = TexOp::Txl;
    }

    /// The size of the first level in floats, without the layers.
    fn size(&self, b: &mut Builder) -> Src {
        let mut srcs: Vec<_> =
            self.srcs.iter().copied().filter(|(role, _)| *role == TexSrc::TextureIndex).collect();
        if self.tex.dim != Dim::Rect {
            srcs.push((TexSrc::Lod, b.uint(0)));
        }
        let query = Tex {
            texture: self.tex.texture,
            texture_non_uniform: self.tex.texture_non_uniform,
            ..Tex::new(TexOp::Txs, self.tex.dim, self.tex.arrayed, BaseType::Int)
        };
        let dimensions = if self.tex.dim == Dim::Cube { 2 } else { self.tex.dim.coordinates() };
        let size = b.tex(query, &srcs, Shape::new(dimensions + u8::from(self.tex.arrayed), 32));
        b.alu(AluOp::I2f32, &[size.first(dimensions)])
    }

    /// The logarithm of the longer gradient's length in texels.
    fn lod_of_gradients(&self, b: &mut Builder, mut gradients: [Src; 2]) -> Src {
        if let (Dim::Cube, Some(direction)) = (self.tex.dim, self.get(TexSrc::Coord)) {
            gradients = gradients.map(|gradient| gradient_on_face(b, direction.first(3), gradient));
        }
        let size = self.size(b);
        let [x, y] = gradients.map(|gradient| {
            let texels = if self.tex.dim == Dim::Rect { gradient } else { b.fmul(gradient, size) };
            b.fdot(texels, texels)
        });
        // Those are the squares of the lengths, so their logarithm is twice too large.
        let longer = b.fmax(x, y);
        let doubled = b.flog2(longer);
        b.alu_float(AluOp::Fmul, doubled, 0.5)
    }
}

impl Builder {
    /// A gather for each offset, which names the texel that it gives last. Returns the four texels,
    /// and for a sparse gather one residency code for all.
    pub fn gather_each(
        &mut self,
        tex: Tex,
        srcs: &[(TexSrc, Src)],
        offsets: [[i8; 2]; 4],
        shape: Shape,
    ) -> (Src, Option<Src>) {
        let gathers = offsets.map(|offset| {
            let offset = self.constant(&offset.map(|offset| offset as u64), 32);
            self.tex(tex, &[srcs, &[(TexSrc::Offset, offset)]].concat(), shape)
        });
        let texels = self.vec(&gathers.map(|gather| gather.channel(3)));
        // A code is 0 if all texels were resident.
        let codes = gathers.iter().filter(|_| tex.sparse).map(|it| Src::component_of(it.value, 4));
        (texels, codes.reduce(|all, code| self.ior(all, code)))
    }
}

/// The gradient of the coordinates on a cube's face, which run from 0 to 1.
fn gradient_on_face(b: &mut Builder, direction: Src, gradient: Src) -> Src {
    // The face lies across the major axis: the one along which the direction is longest.
    let size = b.fabs(direction);
    let larger_of_xy = b.fmax(size.channel(0), size.channel(1));
    let z_is_major = b.fge(size.channel(2), larger_of_xy);
    let larger_of_xz = b.fmax(size.channel(0), size.channel(2));
    let y_is_major = b.fge(size.channel(1), larger_of_xz);
    let mut with_major_last = |vector: Src| {
        let otherwise = b.bcsel(y_is_major, vector.select(&[0, 2, 1]), vector.select(&[1, 2, 0]));
        b.bcsel(z_is_major, vector, otherwise)
    };
    let direction = with_major_last(direction);
    let gradient = with_major_last(gradient);

    // On the face the coordinates are xy / z, whose gradient is (dxy - xy / z * dz) / z by the
    // quotient rule.
    let inverse = b.frcp(direction.channel(2));
    let on_face = b.fmul(direction.first(2), inverse);
    let drift = b.fmul(on_face, gradient.channel(2));
    let change = b.fsub(gradient.first(2), drift);
    // They run from -1 to 1, which is twice as far.
    let scale = b.alu_float(AluOp::Fmul, inverse, 0.5);
    b.fmul(change, scale)
}
